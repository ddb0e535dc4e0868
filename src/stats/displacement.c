/* `displacement`: each droplet's move, and how far its neighbours' moves are from affine. */
#include "stats/moves.h"
#include "stats/strain.h"

#include <string.h>

typedef struct {
    vfs_cursor cursor;
    vfs_paths paths;
    vfs_origin origin;
    int32_t *origin_paths; /* of each droplet there */
    vfs_strains strains;
} displacements;

static vf_status put_droplets(displacements *self)
{
    vfs_cursor *behind = &self->strains.behind;
    const vfs_droplet_move *moves = self->strains.moves;
    vf_stats_job *job = behind->job;
    const int64_t *tracks = vfs_values(behind, VFS_DROPLETS, "track", VF_INT64);
    const vfs_places places = vfs_places_of(behind, VFS_DROPLETS);
    TRY(job->status);
    for (int64_t row = 0; row < behind->now.rows[VFS_DROPLETS]; row++) {
        if (!moves[row].followed)
            continue;
        double at[3], nonaffine[3];
        const double d2min = vfs_fit_strain(&self->strains, row, nonaffine);
        vfs_place(&places, row, at);
        vfs_out_whole(job, self->cursor.now.frame);
        vfs_out_whole(job, tracks[row]);
        vfs_out_vector(job, at);
        vfs_out_vector(job, moves[row].move);
        vfs_out_vector(job, nonaffine);
        vfs_out_real(job, d2min);
        vfs_out_whole(job, (int64_t)self->strains.sums[row].links);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

static vf_status put_interval(displacements *self)
{
    vf_stats_job *job = self->cursor.job;
    const vfs_origin *origin = &self->origin;
    const int64_t count = origin->moment.rows[VFS_DROPLETS];
    TRY(vfs_start_strains(job, &origin->moment, &self->strains));
    const double *starts[3];
    TRY(vfs_find_starts(&self->cursor, &self->paths, origin, starts));
    for (int64_t row = 0; row < count; row++) {
        const int32_t path = self->origin_paths[row];
        vfs_droplet_move *droplet = &self->strains.moves[row];
        droplet->followed = path >= 0 && self->paths.since[path] <= (double)origin->moment.frame;
        for (int k = 0; droplet->followed && k < 3 && starts[k]; k++)
            droplet->move[k] = self->paths.places.at[k][path] - starts[k][path];
    }
    TRY(vfs_sum_strains(&self->strains, &self->cursor.now.box));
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
    for (displacements self = {.cursor = {.job = job}}; vfs_next_frame(&self.cursor);) {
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
