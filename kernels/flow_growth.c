/* Looks for each open droplet where the moves of its settled neighbours would take it. */
#include "flow_star.h"
#include "launch.h"

/* How far a droplet may be from that place, as shares of the local spacing. */
#define LEAST_SLACK 0.01 /* at little cost, where the neighbours move as one */
#define LONE_SLACK 0.15  /* the same, where they are too few to tell */
#define ANY_SIZE 0.3     /* and have changed its size by any amount */
#define SURE_REACH 0.5   /* and be a sure match */

typedef struct {
    double move[3];
    double slack2; /* the square of its likely error */
} prediction;

typedef struct {
    double move[3], weight;
} witness;

/* Lists the settled neighbours, less those that move quite unlike the most typical of them, as
 * beyond a line of slip. Returns their number. */
VF_INLINE int call_witnesses(const vf_flow_args *a, const star *s, witness *witnesses)
{
    int count = 0, typical = 0, kept = 0;
    for (int j = 0; j < s->count; j++)
        if (is_settled(a, s->neighbours[j].slot)) {
            witnesses[count].weight =
                1 / (s->neighbours[j].distance2 + s->spacing * s->spacing / 4);
            move_of(a, a->courses, &s->neighbours[j], witnesses[count++].move);
        }
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        double dissent = 0;
        for (int j = 0; j < count; j++)
            dissent += witnesses[j].weight * sqrt(gap2(witnesses[i].move, witnesses[j].move));
        typical = dissent < least ? i : typical;
        least = vf_min(least, dissent);
    }
    if (count == 0)
        return 0;
    const witness model = witnesses[typical];
    for (int j = 0; j < count; j++)
        if (gap2(witnesses[j].move, model.move) <= s->spacing * s->spacing)
            witnesses[kept++] = witnesses[j];
    return kept;
}

VF_INLINE prediction predict(const vf_flow_args *a, const star *s)
{
    witness witnesses[MOST_NEIGHBOURS];
    const int count = call_witnesses(a, s, witnesses);
    double weights = 0, scatter = 0;
    prediction p = {{0, 0, 0}, 0};
    for (int j = 0; j < count; j++) {
        VF_EACH_AXIS (k, 3)
            p.move[k] += witnesses[j].weight * witnesses[j].move[k];
        weights += witnesses[j].weight;
    }
    VF_EACH_AXIS (k, 3)
        p.move[k] = count > 0 ? p.move[k] / weights : 0;
    for (int j = 0; j < count; j++)
        scatter += gap2(witnesses[j].move, p.move);
    /* Among droplets that only jostle, the mean of a few moves is noise, and no move a better
     * guess. */
    const double rest[3] = {0, 0, 0};
    if (count > 2 && gap2(p.move, rest) * count * (count - 1) < 2 * scatter)
        p.move[0] = p.move[1] = p.move[2] = 0;
    const double slack = (count < 3 ? LONE_SLACK : LEAST_SLACK) * s->spacing;
    p.slack2 = vf_max(slack * slack, count > 1 ? scatter / (count - 1) : 0);
    return p;
}

VF_INLINE double fit_cost(const vf_flow_args *a, const prediction *p, double off2,
                          uint32_t past_slot, uint32_t now_slot)
{
    const double place = 1 + off2 / p->slack2;
    const double size = 9 * mismatch2_of(a, past_slot, now_slot) / (a->tolerance * a->tolerance);
    return place * place * (1 + vf_min(size, 100));
}

VF_INLINE bool could_become(const vf_flow_args *a, const star *s, uint32_t slot,
                            const vf_found *found)
{
    if (!a->past_sizes || found->distance2 <= ANY_SIZE * ANY_SIZE * s->spacing * s->spacing)
        return true;
    const int64_t before = a->past_sizes[slot], after = a->now_sizes[found->slot];
    return before <= 2 * after && after <= 2 * before;
}

VF_INLINE bool may_grow(vf_growth growth, census c)
{
    if (growth <= VF_GROW_BOLDLY)
        return c.settled > (growth != VF_GROW_BOLDLY);
    if (growth == VF_GROW_INTO_GAPS)
        return c.settled > 0 && 2 * c.settled >= c.count;
    return growth == VF_GROW_NO_MORE || c.settled == 0;
}

/* The cost for the open neighbour that would fit the droplet's choice best. */
VF_INLINE double least_rival_cost(const vf_flow_args *a, const star *s, const prediction *p,
                                  const vf_found *choice)
{
    double least = INFINITY;
    for (int j = 0; j < s->count; j++) {
        const vf_found *rival = &s->neighbours[j];
        if (!is_settled(a, rival->slot))
            least = vf_min(
                least, fit_cost(a, p, gap2(rival->way, choice->way), rival->slot, choice->slot));
    }
    return least;
}

VF_INLINE bool is_as_probed(const vf_flow_args *a, uint32_t slot)
{
    return a->probes[slot].state == VF_COURSE_PROPOSED &&
           a->probes[slot].choices[0] == a->proposals[slot].choices[0];
}

/* In a crystal, growth would run on across a line of slip, though every match beyond it is wrong.
 * There the droplet's own probe has found a patch that fits far better. */
VF_INLINE bool is_contradicted(const vf_flow_args *a, const star *s, uint32_t slot,
                               const vf_found *choice)
{
    enum { FAR_BETTER = 30 };
    const vf_course *probe = a->probes ? &a->probes[slot] : NULL;
    if (!probe || probe->state != VF_COURSE_PROPOSED ||
        probe->choices[0] == index_in_now(a, choice->slot))
        return false;
    const vf_found target =
        vf_way_to_link(&a->now, s->centre, vf_link(choice->slot, choice->shift));
    return size_cost(a, slot, target.slot) * star_cost(a, s, &target) *
               move_cost(a, s, probe->move) >
           FAR_BETTER * probe->cost;
}

/* Writes a proposal that is still open. */
VF_INLINE vf_grounds weigh_choices(const vf_flow_args *a, uint32_t slot, int settled)
{
    star s;
    load_star(a, slot, &s);
    const prediction p = predict(a, &s);

    ranking r = no_ranking();
    vf_sweep sweep;
    vf_found found, best = {{0, 0, 0}, 0, 0, 0};
    sweep_now(a, &s, p.move, s.spacing, &sweep);
    while (vf_next_found(&sweep, &found)) {
        if (!is_free(a, found.slot) || !could_become(a, &s, slot, &found))
            continue;
        const vf_found target = vf_way_to_link(&a->now, s.centre, vf_link(found.slot, found.shift));
        if (target.distance2 > a->max_move * a->max_move)
            continue;
        rank_choice(a, slot, &target, fit_cost(a, &p, found.distance2, slot, found.slot), &r);
        if (r.best.choices[0] == index_in_now(a, found.slot) && r.best.shift == found.shift)
            best = found;
    }

    a->proposals[slot] = r.best;
    vf_grounds grounds = {{r.slots[0], r.slots[1]}, (uint8_t)settled, true, false, false};
    if (r.best.choices[0] == VF_NONE)
        return grounds;
    const double other_cost = vf_min(r.second_cost, least_rival_cost(a, &s, &p, &best));
    grounds.fills_gap = 3 * r.best.cost < other_cost;
    grounds.sure = 6 * r.best.cost < other_cost && r.best.mismatch <= a->tolerance &&
                   best.distance2 <= SURE_REACH * SURE_REACH * s.spacing * s.spacing &&
                   !is_contradicted(a, &s, slot, &best);
    return grounds;
}

VF_INLINE bool still_stand(const vf_flow_args *a, const vf_grounds *grounds, int settled)
{
    bool stand = grounds->known && grounds->settled == settled;
    for (int i = 0; i < 2; i++)
        stand = stand && (grounds->slots[i] == VF_NONE || is_free(a, grounds->slots[i]));
    return stand;
}

VF_INLINE void propose_growth(const vf_flow_args *a, int64_t index, int lanes)
{
    if (vf_lane(lanes) > 0)
        return;
    const uint32_t slot = a->listed[index];
    a->proposals[slot].state = VF_COURSE_OPEN;
    if (!is_open(a, slot))
        return;
    const census neighbours = count_neighbours(a, slot);
    if (!may_grow(a->growth, neighbours))
        return;
    vf_grounds *grounds = &a->grounds[index];
    if (!still_stand(a, grounds, neighbours.settled))
        *grounds = weigh_choices(a, slot, neighbours.settled);
    if (a->growth == VF_GROW_AS_PROBED && !is_as_probed(a, slot))
        return;
    if (a->growth == VF_GROW_INTO_GAPS ? grounds->fills_gap : grounds->sure)
        a->proposals[slot].state = VF_COURSE_PROPOSED;
}
VF_SPREAD_KERNEL(propose_growth, propose_growth, vf_flow_args, VF_HEAVY)

/* The neighbours' move, if they agree on it. Without any it is unknown, as where droplets leave the
 * field. But those of a small group may well move each by itself. All must have started open. */
VF_INLINE void propose_drifts(const vf_flow_args *a, int64_t index)
{
    const double rest[3] = {0, 0, 0};
    const uint32_t slot = a->listed[index];
    vf_course *drift = &a->proposals[slot];
    const int settled =
        a->courses[slot].state == VF_COURSE_SHUT ? 0 : count_neighbours(a, slot).settled;
    if (settled > 0 || a->small_group)
        drift->state = VF_COURSE_PROPOSED;
    if (settled < (a->small_group ? 3 : 1))
        return;
    star s;
    load_star(a, slot, &s);
    const prediction p = predict(a, &s);
    if (gap2(p.move, rest) > 4 * p.slack2)
        VF_EACH_AXIS (k, 3)
            drift->move[k] = p.move[k];
}
VF_KERNEL(propose_drifts, vf_flow_args, VF_HEAVY)
