/* Two containers: one that finds items by a key, and one that holds the latest of a stream. */
#ifndef VF_STATS_LOOKUP_H
#define VF_STATS_LOOKUP_H

#include "stats/job.h"

/** Numbers keys from 0 as they are added. A key may come many times. It starts as {0}. */
typedef struct {
    int32_t count;
    int bits;
    int32_t *newest; /* in each bucket */
    struct {
        uint64_t key;
        int32_t older; /* in its bucket */
    } * entries;
} vfs_lookup;

/** Empties it, with room for `count` keys. */
vf_status vfs_lookup_reset(vf_stats_job *job, vfs_lookup *lookup, int64_t count);

static inline bool vfs_lookup_is_full(const vfs_lookup *lookup)
{
    return !lookup->newest || lookup->count == INT64_C(1) << lookup->bits;
}

/* Keys that are close stay close, as tracks and cells mostly are, which spares the cache. */
static inline uint64_t vfs_bucket(const vfs_lookup *lookup, uint64_t key)
{
    const uint64_t scattered = (key >> lookup->bits) * UINT64_C(0x9E3779B97F4A7C15);
    return (key + (scattered >> (64 - lookup->bits))) & ((UINT64_C(1) << lookup->bits) - 1);
}

static inline void vfs_lookup_add(vfs_lookup *lookup, uint64_t key)
{
    int32_t *newest = &lookup->newest[vfs_bucket(lookup, key)];
    lookup->entries[lookup->count].key = key;
    lookup->entries[lookup->count].older = *newest;
    *newest = lookup->count++;
}

static inline int32_t vfs_lookup_from(const vfs_lookup *lookup, int32_t entry, uint64_t key)
{
    while (entry >= 0 && lookup->entries[entry].key != key)
        entry = lookup->entries[entry].older;
    return entry;
}

/** The number of the newest entry with that key, or -1. */
static inline int32_t vfs_lookup_find(const vfs_lookup *lookup, uint64_t key)
{
    return vfs_lookup_from(lookup, lookup->newest[vfs_bucket(lookup, key)], key);
}

/** The next older one with the same key, or -1. */
static inline int32_t vfs_lookup_older(const vfs_lookup *lookup, int32_t entry)
{
    return vfs_lookup_from(lookup, lookup->entries[entry].older, lookup->entries[entry].key);
}

/** Makes it find each of these tracks. */
vf_status vfs_lookup_tracks(vf_stats_job *job, vfs_lookup *lookup, const int64_t *tracks,
                            int64_t count);

/** Holds items [first, end) of a stream. Raise `first` to drop some. It starts as {.size = ...}. */
typedef struct {
    size_t size;
    int64_t first, end;
    int64_t stored_first;
    char *items;
} vfs_queue;

static inline void *vfs_queue_at(const vfs_queue *queue, int64_t number)
{
    return queue->items + (number - queue->stored_first) * (int64_t)queue->size;
}

/** May move the other items. */
vf_status vfs_queue_add(vf_stats_job *job, vfs_queue *queue, const void *item);

#endif
