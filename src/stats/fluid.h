/* What a run records of its mask. */
#ifndef VF_STATS_FLUID_H
#define VF_STATS_FLUID_H

#include "stats/job.h"

/** The fluid sites before each layer along an axis, and in all. Left NULL if the run has none. */
vf_status vfs_read_fluid_layers(vf_stats_job *job, int axis, double **before);

/** The share of fluid in each of these bins of the box, x fastest. Left NULL likewise. */
vf_status vfs_read_fluid_shares(vf_stats_job *job, const int64_t bins[3], double **shares);

/** For a run whose mask left no such record. */
void vfs_warn_of_solids(const vf_stats_job *job);

#endif
