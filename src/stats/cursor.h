/* Goes through the chosen frames of a run. A column is read only if it is asked for, and then in
 * blocks of many frames. Failures go to the job's status, which ends the walk. */
#ifndef VF_STATS_CURSOR_H
#define VF_STATS_CURSOR_H

#include "stats/job.h"

typedef enum {
    VFS_FRAMES = 0,
    VFS_DROPLETS = 1 + VF_TABLE_DROPLETS,
    VFS_LINKS = 1 + VF_TABLE_LINKS,
    VFS_CHANGES = 1 + VF_TABLE_CHANGES,
    VFS_EVENTS = 1 + VF_TABLE_EVENTS,
    VFS_TABLES_READ
} vfs_source_table;

typedef struct {
    int64_t frame;
    double time;
    vfs_frame_box box;
    int64_t first[VFS_TABLES_READ], rows[VFS_TABLES_READ];
} vfs_moment;

typedef struct {
    int64_t first, rows;
    char *values;
} vfs_column_block;

typedef struct {
    vf_stats_job *job;
    int first_axis; /* places are not read along earlier axes, and mean nothing there */
    bool started, has_past;
    vfs_moment past, now;
    vfs_column_block blocks[VFS_TABLES_READ][VF_RUN_COLUMNS][2]; /* as stored, and widened */
    char *narrow;
} vfs_cursor;

/** Moves to the next frame. A cursor starts as {.job = job}. */
bool vfs_next_frame(vfs_cursor *cursor);

/** The same, but only to frames that follow an earlier one, and that must come later in time. */
bool vfs_next_step(vfs_cursor *cursor);

static inline double vfs_step_time(const vfs_cursor *cursor)
{
    return cursor->now.time - cursor->past.time;
}

/** Fails with a list of the table's columns, and then the advice. `name` may be NULL. */
vf_status vfs_refuse_column(const vf_stats_job *job, vfs_source_table table, const char *name,
                            const char *advice);

/** Now's rows of a column, until the cursor moves; check the job's status before using them. Any
 *  column can be had as VF_FLOAT64, and others only as they are stored. */
const void *vfs_values(vfs_cursor *cursor, vfs_source_table table, const char *name, vf_type type);

/** Now's droplets, with Past's just before them. Call it before vfs_values for the same column. */
const void *vfs_values_with_past(vfs_cursor *cursor, const char *name, vf_type type);

vf_status vfs_fail_damaged(const vfs_cursor *cursor, vfs_source_table table);

typedef struct {
    int dim;
    const double *spacing, *origin;
    const double *along[3]; /* NULL if the cursor reads no axis */
} vfs_places;

/** The columns x, y and z of droplets or events. */
vfs_places vfs_places_of(vfs_cursor *cursor, vfs_source_table table);
vfs_places vfs_places_with_past(vfs_cursor *cursor);

static inline void vfs_place(const vfs_places *places, int64_t row, double at[3])
{
    for (int k = 0; k < 2; k++)
        at[k] = places->origin[k] + places->along[k][row] * places->spacing[k];
    at[2] = places->dim == 3 ? places->origin[2] + places->along[2][row] * places->spacing[2] : 0;
}

/** The rows of links or changes. */
typedef struct {
    int64_t count;
    const int32_t *a, *b;
    const int16_t *shift[3];
    const vfs_frame_box *box;
    vfs_places places;
} vfs_pairs;

vf_status vfs_read_pairs(vfs_cursor *cursor, vfs_source_table table, vfs_pairs *pairs);

/** From b to the image of it that is linked. */
static inline void vfs_pair_offset(const vfs_pairs *pairs, int64_t row, double offset[3])
{
    offset[0] = offset[1] = offset[2] = 0;
    for (int k = 0; k < 3; k++)
        if (pairs->shift[k] && pairs->shift[k][row])
            vfs_add_scaled(offset, pairs->shift[k][row], pairs->box->cell[k]);
}

/** From a to that image. */
static inline void vfs_pair_way(const vfs_pairs *pairs, int64_t row, double way[3])
{
    const vfs_places *places = &pairs->places;
    vfs_pair_offset(pairs, row, way);
    for (int k = 0; k < 3; k++)
        if (k < places->dim)
            way[k] += (places->along[k][pairs->b[row]] - places->along[k][pairs->a[row]]) *
                      places->spacing[k];
}

#endif
