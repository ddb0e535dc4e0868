/* The folder beside a run, RUN.h5.parts, that holds its finished frames while it is running. Each
 * part is a whole run file of consecutive frames. Every call is collective. */
#ifndef VF_IO_RUN_PARTS_H
#define VF_IO_RUN_PARTS_H

#include "io/output.h"
#include "io/run_file.h"

typedef struct {
    const vf_exchange *exchange;
    const char *path; /* of the run; borrowed */
    bool overwrite;
    char folder[PATH_MAX];
    char draft[PATH_MAX]; /* the file that is being written */
    int lock;             /* held by rank 0; otherwise -1 */
    int64_t count;
    vf_run_table totals[VF_RUN_TABLES];
} vf_run_parts;

/** Makes and locks the folder. It needs no closing if this fails. */
vf_status vf_run_parts_open(const vf_exchange *exchange, const char *path, bool overwrite,
                            vf_run_parts *parts);

/** Makes the draft, which holds these tables and is closed, the next part. */
vf_status vf_run_parts_add(vf_run_parts *parts, const vf_run_table tables[VF_RUN_TABLES]);

/** With VF_OK, joins the parts into the run and removes the folder. After a failure, any parts
 *  stay and the message says where. */
vf_status vf_run_parts_close(vf_run_parts *parts, const vf_run_header *header, vf_status status);

#endif
