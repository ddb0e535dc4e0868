/* The rules that say who is a neighbour. Each starts from the cells and may replace their links. */
#ifndef VF_RULES_H
#define VF_RULES_H

#include "tally.h"

typedef struct {
    int64_t found; /* links in the latest set */
    struct {
        vf_buffer slots, full, marks, ends, ways, lacking;
    } buffers;
} vf_rule_work;

/* Leaves Now's graph as the tracker's rule has it. Collective. */
void vf_link_droplets(vf_tracker *t);

#endif
