/* What the commands say about a run that they read. */
#ifndef VF_CLI_RUN_INFO_H
#define VF_CLI_RUN_INFO_H

#include "io/run_reader.h"

/** Prints the state, settings and tables of a run. */
vf_status cli_print_run(const char *path);

/** Says on stderr if the run is unfinished, or about to be replaced. */
void cli_note_if_unfinished(const vf_run *run);

#endif
