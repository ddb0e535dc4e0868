/* Without MPI there is one rank, and nothing to divide. */
#include "groups.h"

vf_status vf_group_create(const vf_exchange *world, int size, vf_exchange **group)
{
    (void)world;
    *group = NULL;
    return vf_fail(VF_ERROR_INPUT, "groups of %d ranks need a voroflip built with MPI", size);
}

void vf_group_destroy(vf_exchange *group)
{
    (void)group;
}
