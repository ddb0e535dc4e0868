/* `velocity`: the mean velocity in slices along an axis. */
#include "stats/estimates.h"
#include "stats/flow.h"

enum { USUAL_BINS = 32 };

static vf_status put_velocity(vf_stats_job *job, const vfs_bins *bins, const int64_t *samples,
                              const vfs_share *shares)
{
    static const vfs_heading headings[] = {VFS_REAL("#", "L"),
                                           VFS_WHOLE("samples"),
                                           VFS_REAL("v*", "L/T"),
                                           VFS_REAL("v*_error", "L/T"),
                                           {0}};
    TRY(vfs_begin_rows(job, headings));
    for (int64_t bin = 0; bin < bins->total; bin++) {
        double mean[3], error[3];
        for (int k = 0; k < 3; k++) {
            const vfs_estimate speed =
                vfs_estimate_ratio(job, &shares[3 * bin + k], 3 * bins->total);
            mean[k] = speed.mean;
            error[k] = speed.error;
        }
        vfs_out_real(job, vfs_bin_place(bins, bins->axis, (double)bin + 0.5));
        vfs_out_whole(job, samples[bin]);
        vfs_out_vector(job, mean);
        vfs_out_vector(job, error);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

vf_status vf_stats_velocity(vf_stats_job *job)
{
    vfs_bins bins;
    int64_t *samples = NULL;
    vfs_share *shares = NULL; /* by block, then bin, then axis */
    TRY(vfs_settle_blocks(job));
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    TRY(vfs_check_bins((double)(job->request.bins[0] * job->request.blocks)));
    TRY(vfs_start_profile(job, job->request.bins[0], &bins));
    TRY(VFS_ROOM(job, samples, bins.total));
    TRY(VFS_ROOM(job, shares, 3 * bins.total * job->request.blocks));
    for (vfs_flow step = {.cursor = {.job = job}}; vfs_next_flow(&step, &bins);) {
        vfs_share *of_block = shares + 3 * bins.total * vfs_block_of(job, step.cursor.now.frame);
        for (int64_t droplet = 0; droplet < step.moves.count; droplet++) {
            if (step.moves.before[droplet] < 0)
                continue;
            double at[3], move[3];
            vfs_find_move(&step, droplet, at, move);
            const int64_t bin = vfs_bin_of(&bins, at);
            if (bin < 0)
                continue;
            samples[bin]++;
            for (int k = 0; k < 3; k++) {
                of_block[3 * bin + k].sum += move[k];
                of_block[3 * bin + k].weight += step.time;
            }
        }
    }
    return put_velocity(job, &bins, samples, shares);
}
