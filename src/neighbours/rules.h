/* The rules that say who is a neighbour. */
#ifndef VF_RULES_H
#define VF_RULES_H

#include "tally.h"

typedef struct {
    struct {
        vf_buffer offsets;
    } buffers;
} vf_rule_work;

/* Leaves Now's graph as the tracker's rule has it. Collective. */
void vf_link_droplets(vf_tracker *t);

#endif
