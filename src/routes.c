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
    route->received = -1;
    vf_announce(ranks, route->send_offsets, route->receive_offsets, &route->received);
}

void vf_plan_by_key(vf_router *router, const void *keys, size_t stride, int64_t count,
                    const uint64_t *splitters, vf_route *route)
{
    vf_device *device = router->ranks->device;
    const int ranks = router->ranks->size;
    const vf_route_args args = {.sort = vf_addresses(router, count),
                                .source = keys,
                                .stride = stride,
                                .splitters = vf_upload(device, &router->buffers.splitters,
                                                       splitters, (size_t)ranks * sizeof(uint64_t)),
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
    vf_ranks *ranks = router->ranks;
    const void *packed = vf_pick_items(ranks->device, items, size, route->order.data, route->sent,
                                       vf_parcel_spare(ranks));
    /* `received` may be where the items came from, and grows only now. */
    if (route->received >= 0)
        vf_reserve_bytes(ranks->device, received, ((size_t)route->received + 1) * size);
    vf_swap_parcel(ranks, (vf_parcel){packed, route->send_offsets, route->receive_offsets, size,
                                      .into = received});
    return received->data;
}

void vf_append_answers(vf_router *router, const vf_route *route, const void *answers, size_t size,
                       vf_buffer *out, int64_t kept)
{
    vf_swap_parcel(router->ranks, (vf_parcel){answers, route->receive_offsets, route->send_offsets,
                                              size, .into = out, .kept = (size_t)kept * size});
}

void *vf_answer(vf_router *router, const vf_route *route, const void *answers, size_t size,
                vf_buffer *out)
{
    vf_swap_parcel(router->ranks,
                   (vf_parcel){answers, route->receive_offsets, route->send_offsets, size,
                               .into = vf_parcel_spare(router->ranks), .picks = route->picks.data,
                               .pick_count = route->items, .out = out});
    return out->data;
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
        vf_pick_items(device, offsets, sizeof *values, picks, count, &router->buffers.starts),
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

    int64_t *const *items = router->row_offsets;
    item_offsets(router, answers.offsets->data, route->receive_offsets, items[0]);

    /* The kept rows enter the scan as one long row before the new ones. */
    const uint32_t kept_items = kept > 0 ? vf_read_end(device, out.offsets->data, kept) : 0;
    vf_buffer *sums = &router->buffers.offsets;
    vf_transfer(device, VF_RESERVE(device, sums, uint32_t, route->sent + 2), &kept_items,
                sizeof kept_items);
    vf_defer_swaps(router->ranks);
    vf_append_answers(router, route, args.to_offsets, sizeof(uint32_t), sums, 1);
    vf_announce(router->ranks, items[0], items[1], NULL);
    vf_swap_parcel(router->ranks, (vf_parcel){answers.items->data, items[0], items[1], out.size,
                                              .into = out.items, .kept = kept_items * out.size});
    vf_finish_swaps(router->ranks);

    vf_scan(device, sums->data, vf_up_to(route->sent + 1), NULL);
    const size_t before = (size_t)kept * sizeof(uint32_t);
    const size_t bytes = ((size_t)route->sent + 1) * sizeof(uint32_t);
    char *offsets = vf_extend_bytes(device, out.offsets, before, before + bytes);
    if (device->status == VF_OK)
        vf_copy(device, offsets + before, (const uint32_t *)sums->data + 1, bytes);
}

void vf_answer_rows(vf_router *router, const vf_route *route, vf_rows answers, vf_rows out)
{
    const vf_rows replies = {&router->buffers.reply_offsets, &router->buffers.replies, out.size};
    vf_append_row_answers(router, route, answers, replies, 0);
    vf_pick_rows(router->ranks->device, replies, route->picks.data, route->items, out);
}
