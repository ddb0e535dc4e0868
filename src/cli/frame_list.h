/* A number for each frame of the input, from a table that an option names. */
#ifndef VF_CLI_FRAME_LIST_H
#define VF_CLI_FRAME_LIST_H

#include "cli/options.h"
#include "io/points/number_list.h"

typedef struct {
    const cli_arguments *arguments;
    const char *option;
    const char *const *names; /* of the column, as vf_read_number_list takes them */
    vf_number_list numbers;
} cli_frame_list;

/** Whether more frames may follow those that are there now. */
bool cli_input_may_grow(const cli_arguments *arguments);

/** Fails unless the list is that long, reading it anew if it was not. Does nothing if the option
 *  was not given. Collective. */
vf_status cli_frame_list_cover(cli_frame_list *list, const vf_exchange *exchange, int64_t frames);
void cli_frame_list_close(cli_frame_list *list);

#endif
