/* Finds the points near a place, and their periodic images. Cells are hashed, so empty space costs
 * nothing. */
#ifndef VF_STATS_GRID_H
#define VF_STATS_GRID_H

#include "stats/lookup.h"

typedef struct {
    int64_t point;
    double way[3]; /* from the place to the point's image */
} vfs_near;

typedef struct {
    vf_stats_job *job;
    const vfs_frame_box *box;
    double distance, width, per_cell[3]; /* cells are at least that wide */
    int64_t cells[3];                    /* in a period */
    double (*points)[3];
    vfs_lookup lookup;
    int64_t found_count;
    vfs_near *found;
} vfs_grid;

/** For searches to the request's distance, which it checks or gives its default in mean spacings.
 */
vf_status vfs_start_grid(vf_stats_job *job, double spacings, vfs_grid *grid);

/** Empties it, with room for `count` points. */
vf_status vfs_grid_reset(vfs_grid *grid, const vfs_frame_box *box, int64_t count);

/** Points are numbered from 0. */
void vfs_grid_add(vfs_grid *grid, const double at[3]);

/** Sets `found`. */
vf_status vfs_grid_search(vfs_grid *grid, const double at[3]);

#endif
