/* The list of commands. */
#include "cli/commands.h"

#include <string.h>

#define ADDRESS_OF(name) &cli_##name##_command,
const cli_command *const cli_commands[] = {CLI_COMMANDS(ADDRESS_OF) NULL};

const cli_command *cli_find_command(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
