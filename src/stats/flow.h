/* The steps of a run as moves of droplets, each at its midpoint in space and time. */
#ifndef VF_STATS_FLOW_H
#define VF_STATS_FLOW_H

#include "stats/bins.h"
#include "stats/moves.h"

/** It starts as {.cursor = {.job = job}}. */
typedef struct {
    vfs_cursor cursor;
    vfs_moves moves;
    vfs_frame_box box;
    vfs_drift drift;
    double time;
} vfs_flow;

static inline bool vfs_next_flow(vfs_flow *step, vfs_bins *bins)
{
    vfs_cursor *cursor = &step->cursor;
    if (!vfs_next_step(cursor))
        return false;
    step->time = vfs_step_time(cursor);
    step->box = vfs_box_halfway(&cursor->past.box, &cursor->now.box);
    step->drift = vfs_drift_between(&step->box, &cursor->now.box); /* in half of the step */
    vfs_fit_bins(bins, &step->box, step->time);
    cursor->job->status = vfs_read_moves(cursor, &step->moves);
    return cursor->job->status == VF_OK;
}

/** If the midpoint lies beyond a seam, it is an image that passes through the box. */
static inline void vfs_find_move(const vfs_flow *step, int64_t droplet, double at[3],
                                 double move[3])
{
    vfs_move_of(&step->moves, droplet, at, move);
    vfs_add_scaled(at, 0.5, move);
    double offset[3] = {at[0], at[1], at[2]};
    vfs_wrap_upright(&step->box, at);
    vfs_add_scaled(offset, -1, at);
    vfs_add_drift(&step->drift, -2, offset, move);
}

#endif
