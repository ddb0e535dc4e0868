/* The folder beside a run, RUN.h5.parts, that holds its finished frames while it is running. Each
 * part is a whole run file of consecutive frames. Every call is collective.
 *
 * Each step is one rename or removal, and leaves a chain (run_chain.h) that holds a whole run. */
#ifndef VF_IO_RUN_PARTS_H
#define VF_IO_RUN_PARTS_H

#include "io/output.h"
#include "io/run.h"

/** What to do with an earlier run of the same name. */
typedef enum { VF_RUN_REFUSE, VF_RUN_REPLACE, VF_RUN_RESUME } vf_run_mode;

/** How much of a run is on disk. A finished file that is being extended counts as part 0. */
typedef struct {
    int64_t parts, frames;
} vf_run_saved;

typedef struct {
    const vf_exchange *exchange;
    const char *path; /* of the run; borrowed */
    vf_run_mode mode;
    char folder[PATH_MAX];
    char draft[PATH_MAX]; /* the file that is being written */
    int lock;             /* held by rank 0; otherwise -1 */
    bool extends_finished;
    bool swept; /* of the parts that an earlier writer left and that are not this run's */
    vf_run_saved saved;
} vf_run_parts;

/** Makes and locks the folder, and finds what there is to resume. It needs no closing if this
 *  fails. */
vf_status vf_run_parts_open(const vf_exchange *exchange, const char *path, vf_run_mode mode,
                            vf_run_parts *parts);

/** Flushes the closed draft, and gives it the next part's name. For any thread of rank 0 alone. */
vf_status vf_run_parts_name_draft(const vf_run_parts *parts);

/** Notes that this has been done to a draft of so many frames. Not collective. */
void vf_run_parts_count(vf_run_parts *parts, int64_t frames);

/** Removes the parts that were added since `saved` was current. */
vf_status vf_run_parts_go_back(vf_run_parts *parts, vf_run_saved saved);

/** Joins the parts into the run, and removes them on so many threads. */
vf_status vf_run_parts_publish(vf_run_parts *parts, const vf_run_header *header, int threads);

/** Gives up the folder. If `status` is a failure, adds to its message which frames are kept. */
vf_status vf_run_parts_close(vf_run_parts *parts, vf_status status);

#endif
