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

/* In place of that kind: it takes part in the event of the other frame's droplet with this index.
 */
#define VF_KIN_BIT (1U << 31)

/* How far the flow round a droplet carries it, on to Now or back to Past. */
typedef struct {
    int64_t sites[3];
    bool known;
} vf_drift;

/* For the rank that owns a droplet. A value of 0 says nothing. */
typedef struct {
    uint64_t to, value;
} vf_letter;

/* An empty letter is addressed to this rank's own stretch, so that it need not travel. */
VF_INLINE vf_letter vf_letter_to(const vf_directory *directory, uint32_t index, uint64_t value)
{
    const vf_letter letter = {index == VF_NONE ? directory->first : index,
                              index == VF_NONE ? 0 : value};
    return letter;
}

/* A sheared box may be redrawn with other cell vectors. Period j of one frame is then period j of
 * the other, plus lean[j][k] times each of its earlier periods k. */
typedef struct {
    int lean[3][3];
} vf_basis_change;

VF_INLINE uint32_t vf_in_new_basis(const vf_basis_change *change, uint32_t shift)
{
    if (shift == VF_NO_SHIFT)
        return shift;
    int periods[3];
    VF_EACH_AXIS (k, 3) {
        periods[k] = vf_shift_along(shift, k);
        VF_EACH_AXIS (j, 3)
            periods[k] += change->lean[j][k] * vf_shift_along(shift, j);
    }
    return vf_pack_shift(periods);
}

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
    const int64_t *sizes; /* NULL for points */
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

    /* For telling whether nearest centres can be trusted. */
    bool seeks_doubts;
    int dim;
    double widths[3]; /* that Past's droplets are spread over, as lengths */
    vf_range past_total;
    const uint32_t *past_offsets;
    const uint64_t *past_links;
} vf_pair_args;

/* The square of a change in size, in units of what drawing a droplet on sites can cause. */
VF_INLINE double vf_mismatch2(int dim, int64_t before, int64_t after)
{
    const double change = (double)(after - before), size = (double)(after + before) / 2;
    return change * change / ((dim == 2 ? 0.5 : 2) * sqrt(size) + 2.5e-5 * size * size);
}

#define VF_USUAL_TOLERANCE 8.0 /* of that mismatch */

/* Whether fewer cubes of this side than droplets fill the widths, with at least one along each.
 * This is vf_mean_spacing for a recorded frame, whose count only the device knows. */
VF_INLINE bool vf_exceeds_spacing(const vf_pair_args *a, double side)
{
    double filled = 1, cubes = (double)vf_count_of(a->past_total);
    VF_EACH_AXIS (k, a->dim) {
        filled *= vf_max(a->widths[k], side);
        cubes *= side;
    }
    return cubes > filled;
}

/* Whether a droplet of Past may have gone elsewhere than nearest centres say. It has not if it
 * moved under 0.35 mean spacings, or has no match though its nearest has a much closer one. */
VF_INLINE bool vf_is_in_doubt(const vf_pair_args *a, int64_t own)
{
    const vf_choice choice = a->own.choices[own];
    if (choice.index == VF_NONE)
        return choice.shift == VF_CHOICE_TIED;
    if (a->own.fates[own].partner == VF_NONE)
        return choice.distance2 <=
               9 * a->other.choices[vf_position(&a->other.directory, choice.index)].distance2;
    return vf_exceeds_spacing(a, sqrt(choice.distance2) * (1 / 0.35));
}

#define VF_PAST_BIT (1U << 31)

/* Twice for each droplet of either frame; for each of Now, after a scan; once. */
VF_DECLARE_KERNEL(pair_droplets, vf_pair_args)
VF_DECLARE_KERNEL(enlist_again, vf_pair_args)
VF_DECLARE_KERNEL(number_tracks, vf_pair_args)
VF_DECLARE_KERNEL(count_tracks, vf_pair_args)

#endif
