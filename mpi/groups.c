/* Groups of ranks, on MPI. */
#include "groups.h"

#include "voroflip_mpi.h"

vf_status vf_group_create(const vf_exchange *world, int size, vf_exchange **group)
{
    MPI_Comm part = MPI_COMM_NULL;
    *group = NULL;
    if (MPI_Comm_split(MPI_COMM_WORLD, world->rank / size, world->rank, &part) != MPI_SUCCESS)
        return vf_fail(VF_ERROR_EXCHANGE, "MPI cannot make groups of %d ranks", size);
    const vf_status status = vf_mpi_exchange_create(part, group);
    MPI_Comm_free(&part);
    return vf_agree(world, status);
}

void vf_group_destroy(vf_exchange *group)
{
    vf_mpi_exchange_destroy(group);
}
