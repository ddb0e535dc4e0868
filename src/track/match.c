/* Pairs the droplets of Past and Now, and carries tracks on. */
#include "side.h"
#include "tracker.h"

vf_droplets vf_droplets_of(const vf_state *state)
{
    return (vf_droplets){.directory = state->ghosts.directory,
                         .choices = state->buffers.choices.data,
                         .fates = state->buffers.fates.data,
                         .tracks = state->buffers.tracks.data,
                         .stars = state->graph.stars.data,
                         .centres = state->buffers.centres.data,
                         .sizes = state->buffers.sizes.data};
}

static vf_mentions chosen_by(const vf_state *state)
{
    return (vf_mentions){state->buffers.choices.data, offsetof(vf_choice, index), sizeof(vf_choice),
                         state->own.bound};
}

static vf_mentions partners_of(const vf_state *state)
{
    return (vf_mentions){state->buffers.fates.data, offsetof(vf_fate, partner), sizeof(vf_fate),
                         state->own.bound};
}

/* Past's ghosts include its neighbours, which the diff needs. */
static void plan_past_ghosts(vf_tracker *t, vf_mentions partners)
{
    vf_state *past = t->past;
    const vf_mentions of_past[] = {partners,
                                   VF_LINK_MENTIONS(past->graph.links.data, past->link_ends.bound),
                                   VF_LINK_MENTIONS(past->cells.links.data, past->cell_link_ends)};
    vf_plan_ghosts(&t->router, past->ends, of_past, past->cell_link_ends > 0 ? 3 : 2,
                   &past->ghosts);
}

static void fetch_chosen(vf_tracker *t, bool with_sizes)
{
    const vf_mentions of_now = chosen_by(t->past);
    vf_defer_swaps(&t->ranks);
    plan_past_ghosts(t, chosen_by(t->now));
    vf_plan_ghosts(&t->router, t->now->ends, &of_now, 1, &t->now->ghosts);
    vf_finish_swaps(&t->ranks);
    vf_defer_swaps(&t->ranks);
    for (vf_state *state = t->states; state < t->states + 2; state++) {
        vf_fetch(&t->router, &state->ghosts, &state->buffers.choices, sizeof(vf_choice));
        if (with_sizes)
            vf_fetch(&t->router, &state->ghosts, &state->buffers.sizes, sizeof(int64_t));
    }
    vf_finish_swaps(&t->ranks);
}

void vf_face(const vf_tracker *t, vf_pair_args *a, bool own_is_past)
{
    a->own_is_past = own_is_past;
    a->own = vf_droplets_of(own_is_past ? t->past : t->now);
    a->other = vf_droplets_of(own_is_past ? t->now : t->past);
}

static void run_on_both(vf_tracker *t, void (*kernel)(vf_device *, const vf_pair_args *, vf_range),
                        vf_pair_args *a)
{
    vf_face(t, a, true);
    kernel(t->device, a, t->past->own);
    vf_face(t, a, false);
    kernel(t->device, a, t->now->own);
}

static void pair_first_choices(vf_tracker *t, vf_pair_args *a)
{
    vf_device *device = t->device;
    vf_state *past = t->past, *now = t->now;
    a->seeks_doubts = !t->has_ids && t->config.matching == VF_MATCH_FLOW;
    a->dim = t->config.dim;
    for (int k = 0; k < a->dim; k++)
        a->widths[k] = (past->high[k] - past->low[k]) * past->search.space.spacing[k];
    a->past_total = vf_is_split(t) ? vf_up_to(past->total) : past->own;
    const vf_graph *cells = past->cells.offsets.data ? &past->cells : &past->graph;
    a->past_offsets = cells->offsets.data;
    a->past_links = cells->links.data;
    vf_choose_partners(t);
    fetch_chosen(t, a->seeks_doubts && !t->of_points);
    (void)VF_RESERVE(device, &past->buffers.fates, vf_fate, past->own.bound);
    (void)VF_RESERVE(device, &now->buffers.fates, vf_fate, now->own.bound);
    a->lone = VF_RESERVE(device, &t->buffers.lone, uint32_t, past->own.bound + now->own.bound);
    if (t->has_ids)
        a->settled = VF_RESERVE(device, &t->buffers.settled, uint8_t, past->own.bound);
    a->new_before = VF_RESERVE(device, &t->buffers.new_before, uint32_t, now->own.bound);
    run_on_both(t, vf_pair_droplets, a);
}

static void enlist_again(vf_tracker *t, vf_pair_args *a)
{
    vf_clear_tally(&t->tallies, VF_LONE);
    run_on_both(t, vf_enlist_again, a);
}

static void pair_frames(vf_tracker *t, vf_pair_args *a)
{
    vf_device *device = t->device;
    vf_state *past = t->past, *now = t->now;
    const bool needs_tree = t->tallies.room[VF_HARD_NOW] || t->tallies.room[VF_HARD_PAST];
    if (!needs_tree)
        vf_change_sides(device);
    pair_first_choices(t, a);
    if (!needs_tree)
        vf_change_sides(device);
    vf_rejoin(device);
    const vf_flow_outcome flow =
        a->seeks_doubts && !device->recording ? vf_follow_flow(t, a) : VF_NEAREST_STANDS;
    if (flow != VF_NEAREST_STANDS)
        enlist_again(t, a);
    t->has_kin = false;
    const bool traced = flow != VF_FLOW_UNKNOWN && vf_trace_lineage(t, flow == VF_FLOW_FOLLOWED);
    if (t->has_kin)
        enlist_again(t, a);
    if (flow != VF_NEAREST_STANDS || traced)
        plan_past_ghosts(t, partners_of(now));
    vf_defer_swaps(&t->ranks);
    vf_fetch(&t->router, &past->ghosts, &past->buffers.tracks, sizeof(int64_t));
    vf_fetch(&t->router, &past->ghosts, &past->graph.stars, sizeof(vf_star));
    vf_fetch(&t->router, &past->ghosts, &past->buffers.fates, sizeof(vf_fate)); /* for the diff */
    vf_finish_swaps(&t->ranks);
    vf_face(t, a, false);
    if (!device->recording || vf_settle(&t->tallies, VF_LONE).bound > 0)
        vf_scan(device, a->new_before, now->own, &now->counts->new_tracks);
    /* Lineage that could be traced, and was not, has found every droplet matched on every rank. */
    if (!vf_is_split(t) || (!t->of_points && flow != VF_FLOW_UNKNOWN && !traced))
        return;
    const uint32_t mine = vf_read_count(device, &now->counts->new_tracks);
    const uint32_t *all = vf_gather(&t->ranks, &mine, sizeof mine);
    for (int r = 0; all && r < t->ranks.size; r++) {
        a->new_on_earlier_ranks += r < t->ranks.rank ? all[r] : 0;
        a->new_on_other_ranks += r != t->ranks.rank ? all[r] : 0;
    }
}

void vf_match_droplets(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    (void)VF_RESERVE(device, &now->buffers.tracks, int64_t, now->own.bound);
    vf_pair_args a = {.counts = now->counts,
                      .past_counts = t->past->counts,
                      .bordering =
                          VF_RESERVE(device, &t->buffers.bordering, uint32_t, now->own.bound),
                      .ids = t->has_ids ? now->buffers.ids.data : NULL};
    if (t->frames > 0) {
        pair_frames(t, &a);
    } else {
        a.own = vf_droplets_of(now);
        a.own.directory.first = (uint32_t)now->first;
        a.own.fates = NULL;
        a.new_on_other_ranks = now->total - now->own.bound;
    }
    vf_number_tracks(device, &a, now->own);
    vf_count_tracks(device, &a, vf_up_to(1));
}
