/* Divides the tool's ranks into equal groups of successive ranks. */
#ifndef VF_GROUPS_H
#define VF_GROUPS_H

#include "voroflip.h"

/** Makes the exchange of this rank's group. `world` is the one from vf_world_start, and `size`
 *  divides its ranks. Collective. */
vf_status vf_group_create(const vf_exchange *world, int size, vf_exchange **group);

/** Takes NULL. Collective. */
void vf_group_destroy(vf_exchange *group);

#endif
