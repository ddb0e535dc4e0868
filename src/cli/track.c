/* The command `track`: runs the frames of a feed through the tracker and into a run file. */
#include "cli/commands.h"
#include "cli/feed.h"
#include "cli/input_options.h"
#include "cli/messages.h"
#include "cli/tally.h"
#include "io/file_names.h"
#include "io/output.h"
#include "io/ranks.h"
#include "io/run_writer.h"
#include "io/try.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>

static const double gpu_start_seconds = 0.6;

typedef struct {
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    const char *output;
    bool overwrite;
    int64_t every;
    vf_context_config context_config;
    vf_tracker_config tracker_config;
    vf_run_header header;
    cli_feed *feed;
    vf_context *context;
    vf_tracker *tracker;
    vf_run_writer *writer;
    cli_tally tally;
} track_job;

static vf_status parse_options(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    job->overwrite = cli_given(arguments, "overwrite");
    TRY(cli_required(arguments, "output", &job->output));
    TRY(cli_integer(arguments, "every", 1, INT32_MAX, &job->every));
    return cli_context_config(arguments, job->exchange, &job->context_config);
}

static int64_t frames_to_track(const track_job *job)
{
    return (job->feed->frames + job->every - 1) / job->every;
}

/* A job that the CPU finishes sooner than a GPU starts stays on the CPU. */
static vf_status create_context(track_job *job)
{
    vf_context_config *config = &job->context_config;
    int64_t cores = config->threads ? config->threads
                                    : vf_most(1, omp_get_max_threads() / job->exchange->node_size);
    TRY(vf_sum_over_ranks(job->exchange, &cores, 1, NULL));
    const double seconds = job->feed->cpu_seconds * (double)frames_to_track(job) / (double)cores;
    if (config->device == VF_DEVICE_AUTO && seconds < gpu_start_seconds)
        config->device = VF_DEVICE_CPU;
    return vf_context_create(config, &job->context);
}

static void describe(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    vf_run_header *header = &job->header;
    vf_sort_naturally(arguments->operands, arguments->operand_count);
    vf_run_set_whole(header, "inputs", arguments->operand_count);
    vf_run_set_text(header, "first_input", arguments->operands[0]);
    vf_run_set_text(header, "last_input", arguments->operands[arguments->operand_count - 1]);
    vf_run_set_whole(header, "every", job->every);
}

/* The one row that a frame adds to the table `frames`. Returns the number of columns. */
static int list_counts(const cli_feed *feed, const vf_frame *frame, const double *time,
                       vf_column *columns)
{
    const int64_t *kinds = frame->events_of_kind;
    const vf_column leading[] = {{"time", VF_FLOAT64, time},
                                 {"droplets", VF_INT64, &frame->droplets},
                                 {"links", VF_INT64, &frame->links},
                                 {"lost", VF_INT64, &frame->lost},
                                 {"gained", VF_INT64, &frame->gained},
                                 {"unmatched", VF_INT64, &kinds[VF_EVENT_UNMATCHED]},
                                 {"percolating", VF_INT64, &frame->percolating},
                                 {"births", VF_INT64, &kinds[VF_EVENT_BIRTH]},
                                 {"deaths", VF_INT64, &kinds[VF_EVENT_DEATH]},
                                 {"events", VF_INT64, &frame->events}};
    int count = sizeof leading / sizeof *leading;
    memcpy(columns, leading, sizeof leading);
    for (vf_event_kind kind = VF_EVENT_T1; kind < VF_EVENT_BIRTH; kind++)
        columns[count++] = (vf_column){vf_event_name(kind), VF_INT64, &kinds[kind]};
    columns[count++] = (vf_column){"coincident", VF_INT64, &frame->coincident};
    columns[count++] = (vf_column){"merges", VF_INT64, &kinds[VF_EVENT_MERGE]};
    columns[count++] = (vf_column){"splits", VF_INT64, &kinds[VF_EVENT_SPLIT]};
    columns[count++] = (vf_column){"tracks", VF_INT64, &frame->tracks};
    memcpy(columns + count, feed->columns, feed->column_count * sizeof *columns);
    return count + feed->column_count;
}

static vf_status track_frame(track_job *job, int64_t index)
{
    cli_feed *feed = job->feed;
    vf_frame frame = {0};
    double time = 0;
    TRY(feed->step(feed, job->tracker, index * job->every, &time, &frame));

    vf_column counts[VF_RUN_COLUMNS];
    vf_table tables[VF_TABLES] = {0};
    vf_run_rows rows[VF_RUN_TABLES] = {
        {job->exchange->rank == 0, list_counts(feed, &frame, &time, counts), counts}};
    vf_status status = VF_OK;
    for (vf_table_kind kind = 0; status == VF_OK && kind < VF_TABLES; kind++) {
        vf_table *table = &tables[kind];
        status = vf_tracker_table(job->tracker, kind, table);
        rows[1 + kind] = (vf_run_rows){table->rows, table->column_count, table->columns};
    }
    TRY(vf_agree(job->exchange, status));
    if (index == 0 && feed->review)
        TRY(feed->review(feed, &frame, &tables[VF_TABLE_DROPLETS]));
    cli_tally_add(&job->tally, &frame);
    return vf_run_writer_add(job->writer, rows);
}

static vf_status track_frames(track_job *job)
{
    TRY(create_context(job));
    describe(job);
    TRY(job->feed->start(job->feed, job->context, &job->tracker_config, &job->header,
                         &job->tracker));
    const int64_t frames = frames_to_track(job);
    cli_progress(job->exchange, 0, frames);
    for (int64_t index = 0; index < frames; index++) {
        const vf_status status = track_frame(job, index);
        if (status != VF_OK)
            return vf_fail(status, "frame %" PRId64 ": %s", index, vf_error_message());
        cli_progress(job->exchange, index + 1, frames);
    }
    cli_progress_clear(); /* well before the summary, which mpirun could let overtake it */
    return VF_OK;
}

static vf_status run_job(track_job *job)
{
    const double started = omp_get_wtime();
    const vf_exchange *exchange = job->exchange;
    TRY(parse_options(job));
    TRY(vf_agree(exchange, exchange->rank == 0
                               ? cli_check_output(job->arguments, job->output, job->overwrite)
                               : VF_OK));
    TRY(cli_feed_open(job->arguments, exchange, &job->feed));
    TRY(vf_run_writer_open(exchange, job->output, job->overwrite, &job->header, &job->writer));
    TRY(vf_run_writer_close(job->writer, job->feed->finish(job->feed, track_frames(job))));

    cli_tally_warn(&job->tally, job->feed->has_ids, exchange);
    const vf_context_info context = vf_context_describe(job->context);
    if (exchange->rank == 0)
        cli_tally_print(&job->tally, &context, job->output, omp_get_wtime() - started);
    return VF_OK;
}

static vf_status track(const cli_arguments *arguments, const vf_exchange *exchange)
{
    track_job job = {.arguments = arguments,
                     .exchange = exchange,
                     .every = 1,
                     .tracker_config = {.measure_cells = true},
                     .header = {.spacing = {1, 1, 1}}};
    const vf_status status = run_job(&job);
    if (job.tracker)
        vf_tracker_destroy(job.tracker);
    if (job.context)
        vf_context_destroy(job.context);
    if (job.feed)
        job.feed->close(job.feed);
    return status;
}

static const cli_option options[] = {
    {"output", "RUN.h5", "the run file to write", 'o', .heading = "Output"},
    CLI_OPTION_OVERWRITE,
    CLI_INPUT_OPTIONS,
    {"every", "N", .help = "take every Nth frame"},
    {"device", "auto|cpu|gpu", "auto takes a GPU if there is one and the job is worth starting it",
     .heading = "Running"},
    CLI_OPTION_THREADS,
    CLI_OPTION_MEMORY_LIMIT,
    {0}};

const cli_command cli_track_command = {
    .name = "track",
    .usage = "INPUT... -o RUN.h5 [OPTION]...",
    .summary = "Follow droplets and their neighbours through frames, and record the events",
    .details =
        CLI_INPUT_DETAILS "\n"
                          "  voroflip track density.h5 --dim 2 --periodic x --walls y -o run.h5",
    .options = options,
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .collective = true,
    .run = track};
