/* One round of matching by the flow. */
#include "rounds.h"

vf_flow_sums vf_take_flow_sums(vf_flow_job *j)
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

const void *vf_spread(vf_tracker *t, const vf_state *state, const vf_buffer *own, size_t size,
                      vf_buffer *held)
{
    return vf_is_split(t) ? vf_send(&t->router, &state->spread, own->data, size, held) : own->data;
}

void vf_look_at(vf_flow_job *j, vf_state *state)
{
    vf_tracker *t = j->t;
    const bool past = state == t->past;
    if (state->search.bins.crowded)
        vf_build_tree(t, state);
    *(past ? &j->held.past : &j->held.now) = state->search;
    j->held.now_indices = t->now->buffers.held_indices.data;
    if (!t->of_points)
        *(past ? &j->held.past_sizes : &j->held.now_sizes) =
            vf_spread(t, state, &state->buffers.sizes, sizeof(int64_t), &t->track.held_sizes[past]);
}

static void hold_books(vf_flow_job *j)
{
    vf_tracker *t = j->t;
    vf_track_buffers *b = &t->track;
    vf_defer_swaps(&t->ranks);
    j->held.courses = vf_spread(t, t->past, &b->courses, sizeof(vf_course), &b->held_courses);
    j->held.now_fates =
        vf_spread(t, t->now, &t->now->buffers.fates, sizeof(vf_fate), &b->held_fates);
    vf_finish_swaps(&t->ranks);
    vf_forget_reach(t);
}

/* Whether a kernel has to run again, with wider bands round the frame that it searched. */
static bool reached_too_far(vf_flow_job *j, vf_state *searched)
{
    double reach;
    if (!vf_widen_bands(j->t, searched, &reach))
        return false;
    vf_look_at(j, searched);
    j->latest = NULL;
    return true;
}

void vf_list_unsettled(vf_flow_job *j)
{
    vf_tracker *t = j->t;
    vf_track_buffers *b = &t->track;
    vf_flow_args *a = &j->held;
    do {
        const int64_t held = t->past->held.bound;
        hold_books(j);
        a->neighbours = VF_RESERVE(t->device, &b->neighbours, uint64_t,
                                   held * VF_FLOW_NEIGHBOURS(t->config.dim));
        a->listed = VF_RESERVE(t->device, &b->listed, uint32_t, held);
        a->listed_count = VF_RESERVE(t->device, &b->listed_count, uint32_t, 1);
        vf_fill(t->device, a->listed_count, 0, sizeof *a->listed_count);
        vf_find_flow_neighbours(t->device, a, t->past->held);
    } while (reached_too_far(j, t->past));
    j->listed = vf_up_to(vf_read_count(t->device, a->listed_count));
}

static void clear_proposals(vf_flow_job *j)
{
    vf_tracker *t = j->t;
    vf_track_buffers *b = &t->track;
    vf_flow_args *a = &j->held;
    const int64_t held = t->past->held.bound;
    a->proposals =
        VF_RESERVE(t->device, vf_is_split(t) ? &b->held_proposals : &b->proposals, vf_course, held);
    a->grounds = VF_RESERVE(t->device, &b->grounds, vf_grounds, held);
    vf_fill(t->device, a->proposals, 0, (size_t)held * sizeof *a->proposals);
    vf_fill(t->device, a->grounds, 0, (size_t)j->listed.bound * sizeof *a->grounds);
}

void vf_propose(vf_flow_job *j, vf_flow_kernel *kernel)
{
    vf_tracker *t = j->t;
    do {
        hold_books(j);
        if (kernel != j->latest)
            clear_proposals(j);
        j->latest = kernel;
        kernel(t->device, &j->held, j->listed);
    } while (reached_too_far(j, t->now));
    if (vf_is_split(t))
        vf_answer(&t->router, &t->past->spread, j->held.proposals, sizeof(vf_course),
                  &t->track.proposals);
    j->own.proposals = t->track.proposals.data;
}

void vf_post_letters(vf_flow_job *j, vf_post what)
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

bool vf_settle_proposals(vf_flow_job *j)
{
    vf_post_letters(j, VF_POST_CLAIMS);
    j->own.letters = vf_reply(j->t, j->own.letters);
    vf_settle_courses(j->t->device, &j->own, j->t->past->own);
    const uint64_t count = vf_take_flow_sums(j).count;
    j->settled += count;
    return count > 0;
}
