/* What the commands that turn frames of a run into one file share. */
#ifndef VF_CLI_RUN_OUTPUT_H
#define VF_CLI_RUN_OUTPUT_H

#include "cli/options.h"
#include "io/output.h"
#include "view/view.h"

#define CLI_OPTION_FRAMES                                                                          \
    {                                                                                              \
        .name = "frames", .value = "A:B",                                                          \
        .help = "frames from A up to B, which is excluded; either may be left out"                 \
    }

typedef struct {
    vf_run run;
    vf_view *view;
    int64_t first, end; /* by --frames, or by --frame if the command has that */
    bool has_output;
    vf_output output;
} cli_run_output;

/** Opens the first operand, and begins --output, which may be none of the operands. Finish the job
 *  even after a failure. */
vf_status cli_run_output_begin(const cli_arguments *arguments, cli_run_output *job);

/** Publishes the output if `status` is VF_OK, and leaves nothing of it otherwise. */
vf_status cli_run_output_finish(cli_run_output *job, vf_status status);

/** Fails if a signal has come since the job began. */
vf_status cli_check_for_stop(void);

#endif
