/* The counts of a vf_frame, as columns of the table `frames`. */
#ifndef VF_CLI_FRAME_COUNTS_H
#define VF_CLI_FRAME_COUNTS_H

#include "cli/feed.h"
#include "cli/tally.h"
#include "io/run_reader.h"

/** Lists the one row that a frame adds to `frames`, and returns the number of columns. */
int cli_list_counts(const cli_feed *feed, const vf_frame *frame, const double *time,
                    vf_column columns[VF_RUN_COLUMNS]);

/** Whether a column of `frames` is a count, most of which depend on the frame before. */
bool cli_is_count(const char *name);

/** Sums up the frames of a run as if they had just been tracked. */
vf_status cli_tally_run(const vf_run *run, cli_tally *tally);

#endif
