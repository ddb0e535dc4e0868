/* Falk and Langer's fit, from sums over the links of the earlier frame. */
#include "stats/strain.h"

#include "stats/estimates.h"

#include <string.h>

vf_status vfs_start_strains(vf_stats_job *job, const vfs_moment *origin, vfs_strains *strains)
{
    const int64_t count = origin->rows[VFS_DROPLETS];
    strains->behind.job = job;
    strains->behind.now = *origin;
    TRY(VFS_ROOM(job, strains->moves, count));
    TRY(VFS_ROOM(job, strains->sums, count));
    memset(strains->moves, 0, count * sizeof *strains->moves);
    memset(strains->sums, 0, count * sizeof *strains->sums);
    return VF_OK;
}

/* `sign` is -1 for the droplet at the far end, which sees both vectors reversed. */
static inline void add_link(vfs_link_sums *sums, double sign, const double l[3], const double c[3])
{
    sums->links++;
    sums->cc += vfs_dot(c, c);
    vfs_add_scaled(sums->l, sign, l);
    vfs_add_scaled(sums->c, sign, c);
    for (int k = 0; k < 3; k++) {
        vfs_add_scaled(sums->ll[k], l[k], l);
        vfs_add_scaled(sums->cl[k], c[k], l);
    }
}

vf_status vfs_sum_strains(vfs_strains *strains, const vfs_frame_box *later)
{
    const vfs_drift drift = vfs_drift_between(&strains->behind.now.box, later);
    vfs_pairs links;
    TRY(vfs_read_pairs(&strains->behind, VFS_LINKS, &links));
    for (int64_t row = 0; row < links.count; row++) {
        const vfs_droplet_move *a = &strains->moves[links.a[row]],
                               *b = &strains->moves[links.b[row]];
        if (!a->followed || !b->followed)
            continue;
        double link[3], offset[3], change[3];
        vfs_pair_way(&links, row, link);
        vfs_pair_offset(&links, row, offset);
        for (int k = 0; k < 3; k++)
            change[k] = b->move[k] - a->move[k];
        vfs_add_drift(&drift, 1, offset, change);
        add_link(&strains->sums[links.a[row]], 1, link, change);
        add_link(&strains->sums[links.b[row]], -1, link, change);
    }
    return VF_OK;
}

/* With `dim` links or fewer, any move is affine. */
double vfs_fit_strain(const vfs_strains *strains, int64_t droplet, double nonaffine[3])
{
    const vfs_link_sums *sums = &strains->sums[droplet];
    const int dim = strains->behind.job->dim;
    double inverse[3][3], left = sums->cc;
    nonaffine[0] = nonaffine[1] = nonaffine[2] = NAN;
    if (sums->links <= dim || !vfs_invert(dim, sums->ll, inverse))
        return NAN;
    for (int k = 0; k < 3; k++) {
        const double *cl = sums->cl[k];
        const double gradient[3] = {vfs_dot(inverse[0], cl), vfs_dot(inverse[1], cl),
                                    vfs_dot(inverse[2], cl)};
        left -= vfs_dot(gradient, cl);
        nonaffine[k] = (vfs_dot(gradient, sums->l) - sums->c[k]) / sums->links;
    }
    return left > 0 ? left / sums->links : 0;
}
