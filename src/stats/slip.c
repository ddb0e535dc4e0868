/* `slip`: the flow near each wall, carried on to the wall by a polynomial. */
#include "stats/estimates.h"
#include "stats/flow.h"

enum { MOST_DEGREE = 2 };

/* Sums for a polynomial in s, the distance from a wall as a fraction of the depth. */
typedef struct {
    double samples;
    double powers[2 * MOST_DEGREE + 1]; /* of s, weighted by time */
    double moves[3];                    /* times 1, s and s^2 */
} wall_sums;

static void add_sums(wall_sums *all, double sign, const wall_sums *part)
{
    all->samples += sign * part->samples;
    for (int i = 0; i <= 2 * MOST_DEGREE; i++)
        all->powers[i] += sign * part->powers[i];
    vfs_add_scaled(all->moves, sign, part->moves);
}

static void add_sample(wall_sums *sums, double s, double move, double time)
{
    const wall_sums sample = {
        1,
        {time, time * s, time * s * s, time * s * s * s, time * s * s * s * s},
        {move, move * s, move * s * s}};
    add_sums(sums, 1, &sample);
}

enum { SLIP, SHEAR_RATE, SLIP_LENGTH, RESULTS };

static void fit_wall(const vf_stats_request *request, int wall, const wall_sums *sums,
                     double results[RESULTS])
{
    const double *p = sums->powers;
    const double matrix[3][3] = {{p[0], p[1], p[2]}, {p[1], p[2], p[3]}, {p[2], p[3], p[4]}};
    double inverse[3][3];
    const bool fits = sums->samples > (double)request->degree &&
                      vfs_invert((int)request->degree + 1, matrix, inverse);
    const double inward_slope =
        fits && request->degree > 0 ? vfs_dot(inverse[1], sums->moves) / request->depth : NAN;
    results[SLIP] = fits ? vfs_dot(inverse[0], sums->moves) - request->wall_speed[wall] : NAN;
    results[SHEAR_RATE] = wall == 0 ? inward_slope : -inward_slope;
    results[SLIP_LENGTH] = results[SLIP] / inward_slope;
}

/* The jackknife: how far the fits scatter when each block is left out in turn. */
static void find_errors(const vf_stats_request *request, int wall, const wall_sums *all,
                        const wall_sums *blocks, double errors[RESULTS])
{
    double used = 0, mean[RESULTS] = {0}, scatter[RESULTS] = {0};
    for (int64_t block = 0; block < request->blocks; block++) {
        if (blocks[block].samples == 0)
            continue;
        wall_sums others = *all;
        double results[RESULTS];
        add_sums(&others, -1, &blocks[block]);
        fit_wall(request, wall, &others, results);
        used++;
        for (int i = 0; i < RESULTS; i++) {
            const double excess = results[i] - mean[i];
            mean[i] += excess / used;
            scatter[i] += excess * (results[i] - mean[i]);
        }
    }
    for (int i = 0; i < RESULTS; i++)
        errors[i] = used > 1 ? sqrt(scatter[i] * (used - 1) / used) : NAN;
}

static vf_status put_wall(vf_stats_job *job, const vfs_bins *channel, int wall,
                          const wall_sums *blocks)
{
    const vf_stats_request *request = &job->request;
    wall_sums all = {0};
    double results[RESULTS], errors[RESULTS];
    for (int64_t block = 0; block < request->blocks; block++)
        add_sums(&all, 1, &blocks[block]);
    fit_wall(request, wall, &all, results);
    find_errors(request, wall, &all, blocks, errors);
    if (isnan(results[SLIP]))
        vfs_note(job,
                 "warning: too few layers of droplets lie within %g of the %s wall; raise "
                 "--depth or lower --degree",
                 request->depth, wall ? "high" : "low");
    vfs_out_word(job, wall ? "high" : "low");
    vfs_out_real(job, vfs_bin_place(channel, channel->axis, wall));
    vfs_out_whole(job, (int64_t)all.samples);
    vfs_out_real(job, results[SLIP] + request->wall_speed[wall]);
    vfs_out_real(job, request->wall_speed[wall]);
    for (int i = 0; i < RESULTS; i++) {
        vfs_out_real(job, results[i]);
        vfs_out_real(job, errors[i]);
    }
    return vfs_end_row(job);
}

/* Layers of a mask that hold no fluid are part of the walls. Returns whether there are any. */
static bool trim_solid_layers(vfs_bins *channel)
{
    const vf_stats_job *job = channel->job;
    const int axis = channel->axis;
    const int64_t layers = (int64_t)job->sites[axis];
    const double *before = channel->fluid_before;
    int64_t first = 0, end = layers;
    while (first < end && before[first + 1] == 0)
        first++;
    while (end > first && before[end - 1] == before[layers])
        end--;
    channel->fixed[axis] = end - first < layers;
    channel->low[axis] = job->origin[axis] + ((double)first - 0.5) * job->spacing[axis];
    channel->length[axis] = (double)(end - first) * job->spacing[axis];
    return channel->fixed[axis];
}

static vf_status find_channel(vf_stats_job *job, vfs_bins *channel)
{
    vf_stats_request *request = &job->request;
    vfs_frame_box box;
    TRY(vfs_start_profile(job, 1, channel));
    TRY(vfs_first_box(job, &box));
    const int axis = channel->axis;
    const bool has_walls = request->has_range ||
                           (channel->fluid_before && trim_solid_layers(channel)) ||
                           (job->points ? box.axis[axis] == VF_AXIS_WALLED : job->walls[axis]);
    if (!has_walls)
        return vf_fail(
            VF_ERROR_INPUT,
            "the run has no walls along %c; name another --axis, say where they are with "
            "--range LOW:HIGH, or ask for 'velocity'",
            'x' + axis);
    TRY(vfs_settle_axis(job, "flow", &request->flow, axis == 0));
    if (request->flow == axis)
        return vf_fail(VF_ERROR_INPUT, "--flow must run along the walls, so it cannot be %c",
                       'x' + axis);
    if (!(request->depth > 0))
        request->depth = (channel->fixed[axis] ? channel->length[axis] : box.length[axis]) / 4;
    return VF_OK;
}

vf_status vf_stats_slip(vf_stats_job *job)
{
    static const vfs_heading headings[] = {{"wall", "", VF_STATS_WORD},
                                           VFS_REAL("#", "L"),
                                           VFS_WHOLE("samples"),
                                           VFS_REAL("velocity", "L/T"),
                                           VFS_REAL("wall_speed", "L/T"),
                                           VFS_REAL("slip", "L/T"),
                                           VFS_REAL("slip_error", "L/T"),
                                           VFS_REAL("shear_rate", "1/T"),
                                           VFS_REAL("shear_rate_error", "1/T"),
                                           VFS_REAL("slip_length", "L"),
                                           VFS_REAL("slip_length_error", "L"),
                                           {0}};
    const vf_stats_request *request = &job->request;
    vfs_bins channel;
    wall_sums *sums = NULL; /* by wall, then block */
    TRY(vfs_settle_blocks(job));
    TRY(vfs_settle("degree", &job->request.degree, 1, 0, MOST_DEGREE));
    TRY(find_channel(job, &channel));
    TRY(VFS_ROOM(job, sums, 2 * request->blocks));
    for (vfs_flow step = {.cursor = {.job = job}}; vfs_next_flow(&step, &channel);) {
        wall_sums *of_block = sums + vfs_block_of(job, step.cursor.now.frame);
        for (int64_t droplet = 0; droplet < step.moves.count; droplet++) {
            if (step.moves.before[droplet] < 0)
                continue;
            double at[3], move[3];
            vfs_find_move(&step, droplet, at, move);
            const double height = at[channel.axis] - channel.low[channel.axis];
            const double gaps[2] = {height, channel.length[channel.axis] - height};
            for (int wall = 0; wall < 2 && gaps[0] >= 0 && gaps[1] >= 0; wall++)
                if (gaps[wall] <= request->depth)
                    add_sample(&of_block[wall * request->blocks], gaps[wall] / request->depth,
                               move[request->flow], step.time);
        }
    }
    TRY(vfs_begin_rows(job, headings));
    TRY(put_wall(job, &channel, 0, sums));
    return put_wall(job, &channel, 1, sums + request->blocks);
}
