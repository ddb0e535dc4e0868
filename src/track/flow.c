/* Matches by the flow where nearest centres are in doubt, and settles what stays unmatched. */
#include "seeds.h"

enum { FEW_DROPLETS = 24 };

/* Nearest centres stand where no doubt is near, unless doubts come in crowds. */
static void start_courses(vf_flow_job *j, bool sizes_disagree)
{
    enum { DROPLETS_PER_CROWD = 500 };
    vf_tracker *t = j->t;
    vf_device *device = t->device;
    vf_state *past = t->past, *now = t->now;
    vf_claim_args *a = &j->own;
    vf_fetch(&t->router, &now->ghosts, &now->buffers.centres,
             (size_t)t->config.dim * sizeof(double));
    vf_face(t, &a->pairs, true);
    a->doubts = VF_RESERVE(device, &t->track.doubts, uint32_t, past->own.bound);
    vf_mark_doubts(device, a, past->own);
    vf_fetch(&t->router, &past->ghosts, &t->track.doubts, sizeof *a->doubts);
    a->doubts = t->track.doubts.data;
    vf_count_crowded_doubts(device, a, past->own);
    a->trusts_nearest =
        vf_take_flow_sums(j).count * DROPLETS_PER_CROWD < (uint64_t)past->total && !sizes_disagree;
    a->courses = VF_RESERVE(device, &t->track.courses, vf_course, past->own.bound);
    a->claims = VF_RESERVE(device, &t->track.claims, uint32_t, now->own.bound);
    vf_open_courses(j);
    vf_add_weight(device, a, vf_up_to(a->trusts_nearest ? 0 : past->own.bound));
    j->weight = vf_take_flow_sums(j).count;
}

/* No two centres of the frames, or their nearest images, are farther apart. */
static double widest_way(const vf_tracker *t)
{
    const vf_space *space = &t->past->search.space;
    double sum = space->extent;
    for (int k = 0; k < space->dim; k++)
        sum += space->spacing[k] *
               (fmax(t->past->high[k], t->now->high[k]) - fmin(t->past->low[k], t->now->low[k]));
    return sum;
}

typedef struct {
    vf_signs signs;
    int64_t lone;
} omens;

static omens read_omens(vf_tracker *t)
{
    vf_counts counts;
    vf_download(t->device, &counts, t->now->counts, sizeof counts);
    const omens mine = {counts.signs, counts.tally[VF_LONE]};
    const omens *all = vf_gather(&t->ranks, &mine, sizeof mine);
    omens total = {0};
    for (int r = 0; all && r < t->ranks.size; r++) {
        total.signs.doubts |= all[r].signs.doubts;
        total.signs.asked += all[r].signs.asked;
        total.signs.distinct += all[r].signs.distinct;
        total.signs.alike += all[r].signs.alike;
        total.signs.unlike += all[r].signs.unlike;
        total.lone += all[r].lone;
    }
    return total;
}

/* Unrelated frames leave a quarter or more without a mutual nearest, and a crystal that has moved
 * too far still leaves some. A few droplets tell nothing. */
static bool is_mostly_still(const omens *seen, int64_t droplets)
{
    const int64_t share = vf_sizes_disagree(&seen->signs) ? 100 : 8;
    return droplets <= FEW_DROPLETS || seen->lone <= droplets / share + FEW_DROPLETS / 2;
}

static void match_open_droplets(vf_flow_job *j, bool mostly_still)
{
    if (j->own.trusts_nearest)
        vf_grow(j, VF_GROW_BOLDLY);
    j->own.gives_up = !vf_grow_from_best_seeds(j) && !mostly_still;
    if (j->own.gives_up)
        vf_open_courses(j);
    vf_grow(j, VF_GROW_INTO_GAPS);
    /* What growth had no rounds left for is no more likely to lie still than the rest. */
    if (mostly_still && j->rounds_left > 0 && vf_grow_once(j, VF_GROW_FROM_REST))
        vf_grow(j, VF_GROW_INTO_GAPS);
}

/* Past's ghosts are still those that Now's droplets chose. */
static void find_drifts(vf_flow_job *j)
{
    vf_tracker *t = j->t;
    vf_propose(j, vf_propose_drifts);
    vf_fetch(&t->router, &t->past->ghosts, &t->track.proposals, sizeof(vf_course));
    vf_drift_args a = {.past = t->past->search.space,
                       .now = t->now->search.space,
                       .change = j->held.change,
                       .past_directory = t->past->ghosts.directory,
                       .proposals = t->track.proposals.data};
    for (int past = 0; past < 2; past++) {
        const vf_range own = past ? t->past->own : t->now->own;
        a.choices = past ? NULL : t->now->buffers.choices.data;
        a.drifts = VF_RESERVE(t->device, &t->track.drifts[past], vf_drift, own.bound);
        vf_write_drifts(t->device, &a, own);
    }
}

vf_flow_outcome vf_follow_flow(vf_tracker *t, const vf_pair_args *pairs)
{
    vf_state *past = t->past, *now = t->now;
    const omens seen = read_omens(t);
    if (!vf_flow_is_needed(&seen.signs))
        return VF_NEAREST_STANDS;
    vf_flow_sums *sums = VF_RESERVE(t->device, &t->track.sums, vf_flow_sums, 0);
    vf_flow_job j = {.t = t,
                     .held = {.change = vf_change_of_basis(&past->search.space, &now->search.space),
                              .counts = now->counts,
                              .sums = sums,
                              .farthest = widest_way(t),
                              .max_move = t->config.max_move,
                              .small_group = now->total <= VF_FAR_CANDIDATES,
                              .sizes_tell = vf_sizes_tell(&seen.signs),
                              .mean_spacing = vf_mean_spacing(past, past->total)},
                     .own = {.pairs = *pairs, .space = now->search.space, .sums = sums},
                     .rounds_left = 256 + 4 * (int64_t)sqrt((double)past->total)};
    vf_fill(t->device, sums, 0, sizeof *sums);
    start_courses(&j, vf_sizes_disagree(&seen.signs));
    vf_look_at(&j, past);
    vf_look_at(&j, now);
    vf_list_unsettled(&j);
    match_open_droplets(&j, is_mostly_still(&seen, past->total + now->total));

    j.held.growth = VF_GROW_NO_MORE;
    vf_propose(&j, vf_propose_growth);
    vf_post_letters(&j, VF_POST_FIRST_DOUBT);
    vf_post_letters(&j, VF_POST_SECOND_DOUBT);
    vf_write_fates(t->device, &j.own, past->own);
    if (j.own.gives_up || j.own.trusts_nearest)
        return j.own.gives_up ? VF_FLOW_UNKNOWN : VF_NEAREST_MENDED;
    if (!t->of_points)
        find_drifts(&j);
    return VF_FLOW_FOLLOWED;
}
