/* Finds the changes that undo each other, and chooses those that a rate counts. */
#include "stats/changes.h"

void vfs_forget_before(vfs_queue *changes, int64_t frame)
{
    while (changes->first < changes->end && vfs_change_at(changes, changes->first)->frame < frame)
        changes->first++;
}

int64_t vfs_latest_change(const vfs_recent *recent, int64_t a, int64_t b, int64_t frame)
{
    if (recent->pairs.count == 0)
        return -1;
    for (int32_t entry = vfs_lookup_find(&recent->pairs, vfs_pair_key(a, b));
         entry >= 0 && recent->first_listed + entry >= recent->queue.first;
         entry = vfs_lookup_older(&recent->pairs, entry)) {
        const vfs_change *change = vfs_change_at(&recent->queue, recent->first_listed + entry);
        if (change->frame < frame && vfs_is_of_pair(change, a, b))
            return recent->first_listed + entry;
    }
    return -1;
}

static void list_pair(vfs_recent *recent, const vfs_change *change)
{
    vfs_lookup_add(&recent->pairs, vfs_pair_key(change->tracks[0], change->tracks[1]));
}

vf_status vfs_remember(vf_stats_job *job, vfs_recent *recent, const vfs_change *change,
                       int64_t *earlier)
{
    vfs_queue *queue = &recent->queue;
    if (vfs_lookup_is_full(&recent->pairs)) {
        TRY(vfs_lookup_reset(job, &recent->pairs, 2 * (queue->end - queue->first)));
        recent->first_listed = queue->first;
        for (int64_t number = queue->first; number < queue->end; number++)
            list_pair(recent, vfs_change_at(&recent->queue, number));
    }
    *earlier = vfs_latest_change(recent, change->tracks[0], change->tracks[1], change->frame);
    TRY(vfs_queue_add(job, queue, change));
    list_pair(recent, change);
    vfs_change *before = *earlier < 0 ? NULL : vfs_change_at(&recent->queue, *earlier);
    if (before && !before->undone && before->gained != change->gained)
        before->undone = vfs_change_at(&recent->queue, queue->end - 1)->undone = true;
    return VF_OK;
}

vf_status vfs_start_counting(vf_stats_job *job, vfs_counted *counted)
{
    vf_stats_request *request = &job->request;
    TRY(vfs_need_steps(job));
    TRY(vfs_settle("lasting", &request->lasting, 0, 0, INT32_MAX));
    if (request->lasting > 0 && request->count == VF_COUNT_EVENTS)
        return vf_fail(VF_ERROR_INPUT,
                       "--lasting judges links, so it takes --count lost or gained; "
                       "'swaps' lists the events that last");
    *counted = (vfs_counted){.cursor = {.job = job},
                             .ahead = {.job = job},
                             .changes = {.with_tracks = request->lasting > 0},
                             .recent = {.queue = VFS_NO_CHANGES}};
    return VF_OK;
}

static vf_status choose(vfs_counted *counted, const vfs_change *changes, int64_t count)
{
    vf_stats_job *job = counted->cursor.job;
    const vf_stats_request *request = &job->request;
    TRY(VFS_ROOM(job, counted->list, count));
    for (int64_t i = 0; i < count; i++) {
        const vfs_change *change = &changes[i];
        if (!change->cut && !change->undone &&
            (counted->both_ways || change->gained == (request->count == VF_COUNT_GAINED)) &&
            (!request->kinds || request->kinds >> change->kind & 1)) {
            counted->list[counted->count++] = *change;
            counted->total++;
            counted->of_droplets += change->kind >= VF_EVENT_BIRTH;
        }
    }
    return VF_OK;
}

/* A second cursor runs ahead, so that a change is handed on only when its fate is known. */
static vf_status choose_lasting(vfs_counted *counted)
{
    vf_stats_job *job = counted->cursor.job;
    vfs_recent *recent = &counted->recent;
    const int64_t frame = counted->cursor.now.frame;
    vfs_forget_before(&recent->queue, frame);
    while (counted->ahead.now.frame < frame + job->request.lasting &&
           vfs_next_step(&counted->ahead)) {
        TRY(vfs_read_changes(&counted->ahead, &counted->changes));
        for (int64_t i = 0, earlier = 0; i < counted->changes.count; i++)
            TRY(vfs_remember(job, recent, &counted->changes.list[i], &earlier));
    }
    TRY(job->status);
    const int64_t first = recent->queue.first;
    int64_t end = first;
    while (end < recent->queue.end && vfs_change_at(&recent->queue, end)->frame == frame)
        end++;
    return end > first ? choose(counted, vfs_change_at(&recent->queue, first), end - first) : VF_OK;
}

static vf_status count_step(vfs_counted *counted)
{
    const vf_stats_request *request = &counted->cursor.job->request;
    counted->count = 0;
    if (request->lasting > 0)
        return choose_lasting(counted);
    TRY((request->count == VF_COUNT_EVENTS ? vfs_read_events : vfs_read_changes)(
        &counted->cursor, &counted->changes));
    return choose(counted, counted->changes.list, counted->changes.count);
}

/* A link that a new droplet parts is lost, but nothing has rearranged. */
static void warn_of_droplet_events(const vfs_counted *counted)
{
    const vf_stats_job *job = counted->cursor.job;
    if (counted->of_droplets > 0 && !job->request.kinds)
        vfs_note(job,
                 "warning: births, deaths, merges, splits and unmatched droplets make up %" PRId64
                 " of the %" PRId64 " %s counted; --kind t1,complex,boundary,%s leaves them out",
                 counted->of_droplets, counted->total,
                 job->request.count == VF_COUNT_EVENTS ? "events" : "links",
                 job->dim == 2 ? "half" : "flip23,flip32");
}

bool vfs_count_next_step(vfs_counted *counted)
{
    vf_stats_job *job = counted->cursor.job;
    if (!vfs_next_step(&counted->cursor))
        return false;
    job->status = count_step(counted);
    if (job->status == VF_OK && counted->cursor.now.frame + 1 == job->end)
        warn_of_droplet_events(counted);
    return job->status == VF_OK;
}
