/* What the tool says on stderr. Only rank 0 speaks. */
#ifndef VF_CLI_MESSAGES_H
#define VF_CLI_MESSAGES_H

#include "voroflip.h"

/** Prints one line after "voroflip: ", above the progress bar if there is one. */
void cli_say(const vf_exchange *exchange, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** While this is set, the process says nothing, though it be the first rank of a group. */
void cli_keep_quiet(bool quiet);

/** Draws a bar with the time left, if stderr is a terminal. Call it first with `done` at 0. */
void cli_progress(const vf_exchange *exchange, int64_t done, int64_t frames);
void cli_progress_clear(void);

/** Prints "name: value" on stdout, with the values of successive lines aligned. */
void cli_print_fact(const char *name, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
