/* Talk between ranks, on top of the exchange. */
#include "ranks.h"

#include <stdlib.h>

/* A gather of fewer bytes carries the status in one more, and needs no agreement before it. */
enum { NOTE_BYTES = 512 };

bool vf_ranks_init(vf_ranks *ranks, vf_context *context, const vf_exchange *exchange)
{
    *ranks = (vf_ranks){.context = context,
                        .device = &context->device,
                        .exchange = exchange,
                        .rank = exchange->rank,
                        .size = exchange->size};
    ranks->told = calloc((size_t)ranks->size, sizeof(int64_t));
    ranks->heard = calloc((size_t)ranks->size, sizeof(int64_t));
    ranks->notes = calloc((size_t)ranks->size, NOTE_BYTES);
    return vf_swaps_init(&ranks->swaps, ranks->size) && ranks->told && ranks->heard && ranks->notes;
}

void vf_ranks_free(vf_ranks *ranks)
{
    vf_swaps_free(&ranks->swaps, ranks->context);
    vf_release(&ranks->context->host, &ranks->padded);
    vf_release(&ranks->context->host, &ranks->gathered);
    free(ranks->told);
    free(ranks->heard);
    free(ranks->notes);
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

/* Ends a call that ended as `status`, and has told every rank whether any had failed before. */
static bool conclude(vf_ranks *ranks, vf_status status, bool any_failed)
{
    if (status != VF_OK)
        ranks->device->status = status;
    return status == VF_OK && (!any_failed || vf_all_well(ranks));
}

static const void *gather_notes(vf_ranks *ranks, const void *mine, size_t bytes)
{
    char note[NOTE_BYTES];
    const bool failed = ranks->device->status != VF_OK;
    if (failed)
        memset(note, 0, bytes);
    else
        memcpy(note, mine, bytes);
    note[bytes] = (char)failed;
    char *all = ranks->notes;
    const vf_status status = ranks->exchange->gather(ranks->exchange->state, note, bytes + 1, all);
    bool any_failed = false;
    for (size_t r = 0; r < (size_t)ranks->size; r++) {
        any_failed |= all[r * (bytes + 1) + bytes];
        memmove(all + r * bytes, all + r * (bytes + 1), bytes);
    }
    return conclude(ranks, status, any_failed) ? all : NULL;
}

const void *vf_gather(vf_ranks *ranks, const void *mine, size_t bytes)
{
    if (bytes < NOTE_BYTES)
        return gather_notes(ranks, mine, bytes);
    void *all = vf_reserve_host(ranks, &ranks->gathered, bytes * (size_t)ranks->size);
    if (vf_all_well(ranks))
        ranks->device->status = ranks->exchange->gather(ranks->exchange->state, mine, bytes, all);
    return ranks->device->status == VF_OK ? all : NULL;
}

int64_t vf_gather_lists(vf_ranks *ranks, const void *mine, int64_t count, size_t size,
                        vf_buffer *all)
{
    const int64_t *gathered = vf_gather(ranks, &count, sizeof count);
    int64_t *counts = ranks->heard, longest = 0, total = 0;
    for (int r = 0; gathered && r < ranks->size; r++) {
        counts[r] = gathered[r];
        longest = VF_MAX(longest, counts[r]);
        total += counts[r];
    }
    char *list = vf_reserve_host(ranks, all, (size_t)total * size);
    char *padded = vf_reserve_host(ranks, &ranks->padded, (size_t)longest * size);
    if (padded && count > 0)
        memcpy(padded, mine, (size_t)count * size);
    const char *lists = total > 0 ? vf_gather(ranks, padded, (size_t)longest * size) : NULL;
    for (int r = 0; lists && list && r < ranks->size; r++) {
        memcpy(list, lists + (size_t)(r * longest) * size, (size_t)counts[r] * size);
        list += (size_t)counts[r] * size;
    }
    return lists ? total : 0;
}

void vf_announce(vf_ranks *ranks, const int64_t *send_offsets, int64_t *receive_offsets)
{
    vf_device *device = ranks->device;
    const int64_t failure = -1;
    for (int r = 0; r < ranks->size; r++)
        ranks->told[r] = device->status == VF_OK ? send_offsets[r + 1] - send_offsets[r] : failure;
    const vf_status status =
        ranks->exchange->transpose(ranks->exchange->state, ranks->told, ranks->heard);
    bool any_failed = false;
    for (int r = 0; r < ranks->size; r++)
        any_failed |= ranks->heard[r] == failure;
    const bool well = conclude(ranks, status, any_failed);
    receive_offsets[0] = 0;
    for (int r = 0; r < ranks->size; r++)
        receive_offsets[r + 1] = receive_offsets[r] + (well ? ranks->heard[r] : 0);
    if (receive_offsets[ranks->size] > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "one rank would receive over 2^31 items; use more ranks");
}
