/* The files that hold a run, in order: RUN.h5 or part 0, and then the parts from 1 on, for as long
 * as each starts with the frame after the one before. A writer may add and join parts meanwhile. */
#ifndef VF_IO_RUN_CHAIN_H
#define VF_IO_RUN_CHAIN_H

#include "io/run_piece.h"

#include <limits.h>

#define VF_PARTS_SUFFIX ".parts"

enum { VF_OPEN_PIECES = 4 };

typedef struct {
    int64_t first_rows[VF_RUN_TABLES];
    uint32_t stamp; /* of its file */
} vf_chain_link;

typedef struct {
    char finished[PATH_MAX], folder[PATH_MAX];
    bool prefers_parts; /* if part 0 and a finished file, which it is to replace, both exist */
    bool from_finished, passed_over_parts;
    int64_t first_frame;
    int64_t count, capacity;
    vf_chain_link *links; /* one for each piece, and one for the end */
    int64_t opened[VF_OPEN_PIECES];
    vf_run_piece pieces[VF_OPEN_PIECES];
} vf_run_chain;

vf_status vf_part_path(const char *folder, int64_t part, char path[PATH_MAX]);

/** Sets the names of a zeroed chain from that of a run, or of its folder of parts. */
vf_status vf_chain_name(vf_run_chain *chain, const char *path);

/** Finds and measures the pieces. Close the chain even after a failure. */
vf_status vf_chain_find(vf_run_chain *chain);
void vf_chain_close(vf_run_chain *chain);

/** The number of the last piece that starts at or before this row. */
int64_t vf_chain_place(const vf_run_chain *chain, int table, int64_t row);

/** Opens the piece that holds this row, and gives its link. Both last until the next call. If the
 *  parts have been joined since, that is the finished file. */
vf_status vf_chain_open_at(vf_run_chain *chain, int table, int64_t row, vf_run_piece **piece,
                           const vf_chain_link **link);

/** Puts the name of a link's file before the message of a failure. Returns `status`. */
vf_status vf_chain_blame(const vf_run_chain *chain, const vf_chain_link *link, vf_status status);

#endif
