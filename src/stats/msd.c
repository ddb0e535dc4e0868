/* `msd`: the mean squared displacement against the lag, from every origin. */
#include "stats/moves.h"

#include <unistd.h>

enum { USUAL_LAGS = 32 };

typedef struct {
    double origins, time, samples;
    double squares[3], fourth, common; /* `common` is the part that is the mean move of an origin */
} lag_sums;

/* Inlined for each dimension, and without a branch, so that it takes several paths at once. */
static inline __attribute__((always_inline)) void add_paths(int dim, const vfs_paths *paths,
                                                            const vfs_origin *origin,
                                                            const double *const starts[3],
                                                            lag_sums *sums)
{
    const double frame = (double)origin->moment.frame, *since = paths->since;
    const double *x = paths->places.at[0], *y = paths->places.at[1], *z = paths->places.at[2];
    const double *x0 = starts[0], *y0 = starts[1], *z0 = starts[2];
    double samples = 0, sx = 0, sy = 0, sz = 0, xx = 0, yy = 0, zz = 0, fourth = 0;
#pragma omp simd reduction(+ : samples, sx, sy, sz, xx, yy, zz, fourth)
    for (int64_t path = 0; path < origin->count; path++) {
        const double followed = since[path] <= frame ? 1 : 0;
        const double dx = followed * (x[path] - x0[path]), dy = followed * (y[path] - y0[path]);
        double square = dx * dx + dy * dy;
        if (dim == 3) {
            const double dz = followed * (z[path] - z0[path]);
            sz += dz;
            zz += dz * dz;
            square += dz * dz;
        }
        samples += followed;
        sx += dx;
        sy += dy;
        xx += dx * dx;
        yy += dy * dy;
        fourth += square * square;
    }
    sums->samples += samples;
    sums->fourth += fourth;
    sums->common += samples > 0 ? (sx * sx + sy * sy + sz * sz) / samples : 0;
    vfs_add_scaled(sums->squares, 1, (double[]){xx, yy, zz});
}

static vf_status add_origin(const vfs_cursor *cursor, vfs_paths *paths, const vfs_origin *origin,
                            lag_sums *sums)
{
    const double *starts[3];
    TRY(vfs_find_starts(cursor, paths, origin, starts));
    sums->origins++;
    sums->time += cursor->now.time - origin->moment.time;
    if (cursor->job->dim == 2)
        add_paths(2, paths, origin, starts, sums);
    else
        add_paths(3, paths, origin, starts, sums);
    return VF_OK;
}

static vf_status put_lag(vf_stats_job *job, int64_t frames, const lag_sums *sums)
{
    double along[3] = {0};
    vfs_add_scaled(along, 1 / sums->samples, sums->squares);
    const double all = along[0] + along[1] + along[2], own = all - sums->common / sums->samples;
    vfs_out_whole(job, frames);
    vfs_out_real(job, sums->time / sums->origins);
    vfs_out_whole(job, (int64_t)sums->samples);
    vfs_out_real(job, all);
    vfs_out_vector(job, along);
    vfs_out_real(job, own < 0 ? 0 : own);
    vfs_out_real(job, job->dim * sums->fourth / sums->samples / ((job->dim + 2) * all * all) - 1);
    return vfs_end_row(job);
}

/* Origins are filled one by one, so without this the system would end the job, and late. */
static vf_status check_memory(const vf_stats_job *job, int64_t lags, int64_t paths)
{
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double each = (double)paths * 2 * job->dim * sizeof(double), giga = 1e9;
    if ((double)lags * each <= memory)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "%" PRId64 " lags of %" PRId64 " droplets take %.3g GB, but the machine has "
                   "%.3g; lower --lag or raise --every, so that --lag / --every is under %.0f",
                   lags, paths, (double)lags * each / giga, memory / giga, memory / each);
}

vf_status vf_stats_msd(vf_stats_job *job)
{
    static const vfs_heading headings[] = {{"lag", "frames", VF_STATS_WHOLE},
                                           VFS_REAL("time", "T"),
                                           VFS_WHOLE("samples"),
                                           VFS_REAL("msd", "L^2"),
                                           VFS_REAL("msd_*", "L^2"),
                                           VFS_REAL("msd_without_drift", "L^2"),
                                           VFS_REAL("alpha2", ""),
                                           {0}};
    vf_stats_request *request = &job->request;
    const int64_t longest = job->end - job->first - 1;
    if (longest == 0)
        return vfs_refuse_one_frame(job);
    TRY(vfs_settle("every", &request->every, 1, 1, longest));
    const int64_t every = request->every;
    TRY(vfs_settle("lag", &request->lag, USUAL_LAGS * every, every, INT64_MAX));
    const int64_t lags = vf_least(request->lag, longest) / every;
    vfs_origin *origins = NULL; /* the latest, as a ring */
    lag_sums *sums = NULL;
    vfs_paths paths = {0};
    TRY(VFS_ROOM(job, origins, lags));
    TRY(VFS_ROOM(job, sums, lags));
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);) {
        TRY(vfs_follow_paths(&cursor, &paths));
        if ((cursor.now.frame - job->first) % every != 0)
            continue;
        TRY(check_memory(job, lags, paths.count));
        const int64_t taken = (cursor.now.frame - job->first) / every;
        for (int64_t lag = 1; lag <= vf_least(lags, taken); lag++)
            TRY(add_origin(&cursor, &paths, &origins[(taken - lag) % lags], &sums[lag - 1]));
        TRY(vfs_set_origin(&cursor, &paths, &origins[taken % lags]));
    }
    TRY(vfs_begin_rows(job, headings));
    for (int64_t lag = 1; lag <= lags; lag++)
        TRY(put_lag(job, lag * every, &sums[lag - 1]));
    return VF_OK;
}
