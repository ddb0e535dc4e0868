/* Places each vertex on its edge, and takes its normal from the field's gradient. Only here are
 * values read again, and only those round the edge. */
#include "field_types.h"
#include "launch.h"
#include "marching.h"

/* The values round an edge: four in line with it, then before and after each end along the two
 * other axes. */
enum { BEHIND, INSIDE, OUTSIDE, BEYOND, ACROSS, STENCIL = ACROSS + 8 };

VF_INLINE int steps_along(int point)
{
    return point < ACROSS ? point - INSIDE : (point - ACROSS) / 2 % 2;
}

/* Along the first (0) or second (1) of the other axes. */
VF_INLINE int steps_across(int point, int which)
{
    return point < ACROSS || (point - ACROSS) / 4 != which ? 0 : point % 2 ? 1 : -1;
}

VF_INLINE double half_value(uint32_t bits)
{
    const uint32_t size = bits & 0x7fff;
    const uint32_t wide =
        (bits - size) << 16 | size << 13 | (size >= VF_HALF_INFINITY ? 255U << 23 : 0);
    float value;
    memcpy(&value, &wide, sizeof value);
    return (double)value * 0x1p112;
}

#define VALUE_AT(name, stored, values, at)                                                         \
    ((name) == VF_FLOAT16 ? half_value(((const uint16_t *)(values))[at])                           \
                          : (double)((const stored *)(values))[at])

/* NaN for a solid site. */
VF_INLINE double value_of(const vf_surface_args *a, const vf_held_site *site)
{
    const vf_held_values *v = &a->values;
    const int64_t *size = a->held.tiling.size, layers = a->held.layers;
    if (v->fluid && !vf_bit_at(v->fluid, &a->held, site))
        return NAN;
    const bool own = site->layer >= 0 && site->layer < layers;
    const int64_t layer =
        own ? site->layer : site->layer + VF_HALO_LAYERS - (site->layer < 0 ? 0 : layers);
    const int64_t at = (layer * size[1] + site->y) * (own ? v->stride : size[0]) + site->x;
#define READ(name, stored, ...)                                                                    \
    if (v->type == (name))                                                                         \
        return VALUE_AT(name, stored, own ? v->slab : v->halos, at);
    VF_FIELD_TYPES(READ)
    return NAN;
}

/* Near an end, a seam or another rank. The value outside is NaN if the surface is a cap. */
VF_ASIDE void gather_with_care(const vf_surface_args *a, vf_held_site from, int side, bool is_owned,
                               double values[STENCIL])
{
    const int axis = side / 2, way = side % 2 ? -1 : 1;
    for (int point = 0; point < STENCIL; point++) {
        int step[3];
        VF_EACH_AXIS (k, 3)
            step[k] =
                k == axis ? way * steps_along(point) : steps_across(point, k != (axis + 1) % 3);
        step[1] = a->held.lattice.dim == 2 ? 0 : step[1];
        vf_held_site site;
        const bool found = from.layer + step[2] < a->held.layers + VF_HALO_LAYERS &&
                           vf_find_site(&a->held, from.x + step[0], from.y + step[1], from.layer,
                                        step[2], &site) &&
                           (is_owned || !(site.shift[0] | site.shift[1] | site.shift[2]));
        values[point] = found ? value_of(a, &site) : NAN;
    }
}

/* `strides` lead along the edge and along the other two axes. */
VF_INLINE void gather(const vf_held_values *v, int64_t at, const int64_t strides[3],
                      double values[STENCIL])
{
#define GATHER(name, stored, ...)                                                                  \
    case name:                                                                                     \
        _Pragma("GCC unroll 12") for (int point = 0; point < STENCIL; point++) values[point] =     \
            VALUE_AT(name, stored, v->slab,                                                        \
                     at + steps_along(point) * strides[0] + steps_across(point, 0) * strides[1] +  \
                         steps_across(point, 1) * strides[2]);                                     \
        return;
    switch (v->type) {
        VF_FIELD_TYPES(GATHER)
    }
    __builtin_unreachable();
}

VF_INLINE bool is_finite(double value)
{
    return fabs(value) < INFINITY;
}

/* Twice the slope at the middle one of three values, from those that are known. */
VF_INLINE double slope(double before, double at, double after, bool with_care)
{
    if (!with_care || is_finite(after - before))
        return after - before;
    return is_finite(after - at)    ? 2 * (after - at)
           : is_finite(at - before) ? 2 * (at - before)
                                    : 0;
}

/* Along the edge and along the other two axes. `per_rise` scales the slope of the edge to 1. */
VF_INLINE void find_gradient(const double v[STENCIL], double t, double per_rise, bool with_care,
                             double gradient[3])
{
    VF_EACH_AXIS (k, 3) {
        const double *across = v + ACROSS + 4 * (k - 1);
        const double inside = k == 0 ? slope(v[BEHIND], v[INSIDE], v[OUTSIDE], with_care)
                                     : slope(across[0], v[INSIDE], across[1], with_care);
        const double outside = k == 0 ? slope(v[INSIDE], v[OUTSIDE], v[BEYOND], with_care)
                                      : slope(across[2], v[OUTSIDE], across[3], with_care);
        gradient[k] = (inside + t * (outside - inside)) * per_rise;
    }
}

/* Stores a vector that is given along an axis and the two that follow it. */
VF_INLINE void store(float *vectors, uint32_t vertex, int dim, int axis, const float turned[3])
{
    float *to = vectors + (size_t)vertex * (size_t)dim;
    VF_EACH_AXIS (j, 3) {
        const int k = (axis + j) % 3;
        if (dim == 3 || k != 1)
            to[dim == 3 ? k : k / 2] = turned[j];
    }
}

VF_INLINE void store_normal(const vf_surface_args *a, uint32_t vertex, int dim, int side,
                            const double values[STENCIL], double t, double per_rise)
{
    const int axis = side / 2;
    double gradient[3];
    find_gradient(values, t, per_rise, false, gradient);
    if (!is_finite(gradient[0] + gradient[1] + gradient[2]))
        find_gradient(values, t, per_rise, true, gradient);
    /* In noise the wider stencil may slope against the edge itself. */
    gradient[0] = gradient[0] > 0x1p-20 ? gradient[0] : 2;
    float normal[3], length = 0;
    VF_EACH_AXIS (j, 3) {
        normal[j] = (float)(gradient[j] * a->per_spacing[(axis + j) % 3]);
        length += normal[j] * normal[j];
    }
    const bool is_known = length < INFINITY;
    const float scale = 1 / sqrtf(length);
    VF_EACH_AXIS (j, 3)
        normal[j] = is_known ? normal[j] * scale : (float)(j == 0);
    normal[0] = side % 2 ? -normal[0] : normal[0];
    store(a->normals, vertex, dim, axis, normal);
}

VF_INLINE bool faces_a_flag(const vf_held_sites *held, vf_held_site from, int side)
{
    const int axis = side / 2, way = side % 2 ? -1 : 1;
    vf_held_site site;
    return vf_find_site(held, from.x + (axis == 0) * way, from.y + (axis == 1) * way, from.layer,
                        (axis == 2) * way, &site) &&
           vf_bit_at(held->lattice.flags, held, &site);
}

VF_INLINE void place_vertex(const vf_surface_args *a, uint32_t vertex, int dim, int side,
                            vf_held_site site, uint64_t owner, double values[STENCIL])
{
    const int axis = side / 2;
    if (a->values.are_labels) {
        const double own = values[INSIDE];
        for (int point = 0; point < STENCIL; point++)
            values[point] = is_finite(values[point]) ? values[point] == own : NAN;
    }
    const double per_rise = 1 / (values[OUTSIDE] - values[INSIDE]);
    double t = (a->values.threshold - values[INSIDE]) * per_rise;
    /* With nothing to go by, it is halfway. Vertices never meet: not on a site that equals the
     * threshold, nor between two droplets that touch. */
    t = t >= 0 && t <= 2 && per_rise != 0 ? vf_max(a->margin, vf_min(t, 1 - a->margin)) : 0.5;
    if (a->held.lattice.starts && faces_a_flag(&a->held, site, side))
        t = 0.5 - a->margin;

    int64_t at[3] = {site.x, site.y, vf_layer_in_field(&a->held, site.layer)};
    if ((uint32_t)owner != VF_NO_SHIFT) {
        VF_EACH_AXIS (k, 3)
            site.shift[k] = vf_shift_along((uint32_t)owner, k);
        vf_shift_site(&a->held.tiling, site.shift, at);
    }
    float place[3];
    VF_EACH_AXIS (j, 3) {
        const int k = (axis + j) % 3;
        const double along = j > 0 ? (double)at[k] : (double)at[k] + (side % 2 ? -t : t);
        place[j] = (float)(a->origin[k] + a->spacing[k] * along);
    }
    store(a->vertices, vertex, dim, axis, place);
    a->droplets[vertex] = (int32_t)vf_link_droplet(owner);
    if (a->normals && vertex < a->own_vertices)
        store_normal(a, vertex, dim, side, values, t, per_rise);
}

/* Whether the stencil stays within `size` along `axis`. */
VF_INLINE bool has_room(int64_t at, int64_t size, int axis, int side)
{
    return at >= 1 + (side == 2 * axis + 1) && at < size - 1 - (side == 2 * axis);
}

VF_INLINE void place_side(const vf_surface_args *a, vf_word_place at, int dim, int side,
                          uint64_t sites, uint32_t vertex)
{
    const vf_held_sites *held = &a->held;
    const int64_t *size = held->tiling.size, stride = a->values.stride;
    const int axis = side / 2;
    const int64_t by_axis[3] = {1, dim == 2 ? 0 : stride, stride * size[1]};
    const int64_t strides[3] = {side % 2 ? -by_axis[axis] : by_axis[axis], by_axis[(axis + 1) % 3],
                                by_axis[(axis + 2) % 3]};
    const int64_t row = at.layer * by_axis[2] + at.y * stride;
    const int64_t word = vf_row_start(held, at.y, at.layer) + at.column;
    const bool is_plain = !a->values.fluid && has_room(at.layer, held->layers, 2, side) &&
                          (dim == 2 || has_room(at.y, size[1], 1, side));
    for (; sites; sites &= sites - 1, vertex++) {
        const int bit = vf_lowest_bit(sites);
        const vf_held_site site = {64 * at.column + bit, at.y, at.layer, {0, 0, 0}};
        const uint64_t owner = held->owners[vf_run_of(held, word, bit)];
        double values[STENCIL];
        if (is_plain && has_room(site.x, size[0], 0, side)) {
            gather(&a->values, row + site.x, strides, values);
        } else {
            double found[STENCIL]; /* apart, so that `values` can stay in registers */
            gather_with_care(a, site, side, vf_link_droplet(owner) != VF_NONE, found);
            memcpy(values, found, sizeof values);
        }
        place_vertex(a, vertex, dim, side, site, owner, values);
    }
}

VF_INLINE void place_vertices(const vf_surface_args *a, int64_t index)
{
    vf_word_vertices *entry = &a->entries[index];
    const vf_word_place at = vf_place_word(&a->held, entry->word, (uint32_t)a->held.tiling.size[1]);
    const uint32_t offset =
        at.layer < a->held.layers ? a->first_vertex : a->first_in_halo - a->own_vertices;
    uint32_t vertex = a->entry_vertices[index];
    VF_UNROLL
    for (int side = 0; side < VF_SIDES; side++) {
        entry->first[side] = vertex + offset;
        place_side(a, at, a->held.lattice.dim, side, entry->sides[side], vertex);
        vertex += (uint32_t)vf_popcount(entry->sides[side]);
    }
}
VF_KERNEL(place_vertices, vf_surface_args, VF_HEAVY)
