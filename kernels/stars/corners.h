/* Finds the corners of a cell from its spokes, by wrapping: each corner leads across one of its
 * ridges to the next. That is a guess, so each corner's sphere is then proved to be empty. The
 * threads of a warp do the same work, and nothing is cut. */
#ifndef VF_CORNERS_H
#define VF_CORNERS_H

#include "spokes.h"

enum { MOST_NEIGHBOURS = 32, INDEX_ROOM = 128 };

/* Where a search for the least key begins. It is finite, because OpenMP lets a minimum begin at the
 * largest float, whose last bits would pass for an index. */
#define NO_KEY 0x1p100F

/* Neighbours move to the front of the spokes as they are found, and go by their place there. In 2D
 * corner i is then between neighbours i and i + 1. */
typedef struct {
    spoke_store spokes;
    corner corners[DIM == 3 ? ROOM : 1][CELLS];
    /* Bit b of each half tells that some corner has b next after this neighbour, or before it. */
    uint64_t fans[DIM == 3 ? MOST_NEIGHBOURS : 1][CELLS];
} workspace;

typedef enum { WRAPPING, WRAPPED, TOO_WIDE, IN_DOUBT } wrap_outcome;

typedef struct {
    wrap_outcome outcome;
    int neighbours, corners;
    float reach2; /* the square of the largest diameter of a corner's sphere */
} wrapping;

/* The spheres through a ridge, which are one of them and its sums with multiples of a plane. */
typedef struct {
    int of[2];
    float centre[3], normal[3]; /* the centre is doubled */
} ridge;

/* Nearly the value, with the index in its last bits. */
VF_INLINE float with_index(float value, int index)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & -INDEX_ROOM) | index;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

VF_INLINE int index_in(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & (INDEX_ROOM - 1);
}

VF_INLINE float square_at(const spoke_store *spokes, int at)
{
    const spoke s = load_spoke(spokes, at);
    return rough_dot(s.at, s.at);
}

VF_INLINE int nearest_spoke(const spoke_store *spokes, int count)
{
    float nearest = NO_KEY;
    VF_VECTOR_LOOP(reduction(min : nearest))
    for (int i = vf_lane(LANES); i < count; i += LANES) {
        const float key = with_index(square_at(spokes, stored_at(i)), i);
        nearest = VF_MIN(key, nearest);
    }
    VF_COMBINE_LANES(LANES, nearest, VF_MIN)
    return index_in(nearest);
}

VF_INLINE float power_at(const spoke_store *spokes, int at, const sphere *s)
{
    const spoke to = load_spoke(spokes, at);
    return power(s, to.at);
}

/* How far the ridge's sphere must swell to meet a spoke, with `mark` in the last bits. That is not
 * 0, so for a spoke that it never meets infinity turns into NaN, which no minimum takes. */
VF_INLINE float swelling(const spoke_store *spokes, int at, int mark, const ridge *r,
                         const sphere *last)
{
    const spoke to = load_spoke(spokes, at);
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

/* Returns the spoke that the ridge's sphere meets first as it swells, or -1. On the way it counts
 * those that are not surely outside the last corner's sphere. */
VF_INLINE int try_spokes(const spoke_store *spokes, int count, const ridge *r, const sphere *last,
                         int *touching)
{
    const int padded = padded_count(count), first = stored_at(vf_lane(LANES));
    float soonest = NO_KEY, touches = 0;
    VF_VECTOR_LOOP(reduction(min : soonest) reduction(+ : touches))
    for (int i = 0; i < padded; i += LANES) {
        const float ahead = swelling(spokes, first + i * CELLS, i + 1, r, last);
        soonest = VF_GPU_OR_CPU(fminf(ahead, soonest), VF_MIN(ahead, soonest));
        touches += power_at(spokes, first + i * CELLS, last) > last->doubt ? 0.0F : 1.0F;
    }
    if (soonest < NO_KEY)
        soonest = with_index(soonest, index_in(soonest) - 1 + vf_lane(LANES));
    VF_COMBINE_LANES(LANES, soonest, VF_MIN)
    VF_COMBINE_LANES(LANES, touches, VF_SUM)
    *touching = (int)touches - (padded - count);
    return soonest == NO_KEY ? -1 : index_in(soonest);
}

/* Makes a spoke a neighbour unless it is one, and returns its place. */
VF_INLINE int adopt(workspace *space, wrapping *w, int which, spoke *found)
{
    const bool is_new = w->outcome == WRAPPING && which >= w->neighbours;
    *found = load_spoke(&space->spokes, stored_at(which));
    const spoke displaced = load_spoke(&space->spokes, stored_at(w->neighbours));
    vf_meet(LANES);
    if (is_new && vf_lane(LANES) == 0) {
        store_spoke(&space->spokes, stored_at(which), displaced);
        store_spoke(&space->spokes, stored_at(w->neighbours), *found);
        if (DIM == 3)
            space->fans[w->neighbours][cell_in_warp()] = 0;
    }
    vf_meet(LANES);
    return is_new ? w->neighbours++ : which;
}

/* The smallest sphere through one spoke, which is empty if that is the nearest, and a way on. */
VF_INLINE ridge ridge_of_one(int which, spoke s)
{
    const bool flat = DIM == 2 || fabsf(s.at[0]) > fabsf(s.at[2]);
    const ridge r = {{which, which},
                     {s.at[0], s.at[1], s.at[2]},
                     {flat ? -s.at[1] : 0, flat ? s.at[0] : -s.at[2], flat ? 0 : s.at[1]}};
    return r;
}

VF_INLINE ridge ridge_of_two(int first, int second, const spoke ends[3])
{
    ridge r = {{first, second}, {0, 0, 0}, {0, 0, 0}};
    rough_cross(ends[0].at, ends[1].at, r.normal);
    const float scale = vf_rough_quotient(1, rough_dot(r.normal, r.normal));
    const float of_first = rough_dot(ends[1].at, ends[1].at) * scale;
    const float of_second = rough_dot(ends[0].at, ends[0].at) * scale;
    float chord[3];
    VF_EACH_AXIS (k, 3)
        chord[k] = fmaf(of_second, ends[1].at[k], -of_first * ends[0].at[k]);
    rough_cross(chord, r.normal, r.centre);
    return r;
}

VF_INLINE void record_corner(workspace *space, int which, const ridge *r, int found)
{
    const int of[3] = {r->of[0], r->of[1], found};
    corner planes = {{0}};
    VF_EACH_AXIS (i, DIM) {
        planes.of[i] = (plane_id)of[i];
        space->fans[of[i]][cell_in_warp()] |= vf_link(1U << of[(i + 2) % 3], 1U << of[(i + 1) % 3]);
    }
    space->corners[which][cell_in_warp()] = planes;
}

/* The next ridge in 3D with a corner on one side only. Returns false if the cell is closed. */
VF_INLINE bool find_open_ridge(const workspace *space, int neighbours, int of[2])
{
    for (; of[0] < neighbours; of[0]++) {
        const uint64_t fan = space->fans[of[0]][cell_in_warp()];
        const uint32_t open = (uint32_t)(fan >> 32) & ~(uint32_t)fan;
        if (open) {
            of[1] = vf_lowest_bit(open);
            return true;
        }
    }
    return false;
}

/* Each round proves one corner and finds the next. */
VF_INLINE wrapping wrap(workspace *space, int count)
{
    wrapping w = {count > DIM ? WRAPPING : TOO_WIDE, 0, 0, 0};
    spoke ends[3] = {{{0, 0, 0}, 0}};
    adopt(space, &w, nearest_spoke(&space->spokes, count), &ends[0]);
    ridge r = ridge_of_one(0, ends[0]);
    sphere last = {{r.centre[0], r.centre[1], r.centre[2]}, 1, 0};
    bool closed = false;
    for (bool begun = DIM == 2; vf_any_in_warp(w.outcome == WRAPPING); begun = true) {
        int touching;
        const int next =
            try_spokes(&space->spokes, w.outcome == WRAPPING ? count : 0, &r, &last, &touching);
        if (w.outcome == WRAPPING)
            w.outcome = w.corners > 0 && touching != DIM                       ? IN_DOUBT
                        : closed                                               ? WRAPPED
                        : next < 0                                             ? TOO_WIDE
                        : w.neighbours == MOST_NEIGHBOURS || w.corners == ROOM ? IN_DOUBT
                                                                               : WRAPPING;
        const int found = adopt(space, &w, VF_MAX(next, 0), &ends[DIM - 1]);
        const bool cornered = begun && w.outcome == WRAPPING;
        if (cornered) {
            last = sphere_through(ends);
            const float diameter2 = most_diameter2(&last);
            w.reach2 = VF_MAX(w.reach2, diameter2);
            w.outcome = diameter2 < 1 ? WRAPPING : TOO_WIDE;
            if (DIM == 3 && vf_lane(LANES) == 0)
                record_corner(space, w.corners, &r, found);
            w.corners++;
        }
        vf_meet(LANES);
        if (DIM == 2) {
            closed = found == 0;
            /* Only the first neighbour comes up twice. */
            w.outcome = cornered && !closed && found != w.corners ? IN_DOUBT : w.outcome;
            ends[0] = ends[1];
            r = ridge_of_one(found, ends[0]);
        } else if (w.outcome == WRAPPING) {
            r.of[1] = found;
            closed = begun && !find_open_ridge(space, w.neighbours, r.of);
            VF_EACH_AXIS (i, 2)
                ends[i] = load_spoke(&space->spokes, stored_at(r.of[i]));
            r = ridge_of_two(r.of[0], r.of[1], ends);
        }
    }
    return w;
}

#endif
