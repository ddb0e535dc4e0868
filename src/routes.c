/* Sends items on the device to the ranks they are addressed to, and brings answers back. */
#include "routes.h"
#include "tally.h"

#include <stdlib.h>

static int64_t *new_offsets(int ranks)
{
    return calloc((size_t)ranks + 1, sizeof(int64_t));
}

bool vf_router_init(vf_router *router, vf_ranks *ranks, vf_sorter *sorter)
{
    *router = (vf_router){.ranks = ranks,
                          .sorter = sorter,
                          .row_offsets = {new_offsets(ranks->size), new_offsets(ranks->size)}};
    return router->row_offsets[0] && router->row_offsets[1];
}

void vf_router_free(vf_router *router)
{
    vf_release_all(router->ranks->device, &router->buffers, sizeof router->buffers);
    free(router->row_offsets[0]);
    free(router->row_offsets[1]);
}

bool vf_route_init(vf_route *route, int ranks)
{
    *route = (vf_route){.send_offsets = new_offsets(ranks), .receive_offsets = new_offsets(ranks)};
    return route->send_offsets && route->receive_offsets;
}

void vf_route_free(vf_device *device, vf_route *route)
{
    vf_release(device, &route->order);
    vf_release(device, &route->picks);
    free(route->send_offsets);
    free(route->receive_offsets);
}

const void *vf_upload(vf_device *device, vf_buffer *buffer, const void *data, size_t bytes)
{
    void *copy = vf_reserve_bytes(device, buffer, bytes + 1);
    vf_transfer(device, copy, data, bytes);
    return copy;
}

void *vf_pick_items(vf_device *device, const void *items, size_t size, const uint32_t *picks,
                    int64_t count, vf_buffer *out)
{
    const vf_gather_args args = {.from = items,
                                 .picks = picks,
                                 .to = vf_reserve_bytes(device, out, ((size_t)count + 1) * size),
                                 .words = (uint32_t)(size / 4)};
    vf_gather_items(device, &args, vf_up_to(count));
    return args.to;
}

void vf_pick_rows(vf_device *device, vf_rows rows, const uint32_t *picks, int64_t count,
                  vf_rows out)
{
    vf_gather_args args = {.from = rows.items->data,
                           .picks = picks,
                           .words = (uint32_t)(rows.size / 4),
                           .from_offsets = rows.offsets->data,
                           .to_offsets = VF_RESERVE(device, out.offsets, uint32_t, count)};
    vf_measure_rows(device, &args, vf_up_to(count));
    const size_t items = vf_scan_total(device, args.to_offsets, vf_up_to(count));
    args.to = vf_reserve_bytes(device, out.items, (items + 1) * rows.size);
    vf_gather_rows(device, &args, vf_up_to(count));
}

vf_sort_job vf_addresses(vf_router *router, int64_t count)
{
    const vf_ranks *ranks = router->ranks;
    return vf_plan_sort(ranks->device, router->sorter, count, vf_bits_for(ranks->size));
}

void vf_plan_route(vf_router *router, const vf_sort_job *addresses, vf_route *route)
{
    vf_ranks *ranks = router->ranks;
    vf_device *device = ranks->device;
    vf_sort(device, addresses);
    const vf_route_args args = {
        .sort = *addresses,
        .keys = VF_RESERVE(device, &router->buffers.small, uint64_t, ranks->size)};
    vf_find_rank_starts(device, &args, vf_up_to(ranks->size + 1));
    vf_download(device, route->send_offsets, args.keys,
                ((size_t)ranks->size + 1) * sizeof(int64_t));
    route->sent = route->send_offsets[ranks->size];
    vf_copy(device, VF_RESERVE(device, &route->order, uint32_t, route->sent),
            addresses->sorted_values, (size_t)route->sent * sizeof(uint32_t));
    vf_announce(ranks, route->send_offsets, route->receive_offsets);
    route->received = route->receive_offsets[ranks->size];
}

void vf_plan_by_key(vf_router *router, const void *keys, size_t stride, int64_t count,
                    const uint64_t *splitters, vf_route *route)
{
    vf_device *device = router->ranks->device;
    const int ranks = router->ranks->size;
    const vf_route_args args = {.sort = vf_addresses(router, count),
                                .source = keys,
                                .stride = stride,
                                .splitters = vf_upload(device, &router->buffers.small, splitters,
                                                       (size_t)ranks * sizeof(uint64_t)),
                                .ranks = ranks,
                                .numbers = VF_RESERVE(device, &route->picks, uint32_t, count)};
    vf_address_by_key(device, &args, vf_up_to(count));
    vf_plan_route(router, &args.sort, route);
    vf_invert_order(device, &args, vf_up_to(count));
    route->items = count;
}

void *vf_send(vf_router *router, const vf_route *route, const void *items, size_t size,
              vf_buffer *received)
{
    vf_device *device = router->ranks->device;
    const void *packed =
        vf_pick_items(device, items, size, route->order.data, route->sent, &router->buffers.packed);
    /* `received` may be where the items came from, and grows only now. */
    void *to = vf_reserve_bytes(device, received, ((size_t)route->received + 1) * size);
    vf_swap_items(router->ranks, packed, route->send_offsets, to, route->receive_offsets, size);
    return to;
}

/* Room for `more` bytes after the first `kept`. Returns where they go. */
static void *make_room(vf_device *device, vf_buffer *buffer, size_t kept, size_t more)
{
    char *data = vf_extend_bytes(device, buffer, kept, kept + more + 1);
    return device->status == VF_OK ? data + kept : NULL;
}

void vf_append_answers(vf_router *router, const vf_route *route, const void *answers, size_t size,
                       vf_buffer *out, int64_t kept)
{
    void *to =
        make_room(router->ranks->device, out, (size_t)kept * size, (size_t)route->sent * size);
    vf_swap_items(router->ranks, answers, route->receive_offsets, to, route->send_offsets, size);
}

void *vf_answer(vf_router *router, const vf_route *route, const void *answers, size_t size,
                vf_buffer *out)
{
    vf_buffer *replies = &router->buffers.replies;
    vf_append_answers(router, route, answers, size, replies, 0);
    vf_finish_swaps(router->ranks);
    return vf_pick_items(router->ranks->device, replies->data, size, route->picks.data,
                         route->items, out);
}

/* Where each rank's rows begin, counted in items from the first rank's. */
static void item_offsets(vf_router *router, const uint32_t *offsets, const int64_t *rows,
                         int64_t *items)
{
    vf_device *device = router->ranks->device;
    const int count = router->ranks->size + 1;
    uint32_t values[count];
    values[0] = 0;
    for (int r = 1; r < count; r++)
        values[r] = (uint32_t)rows[r];
    const uint32_t *picks = vf_upload(device, &router->buffers.small, values, sizeof values);
    vf_download(
        device, values,
        vf_pick_items(device, offsets, sizeof *values, picks, count, &router->buffers.packed),
        sizeof values);
    for (int r = 0; r < count; r++)
        items[r] = values[r] - values[0];
}

void vf_append_row_answers(vf_router *router, const vf_route *route, vf_rows answers, vf_rows out,
                           int64_t kept)
{
    vf_device *device = router->ranks->device;
    const vf_gather_args args = {
        .from_offsets = answers.offsets->data,
        .to_offsets = VF_RESERVE(device, &router->buffers.lengths, uint32_t, route->received)};
    vf_measure_rows(device, &args, vf_up_to(route->received));

    /* The kept rows enter the scan as one long row before the new ones. */
    const uint32_t kept_items = kept > 0 ? vf_read_end(device, out.offsets->data, kept) : 0;
    vf_buffer *sums = &router->buffers.offsets;
    vf_transfer(device, VF_RESERVE(device, sums, uint32_t, route->sent + 2), &kept_items,
                sizeof kept_items);
    vf_append_answers(router, route, args.to_offsets, sizeof(uint32_t), sums, 1);
    vf_finish_swaps(router->ranks);
    vf_scan(device, sums->data, vf_up_to(route->sent + 1), NULL);
    const size_t bytes = ((size_t)route->sent + 1) * sizeof(uint32_t);
    uint32_t *offsets = make_room(device, out.offsets, (size_t)kept * sizeof(uint32_t), bytes);
    if (offsets)
        vf_copy(device, offsets, (const uint32_t *)sums->data + 1, bytes);

    const size_t items = vf_read_end(device, offsets, route->sent);
    void *to = make_room(device, out.items, kept_items * out.size, (items - kept_items) * out.size);
    item_offsets(router, answers.offsets->data, route->receive_offsets, router->row_offsets[0]);
    item_offsets(router, offsets, route->send_offsets, router->row_offsets[1]);
    vf_swap_items(router->ranks, answers.items->data, router->row_offsets[0], to,
                  router->row_offsets[1], out.size);
}

void vf_answer_rows(vf_router *router, const vf_route *route, vf_rows answers, vf_rows out)
{
    const vf_rows replies = {&router->buffers.reply_offsets, &router->buffers.replies, out.size};
    vf_append_row_answers(router, route, answers, replies, 0);
    vf_pick_rows(router->ranks->device, replies, route->picks.data, route->items, out);
}
