/* How a cell and its faces lie on the solid sites of a mask. */
#ifndef VF_OBSTACLES_H
#define VF_OBSTACLES_H

#include "cell.h"

/* Faces often lie exactly between sites or on them. Rounding must not decide those cases, so the
 * borders are moved by this much. */
#define NUDGE 0x1p-24

/* Wraps the site of an axis, or returns -1 beyond an end. */
VF_INLINE int64_t site_in_box(const vf_star_args *a, int axis, int64_t at)
{
    const int64_t size = a->mask.size[axis];
    if (at >= 0 && at < size)
        return at;
    return a->search.space.axis[axis] == VF_AXIS_PERIODIC ? (at % size + size) % size : -1;
}

/* Whether sites `first` to `last` of a row include a fluid one, or else a solid one. */
VF_INLINE bool row_holds(const vf_star_args *a, int64_t first, int64_t last, int64_t y, int64_t z,
                         bool fluid)
{
    const vf_mask *mask = &a->mask;
    int64_t row[3] = {0, site_in_box(a, 1, y), DIM == 3 ? site_in_box(a, 2, z) : 0};
    if (row[1] < 0 || row[2] < 0)
        return false;
    row[DIM - 1] -= mask->first_layer;
    row[DIM - 1] += row[DIM - 1] < 0 ? mask->size[DIM - 1] : 0;
    const uint64_t *words =
        mask->fluid + (row[2] * mask->size[1] + row[1]) * ((mask->size[0] + 63) / 64);
    if (a->search.space.axis[0] != VF_AXIS_PERIODIC) {
        first = VF_MAX(first, 0);
        last = VF_MIN(last, mask->size[0] - 1);
    }
    while (first <= last) {
        const uint32_t x = (uint32_t)site_in_box(a, 0, first);
        const int64_t count = VF_MIN(VF_MIN(64 - x % 64, mask->size[0] - x), last - first + 1);
        if (((fluid ? words[x / 64] : ~words[x / 64]) >> x % 64) << (64 - count))
            return true;
        first += count;
    }
    return false;
}

/* Whether every place within `radius` of a point in the bins lies on a fluid site. */
VF_OUTLINE bool is_all_fluid(const vf_star_args *a, uint32_t point, double radius)
{
    const vf_space *space = &a->search.space;
    int64_t low[3] = {0, 0, 0}, high[3] = {0, 0, 0};
    bool fluid = true;
    VF_EACH_AXIS (k, DIM) {
        const double at = a->search.bins.cloud.at[(size_t)point * DIM + k] + 0.5;
        const double reach = 1.001 * radius * space->per_spacing[k] + 0.001;
        low[k] = (int64_t)floor(at - reach);
        high[k] = (int64_t)floor(at + reach);
        fluid &= site_in_box(a, k, low[k]) >= 0 && site_in_box(a, k, high[k]) >= 0;
    }
    for (int64_t z = low[2]; z <= high[2]; z++)
        for (int64_t y = low[1]; fluid && y <= high[1]; y++)
            fluid = !row_holds(a, low[0], high[0], y, z, false);
    return fluid;
}

VF_INLINE void to_lattice(const cell *c, const double from[3], double at[3])
{
    at[2] = 0;
    VF_EACH_AXIS (k, DIM)
        at[k] = c->site.own[k] + from[k] * c->site.space->per_spacing[k];
}

/* Whether the centre of a solid site lies in the cell or on its border. */
VF_INLINE bool holds_solid(const vf_star_args *a, const cell *c)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int v = 0; v < c->vertex_count; v++) {
        place from;
        double at[3];
        precise_place(c, v, &from);
        to_lattice(c, from.at, at);
        VF_EACH_AXIS (k, 3) {
            low[k] = vf_min(low[k], ceil(at[k] - 0.25));
            high[k] = vf_max(high[k], floor(at[k] + 0.25));
        }
    }
    const double *spacing = c->site.space->spacing;
    for (int64_t z = (int64_t)low[2]; z <= (int64_t)high[2]; z++)
        for (int64_t y = (int64_t)low[1]; y <= (int64_t)high[1]; y++) {
            if (!row_holds(a, (int64_t)low[0], (int64_t)high[0], y, z, false))
                continue;
            const double row[3] = {0, ((double)y - c->site.own[1]) * spacing[1],
                                   ((double)z - c->site.own[2]) * spacing[2]};
            double first = low[0], last = high[0];
            for (int f = 0; f < c->plane_count && first <= last; f++) {
                const plane p = plane_of(&c->site, c->planes[f]);
                const double left = p.offset + NUDGE * size_of(p.normal) - dot(p.normal, row);
                if (p.normal[0] > 0)
                    last = vf_min(last, floor(c->site.own[0] + left / p.normal[0]));
                else if (p.normal[0] < 0)
                    first = vf_max(first, ceil(c->site.own[0] + left / p.normal[0]));
                else if (left < 0)
                    last = first - 1;
            }
            if (first <= last && row_holds(a, (int64_t)first, (int64_t)last, y, z, false))
                return true;
        }
    return false;
}

/* A segment or a triangle of a face, or what is left of it between planes. Site i spans [i, i + 1).
 */
typedef struct {
    double at[DIM + 4][3];
    int count;
} patch;

VF_INLINE void clip_patch(const patch *in, int axis, double bound, double sign, patch *out)
{
    out->count = 0;
    for (int i = 0; i < in->count && out->count < DIM + 4; i++) {
        const double *from = in->at[i], *to = in->at[i + 1 < in->count ? i + 1 : 0];
        const double here = sign * (from[axis] - bound), there = sign * (to[axis] - bound);
        if (here >= 0)
            memcpy(out->at[out->count++], from, sizeof *in->at);
        if ((here >= 0) == (there >= 0) || out->count == DIM + 4)
            continue;
        for (int k = 0; k < 3; k++)
            out->at[out->count][k] = from[k] + (to[k] - from[k]) * here / (here - there);
        out->count++;
    }
}

/* A face may run through the very corner of a site, even when nudged. The gap between layers keeps
 * it out of the sites that it only meets there, so its two cells agree whatever the rounding. */
#define LAYER_GAP (NUDGE / 61.7)

VF_INLINE void slice_patch(const patch *in, int axis, int64_t layer, patch *out)
{
    patch above;
    clip_patch(in, axis, (double)layer + LAYER_GAP, 1, &above);
    clip_patch(&above, axis, (double)layer + 1 - LAYER_GAP, -1, out);
}

VF_INLINE void sites_of_patch(const patch *p, int axis, int64_t *first, int64_t *last)
{
    *first = INT64_MAX;
    *last = INT64_MIN;
    for (int i = 0; i < p->count; i++) {
        const int64_t at = (int64_t)floor(p->at[i][axis]);
        *first = VF_MIN(*first, at);
        *last = VF_MAX(*last, at);
    }
}

VF_INLINE bool is_within_fluid_site(const vf_star_args *a, const double at[3])
{
    int64_t own[3] = {0, 0, 0};
    bool within = true;
    VF_EACH_AXIS (k, DIM) {
        own[k] = (int64_t)floor(at[k] - 2 * LAYER_GAP);
        within &= at[k] + 2 * LAYER_GAP < (double)own[k] + 1;
    }
    return within && row_holds(a, own[0], own[0], own[1], own[2], true);
}

/* Whether the simplex passes over a fluid site. For most, a corner tells. */
VF_OUTLINE bool passes_fluid(const vf_star_args *a, patch whole)
{
    for (int i = 0; i < DIM; i++) {
        VF_EACH_AXIS (k, DIM)
            whole.at[i][k] += 0.5 + NUDGE;
        if (is_within_fluid_site(a, whole.at[i]))
            return true;
    }
    int64_t first[3], last[3];
    sites_of_patch(&whole, 2, &first[2], &last[2]);
    for (int64_t z = first[2]; z <= last[2]; z++) {
        patch layer = whole, row;
        if (DIM == 3)
            slice_patch(&whole, 2, z, &layer);
        sites_of_patch(&layer, 1, &first[1], &last[1]);
        int64_t left, right;
        sites_of_patch(&layer, 0, &left, &right);
        for (int64_t y = first[1]; y <= last[1]; y++) {
            if (!row_holds(a, left - 1, right + 1, y, z, true))
                continue;
            slice_patch(&layer, 1, y, &row);
            sites_of_patch(&row, 0, &first[0], &last[0]);
            if (row_holds(a, first[0], last[0], y, z, true))
                return true;
        }
    }
    return false;
}

#endif
