/* A droplet of Past among its nearest neighbours, as the kernels of flow.h see it. */
#ifndef VF_FLOW_STAR_H
#define VF_FLOW_STAR_H

#include "flow.h"
#include "sweep.h"

enum { MOST_NEIGHBOURS = VF_FLOW_NEIGHBOURS(3), CROWD_PER_NEIGHBOUR = 16 };

typedef struct {
    double centre[3];
    double spacing; /* the mean distance to the neighbours, which is the scale of every test */
    vf_found neighbours[MOST_NEIGHBOURS];
    int count;
} star;

VF_INLINE vf_course no_course(void)
{
    const vf_course none = {INFINITY, {0, 0, 0}, 0, VF_COURSE_OPEN, {VF_NONE, VF_NONE}, 0};
    return none;
}

VF_INLINE bool is_open(const vf_flow_args *a, uint32_t slot)
{
    return a->courses[slot].state == VF_COURSE_OPEN;
}

VF_INLINE bool is_settled(const vf_flow_args *a, uint32_t slot)
{
    return a->courses[slot].state == VF_COURSE_SETTLED;
}

typedef struct {
    int count, settled;
} census;

VF_INLINE census count_neighbours(const vf_flow_args *a, int64_t slot)
{
    const int wanted = VF_FLOW_NEIGHBOURS(a->past.space.dim);
    const uint64_t *links = a->neighbours + slot * wanted;
    census c = {0, 0};
    for (; c.count < wanted && links[c.count] != UINT64_MAX; c.count++)
        c.settled += is_settled(a, vf_link_droplet(links[c.count]));
    return c;
}

VF_INLINE void load_star(const vf_flow_args *a, int64_t slot, star *s)
{
    const int wanted = VF_FLOW_NEIGHBOURS(a->past.space.dim);
    const uint64_t *links = a->neighbours + slot * wanted;
    vf_load_point(a->past.points, a->past.space.dim, (size_t)slot, s->centre);
    double sum = 0;
    for (s->count = 0; s->count < wanted && links[s->count] != UINT64_MAX; s->count++) {
        s->neighbours[s->count] = vf_way_to_link(&a->past, s->centre, links[s->count]);
        sum += sqrt(s->neighbours[s->count].distance2);
    }
    s->spacing = sum > 0 ? sum / s->count : a->mean_spacing;
}

VF_INLINE double gap2(const double a[3], const double b[3])
{
    double sum = 0;
    VF_EACH_AXIS (k, 3)
        sum = fma(a[k] - b[k], a[k] - b[k], sum);
    return sum;
}

/* The move of a neighbour's image. */
VF_INLINE void move_of(const vf_flow_args *a, const vf_course *courses, const vf_found *neighbour,
                       double move[3])
{
    const uint32_t shift = neighbour->shift;
    VF_EACH_AXIS (k, 3) {
        move[k] = courses[neighbour->slot].move[k];
        if (shift != VF_NO_SHIFT)
            move[k] += vf_slip_of_image(&a->past.space, &a->now.space, &a->change, shift, k);
    }
}

VF_INLINE double mismatch2_of(const vf_flow_args *a, uint32_t past_slot, uint32_t now_slot)
{
    return a->past_sizes
               ? vf_mismatch2(a->past.space.dim, a->past_sizes[past_slot], a->now_sizes[now_slot])
               : 0;
}

VF_INLINE bool is_free(const vf_flow_args *a, uint32_t now_slot)
{
    return a->now_fates[now_slot].partner == VF_NONE;
}

VF_INLINE uint32_t index_in_now(const vf_flow_args *a, uint32_t slot)
{
    return a->now_indices ? (uint32_t)a->now_indices[slot] : slot;
}

/* Sweeps Now round the place that a move from the star's centre leads to. */
VF_INLINE void sweep_now(const vf_flow_args *a, const star *s, const double move[3], double radius,
                         vf_sweep *sweep)
{
    double place[3];
    VF_EACH_AXIS (k, 3)
        place[k] = s->centre[k] + move[k] * a->now.space.per_spacing[k];
    vf_depend_on_ball(&a->now, a->counts, place, radius);
    vf_start_sweep(sweep, &a->now, place, radius);
}

/* As shares of the local spacing. */
#define STAR_SLACK 0.1  /* how far a neighbour may stray at little cost */
#define STAR_REACH 0.5  /* beyond this it is missing, or its move disagrees */
#define LIKELY_MOVE 0.5 /* longer moves need more evidence */

VF_INLINE double size_cost(const vf_flow_args *a, uint32_t past_slot, uint32_t now_slot)
{
    return 1 + vf_min(mismatch2_of(a, past_slot, now_slot), 100);
}

/* Lowers the costs of neighbours `first` to `end` by the droplets of Now near their places. Returns
 * false in a crowd, where bare points would all find a place by chance. Sizes tell specks apart. */
VF_INLINE bool find_places(const vf_flow_args *a, const star *s, const vf_found *target, int first,
                           int end, double *costs)
{
    const double per_slack2 = 1 / (STAR_SLACK * STAR_SLACK * s->spacing * s->spacing);
    const double reach = STAR_REACH * s->spacing;
    double middle[3] = {0, 0, 0}, move[3], radius = reach;
    if (end - first < s->count)
        memcpy(middle, s->neighbours[first].way, sizeof middle);
    else
        radius += sqrt(s->neighbours[end - 1].distance2);
    VF_EACH_AXIS (k, 3)
        move[k] = target->way[k] + middle[k];
    vf_sweep sweep;
    vf_found found;
    sweep_now(a, s, move, radius, &sweep);
    int room = CROWD_PER_NEIGHBOUR * VF_FLOW_NEIGHBOURS(a->past.space.dim);
    for (; room > 0 && vf_next_found(&sweep, &found); room -= !a->past_sizes) {
        VF_EACH_AXIS (k, 3)
            found.way[k] += middle[k];
        for (int j = first; j < end && found.slot != target->slot; j++) {
            const double off2 = gap2(found.way, s->neighbours[j].way);
            if (off2 < reach * reach)
                costs[j] = vf_min(costs[j], fma(off2, per_slack2, 1.0) *
                                                size_cost(a, s->neighbours[j].slot, found.slot));
        }
    }
    return room > 0;
}

/* How badly the neighbours fit Now if all make the same move as the droplet does to `target`. */
VF_INLINE double star_cost(const vf_flow_args *a, const star *s, const vf_found *target)
{
    const double missing =
        (1 + STAR_REACH * STAR_REACH / (STAR_SLACK * STAR_SLACK)) * (a->past_sizes ? 8 : 1);
    double costs[MOST_NEIGHBOURS], product = 1;
    /* A star among many specks is searched neighbour by neighbour. */
    const int step = a->past_sizes && s->spacing > 2 * a->mean_spacing ? 1 : s->count;
    for (int first = 0; first < s->count; first += step) {
        for (int j = first; j < first + step; j++)
            costs[j] = missing;
        const bool told = find_places(a, s, target, first, first + step, costs);
        for (int j = first; j < first + step; j++)
            product *= told ? costs[j] : missing;
    }
    return product;
}

/* With sizes there is better evidence to go by, and far probes are there to find long moves. */
VF_INLINE double move_cost(const vf_flow_args *a, const star *s, const double move[3])
{
    const double rest[3] = {0, 0, 0};
    const double length =
        1 + gap2(move, rest) / (LIKELY_MOVE * LIKELY_MOVE * s->spacing * s->spacing);
    return a->sizes_tell || a->far_probes ? length : length * length;
}

/* Keeps the two cheapest droplets of Now. Equal costs go by index and shift. */
typedef struct {
    vf_course best;
    double second_cost;
    uint32_t slots[2];
} ranking;

VF_INLINE ranking no_ranking(void)
{
    const ranking none = {no_course(), INFINITY, {VF_NONE, VF_NONE}};
    return none;
}

VF_INLINE void rank_choice(const vf_flow_args *a, uint32_t slot, const vf_found *choice,
                           double cost, ranking *r)
{
    const uint32_t index = index_in_now(a, choice->slot);
    vf_course *best = &r->best;
    const bool wins = cost != best->cost
                          ? cost < best->cost
                          : vf_link(index, choice->shift) < vf_link(best->choices[0], best->shift);
    const double loser_cost = wins ? best->cost : cost;
    const uint32_t loser = wins ? best->choices[0] : index;
    if (loser_cost < r->second_cost || (loser_cost == r->second_cost && loser < best->choices[1])) {
        r->second_cost = loser_cost;
        best->choices[1] = loser;
        r->slots[1] = wins ? r->slots[0] : choice->slot;
    }
    if (!wins)
        return;
    best->cost = cost;
    best->choices[0] = index;
    r->slots[0] = choice->slot;
    best->shift = choice->shift;
    best->mismatch = (float)sqrt(mismatch2_of(a, slot, choice->slot));
    VF_EACH_AXIS (k, 3)
        best->move[k] = choice->way[k];
}

#endif
