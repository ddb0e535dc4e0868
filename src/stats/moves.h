/* Follows droplets from frame to frame, across seams and through shear. */
#ifndef VF_STATS_MOVES_H
#define VF_STATS_MOVES_H

#include "stats/cursor.h"
#include "stats/lookup.h"

/** One step of the cursor. It starts as {0}. */
typedef struct {
    int64_t count;   /* of Now's droplets */
    int32_t *before; /* each one's index in Past, or -1 if it is new or is cut in either frame */
    vfs_places places;
    const vfs_cursor *cursor;
    vfs_lookup past_tracks;
} vfs_moves;

vf_status vfs_read_moves(vfs_cursor *cursor, vfs_moves *moves);

/** Where a followed droplet was in Past, and its shortest move from there. */
static inline void vfs_move_of(const vfs_moves *moves, int64_t droplet, double from[3],
                               double move[3])
{
    double to[3];
    vfs_place(&moves->places, moves->before[droplet] - moves->cursor->past.rows[VFS_DROPLETS],
              from);
    vfs_place(&moves->places, droplet, to);
    vfs_short_way(&moves->cursor->now.box, from, to, move);
}

/** Of each path, along each axis of the run. */
typedef struct {
    double *at[3]; /* the image that the droplet was at its start, which never jumps at a seam */
    double *offset[3]; /* from its place in the table to that image */
} vfs_path_places;

/** A path is a droplet since it was last new or cut. It keeps its number for as long as it lasts,
 *  so an earlier copy of the places lines up with them. It starts as {0}, and must see every frame.
 */
typedef struct {
    int64_t count;
    double *since; /* the frame of its start, or infinity if it has ended */
    vfs_path_places places;
    int32_t *of_droplet; /* -1 if it is cut */
    vfs_moves moves;
    int32_t *of_past, *unused;
    int64_t unused_count;
    double *drifted[3];
} vfs_paths;

vf_status vfs_follow_paths(vfs_cursor *cursor, vfs_paths *paths);

/** The paths at an earlier frame, from which displacements are measured. */
typedef struct {
    vfs_moment moment;
    int64_t count;
    vfs_path_places places;
} vfs_origin;

vf_status vfs_set_origin(const vfs_cursor *cursor, const vfs_paths *paths, vfs_origin *origin);

/** What to take from the paths' places to have the displacements of the images that the origin's
 *  table holds. It lasts until the next call. */
vf_status vfs_find_starts(const vfs_cursor *cursor, vfs_paths *paths, const vfs_origin *origin,
                          const double *starts[3]);

#endif
