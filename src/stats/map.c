/* `map`: how often links are lost in each cell of a grid. */
#include "stats/bins.h"
#include "stats/changes.h"
#include "stats/fluid.h"

enum { USUAL_BINS = 32 };

static vf_status put_map(vf_stats_job *job, const vfs_bins *bins, const int64_t *counts,
                         const double *fluid, double volume_time)
{
    static const vfs_heading headings[] = {VFS_REAL("*", "L"),
                                           {"count", "C", VF_STATS_WHOLE},
                                           VFS_REAL("gamma", "C/A/T"),
                                           VFS_REAL("A", "A"),
                                           {0}};
    TRY(vfs_begin_rows(job, headings));
    for (int64_t bin = 0; bin < bins->total; bin++) {
        const double weight = volume_time * (fluid ? fluid[bin] : 1);
        double at[3];
        for (int64_t k = 0, rest = bin; k < 3; rest /= bins->count[k++])
            at[k] = vfs_bin_place(bins, (int)k, (double)(rest % bins->count[k]) + 0.5);
        vfs_out_vector(job, at);
        vfs_out_whole(job, counts[bin]);
        vfs_out_real(job, weight > 0 ? (double)counts[bin] / weight : NAN);
        vfs_out_real(job, weight / bins->time);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

vf_status vf_stats_map(vf_stats_job *job)
{
    const int64_t *asked = job->request.bins;
    if (asked[1] && (asked[2] != 0) != (job->dim == 3))
        return vf_fail(VF_ERROR_INPUT, "the run is %dD, so --bins takes N or %s", job->dim,
                       job->dim == 2 ? "NX,NY" : "NX,NY,NZ");
    for (int k = 0; k < 3; k++)
        TRY(vfs_settle_bins(job, k, k >= job->dim ? 1 : k > 0 ? asked[0] : USUAL_BINS));
    vfs_counted counted;
    vfs_bins bins;
    int64_t *counts = NULL;
    double volume_time = 0, *fluid = NULL;
    TRY(vfs_start_counting(job, &counted));
    TRY(vfs_start_bins(job, asked, &bins));
    TRY(VFS_ROOM(job, counts, bins.total));
    TRY(vfs_read_fluid_shares(job, bins.count, &fluid));
    if (!fluid)
        vfs_warn_of_solids(job);
    while (vfs_count_next_step(&counted)) {
        const double time = vfs_step_time(&counted.cursor);
        vfs_fit_bins(&bins, &counted.cursor.now.box, time);
        volume_time += vfs_bins_volume(&bins) / (double)bins.total * time;
        for (int64_t i = 0; i < counted.count; i++)
            counts[vfs_bin_of(&bins, counted.list[i].at)]++;
    }
    return put_map(job, &bins, counts, fluid, volume_time);
}
