/* Writes what a finished cell tells: its row of links or of simplices. */
#ifndef VF_STAR_OUTPUT_H
#define VF_STAR_OUTPUT_H

#include "faces.h"

VF_INLINE void write_empty_star(const vf_star_args *a, uint32_t slot, uint32_t twin,
                                uint32_t touches)
{
    const vf_star star = {twin, touches};
    a->stars[slot] = star;
    a->lengths[slot] = 0;
    if (a->volumes)
        a->volumes[slot] = 0;
}

/* Finds room for a row. Returns false if there is none, and the stage will be run again. */
VF_INLINE bool claim_room(const vf_star_args *a, uint32_t slot, uint32_t length, size_t *at)
{
    *at = (size_t)slot * a->stride;
    if (length <= a->stride)
        return true;
    const size_t spilled = vf_claim(a->counts, VF_SPILLED, length);
    a->rows[*at] = spilled;
    *at = a->spill + spilled;
    return spilled + length <= a->spill_room;
}

VF_INLINE bool claim_row(const vf_star_args *a, uint32_t slot, uint32_t length, size_t *at)
{
    a->lengths[slot] = length;
    return claim_room(a, slot, length, at);
}

/* A mask has shortened a row. It moves back from the spill if it now fits its own place. */
VF_INLINE void shorten_row(const vf_star_args *a, uint32_t slot, uint32_t length, size_t at)
{
    const size_t home = (size_t)slot * a->stride;
    a->lengths[slot] = length;
    VF_ROLLED
    for (uint32_t i = 0; at != home && length <= a->stride && i < length; i++) {
        a->rows[home + i] = a->rows[at + i];
        if (a->areas)
            a->areas[home + i] = a->areas[at + i];
    }
}

/* Each simplex is written by its lowest point, in DIM - 1 words. */
VF_OUTLINE void write_simplices(const vf_star_args *a, cell c, uint32_t slot)
{
    int later = 0, count = 0;
    while (later < c.plane_count && face_key(&c, c.planes[later]) < vf_link(slot + 1, 0))
        later++;
    VF_ROLLED
    for (int v = 0; v < c.vertex_count; v++) {
        const corner planes = lowest_first(c.corners[v]);
        if ((int)VF_MIN(planes.of[0], planes.of[1]) < later)
            continue;
        c.spare[count].key = vf_link(planes.of[0], planes.of[1]);
        c.new_corners[count++] = planes;
    }
    size_t at;
    if (!claim_row(a, slot, (uint32_t)count * (DIM - 1), &at))
        return;
    VF_ROLLED
    for (int s = 0; s < count; s++) {
        size_t rank = 0;
        VF_BY_FOURS
        for (int other = 0; other < count; other++)
            rank += c.spare[other].key < c.spare[s].key;
        uint32_t points[3] = {0, 0, 0};
        VF_EACH_AXIS (i, DIM)
            points[i] = c.slots[c.planes[c.new_corners[s].of[i]].point];
        a->rows[at + rank * (DIM - 1)] = vf_link(points[0], points[1]);
        if (DIM == 3)
            a->rows[at + rank * 2 + 1] = points[2];
    }
}

/* Whether this rank holds every point that could cut the cell: those in the balls round its
 * vertices. */
VF_INLINE bool is_certain(const vf_star_args *a, const cell *c)
{
    double low = 0, high = 0;
    VF_ROLLED
    for (int v = 0; v < c->vertex_count; v++) {
        const place at = place_of(&c->vertices[v]);
        const double radius = sqrt(vertex_reach2(&c->site, dot(at.at, at.at))) * (1 + 0x1p-16);
        low = vf_min(low, at.at[DIM - 1] - radius);
        high = vf_max(high, at.at[DIM - 1] + radius);
    }
    const double own = c->site.own[DIM - 1], scale = c->site.space->per_spacing[DIM - 1];
    return vf_depend_on(&a->search.slab, a->counts, own + low * scale, own + high * scale);
}

/* A cell is `masked` unless it is known to lie on fluid sites alone. */
VF_INLINE bool write_row(const vf_star_args *a, const cell *c, int sides, uint32_t slot,
                         bool masked)
{
    if (a->as_simplices) {
        write_simplices(a, *c, slot);
        return true;
    }
    size_t at;
    if (!claim_row(a, slot, (uint32_t)(c->plane_count - sides), &at))
        return true;
    if (a->volumes || masked) {
        const int links = survey_cell(a, *c, slot, at, masked);
        if (links >= 0)
            shorten_row(a, slot, (uint32_t)links, at);
        return links >= 0;
    }
    VF_ROLLED
    for (int f = sides; f < c->plane_count; f++)
        a->rows[at++] = vf_link(c->slots[c->planes[f].point], c->planes[f].code);
    return true;
}

/* Returns false to give up. */
VF_INLINE bool write_star(const vf_star_args *a, cell *c, uint32_t slot)
{
    if (is_empty(c)) {
        write_empty_star(a, slot, VF_NONE, 0);
        return true;
    }
    sort_faces(c);
    vf_star star = {VF_NONE, 0};
    int sides = 0;
    VF_ROLLED
    for (; sides < c->plane_count && c->planes[sides].point == VF_NONE; sides++) {
        if (is_side(c->planes[sides], PROVISIONAL))
            return false;
        star.touches |= 1U << (c->planes[sides].code & SIDE_BITS);
    }
    if (DIM == 3 && c->tied && (a->volumes || a->mask.fluid) && !cut_again_in_order(*c))
        return false;
    if (member() != 0)
        return true;
    if (a->search.slab.split && !is_certain(a, c)) {
        write_empty_star(a, slot, VF_NONE, 0);
        return true;
    }
    a->stars[slot] = star;
    return write_row(a, c, sides, slot, a->mask.fluid != NULL);
}

#endif
