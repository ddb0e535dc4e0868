/* How `track` read the field of a run, and from which files, going by the run's settings. */
#ifndef VF_CLI_RUN_INPUTS_H
#define VF_CLI_RUN_INPUTS_H

#include "cli/options.h"
#include "io/run_reader.h"

#include <glob.h>

enum { CLI_CROP_BYTES = 200 };

typedef struct {
    const vf_run *run;
    int count;
    struct {
        char *name, *text;
    } settings[VF_RUN_SETTINGS];
    bool out_of_memory;
    int64_t every;
    char crop[CLI_CROP_BYTES];
    cli_arguments arguments; /* for cli_field_open, once it has operands */
    glob_t files;
} cli_run_inputs;

/** The inputs must not move. Close them even after a failure; zeros may be closed too. */
vf_status cli_run_inputs_open(const vf_run *run, cli_run_inputs *inputs);
void cli_run_inputs_close(cli_run_inputs *inputs);

/** Makes the files whose names run from the first input's to the last's the operands, if any. */
bool cli_run_inputs_find(cli_run_inputs *inputs);

/** Whether the run's stamps show that the operands are its files, as they were when it read them.
 */
bool cli_run_inputs_untouched(const cli_run_inputs *inputs);

/** Names have - for _, as options do. NULL if the option was not given. */
const char *cli_run_text(const cli_run_inputs *inputs, const char *setting);
double cli_run_number(const cli_run_inputs *inputs, const char *setting, double otherwise);

#endif
