/* Watches a folder or pattern for frames. Rank 0 looks, and tells the others. */
#ifndef VF_CLI_WATCH_H
#define VF_CLI_WATCH_H

#include "cli/options.h"
#include "cli/watch_file.h"

typedef struct {
    char *path;
    cli_file_state state;
    double since;    /* when that state was first seen */
    double retry_at; /* after it could not be read */
    bool told;       /* the user, why this state is waited on */
    bool changed;    /* since it was taken */
} cli_watched;

typedef struct {
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    double settle_seconds, idle_seconds;

    cli_watched
        *files; /* those taken, then the others in natural order; up to `ready` on all ranks */
    int count, capacity, taken;
    double active, pause_seconds;
    bool told_of_others;

    /* What the latest look found, alike on all ranks. */
    int ready;         /* the files before this one are complete */
    bool more;         /* there are files after them */
    bool last_changed; /* the last file that was taken has other contents now */
    bool idle;         /* nothing has changed for the idle time */
} cli_watch;

/** Collective. */
vf_status cli_watch_look(cli_watch *watch);

/** Marks the files before `end` as taken, as they are now. Their paths last as long as the watch.
 */
void cli_watch_take(cli_watch *watch, int end);

/** Call when a ready file could not be read. It will be ready again after a while; but if it has
 *  been left so and a later one has come, this fails with the same message. Collective. */
vf_status cli_watch_put_off(cli_watch *watch, int file);

/** Sleeps until it is time for the next look. */
void cli_watch_pause(const cli_watch *watch);

/** Warns of files that were left out, or that changed after they had been taken. */
void cli_watch_review(const cli_watch *watch);
void cli_watch_close(cli_watch *watch);

#endif
