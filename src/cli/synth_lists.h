/* What was planted in a foam, as CSV. */
#ifndef VF_CLI_SYNTH_LISTS_H
#define VF_CLI_SYNTH_LISTS_H

#include "io/output.h"
#include "voroflip_synth.h"

typedef enum { SYNTH_SWAPS, SYNTH_CENTRES, SYNTH_LISTS } synth_list;

/** Fills the output's temporary file. Not collective. */
vf_status synth_write_list(const vf_foam *foam, int dim, int64_t frames, synth_list list,
                           const vf_output *output);

/** One row for each frame, on standard output. */
void synth_print_counts(const vf_foam *foam, vf_flow flow, int64_t frames);

#endif
