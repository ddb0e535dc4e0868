/* Turns the input's own times into those of the run. */
#include "cli/timing.h"

#include "cli/messages.h"
#include "io/decimal.h"
#include "io/file_names.h"
#include "io/try.h"

#include <inttypes.h>

static const char *const column_names[] = {"time",     "times", "t", "timestamp",
                                           "timestep", "step",  NULL};

vf_status cli_time_origin(const cli_arguments *arguments, vf_time_origin *origin)
{
    int word = VF_TIME_ANY; /* the words are in the enum's order */
    TRY(cli_choice(arguments, "time-from", &word));
    const bool listed = cli_given(arguments, "times");
    if (listed && word != VF_TIME_ANY)
        return vf_fail(VF_ERROR_INPUT, "give --times or --time-from, not both");
    *origin = listed ? VF_TIME_POSITION : (vf_time_origin)word;
    return VF_OK;
}

/* Nothing in the names tells t0.5 and t0.25 from run3.8 and run3.11. */
static void warn_of_decimals(const vf_file_list *files)
{
    int file = 1;
    while (file < files->count && !vf_decimals_fall(files->paths[file - 1], files->paths[file]))
        file++;
    if (file < files->count)
        cli_say(files->exchange,
                "warning: %s is taken before %s; if these numbers are decimals, the frames are out "
                "of order: name the files by whole numbers",
                files->paths[file - 1], files->paths[file]);
}

vf_status cli_timing_open(const cli_arguments *arguments, const vf_file_list *files,
                          cli_timing *timing)
{
    *timing =
        (cli_timing){.dt = 1, .times = {arguments, "times", .names = column_names}, .checked = 1};
    TRY(cli_positive(arguments, "dt", &timing->dt));
    warn_of_decimals(files);
    return cli_timing_cover(timing, files);
}

void cli_timing_close(cli_timing *timing)
{
    cli_frame_list_close(&timing->times);
}

static vf_status check_rising(cli_timing *timing, int64_t frames)
{
    const double *times = timing->times.numbers.values;
    for (int64_t at = timing->checked; at < frames; timing->checked = ++at)
        if (times[at] <= times[at - 1])
            return vf_fail(VF_ERROR_INPUT,
                           "--times: times must rise, but %s gives frame %" PRId64
                           " the time %s, after %s",
                           cli_text(timing->times.arguments, "times"), at, VF_REAL_TEXT(times[at]),
                           VF_REAL_TEXT(times[at - 1]));
    return VF_OK;
}

vf_status cli_timing_cover(cli_timing *timing, const vf_file_list *files)
{
    TRY(cli_frame_list_cover(&timing->times, files->exchange, files->frames));
    if (!timing->times.numbers.values)
        return VF_OK;
    return vf_agree(files->exchange, check_rising(timing, files->frames));
}

double cli_time_of(const cli_timing *timing, int64_t position, double own)
{
    const double *times = timing->times.numbers.values;
    return (times ? times[position] : own) * timing->dt;
}

const char *cli_time_source(const cli_timing *timing, const vf_file_list *files)
{
    return timing->times.numbers.values ? "table" : vf_time_origin_name(files->time_origin);
}

void cli_describe_timing(const cli_timing *timing, const vf_file_list *files, vf_run_header *header)
{
    vf_run_set_text(header, "time_from", cli_time_source(timing, files));
    vf_run_set_whole(header, "time_number", files->time_number);
    vf_run_set_text(header, "times", cli_text(timing->times.arguments, "times"));
    vf_run_set_real(header, "dt", timing->dt);
}
