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

/* A swap of GPU memory that fails may cut one rank off. The others must not wait for it again. */
static void check_direct_transport(const vf_ranks *ranks)
{
    vf_context *context = ranks->context;
    bool works = false;
    if (ranks->size > 1 && context->direct && !context->direct_lost)
        context->direct_lost =
            ranks->exchange->use_gpu(ranks->exchange->state, context->gpu, &works) != VF_OK ||
            !works;
}

bool vf_all_well(vf_ranks *ranks)
{
    ranks->device->status = vf_agree(ranks->exchange, ranks->device->status);
    if (ranks->device->status != VF_OK)
        check_direct_transport(ranks);
    return ranks->device->status == VF_OK;
}

bool vf_conclude(vf_ranks *ranks, vf_status status, bool any_failed)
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
    return vf_conclude(ranks, status, any_failed) ? all : NULL;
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

typedef struct {
    int64_t count;
    size_t room; /* the longest list, in bytes, that the rank has memory to gather */
} list_note;

/* Pads each list to `bytes`. No rank needs more memory, or can lack it, if those fit in `room`. */
static const char *gather_padded(vf_ranks *ranks, const void *mine, size_t used, size_t bytes,
                                 size_t room)
{
    if (bytes > room) {
        vf_reserve_host(ranks, &ranks->padded, 2 * bytes);
        vf_reserve_host(ranks, &ranks->gathered, 2 * bytes * (size_t)ranks->size);
        if (!vf_all_well(ranks))
            return NULL;
    }
    if (used > 0)
        memcpy(ranks->padded.data, mine, used);
    ranks->device->status = ranks->exchange->gather(ranks->exchange->state, ranks->padded.data,
                                                    bytes, ranks->gathered.data);
    return ranks->device->status == VF_OK ? ranks->gathered.data : NULL;
}

int64_t vf_gather_lists(vf_ranks *ranks, const void *mine, int64_t count, size_t size,
                        vf_buffer *all)
{
    size_t room = VF_MIN(ranks->padded.bytes, ranks->gathered.bytes / (size_t)ranks->size);
    const list_note own = {count, room}, *notes = vf_gather(ranks, &own, sizeof own);
    int64_t longest = 0, total = 0;
    for (int r = 0; notes && r < ranks->size; r++) {
        room = VF_MIN(room, notes[r].room);
        longest = VF_MAX(longest, notes[r].count);
        total += notes[r].count;
    }
    const size_t bytes = (size_t)longest * size;
    const char *lists =
        total > 0 ? gather_padded(ranks, mine, (size_t)count * size, bytes, room) : NULL;
    char *list = vf_reserve_host(ranks, all, (size_t)total * size);
    if (!lists || !list)
        return 0;
    for (int r = 0; r < ranks->size; r++) {
        memcpy(list, lists + (size_t)r * bytes, (size_t)notes[r].count * size);
        list += (size_t)notes[r].count * size;
    }
    return total;
}
