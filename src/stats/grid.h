/* Finds the points near a place, and their periodic images. Cells are hashed, so empty space costs
 * nothing. */
#ifndef VF_STATS_GRID_H
#define VF_STATS_GRID_H

#include "stats/lookup.h"

typedef struct {
    int64_t point;
    double way[3]; /* from the place to the point's image */
} vfs_near;

/** It starts as {0}. */
typedef struct {
    vf_stats_job *job;
    const vfs_frame_box *box;
    double distance, per_cell[3];
    int64_t cells[3]; /* in a period */
    double (*points)[3];
    vfs_lookup lookup;
    int64_t found_count;
    vfs_near *found;
} vfs_grid;

/** Gives the request's distance its default, in mean spacings, and checks it. */
vf_status vfs_settle_distance(vf_stats_job *job, double spacings);

/** Empties it, with room for `count` points, for searches to the request's distance. */
vf_status vfs_grid_reset(vf_stats_job *job, vfs_grid *grid, const vfs_frame_box *box,
                         int64_t count);

/** Points are numbered from 0. */
void vfs_grid_add(vfs_grid *grid, const double at[3]);

/** Sets `found`. */
vf_status vfs_grid_search(vfs_grid *grid, const double at[3]);

#endif
