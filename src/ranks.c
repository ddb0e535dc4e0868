/* Talk between ranks, on top of the exchange. */
#include "ranks.h"

#include <stdlib.h>

bool vf_ranks_init(vf_ranks *ranks, vf_context *context, const vf_exchange *exchange)
{
    *ranks = (vf_ranks){.context = context,
                        .device = &context->device,
                        .exchange = exchange,
                        .rank = exchange->rank,
                        .size = exchange->size};
    ranks->send_bytes = calloc((size_t)ranks->size + 1, sizeof(int64_t));
    ranks->receive_bytes = calloc((size_t)ranks->size + 1, sizeof(int64_t));
    return ranks->send_bytes && ranks->receive_bytes;
}

void vf_ranks_free(vf_ranks *ranks)
{
    vf_release(&ranks->context->host, &ranks->staged_send);
    vf_release(&ranks->context->host, &ranks->staged_receive);
    vf_release(&ranks->context->host, &ranks->gathered);
    free(ranks->send_bytes);
    free(ranks->receive_bytes);
}

void *vf_reserve_host(vf_ranks *ranks, vf_buffer *buffer, size_t bytes)
{
    vf_device *host = &ranks->context->host;
    if (ranks->device->status != VF_OK)
        return NULL;
    void *data = vf_reserve_bytes(host, buffer, VF_MAX(bytes, 1));
    ranks->device->status = host->status;
    return host->status == VF_OK ? data : NULL;
}

bool vf_all_well(vf_ranks *ranks)
{
    ranks->device->status = vf_agree(ranks->exchange, ranks->device->status);
    return ranks->device->status == VF_OK;
}

const void *vf_gather(vf_ranks *ranks, const void *mine, size_t bytes)
{
    void *all = vf_reserve_host(ranks, &ranks->gathered, bytes * (size_t)ranks->size);
    if (vf_all_well(ranks))
        ranks->device->status = ranks->exchange->gather(ranks->exchange->state, mine, bytes, all);
    return ranks->device->status == VF_OK ? all : NULL;
}

int64_t vf_gather_lists(vf_ranks *ranks, const void *mine, int64_t count, size_t size,
                        vf_buffer *all)
{
    const int64_t *gathered = vf_gather(ranks, &count, sizeof count);
    int64_t *counts = ranks->receive_bytes, longest = 0, total = 0;
    for (int r = 0; gathered && r < ranks->size; r++) {
        counts[r] = gathered[r];
        longest = VF_MAX(longest, counts[r]);
        total += counts[r];
    }
    char *list = vf_reserve_host(ranks, all, (size_t)total * size);
    char *padded = vf_reserve_host(ranks, &ranks->staged_send, (size_t)longest * size);
    if (padded && count > 0)
        memcpy(padded, mine, (size_t)count * size);
    const char *lists = total > 0 ? vf_gather(ranks, padded, (size_t)longest * size) : NULL;
    for (int r = 0; lists && list && r < ranks->size; r++) {
        memcpy(list, lists + (size_t)(r * longest) * size, (size_t)counts[r] * size);
        list += (size_t)counts[r] * size;
    }
    return lists ? total : 0;
}

void vf_swap_items(vf_ranks *ranks, const void *send, const int64_t *send_offsets, void *receive,
                   const int64_t *receive_offsets, size_t size)
{
    vf_device *device = ranks->device;
    for (int r = 0; r <= ranks->size; r++) {
        ranks->send_bytes[r] = send_offsets[r] * (int64_t)size;
        ranks->receive_bytes[r] = receive_offsets[r] * (int64_t)size;
    }
    const size_t sent = (size_t)ranks->send_bytes[ranks->size];
    const size_t received = (size_t)ranks->receive_bytes[ranks->size];
    vf_swap swap = {send, ranks->send_bytes, receive, ranks->receive_bytes, VF_MEMORY_HOST, NULL};
    const bool staged = device->is_gpu && !ranks->context->direct;
    if (staged) {
        swap.send = vf_reserve_host(ranks, &ranks->staged_send, sent);
        swap.receive = vf_reserve_host(ranks, &ranks->staged_receive, received);
        vf_transfer(device, ranks->staged_send.data, send, sent);
    } else if (device->is_gpu) {
        swap.memory = VF_MEMORY_GPU;
        swap.stream = device->stream;
        vf_wait(device); /* a kernel that fails must do so before the others count on this rank */
    }
    if (vf_all_well(ranks))
        device->status = ranks->exchange->swap(ranks->exchange->state, &swap);
    if (staged)
        vf_transfer(device, receive, swap.receive, received);
}

void vf_announce(vf_ranks *ranks, const int64_t *send_offsets, int64_t *receive_offsets)
{
    for (int r = 0; r < ranks->size; r++)
        ranks->send_bytes[r] = send_offsets[r + 1] - send_offsets[r];
    if (vf_all_well(ranks))
        ranks->device->status = ranks->exchange->transpose(ranks->exchange->state,
                                                           ranks->send_bytes, ranks->receive_bytes);
    const bool well = ranks->device->status == VF_OK;
    receive_offsets[0] = 0;
    for (int r = 0; r < ranks->size; r++)
        receive_offsets[r + 1] = receive_offsets[r] + (well ? ranks->receive_bytes[r] : 0);
    if (receive_offsets[ranks->size] > INT32_MAX)
        VF_DEVICE_FAIL(ranks->device, VF_ERROR_INPUT,
                       "one rank would receive over 2^31 items; use more ranks");
}
