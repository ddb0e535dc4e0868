/* What the field does round the edge of a vertex. Only here are values read again after flagging.
 */
#ifndef VF_SURFACE_EDGES_H
#define VF_SURFACE_EDGES_H

#include "field_types.h"
#include "marching.h"

/* From the site inside to the threshold and to the site outside, and across each of the two sites.
 */
typedef struct {
    float to_threshold, rise;
    float inside[3], outside[3];
} vf_edge;

/* The values at one end of an edge. */
typedef struct {
    double at, before[3], after[3];
} vf_edge_end;

VF_INLINE double vf_half_value(uint32_t bits)
{
    const uint32_t size = bits & 0x7fff, exponent = size >= VF_HALF_INFINITY ? 255U << 23 : 0;
    const uint32_t wide = (bits - size) << 16 | size << 13 | exponent;
    float value;
    memcpy(&value, &wide, sizeof value);
    return (double)value * 0x1p112;
}

VF_INLINE double vf_value_in(const void *values, vf_type type, int64_t at)
{
#define READ(name, stored, ...)                                                                    \
    case name:                                                                                     \
        return (name) == VF_FLOAT16 ? vf_half_value(((const uint16_t *)values)[at])                \
                                    : (double)((const stored *)values)[at];
    switch (type) {
        VF_FIELD_TYPES(READ)
    }
#undef READ
    return NAN;
}

/* For floats the two ways give the same, and the first is quicker. */
VF_INLINE float vf_difference_in(const void *values, vf_type type, int64_t from, int64_t to)
{
    if (type == VF_FLOAT32)
        return ((const float *)values)[to] - ((const float *)values)[from];
    return (float)(vf_value_in(values, type, to) - vf_value_in(values, type, from));
}

/* Of an edge whose neighbours all lie in the slab, `strides` apart. */
VF_INLINE vf_edge vf_read_edge(const vf_held_values *v, vf_type type, int64_t inside,
                               int64_t outside, const int64_t strides[3])
{
    vf_edge edge;
    edge.to_threshold = (float)(v->threshold - vf_value_in(v->slab, type, inside));
    edge.rise = vf_difference_in(v->slab, type, inside, outside);
    VF_EACH_AXIS (k, 3) {
        edge.inside[k] = vf_difference_in(v->slab, type, inside - strides[k], inside + strides[k]);
        edge.outside[k] =
            vf_difference_in(v->slab, type, outside - strides[k], outside + strides[k]);
    }
    return edge;
}

/* False if a value is missing or infinite, or floats cannot hold the differences. */
VF_INLINE bool vf_is_plain_edge(vf_edge edge)
{
    float sum = 0;
    VF_EACH_AXIS (k, 3)
        sum += edge.inside[k] + edge.outside[k];
    return (fabsf(edge.rise) > 1e-30F) & (fabsf(edge.rise) < 1e30F) & (fabsf(sum) < 1e30F);
}

/* The value `step` away from a site. It is NaN beyond an end and on a solid, and across a seam for
 * a cluster that is no droplet. */
VF_INLINE double vf_value_near(const vf_surface_args *a, const vf_held_site *from,
                               const int step[3], bool is_owned)
{
    const vf_held_values *v = &a->values;
    const int64_t *size = a->held.tiling.size, layers = a->held.layers;
    vf_held_site site;
    if (from->layer + step[2] >= layers + VF_HALO_LAYERS ||
        !vf_find_site(&a->held, from->x + step[0], from->y + step[1], from->layer, step[2],
                      &site) ||
        (!is_owned && (site.shift[0] | site.shift[1] | site.shift[2])) ||
        (v->fluid && !vf_bit_at(v->fluid, &a->held, &site)))
        return NAN;
    const bool own = site.layer >= 0 && site.layer < layers;
    const int64_t layer =
        own ? site.layer : site.layer + VF_HALO_LAYERS - (site.layer < 0 ? 0 : layers);
    return vf_value_in(own ? v->slab : v->halos, v->type,
                       (layer * size[1] + site.y) * (own ? v->stride : size[0]) + site.x);
}

VF_INLINE bool vf_is_finite(double value)
{
    return fabs(value) < INFINITY;
}

/* A label counts as 1 if it is the site's `own`, and otherwise as 0. */
VF_INLINE double vf_as_level(const vf_surface_args *a, double value, double own)
{
    return a->values.are_labels && vf_is_finite(value) ? value == own : value;
}

/* Twice the slope along an axis, from the values that are known. */
VF_INLINE double vf_slope_at(const vf_edge_end *end, int axis)
{
    const double up = end->after[axis] - end->at, down = end->at - end->before[axis];
    if (vf_is_finite(up) && vf_is_finite(down))
        return end->after[axis] - end->before[axis];
    return vf_is_finite(up) ? 2 * up : vf_is_finite(down) ? 2 * down : 0;
}

VF_INLINE vf_edge vf_edge_between(const vf_edge_end ends[2], double threshold, double unit)
{
    vf_edge edge;
    edge.to_threshold = (float)((threshold - ends[0].at) / unit);
    edge.rise = (float)((ends[1].at - ends[0].at) / unit);
    VF_EACH_AXIS (k, 3) {
        edge.inside[k] = (float)(vf_slope_at(&ends[0], k) / unit);
        edge.outside[k] = (float)(vf_slope_at(&ends[1], k) / unit);
    }
    return edge;
}

/* Of any edge. It is the same as vf_read_edge gives, wherever that is plain. */
VF_INLINE vf_edge vf_find_edge(const vf_surface_args *a, const vf_held_site *site, int side,
                               bool is_owned)
{
    int step[3] = {0, 0, 0};
    const double own = vf_value_near(a, site, step, is_owned);
    vf_edge_end ends[2];
    VF_UNROLL
    for (int end = 0; end < 2; end++) {
        VF_EACH_AXIS (k, 3)
            step[k] = end * vf_step_along(side, k);
        const double at = end ? vf_value_near(a, site, step, is_owned) : own;
        ends[end].at = vf_as_level(a, at, own);
        VF_EACH_AXIS (k, 3) {
            const bool is_flat = k == 1 && a->held.lattice.dim == 2;
            step[k]--;
            ends[end].before[k] =
                vf_as_level(a, is_flat ? at : vf_value_near(a, site, step, is_owned), own);
            step[k] += 2;
            ends[end].after[k] =
                vf_as_level(a, is_flat ? at : vf_value_near(a, site, step, is_owned), own);
            step[k]--;
        }
    }
    const double rise = ends[1].at - ends[0].at;
    /* With nothing to go by, the surface is a cap halfway along the edge. */
    vf_edge edge = {0.5F, 1, {0, 0, 0}, {0, 0, 0}};
    if (vf_is_finite(rise) && rise != 0) {
        edge = vf_edge_between(ends, a->values.threshold, 1);
        if (!vf_is_plain_edge(edge))
            edge = vf_edge_between(ends, a->values.threshold, rise);
    }
    /* The vertices of two droplets that touch must not meet. */
    vf_held_site other;
    if (a->held.lattice.starts && vf_find_beside(&a->held, site, side, &other) &&
        vf_bit_at(a->held.lattice.flags, &a->held, &other))
        edge.to_threshold = edge.rise * (0.5F - a->margin);
    return edge;
}

#endif
