/* Places each vertex of a batch on its edge, and takes its normal from the field's gradient. */
#ifndef VF_SURFACE_PLACING_H
#define VF_SURFACE_PLACING_H

#include "edges.h"
#include "steps.h"

/* Vertices whose edges have been read. A CPU then does their arithmetic as vectors. */
typedef struct {
    float to_threshold[VF_BATCH], rise[VF_BATCH], inside[3][VF_BATCH], outside[3][VF_BATCH];
    int32_t site[3][VF_BATCH], side[VF_BATCH];
    uint32_t shift[VF_BATCH];
} vf_vertex_batch;

VF_INLINE vf_edge vf_edge_in(const vf_vertex_batch *batch, int i)
{
    const vf_edge edge = {batch->to_threshold[i],
                          batch->rise[i],
                          {batch->inside[0][i], batch->inside[1][i], batch->inside[2][i]},
                          {batch->outside[0][i], batch->outside[1][i], batch->outside[2][i]}};
    return edge;
}

VF_INLINE void vf_put_edge(vf_vertex_batch *batch, int i, vf_edge edge)
{
    batch->to_threshold[i] = edge.to_threshold;
    batch->rise[i] = edge.rise;
    VF_EACH_AXIS (k, 3) {
        batch->inside[k][i] = edge.inside[k];
        batch->outside[k][i] = edge.outside[k];
    }
}

/* The vertices of two droplets that touch must not meet. */
VF_INLINE vf_edge vf_edge_of_step(const vf_surface_args *a, vf_step_slope slope, bool touches)
{
    vf_edge edge = {touches ? 0.5F - a->margin : 0.5F, 1, {0, 0, 0}, {0, 0, 0}};
    VF_EACH_AXIS (k, 3)
        edge.inside[k] = edge.outside[k] = (float)slope.along[k] * (2.0F / VF_FULL_SLOPE);
    return edge;
}

VF_OUTLINE vf_edge vf_unusual_edge(const vf_surface_args *a, int32_t x, int32_t y, int32_t layer,
                                   int side, uint32_t vertex)
{
    const vf_held_site site = {x, y, layer, {0, 0, 0}};
    vf_held_site other;
    const bool touches = a->held.lattice.starts && vf_find_beside(&a->held, &site, side, &other) &&
                         vf_bit_at(a->held.lattice.flags, &a->held, &other);
    if (touches || a->values.jump) {
        vf_step_slope slope = {{0, 0, 0}, false};
        if (a->normals || a->slopes)
            slope = vf_slope_of_step(vf_window_round(&a->held, &site, side), side);
        if (a->slopes)
            a->slopes[vertex] = slope;
        return vf_edge_of_step(a, slope, touches);
    }
    const bool is_owned = a->droplets[vertex] >= 0;
    return a->values.type == VF_FLOAT32 ? vf_find_edge(a, VF_FLOAT32, &site, side, is_owned)
                                        : vf_find_edge(a, a->values.type, &site, side, is_owned);
}

VF_INLINE void vf_redo_unusual_edges(const vf_surface_args *a, vf_vertex_batch *batch,
                                     uint32_t first, int count)
{
    uint64_t unusual = 0;
    for (int i = 0; i < count; i++)
        unusual |= (uint64_t)!vf_is_plain_edge(vf_edge_in(batch, i)) << i;
    for (; unusual; unusual &= unusual - 1) {
        const int i = VF_BATCH > 1 ? vf_lowest_bit(unusual) : 0;
        vf_put_edge(batch, i,
                    vf_unusual_edge(a, batch->site[0][i], batch->site[1][i], batch->site[2][i],
                                    batch->side[i], first + (uint32_t)i));
    }
}

/* Vertices never meet, not even on a site that equals the threshold. */
VF_INLINE float vf_way_along(const vf_surface_args *a, float to_threshold, float per_rise)
{
    const float way = to_threshold * per_rise,
                clamped = VF_MAX(a->margin, VF_MIN(way, 1 - a->margin));
    return ((way >= 0) & (way <= 2)) ? clamped : 0.5F;
}

VF_INLINE void vf_find_place(const vf_surface_args *a, const vf_vertex_batch *batch, int i,
                             float way, float place[3])
{
    const vf_tiling *tiling = &a->held.tiling;
    const int32_t layer = batch->site[2][i] + (int32_t)a->held.first_layer;
    const int32_t periods[3] = {vf_shift_along(batch->shift[i], 0),
                                vf_shift_along(batch->shift[i], 1),
                                vf_shift_along(batch->shift[i], 2)};
    const int32_t at[3] = {batch->site[0][i] + periods[1] * (int32_t)tiling->xy +
                               periods[2] * (int32_t)tiling->xz,
                           batch->site[1][i] + periods[2] * (int32_t)tiling->yz,
                           layer == (int32_t)tiling->size[2] ? 0 : layer};
    VF_EACH_AXIS (k, 3) {
        const double along = (double)(at[k] + periods[k] * (int32_t)tiling->size[k]) +
                             (double)(way * (float)vf_step_along(batch->side[i], k));
        place[k] = (float)(a->origin[k] + a->spacing[k] * along);
    }
}

VF_INLINE void vf_find_normal(const vf_surface_args *a, vf_edge edge, int side, float way,
                              float per_rise, float normal[3])
{
    float squared = 0;
    VF_EACH_AXIS (k, 3) {
        const float step = (float)vf_step_along(side, k);
        const float slope = (edge.inside[k] + way * (edge.outside[k] - edge.inside[k])) * per_rise;
        /* In noise the neighbours may slope against the edge itself. */
        normal[k] =
            (((step == 0) | (slope * step > 0x1p-20F)) ? slope : 2 * step) * a->per_spacing[k];
        squared += normal[k] * normal[k];
    }
    const float scale = 1 / sqrtf(squared);
    VF_EACH_AXIS (k, 3) {
        const float scaled = normal[k] * scale, step = (float)vf_step_along(side, k);
        normal[k] = squared < INFINITY ? scaled : step;
    }
}

VF_INLINE void vf_store_as(const vf_surface_args *a, const vf_vertex_batch *batch, uint32_t first,
                           int count, int dim, bool with_normals)
{
    float *__restrict__ vertices = a->vertices + (size_t)first * (size_t)dim;
    float *__restrict__ normals = with_normals ? a->normals + (size_t)first * (size_t)dim : NULL;
    VF_INDEPENDENT
    for (int i = 0; i < count; i++) {
        const float per_rise = 1 / batch->rise[i],
                    way = vf_way_along(a, batch->to_threshold[i], per_rise);
        float place[3], normal[3];
        vf_find_place(a, batch, i, way, place);
        vf_find_normal(a, vf_edge_in(batch, i), batch->side[i], way, per_rise, normal);
        VF_EACH_AXIS (k, dim) {
            vertices[i * dim + k] = place[k == dim - 1 ? 2 : k];
            if (with_normals)
                normals[i * dim + k] = normal[k == dim - 1 ? 2 : k];
        }
    }
}

VF_BATCHED void vf_store_batch(const vf_surface_args *shared, vf_vertex_batch *batch,
                               uint32_t first, int count)
{
    vf_redo_unusual_edges(shared, batch, first, count);
    const vf_surface_args own = *shared; /* a copy that no store can alias */
    if (own.held.lattice.dim == 3 && own.normals)
        vf_store_as(&own, batch, first, count, 3, true);
    else if (own.held.lattice.dim == 3)
        vf_store_as(&own, batch, first, count, 3, false);
    else if (own.normals)
        vf_store_as(&own, batch, first, count, 2, true);
    else
        vf_store_as(&own, batch, first, count, 2, false);
}

#endif
