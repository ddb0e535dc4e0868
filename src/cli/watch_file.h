/* Tells whether a file that another program writes is complete. */
#ifndef VF_CLI_WATCH_FILE_H
#define VF_CLI_WATCH_FILE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t bytes, written; /* its size and time of modification */
} cli_file_state;

/** False, and `state` left alone, unless this is a plain file. */
bool cli_examine_file(const char *path, cli_file_state *state);

static inline bool cli_same_state(cli_file_state a, cli_file_state b)
{
    return a.bytes == b.bytes && a.written == b.written;
}

/** Whether a process on this machine has it open or mapped for writing. Only its owner can tell. */
bool cli_is_being_written(const char *path);

/** Whether it has stretches that were never written, as after it was sized in advance. */
bool cli_has_holes(const char *path);

#endif
