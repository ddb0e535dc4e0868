/* Runs a frame through the stages: directly, or on one GPU as a recorded CUDA graph. */
#include "side.h"
#include "tracker.h"

/* A recording that leaves most of its room unused for this long is made anew. */
enum { PATIENCE = 8 };

void vf_end_stage(vf_tracker *t, vf_stage stage)
{
    if (t->config.time_stages && vf_running(t->device))
        t->device->backend->mark(t->device, (int)stage + 1);
}

void vf_clear_counts(vf_tracker *t)
{
    t->tallies.counts = t->now->counts;
    vf_fill(t->device, t->now->counts, 0, offsetof(vf_counts, nans));
}

/* Nothing reads the strands' droplets before the match, which rejoins the side. */
static void name_strands(vf_tracker *t)
{
    vf_branch(t->device);
    vf_change_sides(t->device);
    vf_name_strands(t);
    vf_change_sides(t->device);
}

/* The method, in two halves. `points` is NULL for a field, whose flags are in place. Returns false,
 * on all ranks alike, if there is no going on. */
static bool find_graph(vf_tracker *t, const vf_points *points)
{
    vf_clear_counts(t);
    if (points) {
        vf_end_stage(t, VF_STAGE_LABEL);
        vf_take_frame_of_points(t, points);
    } else {
        vf_find_droplets(t);
    }
    vf_number_droplets(t);
    if (t->device->status != VF_OK) /* the ranks have just met */
        return false;
    if (!points)
        name_strands(t);
    vf_end_stage(t, VF_STAGE_MEASURE);

    vf_link_droplets(t);
    vf_end_stage(t, VF_STAGE_LINK);
    return true;
}

static void compare_with_past(vf_tracker *t)
{
    vf_match_droplets(t);
    vf_end_stage(t, VF_STAGE_MATCH);

    vf_event_args changes;
    if (t->frames > 0)
        vf_diff_graphs(t, &changes);
    vf_end_stage(t, VF_STAGE_DIFF);
    if (t->frames > 0)
        vf_group_changes(t, &changes);
    vf_end_stage(t, VF_STAGE_EVENTS);
}

static void fetch_counts(vf_tracker *t)
{
    vf_copy(t->device, t->host_counts, t->now->counts, sizeof *t->host_counts);
}

static void run_stages(vf_tracker *t, const vf_points *points, bool whole)
{
    if (!find_graph(t, points))
        return;
    if (whole)
        compare_with_past(t);
    else
        vf_rejoin(t->device);
    fetch_counts(t);
}

static void forget_recording(vf_tracker *t, int which)
{
    if (t->recordings[which])
        t->device->gpu->forget(t->recordings[which]);
    t->recordings[which] = NULL;
}

void vf_forget_recordings(vf_tracker *t)
{
    forget_recording(t, 0);
    forget_recording(t, 1);
}

static vf_range on_device(const vf_tracker *t, const vf_state *state, vf_tally which)
{
    return (vf_range){t->tallies.room[which], &state->counts->tally[which]};
}

static void *record(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_state *past = t->past;
    const vf_range own = past->own, link_ends = past->link_ends;
    past->own = past->held = on_device(t, past, VF_DROPLETS);
    past->link_ends = on_device(t, past, VF_LINK_ENDS);

    device->recording = device->rehearsing = true;
    run_stages(t, NULL, t->records_whole);
    device->rehearsing = false;
    void *recording = NULL;
    if (device->status == VF_OK) {
        device->guards = (vf_guards){.stop = &t->now->counts->stop};
        device->gpu->begin_recording(device);
        run_stages(t, NULL, t->records_whole);
        recording = device->gpu->end_recording(device);
    }
    device->recording = false;
    device->guards = (vf_guards){0};
    past->own = past->held = own;
    past->link_ends = link_ends;
    return recording;
}

/* Whether the frame has work that waits for counts, which a recording leaves out. */
static bool is_eventful(const vf_counts *counts)
{
    return vf_flow_is_needed(&counts->signs) || counts->tally[VF_OVERLAPS] > 0;
}

/* Goes by the latest frame. Returns false if this one is to find its rooms anew. */
static bool plan_recording(vf_tracker *t)
{
    const vf_counts *counts = t->host_counts;
    /* An eventful frame is seldom alone, and recording anew after each would not pay. */
    t->wary_frames = t->has_kin || is_eventful(counts) ? PATIENCE : VF_MAX(t->wary_frames - 1, 0);
    if (t->records_whole != (t->wary_frames == 0))
        vf_forget_recordings(t);
    t->records_whole = t->wary_frames == 0;

    t->wasteful_frames = vf_rooms_are_wasteful(&t->tallies, counts) ? t->wasteful_frames + 1 : 0;
    if (t->wasteful_frames < PATIENCE && t->tallies.room[VF_CROWDED_CELLS] == 0)
        return true;
    memset(&t->tallies.room, 0, sizeof t->tallies.room);
    t->wasteful_frames = 0;
    return false;
}

/* Returns false if the frame has yet to be run directly. */
static bool replay(vf_tracker *t)
{
    vf_device *device = t->device;
    if (!device->is_gpu || vf_is_split(t) || t->never_recorded || t->frames < 2 ||
        device->status != VF_OK)
        return false;
    /* A failed frame may have left rooms and a plan for the bins that do not suit Past. */
    if (!t->has_results)
        return false;
    if (!plan_recording(t))
        return false;
    const int which = (int)(t->now - t->states);
    if (!t->recordings[which] || t->recorded_generation[which] != device->generation) {
        forget_recording(t, which);
        t->recordings[which] = record(t);
        t->recorded_generation[which] = device->generation;
    }
    /* A recording needs some memory to spare. The frame may still fit without. */
    if (device->status == VF_ERROR_MEMORY)
        device->status = VF_OK;
    if (!t->recordings[which])
        return false;
    device->gpu->replay(device, t->recordings[which]);
    vf_wait(device);
    const vf_counts *counts = t->host_counts;
    if (device->status != VF_OK || !vf_rooms_suffice(&t->tallies, counts) || is_eventful(counts))
        return false;
    /* What else the stages note on the host was kept from when they were recorded. */
    t->tallies.counts = t->now->counts;
    t->now->own = t->now->held = vf_up_to(counts->tally[VF_DROPLETS]);
    t->now->link_ends = vf_up_to(counts->tally[VF_LINK_ENDS]);
    t->now->total = t->now->own.bound;
    if (!t->records_whole) {
        compare_with_past(t);
        fetch_counts(t);
    }
    return true;
}

static void add_counts(const vf_counts *counts, vf_frame *frame)
{
    frame->droplets += counts->tally[VF_DROPLETS];
    frame->links += counts->tally[VF_LINK_ENDS];
    frame->lost += (int64_t)counts->lost;
    frame->gained += (int64_t)counts->changes - (int64_t)counts->lost;
    frame->percolating += (int64_t)counts->percolating;
    frame->events += counts->tally[VF_EVENTS];
    frame->nans += (int64_t)counts->nans;
    if (frame->coincident == 0 && counts->coincident > 0) {
        frame->coincident_pair[0] = (uint32_t)~counts->first_twins;
        frame->coincident_pair[1] = vf_link_droplet(~counts->first_twins);
    }
    frame->coincident += (int64_t)counts->coincident;
    for (int kind = 0; kind < VF_EVENT_KINDS; kind++)
        frame->events_of_kind[kind] += (int64_t)counts->events_of_kind[kind];
}

/* Sums the frame up over the ranks, and makes it Past. */
static vf_status finish(vf_tracker *t, vf_frame *out)
{
    vf_device *device = t->device;
    vf_frame frame = {.frame = t->earlier_frames + t->frames};
    vf_wait(device);
    if (device->status == VF_OK && t->host_counts->too_thin)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the tilted box is so thin that a cell spans over %d periods", VF_MAX_SHIFT);
    for (int stage = 0; t->config.time_stages && device->status == VF_OK && stage < VF_STAGES;
         stage++)
        frame.stage_ms[stage] = device->backend->between(device, stage, stage + 1);
    t->host_counts->nans = t->layers > 0 ? t->host_counts->nans + t->field.host_nans : 0;

    const vf_counts *all = vf_gather(&t->ranks, t->host_counts, sizeof *all);
    t->has_results = all != NULL;
    if (!all)
        return vf_leave(t->context);
    for (int r = 0; r < t->ranks.size; r++) {
        t->first_event = r == t->ranks.rank ? t->events + frame.events : t->first_event;
        add_counts(&all[r], &frame);
    }
    frame.links /= 2;
    frame.tracks = t->has_ids ? 0 : t->host_counts->tracks;
    if (out)
        *out = frame;
    t->events += frame.events;
    t->frames++;
    vf_state *finished = t->now;
    t->now = t->past;
    t->past = finished;
    return vf_leave(t->context);
}

static vf_device *begin(vf_tracker *t, bool of_points)
{
    vf_device *device = vf_enter(t->context);
    if (of_points != t->of_points)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "this tracker takes %s",
                       t->of_points ? "points, since its size is zero" : "fields, not points");
    if (t->put_status != VF_OK)
        VF_DEVICE_FAIL(device, t->put_status, "%s", t->put_message);
    t->put_status = VF_OK;
    t->samples.count = 0;
    t->samples.rows = 0;
    if (t->config.time_stages && device->status == VF_OK)
        device->backend->mark(device, 0);
    return device;
}

vf_status vf_tracker_step(vf_tracker *t, const vf_field *field, vf_frame *frame)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "a frame needs a tracker");
    if (begin(t, false)->status == VF_OK && field)
        vf_put_rows(t, field, false);
    vf_end_stage(t, VF_STAGE_FLAG);
    vf_close_rows(t);
    vf_reset_rows(t);
    if (vf_all_well(&t->ranks) && !replay(t)) {
        vf_forget_recordings(t);
        run_stages(t, NULL, true);
    }
    return finish(t, frame);
}

vf_status vf_tracker_step_points(vf_tracker *t, const vf_points *points, vf_frame *frame)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "a frame needs a tracker");
    vf_device *device = begin(t, true);
    if (!points)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the points are NULL");
    vf_end_stage(t, VF_STAGE_FLAG);
    if (vf_all_well(&t->ranks) && points)
        run_stages(t, points, true);
    return finish(t, frame);
}

vf_box vf_tracker_box(const vf_tracker *t)
{
    return t && t->frames > 0 ? vf_box_of(&t->past->search.space) : (vf_box){0};
}

vf_status vf_tracker_resume(vf_tracker *t, const vf_progress *progress)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "resuming needs a tracker");
    vf_device *device = vf_enter(t->context);
    vf_state *last = t->past;
    if (!t->has_results)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a tracker resumes right after a frame");
    else if (!progress || progress->frames < 1 || progress->events < 0 || progress->tracks < 0 ||
             (last->own.bound > 0 && !progress->last_tracks))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "resuming needs a run's totals and last tracks");
    if (vf_all_well(&t->ranks) && progress) {
        vf_transfer(device, last->buffers.tracks.data, progress->last_tracks,
                    (size_t)last->own.bound * sizeof *progress->last_tracks);
        vf_transfer(device, &last->counts->tracks, &progress->tracks, sizeof progress->tracks);
        t->earlier_frames = progress->frames - t->frames;
        t->events = progress->events;
        vf_all_well(&t->ranks);
    }
    return vf_leave(t->context);
}
