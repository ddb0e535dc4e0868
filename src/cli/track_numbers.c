/* Numbers the tracks and events of stretches that were tracked side by side. */
#include "cli/track_numbers.h"

#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <stdlib.h>
#include <string.h>

enum { FRAMES, DROPLETS, CHANGES = 1 + VF_TABLE_CHANGES, EVENTS, LINEAGE };

typedef struct {
    int table;
    const char *name;
} column_name;

static const column_name event_columns[] = {
    {CHANGES, "event"}, {EVENTS, "event"}, {LINEAGE, "event"}, {0}};
static const column_name track_columns[] = {{FRAMES, "tracks"}, {DROPLETS, "track"},
                                            {EVENTS, "track"},  {LINEAGE, "parent"},
                                            {LINEAGE, "child"}, {0}};

static vf_status reserve(track_list *list, int64_t count)
{
    if (list->tracks && count <= list->capacity)
        return VF_OK;
    int64_t *tracks = reallocarray(list->tracks, (size_t)count + 1, sizeof *tracks);
    if (!tracks)
        return vf_out_of_memory();
    *list = (track_list){tracks, count};
    return VF_OK;
}

/* Gives every rank of the group the tracks of all droplets in the latest frame. */
static vf_status collect_tracks(track_job *job, track_list *list)
{
    vf_table droplets = {0};
    int64_t first = 0;
    TRY(vf_agree(&job->group, vf_tracker_table(job->tracker, VF_TABLE_DROPLETS, &droplets)));
    int64_t total = droplets.rows;
    TRY(vf_sum_over_ranks(&job->group, &total, 1, &first));
    TRY(vf_agree(&job->group, reserve(list, total)));
    if (total == 0 || !list->tracks)
        return VF_OK;
    memset(list->tracks, 0, (size_t)total * sizeof *list->tracks);
    memcpy(list->tracks + first, vf_table_column(&droplets, "track"),
           (size_t)droplets.rows * sizeof *list->tracks);
    return vf_sum_over_ranks(&job->group, list->tracks, (int)total, NULL);
}

vf_status track_numbers_open(track_job *job, track_numbers *numbers)
{
    *numbers = (track_numbers){
        .job = job,
        .totals = calloc((size_t)track_groups(job) + 1, sizeof *numbers->totals),
        .offsets = calloc(2 * ((size_t)job->exchange->size + 1), sizeof *numbers->offsets)};
    TRY(vf_agree(job->exchange, numbers->totals && numbers->offsets ? VF_OK : vf_out_of_memory()));
    const bool goes_on = vf_run_writer_frames(job->writer) > 0 && !job->feed->has_ids;
    return vf_agree(job->exchange, goes_on ? collect_tracks(job, &numbers->before) : VF_OK);
}

void track_numbers_close(track_numbers *numbers)
{
    free(numbers->totals);
    free(numbers->offsets);
    free(numbers->before.tracks);
    free(numbers->last.tracks);
    free(numbers->received.tracks);
}

vf_status track_numbers_begin(track_job *job, int64_t first, int64_t *droplets_before)
{
    track_frame step = {0};
    TRY(track_step(job, first - 1, &step));
    const vf_table *droplets = &step.tables[VF_TABLE_DROPLETS];
    *droplets_before = step.frame.droplets;
    if (job->feed->has_ids)
        return vf_tracker_resume(job->tracker,
                                 &(vf_progress){first, 0, 0, vf_table_column(droplets, "id")});

    const int32_t *indices = vf_table_column(droplets, "index");
    int64_t *tracks = calloc((size_t)droplets->rows + 1, sizeof *tracks);
    for (int64_t row = 0; tracks && row < droplets->rows; row++)
        tracks[row] = indices[row];
    vf_status status = vf_agree(&job->group, tracks ? VF_OK : vf_out_of_memory());
    if (status == VF_OK)
        status =
            vf_tracker_resume(job->tracker, &(vf_progress){first, 0, *droplets_before, tracks});
    free(tracks);
    return status;
}

vf_status track_numbers_note_last(track_numbers *numbers)
{
    if (!numbers->job->feed->has_ids)
        TRY(collect_tracks(numbers->job, &numbers->last));
    numbers->has_last = true;
    return VF_OK;
}

void track_numbers_list_run(track_numbers *numbers)
{
    const cli_tally *tally = &numbers->job->tally;
    numbers->totals[0] = (track_totals){tally->last_droplets, tally->sum.tracks, tally->sum.events};
    numbers->stretches = 0;
}

int64_t track_numbers_shift(const track_numbers *numbers, int stretch)
{
    const track_totals *before = &numbers->totals[stretch];
    return numbers->job->feed->has_ids ? 0 : before->tracks - before->droplets;
}

bool track_numbers_list(track_numbers *numbers, int64_t droplets_before, int64_t events,
                        const vf_frame *last)
{
    const int stretch = numbers->stretches++;
    track_totals *before = &numbers->totals[stretch];
    before[1] = (track_totals){last->droplets, last->tracks + track_numbers_shift(numbers, stretch),
                               before->events + events};
    return droplets_before == before->droplets;
}

static void point_at(int64_t *offsets, const track_job *job, int group, int64_t count)
{
    const int peer = group * job->group.size + job->group.rank;
    for (int rank = 0; rank <= job->exchange->size; rank++)
        offsets[rank] = group >= 0 && rank > peer ? count * (int64_t)sizeof(int64_t) : 0;
}

/* Sends `last` to one group, and takes another's as `received`. -1 stands for none. */
static vf_status pass_last(track_numbers *numbers, int to, int from)
{
    const track_job *job = numbers->job;
    const vf_exchange *world = job->exchange;
    int64_t *sent = numbers->offsets, *received = sent + world->size + 1;
    point_at(sent, job, to, to < 0 ? 0 : numbers->totals[track_own_group(job) + 1].droplets);
    point_at(received, job, from, numbers->totals[from + 1].droplets);
    return world->swap(world->state,
                       &(vf_swap){numbers->last.tracks, sent, numbers->received.tracks, received,
                                  .memory = VF_MEMORY_HOST});
}

/* A negative track stands for that of the droplet with the complement as its index. */
static void look_up(int64_t *tracks, int64_t count, const int64_t *earlier)
{
    for (int64_t i = 0; i < count; i++)
        tracks[i] = tracks[i] < 0 ? earlier[~tracks[i]] : tracks[i];
}

/* Each step doubles the number of stretches through which the last frame's tracks are traced. */
static vf_status trace_last_tracks(track_numbers *numbers, int own)
{
    const int stretches = numbers->stretches;
    const bool listed = own < stretches;
    const int64_t count = listed ? numbers->totals[own + 1].droplets : 0;
    int64_t *last = numbers->last.tracks;
    for (int64_t i = 0; i < count; i++)
        last[i] = !numbers->has_last ? 0 /* after a failure none is needed */
                  : last[i] < numbers->totals[own].droplets
                      ? ~last[i]
                      : last[i] + track_numbers_shift(numbers, own);
    if (own == 0)
        look_up(last, count, numbers->before.tracks);
    for (int step = 1; step < stretches; step *= 2) {
        const int from = listed && own >= step ? own - step : -1;
        TRY(pass_last(numbers, own + step < stretches ? own + step : -1, from));
        if (from >= 0)
            look_up(last, count, numbers->received.tracks);
    }
    /* The first group goes on from the last one in the next round. */
    return pass_last(numbers, listed ? (own + 1) % stretches : -1,
                     listed ? (own + stretches - 1) % stretches : -1);
}

static void renumber(vf_held_part *part, const column_name *columns, const int64_t *old,
                     int64_t old_count, int64_t shift)
{
    for (; columns->name; columns++) {
        int64_t rows = 0, *values = vf_held_loose(part, columns->table, columns->name, &rows);
        for (int64_t row = 0; row < rows; row++)
            if (values[row] >= 0)
                values[row] = values[row] < old_count ? old[values[row]] : values[row] + shift;
    }
}

static vf_status make_room(track_numbers *numbers)
{
    int64_t most = 0;
    for (int stretch = 1; stretch <= numbers->stretches; stretch++)
        most = vf_most(most, numbers->totals[stretch].droplets);
    TRY(reserve(&numbers->last, most));
    return reserve(&numbers->received, most);
}

vf_status track_numbers_settle(track_numbers *numbers)
{
    const track_job *job = numbers->job;
    const int own = track_own_group(job);
    const bool listed = own < numbers->stretches;
    vf_held_part *part = vf_run_writer_held(job->writer);
    if (listed)
        renumber(part, event_columns, NULL, 0, numbers->totals[own].events);
    if (job->feed->has_ids)
        return VF_OK;
    TRY(vf_agree(job->exchange, make_room(numbers)));
    TRY(trace_last_tracks(numbers, own));
    const track_list before = own == 0 ? numbers->before : numbers->received;
    if (listed)
        renumber(part, track_columns, before.tracks, numbers->totals[own].droplets,
                 track_numbers_shift(numbers, own));
    if (own == 0) {
        numbers->before = numbers->received;
        numbers->received = before;
    }
    numbers->has_last = false;
    return VF_OK;
}
