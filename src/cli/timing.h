/* Turns the input's own times into those of the run. */
#ifndef VF_CLI_TIMING_H
#define VF_CLI_TIMING_H

#include "cli/frame_list.h"
#include "io/file_list.h"
#include "io/run.h"

/* clang-format off */
#define CLI_TIMING_OPTIONS \
    {"time-from", "auto|file|name|position", "where the input has its times (default auto)", \
     .heading = "Frames"}, \
    {"times", "FILE", .help = "take the times from a table, one for each frame of the input"}, \
    {"dt", "DT", .help = "multiply times by DT"}
/* clang-format on */

typedef struct {
    double dt;
    cli_frame_list times;
    int64_t checked; /* frames whose listed times are known to rise */
} cli_timing;

/** Where the input's files are to give their times. */
vf_status cli_time_origin(const cli_arguments *arguments, vf_time_origin *origin);

/** Close the timing even after a failure. Collective. */
vf_status cli_timing_open(const cli_arguments *arguments, const vf_file_list *files,
                          cli_timing *timing);
void cli_timing_close(cli_timing *timing);

/** Fails unless every frame of the files has a time. Collective. */
vf_status cli_timing_cover(cli_timing *timing, const vf_file_list *files);

/** The run's time for a frame to which the input gives the time `own`. */
double cli_time_of(const cli_timing *timing, int64_t position, double own);

/** "file", "name", "position" or "table". */
const char *cli_time_source(const cli_timing *timing, const vf_file_list *files);

void cli_describe_timing(const cli_timing *timing, const vf_file_list *files,
                         vf_run_header *header);

#endif
