/* Lists the simplices of a triangulation and finds the neighbours of each. */
#include "mesh.h"
#include "launch.h"

VF_INLINE void list_simplices(const vf_mesh_args *a, int64_t point)
{
    const uint32_t words = (uint32_t)a->dim - 1;
    for (uint32_t i = a->offsets[point]; i < a->offsets[point + 1]; i += words) {
        int32_t *corners = a->simplices + (size_t)(i / words) * (size_t)(a->dim + 1);
        corners[0] = (int32_t)point;
        corners[1] = (int32_t)(a->rows[i] >> 32);
        corners[2] = (int32_t)(uint32_t)a->rows[i];
        if (a->dim == 3)
            corners[3] = (int32_t)a->rows[i + 1];
    }
    a->twins[point] = (int32_t)a->stars[point].twin;
    if (a->stars[point].twin != VF_NONE)
        vf_atomic_add64(&a->counts->coincident, 1);
}
VF_KERNEL(list_simplices, vf_mesh_args, VF_LIGHT)

/* The lowest and highest of a facet's points, and the sum of all, tell it from any other. */
typedef struct {
    uint32_t low, high, sum;
} facet;

VF_INLINE facet facet_of(const vf_mesh_args *a, uint32_t corner)
{
    const uint32_t corners = (uint32_t)a->dim + 1, first = corner / corners * corners;
    facet f = {VF_NONE, 0, 0};
    VF_EACH_AXIS (k, a->dim) {
        const uint32_t i = first + (uint32_t)k, point = (uint32_t)a->simplices[i + (i >= corner)];
        f.low = VF_MIN(f.low, point);
        f.high = VF_MAX(f.high, point);
        f.sum += point;
    }
    return f;
}

VF_INLINE uint64_t place_in_table(const vf_mesh_args *a, facet f)
{
    const uint64_t hash = vf_scramble(vf_scramble(vf_link(f.low, f.high)) + f.sum);
    return (hash >> 32) * a->facet_room >> 32;
}

#ifndef __CUDACC__
/* A CPU would wait for each miss of its cache in turn, so it asks early for what a lot of corners
 * will need: their places in the table, and then the simplices that are there. */
VF_INLINE void fetch_ahead(const vf_mesh_args *a, uint32_t first)
{
    enum { LOT = 64 };
    if (first % LOT != 0 || first + LOT > a->corner_count)
        return;
    const uint32_t *places[LOT];
    for (uint32_t i = 0; i < LOT; i++) {
        places[i] = &a->facets[place_in_table(a, facet_of(a, first + i))];
        __builtin_prefetch(places[i]);
    }
    for (uint32_t i = 0; i < LOT; i++) {
        const uint32_t found = vf_atomic_load(places[i]), corner = found == VF_NONE ? first : found;
        __builtin_prefetch(&a->simplices[corner]);
        __builtin_prefetch(&a->neighbours[corner]);
    }
}
#endif

/* The first simplex to come leaves its facet in the table, and the second finds it there. */
VF_INLINE void join_facets(const vf_mesh_args *a, int64_t index)
{
    const uint32_t corner = (uint32_t)index, corners = (uint32_t)a->dim + 1;
#ifndef __CUDACC__
    fetch_ahead(a, corner);
#endif
    const facet own = facet_of(a, corner);
    for (uint64_t at = place_in_table(a, own);; at = at + 1 < a->facet_room ? at + 1 : 0) {
        const uint32_t found = vf_atomic_swap_if(&a->facets[at], VF_NONE, corner);
        if (found == VF_NONE)
            return;
        const facet other = facet_of(a, found);
        if (other.low == own.low && other.high == own.high && other.sum == own.sum) {
            a->neighbours[corner] = (int32_t)(found / corners);
            a->neighbours[found] = (int32_t)(corner / corners);
            return;
        }
    }
}
VF_KERNEL(join_facets, vf_mesh_args, VF_LIGHT)
