/* Loads a frame of a run, and places its centres, links and events. */
#include "view/state.h"

#include <stdlib.h>
#include <string.h>

enum { SETTING_BYTES = 32 };

static void read_rule(vf_view *view)
{
    const vf_run *run = view->job.run;
    const hid_t settings = H5Gopen2(run->file, "settings", H5P_DEFAULT);
    char rule[SETTING_BYTES] = "";
    (void)vf_hdf5_text(settings, "neighbours", rule, sizeof rule);
    vf_hdf5_release(settings);
    view->weighted = strcmp(rule, vf_neighbours_name(VF_NEIGHBOURS_LAGUERRE)) == 0;
    const bool plain = !*rule || strcmp(rule, vf_neighbours_name(VF_NEIGHBOURS_DELAUNAY)) == 0;
    view->links_are_faces = (plain || view->weighted) && view->job.fluid_fraction == 1;
}

vf_status vf_view_open(const vf_run *run, vf_view **view)
{
    static const vf_stats_sink silent = {0};
    *view = calloc(1, sizeof **view);
    if (!*view)
        return vf_out_of_memory();
    vf_stats_job *job = &(*view)->job;
    job->name = "a view";
    job->run = run;
    job->request = vf_stats_defaults();
    job->sink = &silent;
    (*view)->cursor.job = job;
    TRY(vfs_start_job(job));
    read_rule(*view);
    vf_view_info *info = &(*view)->info;
    *info = (vf_view_info){.dim = job->dim,
                           .points = job->points,
                           .spacing = {1, 1, 1},
                           .first_frame = job->first,
                           .end_frame = job->end,
                           .length_unit = job->length_unit,
                           .time_unit = job->time_unit};
    memcpy(info->spacing, job->spacing, job->dim * sizeof(double));
    memcpy(info->origin, job->origin, job->dim * sizeof(double));
    return VF_OK;
}

void vf_view_close(vf_view *view)
{
    if (!view)
        return;
    vfs_release_memory(&view->job);
    vfv_release_cells(&view->cells);
    if (view->context)
        vf_context_destroy(view->context);
    free(view);
}

vf_view_info vf_view_describe(const vf_view *view)
{
    return view->info;
}

vf_status vfv_need_frame(const vf_view *view)
{
    return view->loaded ? VF_OK : vf_fail(VF_ERROR_INPUT, "the view has no frame loaded");
}

static vf_status read_places(vf_view *view, vfs_source_table table, double **places)
{
    const int64_t count = view->cursor.now.rows[table];
    const vfs_places stored = vfs_places_of(&view->cursor, table);
    TRY(view->job.status);
    TRY(vfs_make_room(&view->job, places, 3 * count, sizeof **places));
    bool finite = true;
    for (int64_t i = 0; i < count; i++) {
        double *at = *places + 3 * i;
        vfs_place(&stored, i, at);
        finite &= isfinite(at[0] + at[1] + at[2]);
    }
    return finite ? VF_OK : vfs_fail_damaged(&view->cursor, table);
}

static vf_status read_radii(vf_view *view)
{
    vf_stats_job *job = &view->job;
    if (job->points && !view->weighted)
        return VF_OK;
    const double *stored =
        vfs_values(&view->cursor, VFS_DROPLETS, view->weighted ? "radius" : "size", VF_FLOAT64);
    TRY(job->status);
    TRY(VFS_ROOM(job, view->radii, view->frame.count));
    for (int64_t i = 0; i < view->frame.count; i++) {
        const double size = stored[i] * job->site_volume;
        view->radii[i] = view->weighted  ? stored[i] * job->spacing[0]
                         : job->dim == 2 ? sqrt(size / M_PI)
                                         : cbrt(0.75 * size / M_PI);
    }
    view->frame.radii = view->radii;
    return VF_OK;
}

/* The margin is the mean distance between centres, were they spread over a square or cube. */
static void enclose_open_space(vf_view_frame *frame, int dim)
{
    double width = 0;
    for (int k = 0; k < dim; k++) {
        for (int64_t i = 0; frame->axis[k] == VF_AXIS_OPEN && i < frame->count; i++) {
            const double at = frame->centres[3 * i + k];
            frame->low[k] = i == 0 || at < frame->low[k] ? at : frame->low[k];
            frame->high[k] = i == 0 || at > frame->high[k] ? at : frame->high[k];
        }
        width = fmax(width, frame->high[k] - frame->low[k]);
    }
    const double margin = width > 0 ? width / pow(fmax((double)frame->count, 1), 1.0 / dim) : 1;
    for (int k = 0; k < dim; k++)
        if (frame->axis[k] == VF_AXIS_OPEN) {
            frame->low[k] -= margin;
            frame->high[k] += margin;
        }
}

static vf_status move_cursor(vf_view *view, int64_t frame)
{
    vfs_cursor *cursor = &view->cursor;
    if (!cursor->started || frame != cursor->now.frame + 1) {
        cursor->started = cursor->has_past = false;
        view->job.first = frame;
        view->job.first_step = frame + 1;
    }
    (void)vfs_next_frame(cursor);
    return view->job.status;
}

vf_status vf_view_load(vf_view *view, int64_t frame, vf_view_frame *loaded)
{
    const vf_view_info *info = &view->info;
    if (frame < info->first_frame || frame >= info->end_frame)
        return vf_fail(VF_ERROR_INPUT,
                       "%s has no frame %" PRId64 "; it holds frames %" PRId64 " to %" PRId64,
                       view->job.run->path, frame, info->first_frame, info->end_frame - 1);
    view->loaded = view->has_neighbours = false;
    TRY(move_cursor(view, frame));
    TRY(read_places(view, VFS_DROPLETS, &view->centres));
    const vfs_moment *now = &view->cursor.now;
    view->frame = (vf_view_frame){.frame = frame,
                                  .time = now->time,
                                  .count = now->rows[VFS_DROPLETS],
                                  .centres = view->centres};
    for (int k = 0; k < info->dim; k++) {
        view->frame.axis[k] = now->box.axis[k];
        view->frame.low[k] = now->box.low[k];
        view->frame.high[k] = now->box.low[k] + now->box.length[k];
    }
    memcpy(view->frame.period, now->box.cell, sizeof view->frame.period);
    enclose_open_space(&view->frame, info->dim);
    TRY(read_radii(view));
    view->loaded = true;
    *loaded = view->frame;
    return VF_OK;
}

void vf_view_box_corners(const vf_view *view, double corners[8][3])
{
    const vf_view_frame *frame = &view->frame;
    for (int corner = 0; corner < 8; corner++) {
        memcpy(corners[corner], frame->low, sizeof frame->low);
        for (int j = 0; j < 3; j++)
            if (corner >> j & 1) {
                corners[corner][j] = frame->high[j];
                for (int k = 0; view->info.points && k < j; k++)
                    corners[corner][k] += frame->period[j][k];
            }
    }
}

void vf_view_shorten(const vf_view *view, double way[3])
{
    vfs_shorten(&view->cursor.now.box, way);
}

int64_t vfv_count_crossings(const vfs_pairs *pairs)
{
    int64_t count = 0;
    for (int64_t row = 0; row < pairs->count; row++)
        count += vfv_crosses_seam(pairs, row);
    return count;
}

static void place_segment(const double *from, const double *to, double sign, const double *offset,
                          double *ends)
{
    memcpy(ends, from, 3 * sizeof *ends);
    memcpy(ends + 3, to, 3 * sizeof *ends);
    vfs_add_scaled(ends + 3, sign, offset);
}

static vf_status mark_changes(vf_view *view, vfv_segment_store *store, vf_view_segments *segments)
{
    const uint8_t *change = vfs_values(&view->cursor, VFS_CHANGES, "change", VF_UINT8);
    TRY(view->job.status);
    TRY(VFS_ROOM(&view->job, store->change, segments->count));
    for (int64_t i = 0; i < segments->count; i++)
        store->change[i] = change[store->row[i]] ? VF_GAINED : VF_LOST;
    segments->change = store->change;
    return VF_OK;
}

vf_status vf_view_get_segments(vf_view *view, vf_table_kind table, vf_view_segments *segments)
{
    TRY(vfv_need_frame(view));
    if (table != VF_TABLE_LINKS && table != VF_TABLE_CHANGES)
        return vf_fail(VF_ERROR_INPUT, "only links and changes have segments");
    vfv_segment_store *store = &view->segments[table == VF_TABLE_CHANGES];
    vfs_pairs pairs;
    TRY(vfs_read_pairs(&view->cursor, (vfs_source_table)(1 + table), &pairs));
    const int64_t count = pairs.count + vfv_count_crossings(&pairs);
    TRY(VFS_ROOM(&view->job, store->ends, 6 * count));
    TRY(VFS_ROOM(&view->job, store->row, count));

    for (int64_t row = 0, repeat = pairs.count; row < pairs.count; row++) {
        const double *a = view->centres + 3 * (int64_t)pairs.a[row];
        const double *b = view->centres + 3 * (int64_t)pairs.b[row];
        double offset[3];
        vfs_pair_offset(&pairs, row, offset);
        place_segment(a, b, 1, offset, store->ends + 6 * row);
        store->row[row] = row;
        if (vfv_crosses_seam(&pairs, row)) {
            place_segment(b, a, -1, offset, store->ends + 6 * repeat);
            store->row[repeat++] = row;
        }
    }
    *segments = (vf_view_segments){pairs.count, count, store->ends, store->row, NULL};
    return table == VF_TABLE_CHANGES ? mark_changes(view, store, segments) : VF_OK;
}

vf_status vf_view_get_events(vf_view *view, vf_view_events *events)
{
    TRY(vfv_need_frame(view));
    const uint8_t *kinds = vfs_values(&view->cursor, VFS_EVENTS, "kind", VF_UINT8);
    TRY(read_places(view, VFS_EVENTS, &view->event_places));
    *events = (vf_view_events){view->cursor.now.rows[VFS_EVENTS], view->event_places, kinds};
    for (int64_t i = 0; i < events->count; i++)
        if (kinds[i] >= VF_EVENT_KINDS)
            return vfs_fail_damaged(&view->cursor, VFS_EVENTS);
    return VF_OK;
}

vf_status vf_view_get_column(vf_view *view, vf_table_kind table, const char *name, vf_type type,
                             const void **values)
{
    TRY(vfv_need_frame(view));
    if ((unsigned)table > VF_TABLE_EVENTS)
        return vf_fail(VF_ERROR_INPUT, "a view holds droplets, links, changes and events");
    const vfs_source_table source = (vfs_source_table)(1 + table);
    /* A failure inside the cursor would stick. */
    if (vf_run_find_column(view->job.run, source, name) < 0)
        return vfs_refuse_column(&view->job, source, name, "");
    *values = vfs_values(&view->cursor, source, name, type);
    return view->job.status;
}
