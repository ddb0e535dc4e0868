/* What a launcher such as mpirun or srun tells a process before MPI has started. */
#include "world.h"

#include <stdlib.h>
#include <string.h>

const char *vf_launcher_rank(void)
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
    const char *rank = vf_launcher_rank();
    return !rank || strcmp(rank, "0") == 0;
}
