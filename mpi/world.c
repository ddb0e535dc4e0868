/* Starts and ends MPI for the tool. */
#include "world.h"

#include "voroflip_mpi.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static vf_exchange *world;

/* The rank that a launcher gave this process, or NULL if it was started by hand. */
static const char *launcher_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    const char *rank = NULL;
    for (size_t i = 0; !rank && i < sizeof variables / sizeof *variables; i++)
        rank = getenv(variables[i]);
    return rank;
}

bool vf_world_is_first(void)
{
    const char *rank = launcher_rank();
    return !rank || strcmp(rank, "0") == 0;
}

vf_status vf_world_start(const vf_exchange **exchange)
{
    *exchange = vf_exchange_alone();
    if (!launcher_rank())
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
