/* Widens the bands of both frames with one word between the ranks. tracker.h has the rest. */
#ifndef VF_SLABS_H
#define VF_SLABS_H

#include "tracker.h"

/* The band that the work since vf_forget_reach asks of this rank. Not collective. */
double vf_band_needed(vf_tracker *t, const vf_state *state, double *reach);

/* Gives each of t->states its band, unless that is negative, and deals its points anew if any
 * rank's has changed. Returns true if one has. Collective. */
bool vf_hold_with_bands(vf_tracker *t, const double bands[2]);

#endif
