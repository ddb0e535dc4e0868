/* Sums the area and volume of each droplet over its faces, in fixed point. The volume is the flux
 * of x through them. */
#include "launch.h"
#include "marching.h"

enum { NO_DROPLET = -2 };

/* Gives the first thread of each stretch of a warp that has one droplet the sums of them all, and
 * returns whether this is it. */
VF_INLINE bool pool_stretch(int32_t droplet, vf_measures *sums)
{
    const int lane = vf_lane(VF_WARP);
    const int32_t before = VF_FROM_LANE(VF_WARP, droplet, lane - 1);
    const bool is_first = lane == 0 || before != droplet;
    const uint32_t lasts = vf_votes(VF_WARP, is_first) >> 1 | 1U << (VF_WARP - 1);
    const int after = vf_lowest_bit(lasts >> lane);
    uint64_t *parts[] = {&sums->area.low, &sums->area.high, &sums->volume.low, &sums->volume.high};
    for (int step = 1; vf_any_in_warp(step <= after); step *= 2) {
        VF_UNROLL
        for (int i = 0; i < 4; i++) {
            const uint64_t later = VF_FROM_LANE(VF_WARP, *parts[i], lane + step);
            if (step <= after)
                *parts[i] += later;
        }
    }
    return is_first;
}

VF_INLINE void add_term(vf_wide_sum *sum, int64_t term)
{
    sum->low += (uint64_t)term & UINT32_MAX;
    sum->high += (uint64_t)(term >> 32);
}

VF_INLINE void add_measures(vf_measures *to, vf_measures from)
{
    vf_atomic_add64(&to->area.low, from.area.low);
    vf_atomic_add64(&to->area.high, from.area.high);
    vf_atomic_add64(&to->volume.low, from.volume.low);
    vf_atomic_add64(&to->volume.high, from.volume.high);
}

/* The threads of a warp call this together. */
VF_INLINE void add_to_droplet(const vf_surface_args *a, int32_t droplet, vf_measures sums)
{
    if (droplet == NO_DROPLET || !pool_stretch(droplet, &sums))
        return;
    const uint32_t at = droplet < 0 ? a->unowned : vf_position(&a->directory, (uint32_t)droplet);
    add_measures(&a->measures[at], sums);
}

VF_INLINE size_t held_vertex(const vf_surface_args *a, bool is_split, int32_t in_mesh)
{
    if (!is_split)
        return (uint32_t)in_mesh;
    const uint32_t own = (uint32_t)in_mesh - a->first_vertex;
    return own < a->own_vertices ? own : (uint32_t)in_mesh - a->first_in_halo + a->own_vertices;
}

/* Steps add area that the droplet does not have, so a face counts as much as it shows along the
 * normals of its vertices. Those still lean a little with the steps, and so a little more is taken
 * off: the share that leaves no error on average over all directions. `face_normal` has the length
 * `area`. */
VF_INLINE double without_steps(const vf_surface_args *a, int dim, bool is_split,
                               const int32_t *face, const double face_normal[3], double area)
{
    int sum[3] = {0, 0, 0};
    bool is_step = true;
    VF_EACH_AXIS (corner, dim) {
        const vf_step_slope slope = a->slopes[held_vertex(a, is_split, face[corner])];
        is_step &= slope.is_step;
        VF_EACH_AXIS (k, 3)
            sum[k] += slope.along[k];
    }
    double shown = 0, squared = 0;
    VF_EACH_AXIS (k, dim) {
        const int axis = k == dim - 1 ? 2 : k;
        const double along = sum[axis] * (double)a->per_spacing[axis];
        shown += along * face_normal[k];
        squared += along * along;
    }
    if (!is_step || squared == 0)
        return area;
    return vf_max(0, area - (area - shown / sqrt(squared)) * (dim == 3 ? 1.0625 : 1.375));
}

/* Twice the area and six times the volume; in 2D, the length and twice the area. */
VF_INLINE void measure_face(const vf_surface_args *a, int dim, bool is_split, const int32_t *face,
                            double *area, double *volume)
{
    const float *first = a->vertices + held_vertex(a, is_split, face[0]) * (size_t)dim;
    const float *second = a->vertices + held_vertex(a, is_split, face[1]) * (size_t)dim;
    const float *last = a->vertices + held_vertex(a, is_split, face[dim - 1]) * (size_t)dim;
    double u[3] = {0, 0, 0}, v[3] = {0, 0, 1};
    VF_EACH_AXIS (k, dim) {
        u[k] = (double)second[k] - first[k];
        v[k] = dim == 3 ? (double)last[k] - first[k] : 0;
    }
    const double x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2];
    const double z = u[0] * v[1] - u[1] * v[0];
    *area = sqrt(x * x + y * y + z * z);
    const double normal[3] = {x, y, z};
    if (a->slopes)
        *area = without_steps(a, dim, is_split, face, normal, *area);
    *volume = x * (dim * (first[0] - a->origin[0]) + u[0] + v[0]);
}

/* Faces pass from droplet to droplet along each row and then come back, so a CPU's thread keeps the
 * sums of several, and spares most atomics. The threads of a warp take faces in turn. */
VF_INLINE void measure_faces(const vf_surface_args *a, int dim, bool is_split, int64_t index)
{
    const uint32_t first = (uint32_t)(index * a->faces_at_once);
    const uint32_t end = (uint32_t)VF_MIN(first + a->faces_at_once, a->face_count);
    const vf_measures none = {{0, 0}, {0, 0}};
    int32_t kept[VF_BATCH];
    vf_measures sums[VF_BATCH];
    for (int slot = 0; slot < VF_BATCH; slot++) {
        kept[slot] = NO_DROPLET;
        sums[slot] = none;
    }
    VF_ROLLED
    for (uint32_t round = first; round < end; round += VF_WARP) {
        const uint32_t own = round + (uint32_t)vf_lane(VF_WARP);
        const int32_t *face = a->faces + (size_t)VF_MIN(own, end - 1) * (size_t)dim;
        const int32_t droplet = a->droplets[held_vertex(a, is_split, face[0])];
        double area, volume;
        measure_face(a, dim, is_split, face, &area, &volume);
        const int slot = droplet & (VF_BATCH - 1);
        if (vf_any_in_warp(kept[slot] != droplet)) {
            add_to_droplet(a, kept[slot], sums[slot]);
            kept[slot] = droplet;
            sums[slot] = none;
        }
        add_term(&sums[slot].area, own < end ? (int64_t)(area * a->area_scale) : 0);
        add_term(&sums[slot].volume, own < end ? (int64_t)(volume * a->volume_scale) : 0);
    }
    for (int slot = 0; slot < VF_BATCH; slot++)
        add_to_droplet(a, kept[slot], sums[slot]);
}

VF_INLINE void measure_mesh_faces(const vf_surface_args *a, int64_t index)
{
    if (a->held.lattice.dim == 2)
        measure_faces(a, 2, true, index);
    else if (a->held.layers < a->held.tiling.size[2])
        measure_faces(a, 3, true, index);
    else
        measure_faces(a, 3, false, index);
}
VF_KERNEL_IN_LANES(measure_mesh_faces, vf_surface_args, VF_ON_GPU(VF_HEAVY), VF_WARP)

VF_INLINE void add_received_measures(const vf_surface_args *a, int64_t index)
{
    add_measures(&a->measures[a->received_for[index]], a->received[index]);
}
VF_KERNEL(add_received_measures, vf_surface_args, VF_LIGHT)
