/* Moves device memory between ranks, through the host where the exchange needs that. */
#include "picks.h"
#include "ranks.h"

#include <stdlib.h>

/* A room that this many swaps have had little use for shrinks. A frame makes fewer. */
enum { PATIENCE = 64 };

/* What a rank says of its messages, in the top bits of its counts. The highest holds for all. */
typedef enum { EMPTY, FITTING, OUTGROWN, FAILED } verdict;
enum { COUNT_BITS = 31, VERDICT_SHIFT = VF_MOST_ANNOUNCED * COUNT_BITS };

static bool init_mailbox(vf_mailbox *box, int ranks)
{
    box->offsets = calloc((size_t)ranks + 1, sizeof *box->offsets);
    box->rooms = calloc((size_t)ranks, sizeof *box->rooms);
    return box->offsets && box->rooms;
}

bool vf_swaps_init(vf_swaps *swaps, int ranks)
{
    return init_mailbox(&swaps->outbox, ranks) && init_mailbox(&swaps->inbox, ranks);
}

static bool is_staged(const vf_context *context)
{
    return context->device.is_gpu && !context->direct;
}

static void free_mailbox(vf_mailbox *box, vf_context *context)
{
    vf_release(is_staged(context) ? &context->host : &context->device, &box->buffer);
    free(box->offsets);
    free(box->rooms);
}

void vf_swaps_free(vf_swaps *swaps, vf_context *context)
{
    vf_release_all(&context->device, swaps->spares, sizeof swaps->spares);
    free_mailbox(&swaps->outbox, context);
    free_mailbox(&swaps->inbox, context);
}

static void reserve_mailbox(vf_ranks *ranks, vf_mailbox *box, int64_t bytes)
{
    if (is_staged(ranks->context))
        vf_reserve_host(ranks, &box->buffer, (size_t)bytes);
    else
        vf_reserve_bytes(ranks->device, &box->buffer, (size_t)bytes);
}

static int64_t share_of(const int64_t *offsets, int rank)
{
    return offsets[rank + 1] - offsets[rank];
}

/* The bytes of a parcel that go to one rank, or come from it. */
typedef struct {
    int64_t first, bytes;
} part;

static part part_of(const vf_parcel *parcel, int rank, bool sent)
{
    const int64_t *offsets = sent ? parcel->send_offsets : parcel->receive_offsets;
    const int64_t size = (int64_t)parcel->size;
    return (part){offsets[rank] * size, share_of(offsets, rank) * size};
}

/* A rank's own parts, which are most of the parcels, pass through no mailbox. */
static void lay_out(vf_ranks *ranks, vf_mailbox *box)
{
    const vf_swaps *swaps = &ranks->swaps;
    for (int r = 0; r < ranks->size; r++) {
        box->offsets[r + 1] = box->offsets[r];
        for (int p = 0; p < swaps->waiting && r != ranks->rank; p++)
            box->offsets[r + 1] += part_of(&swaps->parcels[p], r, box == &swaps->outbox).bytes;
    }
}

static void copy_part(vf_device *device, void *to, int64_t at, const void *from, part taken)
{
    if (device->status == VF_OK && taken.bytes > 0)
        vf_copy(device, (char *)to + at, (const char *)from + taken.first, (size_t)taken.bytes);
}

static void fill_outbox(vf_ranks *ranks)
{
    vf_swaps *swaps = &ranks->swaps;
    lay_out(ranks, &swaps->outbox);
    reserve_mailbox(ranks, &swaps->outbox, swaps->outbox.offsets[ranks->size]);
    int64_t at = 0;
    for (int r = 0; r < ranks->size; r++)
        for (int p = 0; p < swaps->waiting && r != ranks->rank; p++) {
            const part sent = part_of(&swaps->parcels[p], r, true);
            copy_part(ranks->device, swaps->outbox.buffer.data, at, swaps->parcels[p].send, sent);
            at += sent.bytes;
        }
    vf_wait(ranks->device); /* a kernel that fails must do so before others count on this rank */
}

static void empty_inbox(vf_ranks *ranks)
{
    const vf_swaps *swaps = &ranks->swaps;
    int64_t at = 0;
    for (int r = 0; r < ranks->size; r++)
        for (int p = 0; p < swaps->waiting && r != ranks->rank; p++) {
            const part into = part_of(&swaps->parcels[p], r, false);
            copy_part(ranks->device, swaps->parcels[p].receive, into.first,
                      swaps->inbox.buffer.data, (part){at, into.bytes});
            at += into.bytes;
        }
}

static verdict judge_outbox(vf_ranks *ranks)
{
    const vf_mailbox *box = &ranks->swaps.outbox;
    if (ranks->context->direct_lost)
        VF_DEVICE_FAIL(ranks->device, VF_ERROR_EXCHANGE,
                       "an exchange of GPU memory failed earlier; make a new context");
    if (ranks->device->status != VF_OK)
        return FAILED;
    for (int r = 0; r < ranks->size; r++)
        if (share_of(box->offsets, r) > box->rooms[r].bytes)
            return OUTGROWN;
    return box->offsets[ranks->size] > 0 ? FITTING : EMPTY;
}

static verdict tell_counts(vf_ranks *ranks)
{
    const vf_announcement *all = ranks->swaps.announcements;
    const int announced = ranks->swaps.announced;
    verdict highest = judge_outbox(ranks);
    for (int r = 0; r < ranks->size; r++) {
        uint64_t word = (uint64_t)highest << VERDICT_SHIFT;
        for (int i = 0; i < announced && highest != FAILED; i++)
            word |= (uint64_t)share_of(all[i].send_offsets, r) << (i * COUNT_BITS);
        ranks->told[r] = (int64_t)word;
    }
    const vf_status status =
        ranks->exchange->transpose(ranks->exchange->state, ranks->told, ranks->heard);
    for (int r = 0; r < ranks->size; r++)
        highest = VF_MAX(highest, (verdict)((uint64_t)ranks->heard[r] >> VERDICT_SHIFT));
    const bool well = vf_conclude(ranks, status, highest == FAILED);
    for (int i = 0; i < announced; i++) {
        int64_t *offsets = all[i].receive_offsets;
        offsets[0] = 0;
        for (int r = 0; r < ranks->size; r++) {
            const uint64_t count = (uint64_t)ranks->heard[r] >> (i * COUNT_BITS) & INT32_MAX;
            offsets[r + 1] = offsets[r] + (well ? (int64_t)count : 0);
        }
        if (all[i].received)
            *all[i].received = offsets[ranks->size];
    }
    return well ? highest : FAILED;
}

/* Returns the bytes of all rooms. */
static int64_t fit_rooms(vf_mailbox *box, int ranks, bool may_grow)
{
    int64_t total = 0;
    for (int r = 0; r < ranks; r++) {
        vf_room *room = &box->rooms[r];
        const int64_t bytes = share_of(box->offsets, r), wanted = bytes + bytes / 4;
        room->idle = 2 * wanted < room->bytes ? room->idle + 1 : 0;
        if (room->idle > PATIENCE || (may_grow && wanted > room->bytes))
            *room = (vf_room){.bytes = wanted};
        total += room->bytes;
    }
    return total;
}

/* Returns true, alike on all ranks, if there are messages and every rank can take its own. */
static bool prepare_inbox(vf_ranks *ranks, verdict agreed)
{
    vf_swaps *swaps = &ranks->swaps;
    lay_out(ranks, &swaps->inbox);
    fit_rooms(&swaps->outbox, ranks->size, agreed == OUTGROWN);
    const int64_t bytes = fit_rooms(&swaps->inbox, ranks->size, agreed == OUTGROWN);
    if (agreed == OUTGROWN) {
        reserve_mailbox(ranks, &swaps->inbox, bytes);
        agreed = vf_all_well(ranks) ? FITTING : FAILED;
    }
    for (int r = 0; agreed == FAILED && r < ranks->size; r++)
        swaps->outbox.rooms[r] = swaps->inbox.rooms[r] = (vf_room){0};
    return agreed == FITTING;
}

static void make_room(vf_ranks *ranks, vf_parcel *parcel)
{
    vf_device *device = ranks->device;
    if (!parcel->into)
        return;
    const int64_t count = parcel->receive_offsets[ranks->size];
    if (count > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "one rank would receive over 2^31 items; use more ranks");
    char *data = vf_extend_bytes(device, parcel->into, parcel->kept,
                                 parcel->kept + ((size_t)count + 1) * parcel->size);
    parcel->receive = device->status == VF_OK ? data + parcel->kept : NULL;
}

/* All that needs nothing from other ranks. */
typedef struct {
    vf_ranks *ranks;
    void (*work)(void *);
    void *argument;
    bool done;
} interior;

static void work_on_interior(void *opaque)
{
    interior *job = opaque;
    const vf_ranks *ranks = job->ranks;
    if (job->done)
        return;
    job->done = true;
    for (int p = 0; p < ranks->swaps.waiting; p++) {
        const vf_parcel *parcel = &ranks->swaps.parcels[p];
        copy_part(ranks->device, parcel->receive, part_of(parcel, ranks->rank, false).first,
                  parcel->send, part_of(parcel, ranks->rank, true));
    }
    if (job->work)
        job->work(job->argument);
}

/* Also on a rank that has failed since it gave its word: its mailboxes are sound. */
static void carry(vf_ranks *ranks, interior *meanwhile)
{
    vf_device *device = ranks->device;
    const vf_swaps *swaps = &ranks->swaps;
    const bool direct = device->is_gpu && ranks->context->direct;
    const vf_swap job = {.send = swaps->outbox.buffer.data,
                         .send_offsets = swaps->outbox.offsets,
                         .receive = swaps->inbox.buffer.data,
                         .receive_offsets = swaps->inbox.offsets,
                         .memory = direct ? VF_MEMORY_GPU : VF_MEMORY_HOST,
                         .stream = direct ? device->stream : NULL,
                         .meanwhile = work_on_interior,
                         .argument = meanwhile};
    const vf_status status = ranks->exchange->swap(ranks->exchange->state, &job);
    if (status != VF_OK)
        device->status = status;
}

static void swap_waiting(vf_ranks *ranks, void (*work)(void *), void *argument)
{
    vf_swaps *swaps = &ranks->swaps;
    interior meanwhile = {ranks, work, argument, false};
    if (swaps->waiting > 0 || swaps->announced > 0) {
        fill_outbox(ranks);
        const bool travels = prepare_inbox(ranks, tell_counts(ranks));
        for (int p = 0; p < swaps->waiting; p++)
            make_room(ranks, &swaps->parcels[p]);
        if (travels)
            carry(ranks, &meanwhile);
    }
    work_on_interior(&meanwhile);
    empty_inbox(ranks);
    for (const vf_parcel *p = swaps->parcels; p < swaps->parcels + swaps->waiting; p++)
        if (p->out)
            vf_pick_items(ranks->device, p->receive, p->size, p->picks, p->pick_count, p->out);
    swaps->waiting = swaps->announced = 0;
}

void vf_announce(vf_ranks *ranks, const int64_t *send_offsets, int64_t *receive_offsets,
                 int64_t *received)
{
    vf_swaps *swaps = &ranks->swaps;
    if (swaps->announced == VF_MOST_ANNOUNCED)
        swap_waiting(ranks, NULL, NULL);
    vf_announcement *next = &swaps->announcements[swaps->announced++];
    next->send_offsets = send_offsets;
    next->receive_offsets = receive_offsets;
    next->received = received;
}

vf_buffer *vf_parcel_spare(vf_ranks *ranks)
{
    return &ranks->swaps.spares[ranks->swaps.waiting];
}

void vf_swap_parcel(vf_ranks *ranks, vf_parcel parcel)
{
    vf_swaps *swaps = &ranks->swaps;
    swaps->parcels[swaps->waiting++] = parcel;
    if (!swaps->deferring || swaps->waiting == VF_MOST_PARCELS)
        swap_waiting(ranks, NULL, NULL);
}

void vf_swap_items(vf_ranks *ranks, const void *send, const int64_t *send_offsets, void *receive,
                   const int64_t *receive_offsets, size_t size)
{
    vf_swap_parcel(ranks,
                   (vf_parcel){send, send_offsets, receive_offsets, size, .receive = receive});
}

void vf_defer_swaps(vf_ranks *ranks)
{
    ranks->swaps.deferring = true;
}

void vf_finish_swaps_during(vf_ranks *ranks, void (*work)(void *), void *argument)
{
    swap_waiting(ranks, work, argument);
    ranks->swaps.deferring = false;
}

void vf_finish_swaps(vf_ranks *ranks)
{
    vf_finish_swaps_during(ranks, NULL, NULL);
}
