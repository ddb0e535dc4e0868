/* The space of one frame. Vectors have three components, and z is 0 in 2D. */
#ifndef VF_STATS_BOX_H
#define VF_STATS_BOX_H

#include "voroflip.h"

#include <math.h>

typedef struct {
    vf_axis axis[3];
    double low[3], length[3];
    double cell[3][3];   /* the periods that the frame's shifts count; zero where there is none */
    double steady[3][3]; /* the same lattice, by vectors that do not jump when a tilt is reduced */
    double per_period[3];
} vfs_frame_box;

static inline double vfs_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void vfs_add_scaled(double sum[3], double factor, const double vector[3])
{
    for (int k = 0; k < 3; k++)
        sum[k] += factor * vector[k];
}

/** Turns the way to a point into the way to the image that is within half a period on each axis. */
static inline void vfs_shorten(const vfs_frame_box *box, double way[3])
{
    for (int k = 2; k >= 0; k--) {
        const double periods = way[k] * box->per_period[k];
        if (fabs(periods) > 0.5)
            vfs_add_scaled(way, -rint(periods), box->cell[k]);
    }
}

static inline void vfs_short_way(const vfs_frame_box *box, const double from[3], const double to[3],
                                 double way[3])
{
    for (int k = 0; k < 3; k++)
        way[k] = to[k] - from[k];
    vfs_shorten(box, way);
}

/** Moves a point by whole periods into the upright box, which tiles space whatever the tilt. */
static inline void vfs_wrap_upright(const vfs_frame_box *box, double at[3])
{
    for (int k = 2; k >= 0; k--) {
        const double periods = (at[k] - box->low[k]) * box->per_period[k];
        if (periods < 0 || periods >= 1)
            vfs_add_scaled(at, -floor(periods), box->cell[k]);
    }
}

/** How periodic images move against each other while a box shears or swells. */
typedef struct {
    double per_offset[3][3];
    bool any;
} vfs_drift;

vfs_drift vfs_drift_between(const vfs_frame_box *from, const vfs_frame_box *to);

/** Adds to a point's move, times `sign`, what its image at `offset` moves more. */
static inline void vfs_add_drift(const vfs_drift *drift, double sign, const double offset[3],
                                 double move[3])
{
    for (int k = 0; drift->any && k < 3; k++)
        vfs_add_scaled(move, sign * offset[k], drift->per_offset[k]);
}

/** Completes a box from its axes, ends and tilts, which are in `cell`. `past` may be NULL. */
void vfs_finish_box(vfs_frame_box *box, const vfs_frame_box *past);

vfs_frame_box vfs_box_halfway(const vfs_frame_box *past, const vfs_frame_box *now);

#endif
