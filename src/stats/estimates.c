/* Least squares, and standard errors. */
#include "stats/estimates.h"

#include <string.h>

enum { USUAL_BLOCKS = 10, MOST_BLOCKS = 10000 };

vf_status vfs_settle_blocks(vf_stats_job *job)
{
    TRY(vfs_need_steps(job));
    TRY(vfs_settle("blocks", &job->request.blocks, USUAL_BLOCKS, 1, MOST_BLOCKS));
    job->request.blocks = vf_least(job->request.blocks, job->end - job->first_step);
    return VF_OK;
}

vfs_estimate vfs_estimate_ratio(const vf_stats_job *job, const vfs_share *shares, int64_t stride)
{
    vfs_estimate all = {.mean = NAN, .error = NAN};
    double used = 0, scatter = 0;
    for (int64_t block = 0; block < job->request.blocks; block++) {
        all.sum += shares[block * stride].sum;
        all.weight += shares[block * stride].weight;
        used += shares[block * stride].weight > 0;
    }
    if (used > 0)
        all.mean = all.sum / all.weight;
    for (int64_t block = 0; block < job->request.blocks; block++) {
        const double excess = shares[block * stride].sum - all.mean * shares[block * stride].weight;
        scatter += excess * excess;
    }
    if (used > 1)
        all.error = sqrt(scatter * used / (used - 1)) / all.weight;
    return all;
}

/* Such a matrix needs no exchange of rows. */
bool vfs_invert(int size, const double matrix[3][3], double inverse[3][3])
{
    const double least_pivot = 1e-12;
    double left[3][3];
    memcpy(left, matrix, sizeof left);
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            inverse[i][k] = i == k && i < size;
    for (int i = 0; i < 3 && i < size; i++) {
        if (!(left[i][i] > least_pivot * matrix[i][i]))
            return false;
        const double scale = 1 / left[i][i];
        for (int k = 0; k < 3; k++) {
            left[i][k] *= scale;
            inverse[i][k] *= scale;
        }
        for (int j = 0; j < 3 && j < size; j++) {
            const double factor = j == i ? 0 : -left[j][i];
            vfs_add_scaled(left[j], factor, left[i]);
            vfs_add_scaled(inverse[j], factor, inverse[i]);
        }
    }
    return true;
}
