/* The field that a run was made from, opened again with the run's settings. */
#ifndef VF_CLI_REPORT_FIELD_H
#define VF_CLI_REPORT_FIELD_H

#include "cli/field.h"
#include "cli/run_inputs.h"
#include "cli/run_output.h"
#include "report/report.h"

typedef struct {
    bool found;
    const char *note; /* what is not shown, if the user should know */
    vf_report_field source;

    cli_run_inputs inputs;
    cli_field field;
} cli_report_field;

/** Takes the operands after the run, which must suit it, or else the run's own inputs if they are
 *  provably the same. Starts from zeros and must not move. Close it even after a failure. */
vf_status cli_report_field_open(const cli_arguments *arguments, const cli_run_output *job,
                                cli_report_field *self);
void cli_report_field_close(cli_report_field *self);

#endif
