/* The counts of a frame. They live on the device, and come to the host in one copy. */
#ifndef VF_COUNTS_H
#define VF_COUNTS_H

#include "device.h"

/* Counts that size a buffer or a launch. */
typedef enum {
    VF_STRANDS,
    VF_CONTACTS,
    VF_CLUSTERS,
    VF_DROPLETS,
    VF_LINK_ENDS,
    VF_SEAM_EDGES, /* from here on they may swing widely from frame to frame */
    VF_SPILLED,
    VF_UNWRAPPED,
    VF_ENTRIES,
    VF_RECORDS,
    VF_EVENTS,
    VF_LONGEST_ROW,
    VF_HARD_STARS, /* from here on they are mostly zero, and their kernels are left out */
    VF_LONE,
    VF_OVERLAPS,
    VF_TREE_STARS,
    VF_EXACT_STARS,
    VF_CROWDED_BINS,
    VF_HARD_NOW,
    VF_HARD_PAST,
    VF_CROWDED_CELLS,
    VF_SAMPLE_ENTRIES,
    VF_TALLIES
} vf_tally;

/* Signs that droplets have moved too far for nearest centres. */
typedef struct {
    uint32_t doubts; /* not 0 if some droplet's move is in doubt */
    /* Of a sample of droplets: how many there are, how many differ in size from a neighbour, and
     * how many are nearer in size to their partner, or to the neighbour. */
    uint32_t asked, distinct, alike, unlike;
} vf_signs;

static inline bool vf_sizes_tell(const vf_signs *signs)
{
    return 3ULL * signs->distinct > signs->asked;
}

static inline bool vf_sizes_disagree(const vf_signs *signs)
{
    return vf_sizes_tell(signs) && 3ULL * signs->unlike > 2ULL * signs->alike;
}

static inline bool vf_flow_is_needed(const vf_signs *signs)
{
    return signs->doubts || vf_sizes_disagree(signs);
}

typedef struct {
    uint32_t tally[VF_TALLIES];
    uint32_t stop;
    vf_signs signs;
    uint32_t changes, new_tracks;
    uint32_t hard_taken; /* stars of the last pass that a team has begun */
    uint32_t unsettled;  /* some point of Past changes its index or its image */
    uint32_t too_thin;   /* a cell spans more periods than a shift can hold */
    uint64_t effort;     /* steps that the last pass has taken down the tree */
    uint64_t reach;      /* ordered bits of how far beyond its slab this rank needs points */
    uint64_t percolating, lost, coincident;
    uint64_t first_twins; /* ~(index << 32 | twin) of the first droplet without a cell */
    uint64_t events_of_kind[VF_EVENT_KINDS];
    int64_t tracks; /* numbered up to and in this frame */
    uint64_t nans;  /* last, since it is counted before the others are cleared */
} vf_counts;

/* Adds `count` to a tally, where it sticks before it can wrap, and returns the old value. */
VF_INLINE uint32_t vf_claim(vf_counts *counts, vf_tally which, uint32_t count)
{
    const uint32_t old = vf_atomic_add(&counts->tally[which], count);
    if (old > INT32_MAX)
        vf_atomic_store(&counts->tally[which], 1U << 31);
    return old;
}

#endif
