/* Picks the rule that says who is a neighbour. */
#include "stages.h"

void vf_link_droplets(vf_tracker *t)
{
    vf_build_cells(t);
    if (t->config.neighbours == VF_NEIGHBOURS_DIGITAL) {
        t->never_recorded = true;
        vf_link_digitally(t);
    }
}
