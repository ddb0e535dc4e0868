/* Moves device memory between ranks. Several swaps can share one message to each peer. Every call
 * but the first two is collective. */
#ifndef VF_SWAPS_H
#define VF_SWAPS_H

#include "context.h"

enum { VF_MOST_PARCELS = 4 };

/* What one swap has for other ranks. Offsets count bytes, for each rank and one more. */
typedef struct {
    const char *send;
    char *receive;
    int64_t *send_offsets, *receive_offsets;
} vf_parcel;

typedef struct {
    vf_parcel parcels[VF_MOST_PARCELS], bundle;
    int waiting;
    bool deferring;
    struct {
        vf_buffer kept[VF_MOST_PARCELS], outbox, inbox;
    } buffers;
    struct {
        vf_buffer outbox, inbox;
    } host;
} vf_swaps;

typedef struct vf_ranks vf_ranks;

/* Returns false if there is too little memory. */
bool vf_swaps_init(vf_swaps *swaps, int ranks);
void vf_swaps_free(vf_swaps *swaps, vf_context *context);

/* The offsets count items of `size` bytes, for each rank and one more. */
void vf_swap_items(vf_ranks *ranks, const void *send, const int64_t *send_offsets, void *receive,
                   const int64_t *receive_offsets, size_t size);

/* Between these two, what a swap sends is free at once, but what it receives must neither be read
 * nor move. */
void vf_defer_swaps(vf_ranks *ranks);
void vf_finish_swaps(vf_ranks *ranks);

#endif
