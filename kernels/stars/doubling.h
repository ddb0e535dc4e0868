/* Builds cells without searching, for points on or very near one circle or sphere, where the ball
 * round a vertex grazes every box of the tree.
 *
 * It keeps the neighbours within a sample of the points, and doubles the sample until it holds all.
 * First each new point finds the old cells that it would cut, by walking their neighbours. Then
 * every cell is built again: two new points can only be neighbours if they cut the same old cell.
 */
#ifndef VF_DOUBLING_H
#define VF_DOUBLING_H

#include "../launch.h"
#include "large_cell.h"

/* A plane is offered many times, and would tie with its own face. Inlined at each call, the cutting
 * would take minutes to compile. */
VF_OUTLINE void offer(cell *c, uint32_t own, uint32_t point, uint32_t shift)
{
    bool known = c->given_up || (point == own && shift == VF_NO_SHIFT);
    SHARE_OUT (p, c->plane_count)
        known |= c->planes[p].point == point && c->planes[p].code == shift;
    if (team_vote(known))
        return;
    const plane_name name = {point, shift};
    const int hits = test_plane(c, name);
    if (hits > 0)
        cut(c, name, hits);
}

/* Offers the row of a point that lies at `shift`. */
VF_INLINE void offer_row(const vf_sample *s, cell *c, uint32_t own, uint32_t point, uint32_t shift)
{
    for (uint32_t i = s->rows[point].begin; i < s->rows[point].end; i++)
        offer(c, own, s->entries[i].point, shift + s->entries[i].shift - VF_NO_SHIFT);
}

/* Offers the new points that cut the cell of an old one, which lies at `shift`. */
VF_INLINE void offer_cutters(const vf_sample *s, cell *c, uint32_t own, uint32_t point,
                             uint32_t shift)
{
    for (uint32_t i = s->cutters[point]; i != VF_NONE; i = s->entries[i].next_cutter)
        offer(c, own, s->entries[i].own, shift - s->entries[i].shift + VF_NO_SHIFT);
}

VF_INLINE bool has_face(const cell *c, int p)
{
    bool found = false;
    SHARE_OUT (v, c->vertex_count)
        found |= has_plane(c->corners[v], (plane_id)p);
    return team_vote(found);
}

/* Keeps the cell's neighbours as its row. A new point also enters itself as their cutter. */
VF_INLINE void keep_row(const vf_star_args *a, cell *c, uint32_t own, bool as_cutter)
{
    const vf_sample *s = &a->sample;
    sort_faces(c);
    if (member() != 0)
        return;
    const uint32_t begin = vf_claim(a->counts, VF_SAMPLE_ENTRIES, (uint32_t)c->plane_count);
    vf_stretch row = {begin, begin};
    for (int f = 0; f < c->plane_count && begin + (uint64_t)c->plane_count <= s->room; f++) {
        vf_sample_entry entry = {c->planes[f].point, c->planes[f].code, own, VF_NONE};
        if (entry.point == VF_NONE)
            continue;
        for (uint32_t seen;
             as_cutter && (seen = vf_atomic_swap_if(&s->cutters[entry.point], entry.next_cutter,
                                                    row.end)) != entry.next_cutter;)
            entry.next_cutter = seen;
        s->entries[row.end++] = entry;
    }
    s->rows[own] = row;
}

/* A cell is right once every neighbour of each of its neighbours has been offered. */
VF_INLINE void walk_old_cells(const vf_sample *s, cell *c, uint32_t own, uint32_t start)
{
    offer(c, own, start, VF_NO_SHIFT);
    for (int p = 2 * DIM; p < c->plane_count && !c->given_up; p++)
        if (p == 2 * DIM || has_face(c, p))
            offer_row(s, c, own, c->planes[p].point, c->planes[p].code);
}

VF_INLINE void rebuild(const vf_sample *s, cell *c, uint32_t own)
{
    offer_row(s, c, own, own, VF_NO_SHIFT);
    if (s->cutters[own] != VF_NEW_IN_SAMPLE)
        offer_cutters(s, c, own, own, VF_NO_SHIFT);
    else
        for (uint32_t i = s->rows[own].begin; i < s->rows[own].end; i++)
            offer_cutters(s, c, own, s->entries[i].point, s->entries[i].shift);
}

VF_INLINE void offer_own_images(cell *c, uint32_t own)
{
    vf_images images = vf_images_near(c->site.space, DIM, c->site.own, c->site.space->extent);
    do
        offer(c, own, own, vf_pack_shift(images.now));
    while (vf_next_image(&images, DIM));
}

/* Returns false if the cell needs more room. */
VF_INLINE bool sample_star(const vf_star_args *a, cell c, uint32_t ticket)
{
    const vf_sample *s = &a->sample;
    const bool placing = s->step == VF_PLACE_NEW, last = s->step == VF_WRITE_STARS;
    const size_t index = (placing ? 2 * (size_t)ticket + 1 : ticket) * s->stride;
    const uint32_t own = last ? a->leftovers[ticket] : s->distinct[index];
    start_large_cell(a, &c, own);
    if (last && write_if_twin(a, &c, own))
        return true;
    if (placing)
        walk_old_cells(s, &c, own, s->distinct[index - s->stride]);
    else if (s->step == VF_START_SAMPLE)
        offer_own_images(&c, own);
    else
        rebuild(s, &c, own);
    if (c.given_up || last)
        return !c.given_up && write_star(a, &c, c.slots[own]);
    keep_row(a, &c, own, placing);
    if (placing)
        s->cutters[own] = VF_NEW_IN_SAMPLE;
    return true;
}

VF_INLINE void sample_stars(const vf_star_args *a, int64_t thread)
{
    const cell empty = cell_of_team(a, thread / TEAM);
    for (uint32_t next; (next = take_ticket(a)) < a->sample.count;)
        if (!sample_star(a, empty, next) && member() == 0)
            vf_claim(a->counts, VF_CROWDED_CELLS, 1);
}

#endif
