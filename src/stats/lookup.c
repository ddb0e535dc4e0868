/* Makes room in lookups and queues. */
#include "stats/lookup.h"

#include <string.h>

enum { MOST_BITS = 30 };

vf_status vfs_lookup_reset(vf_stats_job *job, vfs_lookup *lookup, int64_t count)
{
    if (count > INT64_C(1) << MOST_BITS)
        return vf_fail(VF_ERROR_INPUT, "%s would hold more than 2^%d rows at once", job->name,
                       MOST_BITS);
    lookup->count = 0;
    for (lookup->bits = 4; INT64_C(1) << lookup->bits < count;)
        lookup->bits++;
    const int64_t buckets = INT64_C(1) << lookup->bits;
    TRY(VFS_ROOM(job, lookup->entries, buckets));
    TRY(VFS_ROOM(job, lookup->newest, buckets));
    memset(lookup->newest, -1, buckets * sizeof *lookup->newest);
    return VF_OK;
}

vf_status vfs_lookup_tracks(vf_stats_job *job, vfs_lookup *lookup, const int64_t *tracks,
                            int64_t count)
{
    TRY(vfs_lookup_reset(job, lookup, count));
    for (int64_t row = 0; row < count; row++)
        vfs_lookup_add(lookup, (uint64_t)tracks[row]);
    return VF_OK;
}

vf_status vfs_queue_add(vf_stats_job *job, vfs_queue *queue, const void *item)
{
    const int64_t held = queue->end - queue->first;
    if (queue->first - queue->stored_first > held) {
        memmove(queue->items, vfs_queue_at(queue, queue->first), held * queue->size);
        queue->stored_first = queue->first;
    }
    TRY(vfs_make_room(job, &queue->items, queue->end + 1 - queue->stored_first, queue->size));
    memcpy(vfs_queue_at(queue, queue->end++), item, queue->size);
    return VF_OK;
}
