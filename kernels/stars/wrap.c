/* A short cut for the plain cells of 2D: goes round the point once, from neighbour to neighbour,
 * and proves each corner against every point nearby. There is no cutting, and the threads of a warp
 * do the same work. Whatever floats cannot prove is left to the passes that follow. */
#define VF_DIM 2
#define VF_EXACT 0
#define VF_REGISTERS 128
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

VF_INLINE float cross_of(spoke a, float x, float y)
{
    return fmaf(a.x, y, -a.y * x);
}

VF_INLINE float square_of(float x, float y)
{
    return fmaf(x, x, y * y);
}

VF_INLINE circle circle_of(spoke a, spoke b)
{
    const float a2 = square_of(a.x, a.y), b2 = square_of(b.x, b.y);
    const circle c = {fmaf(a2, b.y, -b2 * a.y), fmaf(b2, a.x, -a2 * b.x), cross_of(a, b.x, b.y)};
    return c;
}

/* Positive outside the circle. */
VF_INLINE float power(circle c, float x, float y, float square)
{
    return fmaf(c.w, square, -fmaf(c.x, x, c.y * y));
}

/* Whether the circle lies within the radius searched, so that no other point can be in it. */
VF_INLINE bool is_small(circle c)
{
    const float room = c.w - DOUBT;
    return room > 0 && square_of(c.x, c.y) < room * room * (1 - 0x1p-10F);
}

/* Nearly the value, with the index in its last bits. */
VF_INLINE float with_index(float value, int index)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & -SPOKE_ROOM) | index;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

VF_INLINE int index_in(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & (SPOKE_ROOM - 1);
}

/* Spokes of no length fill up the last vector. They are never chosen, and touch every circle. */
VF_INLINE int padded_count(int count)
{
    return (count + VF_VECTOR_FLOATS - 1) & -VF_VECTOR_FLOATS;
}

/* Lists the neighbours' spokes in `hits`, counter-clockwise from the nearest. Returns false unless
 * each corner's circle is small and surely empty. Each round proves one corner and finds the next.
 */
VF_INLINE bool wrap(cell *c, const spoke *spokes, int count, int nearest, bool busy)
{
    const int padded = padded_count(count);
    bool proven = busy;
    circle last = {0, 0, 0};
    c->plane_count = 0;
    for (int at = nearest; vf_any_in_warp(busy);) {
        const spoke from = spokes[at];
        const int tried = busy ? padded : 0;
        float soonest = INFINITY;
        int touching = count - padded;
        VF_VECTOR_LOOP(reduction(min : soonest) reduction(+ : touching))
        for (int i = 0; i < tried; i++) {
            const float x = spokes[i].x, y = spokes[i].y;
            const float square = square_of(x, y), side = cross_of(from, x, y);
            const float along = vf_rough_quotient(square - fmaf(from.x, x, from.y * y), side);
            const float key = with_index(along, i), ahead = side > DOUBT ? key : INFINITY;
            soonest = VF_MIN(ahead, soonest);
            touching += !(power(last, x, y, square) > DOUBT);
        }
        const int next = soonest == INFINITY ? at : index_in(soonest);
        if (!busy)
            continue;
        const bool closed = c->plane_count > 0 && at == nearest;
        last = circle_of(from, spokes[next]);
        proven = (c->plane_count == 0 || touching == 2) && c->plane_count < ROOM &&
                 (closed || is_small(last));
        busy = proven && !closed;
        if (busy)
            c->hits[c->plane_count++] = (plane_id)at;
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

/* Returns the number of neighbours, which it leaves in `planes`, or 0 if it cannot tell. */
VF_INLINE int wrap_within(const vf_star_args *a, cell *c, uint32_t own, double radius, bool busy)
{
    const shell ball = {0, radius, {-radius, -radius, -radius}, {radius, radius, radius}};
    uint64_t stretches[STRETCH_ROOM];
    finds found = {stretches, 0, 0, 0};
    int seen = 0;
    if (busy && is_clear_of_walls(c, radius / 2))
        find_shell(a, false, c, own, &ball, &seen, &found);
    const int count = fits(&found) && !c->given_up ? found.count : 0;
    vf_gather_warp();

    spoke spokes[SPOKE_ROOM];
    const double scale = 1 / radius;
    float nearest = INFINITY;
    spokes[0].x = spokes[0].y = 0;
    VF_ROLLED
    for (int i = 0; i < padded_count(count); i++) {
        spoke s = {0, 0};
        if (i < count) {
            const uint64_t word = c->spare[i].key = take_find(&found);
            const plane p = plane_of(&c->site, name_of(word));
            s.x = (float)(p.normal[0] * scale);
            s.y = (float)(p.normal[1] * scale);
            const float key = with_index(square_of(s.x, s.y), i);
            nearest = VF_MIN(key, nearest);
        }
        spokes[i] = s;
    }
    const int sides = wrap(c, spokes, count, index_in(nearest), count > 2) ? c->plane_count : 0;
    VF_ROLLED
    for (int f = 0; f < sides; f++)
        c->planes[f] = name_of(c->spare[c->hits[f]].key);
    return sides;
}

/* Whether the point before it in its bin, or in the last, is much too near for a foam. */
VF_INLINE bool looks_random(const cell *c, uint32_t own, double spacing)
{
    return own > 0 && vf_distance2(c->site.space, DIM, c->site.points + (size_t)(own - 1) * DIM,
                                   c->site.own) < 0.25 * spacing * spacing;
}

/* Whether all points within `radius` are in the slab, which makes a cell certain. */
VF_INLINE bool is_deep_in_slab(const vf_search *search, const cell *c, double radius)
{
    const double height = c->site.own[1], reach = radius * search->space.per_spacing[1];
    return height - reach >= search->slab.low && height + reach < search->slab.high;
}

VF_INLINE void wrap_stars(const vf_star_args *a, int64_t index)
{
    const vf_search *search = &a->search;
    const vf_cloud *cloud = &search->bins.cloud;
    const uint32_t own = (uint32_t)index;
    DECLARE_SMALL_CELL(c, a, cloud);
    vf_load_point(cloud->at, DIM, own, c.site.own);
    const double spacing = vf_spacing_in_bins(&search->bins, DIM, c.site.own);
    const bool possible = vf_in_slab(&search->slab, c.site.own[1]) && suits_floats(spacing) &&
                          spacing > 0x1p24 * search->space.rounding;

    /* The smaller radius holds the neighbours in a foam, and the larger most of those at random. */
    int sides = 0;
    VF_ROLLED
    for (int round = vf_any_in_warp(looks_random(&c, own, spacing));
         round < 2 && vf_any_in_warp(possible && sides == 0); round++)
        sides += wrap_within(a, &c, own, (round == 0 ? 1.75 : 3) * spacing, possible && sides == 0);

    /* Vertices serve only to find how far a cell reaches out of its slab. */
    const bool deep = search->slab.split && is_deep_in_slab(search, &c, 3 * spacing);
    c.plane_count = c.vertex_count = sides;
    VF_ROLLED
    for (int v = 0; deep && v < sides; v++)
        c.vertices[v].at[0] = c.vertices[v].at[1] = 0;
    VF_ROLLED
    for (int v = 0; v < sides; v++) {
        const corner between = {{(plane_id)v, (plane_id)(v + 1 < sides ? v + 1 : 0)}};
        c.corners[v] = between;
        if (search->slab.split && !deep)
            place_vertex(&c, v, between);
    }
    if (sides == 0 || c.given_up || !write_star(a, &c, cloud->slots[own]))
        a->unwrapped[vf_claim(a->counts, VF_UNWRAPPED, 1)] = own;
}
VF_KERNEL(wrap_stars, vf_star_args, VF_HEAVY)
