/* Copies of what other ranks know about their droplets. */
#include "ghosts.h"
#include "tally.h"

static vf_directory own_directory(const vf_ranks *ranks, const uint64_t *ends)
{
    const uint64_t first = ranks->rank > 0 ? ends[ranks->rank - 1] : 0;
    return (vf_directory){.first = (uint32_t)first, .own = (uint32_t)(ends[ranks->rank] - first)};
}

/* The remote indices, sorted, with repeats. */
static vf_sort_job sort_remote(vf_router *router, const uint64_t *ends, const vf_mentions *lists,
                               int list_count)
{
    vf_device *device = router->ranks->device;
    const int bits = vf_bits_for((int64_t)ends[router->ranks->size - 1]);
    vf_route_args args = {.directory = own_directory(router->ranks, ends),
                          .count = VF_RESERVE(device, &router->buffers.small, uint32_t, 1)};
    uint32_t found = 0;
    do {
        args.room = VF_MAX(found, (uint32_t)(router->sorter->keys.bytes / sizeof(uint64_t) / 2));
        args.sort = vf_plan_sort(device, router->sorter, args.room, bits);
        vf_fill(device, args.count, 0, sizeof *args.count);
        for (int i = 0; i < list_count && device->status == VF_OK; i++) {
            args.source = (const char *)lists[i].data + lists[i].offset;
            args.stride = lists[i].stride;
            vf_list_remote(device, &args, vf_up_to(lists[i].count));
        }
        found = vf_read_count(device, args.count);
    } while (found > args.room);
    args.sort.count = found;
    vf_sort(device, &args.sort);
    return args.sort;
}

const uint32_t *vf_ask(vf_router *router, const uint64_t *ends, const uint64_t *indices,
                       int64_t count, vf_ghosts *ghosts)
{
    vf_device *device = router->ranks->device;
    vf_route *route = &ghosts->route;
    vf_plan_by_key(router, indices, sizeof *indices, count, ends, route);
    const vf_route_args args = {.source = (const char *)indices,
                                .stride = sizeof *indices,
                                .splitters = router->buffers.splitters.data,
                                .ranks = router->ranks->size,
                                .numbers =
                                    VF_RESERVE(device, &ghosts->buffers.marks, uint32_t, count)};
    vf_place_at_owners(device, &args, vf_up_to(count));
    return vf_send(router, route, args.numbers, sizeof *args.numbers, &ghosts->buffers.asked);
}

void vf_plan_ghosts(vf_router *router, const uint64_t *ends, const vf_mentions *lists,
                    int list_count, vf_ghosts *ghosts)
{
    vf_device *device = router->ranks->device;
    ghosts->directory = (vf_directory){.own = VF_NONE};
    if (router->ranks->size == 1)
        return;
    vf_route_args args = {.sort = sort_remote(router, ends, lists, list_count)};
    const vf_range sorted = vf_up_to(args.sort.count);
    args.numbers = VF_RESERVE(device, &ghosts->buffers.marks, uint32_t, sorted.bound);
    vf_mark_distinct(device, &args, sorted);
    const uint32_t count = vf_scan_total(device, args.numbers, sorted);
    args.keys = VF_RESERVE(device, &ghosts->buffers.indices, uint64_t, count);
    vf_list_distinct(device, &args, sorted);

    ghosts->directory = own_directory(router->ranks, ends);
    ghosts->directory.ghosts = args.keys;
    ghosts->directory.ghost_count = count;
    vf_ask(router, ends, args.keys, count, ghosts);
}

void vf_fetch(vf_router *router, vf_ghosts *ghosts, vf_buffer *items, size_t size)
{
    if (router->ranks->size == 1)
        return;
    const void *answers =
        vf_pick_items(router->ranks->device, items->data, size, ghosts->buffers.asked.data,
                      ghosts->route.received, vf_parcel_spare(router->ranks));
    vf_append_answers(router, &ghosts->route, answers, size, items, ghosts->directory.own);
}

void vf_fetch_rows(vf_router *router, vf_ghosts *ghosts, vf_rows rows)
{
    if (router->ranks->size == 1)
        return;
    const vf_rows answers = {&ghosts->buffers.offsets, &ghosts->buffers.items, rows.size};
    vf_pick_rows(router->ranks->device, rows, ghosts->buffers.asked.data, ghosts->route.received,
                 answers);
    vf_append_row_answers(router, &ghosts->route, answers, rows, ghosts->directory.own);
}

void vf_ghosts_free(vf_device *device, vf_ghosts *ghosts)
{
    vf_route_free(device, &ghosts->route);
    vf_release_all(device, &ghosts->buffers, sizeof ghosts->buffers);
}
