/* The first two passes: a small cell, cut by the points in growing shells, nearest first.
 *
 * On a GPU the threads of a warp go through the steps together, each with its own cell. A thread
 * that is done idles along, since one that ran ahead would have the rest of its work to itself. */
#ifndef VF_QUICK_STARS_H
#define VF_QUICK_STARS_H

#include "../launch.h"
#include "queue.h"

enum {
    /* Cuts after which a cell is near enough its shape to rule most of the queue out. */
    FIRST_SIFTING = DIM == 2 ? 6 : 14,
    LATER_SIFTINGS = DIM == 2 ? 2 : 4
};

/* A point can only cut off vertices that are at least half as far away as it is. Moves those to
 * the front for the given square of a distance, and returns how many there are. */
VF_INLINE int bring_far_vertices_forward(cell *c, float distance2)
{
    int far = 0;
    float largest = 0;
    VF_ROLLED
    for (int v = 0; v < c->vertex_count; v++) {
        const vertex at = c->vertices[v];
        float radius2 = 0x1p-120F;
        VF_EACH_AXIS (k, DIM)
            radius2 = fmaf(at.at[k], at.at[k], radius2);
        largest = VF_MAX(largest, radius2);
        if (4.001F * radius2 < distance2)
            continue;
        const corner planes = c->corners[v];
        c->vertices[v] = c->vertices[far];
        c->corners[v] = c->corners[far];
        c->vertices[far] = at;
        c->corners[far++] = planes;
    }
    c->radius = sqrtf(largest) * (1 + 0x1p-16F);
    return far;
}

VF_INLINE bool may_cut(const cell *c, int far, const plane *p)
{
    const rough_plane rough = roughen(c, p);
    bool cuts = false;
    VF_BY_FOURS
    for (int v = 0; v < far; v++)
        cuts |= !(roughly_beyond(&rough, c->vertices[v]) < -rough.doubt);
    return cuts;
}

/* Drops the waiting points that surely cut none of the first `far` vertices. */
VF_INLINE int sift(const cell *c, int far, int queued)
{
    const float reach2 = (float)(4 * c->radius * c->radius);
    int kept = 0;
    VF_ROLLED
    for (int q = 0; q < queued; q++) {
        const uint64_t word = c->spare[q].key;
        if (least_distance2(word) > reach2)
            continue;
        const plane p = plane_of(&c->site, name_of(word));
        if (may_cut(c, far, &p))
            c->spare[kept++].key = word;
    }
    return kept;
}

/* Twins, and points lost in the rounding of an image, are for the last pass. */
VF_INLINE bool suits_small_cell(const plane *p)
{
    return VF_WEIGHTED ? dot(p->normal, p->normal) > 0x1p-119 && bulk_of(p) < 0x1p110
                       : p->offset > 0x1p-120;
}

/* The square of how far away the point of a plane appears, or 0 if the site is beyond the plane. */
VF_INLINE float apparent2(const plane *p)
{
    if (!VF_WEIGHTED)
        return (float)(2 * p->offset);
    const double offset = vf_max(p->offset - ROUNDING * bulk_of(p), 0);
    return (float)vf_min(4 * offset * offset / dot(p->normal, p->normal), 0x1p120);
}

/* Queues the points found. If `far` is positive, only those that may cut the first so many. */
VF_INLINE int queue_finds(cell *c, finds *found, int far)
{
    int queued = 0;
    VF_ROLLED
    for (int i = 0; i < found->count; i++) {
        const uint64_t word = take_find(found);
        const plane p = plane_of(&c->site, name_of(word));
        c->given_up |= !suits_small_cell(&p);
        if (far == 0 || may_cut(c, far, &p))
            c->spare[queued++].key = with_distance(word, apparent2(&p));
    }
    return c->given_up ? 0 : queued;
}

VF_INLINE uint64_t take_nearest(const cell *c, int queued)
{
    uint64_t nearest = UINT64_MAX;
    int at = 0;
    VF_BY_FOURS
    for (int q = 0; q < queued; q++) {
        const uint64_t word = c->spare[q].key;
        at = word < nearest ? q : at;
        nearest = VF_MIN(word, nearest);
    }
    c->spare[at] = c->spare[queued - 1];
    return nearest;
}

/* A plane takes every vertex. It leaves nothing outside the provisional sides either, if the cell
 * comes nearest to it away from those. */
VF_INLINE bool leaves_nothing(const cell *c, plane_name name)
{
    const plane p = plane_of(&c->site, name);
    const rough_plane rough = roughen(c, &p);
    float inside = INFINITY, on_sides = INFINITY;
    VF_ROLLED
    for (int v = 0; v < c->vertex_count; v++) {
        const float beyond = roughly_beyond(&rough, c->vertices[v]);
        if (has_side(c, c->corners[v], PROVISIONAL))
            on_sides = VF_MIN(on_sides, beyond);
        else
            inside = VF_MIN(inside, beyond);
    }
    return inside + 3 * rough.doubt < on_sides;
}

VF_INLINE void cut_by_queue(cell *c, int queued, int until_sifting)
{
    plane_name put_off = {VF_NONE, 0}; /* takes all, but must wait for the cell to close */
    while (vf_any_in_warp(queued > 0)) {
        const bool busy = queued > 0;
        const uint64_t word = busy ? take_nearest(c, queued--) : 0;
        const plane_name name = name_of(word);

        const int hits = busy ? test_plane(c, name) : 0;
        vf_gather_warp();
        if (VF_WEIGHTED && hits > 0 && hits == c->vertex_count && !leaves_nothing(c, name))
            put_off = name;
        else if (hits > 0)
            cut(c, name, hits);
        queued = c->given_up || is_empty(c) ? 0 : queued;
        vf_gather_warp();
        if (--until_sifting > 0)
            continue;
        until_sifting = LATER_SIFTINGS;
        if (queued > 0)
            queued = sift(c, bring_far_vertices_forward(c, least_distance2(word)), queued);
    }
    if (VF_WEIGHTED && put_off.point != VF_NONE && !is_empty(c) && !c->given_up) {
        c->given_up = !leaves_nothing(c, put_off);
        c->vertex_count = 0;
    }
}

/* Narrows the box to the balls round the first `far` vertices: no point outside those cuts. */
VF_INLINE void focus(const cell *c, int far, shell *s)
{
    float low[3] = {0, 0, 0}, high[3] = {0, 0, 0};
    VF_BY_FOURS
    for (int v = 0; v < far; v++) {
        const vertex at = c->vertices[v];
        float radius2 = 0x1p-120F;
        VF_EACH_AXIS (k, DIM)
            radius2 = fmaf(at.at[k], at.at[k], radius2);
        const float radius = sqrtf((float)vertex_reach2(&c->site, radius2)) * (1 + 0x1p-16F);
        VF_EACH_AXIS (k, DIM) {
            low[k] = VF_MIN(low[k], at.at[k] - radius);
            high[k] = VF_MAX(high[k], at.at[k] + radius);
        }
    }
    const double reach = true_distance(s->outer, most_lift(&c->site));
    VF_EACH_AXIS (k, DIM) {
        s->low[k] = vf_max(low[k], -reach);
        s->high[k] = vf_min(high[k], reach);
    }
}

VF_INLINE double power_of_two_below(double value)
{
    return vf_from_ordered_bits(vf_ordered_bits(value) >> 52 << 52);
}

typedef enum { STAR_DONE, STAR_TOO_WIDE, STAR_GIVEN_UP } outcome;

/* `near` is a distance within which most neighbours are expected. */
VF_INLINE outcome cut_by_shells(const vf_star_args *a, bool by_tree, cell *c, uint32_t own,
                                double near, bool on_rim, bool busy)
{
    const double reach = true_distance(near, most_lift(&c->site));
    shell s = {0, near, {-reach, -reach, -reach}, {reach, reach, reach}};
    uint64_t stretches[STRETCH_ROOM];
    outcome result = STAR_DONE;
    int seen = 0, far = c->vertex_count;
    for (int round = 0; vf_any_in_warp(busy); round++) {
        finds found = {stretches, 0, 0, 0};
        if (busy)
            find_shell(a, by_tree, c, own, &s, &seen, &found);
        const bool whole = fits(&found);
        found.count = whole && !c->given_up ? found.count : 0;
        vf_gather_warp();
        const int queued = queue_finds(c, &found, s.inner > 0 ? far : 0);
        cut_by_queue(c, queued, round == 0 ? FIRST_SIFTING : LATER_SIFTINGS);
        if (!busy || c->given_up || is_empty(c)) {
            busy = false;
            continue;
        }
        const double done = whole ? s.outer : s.inner;
        far = bring_far_vertices_forward(c, (float)(done * done));
        /* Near an open hull it is no use to go on, and the other threads would have to wait. Ties
         * are settled faster by a team. */
        const double widest = vf_max((c->doubts ? 1.25 : 3) * near, done / 1.2);
        if (done > 3 * c->site.extent ||
            ((on_rim || (a->search.space.is_open && done > near)) && c->radius > widest))
            result = STAR_TOO_WIDE;
        busy = far > 0 && result == STAR_DONE;
        s.outer = whole ? vf_min(2.001 * c->radius, 1.55 * done) : (s.inner + s.outer) / 2;
        s.inner = done;
        focus(c, far, &s);
    }
    return c->given_up ? STAR_GIVEN_UP : result;
}

/* How far the site pushes the smallest points away. */
VF_INLINE double room_taken(const site *s, const vf_radii *radii)
{
    return sqrt(lift_between(vf_from_ordered_bits(~radii->range->least), own_radius(s)));
}

VF_INLINE outcome quick_star(const vf_star_args *a, bool by_tree, uint32_t own, double near,
                             bool on_rim)
{
    const vf_search *search = &a->search;
    const vf_cloud *cloud = by_tree ? &search->tree.cloud : &search->bins.cloud;
    DECLARE_SMALL_CELL(c, a, cloud);
    load_site(&c.site, a, by_tree, own);
    if (VF_WEIGHTED)
        near = vf_max(near, 2.5 * room_taken(&c.site, &a->radii));
    /* A power of two keeps the vertices of lattices short enough to be exact. */
    c.site.extent = 4 * power_of_two_below(near);
    const bool in_slab = vf_in_slab(&search->slab, c.site.own[DIM - 1]);
    /* Bins must be searched as if every point were the largest. The tree knows where those are. */
    c.given_up =
        !suits_floats(near) || (VF_WEIGHTED && !by_tree && most_lift(&c.site) > near * near);
    start_cell(&c);
    const outcome result = cut_by_shells(a, by_tree, &c, own, near, on_rim, in_slab && !c.given_up);
    if (!in_slab) {
        write_empty_star(a, cloud->slots[own], VF_NONE, VF_NONE);
        return STAR_DONE;
    }
    return result != STAR_DONE || write_star(a, &c, cloud->slots[own]) ? result : STAR_GIVEN_UP;
}

VF_INLINE bool is_in_outer_bins(const vf_search *search, const double at[3])
{
    bool outer = false;
    VF_EACH_AXIS (k, DIM) {
        const int bin = vf_bin_along(&search->bins, k, at[k]);
        outer |=
            search->space.axis[k] == VF_AXIS_OPEN && (bin < 2 || bin >= search->bins.size[k] - 2);
    }
    return outer;
}

/* Where stars have been wrapped, it takes only those that were left. */
VF_INLINE void star_by_bins(const vf_star_args *a, int64_t index, int lanes)
{
    if (vf_lane(lanes) > 0)
        return;
    const vf_bins *bins = &a->search.bins;
    const uint32_t own = VF_WEIGHTED ? (uint32_t)index : a->unwrapped[index];
    double at[3];
    vf_load_point(bins->cloud.at, DIM, own, at);
    const bool on_rim = is_in_outer_bins(&a->search, at);
    const outcome result =
        quick_star(a, false, own, 1.9 * vf_spacing_in_bins(bins, DIM, at), on_rim);
    if (result == STAR_DONE)
        return;
    a->lengths[bins->cloud.slots[own]] =
        result == STAR_TOO_WIDE && on_rim ? VF_FOR_LAST_PASS : VF_FOR_SECOND_PASS;
    vf_claim(a->counts, VF_HARD_STARS, 1);
}

VF_INLINE void star_by_tree(const vf_star_args *a, int64_t hard)
{
    const uint32_t own = a->hard[hard];
    const double near = (DIM == 2 ? 1.2 : 1.3) * vf_local_spacing(&a->search, DIM, own);
    if (a->skip_second_pass || quick_star(a, true, own, near, false) != STAR_DONE)
        a->leftovers[vf_claim(a->counts, VF_EXACT_STARS, 1)] = own;
}

#endif
