/* The totals of a run, and the warnings and summary that come from them. */
#ifndef VF_CLI_TALLY_H
#define VF_CLI_TALLY_H

#include "voroflip.h"

typedef struct {
    int64_t frames, fewest_droplets, most_droplets;
    vf_frame sum;
    vf_frame first_coincident; /* the first frame that had any */
    int64_t frames_with_nans;
    int64_t could_match; /* droplets of all frames but the first and of all but the last */
    int64_t last_droplets;
} cli_tally;

void cli_tally_add(cli_tally *tally, const vf_frame *frame);

void cli_tally_warn(const cli_tally *tally, bool has_ids, const vf_exchange *exchange);

/** Prints the closing summary on stdout. `context` is that of one of the groups of ranks. */
void cli_tally_print(const cli_tally *tally, const vf_context_info *context, int groups,
                     const char *output, double seconds);

#endif
