/* Finds matches to grow from: places where a patch of Past turns up again in Now. */
#include "flow_star.h"
#include "launch.h"

#define CANDIDATES(dim) ((dim) == 2 ? 20 : 48)
/* Well beyond those, but near enough that a frame's droplets do not all search one distant pile. */
#define PROBE_SPACINGS(dim) ((dim) == 2 ? 10 : 5)
#define PATCH_SPACINGS(dim) ((dim) == 2 ? 8 : 6)
enum { SPECK_RATIO = 6 };

#define DECISIVE_RATIO 2 /* of the second cost to the best */

/* Specks come and go, and tell nothing of how a large droplet moves. They are passed over if
 * enough larger droplets lie within a few diameters, and not so far that a giant searches the
 * frame. */
VF_INLINE int find_peers(const vf_flow_args *a, bool in_past, int64_t slot, int wanted,
                         double farthest, vf_near *nearest)
{
    const vf_search *search = in_past ? &a->past : &a->now;
    const vf_filter any = {vf_min(a->farthest, farthest), in_past ? (uint32_t)slot : VF_NONE, NULL,
                           0};
    double centre[3];
    vf_load_point(a->past.points, a->past.space.dim, (size_t)slot, centre);
    if (a->past_sizes) {
        const double root = sqrt((double)a->past_sizes[slot]);
        const double width = a->past.space.dim == 2 ? root : sqrt(root * sqrt(root)); /* roughly */
        const vf_filter peers = {
            vf_min(any.farthest,
                   sqrt((double)wanted) * vf_min(a->mean_spacing + 2 * width, 4 * a->mean_spacing)),
            any.left_out, in_past ? a->past_sizes : a->now_sizes,
            a->past_sizes[slot] / SPECK_RATIO};
        if (vf_nearest_few(search, a->counts, centre, peers, wanted, nearest) == wanted)
            return wanted;
    }
    return vf_nearest_few(search, a->counts, centre, any, wanted, nearest);
}

VF_INLINE bool is_unsettled_here(const vf_flow_args *a, int64_t slot)
{
    const int dim = a->past.space.dim;
    return !is_settled(a, (uint32_t)slot) &&
           vf_in_slab(&a->past.slab, a->past.points[slot * dim + dim - 1]);
}

VF_INLINE void find_flow_neighbours(const vf_flow_args *a, int64_t slot)
{
    a->listed[vf_atomic_add(a->listed_count, 1)] = (uint32_t)slot;
    if (!is_open(a, (uint32_t)slot))
        return;
    const int wanted = VF_FLOW_NEIGHBOURS(a->past.space.dim);
    vf_near nearest[MOST_NEIGHBOURS];
    const int count = find_peers(a, true, slot, wanted, INFINITY, nearest);
    for (int j = 0; j < wanted; j++)
        a->neighbours[slot * wanted + j] = j < count ? nearest[j].link : UINT64_MAX;
}
VF_SPARSE_KERNEL(find_flow_neighbours, vf_flow_args, VF_HEAVY, is_unsettled_here)

VF_INLINE bool is_in_probed_patch(const vf_flow_args *a, int64_t slot)
{
    const vf_space *space = &a->past.space;
    uint64_t hash = 0;
    VF_EACH_AXIS (k, space->dim)
        hash = vf_scramble(
            hash ^ vf_ordered_bits(floor(a->past.points[slot * space->dim + k] * space->spacing[k] /
                                         (PATCH_SPACINGS(space->dim) * a->mean_spacing))));
    return a->far_probes == 0 || hash % a->far_probes == 0;
}

/* Each lane tries its share of the candidates. */
VF_INLINE ranking rank_candidates(const vf_flow_args *a, uint32_t slot, int lanes)
{
    ranking r = no_ranking();
    star s;
    vf_near nearest[VF_FAR_CANDIDATES];
    load_star(a, slot, &s);
    const int wanted = a->far_probes ? VF_FAR_CANDIDATES : CANDIDATES(a->past.space.dim);
    const double reach =
        a->small_group ? INFINITY
                       : PROBE_SPACINGS(a->past.space.dim) * vf_max(s.spacing, a->mean_spacing);
    const int count = find_peers(a, false, slot, wanted, vf_min(reach, a->max_move), nearest);
    for (int c = vf_lane(lanes); c < count; c += lanes) {
        const vf_found target = vf_way_to_link(&a->now, s.centre, nearest[c].link);
        const double own = move_cost(a, &s, target.way) * size_cost(a, slot, target.slot);
        if (is_free(a, target.slot) && own <= DECISIVE_RATIO * r.best.cost)
            rank_choice(a, slot, &target, own * star_cost(a, &s, &target), &r);
    }
    return r;
}

VF_INLINE void probe_stars(const vf_flow_args *a, int64_t index, int lanes)
{
    const uint32_t slot = a->listed[index];
    ranking r = no_ranking();
    if (is_open(a, slot) && count_neighbours(a, slot).settled == 0 && is_in_probed_patch(a, slot))
        r = rank_candidates(a, slot, lanes);
    double least = r.best.cost;
    VF_COMBINE_LANES(lanes, least, vf_min)
    const bool wins = r.best.cost == least;
    const int winners = vf_popcount(vf_votes(lanes, wins));
    double second = wins ? r.second_cost : r.best.cost;
    VF_COMBINE_LANES(lanes, second, vf_min)
    const bool decisive = winners == 1 && DECISIVE_RATIO * least < second;
    r.best.state = VF_COURSE_PROPOSED;
    if (decisive && wins)
        a->proposals[slot] = r.best;
}
VF_SPREAD_KERNEL(probe_stars, probe_stars, vf_flow_args, VF_HEAVY)

/* A seed's neighbours have nearly all found the same move, and it costs as much as their worst. */
VF_INLINE void propose_seeds(const vf_flow_args *a, int64_t index)
{
    const uint32_t slot = a->listed[index];
    const vf_course *probe = &a->probes[slot];
    a->proposals[slot].state = VF_COURSE_OPEN;
    if (probe->state != VF_COURSE_PROPOSED || !is_open(a, slot) ||
        count_neighbours(a, slot).settled > 0)
        return;
    star s;
    load_star(a, slot, &s);
    double cost = probe->cost, mismatches = probe->mismatch;
    int agreeing = 0;
    for (int j = 0; j < s.count; j++) {
        const vf_course *other = &a->probes[s.neighbours[j].slot];
        double move[3];
        move_of(a, a->probes, &s.neighbours[j], move);
        if (other->state != VF_COURSE_PROPOSED ||
            gap2(move, probe->move) > STAR_REACH * STAR_REACH * s.spacing * s.spacing)
            continue;
        agreeing++;
        cost = vf_max(cost, other->cost);
        mismatches += other->mismatch;
    }
    if (agreeing < s.count - s.count / 6)
        return;
    vf_atomic_max64(&a->sums->best_seed, ~vf_ordered_bits(cost));
    if (cost > a->seed_bound)
        return;
    a->proposals[slot] = *probe;
    vf_atomic_add64(&a->sums->count, 1);
    vf_atomic_add64(&a->sums->mismatches, (uint64_t)(16 * mismatches / (agreeing + 1)));
}
VF_KERNEL(propose_seeds, vf_flow_args, VF_HEAVY)
