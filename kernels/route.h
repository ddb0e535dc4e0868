/* Kernels that pick out items and rows for other ranks, and how kernels find what came back. */
#ifndef VF_KERNELS_ROUTE_H
#define VF_KERNELS_ROUTE_H

#include "space.h"

/* Arrays by droplet hold a rank's own droplets, and after them copies of others: its ghosts. */
typedef struct {
    uint32_t first, own;
    const uint64_t *ghosts; /* their indices, ascending */
    uint32_t ghost_count;
} vf_directory;

VF_INLINE bool vf_is_own(const vf_directory *directory, uint32_t index)
{
    return index - directory->first < directory->own;
}

VF_INLINE uint32_t vf_position(const vf_directory *directory, uint32_t index)
{
    if (vf_is_own(directory, index))
        return index - directory->first;
    return directory->own +
           (uint32_t)vf_count_below(directory->ghosts, directory->ghost_count, index);
}

/* Rank r takes the keys from splitters[r - 1] up to, and not including, splitters[r]. */
VF_INLINE uint32_t vf_rank_for(const uint64_t *splitters, int ranks, uint64_t key)
{
    return (uint32_t)(key == UINT64_MAX ? ranks - 1
                                        : vf_count_below(splitters, ranks - 1, key + 1));
}

/* to[i] = from[picks[i]], for items of `words` 32-bit words. */
typedef struct {
    const uint32_t *from, *picks;
    uint32_t *to;
    uint32_t words;
    const uint32_t *from_offsets; /* for rows of items */
    uint32_t *to_offsets;
} vf_gather_args;

/* For each pick. measure_rows leaves lengths in to_offsets, which gather_rows needs scanned. */
VF_DECLARE_KERNEL(gather_items, vf_gather_args)
VF_DECLARE_KERNEL(measure_rows, vf_gather_args)
VF_DECLARE_KERNEL(gather_rows, vf_gather_args)

typedef struct {
    vf_sort_job sort;
    const char *source; /* keys or indices, `stride` bytes apart */
    size_t stride;
    const uint64_t *splitters;
    int ranks;
    uint32_t *numbers;
    uint64_t *keys;
    uint32_t *count, room;
    vf_directory directory;

    /* For sending points to the ranks near them. */
    const vf_slab *slabs;
    double period;
    int span; /* no band reaches across more slabs */
} vf_route_args;

/* For each item: its rank, from a 64-bit key and the splitters, or as given in `numbers`. */
VF_DECLARE_KERNEL(address_by_key, vf_route_args)
VF_DECLARE_KERNEL(address_as_given, vf_route_args)
/* For each rank and one more: where its items begin among the sorted ones. */
VF_DECLARE_KERNEL(find_rank_starts, vf_route_args)
/* For each sent item: numbers[item] = its place. */
VF_DECLARE_KERNEL(invert_order, vf_route_args)
/* For each sample: keys[i] = an evenly spaced sorted key. */
VF_DECLARE_KERNEL(sample_keys, vf_route_args)

/* For each index: lists it if another rank owns it. Then twice for each sorted one, round a scan:
 * drops repeats. Then for each index to ask for: its position on its owner. */
VF_DECLARE_KERNEL(list_remote, vf_route_args)
VF_DECLARE_KERNEL(mark_distinct, vf_route_args)
VF_DECLARE_KERNEL(list_distinct, vf_route_args)
VF_DECLARE_KERNEL(place_at_owners, vf_route_args)

/* Twice for each point, round a scan: addresses a copy to each rank that is to hold it. Then for
 * each copy sent: notes the one that goes to the point's own slab. */
VF_DECLARE_KERNEL(count_copies, vf_route_args)
VF_DECLARE_KERNEL(address_copies, vf_route_args)
VF_DECLARE_KERNEL(pick_copies, vf_route_args)
/* For each point: keys[i] = its index in the frame, or the sort key of its last coordinate. */
VF_DECLARE_KERNEL(number_points, vf_route_args)
VF_DECLARE_KERNEL(key_by_height, vf_route_args)

#endif
