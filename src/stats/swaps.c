/* `swaps`: events joined with those that undo or complete them, and what is left of each group. */
#include "stats/groups.h"

typedef struct {
    vfs_cursor cursor;
    vfs_changes changes;
    vfs_recent recent;
    vfs_groups groups; /* its members have the numbers of the recent changes */
    const int64_t *tracks;
    vfs_lookup ends; /* entries 2 i and 2 i + 1 are the ends of link i, by their droplets */
    int32_t *ring;
} swaps;

static bool is_single(const vfs_change *change)
{
    return change->kind >= VF_EVENT_BOUNDARY && change->kind <= VF_EVENT_FLIP32;
}

static const char *outcome(const vf_stats_job *job, const vfs_group *group)
{
    const int64_t lost = group->lost - group->undone, gained = group->gained - group->undone;
    if (lost + gained == 0)
        return "undone";
    if (lost + gained > 1)
        return vf_event_name(lost == 1 && gained == 1 ? VF_EVENT_T1 : VF_EVENT_COMPLEX);
    return vf_event_name(group->boundary ? VF_EVENT_BOUNDARY
                         : job->dim == 2 ? VF_EVENT_HALF
                         : gained        ? VF_EVENT_FLIP23
                                         : VF_EVENT_FLIP32);
}

static vf_status put_swap(vf_stats_job *job, const vfs_group *group)
{
    vfs_out_group(job, group);
    vfs_out_word(job, outcome(job, group));
    vfs_out_whole(job, group->lost - group->undone);
    vfs_out_whole(job, group->gained - group->undone);
    vfs_out_whole(job, group->undone);
    return vfs_end_row(job);
}

static vf_status list_ends(swaps *self)
{
    vf_stats_job *job = self->cursor.job;
    vfs_pairs links;
    self->tracks = vfs_values(&self->cursor, VFS_DROPLETS, "track", VF_INT64);
    TRY(vfs_read_pairs(&self->cursor, VFS_LINKS, &links));
    TRY(vfs_lookup_reset(job, &self->ends, 2 * links.count));
    for (int64_t row = 0; row < links.count; row++) {
        vfs_lookup_add(&self->ends, (uint64_t)links.a[row]);
        vfs_lookup_add(&self->ends, (uint64_t)links.b[row]);
    }
    return VF_OK;
}

static bool are_linked(const vfs_lookup *ends, uint64_t a, uint64_t b)
{
    int32_t end = vfs_lookup_find(ends, a);
    while (end >= 0 && ends->entries[end ^ 1].key != b)
        end = vfs_lookup_older(ends, end);
    return end >= 0;
}

/* The ring of a change is the droplets that are linked to both of its own. */
static vf_status find_ring(swaps *self, const vfs_change *change, int64_t *count)
{
    const vfs_lookup *ends = &self->ends;
    const uint64_t a = (uint64_t)change->droplets[0], b = (uint64_t)change->droplets[1];
    *count = 0;
    for (int32_t end = vfs_lookup_find(ends, a); end >= 0; end = vfs_lookup_older(ends, end)) {
        const uint64_t other = ends->entries[end ^ 1].key;
        if (other == a || other == b || !are_linked(ends, other, b))
            continue;
        TRY(VFS_ROOM(self->cursor.job, self->ring, *count + 1));
        self->ring[(*count)++] = (int32_t)other;
    }
    return VF_OK;
}

/* Joins a single change to earlier ones that it would have crossed, had they been in its frame. */
static vf_status join_crossed(swaps *self, int64_t member)
{
    const vfs_change *change = vfs_change_at(&self->recent.queue, member);
    int64_t count = 0;
    if (self->ends.count == 0)
        TRY(list_ends(self));
    TRY(find_ring(self, change, &count));
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = 0; k < i; k++) {
            const int64_t earlier = vfs_latest_change(&self->recent, self->tracks[self->ring[i]],
                                                      self->tracks[self->ring[k]], change->frame);
            const vfs_change *other =
                earlier < 0 ? NULL : vfs_change_at(&self->recent.queue, earlier);
            if (other && is_single(other) && !other->undone && other->gained != change->gained)
                vfs_join(&self->groups, earlier, member);
        }
    return VF_OK;
}

static vf_status add_change(swaps *self, const vfs_change *change)
{
    const int64_t member = self->recent.queue.end;
    int64_t earlier = -1;
    TRY(vfs_remember(self->cursor.job, &self->recent, change, &earlier));
    TRY(vfs_add_member(&self->groups, change));
    if (earlier >= 0)
        vfs_join(&self->groups, earlier, member);
    vfs_group_of(&self->groups, member)->undone +=
        vfs_change_at(&self->recent.queue, member)->undone;
    return VF_OK;
}

static vf_status add_frame(swaps *self)
{
    const vfs_queue *queue = &self->recent.queue;
    const int64_t first_new = queue->end;
    TRY(vfs_read_changes(&self->cursor, &self->changes));
    for (int64_t i = 0; i < self->changes.count; i++) {
        const vfs_change *change = &self->changes.list[i];
        if (!change->event_cut && change->kind < VF_EVENT_BIRTH)
            TRY(add_change(self, change));
    }
    self->ends.count = 0;
    for (int64_t member = first_new; queue->first < first_new && member < queue->end; member++)
        if (is_single(vfs_change_at(queue, member)) && !vfs_change_at(queue, member)->undone)
            TRY(join_crossed(self, member));
    return VF_OK;
}

vf_status vf_stats_swaps(vf_stats_job *job)
{
    static const vfs_heading headings[] = {{"kind", "", VF_STATS_WORD},
                                           {"lost", "links", VF_STATS_WHOLE},
                                           {"gained", "links", VF_STATS_WHOLE},
                                           {"undone", "links", VF_STATS_WHOLE},
                                           {0}};
    TRY(vfs_need_steps(job));
    TRY(vfs_settle("window", &job->request.window, 1, 0, INT32_MAX));
    swaps self = {.cursor = {.job = job},
                  .changes = {.with_tracks = true},
                  .recent = {.queue = VFS_NO_CHANGES},
                  .groups = vfs_start_groups(job, put_swap)};
    TRY(vfs_begin_rows(job, headings));
    while (vfs_next_step(&self.cursor)) {
        vfs_forget_before(&self.recent.queue, self.cursor.now.frame - job->request.window);
        TRY(vfs_close_before(&self.groups, self.recent.queue.first));
        TRY(add_frame(&self));
    }
    TRY(job->status);
    return vfs_close_before(&self.groups, self.recent.queue.end);
}
