/* Goes on from the frames that an earlier run has saved. An input counts as unchanged if it gives
 * the saved rows again, and only files whose stamps differ need to show that. */
#include "cli/frame_counts.h"
#include "cli/messages.h"
#include "cli/stop.h"
#include "cli/track_job.h"
#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 0, DROPLETS = 1 + VF_TABLE_DROPLETS, LINKS = 1 + VF_TABLE_LINKS };

/* To check all of a file that is being appended to would cost as much as starting again. */
enum { SAMPLES_OF_GROWN_FILE = 32 };

typedef struct {
    track_job *job;
    vf_run run;
    int64_t frames;
    int64_t *tracks; /* as saved, of this rank's droplets in the frame that was checked last */
} resumption;

static vf_status check_columns(const vf_run *run, int table, const vf_run_rows *rows)
{
    const vf_run_table *saved = &run->tables[table];
    bool same = saved->column_count == 1 + rows->column_count;
    for (int i = 0; same && i < rows->column_count; i++)
        same = strcmp(saved->columns[1 + i].name, rows->columns[i].name) == 0 &&
               saved->columns[1 + i].type == rows->columns[i].type;
    return same
               ? VF_OK
               : vf_fail(VF_ERROR_INPUT, "its table '%s' has other columns than this command gives",
                         vf_run_table_name(table));
}

static vf_status changed(const resumption *self, int64_t index, int table, const char *what)
{
    const track_job *job = self->job;
    return vf_fail(VF_ERROR_INPUT,
                   "the input has changed: %s no longer gives the saved frame %" PRId64
                   " (%s differ in %s); restore the input, or start again with --overwrite",
                   job->feed->path_of(job->feed, index * job->every), index,
                   vf_run_table_name(table), what);
}

/* Skips what depends on the frames before. `saved` has room for one column. */
static vf_status compare_values(resumption *self, int64_t index, int table, int64_t first,
                                const vf_run_rows *rows, void *saved)
{
    for (int i = 0; i < rows->column_count; i++) {
        const vf_column *column = &rows->columns[i];
        const bool tracks = table == DROPLETS && strcmp(column->name, "track") == 0;
        TRY(vf_run_read(&self->run, table, 1 + i, first, rows->rows,
                        tracks ? self->tracks : saved));
        if (!tracks && !(table == FRAMES && cli_is_count(column->name)) && rows->rows > 0 &&
            memcmp(saved, column->data, rows->rows * vf_type_size(column->type)) != 0)
            return changed(self, index, table, column->name);
    }
    return VF_OK;
}

/* This rank's rows follow `before` others, of `total`. */
static vf_status compare_table(resumption *self, int64_t index, int table, const vf_run_rows *rows,
                               int64_t before, int64_t total)
{
    int64_t first = 0, end = 0;
    TRY(vf_run_find_frame(&self->run, table, index, &first));
    TRY(vf_run_find_frame(&self->run, table, index + 1, &end));
    if (end - first != total)
        return changed(self, index, table, "number");
    if (table == DROPLETS) {
        free(self->tracks);
        self->tracks = calloc((size_t)rows->rows + 1, sizeof *self->tracks);
        if (!self->tracks)
            return vf_out_of_memory();
    }
    void *saved = calloc((size_t)rows->rows + 1, sizeof(int64_t));
    const vf_status status = saved ? compare_values(self, index, table, first + before, rows, saved)
                                   : vf_out_of_memory();
    free(saved);
    return status;
}

static vf_status check_frame(resumption *self, int64_t index)
{
    const vf_exchange *exchange = &self->job->group;
    track_frame step = {0};
    TRY(track_blame_frame(index, track_step(self->job, index, &step)));
    vf_status status = VF_OK;
    int64_t totals[VF_RUN_TABLES], before[VF_RUN_TABLES];
    for (int table = 0; table < VF_RUN_TABLES; table++)
        totals[table] = step.rows[table].rows;
    TRY(vf_sum_over_ranks(exchange, totals, VF_RUN_TABLES, before));
    for (int table = 0; status == VF_OK && table < VF_RUN_TABLES; table++)
        status = check_columns(&self->run, table, &step.rows[table]);
    for (int table = FRAMES; status == VF_OK && table <= LINKS; table++)
        status = compare_table(self, index, table, &step.rows[table], before[table], totals[table]);
    return vf_agree(exchange, status);
}

/* Stamps the files of the saved frames anew. `plan` gets the first frame to check, and the step
 * to the next. */
static void plan_checks(const resumption *self, int64_t plan[2])
{
    const vf_input_stamps saved = vf_run_input_stamps(&self->run);
    vf_input_stamps *now = &self->job->header.stamps;
    int64_t last_file_starts = 0;
    for (int64_t index = 0; index < self->frames; index++)
        if (track_stamp_frame(self->job, index, now))
            last_file_starts = index;
    plan[1] = 1;
    if (now->earlier != saved.earlier)
        return;
    plan[0] = now->last == saved.last ? self->frames - 1 : last_file_starts;
    if (now->last_bytes > saved.last_bytes)
        plan[1] = (self->frames - plan[0] + SAMPLES_OF_GROWN_FILE - 1) / SAMPLES_OF_GROWN_FILE;
}

/* The groups take turns. Each ends with the last frame, since its tracker goes on from there. */
static vf_status check_frames(resumption *self)
{
    track_job *job = self->job;
    int64_t plan[2] = {0};
    if (job->exchange->rank == 0)
        plan_checks(self, plan);
    TRY(vf_sum_over_ranks(job->exchange, plan, 2, NULL));
    const int64_t last = self->frames - 1, checks = (last - plan[0] + plan[1] - 1) / plan[1] + 1;
    if (checks > 1 && !job->follows)
        cli_say(job->exchange,
                "inputs have been copied, touched or written to; checking %" PRId64 " saved frames",
                checks);
    const int groups = track_groups(job);
    for (int64_t done = 0; done < checks + groups - 1; done += groups) {
        TRY(cli_stop_signal(job->exchange, &job->signal));
        if (job->signal)
            break;
        cli_progress(job->exchange, vf_least(done, checks), checks);
        const int64_t index = plan[0] + (done + track_own_group(job)) * plan[1];
        TRY(vf_agree(job->exchange, check_frame(self, vf_least(index, last))));
    }
    cli_progress_clear();
    return VF_OK;
}

static vf_status read_saved_run(resumption *self)
{
    track_job *job = self->job;
    TRY(vf_run_open(vf_run_writer_parts(job->writer)->folder, &self->run));
    if (self->run.tables[FRAMES].rows != self->frames)
        return vf_fail(VF_ERROR_IO, "rank %d does not find all of its parts", job->exchange->rank);
    if (vf_run_compare_settings(&self->run, &job->header) != VF_OK)
        return vf_fail(
            VF_ERROR_INPUT,
            "the settings differ: %s; give the earlier ones, or start again with --overwrite",
            vf_error_message());
    if (track_frame_count(job) < self->frames)
        return vf_fail(VF_ERROR_INPUT,
                       "it has %" PRId64 " frames, but the inputs have only %" PRId64
                       "; give all of them, the earlier ones too",
                       self->frames, track_frame_count(job));
    return cli_tally_run(&self->run, &job->tally);
}

static vf_status resume(resumption *self)
{
    track_job *job = self->job;
    TRY(vf_agree(job->exchange, read_saved_run(self)));
    TRY(check_frames(self));
    if (job->signal)
        return VF_OK;
    const vf_progress progress = {self->frames, job->tally.sum.events, job->tally.sum.tracks,
                                  self->tracks};
    TRY(vf_agree(job->exchange, vf_tracker_resume(job->tracker, &progress)));
    cli_say(job->exchange, "resuming after frame %" PRId64, self->frames - 1);
    return VF_OK;
}

vf_status track_resume(track_job *job)
{
    resumption self = {.job = job, .frames = vf_run_writer_frames(job->writer)};
    const vf_status status = resume(&self);
    vf_run_close(&self.run);
    free(self.tracks);
    return status == VF_OK
               ? VF_OK
               : vf_fail(status, "cannot resume %s: %s", job->output, vf_error_message());
}
