/* Starts and ends MPI for the tool. */
#include "world.h"

#include "voroflip_mpi.h"

#include <mpi.h>

static vf_exchange *world;

vf_status vf_world_start(const vf_exchange **exchange)
{
    *exchange = vf_exchange_alone();
    if (!vf_launcher_rank())
        return VF_OK; /* MPI_Init would take 0.3 s to find that we are alone */
    int provided = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return vf_fail(VF_ERROR_EXCHANGE, "MPI did not start");
    if (provided < MPI_THREAD_FUNNELED)
        return vf_fail(VF_ERROR_EXCHANGE, "this MPI does not allow a process to have threads");
    const vf_status status = vf_mpi_exchange_create(MPI_COMM_WORLD, &world);
    if (status == VF_OK)
        *exchange = world;
    return status;
}

void vf_world_finish(void)
{
    int started = 0;
    if (world)
        vf_mpi_exchange_destroy(world);
    world = NULL;
    if (MPI_Initialized(&started) == MPI_SUCCESS && started)
        MPI_Finalize();
}
