/* Least squares, and standard errors from blocks of consecutive steps. */
#ifndef VF_STATS_ESTIMATES_H
#define VF_STATS_ESTIMATES_H

#include "stats/job.h"

/** Settles the request's number of blocks, which is at most the number of steps. */
vf_status vfs_settle_blocks(vf_stats_job *job);

static inline int64_t vfs_block_of(const vf_stats_job *job, int64_t frame)
{
    return (frame - job->first_step) * job->request.blocks / (job->end - job->first_step);
}

typedef struct {
    double sum, weight;
} vfs_share;

typedef struct {
    double sum, weight, mean, error;
} vfs_estimate;

/** The ratio of sum to weight over the request's blocks, whose shares lie `stride` apart. */
vfs_estimate vfs_estimate_ratio(const vf_stats_job *job, const vfs_share *shares, int64_t stride);

/** Inverts a symmetric matrix of sums of products. False if it is singular, or nearly. */
bool vfs_invert(int size, const double matrix[3][3], double inverse[3][3]);

#endif
