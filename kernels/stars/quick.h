/* The first two passes: a small cell, cut by the points in growing shells, nearest first.
 *
 * On a GPU the threads of a warp go through the steps together, each with its own cell. A thread
 * that is done idles along, since one that ran ahead would have the rest of its work to itself. */
#ifndef VF_QUICK_STARS_H
#define VF_QUICK_STARS_H

#include "../launch.h"
#include "small_cell.h"

enum {
    QUEUE_ROOM = DIM == 2 ? 48 : 128,
    MOST_POINTS_SEEN = DIM == 2 ? 600 : 4000,
    /* Cuts after which a cell is near enough its shape to rule most of the queue out. */
    FIRST_SIFTING = DIM == 2 ? 6 : 14,
    LATER_SIFTINGS = DIM == 2 ? 2 : 4
};

/* A waiting point is one word that sorts by distance: the leading bits of its square as a float,
 * three bits of shift for each axis, and the point. */
enum { SHIFT_BITS = 9, MOST_PERIODS = 3 };

VF_INLINE uint64_t waiting_word(double distance2, uint32_t periods, uint32_t point)
{
    const float rough = (float)distance2;
    uint32_t bits;
    memcpy(&bits, &rough, sizeof bits);
    return vf_link(bits >> SHIFT_BITS << SHIFT_BITS | periods, point);
}

/* Never more than the square of the distance to the point. */
VF_INLINE float least_distance2(uint64_t word)
{
    const uint32_t bits = (uint32_t)(word >> 32);
    float rough;
    memcpy(&rough, &bits, sizeof rough);
    return rough * (1 - 0x1p-12F);
}

VF_INLINE plane_name name_of(uint64_t word)
{
    plane_name name = {(uint32_t)word, VF_NO_SHIFT};
    if (word >> 32 & ((1 << SHIFT_BITS) - 1)) {
        int periods[3] = {0, 0, 0};
        VF_EACH_AXIS (k, DIM)
            periods[k] = (int)((word >> (32 + 3 * k) & 7) ^ 4) - 4;
        name.code = vf_pack_shift(periods);
    }
    return name;
}

/* A point can only cut off vertices that are at least half as far away as it is. Moves those to
 * the front for the given square of a distance, and returns how many there are. */
VF_INLINE int bring_far_vertices_forward(cell *c, float distance2)
{
    int far = 0;
    float largest = 0;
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

/* Drops the waiting points that surely cut none of the first `far` vertices. */
VF_INLINE int sift(const cell *c, int far, int queued)
{
    const float reach2 = (float)(4 * c->radius * c->radius);
    int near = 0, kept = 0;
    for (int q = 0; q < queued; q++) {
        const uint64_t word = c->spare[q].key;
        c->spare[near].key = word;
        near += least_distance2(word) <= reach2;
    }
    for (int q = 0; q < near; q++) {
        const uint64_t word = c->spare[q].key;
        const plane p = plane_of(&c->site, name_of(word));
        const rough_plane rough = roughen(c, &p);
        bool may_cut = false;
        for (int v = 0; v < far; v++)
            may_cut |= !(roughly_beyond(&rough, c->vertices[v]) < -rough.doubt);
        c->spare[kept].key = word;
        kept += may_cut;
    }
    return kept;
}

VF_INLINE uint64_t take_nearest(const cell *c, int queued)
{
    uint64_t nearest = UINT64_MAX;
    int at = 0;
    for (int q = 0; q < queued; q++) {
        const uint64_t word = c->spare[q].key;
        at = word < nearest ? q : at;
        nearest = VF_MIN(word, nearest);
    }
    c->spare[at] = c->spare[queued - 1];
    return nearest;
}

VF_INLINE void cut_by_queue(cell *c, int queued, int until_sifting)
{
    while (vf_any_in_warp(queued > 0)) {
        const uint64_t word = queued > 0 ? take_nearest(c, queued--) : 0;
        const plane_name name = name_of(word);
        const int hits = word ? test_plane(c, name) : 0;
        vf_gather_warp();
        if (hits > 0)
            cut(c, name, hits);
        queued = c->given_up ? 0 : queued;
        vf_gather_warp();
        if (--until_sifting > 0)
            continue;
        until_sifting = LATER_SIFTINGS;
        if (queued > 0)
            queued = sift(c, bring_far_vertices_forward(c, least_distance2(word)), queued);
    }
}

/* The points from `inner` to `outer` away that lie in a box round the cell's point. */
typedef struct {
    double inner, outer;
    double low[3], high[3];
} shell;

/* Narrows the box to the balls round the first `far` vertices: no point outside those cuts. */
VF_INLINE void focus(const cell *c, int far, shell *s)
{
    float low[3] = {0, 0, 0}, high[3] = {0, 0, 0};
    for (int v = 0; v < far; v++) {
        const vertex at = c->vertices[v];
        float radius2 = 0x1p-120F;
        VF_EACH_AXIS (k, DIM)
            radius2 = fmaf(at.at[k], at.at[k], radius2);
        const float radius = sqrtf(radius2) * (1 + 0x1p-16F);
        VF_EACH_AXIS (k, DIM) {
            low[k] = VF_MIN(low[k], at.at[k] - radius);
            high[k] = VF_MAX(high[k], at.at[k] + radius);
        }
    }
    VF_EACH_AXIS (k, DIM) {
        s->low[k] = vf_max(low[k], -s->outer);
        s->high[k] = vf_min(high[k], s->outer);
    }
}

/* Lists the shell's points in `spare`, and returns how many there are, even if they do not fit. */
VF_INLINE int queue_shell(const vf_search *search, bool by_tree, cell *c, uint32_t own,
                          const shell *s, int *seen)
{
    const vf_space *space = &search->space;
    int queued = 0;
    vf_images images = vf_images_near(space, DIM, c->site.own, s->outer);
    do {
        const vf_view view = vf_view_from(space, DIM, c->site.own, images.now);
        const double least = vf_shell_border2(s->inner, &view);
        const double most = vf_shell_border2(s->outer, &view);
        const uint32_t skipped = view.shift == VF_NO_SHIFT ? own : VF_NONE;
        uint32_t periods = 0;
        VF_EACH_AXIS (k, DIM) {
            periods |= (uint32_t)(images.now[k] & 7) << 3 * k;
            c->given_up |= images.now[k] > MOST_PERIODS || images.now[k] < -MOST_PERIODS;
        }
        vf_ball ball = by_tree ? vf_ball_in_tree()
                               : vf_box_in_bins(space, DIM, &search->bins, &view, s->low, s->high);
        vf_stretch stretch;
        while (*seen <= MOST_POINTS_SEEN &&
               (by_tree ? vf_next_in_tree(space, DIM, &search->tree, &ball, view.at, most, false,
                                          &stretch)
                        : vf_next_in_bins(&search->bins, DIM, &ball, &stretch))) {
            *seen += 1 + (int)VF_MIN(stretch.end - stretch.begin, (uint32_t)MOST_POINTS_SEEN);
            stretch.end = *seen > MOST_POINTS_SEEN ? stretch.begin : stretch.end;
            for (uint32_t point = stretch.begin; point < stretch.end; point++) {
                const double distance2 =
                    vf_distance2(space, DIM, c->site.points + (size_t)point * DIM, view.at);
                if (distance2 >= least && distance2 < most && point != skipped) {
                    /* Twins, and points lost in the rounding of an image, are for the last pass. */
                    c->given_up |= distance2 <= 0x1p32 * view.slack * view.slack + 0x1p-120;
                    c->spare[VF_MIN(queued, QUEUE_ROOM - 1)].key =
                        waiting_word(distance2, periods, point);
                    queued++;
                }
            }
        }
    } while (!c->given_up && vf_next_image(&images, DIM));
    c->given_up |= *seen > MOST_POINTS_SEEN;
    return queued;
}

VF_INLINE double power_of_two_below(double value)
{
    return vf_from_ordered_bits(vf_ordered_bits(value) >> 52 << 52);
}

typedef enum { STAR_DONE, STAR_TOO_WIDE, STAR_GIVEN_UP } outcome;

/* `near` is a distance within which most neighbours are expected. */
VF_INLINE outcome cut_by_shells(const vf_search *search, bool by_tree, cell *c, uint32_t own,
                                double near, bool busy)
{
    shell s = {0, near, {-near, -near, -near}, {near, near, near}};
    outcome result = STAR_DONE;
    int seen = 0, far = c->vertex_count;
    for (int round = 0; vf_any_in_warp(busy); round++) {
        int queued = busy ? queue_shell(search, by_tree, c, own, &s, &seen) : 0;
        const bool fits = queued <= QUEUE_ROOM;
        queued = fits && !c->given_up ? queued : 0;
        vf_gather_warp();
        if (s.inner > 0)
            queued = sift(c, far, queued);
        cut_by_queue(c, queued, round == 0 ? FIRST_SIFTING : LATER_SIFTINGS);
        if (!busy || c->given_up) {
            busy = false;
            continue;
        }
        const double done = fits ? s.outer : s.inner;
        far = bring_far_vertices_forward(c, (float)(done * done));
        /* Near an open hull it is no use to go on, and the other threads would have to wait. */
        if (done > 3 * c->site.extent ||
            (search->space.is_open && done > near && c->radius > 1.25 * vf_max(near, done / 1.5)))
            result = STAR_TOO_WIDE;
        busy = far > 0 && result == STAR_DONE;
        s.outer = fits ? vf_min(2.001 * c->radius, 1.55 * done) : (s.inner + s.outer) / 2;
        s.inner = done;
        focus(c, far, &s);
    }
    return c->given_up ? STAR_GIVEN_UP : result;
}

VF_INLINE outcome quick_star(const vf_star_args *a, bool by_tree, uint32_t own, double near)
{
    const vf_search *search = &a->search;
    const vf_cloud *cloud = by_tree ? &search->tree.cloud : &search->bins.cloud;
    plane_name planes[ROOM];
    name_or_key spare[QUEUE_ROOM];
    vertex vertices[ROOM];
    corner corners[ROOM], new_corners[ROOM + 1];
    plane_id hits[ROOM], ranks[ROOM];
    uint64_t plane_sets[DIM == 3 ? MOST_HITS : 1];
    /* A power of two keeps the vertices of lattices short enough to be exact. */
    cell c = {{&search->space, cloud->at, {0, 0, 0}, 4 * power_of_two_below(near)},
              cloud->slots,
              a->as_simplices,
              planes,
              spare,
              vertices,
              corners,
              new_corners,
              hits,
              ranks,
              plane_sets,
              NULL,
              0,
              0,
              ROOM,
              0,
              false,
              false};
    vf_load_point(cloud->at, DIM, own, c.site.own);
    const bool in_slab = vf_in_slab(&search->slab, c.site.own[DIM - 1]);
    c.given_up = !(near > 0x1p-48 && near < 0x1p48); /* too far out of a float's range */
    start_cell(&c);
    const outcome result = cut_by_shells(search, by_tree, &c, own, near, in_slab && !c.given_up);
    if (!in_slab) {
        write_empty_star(a, cloud->slots[own], VF_NONE, VF_NONE);
        return STAR_DONE;
    }
    return result != STAR_DONE || write_star(a, &c, cloud->slots[own]) ? result : STAR_GIVEN_UP;
}

VF_INLINE bool is_in_outer_bins(const vf_search *search, uint32_t own)
{
    bool outer = false;
    VF_EACH_AXIS (k, DIM) {
        const int bin =
            vf_bin_along(&search->bins, k, search->bins.cloud.at[(size_t)own * DIM + k]);
        outer |=
            search->space.axis[k] == VF_AXIS_OPEN && (bin < 2 || bin >= search->bins.size[k] - 2);
    }
    return outer;
}

VF_INLINE void star_by_bins(const vf_star_args *a, int64_t own)
{
    const vf_bins *bins = &a->search.bins;
    const outcome result =
        quick_star(a, false, (uint32_t)own, (DIM == 2 ? 1.8 : 1.9) * bins->spacing);
    if (result == STAR_DONE)
        return;
    const bool on_hull = result == STAR_TOO_WIDE && is_in_outer_bins(&a->search, (uint32_t)own);
    a->lengths[bins->cloud.slots[own]] = on_hull ? VF_FOR_LAST_PASS : VF_FOR_SECOND_PASS;
    vf_claim(a->counts, VF_HARD_STARS, 1);
}

VF_INLINE void star_by_tree(const vf_star_args *a, int64_t hard)
{
    const uint32_t own = a->hard[hard];
    const double near = (DIM == 2 ? 1.2 : 1.3) * vf_local_spacing(&a->search, DIM, own);
    if (quick_star(a, true, own, near) != STAR_DONE)
        a->leftovers[vf_claim(a->counts, VF_EXACT_STARS, 1)] = own;
}

#endif
