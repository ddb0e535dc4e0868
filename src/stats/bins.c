/* The places and fluid areas of bins. */
#include "stats/bins.h"

#include "stats/fluid.h"

vf_status vfs_settle_bins(vf_stats_job *job, int axis, int64_t usual)
{
    int64_t *bins = &job->request.bins[axis];
    if (*bins == 0)
        *bins = usual;
    return vfs_settle("bins", bins, usual, 1, VFS_MOST_BINS);
}

vf_status vfs_check_bins(double count)
{
    if (count <= VFS_MOST_BINS)
        return VF_OK;
    return vf_fail(
        VF_ERROR_INPUT,
        "that needs sums for %.0f bins, counting each block and lag, but %d is the most; "
        "ask for fewer",
        count, VFS_MOST_BINS);
}

vf_status vfs_first_box(vf_stats_job *job, vfs_frame_box *box)
{
    vfs_cursor cursor = {.job = job};
    (void)vfs_next_frame(&cursor);
    *box = cursor.now.box;
    return job->status;
}

/* Widens [low, high] to hold the droplets from row `first`, which is negative for Past. */
static vf_status enclose_droplets(vfs_cursor *cursor, int64_t first, double low[3], double high[3])
{
    const vfs_places places =
        first < 0 ? vfs_places_with_past(cursor) : vfs_places_of(cursor, VFS_DROPLETS);
    TRY(cursor->job->status);
    for (int64_t row = first; row < cursor->now.rows[VFS_DROPLETS]; row++) {
        double at[3];
        vfs_place(&places, row, at);
        for (int k = 0; k < 3; k++) {
            low[k] = at[k] < low[k] ? at[k] : low[k];
            high[k] = at[k] > high[k] ? at[k] : high[k];
        }
    }
    return VF_OK;
}

vf_status vfs_mean_spacing(vf_stats_job *job, double *spacing)
{
    *spacing = 1;
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);) {
        const vfs_moment *now = &cursor.now;
        double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
        double volume = job->fluid_fraction;
        TRY(enclose_droplets(&cursor, 0, low, high));
        for (int k = 0; k < (job->dim == 3 ? 3 : 2); k++)
            volume *= now->box.axis[k] == VF_AXIS_OPEN ? high[k] - low[k] : now->box.length[k];
        if (now->rows[VFS_DROPLETS] > 1 && volume > 0) {
            *spacing = pow(volume / (double)now->rows[VFS_DROPLETS], 1.0 / job->dim);
            break;
        }
    }
    return job->status;
}

static vf_status span_open_axes(vfs_bins *bins)
{
    vf_stats_job *job = bins->job;
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);)
        TRY(enclose_droplets(&cursor,
                             cursor.now.frame == job->first ? -cursor.past.rows[VFS_DROPLETS] : 0,
                             low, high));
    for (int k = 0; k < 3; k++)
        if (bins->fixed[k] && low[k] <= high[k]) {
            bins->low[k] = low[k];
            bins->length[k] = high[k] - low[k];
        }
    return job->status;
}

vf_status vfs_start_bins(vf_stats_job *job, const int64_t count[3], vfs_bins *bins)
{
    vfs_frame_box box;
    TRY(vfs_check_bins((double)count[0] * (double)count[1] * (double)count[2]));
    TRY(vfs_first_box(job, &box));
    *bins = (vfs_bins){.job = job,
                       .axis = -1,
                       .count = {count[0], count[1], count[2]},
                       .total = count[0] * count[1] * count[2]};
    for (int k = 0; k < 3; k++)
        bins->fixed[k] = k < job->dim && box.axis[k] == VF_AXIS_OPEN;
    return bins->fixed[0] || bins->fixed[1] || bins->fixed[2] ? span_open_axes(bins) : VF_OK;
}

/* The only axis with walls, else the only one with ends, else y. */
static int usual_axis(const vf_stats_job *job, const vfs_frame_box *box)
{
    int walls = 0, ends = 0, walled = 1, ended = 1;
    for (int k = 0; k < 3; k++) {
        if (job->walls[k]) {
            walls++;
            walled = k;
        }
        if (box->axis[k] == VF_AXIS_WALLED) {
            ends++;
            ended = k;
        }
    }
    return walls == 1 ? walled : ends == 1 ? ended : 1;
}

vf_status vfs_start_profile(vf_stats_job *job, int64_t count, vfs_bins *bins)
{
    vf_stats_request *request = &job->request;
    vfs_frame_box box;
    TRY(vfs_first_box(job, &box));
    TRY(vfs_settle_axis(job, "axis", &request->axis, usual_axis(job, &box)));
    const int axis = request->axis;
    int64_t counts[3] = {1, 1, 1};
    counts[axis] = count;
    TRY(vfs_start_bins(job, counts, bins));
    bins->axis = axis;
    if (request->has_range) {
        const double low = box.low[axis], high = low + box.length[axis];
        if (!bins->fixed[axis] && (request->range[0] >= high || request->range[1] <= low))
            return vf_fail(VF_ERROR_INPUT, "--range lies outside the box, which is %g:%g along %c",
                           low, high, 'x' + axis);
        bins->fixed[axis] = true;
        bins->low[axis] = request->range[0];
        bins->length[axis] = request->range[1] - request->range[0];
    }
    return vfs_read_fluid_layers(job, axis, &bins->fluid_before);
}

void vfs_fit_bins(vfs_bins *bins, const vfs_frame_box *box, double time)
{
    bins->time += time;
    for (int k = 0; k < 3; k++) {
        if (!bins->fixed[k]) {
            bins->low[k] = box->low[k];
            bins->length[k] = box->length[k];
        }
        bins->per_length[k] = bins->length[k] > 0 ? (double)bins->count[k] / bins->length[k] : 0;
        /* As a running mean, an end that never moves stays exact. */
        bins->mean_low[k] += (bins->low[k] - bins->mean_low[k]) * (time / bins->time);
        bins->mean_length[k] += (bins->length[k] - bins->mean_length[k]) * (time / bins->time);
    }
}

double vfs_bin_place(const vfs_bins *bins, int axis, double bin)
{
    return bins->mean_low[axis] + bins->mean_length[axis] * bin / (double)bins->count[axis];
}

double vfs_bins_volume(const vfs_bins *bins)
{
    return bins->length[0] * bins->length[1] * (bins->job->dim == 3 ? bins->length[2] : 1);
}

/* A periodic box begins in the middle of its first layer, and ends in the middle of its image. */
static double fluid_below(const vfs_bins *bins, double place)
{
    const vf_stats_job *job = bins->job;
    const double *before = bins->fluid_before, layers = job->sites[bins->axis];
    double passed = fmax(0, (place - job->origin[bins->axis]) / job->spacing[bins->axis] + 0.5);
    const double whole_boxes = floor(passed / layers);
    passed = fmod(passed, layers);
    const int64_t layer = (int64_t)passed;
    return whole_boxes * before[(int64_t)layers] + before[layer] +
           (passed - (double)layer) * (before[layer + 1] - before[layer]);
}

double vfs_slice_volume(const vfs_bins *bins, const vfs_frame_box *box, int64_t bin)
{
    const int axis = bins->axis;
    const double width = bins->length[axis] / (double)bins->count[axis];
    double low = bins->low[axis] + width * (double)bin, high = low + width;
    if (box->axis[axis] != VF_AXIS_OPEN) {
        low = fmax(low, box->low[axis]);
        high = fmin(high, box->low[axis] + box->length[axis]);
    }
    if (!(low < high))
        return 0;
    if (bins->fluid_before)
        return (fluid_below(bins, high) - fluid_below(bins, low)) * bins->job->site_volume;
    return vfs_bins_volume(bins) / bins->length[axis] * (high - low);
}
