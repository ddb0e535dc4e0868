/* Gives each droplet its first choice in the other frame: the nearest, or the one with its id. */
#include "tracker.h"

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
        a.askers_ids =
            vf_send(&t->router, &t->route, a.askers_ids, sizeof(uint64_t), &t->buffers.given_ids);
        a.askers.at = vf_send(&t->router, &t->route, a.askers.at,
                              (size_t)t->config.dim * sizeof(double), &t->buffers.given);
        vf_finish_swaps(&t->ranks);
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
    (t->has_ids ? choose_by_id : choose_nearest)(t, t->now, t->past);
    (t->has_ids ? choose_by_id : choose_nearest)(t, t->past, t->now);
}
