/* Kernels that match droplets by the flow round them. docs/tracking.md gives the method.
 *
 * A round reads only what earlier rounds settled, so neither slabs nor the order of work matter.
 * Costs are products of factors from 1 up, since logarithms may round differently on a GPU. */
#ifndef VF_KERNELS_FLOW_H
#define VF_KERNELS_FLOW_H

#include "match.h"

#define VF_FLOW_NEIGHBOURS(dim) ((dim) == 2 ? 6 : 12)
enum { VF_FAR_CANDIDATES = 128 }; /* the most droplets that a probe tries */

typedef enum {
    VF_COURSE_OPEN,
    VF_COURSE_SETTLED,
    VF_COURSE_PROPOSED,
    VF_COURSE_SHUT /* it shares its centre, so nothing can tell where it went */
} vf_course_state;

/* Where a droplet of Past goes, or may go. */
typedef struct {
    double cost;
    double move[3]; /* as lengths */
    float mismatch; /* of the sizes; see vf_mismatch2 */
    uint32_t state;
    uint32_t choices[2]; /* indices in Now, the best first, or VF_NONE */
    uint32_t shift;      /* of the best */
} vf_course;

typedef enum {
    VF_GROW_AS_PROBED, /* surely, and only to what the droplet's own probe found */
    VF_GROW_SURELY,    /* from two settled neighbours */
    VF_GROW_BOLDLY,    /* from one */
    VF_GROW_INTO_GAPS, /* among mostly settled neighbours, by less strict tests */
    VF_GROW_FROM_REST, /* with no settled neighbour, taking the droplet to lie still */
    VF_GROW_NO_MORE    /* only names what each open droplet might have become */
} vf_growth;

/* What a proposal for growth rests on. It stands until one of these changes. */
typedef struct {
    uint32_t slots[2]; /* of its choices in Now, which are free, or VF_NONE */
    uint8_t settled;   /* neighbours */
    bool known;        /* there is such a proposal */
    bool sure, fills_gap;
} vf_grounds;

/* Of the latest kernel, on this rank. */
typedef struct {
    uint64_t count;      /* of crowds of doubts, of seeds, or the weight of some droplets */
    uint64_t mismatches; /* the sum over the seeds, in sixteenths */
    uint64_t best_seed;  /* ~ the ordered bits of the least cost */
} vf_flow_sums;

typedef struct {
    vf_search past, now;
    vf_basis_change change;
    vf_counts *counts;
    vf_flow_sums *sums;
    double farthest, max_move, mean_spacing;
    bool small_group; /* Now has so few droplets that a probe can try them all */

    /* By the slots that this rank holds. Sizes are NULL for points. */
    const int64_t *past_sizes, *now_sizes;
    const uint64_t *now_indices;
    const vf_fate *now_fates;
    const vf_course *courses, *probes;
    uint64_t *neighbours; /* VF_FLOW_NEIGHBOURS each: a slot and a shift, or UINT64_MAX */
    vf_course *proposals; /* open, but for those that a kernel writes */

    /* The slots that this rank works on: those of its slab that did not start settled. */
    uint32_t *listed, *listed_count;
    vf_grounds *grounds; /* for each of them */

    vf_growth growth;
    double tolerance; /* of a sure match's mismatch */
    bool sizes_tell;  /* droplets differ in size by more than noise */
    double seed_bound;
    uint32_t far_probes; /* if not 0, one patch in so many is probed, and farther out */
} vf_flow_args;

/* flow_seeds.c and flow_growth.c: one for each slot of Past, and four for each that it lists. */
VF_DECLARE_KERNEL(find_flow_neighbours, vf_flow_args)
VF_DECLARE_KERNEL(probe_stars, vf_flow_args)
VF_DECLARE_KERNEL(propose_seeds, vf_flow_args)
VF_DECLARE_KERNEL(propose_growth, vf_flow_args)
VF_DECLARE_KERNEL(propose_drifts, vf_flow_args)

/* What an image moves by, beyond the move of its droplet: the change of a sheared seam's offset. */
VF_INLINE double vf_slip_of_image(const vf_space *past, const vf_space *now,
                                  const vf_basis_change *change, uint32_t shift, int axis)
{
    return (vf_shift_length(now, vf_in_new_basis(change, shift), axis) -
            vf_shift_length(past, shift, axis)) *
           past->spacing[axis];
}

typedef enum { VF_DOUBT_NONE, VF_DOUBT_SIZE, VF_DOUBT_MOVE } vf_doubt;

typedef enum { VF_POST_CLAIMS, VF_POST_MATCHES, VF_POST_FIRST_DOUBT, VF_POST_SECOND_DOUBT } vf_post;

/* By the droplets that this rank owns. */
typedef struct {
    vf_pair_args pairs; /* Past is `own` */
    vf_space space;
    vf_flow_sums *sums;
    uint32_t *doubts; /* vf_doubt */
    bool trusts_nearest;
    bool gives_up; /* nothing is known of the flow, so no droplet can be said to be born or dead */
    vf_course *courses;
    const vf_course *proposals;
    vf_letter *letters;
    vf_post post;
    uint32_t *claims; /* for each droplet of Now */
} vf_claim_args;

/* flow_claims.c: seven for each droplet of Past, one for each of Now, and two for each letter. */
VF_DECLARE_KERNEL(mark_doubts, vf_claim_args)
VF_DECLARE_KERNEL(count_crowded_doubts, vf_claim_args)
VF_DECLARE_KERNEL(add_weight, vf_claim_args)
VF_DECLARE_KERNEL(start_courses, vf_claim_args)
VF_DECLARE_KERNEL(write_letters, vf_claim_args)
VF_DECLARE_KERNEL(settle_courses, vf_claim_args)
VF_DECLARE_KERNEL(write_fates, vf_claim_args)
VF_DECLARE_KERNEL(clear_fates, vf_claim_args)
VF_DECLARE_KERNEL(count_claims, vf_claim_args)
VF_DECLARE_KERNEL(read_letters, vf_claim_args)

typedef struct {
    vf_space past, now;
    vf_basis_change change;
    vf_directory past_directory;
    const vf_course *proposals; /* by position in Past */
    const vf_choice *choices;   /* of the droplets of Now; NULL for those of Past */
    vf_drift *drifts;
} vf_drift_args;

/* flow_claims.c: for each droplet of either frame. */
VF_DECLARE_KERNEL(write_drifts, vf_drift_args)

#endif
