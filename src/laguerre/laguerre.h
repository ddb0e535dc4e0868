/* Gives the link stage the radii that weight its cells. */
#ifndef VF_LAGUERRE_H
#define VF_LAGUERRE_H

#include "tracker.h"

static inline bool vf_is_weighted(const vf_tracker *t)
{
    return t->config.neighbours == VF_NEIGHBOURS_LAGUERRE;
}

/* Gives a field's droplets their radii, and finds the range of all. Collective. */
void vf_find_radii(vf_tracker *t);
/* The radii of the points in Now's bins. Collective. */
vf_radii vf_hold_radii(vf_tracker *t);
/* Adds those of the points in Now's tree. */
void vf_radii_into_tree(vf_tracker *t, vf_radii *radii);
/* Waits for the device. */
bool vf_radii_differ(vf_tracker *t);

#endif
