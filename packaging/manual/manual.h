/* Writers of what describes the commands to man and to the shells. All print on stdout. */
#ifndef VF_MANUAL_H
#define VF_MANUAL_H

#include "cli/commands.h"

#define EACH_COMMAND(command)                                                                      \
    for (const cli_command *const *next = cli_commands, *(command); ((command) = *next); next++)
#define EACH_OPTION(option, command)                                                               \
    for (const cli_option *(option) = (command)->options; (option) && (option)->name; (option)++)

void write_man_page(void);
void write_bash_completion(void);
void write_zsh_completion(void);
void write_fish_completion(void);

#endif
