/* The tool's group of ranks: all that a launcher started, or one process with no MPI at all. */
#ifndef VF_WORLD_H
#define VF_WORLD_H

#include "voroflip.h"

/** The rank that a launcher gave this process, or NULL if it needs no MPI. */
const char *vf_launcher_rank(void);

/** False if a launcher made this process a rank other than 0. Works before vf_world_start. */
bool vf_world_is_first(void);

/** Starts MPI if a launcher such as mpirun or srun started this process. The exchange lasts until
 *  vf_world_finish. Collective. */
vf_status vf_world_start(const vf_exchange **exchange);

/** Collective. */
void vf_world_finish(void);

#endif
