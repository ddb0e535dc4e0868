/* The tool's commands, in the order of --help. Each NAME defines `cli_NAME_command`. */
#ifndef VF_CLI_COMMANDS_H
#define VF_CLI_COMMANDS_H

#include "cli/options.h"

/* clang-format off */
#define CLI_COMMANDS(COMMAND) \
    COMMAND(track) \
    COMMAND(export) \
    COMMAND(stats) \
    COMMAND(report) \
    COMMAND(info) \
    COMMAND(triangulate) \
    COMMAND(surface) \
    COMMAND(render) \
    COMMAND(synth) \
    COMMAND(bench) \
    /* end of the list */
/* clang-format on */

#define CLI_DECLARE(name) extern const cli_command cli_##name##_command;
CLI_COMMANDS(CLI_DECLARE)
#undef CLI_DECLARE

/** Ends with NULL. */
extern const cli_command *const cli_commands[];

/** The command of that name, or NULL. */
const cli_command *cli_find_command(const char *name);

#endif
