/* `lifetimes`: how long each gained link lasts. Only links that still live are held. */
#include "stats/changes.h"

typedef struct {
    int64_t tracks[2];
    int64_t frame, event;
    double time;
} live_link;

typedef struct {
    vfs_cursor cursor;
    vfs_changes changes;
    int64_t count;
    live_link *links;
    vfs_lookup changed, followed;
} lifetimes;

/* `end` is the change that lost it, if one did. */
static vf_status put_link(vf_stats_job *job, const live_link *link, const vfs_moment *last,
                          const vfs_change *end)
{
    vfs_out_whole(job, link->tracks[0]);
    vfs_out_whole(job, link->tracks[1]);
    vfs_out_whole(job, link->event);
    vfs_out_whole(job, end ? end->event : -1);
    vfs_out_whole(job, link->frame);
    vfs_out_whole(job, last->frame - link->frame);
    vfs_out_real(job, last->time - link->time);
    vfs_out_whole(job, end != NULL);
    return vfs_end_row(job);
}

/* In a small box two droplets can have several links, so each loss is used up. */
static const vfs_change *take_loss(lifetimes *self, const live_link *link)
{
    const vfs_lookup *changed = &self->changed;
    for (int32_t i = vfs_lookup_find(changed, vfs_pair_key(link->tracks[0], link->tracks[1]));
         i >= 0; i = vfs_lookup_older(changed, i)) {
        vfs_change *change = &self->changes.list[i];
        if (!change->gained && !change->undone &&
            vfs_is_of_pair(change, link->tracks[0], link->tracks[1])) {
            change->undone = true;
            return change;
        }
    }
    return NULL;
}

static vf_status index_frame(lifetimes *self)
{
    vfs_cursor *cursor = &self->cursor;
    const int64_t *tracks = vfs_values(cursor, VFS_DROPLETS, "track", VF_INT64);
    const uint8_t *cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    TRY(cursor->job->status);
    TRY(vfs_lookup_reset(cursor->job, &self->followed, cursor->now.rows[VFS_DROPLETS]));
    for (int64_t row = 0; row < cursor->now.rows[VFS_DROPLETS]; row++)
        if (!cut[row])
            vfs_lookup_add(&self->followed, (uint64_t)tracks[row]);
    TRY(vfs_lookup_reset(cursor->job, &self->changed, self->changes.count));
    for (int64_t i = 0; i < self->changes.count; i++) {
        const int64_t *pair = self->changes.list[i].tracks;
        vfs_lookup_add(&self->changed, vfs_pair_key(pair[0], pair[1]));
    }
    return VF_OK;
}

static vf_status end_links(lifetimes *self)
{
    const vfs_cursor *cursor = &self->cursor;
    int64_t kept = 0;
    TRY(index_frame(self));
    for (const live_link *link = self->links; link < self->links + self->count; link++) {
        const bool followed = vfs_lookup_find(&self->followed, (uint64_t)link->tracks[0]) >= 0 &&
                              vfs_lookup_find(&self->followed, (uint64_t)link->tracks[1]) >= 0;
        const vfs_change *loss = followed ? take_loss(self, link) : NULL;
        if (followed && !loss)
            self->links[kept++] = *link;
        else
            TRY(put_link(cursor->job, link, loss ? &cursor->now : &cursor->past, loss));
    }
    self->count = kept;
    return VF_OK;
}

vf_status vf_stats_lifetimes(vf_stats_job *job)
{
    static const vfs_heading headings[] = {
        VFS_WHOLE("track_a"),      VFS_WHOLE("track_b"), VFS_WHOLE("event"),
        VFS_WHOLE("last_event"),   VFS_WHOLE("frame"),   VFS_WHOLE("frames"),
        VFS_REAL("lifetime", "T"), VFS_WHOLE("ended"),   {0}};
    lifetimes self = {.cursor = {.job = job, .first_axis = job->dim},
                      .changes = {.with_tracks = true}};
    TRY(vfs_need_steps(job));
    TRY(vfs_begin_rows(job, headings));
    while (vfs_next_step(&self.cursor)) {
        TRY(vfs_read_changes(&self.cursor, &self.changes));
        if (self.count > 0)
            TRY(end_links(&self));
        TRY(VFS_ROOM(job, self.links, self.count + self.changes.count));
        for (int64_t i = 0; i < self.changes.count; i++) {
            const vfs_change *change = &self.changes.list[i];
            if (change->gained && !change->cut)
                self.links[self.count++] = (live_link){{change->tracks[0], change->tracks[1]},
                                                       change->frame,
                                                       change->event,
                                                       change->time};
        }
    }
    TRY(job->status);
    for (int64_t i = 0; i < self.count; i++)
        TRY(put_link(job, &self.links[i], &self.cursor.now, NULL));
    return VF_OK;
}
