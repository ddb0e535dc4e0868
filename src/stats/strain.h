/* How far each droplet's move is from the affine map that best fits those of its neighbours. */
#ifndef VF_STATS_STRAIN_H
#define VF_STATS_STRAIN_H

#include "stats/cursor.h"

typedef struct {
    bool followed;
    double move[3];
} vfs_droplet_move;

/* Sums over a droplet's links, with l the link at the origin and c its change since. */
typedef struct {
    double links;
    double l[3], c[3], ll[3][3], cl[3][3], cc;
} vfs_link_sums;

/** Of the droplets of an earlier frame, the origin. It starts as {0}. */
typedef struct {
    vfs_cursor behind; /* at the origin */
    vfs_droplet_move *moves;
    vfs_link_sums *sums;
} vfs_strains;

/** Makes room for the moves, of which none is followed until the caller says so. */
vf_status vfs_start_strains(vf_stats_job *job, const vfs_moment *origin, vfs_strains *strains);

/** Takes the box of the frame in which the moves end. */
vf_status vfs_sum_strains(vfs_strains *strains, const vfs_frame_box *later);

/** Returns D2min. It and the non-affine displacement are NaN if the links are too few. */
double vfs_fit_strain(const vfs_strains *strains, int64_t droplet, double nonaffine[3]);

#endif
