/* One round of matching by the flow. The rank whose slab holds a droplet of Past proposes its
 * match, and the owners keep the books. Every call is collective. */
#ifndef VF_ROUNDS_H
#define VF_ROUNDS_H

#include "flow.h"
#include "tracker.h"

typedef void vf_flow_kernel(vf_device *, const vf_flow_args *, vf_range);

typedef struct {
    vf_tracker *t;
    vf_flow_args held;
    vf_claim_args own;
    uint64_t weight;     /* of all droplets of Past */
    uint64_t settled;    /* the weight of those that proposals have settled */
    int64_t rounds_left; /* each visits all droplets, so their number is bounded */
    vf_range listed;
    vf_flow_kernel *latest; /* whose proposals are in place, or NULL if none can be built on */
} vf_flow_job;

/* Sums over the ranks, and clears them for the next kernel. All are 0 after a failure. */
vf_flow_sums vf_take_flow_sums(vf_flow_job *j);
const void *vf_spread(vf_tracker *t, const vf_state *state, const vf_buffer *own, size_t size,
                      vf_buffer *held);
void vf_look_at(vf_flow_job *j, vf_state *state);
/* Lists the droplets to work on, and finds their neighbours. */
void vf_list_unsettled(vf_flow_job *j);
void vf_propose(vf_flow_job *j, vf_flow_kernel *kernel);
void vf_post_letters(vf_flow_job *j, vf_post what);
/* Returns true if any proposal has become a match. */
bool vf_settle_proposals(vf_flow_job *j);

#endif
