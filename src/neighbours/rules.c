/* Picks the rule that says who is a neighbour. */
#include "tracker.h"

void vf_link_droplets(vf_tracker *t)
{
    vf_build_cells(t);
}
