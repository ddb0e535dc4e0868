/* Reads the frames of a run in order. */
#include "stats/cursor.h"

#include "io/host.h"
#include "io/values.h"

#include <string.h>

enum { BLOCK_ROWS = 1 << 15, LIST_BYTES = 1024 };

static const char *const axis_names[] = {"x", "y", "z"};

vf_status vfs_refuse_column(const vf_stats_job *job, vfs_source_table table, const char *name,
                            const char *advice)
{
    const vf_run_table *stored = &job->run->tables[table];
    char list[LIST_BYTES] = "";
    for (int column = 0; column < stored->column_count; column++)
        vfs_list_word(list, sizeof list, stored->columns[column].name);
    if (!name)
        return vf_fail(VF_ERROR_INPUT, "%s needs --column, one of %s%s", job->name, list, advice);
    return vf_fail(VF_ERROR_INPUT, "%s: the table '%s' has no column '%s'; it has %s%s",
                   job->run->path, vf_run_table_name(table), name, list, advice);
}

vf_status vfs_fail_damaged(const vfs_cursor *cursor, vfs_source_table table)
{
    return vf_fail(VF_ERROR_INPUT, "%s: the table '%s' is damaged at frame %" PRId64,
                   cursor->job->run->path, vf_run_table_name(table), cursor->now.frame);
}

/* Makes a block hold rows [first, end), and keeps those that it has already. */
static vf_status refill(vfs_cursor *cursor, vfs_source_table table, int column, bool widen,
                        int64_t first, int64_t end)
{
    vf_stats_job *job = cursor->job;
    vfs_column_block *block = &cursor->blocks[table][column][widen];
    const vf_type stored = job->run->tables[table].columns[column].type;
    const int64_t size = (int64_t)vf_type_size(widen ? VF_FLOAT64 : stored);
    const int64_t kept = first < block->first ? 0 : vf_most(0, block->first + block->rows - first);
    const int64_t ahead =
        end < job->run->tables[table].rows ? vf_run_stretch(job->run, table, end) : 0;
    const int64_t rows =
        end - first + vf_most(0, vf_least(ahead, kept + BLOCK_ROWS - (end - first)));
    TRY(VFS_ROOM(job, block->values, rows * size));
    if (kept > 0)
        memmove(block->values, block->values + (first - block->first) * size, kept * size);
    block->first = first;
    block->rows = rows;
    void *fresh = block->values + kept * size;
    if (!widen)
        return vf_run_read(job->run, (int)table, column, first + kept, rows - kept, fresh);
    TRY(VFS_ROOM(job, cursor->narrow, (rows - kept) * (int64_t)vf_type_size(stored)));
    TRY(vf_run_read(job->run, (int)table, column, first + kept, rows - kept, cursor->narrow));
    vf_widen(stored, cursor->narrow, 0, rows - kept, fresh);
    return VF_OK;
}

static vf_status find_values(vfs_cursor *cursor, vfs_source_table table, const char *name,
                             vf_type type, int64_t rows_before, const void **values)
{
    const int column = vf_run_find_column(cursor->job->run, table, name);
    if (column < 0)
        return vfs_refuse_column(cursor->job, table, name, "");
    const bool widen = cursor->job->run->tables[table].columns[column].type != type;
    if (widen && type != VF_FLOAT64)
        return vfs_fail_damaged(cursor, table);
    const vfs_column_block *block = &cursor->blocks[table][column][widen];
    const int64_t now = cursor->now.first[table], end = now + cursor->now.rows[table];
    const int64_t first = now - rows_before;
    if (!block->values || first < block->first || end > block->first + block->rows)
        TRY(refill(cursor, table, column, widen, first, end));
    *values = block->values + (now - block->first) * (int64_t)vf_type_size(type);
    return VF_OK;
}

static const void *values_after(vfs_cursor *cursor, vfs_source_table table, const char *name,
                                vf_type type, int64_t rows_before)
{
    const void *values = NULL;
    if (cursor->job->status == VF_OK)
        cursor->job->status = find_values(cursor, table, name, type, rows_before, &values);
    return values;
}

const void *vfs_values(vfs_cursor *cursor, vfs_source_table table, const char *name, vf_type type)
{
    return values_after(cursor, table, name, type, 0);
}

const void *vfs_values_with_past(vfs_cursor *cursor, const char *name, vf_type type)
{
    return values_after(cursor, VFS_DROPLETS, name, type, cursor->past.rows[VFS_DROPLETS]);
}

static double frame_value(vfs_cursor *cursor, const char *name)
{
    const double *value = vfs_values(cursor, VFS_FRAMES, name, VF_FLOAT64);
    return value ? *value : 0;
}

static void read_box(vfs_cursor *cursor)
{
    static const char *const ends[3][3] = {{"x_axis", "x_low", "x_high"},
                                           {"y_axis", "y_low", "y_high"},
                                           {"z_axis", "z_low", "z_high"}};
    static const char *const tilts[3][2] = {{0}, {"xy"}, {"xz", "yz"}};
    const vf_stats_job *job = cursor->job;
    vfs_frame_box *box = &cursor->now.box;
    *box = job->field_box;
    for (int j = 0; j < (job->dim == 3 ? 3 : 2); j++) {
        if (job->points) {
            const double low = frame_value(cursor, ends[j][1]);
            box->axis[j] = (vf_axis)frame_value(cursor, ends[j][0]);
            box->low[j] = job->origin[j] + low * job->spacing[j];
            box->length[j] = (frame_value(cursor, ends[j][2]) - low) * job->spacing[j];
        }
        for (int k = 0; k < j; k++)
            if (vf_run_find_column(job->run, VFS_FRAMES, tilts[j][k]) >= 0)
                box->cell[j][k] = frame_value(cursor, tilts[j][k]) * job->spacing[k];
    }
    vfs_finish_box(box, cursor->has_past ? &cursor->past.box : NULL);
}

/* The table of frames says how many rows each has in the others, so `frame` is never read there. */
static vf_status read_frame(vfs_cursor *cursor)
{
    vfs_moment *now = &cursor->now;
    now->rows[VFS_FRAMES] = 1;
    now->time = frame_value(cursor, "time");
    const double rows[VFS_TABLES_READ] = {[VFS_DROPLETS] = frame_value(cursor, "droplets"),
                                          [VFS_LINKS] = frame_value(cursor, "links"),
                                          [VFS_CHANGES] = frame_value(cursor, "lost") +
                                                          frame_value(cursor, "gained"),
                                          [VFS_EVENTS] = frame_value(cursor, "events")};
    read_box(cursor);
    TRY(cursor->job->status);
    for (int k = 0; k < 3; k++)
        if (now->box.axis[k] != VF_AXIS_OPEN && !isnormal(fmax(now->box.length[k], 0)))
            return vfs_fail_damaged(cursor, VFS_FRAMES);
    for (vfs_source_table table = VFS_DROPLETS; table < VFS_TABLES_READ; table++) {
        const int64_t left = cursor->job->run->tables[table].rows - now->first[table];
        if (!(rows[table] >= 0 && rows[table] <= (double)vf_least(left, INT32_MAX)))
            return vfs_fail_damaged(cursor, table);
        now->rows[table] = (int64_t)rows[table];
    }
    return VF_OK;
}

static vf_status advance(vfs_cursor *cursor)
{
    TRY(vf_host_allows_more());
    cursor->past = cursor->now;
    cursor->has_past = true;
    cursor->now.frame++;
    for (int table = 0; table < VFS_TABLES_READ; table++)
        cursor->now.first[table] += cursor->now.rows[table];
    return read_frame(cursor);
}

static vf_status start(vfs_cursor *cursor)
{
    const vf_stats_job *job = cursor->job;
    vfs_moment *now = &cursor->now;
    cursor->started = true;
    now->frame = job->first_step - 1;
    now->first[VFS_FRAMES] = now->frame - job->stored_first;
    for (int table = VFS_DROPLETS; table < VFS_TABLES_READ; table++)
        TRY(vf_run_find_frame(job->run, table, now->frame, &now->first[table]));
    TRY(read_frame(cursor));
    return now->frame < job->first ? advance(cursor) : VF_OK;
}

bool vfs_next_frame(vfs_cursor *cursor)
{
    vf_stats_job *job = cursor->job;
    if (job->status != VF_OK || (cursor->started && cursor->now.frame + 1 == job->end))
        return false;
    job->status = cursor->started ? advance(cursor) : start(cursor);
    return job->status == VF_OK;
}

bool vfs_next_step(vfs_cursor *cursor)
{
    do {
        if (!vfs_next_frame(cursor))
            return false;
    } while (!cursor->has_past);
    if (vfs_step_time(cursor) > 0)
        return true;
    cursor->job->status =
        vf_fail(VF_ERROR_INPUT,
                "time goes from %g to %g at frame %" PRId64 ", but %s needs it to rise; choose "
                "other --frames, or track with --times",
                cursor->past.time, cursor->now.time, cursor->now.frame, cursor->job->name);
    return false;
}

static vfs_places places_after(vfs_cursor *cursor, vfs_source_table table, int64_t rows_before)
{
    const vf_stats_job *job = cursor->job;
    vfs_places places = {.dim = job->dim, .spacing = job->spacing, .origin = job->origin};
    for (int k = 0; cursor->first_axis < job->dim && k < (job->dim == 3 ? 3 : 2); k++)
        places.along[k] = values_after(cursor, table, axis_names[vf_most(k, cursor->first_axis)],
                                       VF_FLOAT64, rows_before);
    return places;
}

vfs_places vfs_places_of(vfs_cursor *cursor, vfs_source_table table)
{
    return places_after(cursor, table, 0);
}

vfs_places vfs_places_with_past(vfs_cursor *cursor)
{
    return places_after(cursor, VFS_DROPLETS, cursor->past.rows[VFS_DROPLETS]);
}

vf_status vfs_read_pairs(vfs_cursor *cursor, vfs_source_table table, vfs_pairs *pairs)
{
    static const char *const shift_names[] = {"sx", "sy", "sz"};
    const int32_t *a = vfs_values(cursor, table, "a", VF_INT32);
    const int32_t *b = vfs_values(cursor, table, "b", VF_INT32);
    *pairs = (vfs_pairs){.count = cursor->now.rows[table], .a = a, .b = b, .box = &cursor->now.box};
    pairs->places = vfs_places_of(cursor, VFS_DROPLETS);
    for (int k = 0; k < 3; k++)
        if (pairs->box->axis[k] == VF_AXIS_PERIODIC)
            pairs->shift[k] = vfs_values(cursor, table, shift_names[k], VF_INT16);
    TRY(cursor->job->status);
    const uint32_t droplets = (uint32_t)cursor->now.rows[VFS_DROPLETS];
    int faults = 0;
    for (int64_t row = 0; row < pairs->count; row++)
        faults |= ((uint32_t)a[row] >= droplets) | ((uint32_t)b[row] >= droplets);
    return faults ? vfs_fail_damaged(cursor, table) : VF_OK;
}
