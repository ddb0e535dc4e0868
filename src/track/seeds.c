/* Finds the best seeds, near or far, and grows matches from them. */
#include "seeds.h"

/* If near seeds are in doubt, about this many droplets look farther out. So long a move alone costs
 * at least that much. */
enum { FAR_PROBES = 2048, LEAST_FAR_COST = 16 };

bool vf_grow_once(vf_flow_job *j, vf_growth growth)
{
    j->held.growth = growth;
    vf_propose(j, vf_propose_growth);
    return vf_settle_proposals(j);
}

void vf_grow(vf_flow_job *j, vf_growth least_sure)
{
    for (vf_growth growth = VF_GROW_SURELY; growth <= least_sure && j->rounds_left-- > 0;)
        growth = vf_grow_once(j, growth) ? VF_GROW_SURELY : growth + 1;
}

/* Brings growth up to a line of slip from both sides. Otherwise the side that came first would be
 * the only witness for droplets just across it. */
static void grow_as_probed(vf_flow_job *j)
{
    const int64_t kept_rounds = j->rounds_left / 2;
    while (j->rounds_left > kept_rounds && vf_grow_once(j, VF_GROW_AS_PROBED))
        j->rounds_left--;
}

static vf_flow_sums propose_seeds(vf_flow_job *j, double bound)
{
    j->held.seed_bound = bound;
    vf_propose(j, vf_propose_seeds);
    return vf_take_flow_sums(j);
}

static void swap_buffers(vf_buffer *a, vf_buffer *b)
{
    const vf_buffer first = *a;
    *a = *b;
    *b = first;
}

static void hold_probes(vf_flow_job *j)
{
    vf_track_buffers *b = &j->t->track;
    j->held.probes = vf_spread(j->t, j->t->past, &b->probes, sizeof(vf_course), &b->held_probes);
}

/* Turns from the near probes to the far ones, or back. */
static void swap_probes(vf_flow_job *j)
{
    swap_buffers(&j->t->track.probes, &j->t->track.other_probes);
    j->held.far_probes = j->held.far_probes ? 0 : 1 + (uint32_t)(j->t->past->total / FAR_PROBES);
}

/* Returns the cost of the best seed, or infinity. */
static double probe(vf_flow_job *j)
{
    vf_track_buffers *b = &j->t->track;
    vf_propose(j, vf_probe_stars);
    swap_buffers(&b->proposals, &b->probes);
    hold_probes(j);
    const uint64_t best = propose_seeds(j, 0).best_seed;
    return best ? vf_from_ordered_bits(~best) : INFINITY;
}

static void take_other_probes(vf_flow_job *j)
{
    swap_probes(j);
    hold_probes(j);
}

void vf_open_courses(vf_flow_job *j)
{
    vf_tracker *t = j->t;
    vf_start_courses(t->device, &j->own, t->past->own);
    vf_clear_fates(t->device, &j->own, t->now->own);
    vf_post_letters(j, VF_POST_MATCHES);
    j->settled = 0;
    j->latest = NULL;
    j->held.tolerance = VF_USUAL_TOLERANCE;
}

/* A third more for each droplet of a star. */
static double cost_step(const vf_flow_job *j)
{
    return j->t->config.dim == 2 ? 8 : 48;
}

/* The best seeds, which cost about `least`, go first, and tell how well sizes keep. */
static void plant_seeds(vf_flow_job *j, double least)
{
    if (least == INFINITY)
        return;
    const vf_flow_sums best = propose_seeds(j, least * cost_step(j));
    j->held.tolerance = fmax(4, 6 * (double)best.mismatches / 16 / (double)VF_MAX(best.count, 1));
    vf_settle_proposals(j);
    if (!j->own.trusts_nearest)
        grow_as_probed(j);
}

/* Dearer seeds get what the planted ones cannot reach. Returns false if those were mere chance, as
 * growth from them soon stalled. */
static bool grow_from_seeds(vf_flow_job *j, double least)
{
    if (least == INFINITY)
        return false;
    vf_grow(j, VF_GROW_BOLDLY);
    /* Chance gives a star about 10 for each of its droplets. */
    const bool surely_good = least < (j->t->config.dim == 2 ? 5e4 : 5e8);
    if (!j->own.trusts_nearest && !surely_good && 5 * j->settled < 2 * j->weight) {
        vf_open_courses(j);
        return false;
    }
    const double step = cost_step(j);
    double bound = least * step;
    for (int tier = 1; tier < 3 && j->rounds_left > 0; tier++) {
        bound *= step * step * (tier == 2 ? step : 1);
        if (propose_seeds(j, bound).count > 0 && vf_settle_proposals(j))
            vf_grow(j, VF_GROW_INTO_GAPS);
    }
    return true;
}

static bool plant_and_grow(vf_flow_job *j, double least)
{
    plant_seeds(j, least);
    return grow_from_seeds(j, least);
}

/* In a near-crystal, growth from a chance seed runs on as if it were right. So unless most
 * droplets' own probes bear the near seeds out, far ones that are much better go first. */
bool vf_grow_from_best_seeds(vf_flow_job *j)
{
    const int64_t rounds = j->rounds_left;
    const double near = probe(j);
    plant_seeds(j, near);
    if (j->own.trusts_nearest || 2 * j->settled > j->weight ||
        near <= LEAST_FAR_COST * cost_step(j))
        return grow_from_seeds(j, near) || j->own.trusts_nearest;
    vf_open_courses(j);
    j->rounds_left = rounds;
    swap_probes(j);
    const double far = probe(j);
    const bool far_first = far * cost_step(j) < near;
    if (!far_first)
        take_other_probes(j);
    if (plant_and_grow(j, far_first ? far : near))
        return true;
    take_other_probes(j);
    return plant_and_grow(j, far_first ? near : far);
}
