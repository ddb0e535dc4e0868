/* The directions of links: of all (`texture`), and of those that change (`orientation`). */
#include "stats/bins.h"
#include "stats/changes.h"

enum { USUAL_BINS = 18, HALF_TURN = 180 };

/* Sets the two axes of the request's plane. Angles run from the first towards the second. */
static vf_status settle_plane(vf_stats_job *job, int axes[2])
{
    const int normal = job->request.plane == VF_STATS_UNSET ? 2 : job->request.plane;
    axes[0] = normal == 0;
    axes[1] = normal == 2 ? 1 : 2;
    if (normal == 2 || (job->dim == 3 && (normal == 0 || normal == 1)))
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "the run is %dD, so --plane takes %s", job->dim,
                   job->dim == 2 ? "only xy" : "xy, xz or yz");
}

static double within_half_turn(double radians)
{
    const double degrees = radians / M_PI * HALF_TURN;
    return fmod(degrees < 0 ? degrees + HALF_TURN : degrees, HALF_TURN);
}

static vf_status sum_texture(vfs_cursor *cursor, double texture[3][3], int64_t *count)
{
    const uint8_t *cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    vfs_pairs links;
    TRY(vfs_read_pairs(cursor, VFS_LINKS, &links));
    double squares[3] = {0}, products[3] = {0};
    int64_t used = 0;
    for (int64_t row = 0; row < links.count; row++) {
        if (cut[links.a[row]] | cut[links.b[row]])
            continue;
        double way[3];
        vfs_pair_way(&links, row, way);
        for (int k = 0; k < 3; k++) {
            squares[k] += way[k] * way[k];
            products[k] += way[k] * way[(k + 1) % 3];
        }
        used++;
    }
    for (int k = 0; k < 3; k++) {
        texture[k][k] = squares[k] / (double)used;
        texture[k][(k + 1) % 3] = texture[(k + 1) % 3][k] = products[k] / (double)used;
    }
    *count = used;
    return VF_OK;
}

static vf_status put_texture(vfs_cursor *cursor, const int axes[2])
{
    vf_stats_job *job = cursor->job;
    const int dim = job->dim == 3 ? 3 : 2, u = axes[0], v = axes[1];
    double texture[3][3], deviation = 0;
    int64_t links = 0;
    TRY(sum_texture(cursor, texture, &links));
    const double trace = texture[0][0] + texture[1][1] + texture[2][2];
    vfs_out_whole(job, cursor->now.frame);
    vfs_out_real(job, cursor->now.time);
    vfs_out_whole(job, links);
    for (int j = 0; j < dim; j++)
        for (int k = 0; k <= j; k++) {
            const double excess = texture[k][j] - (j == k ? trace / dim : 0);
            deviation += (j == k ? 1 : 2) * excess * excess;
            vfs_out_real(job, texture[k][j]);
        }
    vfs_out_real(job, sqrt(deviation * dim / (dim - 1)) / trace);
    vfs_out_real(job,
                 within_half_turn(atan2(2 * texture[u][v], texture[u][u] - texture[v][v]) / 2));
    return vfs_end_row(job);
}

vf_status vf_stats_texture(vf_stats_job *job)
{
    static const vfs_heading in_plane[] = {VFS_WHOLE("frame"),
                                           VFS_REAL("time", "T"),
                                           VFS_WHOLE("links"),
                                           VFS_REAL("xx", "L^2"),
                                           VFS_REAL("xy", "L^2"),
                                           VFS_REAL("yy", "L^2"),
                                           {0}};
    static const vfs_heading in_depth[] = {VFS_REAL("*z", "L^2"), {0}};
    static const vfs_heading summary[] = {
        VFS_REAL("anisotropy", ""), VFS_REAL("angle", "degree"), {0}};
    int axes[2];
    TRY(settle_plane(job, axes));
    vfs_add_columns(job, in_plane);
    if (job->dim == 3)
        vfs_add_columns(job, in_depth);
    TRY(vfs_begin_rows(job, summary));
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);)
        TRY(put_texture(&cursor, axes));
    return job->status;
}

vf_status vf_stats_orientation(vf_stats_job *job)
{
    static const vfs_heading headings[] = {VFS_REAL("angle", "degree"),
                                           {"lost", "links", VF_STATS_WHOLE},
                                           {"gained", "links", VF_STATS_WHOLE},
                                           VFS_REAL("lost_density", "1/degree"),
                                           VFS_REAL("gained_density", "1/degree"),
                                           {0}};
    int axes[2];
    vfs_counted counted;
    int64_t(*counts)[2] = NULL, totals[2] = {0};
    TRY(settle_plane(job, axes));
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    TRY(vfs_start_counting(job, &counted));
    const int64_t bins = job->request.bins[0];
    const double width = HALF_TURN / (double)bins;
    TRY(VFS_ROOM(job, counts, bins));
    for (counted.both_ways = true; vfs_count_next_step(&counted);)
        for (const vfs_change *change = counted.list; change < counted.list + counted.count;
             change++) {
            const double u = change->way[axes[0]], v = change->way[axes[1]];
            if (!(u * u + v * v > 0))
                continue;
            /* Bins are centred on 0, so that links along an axis are not split by rounding. */
            counts[(int64_t)(within_half_turn(atan2(v, u)) / width + 0.5) % bins][change->gained]++;
            totals[change->gained]++;
        }
    TRY(vfs_begin_rows(job, headings));
    for (int64_t bin = 0; bin < bins; bin++) {
        vfs_out_real(job, width * (double)bin);
        for (int gained = 0; gained < 2; gained++)
            vfs_out_whole(job, counts[bin][gained]);
        for (int gained = 0; gained < 2; gained++)
            vfs_out_real(job, (double)counts[bin][gained] / ((double)totals[gained] * width));
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}
