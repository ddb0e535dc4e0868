/* Talk between ranks, on top of the exchange. Every call is collective.
 *
 * Each also agrees on the device's status, so a rank that has failed goes on making the same calls
 * as the others, and all learn of the failure before they use what it sent. */
#ifndef VF_RANKS_H
#define VF_RANKS_H

#include "swaps.h"

struct vf_ranks {
    vf_context *context;
    vf_device *device;
    const vf_exchange *exchange;
    int rank, size;
    int64_t *told, *heard; /* a count for each rank */
    char *notes;           /* room for a short gather, which must work when memory has run out */
    vf_buffer padded, gathered;
    vf_swaps swaps;
};

/* Not collective. Returns false if there is too little memory. */
bool vf_ranks_init(vf_ranks *ranks, vf_context *context, const vf_exchange *exchange);
void vf_ranks_free(vf_ranks *ranks);

/* Host memory whose lack fails the device, so that one status tells all. Not collective. */
void *vf_reserve_host(vf_ranks *ranks, vf_buffer *buffer, size_t bytes);

/* Returns true if no rank has failed. */
bool vf_all_well(vf_ranks *ranks);

/* Ends a call of the exchange that returned `status`, and has told every rank whether any had
 * failed before. Returns true if all is well. */
bool vf_conclude(vf_ranks *ranks, vf_status status, bool any_failed);

/* `bytes` from each rank, in host memory that the next gather reuses. NULL after a failure. */
const void *vf_gather(vf_ranks *ranks, const void *mine, size_t bytes);

/* Every rank's items, one after another, in `all`. Returns their number. */
int64_t vf_gather_lists(vf_ranks *ranks, const void *mine, int64_t count, size_t size,
                        vf_buffer *all);

#endif
