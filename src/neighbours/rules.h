/* The rules that say who is a neighbour. Each starts from the cells and may replace their links. */
#ifndef VF_RULES_H
#define VF_RULES_H

#include "tally.h"
#include "voroflip_rules.h"

typedef struct {
    vf_rule own; /* the user's, or NULL */
    void *state;
    bool cells_set_aside; /* in this frame */
    bool needs_ring;      /* of cells round those that a rank holds; alike on all ranks */
    int64_t found;        /* links in the latest set */
    struct {
        vf_buffer slots, full, marks, ends, alarm;
        vf_buffer ways, reach, bits, starts, first_run, owners;
    } buffers;
} vf_rule_work;

/* Leaves Now's graph as the tracker's rule has it. Collective. */
void vf_link_droplets(vf_tracker *t);

#endif
