/* Searches a grid of cells that are at least as wide as the distance. */
#include "stats/grid.h"

#include "stats/bins.h"

#include <float.h>
#include <string.h>

static const double most_cells = 0x1p40;
/* In mean spacings. Narrower cells would run out of numbers, and all points share the last. */
static const double least_width = 0x1p-10;

vf_status vfs_start_grid(vf_stats_job *job, double spacings, vfs_grid *grid)
{
    double *distance = &job->request.distance, shortest = INFINITY, spacing = 0;
    vfs_frame_box box;
    TRY(vfs_first_box(job, &box));
    for (int k = 0; k < 3; k++)
        if (box.axis[k] == VF_AXIS_PERIODIC)
            shortest = fmin(shortest, box.length[k]);
    if (*distance > shortest)
        return vf_fail(VF_ERROR_INPUT, "--distance may be at most the shortest period, %g",
                       shortest);
    TRY(vfs_mean_spacing(job, &spacing));
    if (!(*distance > 0)) {
        *distance = fmin(spacing * spacings, shortest);
        vfs_note(job, "--distance %.6g, from the mean spacing of the droplets", *distance);
    }
    *grid = (vfs_grid){
        .job = job, .distance = *distance, .width = fmax(*distance, spacing * least_width)};
    return VF_OK;
}

vf_status vfs_grid_reset(vfs_grid *grid, const vfs_frame_box *box, int64_t count)
{
    vf_stats_job *job = grid->job;
    grid->box = box;
    for (int k = 0; k < 3; k++) {
        const bool periodic = box->axis[k] == VF_AXIS_PERIODIC;
        const double cells = fmax(1, fmin(floor(box->length[k] / grid->width), most_cells));
        grid->cells[k] = periodic ? (int64_t)cells : 0;
        grid->per_cell[k] = periodic       ? cells / box->length[k]
                            : k < job->dim ? fmin(1 / grid->width, DBL_MAX)
                                           : 0;
    }
    TRY(VFS_ROOM(job, grid->points, count));
    return vfs_lookup_reset(job, &grid->lookup, count);
}

static int64_t cell_of(const vfs_grid *grid, int axis, double place)
{
    const double cell = floor((place - grid->box->low[axis]) * grid->per_cell[axis]);
    return (int64_t)(cell > most_cells ? most_cells : cell > -most_cells ? cell : -most_cells);
}

/* Cells that share a key are far apart, and the distance tells their points from each other. */
static uint64_t extend_key(uint64_t key, int64_t cell)
{
    return key * UINT64_C(0x9E3779B1) + (uint64_t)cell;
}

void vfs_grid_add(vfs_grid *grid, const double at[3])
{
    double *point = grid->points[grid->lookup.count];
    memcpy(point, at, sizeof *grid->points);
    vfs_wrap_upright(grid->box, point);
    uint64_t key = 0;
    for (int k = 2; k >= 0; k--) {
        const int64_t cell = cell_of(grid, k, point[k]), cells = grid->cells[k];
        key = extend_key(key, cells ? vf_most(0, vf_least(cell, cells - 1)) : cell);
    }
    vfs_lookup_add(&grid->lookup, key);
}

static vf_status search_cell(vfs_grid *grid, uint64_t key, const double at[3])
{
    for (int32_t point = vfs_lookup_find(&grid->lookup, key); point >= 0;
         point = vfs_lookup_older(&grid->lookup, point)) {
        const double *to = grid->points[point];
        const vfs_near near = {point, {to[0] - at[0], to[1] - at[1], to[2] - at[2]}};
        if (vfs_dot(near.way, near.way) > grid->distance * grid->distance)
            continue;
        TRY(VFS_ROOM(grid->job, grid->found, grid->found_count + 1));
        grid->found[grid->found_count++] = near;
    }
    return VF_OK;
}

/* From the last axis down, since crossing a tilted seam moves the place along earlier axes. */
static vf_status search_axis(vfs_grid *grid, int axis, uint64_t key, const double at[3])
{
    if (axis < 0)
        return search_cell(grid, key, at);
    const int64_t cells = grid->cells[axis], last = cell_of(grid, axis, at[axis] + grid->distance);
    for (int64_t cell = cell_of(grid, axis, at[axis] - grid->distance); cell <= last; cell++) {
        const bool inside = !cells || (cell >= 0 && cell < cells);
        const int64_t periods = inside ? 0 : (int64_t)floor((double)cell / (double)cells);
        double image[3] = {at[0], at[1], at[2]};
        vfs_add_scaled(image, (double)-periods, grid->box->cell[axis]);
        TRY(search_axis(grid, axis - 1, extend_key(key, cell - periods * cells), image));
    }
    return VF_OK;
}

vf_status vfs_grid_search(vfs_grid *grid, const double at[3])
{
    grid->found_count = 0;
    return search_axis(grid, 2, 0, at);
}
