/* Rods and balls, a grid of cells that lists them, and the first that a ray meets. */
#ifndef VF_RENDER_SHAPES_H
#define VF_RENDER_SHAPES_H

#include "device.h"
#include "vector.h"

typedef struct VF_ALIGNED(16) {
    vf_vec from;
    float radius;
    vf_vec axis; /* of length 1 */
    float length;
    vf_vec colour;
    float hole;
} vf_rod;

typedef struct {
    const vf_rod *rods; /* NULL if there are none */
    float least_radius;
    float blur; /* how far beyond its radius a rod still tints a pixel */
    vf_vec low;
    float cell;
    int32_t cells[3];
    const uint32_t *starts, *members; /* each cell's rods, in rising order */
} vf_shape_grid;

typedef struct {
    vf_shape_grid grid;
    uint32_t *offsets; /* of each rod's pairs of cell and rod */
    vf_sort_job pairs;
    uint32_t *starts;
} vf_shape_args;

VF_DECLARE_KERNEL(count_shape_cells, vf_shape_args)
VF_DECLARE_KERNEL(list_shape_cells, vf_shape_args)
VF_DECLARE_KERNEL(start_shape_cells, vf_shape_args)

/* From the nearest point of the rod's axis to `at`. */
VF_INLINE vf_vec vf_off_axis(const vf_rod *rod, vf_vec at)
{
    const vf_vec offset = vec_sub(at, rod->from);
    return vec_along(offset, rod->axis, -vf_clampf(vec_dot(offset, rod->axis), 0, rod->length));
}

VF_INLINE int vf_shape_cell(const vf_shape_grid *grid, int axis, float from_low)
{
    return (int)vf_clampf(from_low / grid->cell, 0, (float)(grid->cells[axis] - 1));
}

VF_INLINE int vf_shape_cell_index(const vf_shape_grid *grid, int x, int y, int z)
{
    return (z * grid->cells[1] + y) * grid->cells[0] + x;
}

/* Where a ray enters a rod, or a negative number. The ray's nearest approach to the axis is found
 * first, since the usual quadratic loses a thin rod in its rounding. */
VF_INLINE float vf_enter_rod(const vf_rod *rod, float radius, vf_vec from, vf_vec direction)
{
    const vf_vec start = vec_sub(from, rod->from);
    const float height = vec_dot(start, rod->axis), climb = vec_dot(direction, rod->axis);
    const vf_vec aside = vec_along(start, rod->axis, -height);
    const vf_vec drift = vec_along(direction, rod->axis, -climb);
    const float slowness = 1 / vf_maxf(vec_dot(drift, drift), 1e-12F);
    const float nearest = -vec_dot(aside, drift) * slowness;
    const vf_vec gap = vec_along(aside, drift, nearest);
    const float room = radius * radius - vec_dot(gap, gap);
    if (room < 0)
        return -1;
    const float t = nearest - sqrtf(room * slowness), along = height + t * climb;
    if (along > 0 && along < rod->length)
        return t;
    const vf_vec from_end = vec_along(start, rod->axis, along > 0 ? -rod->length : 0);
    const float abreast = -vec_dot(from_end, direction);
    const vf_vec miss = vec_along(from_end, direction, abreast);
    const float depth = radius * radius - vec_dot(miss, miss);
    return depth < 0 ? -1 : abreast - sqrtf(depth);
}

typedef struct {
    float t;
    uint32_t rod; /* VF_NONE if the ray meets none */
} vf_hit;

VF_INLINE float vf_leave_cell(const vf_shape_grid *grid, int cell, float from_low, float inverse)
{
    return ((float)(cell + (inverse > 0)) * grid->cell - from_low) * inverse;
}

/* Walks the ray's cells in order. Of rods that it meets at one point, the last counts. */
VF_INLINE vf_hit vf_first_rod(const vf_shape_grid *grid, vf_vec from, vf_vec direction)
{
    vf_hit hit = {INFINITY, VF_NONE};
    if (!grid->rods)
        return hit;
    const vf_vec inverse = vec_inverse(direction), start = vec_sub(from, grid->low);
    const vf_vec cells = vec((float)grid->cells[0], (float)grid->cells[1], (float)grid->cells[2]);
    const vf_passage box = vf_pass_box(start, inverse, vec_all(0), vec_scale(cells, grid->cell));
    const float first = vf_maxf(vec_most(box.in), 0);
    if (!(first < vec_least(box.out)))
        return hit;
    const vf_vec entry = vec_along(start, direction, first);
    int x = vf_shape_cell(grid, 0, entry.x), y = vf_shape_cell(grid, 1, entry.y),
        z = vf_shape_cell(grid, 2, entry.z);
    while ((unsigned)x < (unsigned)grid->cells[0] && (unsigned)y < (unsigned)grid->cells[1] &&
           (unsigned)z < (unsigned)grid->cells[2]) {
        const int cell = vf_shape_cell_index(grid, x, y, z);
        for (uint32_t at = grid->starts[cell]; at < grid->starts[cell + 1]; at++) {
            const vf_rod rod = grid->rods[grid->members[at]];
            const float t =
                vf_enter_rod(&rod, vf_maxf(rod.radius, grid->least_radius), from, direction);
            if (t >= 0 && t <= hit.t) {
                hit.t = t;
                hit.rod = grid->members[at];
            }
        }
        const vf_vec out = vec(vf_leave_cell(grid, x, start.x, inverse.x),
                               vf_leave_cell(grid, y, start.y, inverse.y),
                               vf_leave_cell(grid, z, start.z, inverse.z));
        const float next = vec_least(out);
        if (hit.t <= next)
            break;
        if (out.x == next)
            x += inverse.x > 0 ? 1 : -1;
        else if (out.y == next)
            y += inverse.y > 0 ? 1 : -1;
        else
            z += inverse.z > 0 ? 1 : -1;
    }
    return hit;
}

#endif
