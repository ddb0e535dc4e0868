/* Grows matches from seeds, in rounds. Every call is collective. */
#ifndef VF_SEEDS_H
#define VF_SEEDS_H

#include "rounds.h"

/* Undoes every match but those of nearest centres that are trusted. */
void vf_open_courses(vf_flow_job *j);
/* Returns true if it has made a match. */
bool vf_grow_once(vf_flow_job *j, vf_growth growth);
/* A less sure step is taken only when no surer one is left. */
void vf_grow(vf_flow_job *j, vf_growth least_sure);
/* Returns false if nothing is known of the flow. */
bool vf_grow_from_best_seeds(vf_flow_job *j);

#endif
