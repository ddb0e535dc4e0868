/* A short cut for the plain cells of 2D: goes round the point once, from neighbour to neighbour,
 * and proves each corner against every point nearby. There is no cutting, and the threads of a warp
 * do the same work. Whatever floats cannot prove is left to the passes that follow. */
#define VF_DIM 2
#define VF_EXACT 0
#define VF_REGISTERS 80
#include "../launch.h"
#include "queue.h"

enum { SPOKE_ROOM = 64 }; /* a power of two that holds the queue and its padding */

/* The way to a point, in units of the radius searched. */
typedef struct VF_ALIGNED(8) {
    float x, y;
} spoke;

/* Bounds the error of `power` for spokes no longer than 1: it sums 27 roundings at most. */
#define DOUBT 0x1p-18F

/* The circle through the cell's point and the ends of two spokes. */
typedef struct {
    float x, y, w; /* the centre is (x, y) / 2w */
} circle;

VF_INLINE float cross_of(spoke a, spoke b)
{
    return fmaf(a.x, b.y, -a.y * b.x);
}

VF_INLINE float square_of(spoke a)
{
    return fmaf(a.x, a.x, a.y * a.y);
}

VF_INLINE circle circle_of(spoke a, spoke b)
{
    const circle c = {fmaf(square_of(a), b.y, -square_of(b) * a.y),
                      fmaf(square_of(b), a.x, -square_of(a) * b.x), cross_of(a, b)};
    return c;
}

/* Positive outside the circle. */
VF_INLINE float power(circle c, spoke s, float square)
{
    return fmaf(c.w, square, -fmaf(c.x, s.x, c.y * s.y));
}

/* Whether the circle lies within the radius searched, so that no other point can be in it. */
VF_INLINE bool is_small(circle c)
{
    const float room = c.w - DOUBT;
    return room > 0 && fmaf(c.x, c.x, c.y * c.y) < room * room * (1 - 0x1p-10F);
}

/* An integer that sorts as the value does, nearly, and ends in the index. */
VF_INLINE int32_t sort_key(float value, int index)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ((bits ^ (bits >> 31 & INT32_MAX)) & -SPOKE_ROOM) | index;
}

/* Spokes of no length fill up the last vector. They are never chosen, and touch every circle. */
VF_INLINE int padded_count(int count)
{
    return (count + VF_VECTOR_FLOATS - 1) & -VF_VECTOR_FLOATS;
}

/* Lists the neighbours in `planes`, counter-clockwise from the nearest. Returns false unless each
 * corner's circle is small and surely empty. Each round proves one corner and finds the next. */
VF_INLINE bool wrap(cell *c, const spoke *spokes, int count, int nearest, bool busy)
{
    const int padded = padded_count(count);
    bool proven = busy;
    circle last = {0, 0, 0};
    c->plane_count = 0;
    for (int at = nearest; vf_any_in_warp(busy);) {
        const spoke from = spokes[at];
        int32_t soonest = INT32_MAX, touching = count - padded;
        VF_BY_FOURS
        for (int i = 0; i < (busy ? padded : 0); i++) {
            const float x = spokes[i].x, y = spokes[i].y;
            const spoke s = {x, y};
            const float square = square_of(s), side = cross_of(from, s);
            const float along = vf_rough_quotient(square - fmaf(from.x, x, from.y * y), side);
            const int32_t key = sort_key(along, i), behind = -(int32_t) !(side > DOUBT);
            soonest = VF_MIN(soonest, (key & ~behind) | (INT32_MAX & behind));
            touching += !(power(last, s, square) > DOUBT);
        }
        const int next = soonest == INT32_MAX ? at : soonest & (SPOKE_ROOM - 1);
        if (!busy)
            continue;
        const bool closed = c->plane_count > 0 && at == nearest;
        last = circle_of(from, spokes[next]);
        proven = (c->plane_count == 0 || touching == 2) && c->plane_count < ROOM &&
                 (closed || is_small(last));
        busy = proven && !closed;
        if (busy)
            c->planes[c->plane_count++] = name_of(c->spare[at].key);
        at = next;
    }
    return proven;
}

VF_INLINE bool is_clear_of_walls(const cell *c, double distance)
{
    bool clear = true;
    VF_EACH_AXIS (k, DIM)
        for (uint32_t upper = 0; upper < 2; upper++) {
            const plane_name wall = {VF_NONE, 2 * (uint32_t)k + upper + WALL};
            clear &= c->site.space->axis[k] != VF_AXIS_WALLED ||
                     side_plane(&c->site, wall).offset > distance;
        }
    return clear;
}

/* With `if_even`, gives up at once if any point of the warp has a neighbour much too near for a
 * foam. */
VF_INLINE bool wrap_within(const vf_search *search, cell *c, uint32_t own, double radius,
                           bool if_even, bool busy)
{
    const shell ball = {0, radius, {-radius, -radius, -radius}, {radius, radius, radius}};
    int seen = 0;
    busy = busy && is_clear_of_walls(c, radius / 2);
    int count = busy ? queue_shell(search, false, c, own, &ball, &seen) : 0;
    count = count > QUEUE_ROOM || c->given_up ? 0 : count;
    vf_gather_warp();

    spoke spokes[SPOKE_ROOM];
    const double scale = 1 / radius;
    float least = INFINITY;
    int nearest = 0;
    VF_UNROLL
    for (int i = 0; i < VF_VECTOR_FLOATS; i++)
        spokes[count + i].x = spokes[count + i].y = 0;
    VF_ROLLED
    for (int i = 0; i < count; i++) {
        const plane p = plane_of(&c->site, name_of(c->spare[i].key));
        const spoke s = {(float)(p.normal[0] * scale), (float)(p.normal[1] * scale)};
        spokes[i] = s;
        nearest = square_of(s) < least ? i : nearest;
        least = VF_MIN(least, square_of(s));
    }
    if (vf_any_in_warp(if_even && least < 0.08F))
        return false;
    return wrap(c, spokes, count, nearest, count > 2);
}

VF_INLINE void wrap_stars(const vf_star_args *a, int64_t index)
{
    const vf_search *search = &a->search;
    const vf_cloud *cloud = &search->bins.cloud;
    const uint32_t own = (uint32_t)index;
    DECLARE_SMALL_CELL(c, a, cloud, 0);
    vf_load_point(cloud->at, DIM, own, c.site.own);
    const double spacing = vf_spacing_in_bins(&search->bins, DIM, c.site.own);
    const bool possible = vf_in_slab(&search->slab, c.site.own[1]) && suits_floats(spacing) &&
                          spacing > 0x1p24 * search->space.rounding;

    /* The smaller radius holds the neighbours in a foam, and the larger most of those at random. */
    int sides = 0;
    VF_ROLLED
    for (int round = 0; round < 2 && vf_any_in_warp(possible && sides == 0); round++)
        if (wrap_within(search, &c, own, (round == 0 ? 1.75 : 3.1) * spacing, round == 0,
                        possible && sides == 0))
            sides = c.plane_count;

    c.plane_count = c.vertex_count = sides;
    VF_ROLLED
    for (int v = 0; v < sides; v++) {
        const corner between = {{(plane_id)v, (plane_id)(v + 1 < sides ? v + 1 : 0)}};
        c.corners[v] = between;
        if (search->slab.split)
            place_vertex(&c, v, between);
    }
    if (sides == 0 || c.given_up || !write_star(a, &c, cloud->slots[own]))
        a->unwrapped[vf_claim(a->counts, VF_UNWRAPPED, 1)] = own;
}
VF_KERNEL(wrap_stars, vf_star_args, VF_HEAVY)
