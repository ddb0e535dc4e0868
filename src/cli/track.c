/* The command `track`: turns the frames of its inputs into a run file. */
#include "cli/commands.h"
#include "cli/input_options.h"
#include "cli/messages.h"
#include "cli/stop.h"
#include "cli/track_job.h"
#include "io/file_names.h"
#include "io/hdf5_common.h"
#include "io/try.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

static vf_status parse_following(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    job->follows = cli_given(arguments, "follow");
    job->watch = (cli_watch){arguments, job->exchange, .settle_seconds = 1};
    if (!job->follows && (cli_given(arguments, "idle") || cli_given(arguments, "settle")))
        return vf_fail(VF_ERROR_INPUT, "--idle and --settle need --follow");
    if (job->follows && arguments->operand_count > 1)
        return vf_fail(VF_ERROR_INPUT, "--follow takes one folder or pattern; put a pattern in "
                                       "quotes, so that the shell does not expand it");
    /* HDF5 locks a file that it reads, which would make the simulation's next write fail. */
    vf_hdf5_set_inputs_unlocked(job->follows);
    TRY(cli_positive(arguments, "idle", &job->watch.idle_seconds));
    return cli_positive(arguments, "settle", &job->watch.settle_seconds);
}

static vf_status parse_options(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    const bool overwrite = cli_given(arguments, "overwrite"),
               resume = cli_given(arguments, "resume");
    if (overwrite && resume)
        return vf_fail(VF_ERROR_INPUT, "give --resume to keep an earlier run, or --overwrite to "
                                       "replace it, but not both");
    job->mode = resume ? VF_RUN_RESUME : overwrite ? VF_RUN_REPLACE : VF_RUN_REFUSE;
    TRY(cli_required(arguments, "output", &job->output));
    TRY(cli_integer(arguments, "every", 1, INT32_MAX, &job->every));
    TRY(cli_positive(arguments, "checkpoint", &job->part_seconds));
    TRY(parse_following(job));
    TRY(track_parse_split(job));
    return cli_context_config(arguments, job->exchange, &job->context_config);
}

static vf_status track_files(track_job *job)
{
    const cli_arguments *arguments = job->arguments;
    vf_sort_naturally(arguments->operands, arguments->operand_count);
    TRY(track_open_feed(job, arguments->operands, arguments->operand_count));
    TRY(track_form_groups(job));
    TRY(track_start(job));
    return track_new_frames(job);
}

static void report(const track_job *job, bool complete, int64_t frames, double seconds)
{
    if (job->signal)
        cli_say(job->exchange, "stopped by %s with %" PRId64 " frame%s saved; --resume goes on",
                job->signal, frames, frames == 1 ? "" : "s");
    if (!complete)
        return;
    cli_tally_warn(&job->tally, job->feed->has_ids, job->exchange);
    const vf_context_info context = vf_context_describe(job->context);
    if (job->exchange->rank == 0)
        cli_tally_print(&job->tally, &context, track_groups(job), job->output, seconds);
}

/* A signal leaves the parts as they are, except that it is how --follow normally ends. */
static vf_status run_job(track_job *job)
{
    const double started = omp_get_wtime();
    const vf_exchange *exchange = job->exchange;
    TRY(parse_options(job));
    TRY(vf_agree(exchange, exchange->rank == 0 ? cli_check_output(job->arguments, job->output, true)
                                               : VF_OK));
    TRY(vf_run_writer_open(exchange, job->output, job->mode, job->part_seconds, &job->header,
                           &job->writer));
    vf_status status = job->follows ? track_follow(job) : track_files(job);
    if (status == VF_OK)
        status = vf_run_writer_save(job->writer, true);
    const int64_t frames = vf_run_writer_frames(job->writer);
    const bool complete = status == VF_OK && job->feed && job->caught_up;
    if (complete)
        status = job->feed->finish(job->feed, status);
    TRY(vf_run_writer_close(job->writer, complete, status));
    report(job, complete, frames, omp_get_wtime() - started);
    return VF_OK;
}

static vf_status track(const cli_arguments *arguments, const vf_exchange *exchange)
{
    track_job job = {.arguments = arguments,
                     .exchange = exchange,
                     .group = *exchange,
                     .every = 1,
                     .part_seconds = 2};
    cli_catch_stop_signals();
    const vf_status status = track_close_feed(&job, run_job(&job));
    if (job.context)
        vf_context_destroy(job.context);
    track_end_groups(&job);
    vf_hdf5_set_inputs_unlocked(false);
    cli_watch_close(&job.watch);
    free(job.paths);
    return status;
}

static const cli_option options[] = {
    {"output", "RUN.h5", "the run file to write", 'o', .heading = "Output"},
    CLI_OPTION_OVERWRITE,
    {"resume", .help = "go on with an earlier run of that name, if there is one"},
    {"checkpoint", "SECONDS", .help = "save finished frames at least so often (default 2)"},
    CLI_INPUT_OPTIONS,
    {"every", "N", .help = "take every Nth frame"},
    {"follow", .help = "watch INPUT, a folder or a quoted pattern, and take frames as they come"},
    {"idle", "SECONDS", .help = "stop following when nothing has changed for so long"},
    {"settle", "SECONDS", .help = "how long a followed file must stay unchanged (default 1)"},
    {"device", "auto|cpu|gpu", "auto takes a GPU if there is one and the job is worth starting it",
     .heading = "Running"},
    {"split", "auto|space|time",
     .help = "ranks share each frame, or groups of them take different frames (default auto)"},
    {"group-size", "N", .help = "ranks in each group of --split time (default 1)"},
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
