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

VF_INLINE site site_in_bins(const vf_search *search, uint32_t own)
{
    site s = site_among(&search->space, search->bins.cloud.at);
    vf_load_point(s.points, DIM, own, s.own);
    return s;
}

/* Points by their place in the bins, each with the spacing round it, or 0 to leave it out. */
typedef struct {
    uint32_t own[PACK];
    double spacing[PACK];
} pack;

/* What wrapping tells of a cell, besides its workspace. */
typedef struct {
    bool is_wrapped;
    int neighbours, corners;
    float reach2;
    scope ball;
} result;

VF_INLINE void wrap_pack(const vf_search *search, const pack *points, int round, workspace *space,
                         result results[PACK])
{
    wrapping w;
    EACH_MEMBER (m) {
        const scope nothing = {0, false};
        results[m].ball = nothing;
        start_over(&w, m, 0);
        w.outcome[m] = points->spacing[m] > 0 ? TOO_WIDE : IN_DOUBT;
    }
    VF_ROLLED
    for (; round < 2 && any_is(&w, TOO_WIDE); round++) {
        EACH_MEMBER (m) {
            const site s = site_in_bins(search, points->own[m]);
            scope ball = {radius_of_round(round) * points->spacing[m], false};
            const bool busy = w.outcome[m] == TOO_WIDE && is_clear_of_walls(&s, ball.radius / 2);
            vf_gather_warp();
            const int count =
                find_spokes(&search->bins, &s, points->own[m], &ball, busy, &space->spokes, m);
            vf_gather_warp();
            if (busy) {
                results[m].ball = ball;
                start_over(&w, m, count);
            }
        }
        wrap(space, &w);
    }
    EACH_MEMBER (m) {
        const result done = {w.outcome[m] == WRAPPED, w.neighbours[m], w.corners[m], w.reach2[m],
                             results[m].ball};
        results[m] = done;
    }
}

VF_INLINE void copy_cell(const workspace *space, int m, const result *w, cell *c)
{
    c->plane_count = w->neighbours;
    c->vertex_count = w->corners;
    VF_ROLLED
    for (int f = 0; f < w->neighbours; f++)
        c->planes[f] =
            name_of_spoke(&c->site, w->ball, load_spoke(&space->spokes, stored_at(m, f)));
    VF_ROLLED
    for (int v = 0; v < w->corners; v++) {
        if (DIM == 2) {
            const corner between = {{(plane_id)v, (plane_id)(v + 1 < w->corners ? v + 1 : 0)}};
            c->corners[v] = between;
        } else {
            c->corners[v] = space->corners[v][cell_in_step(m)];
        }
    }
}

VF_INLINE uint64_t link_in_spoke(const spoke_store *spokes, int m, int which)
{
    uint32_t shift;
    memcpy(&shift, &spokes->at[place_in_store(stored_at(m, which), 0)], sizeof shift);
    return vf_link(spokes->points[stored_at(m, which)], shift);
}

/* A row that is only links needs no cell. Each link takes the place of its spoke. */
VF_INLINE void write_links(const vf_star_args *a, const cell *c, spoke_store *spokes, int m,
                           int count, scope ball, uint32_t slot)
{
    enum { AT_ONCE = VF_GPU_OR_CPU(4, 8) };
    size_t at;
    const bool has_room = claim_room(a, slot, (uint32_t)count, &at);
    VF_ROLLED
    for (int first = 0; first < count; first += AT_ONCE) {
        plane_name names[AT_ONCE];
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++) {
            names[f] = name_of_spoke(
                &c->site, ball, load_spoke(spokes, stored_at(m, VF_MIN(first + f, count - 1))));
            names[f].point = c->slots[names[f].point];
        }
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++) {
            spokes->points[stored_at(m, first + f)] = names[f].point;
            memcpy(&spokes->at[place_in_store(stored_at(m, first + f), 0)], &names[f].code,
                   sizeof names[f].code);
        }
    }
    VF_ROLLED
    for (int first = 0; has_room && first < count; first += AT_ONCE) {
        uint64_t links[AT_ONCE];
        uint32_t ranks[AT_ONCE] = {0};
        VF_UNROLL
        for (int f = 0; f < AT_ONCE; f++)
            links[f] = link_in_spoke(spokes, m, first + f);
        VF_ROLLED
        for (int other = 0; other < count; other++) {
            const uint64_t link = link_in_spoke(spokes, m, other);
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

/* Returns false to leave the cell to the next pass. With several lanes it is already in `c`. */
VF_INLINE bool write_wrapped(const vf_star_args *a, workspace *space, int m, const result *done,
                             uint32_t own, cell *c)
{
    const vf_search *search = &a->search;
    const double width = done->ball.radius * sqrtf(done->reach2), height = c->site.own[DIM - 1];
    const double reach = width * search->space.per_spacing[DIM - 1];
    if ((search->slab.split &&
         !vf_depend_on(&search->slab, a->counts, height - reach, height + reach)) ||
        (a->mask.fluid && !is_all_fluid(a, own, width / 2)))
        return false;
    const uint32_t slot = c->slots[own];
    if (LANES == 1 && VF_WANTS_ONLY_LINKS(a)) {
        write_links(a, c, &space->spokes, m, done->neighbours, done->ball, slot);
        if (a->short_lengths)
            a->short_lengths[slot] = (uint8_t)done->neighbours;
        else
            vf_set_inner_star(a, slot, (uint32_t)done->neighbours);
        return true;
    }
    if (LANES == 1)
        copy_cell(space, m, done, c);
    vf_set_inner_star(a, slot, 0);
    sort_faces(c);
    return write_row(a, c, 0, slot, false);
}

VF_INLINE void wrap_stars(const vf_star_args *a, int64_t thread)
{
    VF_SHARED workspace space;
    const vf_search *search = &a->search;
    const vf_cloud *cloud = &search->bins.cloud;
    const int turns = LANES == 1 ? PACK : a->turns;
    const int64_t first = thread / LANES * turns + vf_lane(LANES), count = vf_count_of(a->held);
    const int members = vf_lane(LANES) < turns ? (int)VF_MIN(count - first, (int64_t)PACK) : 0;
    if (!vf_any_in_warp(members > 0))
        return;
    pack mine;
    bool random = false;
    EACH_MEMBER (m) {
        mine.own[m] = (uint32_t)VF_MIN(first + m, count - 1);
        const site s = site_in_bins(search, mine.own[m]);
        const double spacing = vf_spacing_in_bins(&search->bins, DIM, s.own);
        const bool suits = m < members && vf_in_slab(&search->slab, s.own[DIM - 1]) &&
                           suits_floats(spacing) && spacing > 0x1p24 * search->space.rounding;
        random |= looks_random(&s, mine.own[m], spacing);
        mine.spacing[m] = suits ? spacing : 0;
    }
    const int round = vf_any_in_warp(random);

    /* Lanes wrap each other's cells in turn, and then each writes its own. */
    DECLARE_SMALL_CELL(c, a, cloud);
    vf_load_point(cloud->at, DIM, mine.own[0], c.site.own);
    result results[PACK];
    if (LANES == 1)
        wrap_pack(search, &mine, round, &space, results);
    else
        results[0].is_wrapped = false;
    VF_ROLLED
    for (int turn = 0; LANES > 1 && turn < turns; turn++) {
        const pack theirs = {{VF_FROM_LANE(LANES, mine.own[0], turn)},
                             {VF_FROM_LANE(LANES, mine.spacing[0], turn)}};
        result done[PACK];
        wrap_pack(search, &theirs, round, &space, done);
        if (turn != vf_lane(LANES))
            continue;
        results[0] = done[0];
        if (results[0].is_wrapped)
            copy_cell(&space, 0, results, &c);
    }
    vf_gather_warp();

    EACH_MEMBER (m) {
        if (m > 0)
            vf_load_point(cloud->at, DIM, mine.own[m], c.site.own);
        if (m < members &&
            !(results[m].is_wrapped && write_wrapped(a, &space, m, &results[m], mine.own[m], &c)))
            a->unwrapped[vf_claim(a->counts, VF_UNWRAPPED, 1)] = mine.own[m];
    }
}

#endif
