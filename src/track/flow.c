/* Matches by the flow where nearest centres are in doubt: finds seeds, and grows from them.
 *
 * The rank whose slab holds a droplet of Past proposes its match; the owners keep the books. */
#include "flow.h"
#include "tracker.h"

typedef struct {
    vf_tracker *t;
    vf_flow_args held;
    vf_claim_args own;
    int64_t rounds_left; /* each visits all droplets, so their number is bounded */
} job;

typedef void flow_kernel(vf_device *, const vf_flow_args *, vf_range);

/* Sums over the ranks, and clears them for the next kernel. All are 0 after a failure. */
static vf_flow_sums take_sums(job *j)
{
    vf_flow_sums mine, total = {0};
    vf_download(j->t->device, &mine, j->own.sums, sizeof mine);
    vf_fill(j->t->device, j->own.sums, 0, sizeof mine);
    const vf_flow_sums *all = vf_gather(&j->t->ranks, &mine, sizeof mine);
    for (int r = 0; all && r < j->t->ranks.size; r++) {
        total.count += all[r].count;
        total.mismatches += all[r].mismatches;
        total.best_seed = VF_MAX(total.best_seed, all[r].best_seed);
    }
    return total;
}

static const void *spread(vf_tracker *t, const vf_state *state, const vf_buffer *own, size_t size,
                          vf_buffer *held)
{
    return vf_is_split(t) ? vf_send(&t->router, &state->spread, own->data, size, held) : own->data;
}

static void look_at(job *j, vf_state *state)
{
    vf_tracker *t = j->t;
    const bool past = state == t->past;
    if (state->search.bins.crowded)
        vf_build_tree(t, state);
    *(past ? &j->held.past : &j->held.now) = state->search;
    j->held.now_indices = t->now->buffers.held_indices.data;
    if (!t->of_points)
        *(past ? &j->held.past_sizes : &j->held.now_sizes) =
            spread(t, state, &state->buffers.sizes, sizeof(int64_t), &t->track.held_sizes[past]);
}

/* Runs a kernel until the band of the frame that it searches is wide enough. */
static void run_on_slab(job *j, flow_kernel *kernel, vf_state *searched)
{
    vf_tracker *t = j->t;
    vf_track_buffers *b = &t->track;
    vf_flow_args *a = &j->held;
    for (double reach;; look_at(j, searched)) {
        const int64_t held = t->past->held.bound;
        a->courses = spread(t, t->past, &b->courses, sizeof(vf_course), &b->held_courses);
        a->now_fates = spread(t, t->now, &t->now->buffers.fates, sizeof(vf_fate), &b->held_fates);
        a->neighbours = VF_RESERVE(t->device, &b->neighbours, uint64_t,
                                   held * VF_FLOW_NEIGHBOURS(t->config.dim));
        a->proposals = VF_RESERVE(t->device, vf_is_split(t) ? &b->held_proposals : &b->proposals,
                                  vf_course, held);
        vf_forget_reach(t);
        kernel(t->device, a, t->past->held);
        if (!vf_widen_bands(t, searched, &reach))
            break;
        vf_hold_points(t, searched);
        vf_build_bins(t, searched);
    }
}

static void propose(job *j, flow_kernel *kernel)
{
    vf_tracker *t = j->t;
    run_on_slab(j, kernel, t->now);
    if (vf_is_split(t))
        vf_answer(&t->router, &t->past->spread, j->held.proposals, sizeof(vf_course),
                  &t->track.proposals);
    j->own.proposals = t->track.proposals.data;
}

static void post(job *j, vf_post what)
{
    vf_tracker *t = j->t;
    vf_claim_args *a = &j->own;
    a->post = what;
    a->letters = VF_RESERVE(t->device, &t->track.letters, vf_letter, t->past->own.bound);
    vf_write_letters(t->device, a, t->past->own);
    const vf_range delivered = vf_deliver(t, t->now, &a->letters, t->past->own);
    if (what == VF_POST_CLAIMS) {
        vf_fill(t->device, a->claims, 0, (size_t)t->now->own.bound * sizeof *a->claims);
        vf_count_claims(t->device, a, delivered);
    }
    vf_read_letters(t->device, a, delivered);
}

/* Returns true if any proposal has become a match. */
static bool settle(job *j)
{
    post(j, VF_POST_CLAIMS);
    j->own.letters = vf_reply(j->t, j->own.letters);
    vf_settle_courses(j->t->device, &j->own, j->t->past->own);
    return take_sums(j).count > 0;
}

static bool grow_once(job *j, vf_growth growth)
{
    j->held.growth = growth;
    propose(j, vf_propose_growth);
    return settle(j);
}

/* A less sure step is taken only when no surer one is left. */
static void grow(job *j, vf_growth least_sure)
{
    for (vf_growth growth = VF_GROW_SURELY; growth <= least_sure && j->rounds_left-- > 0;)
        growth = grow_once(j, growth) ? VF_GROW_SURELY : growth + 1;
}

static vf_flow_sums propose_seeds(job *j, double bound)
{
    j->held.seed_bound = bound;
    propose(j, vf_propose_seeds);
    return take_sums(j);
}

/* The best seeds go first, and tell how well sizes keep. Worse ones get what those cannot reach. */
static void grow_from_seeds(job *j)
{
    vf_tracker *t = j->t;
    vf_track_buffers *b = &t->track;
    propose(j, vf_probe_stars);
    const vf_buffer probes = b->proposals;
    b->proposals = b->probes;
    b->probes = probes;
    j->held.probes = spread(t, t->past, &b->probes, sizeof(vf_course), &b->held_probes);
    const uint64_t best = propose_seeds(j, 0).best_seed;
    if (!best)
        return;
    /* A third more, for each droplet of a star. */
    const double step = t->config.dim == 2 ? 8 : 48, least = vf_from_ordered_bits(~best);
    const double bounds[] = {least * step, least * step * step * step,
                             least * step * step * step * step * step * step};
    for (int tier = 0; tier < 3; tier++) {
        const vf_flow_sums seeds = propose_seeds(j, bounds[tier]);
        if (seeds.count == 0)
            continue;
        if (tier == 0)
            j->held.tolerance = fmax(4, 6 * (double)seeds.mismatches / 16 / (double)seeds.count);
        settle(j);
        grow(j, tier == 0 ? VF_GROW_BOLDLY : VF_GROW_INTO_GAPS);
    }
}

/* Nearest centres stand where no doubt is near, unless doubts come in crowds. */
static void start_courses(job *j, bool sizes_disagree)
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
        take_sums(j).count * DROPLETS_PER_CROWD < (uint64_t)past->total && !sizes_disagree;
    a->courses = VF_RESERVE(device, &t->track.courses, vf_course, past->own.bound);
    a->claims = VF_RESERVE(device, &t->track.claims, uint32_t, now->own.bound);
    vf_start_courses(device, a, past->own);
    vf_clear_fates(device, a, now->own);
    post(j, VF_POST_MATCHES);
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
        total.signs.alike += all[r].signs.alike;
        total.signs.unlike += all[r].signs.unlike;
        total.lone += all[r].lone;
    }
    return total;
}

bool vf_follow_flow(vf_tracker *t, const vf_pair_args *pairs)
{
    vf_state *past = t->past, *now = t->now;
    const omens seen = read_omens(t);
    if (!vf_flow_is_needed(&seen.signs))
        return false;
    vf_flow_sums *sums = VF_RESERVE(t->device, &t->track.sums, vf_flow_sums, 0);
    job j = {t,
             {.change = vf_change_of_basis(&past->search.space, &now->search.space),
              .counts = now->counts,
              .sums = sums,
              .farthest = widest_way(t),
              .max_move = t->config.max_move,
              .tolerance = VF_USUAL_TOLERANCE},
             {.pairs = *pairs, .space = now->search.space, .sums = sums},
             256 + 4 * (int64_t)sqrt((double)past->total)};
    vf_fill(t->device, sums, 0, sizeof *sums);
    start_courses(&j, vf_sizes_disagree(&seen.signs));
    look_at(&j, past);
    look_at(&j, now);
    run_on_slab(&j, vf_find_flow_neighbours, past);
    if (j.own.trusts_nearest)
        grow(&j, VF_GROW_BOLDLY);
    grow_from_seeds(&j);
    grow(&j, VF_GROW_INTO_GAPS);

    /* Unrelated frames leave a quarter or more without a mutual nearest. */
    const bool mostly_still = seen.lone <= (past->total + now->total) / 8 + 12;
    if (mostly_still && grow_once(&j, VF_GROW_FROM_REST))
        grow(&j, VF_GROW_INTO_GAPS);

    j.held.growth = VF_GROW_NO_MORE;
    propose(&j, vf_propose_growth);
    post(&j, VF_POST_FIRST_DOUBT);
    post(&j, VF_POST_SECOND_DOUBT);
    vf_write_fates(t->device, &j.own, past->own);
    return true;
}
