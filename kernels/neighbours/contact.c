/* Finds the pairs of sites that face each other, from the earlier of the two in raster order.
 *
 * The ball between such a pair holds the box that they span. So a run need only look along z, from
 * there along y, and from there along x at its two ends, each time up to the first blocked site. */
#include "../launch.h"
#include "sight.h"

/* A film is one step thinner than the distance between the sites on its two sides. */
VF_INLINE bool is_within_gap(const vf_contact_args *a, int dx, int dy, int dz)
{
    const double steps = sqrt(square(dx) + square(dy) + square(dz));
    const double length =
        sqrt(square(dx) + square(dy * a->spacing[1]) + square(dz * a->spacing[2]));
    return length * (steps - 1) <= a->gap * steps;
}

VF_INLINE void measure_reach(const vf_contact_args *a, int64_t entry)
{
    const int dy = (int)(entry % (a->reach[1] + 1)), dz = (int)(entry / (a->reach[1] + 1));
    int dx = 0;
    while (dx <= a->reach[0] && is_within_gap(a, dx, dy, dz))
        dx++;
    a->reach_along_x[entry] = dx - 1;
}
VF_KERNEL(measure_reach, vf_contact_args, VF_HEAVY)

VF_INLINE int reach_along_x(const vf_contact_args *a, int dy, int dz)
{
    dy = VF_MAX(dy, -dy);
    return dy > a->reach[1] || dz > a->reach[2] ? -1
                                                : a->reach_along_x[dz * (a->reach[1] + 1) + dy];
}

/* The run that looks. */
typedef struct {
    int64_t at[3];
    int length;
    uint64_t owner;
    uint64_t known; /* the latest link that proved to be in the set */
} viewer;

/* What has not been blocked on the way to a row. */
typedef struct {
    uint64_t open;   /* a bit for each site of the run */
    int sideways[2]; /* steps to the left of its first site, and to the right of its last */
} view;

/* False if the blocker is no droplet, or the viewer's own. */
VF_INLINE bool link_to(const vf_contact_args *a, const viewer *v, const blocker *b,
                       vf_link_end *end)
{
    end->own = vf_link_droplet(v->owner);
    end->other = vf_link_droplet(b->owner);
    if (end->other == VF_NONE)
        return false;
    int periods[3];
    VF_EACH_AXIS (k, 3) {
        periods[k] = b->shift[k] - vf_shift_along((uint32_t)b->owner, k) +
                     vf_shift_along((uint32_t)v->owner, k);
        if (periods[k] < -VF_MAX_SHIFT || periods[k] > VF_MAX_SHIFT) {
            vf_atomic_store(a->too_far, 1);
            return false;
        }
    }
    end->shift = vf_pack_shift(periods);
    return end->own != end->other || end->shift != VF_NO_SHIFT;
}

/* Each of these sites of the run sees a site of the blocker, the same steps away. Once one pair
 * has made the link, the others only measure it. */
VF_INLINE void meet(const vf_contact_args *a, viewer *v, uint64_t sites, const blocker *b, int dx,
                    int dy, int dz)
{
    vf_link_end end = {0, 0, 0, 0, {0, 0, 0}};
    if (!link_to(a, v, b, &end))
        return;
    const bool on_line = a->measures && (dx != 0) + (dy != 0) + (dz != 0) == 1;
    if (!on_line && v->known == vf_link(end.other, end.shift))
        return;
    const int steps[3] = {dx, dy, dz};
    VF_EACH_AXIS (k, 3)
        end.lines[k] = on_line && steps[k] ? (uint64_t)vf_popcount(sites) : 0;
    end.linked = dx * dx + dy * dy + dz * dz == 1;
    if (vf_add_link(&a->set, end)) {
        v->known = vf_link(end.other, end.shift);
        return;
    }
    if (dx > reach_along_x(a, dy, dz))
        return;
    while (sites &&
           !see_each_other(a, v->at[0] + vf_lowest_bit(sites), v->at[1], v->at[2], dx, dy, dz))
        sites &= sites - 1;
    const vf_link_end proved = {end.other, end.own, end.shift, 1, {0, 0, 0}};
    if (sites)
        vf_add_link(&a->set, proved);
}

VF_INLINE void look_straight(const vf_contact_args *a, viewer *v, view *w, const seen_row *row,
                             int dy, int dz)
{
    uint64_t hits = w->open & blocked_bits(a, row, 0, v->length);
    w->open &= ~hits;
    while (hits) {
        const int first = vf_lowest_bit(hits);
        const blocker b = blocker_at(a, row, first);
        const uint64_t sites = hits & lowest_bits(VF_MIN(first + b.extent, 64));
        meet(a, v, sites, &b, 0, dy, dz);
        hits ^= sites;
    }
}

VF_INLINE void look_at_row(const vf_contact_args *a, viewer *v, view *w, int dy, int dz)
{
    const seen_row row = row_from(a, v->at, dy, dz);
    const bool own_row = dy == 0 && dz == 0;
    if (row.first_word == VF_NONE)
        w->open = 0;
    if (!own_row)
        look_straight(a, v, w, &row, dy, dz);
    const int most = own_row ? a->line_reach[0] : reach_along_x(a, dy, dz);
    VF_UNROLL
    for (int side = 0; side < 2; side++) {
        const int x = side ? v->length - 1 : 0, way = side ? 1 : -1;
        const int reach = w->open >> x & 1 ? VF_MIN(w->sideways[side], most) : 0;
        const int steps = steps_to_blocker(a, &row, x, way, reach);
        w->sideways[side] = steps - 1;
        if (steps <= reach && (side || !own_row)) {
            const blocker b = blocker_at(a, &row, x + way * steps);
            meet(a, v, 1ULL << x, &b, way * steps, dy, dz);
        }
    }
}

/* The sites of the run that have a free side that way. */
VF_INLINE uint64_t free_along_y(const vf_contact_args *a, const viewer *v, int way)
{
    const seen_row row = row_from(a, v->at, way, 0);
    return ~blocked_bits(a, &row, 0, v->length);
}

VF_INLINE void look_from_run(const vf_contact_args *a, viewer v)
{
    view column = {lowest_bits(v.length), {a->line_reach[0], a->line_reach[0]}};
    VF_ROLLED
    for (int dz = 0; dz <= a->line_reach[2] && column.open; dz++) {
        look_at_row(a, &v, &column, 0, dz);
        VF_ROLLED
        for (int way = 1; way >= (dz > 0 ? -1 : 1) && column.open; way -= 2) {
            view w = column;
            w.open &= dz > 0 ? free_along_y(a, &v, way) : ~0ULL;
            VF_ROLLED
            for (int dy = way; w.open; dy += way) {
                if (dz > 0 ? reach_along_x(a, dy, dz) < 0 : dy > a->line_reach[1])
                    break;
                look_at_row(a, &v, &w, dy, dz);
            }
        }
    }
}

VF_INLINE void look_across_films(const vf_contact_args *a, int64_t index)
{
    const vf_word word = vf_word_at(&a->sites.lattice, (uint32_t)index);
    const uint64_t *owner = a->blockers.owners + a->blockers.first_run[index];
    for (uint64_t starts = a->blockers.starts[index]; starts; starts &= starts - 1, owner++) {
        if (vf_link_droplet(*owner) == VF_NONE)
            continue;
        const vf_run run = vf_run_at(&a->sites, word, vf_lowest_bit(starts));
        viewer v = {{0, 0, 0}, run.end - run.start + 1, *owner, UINT64_MAX};
        vf_site_at(&a->sites, word, run.start, v.at);
        look_from_run(a, v);
    }
}
VF_KERNEL(look_across_films, vf_contact_args, VF_HEAVY)
