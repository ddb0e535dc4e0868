/* --split time. In each round, every group tracks a stretch of frames. The stretches are then
 * numbered, and added to the run in order up to the first that was broken off. So between rounds
 * the run is as it would be without groups, and rounds are short. */
#include "cli/messages.h"
#include "cli/stop.h"
#include "cli/track_numbers.h"
#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum {
    FIRST_STRETCH = 32,       /* frames, before any has been timed */
    MOST_GROWTH = 8,          /* of a stretch from one round to the next */
    GOOD_STRETCH = 32,        /* beside which the frame before it costs little */
    STRETCH_BYTES = 64 << 20, /* of a rank's rows; it is broken off at twice as many */
    MOST_RECORDS = 1 << 16    /* of a round, over all ranks, unless stretches would be too short */
};

static const double least_round_seconds = 0.25;

/* What a rank tells the others of a frame. */
typedef struct {
    vf_frame frame;
    int64_t rows[VF_RUN_TABLES];
    bool starts_files; /* which have this stamp */
    vf_file_stamp stamp;
} frame_record;

/* And of its stretch. */
typedef struct {
    int64_t frames;          /* that it has finished */
    int64_t droplets_before; /* in the frame before them */
    int64_t bytes;
    double seconds;
    bool failed;
} stretch_record;

typedef struct {
    track_job *job;
    int64_t first, end;         /* the frames of this round */
    int64_t length, longest;    /* of a stretch, in this round and in any */
    stretch_record *stretches;  /* of each rank */
    frame_record *own, *frames; /* `length` of this rank, and of each */
    track_numbers numbers;
} rounds;

static int64_t stretch_start(const rounds *self, int group)
{
    return vf_least(self->first + group * self->length, self->end);
}

static vf_status hold_frame(track_job *job, int64_t index, frame_record *record)
{
    track_frame step = {0};
    *record = (frame_record){0};
    record->starts_files = job->group.rank == 0 && track_stamp_files(job, index, &record->stamp);
    TRY(track_step_anew(job, index, &step));
    record->frame = step.frame;
    for (int table = 0; table < VF_RUN_TABLES; table++)
        record->rows[table] = step.rows[table].rows;
    return vf_agree(&job->group, vf_run_writer_hold(job->writer, index, step.rows));
}

/* Frames may turn out far slower or larger than those by which the round was planned. */
static vf_status must_break_off(track_job *job, const stretch_record *stretch, bool *must)
{
    const char *signal = NULL;
    int64_t over =
        stretch->seconds > track_round_seconds(job) || stretch->bytes > 2 * (int64_t)STRETCH_BYTES;
    TRY(cli_stop_signal(&job->group, &signal));
    TRY(vf_sum_over_ranks(&job->group, &over, 1, NULL));
    *must = signal || over;
    return VF_OK;
}

static vf_status track_stretch(rounds *self, stretch_record *stretch)
{
    track_job *job = self->job;
    const int group = track_own_group(job);
    const int64_t first = stretch_start(self, group), end = stretch_start(self, group + 1);
    const int64_t bytes_before = vf_held_bytes(vf_run_writer_held(job->writer));
    if (first == end)
        return VF_OK;
    if (first > 0)
        TRY(track_blame_frame(first - 1,
                              track_numbers_begin(job, first, &stretch->droplets_before)));
    const double started = omp_get_wtime();
    for (bool over = false; !over && first + stretch->frames < end;) {
        const int64_t index = first + stretch->frames;
        TRY(track_blame_frame(index, hold_frame(job, index, &self->own[stretch->frames])));
        stretch->frames++;
        stretch->seconds = omp_get_wtime() - started;
        stretch->bytes = vf_held_bytes(vf_run_writer_held(job->writer)) - bytes_before;
        TRY(must_break_off(job, stretch, &over));
    }
    return track_numbers_note_last(&self->numbers);
}

/* `records` is that of the group's first rank. */
static void add_frame(rounds *self, int group, const frame_record *records, int64_t track_shift)
{
    track_job *job = self->job;
    vf_row_share shares[VF_RUN_TABLES] = {0};
    for (int rank = 0; rank < job->group.size; rank++)
        for (int table = 0; table < VF_RUN_TABLES; table++) {
            const int64_t rows = records[rank * self->length].rows[table];
            if (group * job->group.size + rank == job->exchange->rank)
                shares[table] = (vf_row_share){shares[table].total, shares[table].total, rows};
            shares[table].total += rows;
        }
    vf_held_place(vf_run_writer_held(job->writer), shares);
    vf_frame frame = records->frame;
    frame.tracks += track_shift;
    cli_tally_add(&job->tally, &frame);
    if (records->starts_files && job->exchange->rank == 0)
        vf_stamps_add(&job->header.stamps, records->stamp, frame.frame);
}

static const stretch_record *stretch_of(const rounds *self, int group)
{
    return &self->stretches[(int64_t)group * self->job->group.size];
}

static const frame_record *frames_of(const rounds *self, int group)
{
    return &self->frames[self->length * group * self->job->group.size];
}

/* Lists the stretches that follow on from the run, and returns the group whose failure ends it, or
 * -1. A failure after a gap will be met again. */
static vf_status list_stretches(rounds *self, int *failed)
{
    const track_job *job = self->job;
    track_numbers_list_run(&self->numbers);
    *failed = -1;
    for (int group = 0; group < track_groups(job); group++) {
        const stretch_record *stretch = stretch_of(self, group);
        const frame_record *frames = frames_of(self, group);
        int64_t events = 0;
        for (int64_t frame = 0; frame < stretch->frames; frame++)
            events += frames[frame].frame.events;
        if (stretch->frames > 0 && !track_numbers_list(&self->numbers, stretch->droplets_before,
                                                       events, &frames[stretch->frames - 1].frame))
            return track_blame_frame(stretch_start(self, group) - 1,
                                     vf_fail(VF_ERROR_INPUT, "it changed while it was read"));
        *failed = stretch->failed ? group : -1;
        if (stretch->failed ||
            stretch_start(self, group) + stretch->frames < stretch_start(self, group + 1))
            break;
    }
    return VF_OK;
}

static vf_status run_round(rounds *self)
{
    track_job *job = self->job;
    const vf_exchange *world = job->exchange;
    stretch_record stretch = {0};
    const vf_status status = track_stretch(self, &stretch);
    stretch.failed = status != VF_OK;
    TRY(world->gather(world->state, &stretch, sizeof stretch, self->stretches));
    TRY(world->gather(world->state, self->own, self->length * sizeof *self->own, self->frames));

    int failed = -1;
    TRY(list_stretches(self, &failed));
    TRY(track_numbers_settle(&self->numbers));
    for (int group = 0; group < self->numbers.stretches; group++)
        for (int64_t frame = 0; frame < stretch_of(self, group)->frames; frame++)
            add_frame(self, group, frames_of(self, group) + frame,
                      track_numbers_shift(&self->numbers, group));
    TRY(vf_agree(world, track_own_group(job) == failed ? status : VF_OK));
    return vf_run_writer_settle(job->writer);
}

/* How long the next stretches may be, by the slowest and the largest of this round. */
static int64_t next_length(const rounds *self)
{
    double most = (double)vf_least(self->longest, MOST_GROWTH * self->length);
    for (int rank = 0; rank < self->job->exchange->size; rank++) {
        const stretch_record *stretch = &self->stretches[rank];
        if (stretch->frames == 0)
            continue;
        const double frames = (double)stretch->frames, each = stretch->seconds / frames;
        const double seconds = fmin(fmax(least_round_seconds, GOOD_STRETCH * each),
                                    track_round_seconds(self->job) / 2);
        most = fmin(most, fmin(seconds / each, STRETCH_BYTES / (double)stretch->bytes * frames));
    }
    return vf_most(1, (int64_t)most);
}

static int64_t divide_up(int64_t count, int64_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static vf_status run_rounds(rounds *self)
{
    track_job *job = self->job;
    const int64_t start = vf_run_writer_frames(job->writer), end = track_frame_count(job);
    const double guess = track_round_seconds(job) / 2 / job->feed->cpu_seconds * job->group.size;
    int64_t most = vf_most(1, (int64_t)fmin(FIRST_STRETCH, guess));
    cli_progress(job->exchange, 0, end - start);
    for (self->first = start; self->first < end; self->first = vf_run_writer_frames(job->writer)) {
        TRY(cli_stop_signal(job->exchange, &job->signal));
        if (job->signal)
            break;
        const int64_t each = divide_up(end - self->first, track_groups(job));
        self->length = divide_up(each, divide_up(each, most)); /* so the last is not short */
        self->end = vf_least(end, self->first + self->length * track_groups(job));
        TRY(run_round(self));
        most = next_length(self);
        cli_progress(job->exchange, vf_run_writer_frames(job->writer) - start, end - start);
    }
    return VF_OK;
}

vf_status track_in_rounds(track_job *job)
{
    if (job->signal || vf_run_writer_frames(job->writer) == track_frame_count(job))
        return VF_OK;
    const size_t ranks = (size_t)job->exchange->size;
    rounds self = {.job = job};
    self.longest =
        vf_least(VF_MOST_LOOSE_FRAMES, vf_most(GOOD_STRETCH, MOST_RECORDS / (int64_t)ranks));
    self.stretches = calloc(ranks, sizeof *self.stretches);
    self.own = calloc((size_t)self.longest, sizeof *self.own);
    self.frames = calloc((size_t)self.longest * ranks, sizeof *self.frames);
    const bool allocated = self.stretches && self.own && self.frames;
    vf_status status = vf_agree(job->exchange, allocated ? VF_OK : vf_out_of_memory());
    if (status == VF_OK)
        status = track_numbers_open(job, &self.numbers);
    if (status == VF_OK && allocated)
        status = run_rounds(&self);
    track_numbers_close(&self.numbers);
    free(self.stretches);
    free(self.own);
    free(self.frames);
    return status;
}
