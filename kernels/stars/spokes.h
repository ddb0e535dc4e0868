/* The points near a cell's own, as floats in fast memory, and spheres through them.
 *
 * A spoke is the way to a point, in units of the radius searched. Each of its coordinates is off by
 * one rounding of a float. */
#ifndef VF_SPOKES_H
#define VF_SPOKES_H

#include "queue.h"

/* Cells go in step: on a GPU those of a warp, and on a CPU the members of one thread's pack. */
enum {
    LANES = VF_ON_GPU(VF_WRAP_LANES(DIM)),
    PACK = VF_GPU_OR_CPU(1, VF_WRAP_PACK(DIM)),
    CELLS = VF_WARP / LANES * PACK
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): m is declared here */
#define EACH_MEMBER(m) for (int m = 0; m < PACK; m++)
/* The same, as vector operations. */
#define ALL_MEMBERS(m)                                                                             \
    VF_VECTOR_LOOP(simdlen(8))                                                                     \
    EACH_MEMBER (m)

/* Spokes are tried a batch at a time, and the last is filled up with some of no length. */
enum {
    BATCH = LANES > 1 ? LANES : VF_ON_GPU(4),
    SPOKE_ROOM = DIM == 2 ? VF_GPU_OR_CPU(44, 64) : VF_GPU_OR_CPU(128, 120)
};

typedef struct {
    float at[3];
    uint32_t point;
} spoke;

/* Those of cells in step are interleaved, so that one load serves them all. */
enum { STORE_ROOM = (SPOKE_ROOM + VF_GPU_OR_CPU(LANES, VF_CLOUD_SLACK)) * CELLS };
typedef struct VF_ALIGNED(32) {
    float at[DIM * STORE_ROOM];
    uint32_t points[STORE_ROOM];
} spoke_store;

/* A GPU loads a pair of floats at once, and a CPU the same coordinate for several cells. */
VF_INLINE int place_in_store(int at, int axis)
{
    return VF_GPU_OR_CPU(DIM == 2, false) ? 2 * at + axis : axis * STORE_ROOM + at;
}

/* The ball that was searched. */
typedef struct {
    double radius;
    bool has_seams;
} scope;

VF_INLINE int cell_in_step(int m)
{
    return vf_lane(VF_WARP) / LANES * PACK + m;
}

VF_INLINE int stored_at(int m, int which)
{
    return (which & -LANES) * CELLS + cell_in_step(m) * LANES + (which & (LANES - 1));
}

VF_INLINE spoke load_spoke(const spoke_store *store, int at)
{
    spoke s = {{0, 0, 0}, store->points[at]};
    VF_EACH_AXIS (k, DIM)
        s.at[k] = store->at[place_in_store(at, k)];
    return s;
}

VF_INLINE void store_spoke(spoke_store *store, int at, spoke s)
{
    store->points[at] = s.point;
    VF_EACH_AXIS (k, DIM)
        store->at[place_in_store(at, k)] = s.at[k];
}

VF_INLINE int padded_count(int count)
{
    return (count + BATCH - 1) & -BATCH;
}

VF_INLINE float rough_dot(const float a[3], const float b[3])
{
    const float flat = fmaf(a[0], b[0], a[1] * b[1]);
    return DIM == 2 ? flat : fmaf(a[2], b[2], flat);
}

/* Points that are loaded at once. */
enum { LOADS = VF_GPU_OR_CPU(DIM == 2 ? 4 : 2, DIM == 2 ? VF_CLOUD_SLACK : VF_CLOUD_SLACK / 2) };

typedef struct {
    float at[DIM][LOADS];
    int wanted[LOADS];
} candidates;

/* A CPU reads on past the end of a stretch, which keeps its loads consecutive. */
VF_INLINE void look_at(const site *s, uint32_t first, int i, uint32_t end, uint32_t own,
                       uint32_t shift, const double scale[3], candidates *seen)
{
    const uint32_t point = first + (uint32_t)(i * LANES);
    double other[3];
    float at[3] = {0, 0, 0};
    if (PACK > 1)
        vf_load_point(s->points + (size_t)first * DIM, DIM, (size_t)i, other);
    else
        load_own_point(s->points, point < end ? point : own, other);
    VF_EACH_AXIS (k, DIM)
        seen->at[k][i] = at[k] =
            (float)(scale[k] * (shift == VF_NO_SHIFT
                                    ? other[k] - s->own[k]
                                    : shifted_gap(s->space, s->own[k], other[k], shift, k)));
    seen->wanted[i] =
        (point < end) & (rough_dot(at, at) < 1) & ((point != own) | (shift != VF_NO_SHIFT));
}

VF_INLINE void add_spokes(const site *s, vf_stretch stretch, uint32_t own, uint32_t shift,
                          const double scale[3], spoke_store *store, int m, int *count)
{
    VF_ROLLED
    for (uint32_t begin = stretch.begin; vf_any_goes_on(LANES, begin < stretch.end);
         begin += LOADS * LANES) {
        const uint32_t first = begin + (uint32_t)vf_lane(LANES);
        candidates seen;
        VF_VECTOR_LOOP(simdlen(LOADS))
        for (int i = 0; i < LOADS; i++)
            look_at(s, first, i, stretch.end, own, shift, scale, &seen);
        /* A CPU stores unwanted spokes too, and then overwrites them, which spares a branch that
         * it cannot predict. The store has room for one lot beyond its limit. */
        if (PACK > 1 && *count > SPOKE_ROOM)
            return;
        VF_UNROLL
        for (int i = 0; i < LOADS; i++) {
            spoke found = {{0, 0, 0}, first + (uint32_t)(i * LANES)};
            VF_EACH_AXIS (k, DIM)
                found.at[k] = seen.at[k][i];
            const int which = vf_append(LANES, count, seen.wanted[i]);
            if (PACK > 1 || (seen.wanted[i] && which < SPOKE_ROOM))
                store_spoke(store, stored_at(m, which), found);
        }
    }
}

/* Stores the spokes to all points in the ball. Returns their number, or 0 if they are too many.
 */
VF_INLINE int find_spokes(const vf_bins *bins, const site *s, uint32_t own, scope *within,
                          bool busy, spoke_store *store, int m)
{
    const double radius = within->radius;
    const double low[3] = {-radius, -radius, -radius}, high[3] = {radius, radius, radius};
    double scale[3] = {0, 0, 0};
    vf_images images = vf_images_near(s->space, DIM, s->own, radius);
    VF_EACH_AXIS (k, DIM) {
        scale[k] = s->space->spacing[k] * (1 / radius);
        busy &= images.first[k] >= -MOST_PERIODS && images.last[k] <= MOST_PERIODS;
    }
    int count = 0, seen = 0;
    for (; vf_any_goes_on(LANES, busy); busy = busy && vf_next_image(&images, DIM)) {
        const vf_view view = vf_view_from(s->space, DIM, s->own, images.now);
        vf_ball ball = vf_box_in_bins(s->space, DIM, bins, &view, low, high);
        vf_stretch next = {0, 0};
        const bool shifted = vf_any_goes_on(LANES, busy && view.shift != VF_NO_SHIFT);
        within->has_seams |= shifted;
        for (bool more = busy && vf_next_in_bins(bins, DIM, &ball, &next);
             vf_any_goes_on(LANES, more);) {
            vf_stretch stretch = next;
            seen += more ? 1 + (int)VF_MIN(next.end - next.begin, (uint32_t)MOST_POINTS_SEEN) : 0;
            busy &= seen <= MOST_POINTS_SEEN;
            stretch.end = more && busy ? stretch.end : stretch.begin;
            more = more && busy && vf_next_in_bins(bins, DIM, &ball, &next);
            if (shifted)
                add_spokes(s, stretch, own, view.shift, scale, store, m, &count);
            else /* the same, compiled without the seams */
                add_spokes(s, stretch, own, VF_NO_SHIFT, scale, store, m, &count);
        }
    }
    count = count > SPOKE_ROOM || seen > MOST_POINTS_SEEN ? 0 : count;
    const spoke nothing = {{0, 0, 0}, 0};
    for (int which = count + vf_lane(LANES); which < padded_count(count); which += LANES)
        store_spoke(store, stored_at(m, which), nothing);
    vf_meet(LANES);
    return count;
}

/* A spoke keeps no shift, but tells it: what is left of the way after the point's own. */
VF_INLINE plane_name name_of_spoke(const site *s, scope ball, spoke to)
{
    plane_name name = {to.point, VF_NO_SHIFT};
    if (!ball.has_seams)
        return name;
    double left[3];
    load_own_point(s->points, to.point, left);
    VF_EACH_AXIS (k, DIM)
        left[k] = to.at[k] * (ball.radius * s->space->per_spacing[k]) - (left[k] - s->own[k]);
    int periods[3] = {0, 0, 0};
    VF_EACH_AXIS (k, DIM)
        periods[k] = (int)rint(vf_in_periods(s->space, DIM, left, k));
    name.code = vf_pack_shift(periods);
    return name;
}

VF_INLINE void rough_cross(const float a[3], const float b[3], float product[3])
{
    VF_EACH_AXIS (k, 3)
        product[k] = fmaf(a[(k + 1) % 3], b[(k + 2) % 3], -a[(k + 2) % 3] * b[(k + 1) % 3]);
}

/* A sphere through the cell's point, whose centre is `at` / 2w. */
typedef struct {
    float at[3], w;
    float doubt; /* bounds the error of `power` */
} sphere;

/* Positive outside the sphere. */
VF_INLINE float power(const sphere *s, const float at[3])
{
    return fmaf(s->w, rough_dot(at, at), -rough_dot(s->at, at));
}

/* The sphere through the ends of DIM spokes, which are positively oriented.
 *
 * A power has DIM + 1 terms, none greater than the product of the spokes' lengths. Together they
 * suffer at most 36 roundings in 2D and 72 in 3D, of which `w` has under a sixth and `at` under
 * half. */
VF_INLINE sphere sphere_through(const spoke ends[3])
{
    float across[3][3] = {
        {ends[1].at[1], -ends[1].at[0], 0}, {-ends[0].at[1], ends[0].at[0], 0}, {0, 0, 0}};
    sphere s = {{0, 0, 0}, 0, 0};
    float squares = 1;
    VF_EACH_AXIS (i, DIM) {
        const float square = rough_dot(ends[i].at, ends[i].at);
        squares *= square;
        if (DIM == 3)
            rough_cross(ends[(i + 1) % 3].at, ends[(i + 2) % 3].at, across[i]);
        VF_EACH_AXIS (k, DIM)
            s.at[k] = fmaf(square, across[i][k], s.at[k]);
    }
    s.w = rough_dot(ends[0].at, across[0]);
    s.doubt = 40 * (DIM - 1) * 0x1p-24F * vf_rough_root(squares);
    return s;
}

/* No less than the square of the sphere's diameter. Infinite where floats may have underflowed. */
VF_INLINE float most_diameter2(const sphere *s)
{
    const float least_w = s->w - s->doubt;
    const float quotient =
        vf_rough_quotient(fmaf(s->doubt, s->w, rough_dot(s->at, s->at)), least_w * least_w);
    return least_w > 0x1p-40F ? quotient * (1 + 0x1p-10F) : INFINITY;
}

#endif
