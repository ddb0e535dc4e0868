/* Moves device memory between ranks. Parcels that wait together share one message to each peer.
 *
 * A swap is one round of counts, which tells every rank's status too, and then the messages. Each
 * rank keeps room for what its peers have lately sent, so a rank that is well can take its messages
 * whatever their counts turn out to be. Only a message that outgrows its room costs an agreement.
 * Every call but the first two is collective. */
#ifndef VF_SWAPS_H
#define VF_SWAPS_H

#include "context.h"

enum { VF_MOST_PARCELS = 4, VF_MOST_ANNOUNCED = 2 };

/* Offsets count items of `size` bytes, for each rank and one more. They, and all else that a parcel
 * points at, must stay until it has been swapped. */
typedef struct {
    const void *send;
    const int64_t *send_offsets, *receive_offsets;
    size_t size;
    void *receive;   /* where the items go, unless there is a buffer */
    vf_buffer *into; /* grows to take them after its first `kept` bytes */
    size_t kept;
    const uint32_t *picks; /* if there is an `out`, it gets these of the items */
    int64_t pick_count;
    vf_buffer *out;
} vf_parcel;

typedef struct {
    const int64_t *send_offsets;
    int64_t *receive_offsets, *received;
} vf_announcement;

/* What a rank may send to another unasked. Both keep the same record of it. */
typedef struct {
    int64_t bytes;
    int idle; /* swaps since one used much of it */
} vf_room;

typedef struct {
    vf_buffer buffer;
    int64_t *offsets; /* in bytes, for each rank and one more */
    vf_room *rooms;
} vf_mailbox;

typedef struct {
    vf_parcel parcels[VF_MOST_PARCELS];
    vf_buffer spares[VF_MOST_PARCELS];
    vf_announcement announcements[VF_MOST_ANNOUNCED];
    int waiting, announced;
    bool deferring;
    vf_mailbox outbox, inbox;
} vf_swaps;

typedef struct vf_ranks vf_ranks;

/* Returns false if there is too little memory. */
bool vf_swaps_init(vf_swaps *swaps, int ranks);
void vf_swaps_free(vf_swaps *swaps, vf_context *context);

/* The next swap fills in where the items that others address to this rank arrive, and their number.
 */
void vf_announce(vf_ranks *ranks, const int64_t *send_offsets, int64_t *receive_offsets,
                 int64_t *received);

/* Device memory for the next parcel's own use. */
vf_buffer *vf_parcel_spare(vf_ranks *ranks);
void vf_swap_parcel(vf_ranks *ranks, vf_parcel parcel);
void vf_swap_items(vf_ranks *ranks, const void *send, const int64_t *send_offsets, void *receive,
                   const int64_t *receive_offsets, size_t size);

/* Between these two, parcels may wait: what they receive must not be read. */
void vf_defer_swaps(vf_ranks *ranks);
void vf_finish_swaps(vf_ranks *ranks);
/* Calls `work` once, while the messages travel. It must make no collective call. */
void vf_finish_swaps_during(vf_ranks *ranks, void (*work)(void *), void *argument);

#endif
