/* Gives each droplet its first choice in the other frame: the nearest, or the one with its id. */
#include "slabs.h"

static vf_tally hard_tally(const vf_tracker *t, const vf_state *askers)
{
    return askers == t->now ? VF_HARD_NOW : VF_HARD_PAST;
}

static void find_nearest(vf_tracker *t, const vf_state *askers, vf_state *other, vf_choice *choices)
{
    vf_device *device = t->device;
    vf_choose_args a = {.other = other->search,
                        .other_indices = other->buffers.held_indices.data,
                        .other_count = vf_is_split(t) ? vf_up_to(other->total) : other->own,
                        .askers = askers->search.bins.cloud,
                        .askers_slab = askers->search.slab,
                        .max_move = t->config.max_move,
                        .choices = choices,
                        .counts = t->now->counts,
                        .hard = hard_tally(t, askers)};
    (t->config.dim == 2 ? vf_choose_by_bins2 : vf_choose_by_bins3)(device, &a, askers->held);
    if (vf_settle(&t->tallies, a.hard).bound > 0) {
        vf_build_tree(t, other);
        a.other = other->search;
        vf_choose_by_tree(device, &a, askers->held);
    }
}

static void choose_nearest(vf_tracker *t, vf_state *askers, vf_state *other)
{
    find_nearest(t, askers, other,
                 VF_RESERVE(t->device, &askers->buffers.choices, vf_choice, askers->held.bound));
}

/* Both frames choose before the ranks talk, and their choices travel together. */
static void choose_nearest_on_slabs(vf_tracker *t)
{
    vf_state *states = t->states;
    vf_choice *choices[2];
    double bands[2], reach;
    do {
        choices[0] = VF_RESERVE(t->device, &t->buffers.held_choices, vf_choice,
                                states[0].held.bound + states[1].held.bound);
        choices[1] = t->device->status == VF_OK ? choices[0] + states[0].held.bound : NULL;
        for (int s = 0; s < 2; s++) {
            vf_clear_tally(&t->tallies, hard_tally(t, &states[s]));
            vf_forget_reach(t);
            find_nearest(t, &states[s], &states[!s], choices[s]);
            bands[!s] = vf_band_needed(t, &states[!s], &reach);
        }
    } while (vf_hold_with_bands(t, bands));
    vf_defer_swaps(&t->ranks);
    for (int s = 0; s < 2; s++)
        vf_answer(&t->router, &states[s].spread, choices[s], sizeof(vf_choice),
                  &states[s].buffers.choices);
    vf_finish_swaps(&t->ranks);
}

static void choose_by_id(vf_tracker *t, vf_state *askers, vf_state *other)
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
        vf_defer_swaps(&t->ranks);
        vf_send(&t->router, &t->route, a.askers_ids, sizeof(uint64_t), &t->buffers.given_ids);
        vf_send(&t->router, &t->route, a.askers.at, (size_t)t->config.dim * sizeof(double),
                &t->buffers.given);
        vf_finish_swaps(&t->ranks);
        a.askers_ids = t->buffers.given_ids.data;
        a.askers.at = t->buffers.given.data;
        count = t->route.received;
        choices = &t->buffers.held_choices;
    }
    a.choices = VF_RESERVE(t->device, choices, vf_choice, count);
    vf_choose_by_id(t->device, &a, vf_up_to(count));
    if (vf_is_split(t))
        vf_answer(&t->router, &t->route, a.choices, sizeof(vf_choice), &askers->buffers.choices);
}

void vf_choose_partners(vf_tracker *t)
{
    if (vf_is_split(t) && !t->has_ids) {
        choose_nearest_on_slabs(t);
        return;
    }
    (t->has_ids ? choose_by_id : choose_nearest)(t, t->now, t->past);
    (t->has_ids ? choose_by_id : choose_nearest)(t, t->past, t->now);
}
