/* Cuts space into equal bins, which stretch with a box that changes. */
#ifndef VF_STATS_BINS_H
#define VF_STATS_BINS_H

#include "stats/cursor.h"

/** No statistic keeps sums for more bins than this, times its blocks. */
enum { VFS_MOST_BINS = 1 << 22 };

typedef struct {
    vf_stats_job *job;
    int axis; /* of a profile, or -1 */
    int64_t count[3], total;
    double low[3], length[3], per_length[3]; /* in the latest box */
    bool fixed[3];                           /* by --range, or by the droplets on an open axis */
    double *fluid_before; /* each layer along the axis, in sites; NULL if that is not known */
    double time, mean_low[3], mean_length[3];
} vfs_bins;

/** Settles the request's number of bins along one axis. */
vf_status vfs_settle_bins(vf_stats_job *job, int axis, int64_t usual);

/** Fails if there are more than VFS_MOST_BINS. */
vf_status vfs_check_bins(double count);

vf_status vfs_start_bins(vf_stats_job *job, const int64_t count[3], vfs_bins *bins);

/** Slices along the request's axis, which is the walled one by default. */
vf_status vfs_start_profile(vf_stats_job *job, int64_t count, vfs_bins *bins);

/** Fits the bins to a box that holds for some time. */
void vfs_fit_bins(vfs_bins *bins, const vfs_frame_box *box, double time);

/** The bin of a point of the upright box, x fastest, or -1 if it is outside --range. */
static inline int64_t vfs_bin_of(const vfs_bins *bins, const double at[3])
{
    int64_t bin = 0;
    for (int k = 2; k >= 0; k--) {
        if (bins->count[k] == 1 && k != bins->axis)
            continue;
        const double place = (at[k] - bins->low[k]) * bins->per_length[k];
        const int64_t last = bins->count[k] - 1;
        if (k == bins->axis && bins->job->request.has_range &&
            !(place >= 0 && place < (double)bins->count[k]))
            return -1;
        bin = bin * bins->count[k] + (place >= (double)last ? last
                                      : place > 0           ? (int64_t)place
                                                            : 0);
    }
    return bin;
}

/** The mean place, over time, that lies `bin` bins from the low end of an axis. */
double vfs_bin_place(const vfs_bins *bins, int axis, double bin);

/** The area or volume of all bins in the latest box, solid or not. */
double vfs_bins_volume(const vfs_bins *bins);

/** The fluid area or volume of one slice of a profile in that box. */
double vfs_slice_volume(const vfs_bins *bins, const vfs_frame_box *box, int64_t bin);

/** The box of the first chosen frame. */
vf_status vfs_first_box(vf_stats_job *job, vfs_frame_box *box);

/** The root of the area (volume) per droplet, in the first chosen frame that has several. */
vf_status vfs_mean_spacing(vf_stats_job *job, double *spacing);

#endif
