/* One round of matching by the flow. The rank whose slab holds a droplet of Past proposes its
 * match, and the owners keep the books. Every call is collective. */
#ifndef VF_ROUNDS_H
#define VF_ROUNDS_H

#include "flow.h"
#include "tracker.h"

typedef struct {
    vf_tracker *t;
    vf_flow_args held;
    vf_claim_args own;
    uint64_t weight;     /* of all droplets of Past */
    uint64_t settled;    /* the weight of those that proposals have settled */
    int64_t rounds_left; /* each visits all droplets, so their number is bounded */
} vf_flow_job;

typedef void vf_flow_kernel(vf_device *, const vf_flow_args *, vf_range);

/* Sums over the ranks, and clears them for the next kernel. All are 0 after a failure. */
vf_flow_sums vf_take_flow_sums(vf_flow_job *j);
const void *vf_spread(vf_tracker *t, const vf_state *state, const vf_buffer *own, size_t size,
                      vf_buffer *held);
void vf_look_at(vf_flow_job *j, vf_state *state);
/* Runs a kernel until the band of the frame that it searches is wide enough. */
void vf_run_on_slab(vf_flow_job *j, vf_flow_kernel *kernel, vf_state *searched);
void vf_propose(vf_flow_job *j, vf_flow_kernel *kernel);
void vf_post_letters(vf_flow_job *j, vf_post what);
/* Returns true if any proposal has become a match. */
bool vf_settle_proposals(vf_flow_job *j);

#endif
