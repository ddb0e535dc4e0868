/* Finds the corners of a cell from its spokes, by wrapping: each corner leads across one of its
 * ridges to the next. That is a guess, so each corner's sphere is then proved to be empty. All
 * cells in step do the same work, and nothing is cut. */
#ifndef VF_CORNERS_H
#define VF_CORNERS_H

#include "progress.h"

enum { MOST_NEIGHBOURS = 32, INDEX_ROOM = 128 };

/* Where a search for the least key begins. */
#define NO_KEY 0x1p100F

/* Neighbours move to the front of the spokes as they are found, and go by their place there. In 2D
 * corner i is then between neighbours i and i + 1. */
typedef struct {
    spoke_store spokes;
    corner corners[DIM == 3 ? ROOM : 1][CELLS];
    /* Bit b of each half tells that some corner has b next after this neighbour, or before it. */
    uint64_t fans[DIM == 3 ? MOST_NEIGHBOURS : 1][CELLS];
} workspace;

VF_INLINE float with_bits(float value, int32_t kept, int32_t set)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & kept) | set;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* Nearly the value, with the index in its last bits. */
VF_INLINE float with_index(float value, int index)
{
    return with_bits(value, -INDEX_ROOM, index);
}

VF_INLINE int index_in(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & (INDEX_ROOM - 1);
}

/* On the way, the spokes of a pack are filled up to those of its fullest member. */
VF_INLINE float key_of_length(spoke_store *spokes, int m, int which, int count)
{
    const bool exists = PACK == 1 || which < count;
    float at[3] = {0, 0, 0};
    VF_EACH_AXIS (k, DIM) {
        float *stored = &spokes->at[place_in_store(stored_at(m, which), k)];
        at[k] = with_bits(*stored, -(int32_t)exists, 0);
        if (PACK > 1)
            *stored = at[k];
    }
    return exists ? with_index(rough_dot(at, at), which) : NO_KEY;
}

VF_INLINE void find_nearest(spoke_store *spokes, const wrapping *w, int found[PACK])
{
    const int most = most_spokes(w);
    float nearest[PACK];
    EACH_MEMBER (m)
        nearest[m] = NO_KEY;
    VF_BY_FOURS
    for (int i = vf_lane(LANES); i < most; i += LANES) {
        ALL_MEMBERS (m) {
            const float key = key_of_length(spokes, m, i, w->spokes[m]);
            nearest[m] = VF_MIN(key, nearest[m]);
        }
    }
    EACH_MEMBER (m) {
        VF_COMBINE_LANES(LANES, nearest[m], VF_MIN)
        found[m] = index_in(nearest[m]);
    }
}

/* How far the ridge's sphere must swell to meet a spoke, with `mark` in the last bits. That is not
 * 0, so for a spoke that it never meets infinity turns into NaN, which no minimum takes. */
VF_INLINE float swelling(spoke to, int mark, const ridge *r, const sphere *last)
{
    /* In 2D the last sphere always passes through the ridge, and its power is needed anyway. */
    float gap = DIM == 2 ? power(last, to.at) : rough_dot(to.at, to.at);
    VF_EACH_AXIS (k, DIM == 2 ? 0 : 3)
        gap = fmaf(-r->centre[k], to.at[k], gap);
    float side = -0x1p-20F; /* which rules out the ridge's own spokes */
    VF_EACH_AXIS (k, DIM)
        side = fmaf(r->normal[k], to.at[k], side);
    return with_index(vf_rough_quotient(gap, VF_GPU_OR_CPU(__saturatef(side), VF_MAX(side, 0))),
                      mark);
}

VF_INLINE void try_spoke(const spoke_store *spokes, const wrapping *w, int m, int batch,
                         float *soonest, float *touches)
{
    const spoke to = load_spoke(spokes, stored_at(m, vf_lane(LANES)) + batch * CELLS);
    ridge r;
    sphere last = {{0, 0, 0}, w->last_w[m], w->last_doubt[m]};
    get_vector(w->centre, m, r.centre);
    get_vector(w->normal, m, r.normal);
    get_vector(w->last_at, m, last.at);
    const float ahead = swelling(to, batch + 1, &r, &last);
    *soonest = VF_GPU_OR_CPU(fminf(ahead, *soonest), VF_MIN(ahead, *soonest));
    *touches += power(&last, to.at) > last.doubt ? 0.0F : 1.0F;
}

/* `touching` counts the spokes that are not surely outside the last corner's sphere. */
VF_INLINE wrap_outcome outcome_of_round(const wrapping *w, int m, int touching, bool met)
{
    const bool is_full = (w->neighbours[m] == MOST_NEIGHBOURS) | (w->corners[m] == ROOM);
    const bool is_unproved = (w->corners[m] > 0) & (touching != DIM), is_closed = w->closed[m];
    const wrap_outcome before = w->outcome[m];
    wrap_outcome outcome = is_full ? IN_DOUBT : WRAPPING;
    outcome = met ? outcome : TOO_WIDE;
    outcome = is_closed ? WRAPPED : outcome;
    outcome = is_unproved ? IN_DOUBT : outcome;
    return before == WRAPPING ? outcome : before;
}

/* Proves the last corner, and finds the spoke that the ridge's sphere meets first as it swells. */
VF_INLINE void try_spokes(const spoke_store *spokes, wrapping *w, int next[PACK])
{
    const int padded = padded_count(most_spokes(w));
    float soonest[PACK], touches[PACK];
    EACH_MEMBER (m) {
        soonest[m] = NO_KEY;
        touches[m] = 0;
    }
    VF_BY_FOURS
    for (int i = 0; i < padded; i += LANES) {
        ALL_MEMBERS (m)
            try_spoke(spokes, w, m, i, &soonest[m], &touches[m]);
    }
    ALL_MEMBERS (m) {
        float key = soonest[m];
        key = with_index(key, index_in(key) + (key < NO_KEY) * (vf_lane(LANES) - 1));
        VF_COMBINE_LANES(LANES, key, VF_MIN)
        VF_COMBINE_LANES(LANES, touches[m], VF_SUM)
        const int touching = (int)touches[m] - (padded - w->spokes[m]);
        w->outcome[m] = outcome_of_round(w, m, touching, key != NO_KEY);
        next[m] = index_in(key);
    }
}

/* Makes a spoke a neighbour unless it is one, and the given end of the ridge. Returns its place. */
VF_INLINE int adopt(workspace *space, wrapping *w, int m, int which, int end)
{
    const bool is_new = (w->outcome[m] == WRAPPING) & (which >= w->neighbours[m]);
    const int front = is_new ? w->neighbours[m] : which;
    const spoke found = load_spoke(&space->spokes, stored_at(m, which));
    const spoke displaced = load_spoke(&space->spokes, stored_at(m, front));
    vf_meet(LANES);
    if (VF_GPU_OR_CPU(is_new && vf_lane(LANES) == 0, true)) {
        store_spoke(&space->spokes, stored_at(m, which), displaced);
        store_spoke(&space->spokes, stored_at(m, front), found);
        if (DIM == 3 && is_new)
            space->fans[front][cell_in_step(m)] = 0;
    }
    vf_meet(LANES);
    put_vector(w->ends[end], m, found.at);
    w->neighbours[m] += is_new;
    return front;
}

/* The smallest sphere through one spoke, which is empty if that is the nearest, and a way on. */
VF_INLINE ridge ridge_of_one(spoke s)
{
    const bool flat = DIM == 2 || fabsf(s.at[0]) > fabsf(s.at[2]);
    const ridge r = {{s.at[0], s.at[1], s.at[2]},
                     {flat ? -s.at[1] : 0, flat ? s.at[0] : -s.at[2], flat ? 0 : s.at[1]}};
    return r;
}

VF_INLINE ridge ridge_of_two(spoke first, spoke second)
{
    ridge r = {{0, 0, 0}, {0, 0, 0}};
    rough_cross(first.at, second.at, r.normal);
    const float scale = vf_rough_quotient(1, rough_dot(r.normal, r.normal));
    const float of_first = rough_dot(second.at, second.at) * scale;
    const float of_second = rough_dot(first.at, first.at) * scale;
    float chord[3];
    VF_EACH_AXIS (k, 3)
        chord[k] = fmaf(of_second, second.at[k], -of_first * first.at[k]);
    rough_cross(chord, r.normal, r.centre);
    return r;
}

VF_INLINE void record_corner(workspace *space, const wrapping *w, int m, int found)
{
    const int of[3] = {w->of[0][m], w->of[1][m], found}, own = cell_in_step(m);
    corner planes = {{0}};
    VF_EACH_AXIS (i, DIM) {
        planes.of[i] = (plane_id)of[i];
        space->fans[of[i]][own] |= vf_link(1U << of[(i + 2) % 3], 1U << of[(i + 1) % 3]);
    }
    space->corners[w->corners[m] - 1][own] = planes;
}

/* Takes the sphere through the ridge and the spoke just found, if it lies in the ball searched. */
VF_INLINE void add_corner(wrapping *w, int m)
{
    const spoke ends[3] = {end_of(w, m, 0), end_of(w, m, 1), end_of(w, m, DIM - 1)};
    const sphere last = sphere_through(ends);
    const float diameter2 = most_diameter2(&last);
    const wrap_outcome outcome = w->outcome[m];
    const bool busy = outcome == WRAPPING;
    put_last(w, m, last);
    const float counted = with_bits(diameter2, -(int32_t)busy, 0), reach2 = w->reach2[m];
    w->reach2[m] = VF_MAX(reach2, counted);
    w->outcome[m] = counted < 1 ? outcome : TOO_WIDE;
    w->corners[m] += busy;
}

VF_INLINE void begin_at_nearest(wrapping *w, int m)
{
    const ridge r = ridge_of_one(end_of(w, m, 0));
    const sphere least = {{r.centre[0], r.centre[1], r.centre[2]}, 1, 0};
    put_ridge(w, m, r);
    put_last(w, m, least);
    w->of[0][m] = w->closed[m] = 0;
}

VF_INLINE void go_on_in_2d(wrapping *w, int m, int found)
{
    const spoke end = end_of(w, m, 1);
    w->closed[m] = found == 0;
    /* Only the first neighbour comes up twice. */
    const bool strayed = (w->outcome[m] == WRAPPING) & (found != 0) & (found != w->corners[m]);
    w->outcome[m] = strayed ? IN_DOUBT : w->outcome[m];
    put_vector(w->ends[0], m, end.at);
    put_ridge(w, m, ridge_of_one(end));
}

/* The next ridge in 3D with a corner on one side only. Returns false if the cell is closed. */
VF_INLINE bool find_open_ridge(const workspace *space, int m, int neighbours, int of[2])
{
    for (; of[0] < neighbours; of[0]++) {
        const uint64_t fan = space->fans[of[0]][cell_in_step(m)];
        const uint32_t open = (uint32_t)(fan >> 32) & ~(uint32_t)fan;
        if (open) {
            of[1] = vf_lowest_bit(open);
            return true;
        }
    }
    return false;
}

/* The first spoke found makes no corner yet, but the first ridge. */
VF_INLINE void go_on_in_3d(const workspace *space, wrapping *w, int m, int found, bool begun)
{
    int of[2] = {w->of[0][m], found};
    w->closed[m] = begun && !find_open_ridge(space, m, w->neighbours[m], of);
    VF_EACH_AXIS (i, 2) {
        w->of[i][m] = of[i];
        put_vector(w->ends[i], m, load_spoke(&space->spokes, stored_at(m, of[i])).at);
    }
}

VF_INLINE void take_ridge(wrapping *w, int m)
{
    put_ridge(w, m, ridge_of_two(end_of(w, m, 0), end_of(w, m, 1)));
}

/* Wraps the members that are WRAPPING. Each round proves one corner and finds the next. */
VF_INLINE void wrap(workspace *space, wrapping *w)
{
    int found[PACK];
    find_nearest(&space->spokes, w, found);
    EACH_MEMBER (m)
        adopt(space, w, m, found[m], 0);
    ALL_MEMBERS (m)
        begin_at_nearest(w, m);
    for (bool begun = DIM == 2; any_is(w, WRAPPING); begun = true) {
        try_spokes(&space->spokes, w, found);
        if (PACK > 1 && !any_is(w, WRAPPING))
            break;
        EACH_MEMBER (m)
            found[m] = adopt(space, w, m, found[m], DIM - 1);
        if (begun) {
            ALL_MEMBERS (m)
                add_corner(w, m);
        }
        EACH_MEMBER (m)
            if (DIM == 3 && begun && w->outcome[m] == WRAPPING && vf_lane(LANES) == 0)
                record_corner(space, w, m, found[m]);
        vf_meet(LANES);
        EACH_MEMBER (m)
            if (DIM == 3 && w->outcome[m] == WRAPPING)
                go_on_in_3d(space, w, m, found[m], begun);
        ALL_MEMBERS (m) {
            if (DIM == 2)
                go_on_in_2d(w, m, found[m]);
            else
                take_ridge(w, m);
        }
    }
}

#endif
