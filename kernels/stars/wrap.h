/* A short cut for plain cells, which proves their corners in floats. Whatever floats cannot prove,
 * and any cell near a solid, is left to the passes that follow. */
#ifndef VF_WRAP_H
#define VF_WRAP_H

#define VF_EXACT 0
#define VF_LONE_WARPS
#include "../launch.h"
#include "corners.h"

/* In mean spacings. The first radius holds the neighbours in a foam, and the second most of those
 * at random. */
VF_INLINE double radius_of_round(int round)
{
    return DIM == 2 ? (round == 0 ? 1.75 : 3.1) : (round == 0 ? 1.9 : 2.65);
}

VF_INLINE bool is_clear_of_walls(const site *s, double distance)
{
    bool clear = true;
    VF_EACH_AXIS (k, DIM)
        for (uint32_t upper = 0; upper < 2; upper++) {
            const plane_name wall = {VF_NONE, 2 * (uint32_t)k + upper + WALL};
            clear &= s->space->axis[k] != VF_AXIS_WALLED || side_plane(s, wall).offset > distance;
        }
    return clear;
}

/* Whether the point before it in its bin, or in the last, is much too near for a foam. */
VF_INLINE bool looks_random(const site *s, uint32_t own, double spacing)
{
    return own > 0 && vf_distance2(s->space, DIM, s->points + (size_t)(own - 1) * DIM, s->own) <
                          0.25 * spacing * spacing;
}

/* Wraps the cell of the point at `own`, unless the spacing is 0. Returns what was searched. */
VF_INLINE scope wrap_point(const vf_search *search, uint32_t own, double spacing, int round,
                           workspace *space, wrapping *done)
{
    site s = site_among(&search->space, search->bins.cloud.at);
    vf_load_point(s.points, DIM, own, s.own);
    scope searched = {0, false};
    done->outcome = spacing > 0 ? TOO_WIDE : IN_DOUBT;
    VF_ROLLED
    for (; round < 2 && vf_any_in_warp(done->outcome == TOO_WIDE); round++) {
        scope ball = {radius_of_round(round) * spacing, false};
        const bool busy = done->outcome == TOO_WIDE && is_clear_of_walls(&s, ball.radius / 2);
        vf_gather_warp();
        const int count = find_spokes(&search->bins, &s, own, &ball, busy, &space->spokes);
        vf_gather_warp();
        const wrapping tried = wrap(space, count);
        if (busy) {
            *done = tried;
            searched = ball;
        }
    }
    return searched;
}

VF_INLINE void copy_cell(const workspace *space, const wrapping *w, scope ball, cell *c)
{
    c->plane_count = w->neighbours;
    c->vertex_count = w->corners;
    VF_ROLLED
    for (int f = 0; f < w->neighbours; f++)
        c->planes[f] = name_of_spoke(&c->site, ball, load_spoke(&space->spokes, stored_at(f)));
    VF_ROLLED
    for (int v = 0; v < w->corners; v++) {
        if (DIM == 2) {
            const corner between = {{(plane_id)v, (plane_id)(v + 1 < w->corners ? v + 1 : 0)}};
            c->corners[v] = between;
        } else {
            c->corners[v] = space->corners[v][cell_in_warp()];
        }
    }
}

VF_INLINE uint64_t link_in_spoke(const spoke_store *spokes, int which)
{
    uint32_t shift;
    memcpy(&shift, &spokes->at[place_in_store(stored_at(which), 0)], sizeof shift);
    return vf_link(spokes->points[stored_at(which)], shift);
}

/* A row that is only links needs no cell. Each link takes the place of its spoke. */
VF_INLINE void write_links(const vf_star_args *a, const cell *c, spoke_store *spokes, int count,
                           scope ball, uint32_t slot)
{
    enum { AT_ONCE = 4 };
    size_t at;
    const bool has_room = claim_room(a, slot, (uint32_t)count, &at);
    VF_ROLLED
    for (int first = 0; first < count; first += AT_ONCE) {
        plane_name names[AT_ONCE];
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++) {
            names[f] = name_of_spoke(&c->site, ball,
                                     load_spoke(spokes, stored_at(VF_MIN(first + f, count - 1))));
            names[f].point = c->slots[names[f].point];
        }
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++) {
            spokes->points[stored_at(first + f)] = names[f].point;
            memcpy(&spokes->at[place_in_store(stored_at(first + f), 0)], &names[f].code,
                   sizeof names[f].code);
        }
    }
    VF_ROLLED
    for (int first = 0; has_room && first < count; first += AT_ONCE) {
        uint64_t links[AT_ONCE];
        uint32_t ranks[AT_ONCE] = {0};
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++)
            links[f] = link_in_spoke(spokes, first + f);
        VF_ROLLED
        for (int other = 0; other < count; other++) {
            const uint64_t link = link_in_spoke(spokes, other);
            VF_UNROLL
            for (int f = 0; f < AT_ONCE; f++)
                ranks[f] += link < links[f];
        }
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++)
            if (first + f < count)
                a->rows[at + ranks[f]] = links[f];
    }
}

VF_INLINE void wrap_stars(const vf_star_args *a, int64_t thread)
{
    VF_SHARED workspace space;
    const vf_search *search = &a->search;
    const vf_cloud *cloud = &search->bins.cloud;
    const int turns = LANES == 1 ? 1 : a->turns;
    const int64_t index = thread / LANES * turns + vf_lane(LANES), count = vf_count_of(a->held);
    const bool exists = index < count && vf_lane(LANES) < turns;
    if (!vf_any_in_warp(exists))
        return;
    const uint32_t own = (uint32_t)VF_MIN(index, count - 1), slot = cloud->slots[own];
    DECLARE_SMALL_CELL(c, a, cloud);
    vf_load_point(cloud->at, DIM, own, c.site.own);
    const double height = c.site.own[DIM - 1];
    double spacing = vf_spacing_in_bins(&search->bins, DIM, c.site.own);
    const int round = vf_any_in_warp(looks_random(&c.site, own, spacing));
    if (!exists || !vf_in_slab(&search->slab, height) || !suits_floats(spacing) ||
        spacing <= 0x1p24 * search->space.rounding)
        spacing = 0;

    /* Lanes wrap each other's cells in turn, and then each writes its own. */
    const bool only_links = LANES == 1 && VF_WANTS_ONLY_LINKS(a);
    wrapping mine = {IN_DOUBT, 0, 0, 0};
    scope ball = {0, false};
    VF_ROLLED
    for (int turn = 0; turn < turns; turn++) {
        wrapping done = {IN_DOUBT, 0, 0, 0};
        const scope searched = wrap_point(search, VF_FROM_LANE(LANES, own, turn),
                                          VF_FROM_LANE(LANES, spacing, turn), round, &space, &done);
        if (turn != vf_lane(LANES))
            continue;
        mine = done;
        ball = searched;
        if (mine.outcome == WRAPPED && !only_links)
            copy_cell(&space, &mine, ball, &c);
    }
    vf_gather_warp();

    const double width = ball.radius * sqrtf(mine.reach2);
    const double reach = width * search->space.per_spacing[DIM - 1];
    bool written = mine.outcome == WRAPPED &&
                   (!search->slab.split ||
                    vf_depend_on(&search->slab, a->counts, height - reach, height + reach)) &&
                   (!a->mask.fluid || is_all_fluid(a, own, width / 2));
    if (written && only_links) {
        write_links(a, &c, &space.spokes, mine.neighbours, ball, slot);
        if (a->short_lengths)
            a->short_lengths[slot] = (uint8_t)mine.neighbours;
        else
            vf_set_inner_star(a, slot, (uint32_t)mine.neighbours);
    } else if (written) {
        vf_set_inner_star(a, slot, 0);
        sort_faces(&c);
        written = write_row(a, &c, 0, slot, false);
    }
    if (exists && !written)
        a->unwrapped[vf_claim(a->counts, VF_UNWRAPPED, 1)] = own;
}

#endif
