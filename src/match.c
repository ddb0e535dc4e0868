/* Pairs the droplets of Past and Now, and carries tracks on. */
#include "tracker.h"

vf_droplets vf_droplets_of(const vf_state *state)
{
    return (vf_droplets){.directory = state->ghosts.directory,
                         .choices = state->buffers.choices.data,
                         .fates = state->buffers.fates.data,
                         .tracks = state->buffers.tracks.data,
                         .stars = state->graph.stars.data,
                         .centres = state->buffers.centres.data};
}

static void choose_nearest(vf_tracker *t, vf_state *askers, vf_state *other)
{
    vf_device *device = t->device;
    vf_buffer *choices = vf_is_split(t) ? &t->buffers.held_choices : &askers->buffers.choices;
    vf_choose_args a = {.other_count = vf_is_split(t) ? vf_up_to(other->total) : other->own,
                        .askers = askers->search.bins.cloud,
                        .askers_slab = askers->search.slab,
                        .max_move = t->config.max_move,
                        .choices = VF_RESERVE(device, choices, vf_choice, askers->held.bound),
                        .counts = t->now->counts,
                        .hard = askers == t->now ? VF_HARD_NOW : VF_HARD_PAST};
    for (double reach;;) {
        a.other = other->search;
        a.other_indices = other->buffers.held_indices.data;
        vf_forget_reach(t);
        (t->config.dim == 2 ? vf_choose_by_bins2 : vf_choose_by_bins3)(device, &a, askers->held);
        if (vf_settle(&t->tallies, a.hard).bound > 0) {
            vf_build_tree(t, other);
            a.other = other->search;
            vf_choose_by_tree(device, &a, askers->held);
        }
        if (!vf_widen_bands(t, other, &reach))
            break;
        vf_clear_tally(&t->tallies, a.hard);
        vf_hold_points(t, other);
        vf_build_bins(t, other);
    }
    if (vf_is_split(t))
        vf_answer(&t->router, &askers->spread, a.choices, sizeof(vf_choice),
                  &askers->buffers.choices);
}

static void choose_by_id(vf_tracker *t, vf_state *askers, const vf_state *other)
{
    vf_choose_args a = {.other = other->search,
                        .other_count = other->own,
                        .askers = {.at = askers->buffers.centres.data},
                        .askers_ids = askers->buffers.ids.data,
                        .other_ids = other->buffers.ids.data,
                        .askers_space = askers->search.space,
                        .change = vf_change_of_basis(&askers->search.space, &other->search.space),
                        .other_first = (uint32_t)other->first};
    a.other.points = other->buffers.centres.data;
    int64_t count = askers->own.bound;
    vf_buffer *choices = &askers->buffers.choices;
    if (vf_is_split(t)) {
        vf_plan_by_key(&t->router, a.askers_ids, sizeof(uint64_t), count, other->id_splitters,
                       &t->route);
        a.askers_ids =
            vf_send(&t->router, &t->route, a.askers_ids, sizeof(uint64_t), &t->buffers.given_ids);
        a.askers.at = vf_send(&t->router, &t->route, a.askers.at,
                              (size_t)t->config.dim * sizeof(double), &t->buffers.given);
        count = t->route.received;
        choices = &t->buffers.held_choices;
    }
    a.choices = VF_RESERVE(t->device, choices, vf_choice, count);
    vf_choose_by_id(t->device, &a, vf_up_to(count));
    if (vf_is_split(t))
        vf_answer(&t->router, &t->route, a.choices, sizeof(vf_choice), &askers->buffers.choices);
}

static vf_mentions chosen_by(const vf_state *state)
{
    return (vf_mentions){state->buffers.choices.data, offsetof(vf_choice, index), sizeof(vf_choice),
                         state->own.bound};
}

/* Past's ghosts include its neighbours, which the diff needs. */
static void fetch_chosen(vf_tracker *t)
{
    vf_router *router = &t->router;
    vf_state *past = t->past, *now = t->now;
    const vf_mentions of_past[] = {chosen_by(now),
                                   VF_LINK_MENTIONS(past->graph.links.data, past->link_ends.bound)};
    const vf_mentions of_now = chosen_by(past);
    vf_plan_ghosts(router, past->ends, of_past, 2, &past->ghosts);
    vf_plan_ghosts(router, now->ends, &of_now, 1, &now->ghosts);
    vf_fetch(router, &past->ghosts, &past->buffers.choices, sizeof(vf_choice));
    vf_fetch(router, &past->ghosts, &past->buffers.tracks, sizeof(int64_t));
    vf_fetch(router, &past->ghosts, &past->graph.stars, sizeof(vf_star));
    vf_fetch(router, &now->ghosts, &now->buffers.choices, sizeof(vf_choice));
}

static void pair_frames(vf_tracker *t, vf_pair_args *a)
{
    vf_device *device = t->device;
    vf_state *past = t->past, *now = t->now;
    if (t->has_ids) {
        choose_by_id(t, now, past);
        choose_by_id(t, past, now);
    } else {
        choose_nearest(t, now, past);
        choose_nearest(t, past, now);
    }
    fetch_chosen(t);
    (void)VF_RESERVE(device, &past->buffers.fates, vf_fate, past->own.bound);
    (void)VF_RESERVE(device, &now->buffers.fates, vf_fate, now->own.bound);
    a->lone = VF_RESERVE(device, &t->buffers.lone, uint32_t, past->own.bound + now->own.bound);
    if (t->has_ids)
        a->settled = VF_RESERVE(device, &t->buffers.settled, uint8_t, past->own.bound);
    a->new_before = VF_RESERVE(device, &t->buffers.new_before, uint32_t, now->own.bound);
    for (int side = 0; side < 2; side++) {
        a->own_is_past = side == 0;
        a->own = vf_droplets_of(a->own_is_past ? past : now);
        a->other = vf_droplets_of(a->own_is_past ? now : past);
        vf_pair_droplets(device, a, a->own_is_past ? past->own : now->own);
    }
    vf_scan(device, a->new_before, now->own, &now->counts->new_tracks);
    if (!vf_is_split(t))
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
