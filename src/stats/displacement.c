/* `displacement`: each droplet's move, and how far its neighbours' moves are from affine. */
#include "stats/estimates.h"
#include "stats/moves.h"

#include <string.h>

/* Sums over a droplet's links, with l the link at the origin and c its change since. */
typedef struct {
    double links;
    double l[3], c[3], ll[3][3], cl[3][3], cc;
} link_sums;

typedef struct {
    bool followed;
    double move[3];
} droplet_move;

typedef struct {
    vfs_cursor cursor;
    vfs_cursor behind; /* at the origin */
    vfs_paths paths;
    vfs_origin origin;
    int32_t *origin_paths; /* of each droplet there */
    droplet_move *moves;
    link_sums *sums;
} displacements;

/* `sign` is -1 for the droplet at the far end, which sees both vectors reversed. */
static inline void add_link(link_sums *sums, double sign, const double l[3], const double c[3])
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

static vf_status sum_links(displacements *self, const vfs_drift *drift)
{
    vfs_pairs links;
    TRY(vfs_read_pairs(&self->behind, VFS_LINKS, &links));
    memset(self->sums, 0, self->behind.now.rows[VFS_DROPLETS] * sizeof *self->sums);
    for (int64_t row = 0; row < links.count; row++) {
        const droplet_move *a = &self->moves[links.a[row]], *b = &self->moves[links.b[row]];
        if (!a->followed || !b->followed)
            continue;
        double link[3], offset[3], change[3];
        vfs_pair_way(&links, row, link);
        vfs_pair_offset(&links, row, offset);
        for (int k = 0; k < 3; k++)
            change[k] = b->move[k] - a->move[k];
        vfs_add_drift(drift, 1, offset, change);
        add_link(&self->sums[links.a[row]], 1, link, change);
        add_link(&self->sums[links.b[row]], -1, link, change);
    }
    return VF_OK;
}

/* With `dim` links or fewer, any move is affine. */
static double fit_strain(int dim, const link_sums *sums, double nonaffine[3])
{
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

static vf_status put_droplets(displacements *self)
{
    vfs_cursor *behind = &self->behind;
    vf_stats_job *job = behind->job;
    const int64_t *tracks = vfs_values(behind, VFS_DROPLETS, "track", VF_INT64);
    const vfs_places places = vfs_places_of(behind, VFS_DROPLETS);
    TRY(job->status);
    for (int64_t row = 0; row < behind->now.rows[VFS_DROPLETS]; row++) {
        if (!self->moves[row].followed)
            continue;
        double at[3], nonaffine[3];
        const double d2min = fit_strain(job->dim, &self->sums[row], nonaffine);
        vfs_place(&places, row, at);
        vfs_out_whole(job, self->cursor.now.frame);
        vfs_out_whole(job, tracks[row]);
        vfs_out_vector(job, at);
        vfs_out_vector(job, self->moves[row].move);
        vfs_out_vector(job, nonaffine);
        vfs_out_real(job, d2min);
        vfs_out_whole(job, (int64_t)self->sums[row].links);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

static vf_status put_interval(displacements *self)
{
    vf_stats_job *job = self->cursor.job;
    const vfs_origin *origin = &self->origin;
    const int64_t count = origin->moment.rows[VFS_DROPLETS];
    const vfs_drift drift = vfs_drift_between(&origin->moment.box, &self->cursor.now.box);
    while (!self->behind.started || self->behind.now.frame < origin->moment.frame)
        if (!vfs_next_frame(&self->behind))
            return job->status;
    TRY(VFS_ROOM(job, self->moves, count));
    TRY(VFS_ROOM(job, self->sums, count));
    const double *starts[3];
    TRY(vfs_find_starts(&self->cursor, &self->paths, origin, starts));
    for (int64_t row = 0; row < count; row++) {
        const int32_t path = self->origin_paths[row];
        droplet_move *droplet = &self->moves[row];
        droplet->followed = path >= 0 && self->paths.since[path] <= (double)origin->moment.frame;
        for (int k = 0; droplet->followed && k < 3 && starts[k]; k++)
            droplet->move[k] = self->paths.places.at[k][path] - starts[k][path];
    }
    TRY(sum_links(self, &drift));
    return put_droplets(self);
}

vf_status vf_stats_displacement(vf_stats_job *job)
{
    static const vfs_heading headings[] = {VFS_WHOLE("frame"),           VFS_WHOLE("track"),
                                           VFS_REAL("*", "L"),           VFS_REAL("d*", "L"),
                                           VFS_REAL("nonaffine_*", "L"), VFS_REAL("d2min", "L^2"),
                                           VFS_WHOLE("neighbours"),      {0}};
    TRY(vfs_need_steps(job));
    /* As with rates, the first step is the one that ends in the first frame. */
    job->first = job->first_step - 1;
    job->first_step = vf_most(job->first, job->stored_first + 1);
    TRY(vfs_settle("every", &job->request.every, 1, 1, job->end - job->first - 1));
    TRY(vfs_begin_rows(job, headings));
    for (displacements self = {.cursor = {.job = job}, .behind = {.job = job}};
         vfs_next_frame(&self.cursor);) {
        const vfs_moment *now = &self.cursor.now;
        TRY(vfs_follow_paths(&self.cursor, &self.paths));
        if ((now->frame - job->first) % job->request.every != 0)
            continue;
        if (now->frame > job->first)
            TRY(put_interval(&self));
        TRY(vfs_set_origin(&self.cursor, &self.paths, &self.origin));
        TRY(VFS_ROOM(job, self.origin_paths, now->rows[VFS_DROPLETS]));
        memcpy(self.origin_paths, self.paths.of_droplet,
               now->rows[VFS_DROPLETS] * sizeof *self.origin_paths);
    }
    return job->status;
}
