/* How the space of one frame follows from that of the frame before. */
#include "stats/box.h"

#include <string.h>

void vfs_finish_box(vfs_frame_box *box, const vfs_frame_box *past)
{
    for (int j = 0; j < 3; j++) {
        const bool periodic = box->axis[j] == VF_AXIS_PERIODIC;
        box->cell[j][j] = periodic ? box->length[j] : 0;
        box->per_period[j] = periodic ? 1 / box->length[j] : 0;
        for (int k = 0; k < j; k++)
            if (!periodic || box->axis[k] != VF_AXIS_PERIODIC)
                box->cell[j][k] = 0;
    }
    memcpy(box->steady, box->cell, sizeof box->steady);
    for (int j = 1; past && j < 3; j++) {
        double growth[3] = {0};
        for (int k = 0; k < j; k++)
            growth[k] = box->cell[j][k] - past->steady[j][k];
        vfs_shorten(box, growth);
        for (int k = 0; k < j; k++)
            box->steady[j][k] = past->steady[j][k] + growth[k];
    }
}

vfs_frame_box vfs_box_halfway(const vfs_frame_box *past, const vfs_frame_box *now)
{
    vfs_frame_box box = *now;
    for (int j = 0; j < 3; j++) {
        box.low[j] = (past->low[j] + now->low[j]) / 2;
        box.length[j] = (past->length[j] + now->length[j]) / 2;
        for (int k = 0; k < j; k++)
            box.cell[j][k] = (past->steady[j][k] + now->steady[j][k]) / 2;
    }
    vfs_finish_box(&box, NULL);
    return box;
}

vfs_drift vfs_drift_between(const vfs_frame_box *from, const vfs_frame_box *to)
{
    vfs_drift drift = {0};
    for (int axis = 0; axis < 3; axis++) {
        double offset[3] = {0}, *move = drift.per_offset[axis];
        offset[axis] = 1;
        for (int j = axis; j >= 0; j--) {
            const double periods = offset[j] * from->per_period[j];
            vfs_add_scaled(offset, -periods, from->steady[j]);
            for (int k = 0; k <= j; k++)
                move[k] += periods * (to->steady[j][k] - from->steady[j][k]);
        }
        drift.any |= vfs_dot(move, move) > 0;
    }
    return drift;
}
