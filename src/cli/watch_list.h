/* Lists the files of a folder or pattern that may be frames, by their names alone. */
#ifndef VF_CLI_WATCH_LIST_H
#define VF_CLI_WATCH_LIST_H

#include "cli/options.h"

#include <glob.h>

typedef struct {
    bool of_folder;
    const char **frames; /* in natural order */
    int frame_count;
    const char **temporaries; /* likewise */
    int temporary_count;
    glob_t found;
} cli_listing;

/** Lists the one operand, which need not exist yet. Free the listing even after a failure. */
vf_status cli_list_files(const cli_arguments *arguments, cli_listing *listing);
void cli_free_listing(cli_listing *listing);

/** Whether two paths differ only in their numbers. */
bool cli_same_series(const char *first, const char *second);

#endif
