/* The changes of a run, frame by frame: all of them, the recent ones, and those that count. */
#ifndef VF_STATS_CHANGES_H
#define VF_STATS_CHANGES_H

#include "stats/cursor.h"
#include "stats/lookup.h"

/** Where events are counted, one of these stands for each, without droplets or a way. */
typedef struct {
    int64_t frame, event;
    int64_t tracks[2]; /* in rising order */
    int32_t droplets[2];
    double time;
    double at[3];  /* the midpoint, in the upright box */
    double way[3]; /* from one droplet to the other */
    vf_event_kind kind;
    bool gained;
    bool cut,
        event_cut; /* it, or any part of its event, has a droplet that is cut in either frame */
    bool undone;   /* it cancels against another change of its link */
} vfs_change;

typedef struct {
    bool with_tracks; /* which cost a column to read */
    int64_t count;
    vfs_change *list;
    bool *cut_events;
    vfs_lookup cut_tracks;
} vfs_changes;

/** Lists the changes of the cursor's frame. */
vf_status vfs_read_changes(vfs_cursor *cursor, vfs_changes *changes);

/** Lists its events in their place. */
vf_status vfs_read_events(vfs_cursor *cursor, vfs_changes *changes);

/** Equal for equal pairs of tracks, in either order. */
static inline uint64_t vfs_pair_key(int64_t a, int64_t b)
{
    return (uint64_t)vf_least(a, b) * UINT64_C(0xD6E8FEB86659FD93) + (uint64_t)vf_most(a, b);
}

static inline bool vfs_is_of_pair(const vfs_change *change, int64_t a, int64_t b)
{
    return change->tracks[0] == vf_least(a, b) && change->tracks[1] == vf_most(a, b);
}

/** A queue of changes starts as this. */
#define VFS_NO_CHANGES ((vfs_queue){.size = sizeof(vfs_change)})

static inline vfs_change *vfs_change_at(const vfs_queue *changes, int64_t number)
{
    return vfs_queue_at(changes, number);
}

void vfs_forget_before(vfs_queue *changes, int64_t frame);

/** The changes of the latest frames, by their pairs of tracks. */
typedef struct {
    vfs_queue queue;
    vfs_lookup pairs;
    int64_t first_listed; /* the change that is entry 0 of `pairs` */
} vfs_recent;

/** The number of the pair's latest change before `frame`, or -1. */
int64_t vfs_latest_change(const vfs_recent *recent, int64_t a, int64_t b, int64_t frame);

/** Adds a change. If the pair's latest is its opposite and not yet undone, both are now undone.
 *  Sets `earlier` to the number of that latest one, or -1. */
vf_status vfs_remember(vf_stats_job *job, vfs_recent *recent, const vfs_change *change,
                       int64_t *earlier);

/** What --count, --kind and --lasting choose, step by step. */
typedef struct {
    vfs_cursor cursor;
    int64_t count;
    vfs_change *list;

    int64_t total, of_droplets; /* so far: all, and those of births, merges and the like */
    bool both_ways;             /* lost and gained links alike */
    vfs_cursor ahead;
    vfs_changes changes;
    vfs_recent recent;
} vfs_counted;

vf_status vfs_start_counting(vf_stats_job *job, vfs_counted *counted);
bool vfs_count_next_step(vfs_counted *counted);

#endif
