/* The tool's commands, run inside another program. Link the CMake target voroflip::commands. */
#ifndef VOROFLIP_COMMANDS_H
#define VOROFLIP_COMMANDS_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { VF_ARRAY_AXES = 5 };

/** Values in host memory, in any layout and at any alignment. The last axis is x. */
typedef struct {
    const void *data;
    vf_type type;
    bool swapped; /* the byte order is not the machine's */
    int axes;
    int64_t shape[VF_ARRAY_AXES];
    int64_t strides[VF_ARRAY_AXES]; /* in bytes, of any sign */
} vf_array;

/** An array that a command reads as it would an NPY file of that name. One of a single axis can
 *  stand for a list of numbers, such as that of --times. */
typedef struct {
    const char *name;
    vf_array array;
} vf_named_array;

/** The program that runs a command. Its functions are called on its own thread, and may be NULL. */
typedef struct {
    void *state;
    /** Takes a line that the tool would print on stderr. Warnings begin with "warning: ". */
    void (*say)(void *state, const char *line);
    /** Takes a line "name: value" of a command's summary. */
    void (*fact)(void *state, const char *name, const char *value);
    /** Is asked between frames. True has the effect that SIGTERM has on `track`. */
    bool (*wants_stop)(void *state);
    const vf_named_array *arrays; /* sorted by name, as strcmp has it */
    int array_count;
} vf_host;

/** Runs the words that would follow "voroflip", on this process alone. It draws no progress bar and
 *  catches no signal, and only a table that the command prints goes to stdout. One command at a
 *  time may run in a process. */
vf_status vf_command_run(const vf_host *host, const char *const *words, int count);

#ifdef __cplusplus
}
#endif

#endif
