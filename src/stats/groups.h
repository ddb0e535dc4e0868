/* Joins the changes of a stream into groups, and hands each on once it can grow no more. */
#ifndef VF_STATS_GROUPS_H
#define VF_STATS_GROUPS_H

#include "stats/changes.h"

typedef struct {
    int64_t parent; /* never an earlier member, so the oldest can always be dropped */
    int64_t first_member, first_event, first_frame, last_frame;
    double first_time, last_time, at[3];
    bool boundary; /* all of its events are */
    int64_t events, lost, gained, undone;
} vfs_group;

typedef struct {
    vf_stats_job *job;
    vfs_queue members; /* numbered from 0, as they are added */
    int64_t last_event;
    vf_status (*put)(vf_stats_job *job, const vfs_group *group);
} vfs_groups;

/** Adds the columns that vfs_out_group fills. */
vfs_groups vfs_start_groups(vf_stats_job *job, vf_status (*put)(vf_stats_job *, const vfs_group *));
void vfs_out_group(vf_stats_job *job, const vfs_group *group);

/** Changes of one event must follow each other, and are joined. */
vf_status vfs_add_member(vfs_groups *groups, const vfs_change *change);

void vfs_join(vfs_groups *groups, int64_t a, int64_t b);

vfs_group *vfs_group_of(vfs_groups *groups, int64_t member);

/** Drops the members before that one, and puts each group that has none left. */
vf_status vfs_close_before(vfs_groups *groups, int64_t member);

#endif
