/* What a launcher such as mpirun or srun tells a process before MPI has started. */
#include "world.h"

#include <stdlib.h>
#include <string.h>

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

/* Slurm gives a rank to batch scripts and interactive shells too. MPI starts at most once in such a
 * task, and aborts if srun was not told how to speak to it. So a lone task does without. */
const char *vf_launcher_rank(void)
{
    const bool slurm_has_several = strcmp(setting("SLURM_STEP_NUM_TASKS", "1"), "1") != 0;
    const bool pmix_is_slurms = strstr(setting("PMIX_NAMESPACE", ""), "slurm.") != NULL;
    const struct {
        const char *variable;
        bool counts;
    } launchers[] = {{"OMPI_COMM_WORLD_RANK", true},
                     {"PMIX_RANK", slurm_has_several || !pmix_is_slurms},
                     {"PMI_RANK", strcmp(setting("PMI_SIZE", ""), "1") != 0},
                     {"MV2_COMM_WORLD_RANK", true},
                     {"PALS_RANKID", true},
                     {"SLURM_PROCID", slurm_has_several}};
    const char *rank = NULL;
    for (size_t i = 0; !rank && i < sizeof launchers / sizeof *launchers; i++)
        rank = launchers[i].counts ? getenv(launchers[i].variable) : NULL;
    return rank;
}

bool vf_world_is_first(void)
{
    const char *rank = vf_launcher_rank();
    return !rank || strcmp(rank, "0") == 0;
}
