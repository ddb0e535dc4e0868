/* Moves device memory between ranks, through the host where the exchange needs that. */
#include "ranks.h"

#include <stdlib.h>

static bool init_parcel(vf_parcel *parcel, int ranks)
{
    parcel->send_offsets = calloc(2 * ((size_t)ranks + 1), sizeof(int64_t));
    parcel->receive_offsets = parcel->send_offsets ? parcel->send_offsets + ranks + 1 : NULL;
    return parcel->send_offsets != NULL;
}

bool vf_swaps_init(vf_swaps *swaps, int ranks)
{
    bool made = init_parcel(&swaps->bundle, ranks);
    for (int p = 0; p < VF_MOST_PARCELS; p++)
        made &= init_parcel(&swaps->parcels[p], ranks);
    return made;
}

void vf_swaps_free(vf_swaps *swaps, vf_context *context)
{
    vf_release_all(&context->device, &swaps->buffers, sizeof swaps->buffers);
    vf_release_all(&context->host, &swaps->host, sizeof swaps->host);
    free(swaps->bundle.send_offsets);
    for (int p = 0; p < VF_MOST_PARCELS; p++)
        free(swaps->parcels[p].send_offsets);
}

static bool is_staged(const vf_ranks *ranks)
{
    return ranks->device->is_gpu && !ranks->context->direct;
}

static void carry(vf_ranks *ranks, const vf_parcel *parcel)
{
    vf_device *device = ranks->device;
    const size_t sent = (size_t)parcel->send_offsets[ranks->size];
    const size_t received = (size_t)parcel->receive_offsets[ranks->size];
    vf_swap swap = {.send = parcel->send,
                    .send_offsets = parcel->send_offsets,
                    .receive = parcel->receive,
                    .receive_offsets = parcel->receive_offsets};
    if (is_staged(ranks)) {
        swap.send = vf_reserve_host(ranks, &ranks->swaps.host.outbox, sent);
        swap.receive = vf_reserve_host(ranks, &ranks->swaps.host.inbox, received);
        vf_transfer(device, ranks->swaps.host.outbox.data, parcel->send, sent);
    } else if (device->is_gpu) {
        swap.memory = VF_MEMORY_GPU;
        swap.stream = device->stream;
        vf_wait(device); /* a kernel that fails must do so before the others count on this rank */
    }
    if (vf_all_well(ranks))
        device->status = ranks->exchange->swap(ranks->exchange->state, &swap);
    if (is_staged(ranks))
        vf_transfer(device, parcel->receive, swap.receive, received);
}

static void copy_between(vf_device *device, char *to, int64_t at, const char *from, int64_t first,
                         int64_t end)
{
    if (device->status == VF_OK && end > first)
        vf_copy(device, to + at, from + first, (size_t)(end - first));
}

/* Delivers this rank's own part, which is most of a parcel, and keeps a copy of the rest. */
static void keep(vf_ranks *ranks, vf_parcel *parcel, vf_buffer *kept)
{
    vf_device *device = ranks->device;
    int64_t *offsets = parcel->send_offsets;
    const int64_t first = offsets[ranks->rank], end = offsets[ranks->rank + 1];
    const int64_t total = offsets[ranks->size];
    char *copy = vf_reserve_bytes(device, kept, (size_t)(total - (end - first)));
    copy_between(device, copy, 0, parcel->send, 0, first);
    copy_between(device, parcel->receive, parcel->receive_offsets[ranks->rank], parcel->send, first,
                 end);
    copy_between(device, copy, first, parcel->send, end, total);
    for (int r = ranks->rank + 1; r <= ranks->size; r++)
        offsets[r] -= end - first;
    parcel->send = copy;
}

/* Lays the waiting parcels out peer by peer. */
static void bundle(vf_ranks *ranks)
{
    vf_swaps *swaps = &ranks->swaps;
    const vf_parcel *first = swaps->parcels, *end = first + swaps->waiting;
    int64_t *sent = swaps->bundle.send_offsets, *received = swaps->bundle.receive_offsets;
    for (int r = 0; r < ranks->size; r++) {
        sent[r + 1] = sent[r];
        received[r + 1] = received[r];
        for (const vf_parcel *p = first; p < end && r != ranks->rank; p++) {
            sent[r + 1] += p->send_offsets[r + 1] - p->send_offsets[r];
            received[r + 1] += p->receive_offsets[r + 1] - p->receive_offsets[r];
        }
    }
    swaps->bundle.receive =
        vf_reserve_bytes(ranks->device, &swaps->buffers.inbox, (size_t)received[ranks->size]);
    swaps->bundle.send = first->send;
    if (swaps->waiting == 1)
        return;
    char *outbox =
        vf_reserve_bytes(ranks->device, &swaps->buffers.outbox, (size_t)sent[ranks->size]);
    swaps->bundle.send = outbox;
    int64_t at = 0;
    for (int r = 0; r < ranks->size; r++)
        for (const vf_parcel *p = first; p < end; p++) {
            const int64_t *from = p->send_offsets + r;
            copy_between(ranks->device, outbox, at, p->send, from[0], from[1]);
            at += from[1] - from[0];
        }
}

static void unbundle(vf_ranks *ranks)
{
    const vf_swaps *swaps = &ranks->swaps;
    const vf_parcel *first = swaps->parcels, *end = first + swaps->waiting;
    int64_t at = 0;
    for (int r = 0; r < ranks->size; r++)
        for (const vf_parcel *p = first; p < end && r != ranks->rank; p++) {
            const int64_t *into = p->receive_offsets + r, next = at + into[1] - into[0];
            copy_between(ranks->device, p->receive, into[0], swaps->bundle.receive, at, next);
            at = next;
        }
}

static void send_waiting(vf_ranks *ranks)
{
    if (ranks->swaps.waiting == 0)
        return;
    bundle(ranks);
    carry(ranks, &ranks->swaps.bundle);
    unbundle(ranks);
    ranks->swaps.waiting = 0;
}

void vf_swap_items(vf_ranks *ranks, const void *send, const int64_t *send_offsets, void *receive,
                   const int64_t *receive_offsets, size_t size)
{
    vf_swaps *swaps = &ranks->swaps;
    vf_parcel *parcel = &swaps->parcels[swaps->waiting];
    parcel->send = send;
    parcel->receive = receive;
    for (int r = 0; r <= ranks->size; r++) {
        parcel->send_offsets[r] = send_offsets[r] * (int64_t)size;
        parcel->receive_offsets[r] = receive_offsets[r] * (int64_t)size;
    }
    if (!swaps->deferring && !is_staged(ranks)) {
        carry(ranks, parcel);
        return;
    }
    keep(ranks, parcel, &swaps->buffers.kept[swaps->waiting++]);
    if (!swaps->deferring || swaps->waiting == VF_MOST_PARCELS)
        send_waiting(ranks);
}

void vf_defer_swaps(vf_ranks *ranks)
{
    ranks->swaps.deferring = true;
}

void vf_finish_swaps(vf_ranks *ranks)
{
    send_waiting(ranks);
    ranks->swaps.deferring = false;
}
