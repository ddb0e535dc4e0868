/* Sums the area and volume of each droplet over its faces, in fixed point. The volume is the flux
 * of x through them. */
#include "launch.h"
#include "marching.h"

VF_INLINE void add_term(vf_wide_sum *sum, int64_t term)
{
    vf_atomic_add64(&sum->low, (uint64_t)term & UINT32_MAX);
    vf_atomic_add64(&sum->high, (uint64_t)(term >> 32));
}

VF_INLINE void add_to_droplet(const vf_surface_args *a, int32_t droplet, int64_t area,
                              int64_t volume)
{
    vf_measures *sums =
        &a->measures[droplet < 0 ? a->unowned : vf_position(&a->directory, (uint32_t)droplet)];
    add_term(&sums->area, area);
    add_term(&sums->volume, volume);
}

VF_INLINE size_t held_vertex(const vf_surface_args *a, int32_t in_mesh)
{
    const uint32_t own = (uint32_t)in_mesh - a->first_vertex;
    return own < a->own_vertices ? own : (uint32_t)in_mesh - a->first_in_halo + a->own_vertices;
}

/* Twice the area and six times the volume; in 2D, the length and twice the area. */
VF_INLINE void measure_face(const vf_surface_args *a, int dim, const int32_t *face, double *area,
                            double *volume)
{
    const float *first = a->vertices + held_vertex(a, face[0]) * (size_t)dim;
    const float *second = a->vertices + held_vertex(a, face[1]) * (size_t)dim;
    const float *last = a->vertices + held_vertex(a, face[dim - 1]) * (size_t)dim;
    double u[3] = {0, 0, 0}, v[3] = {0, 0, 1};
    VF_EACH_AXIS (k, dim) {
        u[k] = (double)second[k] - first[k];
        v[k] = dim == 3 ? (double)last[k] - first[k] : 0;
    }
    const double x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2];
    const double z = u[0] * v[1] - u[1] * v[0];
    *area = sqrt(x * x + y * y + z * z);
    *volume = x * (dim * (first[0] - a->origin[0]) + u[0] + v[0]);
}

VF_INLINE void measure_faces(const vf_surface_args *a, int dim, int64_t index)
{
    const int64_t first = index * VF_FACES_AT_ONCE;
    const int64_t end = VF_MIN(first + VF_FACES_AT_ONCE, a->face_count);
    int32_t droplet = a->droplets[held_vertex(a, a->faces[first * dim])];
    int64_t areas = 0, volumes = 0;
    for (const int32_t *face = a->faces + first * dim; face < a->faces + end * dim; face += dim) {
        const int32_t owner = a->droplets[held_vertex(a, face[0])];
        if (owner != droplet) {
            add_to_droplet(a, droplet, areas, volumes);
            droplet = owner;
            areas = volumes = 0;
        }
        double area, volume;
        measure_face(a, dim, face, &area, &volume);
        areas += (int64_t)(area * a->area_scale);
        volumes += (int64_t)(volume * a->volume_scale);
    }
    add_to_droplet(a, droplet, areas, volumes);
}

VF_INLINE void measure_mesh_faces(const vf_surface_args *a, int64_t index)
{
    if (a->held.lattice.dim == 3)
        measure_faces(a, 3, index);
    else
        measure_faces(a, 2, index);
}
VF_KERNEL(measure_mesh_faces, vf_surface_args, VF_HEAVY)

VF_INLINE void add_received_measures(const vf_surface_args *a, int64_t index)
{
    const vf_measures *from = &a->received[index];
    vf_measures *to = &a->measures[a->received_for[index]];
    vf_atomic_add64(&to->area.low, from->area.low);
    vf_atomic_add64(&to->area.high, from->area.high);
    vf_atomic_add64(&to->volume.low, from->volume.low);
    vf_atomic_add64(&to->volume.high, from->volume.high);
}
VF_KERNEL(add_received_measures, vf_surface_args, VF_LIGHT)
