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

VF_INLINE bool vf_is_finite(double value)
{
    return fabs(value) < INFINITY;
}

/* NaN on a solid. */
VF_INLINE double vf_level_at(const vf_surface_args *a, vf_type type, const vf_held_site *site)
{
    const vf_held_values *v = &a->values;
    const int64_t *size = a->held.tiling.size, layers = a->held.layers;
    if (v->fluid && !vf_bit_at(v->fluid, &a->held, site))
        return NAN;
    const int64_t slot = site->layer + VF_HALO_LAYERS - (site->layer < 0 ? 0 : layers);
    return site->layer >= 0 && site->layer < layers
               ? vf_value_in(v->slab, type, (site->layer * size[1] + site->y) * v->stride + site->x)
               : vf_value_in(v->halos, type, (slot * size[1] + site->y) * size[0] + site->x);
}

/* Of a site in layer `z` of the field. Its neighbours are NaN beyond an end, and beyond a seam
 * unless `wraps` allows them. */
VF_INLINE vf_edge_end vf_values_round(const vf_surface_args *a, vf_type type,
                                      const vf_held_site *site, int64_t z, bool wraps)
{
    const vf_tiling *tiling = &a->held.tiling;
    const int64_t at[3] = {site->x, site->y, z};
    vf_edge_end end;
    end.at = vf_level_at(a, type, site);
    VF_EACH_AXIS (k, 3) {
        VF_UNROLL
        for (int way = -1; way <= 1; way += 2) {
            const bool leaves = at[k] == (way < 0 ? 0 : tiling->size[k] - 1);
            const int64_t step = leaves && k < 2 ? way * (1 - tiling->size[k]) : way;
            const vf_held_site other = {site->x + (k == 0) * step,
                                        site->y + (k == 1) * step,
                                        site->layer + (k == 2) * step,
                                        {0, 0, 0}};
            const bool is_known = (!leaves || (wraps && tiling->periodic[k])) &&
                                  other.layer < a->held.layers + VF_HALO_LAYERS;
            (way < 0 ? end.before : end.after)[k] = is_known ? vf_level_at(a, type, &other) : NAN;
        }
    }
    return end;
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
VF_INLINE vf_edge vf_find_edge(const vf_surface_args *a, vf_type type, const vf_held_site *site,
                               int side, bool is_owned)
{
    const vf_held_sites *held = &a->held;
    /* With nothing to go by, the surface is a cap halfway along the edge. */
    vf_edge edge = {0.5F, 1, {0, 0, 0}, {0, 0, 0}};
    vf_held_site other;
    if (!vf_find_beside(held, site, side, &other))
        return edge;
    if (is_owned || !(other.shift[0] | other.shift[1] | other.shift[2])) {
        const int64_t z = vf_layer_in_field(held, site->layer);
        const int64_t other_z = z + vf_step_along(side, 2) - other.shift[2] * held->tiling.size[2];
        const bool wraps = is_owned && !held->sheared;
        const vf_edge_end ends[2] = {vf_values_round(a, type, site, z, wraps),
                                     vf_values_round(a, type, &other, other_z, wraps)};
        const double rise = ends[1].at - ends[0].at;
        if (vf_is_finite(rise) && rise != 0) {
            edge = vf_edge_between(ends, a->values.threshold, 1);
            if (!vf_is_plain_edge(edge))
                edge = vf_edge_between(ends, a->values.threshold, rise);
        }
    }
    return edge;
}

#endif
