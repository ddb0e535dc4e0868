/* `msd`: the mean squared displacement against the lag, from every origin. */
#include "stats/moves.h"

enum { USUAL_LAGS = 32 };

typedef struct {
    double origins, time, samples;
    double squares[3], fourth, common; /* `common` is the part that is the mean move of an origin */
} lag_sums;

static void add_origin(const vfs_origin *origin, const vfs_moment *now, const vfs_paths *paths,
                       lag_sums *sums)
{
    const vfs_drift drift = vfs_drift_between(&origin->moment.box, &now->box);
    double moves[3] = {0}, squares[3] = {0}, fourth = 0;
    int64_t samples = 0;
    for (int64_t path = 0; path < origin->count; path++) {
        if (paths->list[path].since > origin->moment.frame)
            continue;
        double move[3];
        vfs_displacement(&origin->list[path], &paths->list[path], &drift, move);
        for (int k = 0; k < 3; k++) {
            moves[k] += move[k];
            squares[k] += move[k] * move[k];
        }
        fourth += vfs_dot(move, move) * vfs_dot(move, move);
        samples++;
    }
    sums->origins++;
    sums->time += now->time - origin->moment.time;
    sums->samples += (double)samples;
    sums->fourth += fourth;
    sums->common += samples > 0 ? vfs_dot(moves, moves) / (double)samples : 0;
    vfs_add_scaled(sums->squares, 1, squares);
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
        const int64_t taken = (cursor.now.frame - job->first) / every;
        for (int64_t lag = 1; lag <= vf_least(lags, taken); lag++)
            add_origin(&origins[(taken - lag) % lags], &cursor.now, &paths, &sums[lag - 1]);
        TRY(vfs_set_origin(&cursor, &paths, &origins[taken % lags]));
    }
    TRY(vfs_begin_rows(job, headings));
    for (int64_t lag = 1; lag <= lags; lag++)
        TRY(put_lag(job, lag * every, &sums[lag - 1]));
    return VF_OK;
}
