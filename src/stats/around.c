/* `around`: the mean of a column of droplets near changes, in their axes, against the lag. */
#include "stats/bins.h"
#include "stats/changes.h"
#include "stats/estimates.h"
#include "stats/grid.h"

enum { USUAL_LAG = 5, USUAL_BINS = 1 };
static const double usual_spacings = 3;

typedef struct {
    vfs_cursor cursor;
    vfs_counted ahead;
    vfs_queue window; /* the changes within the lag of the cursor's frame */
    vfs_places places;
    const double *values;
    const uint8_t *cut;
    vfs_lookup tracks;
    vfs_grid grid;
    vfs_share *shares; /* by lag, then block, then bin */
    vfs_share *lags;   /* their times, over the changes */
} around;

static int64_t bin_of(int64_t bins, double fraction)
{
    return vf_most(0, vf_least((int64_t)(fraction * (double)bins), bins - 1));
}

/* A link has no direction, so its axis is the one that points towards greater x, or else y or z. */
static void find_axis(const vfs_change *change, double axis[3])
{
    const double *way = change->way;
    const double leading = way[0] != 0 ? way[0] : way[1] != 0 ? way[1] : way[2];
    const double scale = leading == 0 ? 0 : copysign(1 / sqrt(vfs_dot(way, way)), leading);
    for (int k = 0; k < 3; k++)
        axis[k] = way[k] * scale;
}

static int64_t bin_near(const vf_stats_job *job, const double axis[3], const double way[3])
{
    const int64_t bins = job->request.bins[0];
    const double distance = job->request.distance, along = vfs_dot(way, axis);
    const double across = job->dim == 2
                              ? (axis[0] * way[1] - axis[1] * way[0] + distance) / (2 * distance)
                              : sqrt(fmax(0, vfs_dot(way, way) - along * along)) / distance;
    return bin_of(bins, across) * bins + bin_of(bins, (along + distance) / (2 * distance));
}

/* The centre moves with the two droplets, since a flow carries the event along. */
static vf_status add_change(around *self, const vfs_change *change)
{
    const vf_stats_job *job = self->cursor.job;
    const vf_stats_request *request = &job->request;
    const vfs_moment *now = &self->cursor.now;
    const int32_t a = vfs_lookup_find(&self->tracks, (uint64_t)change->tracks[0]);
    const int32_t b = vfs_lookup_find(&self->tracks, (uint64_t)change->tracks[1]);
    if (a < 0 || b < 0 || self->cut[a] || self->cut[b])
        return VF_OK;
    double centre[3], other[3], way[3], axis[3];
    vfs_place(&self->places, a, centre);
    vfs_place(&self->places, b, other);
    vfs_short_way(&now->box, centre, other, way);
    vfs_add_scaled(centre, 0.5, way);
    find_axis(change, axis);
    TRY(vfs_grid_search(&self->grid, centre));

    const int64_t lag = now->frame - change->frame + request->lag;
    vfs_share *shares = self->shares + (lag * request->blocks + vfs_block_of(job, change->frame)) *
                                           request->bins[0] * request->bins[0];
    self->lags[lag].sum += now->time - change->time;
    self->lags[lag].weight++;
    for (int64_t i = 0; i < self->grid.found_count; i++) {
        const vfs_near *near = &self->grid.found[i];
        if (self->cut[near->point] || !isfinite(self->values[near->point]))
            continue;
        vfs_share *share = &shares[bin_near(job, axis, near->way)];
        share->sum += self->values[near->point];
        share->weight++;
    }
    return VF_OK;
}

static vf_status add_frame(around *self)
{
    vfs_cursor *cursor = &self->cursor;
    vf_stats_job *job = cursor->job;
    const int64_t count = cursor->now.rows[VFS_DROPLETS];
    const int64_t *tracks = vfs_values(cursor, VFS_DROPLETS, "track", VF_INT64);
    self->cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    self->values = vfs_values(cursor, VFS_DROPLETS, job->request.column, VF_FLOAT64);
    self->places = vfs_places_of(cursor, VFS_DROPLETS);
    TRY(job->status);
    TRY(vfs_lookup_tracks(job, &self->tracks, tracks, count));
    TRY(vfs_grid_reset(job, &self->grid, &cursor->now.box, count));
    for (int64_t row = 0; row < count; row++) {
        double at[3];
        vfs_place(&self->places, row, at);
        vfs_grid_add(&self->grid, at);
    }
    for (int64_t number = self->window.first; number < self->window.end; number++)
        TRY(add_change(self, vfs_change_at(&self->window, number)));
    return VF_OK;
}

static vf_status move_window(around *self)
{
    vf_stats_job *job = self->cursor.job;
    const int64_t frame = self->cursor.now.frame, lag = job->request.lag;
    vfs_forget_before(&self->window, frame - lag);
    while (vf_most(self->ahead.cursor.now.frame, job->first_step - 1) < frame + lag &&
           vfs_count_next_step(&self->ahead))
        for (int64_t i = 0; i < self->ahead.count; i++)
            TRY(vfs_queue_add(job, &self->window, &self->ahead.list[i]));
    return job->status;
}

static vf_status put_lag(const around *self, int64_t lag)
{
    vf_stats_job *job = self->cursor.job;
    const vf_stats_request *request = &job->request;
    const int64_t side = request->bins[0], bins = side * side;
    for (int64_t bin = 0; bin < bins; bin++) {
        const vfs_estimate value =
            vfs_estimate_ratio(job, &self->shares[lag * request->blocks * bins + bin], bins);
        const int64_t row = bin / side;
        const double along = ((double)(bin % side) + 0.5) / (double)side;
        const double across = ((double)row + 0.5) / (double)side;
        vfs_out_whole(job, lag - request->lag);
        vfs_out_real(job, self->lags[lag].sum / self->lags[lag].weight);
        vfs_out_real(job, (2 * along - 1) * request->distance);
        vfs_out_real(job, (job->dim == 2 ? 2 * across - 1 : across) * request->distance);
        vfs_out_whole(job, (int64_t)self->lags[lag].weight);
        vfs_out_whole(job, (int64_t)value.weight);
        vfs_out_real(job, value.mean);
        vfs_out_real(job, value.error);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

static vf_status start_around(vf_stats_job *job, around *self)
{
    vf_stats_request *request = &job->request;
    if (request->count == VF_COUNT_EVENTS)
        return vf_fail(VF_ERROR_INPUT, "around takes its axes from links, so it needs --count lost "
                                       "or gained; --kind t1 gives one for each T1");
    TRY(vfs_need_column(job, VFS_DROPLETS, request->column));
    TRY(vfs_start_counting(job, &self->ahead));
    self->ahead.changes.with_tracks = true;
    TRY(vfs_settle_blocks(job));
    TRY(vfs_settle("lag", &request->lag, USUAL_LAG, 0, INT64_MAX));
    request->lag = vf_least(request->lag, job->end - job->first - 1);
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    const int64_t lags = 2 * request->lag + 1, bins = request->bins[0] * request->bins[0];
    TRY(vfs_check_bins((double)lags * (double)request->blocks * (double)bins));
    TRY(vfs_settle_distance(job, usual_spacings));
    TRY(VFS_ROOM(job, self->lags, lags));
    return VFS_ROOM(job, self->shares, lags * request->blocks * bins);
}

vf_status vf_stats_around(vf_stats_job *job)
{
    around self = {.cursor = {.job = job}, .window = VFS_NO_CHANGES};
    TRY(start_around(job, &self));
    while (vfs_next_frame(&self.cursor)) {
        TRY(move_window(&self));
        if (self.window.first < self.window.end)
            TRY(add_frame(&self));
    }
    const char *unit = vfs_stored_unit(job, job->request.column);
    TRY(vfs_begin_rows(job, (vfs_heading[]){{"lag", "frames", VF_STATS_WHOLE},
                                            VFS_REAL("time", "T"),
                                            VFS_REAL("along", "L"),
                                            VFS_REAL("across", "L"),
                                            {"count", "C", VF_STATS_WHOLE},
                                            VFS_WHOLE("samples"),
                                            VFS_REAL("mean", unit),
                                            VFS_REAL("error", unit),
                                            {0}}));
    for (int64_t lag = 0; lag <= 2 * job->request.lag; lag++)
        TRY(put_lag(&self, lag));
    return VF_OK;
}
