/* A union-find over a window of a stream. A group's sums are with its latest member. */
#include "stats/groups.h"

vfs_groups vfs_start_groups(vf_stats_job *job, vf_status (*put)(vf_stats_job *, const vfs_group *))
{
    static const vfs_heading headings[] = {VFS_WHOLE("event"),        VFS_WHOLE("frame"),
                                           VFS_WHOLE("last_frame"),   VFS_REAL("time", "T"),
                                           VFS_REAL("duration", "T"), VFS_REAL("*", "L"),
                                           VFS_WHOLE("events"),       {0}};
    vfs_add_columns(job, headings);
    return (vfs_groups){.job = job, .members = {.size = sizeof(vfs_group)}, .put = put};
}

void vfs_out_group(vf_stats_job *job, const vfs_group *group)
{
    vfs_out_whole(job, group->first_event);
    vfs_out_whole(job, group->first_frame);
    vfs_out_whole(job, group->last_frame);
    vfs_out_real(job, group->first_time);
    vfs_out_real(job, group->last_time - group->first_time);
    vfs_out_vector(job, group->at);
    vfs_out_whole(job, group->events);
}

vf_status vfs_add_member(vfs_groups *groups, const vfs_change *change)
{
    const int64_t member = groups->members.end;
    const bool same_event = member > 0 && change->event == groups->last_event;
    const vfs_group group = {.parent = member,
                             .first_member = member,
                             .first_event = change->event,
                             .first_frame = change->frame,
                             .last_frame = change->frame,
                             .first_time = change->time,
                             .last_time = change->time,
                             .at = {change->at[0], change->at[1], change->at[2]},
                             .events = !same_event,
                             .lost = !change->gained,
                             .gained = change->gained,
                             .boundary = change->kind == VF_EVENT_BOUNDARY};
    TRY(vfs_queue_add(groups->job, &groups->members, &group));
    groups->last_event = change->event;
    if (same_event)
        vfs_join(groups, member - 1, member);
    return VF_OK;
}

vfs_group *vfs_group_of(vfs_groups *groups, int64_t member)
{
    vfs_group *group = vfs_queue_at(&groups->members, member);
    while (group->parent != member) {
        member = group->parent =
            ((vfs_group *)vfs_queue_at(&groups->members, group->parent))->parent;
        group = vfs_queue_at(&groups->members, member);
    }
    return group;
}

void vfs_join(vfs_groups *groups, int64_t a, int64_t b)
{
    vfs_group *one = vfs_group_of(groups, a), *other = vfs_group_of(groups, b);
    if (one == other)
        return;
    vfs_group *root = one->parent > other->parent ? one : other;
    vfs_group sum = one->first_member < other->first_member ? *one : *other;
    sum.last_frame = root->last_frame;
    sum.last_time = root->last_time;
    sum.events = one->events + other->events;
    sum.lost = one->lost + other->lost;
    sum.gained = one->gained + other->gained;
    sum.undone = one->undone + other->undone;
    sum.boundary = one->boundary && other->boundary;
    sum.parent = one->parent = other->parent = root->parent;
    *root = sum;
}

vf_status vfs_close_before(vfs_groups *groups, int64_t member)
{
    for (vfs_queue *members = &groups->members; members->first < member; members->first++) {
        const vfs_group *group = vfs_queue_at(members, members->first);
        if (group->parent == members->first)
            TRY(groups->put(groups->job, group));
    }
    return VF_OK;
}
