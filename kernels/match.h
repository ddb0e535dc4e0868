/* Kernels that pair the droplets of Past and Now, and number their tracks. */
#ifndef VF_KERNELS_MATCH_H
#define VF_KERNELS_MATCH_H

#include "route.h"
#include "stars.h"

/* A droplet's first choice in the other frame. */
typedef struct VF_ALIGNED(16) {
    double distance2;
    uint32_t index; /* VF_NONE if there is none, or if it is tied */
    uint32_t shift; /* of that droplet's nearest image, or one of these: */
} vf_choice;

enum { VF_CHOICE_TIED = 0, VF_CHOICE_PENDING = 1 };

/* What became of a droplet, or where it came from. */
typedef struct VF_ALIGNED(8) {
    uint32_t partner; /* VF_NONE if it has none */
    uint32_t shift;   /* of the partner's nearest image; without one, the kind of its event */
} vf_fate;

/* A sheared box may be redrawn with other cell vectors. Period j of one frame is then period j of
 * the other, plus lean[j][k] times each of its earlier periods k. */
typedef struct {
    int lean[3][3];
} vf_basis_change;

typedef struct {
    vf_search other;
    vf_range other_count;
    const uint64_t *other_indices; /* by slot; NULL if slots are indices */
    vf_cloud askers;
    vf_slab askers_slab;
    double max_move;
    vf_choice *choices; /* by slot */
    vf_counts *counts;
    vf_tally hard;

    /* With ids, which are kept as keys that sort as unsigned numbers. */
    const uint64_t *askers_ids, *other_ids;
    vf_space askers_space;
    vf_basis_change change; /* from the askers' frame to the other */
    uint32_t other_first;
} vf_choose_args;

/* For each asker. */
VF_DECLARE_KERNEL(choose_by_bins2, vf_choose_args)
VF_DECLARE_KERNEL(choose_by_bins3, vf_choose_args)
VF_DECLARE_KERNEL(choose_by_tree, vf_choose_args)
VF_DECLARE_KERNEL(choose_by_id, vf_choose_args)

#define VF_ID_KEY(id) ((uint64_t)(id) ^ 1ULL << 63)

/* One frame's droplets, by position. */
typedef struct {
    vf_directory directory;
    const vf_choice *choices;
    vf_fate *fates;
    int64_t *tracks;
    const vf_star *stars;
    const double *centres;
} vf_droplets;

typedef struct {
    vf_droplets own, other;
    bool own_is_past;
    vf_counts *counts;
    const vf_counts *past_counts;
    uint32_t *lone;       /* positions of droplets without partner; the top bit marks Past */
    uint8_t *settled;     /* for each droplet of Past, if set: it keeps its index and its image */
    uint32_t *new_before; /* for each droplet of Now: the new tracks before it on this rank */
    uint32_t *bordering;  /* for each droplet of Now: its cell touches something in either frame */
    int64_t new_on_earlier_ranks, new_on_other_ranks;
    const uint64_t *ids;
} vf_pair_args;

#define VF_PAST_BIT (1U << 31)

/* For each droplet of either frame; for each of Now, after a scan; once. */
VF_DECLARE_KERNEL(pair_droplets, vf_pair_args)
VF_DECLARE_KERNEL(number_tracks, vf_pair_args)
VF_DECLARE_KERNEL(count_tracks, vf_pair_args)

#endif
