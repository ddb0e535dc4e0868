/* `around`: the mean of a quantity of droplets near changes, in their axes, against the lag. */
#include "stats/bins.h"
#include "stats/changes.h"
#include "stats/estimates.h"
#include "stats/grid.h"
#include "stats/quantity.h"

enum { USUAL_LAG = 5, USUAL_BINS = 1 };
static const double usual_spacings = 3;

typedef struct {
    vfs_cursor cursor;
    vfs_counted ahead;
    vfs_queue window; /* the changes within the lag of the cursor's frame */
    vfs_places places;
    vfs_quantity quantity;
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

/* In 3D, across is away from the axis, which means nothing on it. */
static double component_across(int dim, const double axis[3], const double way[3],
                               const double vector[3])
{
    const double least_square_sine = 1e-18;
    if (dim == 2)
        return axis[0] * vector[1] - axis[1] * vector[0];
    double out[3] = {way[0], way[1], way[2]};
    vfs_add_scaled(out, -vfs_dot(way, axis), axis);
    const double square = vfs_dot(out, out);
    return square > least_square_sine * vfs_dot(way, way) ? vfs_dot(out, vector) / sqrt(square)
                                                          : NAN;
}

static double value_near(const around *self, const vfs_near *near, const double axis[3],
                         const double past_centre[3])
{
    const vfs_quantity *quantity = &self->quantity;
    const double *vector = quantity->values[near->point];
    double move[3];
    if (quantity->component == VFS_NUMBER)
        return vector[0];
    if (quantity->source == VFS_MOVE) {
        for (int k = 0; k < 3; k++)
            move[k] = near->way[k] - (vector[k] - past_centre[k]);
        vfs_shorten(&self->cursor.past.box, move);
        vector = move;
    }
    return quantity->component == VFS_ALONG
               ? vfs_dot(vector, axis)
               : component_across(self->places.dim, axis, near->way, vector);
}

static void find_midpoint(const vfs_frame_box *box, const double a[3], const double b[3],
                          double midpoint[3])
{
    vfs_short_way(box, a, b, midpoint);
    for (int k = 0; k < 3; k++)
        midpoint[k] = a[k] + midpoint[k] / 2;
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
    double ends[2][3], centre[3], past_centre[3] = {0}, axis[3];
    vfs_place(&self->places, a, ends[0]);
    vfs_place(&self->places, b, ends[1]);
    find_midpoint(&now->box, ends[0], ends[1], centre);
    if (self->quantity.source == VFS_MOVE)
        find_midpoint(&self->cursor.past.box, self->quantity.values[a], self->quantity.values[b],
                      past_centre);
    find_axis(change, axis);
    TRY(vfs_grid_search(&self->grid, centre));

    const int64_t lag = now->frame - change->frame + request->lag;
    vfs_share *shares = self->shares + (lag * request->blocks + vfs_block_of(job, change->frame)) *
                                           request->bins[0] * request->bins[0];
    self->lags[lag].sum += now->time - change->time;
    self->lags[lag].weight++;
    for (int64_t i = 0; i < self->grid.found_count; i++) {
        const vfs_near *near = &self->grid.found[i];
        const double value = value_near(self, near, axis, past_centre);
        if (!isfinite(value))
            continue;
        vfs_share *share = &shares[bin_near(job, axis, near->way)];
        share->sum += value;
        share->weight++;
    }
    return VF_OK;
}

static vf_status add_frame(around *self)
{
    vfs_cursor *cursor = &self->cursor;
    vf_stats_job *job = cursor->job;
    const int64_t count = cursor->now.rows[VFS_DROPLETS];
    TRY(vfs_read_quantity(cursor, &self->quantity));
    const int64_t *tracks = vfs_values(cursor, VFS_DROPLETS, "track", VF_INT64);
    self->cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    self->places = vfs_places_of(cursor, VFS_DROPLETS);
    TRY(job->status);
    TRY(vfs_lookup_tracks(job, &self->tracks, tracks, count));
    TRY(vfs_grid_reset(&self->grid, &cursor->now.box, count));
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
    TRY(vfs_settle_quantity(job, &self->quantity));
    TRY(vfs_start_counting(job, &self->ahead));
    self->ahead.changes.with_tracks = true;
    TRY(vfs_settle_blocks(job));
    TRY(vfs_settle("lag", &request->lag, USUAL_LAG, 0, INT64_MAX));
    request->lag = vf_least(request->lag, job->end - job->first - 1);
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    const int64_t lags = 2 * request->lag + 1, bins = request->bins[0] * request->bins[0];
    TRY(vfs_check_bins((double)lags * (double)request->blocks * (double)bins));
    TRY(vfs_start_grid(job, usual_spacings, &self->grid));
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
    const char *unit = self.quantity.unit;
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
