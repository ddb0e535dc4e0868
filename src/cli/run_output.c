/* Opens a run, chooses its frames and guards the output. */
#include "cli/run_output.h"

#include "cli/run_info.h"
#include "cli/stats_options.h"
#include "cli/stop.h"
#include "io/host.h"
#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>

static vf_status choose_frames(const cli_arguments *arguments, cli_run_output *job)
{
    const vf_view_info info = vf_view_describe(job->view);
    vf_stats_request range = vf_stats_defaults();
    TRY(cli_parse_frames(cli_text(arguments, "frames"), &range));
    if (cli_find_option(arguments, "frame") && cli_given(arguments, "frame")) {
        TRY(cli_integer(arguments, "frame", 0, INT32_MAX, &range.first_frame));
        range.end_frame = range.first_frame + 1;
    }
    job->first = vf_most(range.first_frame, info.first_frame);
    job->end = vf_least(range.end_frame, info.end_frame);
    if (job->first < job->end)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "no frame is chosen; %s holds frames %" PRId64 " to %" PRId64
                   ", and the end of a range is excluded",
                   job->run.path, info.first_frame, info.end_frame - 1);
}

vf_status cli_run_output_begin(const cli_arguments *arguments, cli_run_output *job)
{
    const bool overwrite = cli_given(arguments, "overwrite");
    const char *path = NULL;
    *job = (cli_run_output){0};
    TRY(cli_required(arguments, "output", &path));
    TRY(vf_output_check(path, overwrite, arguments->operands, arguments->operand_count));
    TRY(vf_run_open(arguments->operands[0], &job->run));
    cli_note_if_unfinished(&job->run);
    TRY(vf_view_open(&job->run, &job->view));
    TRY(choose_frames(arguments, job));
    /* Otherwise a signal would leave the temporary file behind. */
    cli_catch_stop_signals();
    cli_catch_interrupt();
    TRY(vf_output_begin(vf_exchange_alone(), path, overwrite, &job->output));
    job->has_output = true;
    return VF_OK;
}

vf_status cli_run_output_finish(cli_run_output *job, vf_status status)
{
    vf_view_close(job->view);
    vf_run_close(&job->run);
    return job->has_output ? vf_output_finish(&job->output, status) : status;
}

vf_status cli_check_for_stop(void)
{
    const char *signal = NULL;
    TRY(vf_host_allows_more());
    TRY(cli_stop_signal(vf_exchange_alone(), &signal));
    return signal ? vf_fail(VF_ERROR_IO, "stopped by %s; nothing was written", signal) : VF_OK;
}
