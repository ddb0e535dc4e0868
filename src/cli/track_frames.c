/* Runs the frames of a feed through the tracker and into the run's writer. */
#include "cli/frame_counts.h"
#include "cli/messages.h"
#include "cli/stop.h"
#include "cli/track_job.h"
#include "io/ranks.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <omp.h>

/* With the end, and the first frames on it. Measured on an H100. */
static const double gpu_start_seconds = 0.4;

enum { INPUTS, FIRST_INPUT, LAST_INPUT }; /* the places of these settings in the header */

vf_status track_open_feed(track_job *job, const char **paths, int count)
{
    job->inputs = *job->arguments;
    job->inputs.operands = paths;
    job->inputs.operand_count = count;
    const vf_status status = cli_feed_open(&job->inputs, &job->group, &job->feed);
    return status == VF_OK ? VF_OK : track_close_feed(job, status);
}

/* A job that the CPU finishes sooner than a GPU starts stays on the CPU. */
static vf_status create_context(track_job *job)
{
    vf_context_config *config = &job->context_config;
    int64_t cores = config->threads ? config->threads
                                    : vf_most(1, omp_get_max_threads() / job->exchange->node_size);
    TRY(vf_sum_over_ranks(job->exchange, &cores, 1, NULL));
    const double seconds = job->feed->cpu_seconds * (double)track_frame_count(job) / (double)cores;
    if (config->device == VF_DEVICE_AUTO && !job->follows && seconds < gpu_start_seconds)
        config->device = VF_DEVICE_CPU;
    config->exchange = &job->group;
    TRY(vf_agree(job->exchange, vf_context_create(config, &job->context)));
    vf_run_writer_use_threads(job->writer, vf_context_describe(job->context).threads);
    return VF_OK;
}

vf_status track_start(track_job *job)
{
    const cli_arguments *inputs = &job->inputs;
    vf_run_header *header = &job->header;
    if (!job->context)
        TRY(create_context(job));
    *header = (vf_run_header){.spacing = {1, 1, 1}, .stamps = track_stamp_options(job)};
    vf_run_set_whole(header, "inputs", inputs->operand_count);
    vf_run_set_text(header, "first_input", inputs->operands[0]);
    vf_run_set_text(header, "last_input", inputs->operands[inputs->operand_count - 1]);
    vf_run_set_whole(header, "every", job->every);
    job->tally = (cli_tally){0};
    job->tracked = 0;
    const vf_tracker_config config = {.measure_cells = true};
    TRY(vf_agree(job->exchange,
                 job->feed->start(job->feed, job->context, &config, header, &job->tracker)));
    return vf_run_writer_frames(job->writer) > 0 ? track_resume(job) : VF_OK;
}

vf_status track_extend(track_job *job, const char *path)
{
    TRY(job->feed->extend(job->feed, path));
    job->header.settings[INPUTS].numbers[0]++;
    job->header.settings[LAST_INPUT].text = path;
    return VF_OK;
}

vf_status track_step(track_job *job, int64_t index, track_frame *step)
{
    cli_feed *feed = job->feed;
    /* To match frames that lie far apart would take as long as twenty that follow each other. */
    if (job->tracked > 0 && index != job->tracked) {
        vf_tracker_destroy(job->tracker);
        job->tracked = INT64_MAX; /* if this fails, the next frame tries again */
        TRY(feed->make_tracker(feed, &job->tracker));
    }
    job->tracked = index + 1;
    TRY(feed->step(feed, job->tracker, index * job->every, &step->time, &step->frame));
    const int columns = cli_list_counts(feed, &step->frame, &step->time, step->counts);
    step->rows[0] = (vf_run_rows){job->group.rank == 0, columns, step->counts};
    vf_status status = VF_OK;
    for (vf_table_kind kind = 0; status == VF_OK && kind < VF_TABLES; kind++) {
        vf_table *table = &step->tables[kind];
        status = vf_tracker_table(job->tracker, kind, table);
        step->rows[1 + kind] = (vf_run_rows){table->rows, table->column_count, table->columns};
    }
    return vf_agree(&job->group, status);
}

vf_status track_step_anew(track_job *job, int64_t index, track_frame *step)
{
    TRY(track_step(job, index, step));
    if (index > 0 || !job->feed->review)
        return VF_OK;
    return job->feed->review(job->feed, &step->frame, &step->tables[VF_TABLE_DROPLETS]);
}

vf_status track_blame_frame(int64_t index, vf_status status)
{
    return status == VF_OK ? VF_OK
                           : vf_fail(status, "frame %" PRId64 ": %s", index, vf_error_message());
}

/* A file is stamped before it is read, but the stamp counts only once its frame does. */
static vf_status add_frame(track_job *job, int64_t index)
{
    track_frame step = {0};
    vf_input_stamps stamps = job->header.stamps;
    (void)track_stamp_frame(job, index, &stamps);
    TRY(track_step_anew(job, index, &step));
    job->header.stamps = stamps;
    cli_tally_add(&job->tally, &step.frame);
    return vf_run_writer_add(job->writer, step.rows);
}

static vf_status track_one_by_one(track_job *job)
{
    const int64_t first = vf_run_writer_frames(job->writer), end = track_frame_count(job);
    for (int64_t index = first; index < end; index++) {
        TRY(cli_stop_signal(job->exchange, &job->signal));
        if (job->signal)
            break;
        if (!job->follows)
            cli_progress(job->exchange, index - first, end - first);
        TRY(track_blame_frame(index, add_frame(job, index)));
        if (!job->follows && index + 1 == end)
            cli_progress(job->exchange, end - first, end - first);
    }
    return VF_OK;
}

vf_status track_new_frames(track_job *job)
{
    TRY(track_groups(job) > 1 ? track_in_rounds(job) : track_one_by_one(job));
    job->caught_up = !job->signal;
    cli_progress_clear(); /* well before the summary, which mpirun could let overtake it */
    return VF_OK;
}

vf_status track_close_feed(track_job *job, vf_status status)
{
    if (job->tracker)
        vf_tracker_destroy(job->tracker);
    if (job->feed)
        job->feed->close(job->feed);
    job->feed = NULL;
    job->tracker = NULL;
    return status;
}
