/* The cases of `bench` that time the renderer. */
#ifndef VF_CLI_RENDER_BENCH_H
#define VF_CLI_RENDER_BENCH_H

#include "cli/options.h"

bool bench_is_picture(const char *name);

/** Times the case that is the command's operand, on this rank alone, and prints its report. */
vf_status bench_pictures(const cli_arguments *arguments);

#endif
