/* How often links are lost: in time (`rate`) and along an axis (`gamma`). */
#include "stats/bins.h"
#include "stats/changes.h"
#include "stats/estimates.h"
#include "stats/fluid.h"

enum { USUAL_BINS = 32 };
enum { ALL, BULK, BOUNDARY, PARTS };

static int part_of(const vfs_change *change)
{
    return change->kind == VF_EVENT_BOUNDARY ? BOUNDARY : BULK;
}

typedef struct {
    int64_t steps, counts[PARTS];
    double time, volume_time, droplet_time;
} rate_window;

static vf_status add_step(vfs_counted *counted, vfs_bins *whole, rate_window *window)
{
    vfs_cursor *cursor = &counted->cursor;
    const double time = vfs_step_time(cursor);
    const int64_t rows = cursor->now.rows[VFS_DROPLETS];
    const uint8_t *cut =
        cursor->job->has_edges ? vfs_values_with_past(cursor, "cut", VF_UINT8) : NULL;
    TRY(cursor->job->status);
    int64_t droplets = rows;
    for (int64_t row = 0; cut && row < rows; row++)
        droplets -= cut[row];
    vfs_fit_bins(whole, &cursor->now.box, time);
    window->steps++;
    window->time += time;
    window->volume_time += vfs_bins_volume(whole) * cursor->job->fluid_fraction * time;
    window->droplet_time += (double)droplets * time;
    window->counts[ALL] += counted->count;
    for (int64_t i = 0; i < counted->count; i++)
        window->counts[part_of(&counted->list[i])]++;
    return VF_OK;
}

static vf_status put_rate(vf_stats_job *job, const vfs_moment *last, const rate_window *window)
{
    const double count = (double)window->counts[ALL];
    vfs_out_whole(job, last->frame);
    vfs_out_real(job, last->time);
    vfs_out_real(job, window->time);
    for (int part = 0; part < PARTS; part++)
        vfs_out_whole(job, window->counts[part]);
    vfs_out_real(job, count / window->time);
    vfs_out_real(job, count / window->droplet_time);
    vfs_out_real(job, count / window->volume_time);
    return vfs_end_row(job);
}

vf_status vf_stats_rate(vf_stats_job *job)
{
    static const vfs_heading headings[] = {VFS_WHOLE("frame"),
                                           VFS_REAL("time", "T"),
                                           VFS_REAL("duration", "T"),
                                           {"count", "C", VF_STATS_WHOLE},
                                           {"bulk", "C", VF_STATS_WHOLE},
                                           {"boundary", "C", VF_STATS_WHOLE},
                                           VFS_REAL("rate", "C/T"),
                                           VFS_REAL("rate_per_droplet", "C/T"),
                                           VFS_REAL("gamma", "C/A/T"),
                                           {0}};
    vfs_counted counted;
    vfs_bins whole;
    TRY(vfs_start_counting(job, &counted));
    TRY(vfs_settle("every", &job->request.every, 1, 1, INT32_MAX));
    TRY(vfs_start_bins(job, (int64_t[]){1, 1, 1}, &whole));
    counted.cursor.first_axis = counted.ahead.first_axis = job->dim;
    TRY(vfs_begin_rows(job, headings));
    for (rate_window window = {0}; vfs_count_next_step(&counted);) {
        TRY(add_step(&counted, &whole, &window));
        if (window.steps == job->request.every || counted.cursor.now.frame + 1 == job->end) {
            TRY(put_rate(job, &counted.cursor.now, &window));
            window = (rate_window){0};
        }
    }
    return job->status;
}

/* The shares go by bin, then block, then part. */
static vf_status put_gamma(vf_stats_job *job, const vfs_bins *bins, const vfs_share *shares)
{
    static const vfs_heading headings[] = {VFS_REAL("#", "L"),
                                           VFS_REAL("A", "A"),
                                           {"count", "C", VF_STATS_WHOLE},
                                           {"bulk", "C", VF_STATS_WHOLE},
                                           {"boundary", "C", VF_STATS_WHOLE},
                                           VFS_REAL("gamma", "C/A/T"),
                                           VFS_REAL("gamma_error", "C/A/T"),
                                           VFS_REAL("gamma_bulk", "C/A/T"),
                                           VFS_REAL("gamma_bulk_error", "C/A/T"),
                                           VFS_REAL("gamma_boundary", "C/A/T"),
                                           VFS_REAL("gamma_boundary_error", "C/A/T"),
                                           {0}};
    TRY(vfs_begin_rows(job, headings));
    for (int64_t bin = 0; bin < bins->total; bin++) {
        vfs_estimate rates[PARTS];
        for (int part = 0; part < PARTS; part++)
            rates[part] =
                vfs_estimate_ratio(job, &shares[bin * job->request.blocks * PARTS + part], PARTS);
        vfs_out_real(job, vfs_bin_place(bins, bins->axis, (double)bin + 0.5));
        vfs_out_real(job, rates[ALL].weight / bins->time);
        for (int part = 0; part < PARTS; part++)
            vfs_out_whole(job, (int64_t)rates[part].sum);
        for (int part = 0; part < PARTS; part++) {
            vfs_out_real(job, rates[part].mean);
            vfs_out_real(job, rates[part].error);
        }
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

/* Steps of one block in one box, whose slices are weighed once for all. */
typedef struct {
    vfs_share *of_block;
    vfs_frame_box box;
    double time;
} spell;

static bool have_same_ends(const vfs_frame_box *a, const vfs_frame_box *b)
{
    bool same = true;
    for (int k = 0; k < 3; k++)
        same &= a->low[k] == b->low[k] && a->length[k] == b->length[k];
    return same;
}

static void weigh_slices(const vfs_bins *bins, const spell *steps)
{
    const int64_t per_bin = bins->job->request.blocks * PARTS;
    for (int64_t bin = 0; steps->time > 0 && bin < bins->total; bin++) {
        const double weight = vfs_slice_volume(bins, &steps->box, bin) * steps->time;
        for (int part = 0; part < PARTS; part++)
            steps->of_block[bin * per_bin + part].weight += weight;
    }
}

static vf_status count_in_slices(vfs_counted *counted, vfs_bins *bins, vfs_share *shares)
{
    const vf_stats_job *job = bins->job;
    const vfs_moment *now = &counted->cursor.now;
    spell steps = {.of_block = shares};
    while (vfs_count_next_step(counted)) {
        vfs_share *of_block = shares + vfs_block_of(job, now->frame) * PARTS;
        if (of_block != steps.of_block || !have_same_ends(&now->box, &steps.box)) {
            weigh_slices(bins, &steps);
            steps = (spell){.of_block = of_block, .box = now->box};
        }
        steps.time += vfs_step_time(&counted->cursor);
        vfs_fit_bins(bins, &now->box, vfs_step_time(&counted->cursor));
        for (int64_t i = 0; i < counted->count; i++) {
            const int64_t bin = vfs_bin_of(bins, counted->list[i].at);
            if (bin < 0)
                continue;
            vfs_share *of_bin = of_block + bin * job->request.blocks * PARTS;
            of_bin[ALL].sum++;
            of_bin[part_of(&counted->list[i])].sum++;
        }
    }
    weigh_slices(bins, &steps);
    return job->status;
}

vf_status vf_stats_gamma(vf_stats_job *job)
{
    vfs_counted counted;
    vfs_bins bins;
    vfs_share *shares = NULL;
    TRY(vfs_start_counting(job, &counted));
    TRY(vfs_settle_blocks(job));
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    TRY(vfs_check_bins((double)(job->request.bins[0] * job->request.blocks)));
    TRY(vfs_start_profile(job, job->request.bins[0], &bins));
    TRY(VFS_ROOM(job, shares, bins.total * job->request.blocks * PARTS));
    counted.cursor.first_axis = counted.ahead.first_axis = bins.axis;
    if (!bins.fluid_before)
        vfs_warn_of_solids(job);
    TRY(count_in_slices(&counted, &bins, shares));
    return put_gamma(job, &bins, shares);
}
