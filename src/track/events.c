/* From two graphs to their changes, and from the changes to events. */
#include "tracker.h"

#include <stdlib.h>

/* The number of items in the rows of a rank's droplets and ghosts. */
static int64_t items_with_ghosts(vf_tracker *t, const vf_state *state, const vf_buffer *offsets)
{
    const vf_directory *directory = &state->ghosts.directory;
    if (t->device->status != VF_OK)
        return 0;
    return vf_read_count(t->device,
                         (const uint32_t *)offsets->data + directory->own + directory->ghost_count);
}

/* A droplet's partner may be another rank's, and then its row of Past comes from there. */
static void fetch_rows_and_neighbours(vf_tracker *t)
{
    vf_router *router = &t->router;
    vf_state *past = t->past, *now = t->now;
    int64_t carried = 0;
    if (vf_is_split(t)) {
        vf_fetch_rows(router, &past->ghosts,
                      (vf_rows){&past->graph.offsets, &t->buffers.carried, sizeof(uint64_t)});
        carried = items_with_ghosts(t, past, &past->graph.offsets);
    }
    const vf_mentions neighbours[] = {VF_LINK_MENTIONS(now->graph.links.data, now->link_ends.bound),
                                      VF_LINK_MENTIONS(t->buffers.carried.data, carried)};
    vf_plan_ghosts(router, now->ends, neighbours, 2, &now->ghosts);
    vf_defer_swaps(&t->ranks);
    vf_fetch(router, &now->ghosts, &now->buffers.fates, sizeof(vf_fate));
    vf_fetch(router, &now->ghosts, &now->buffers.centres, (size_t)t->config.dim * sizeof(double));
    vf_fetch(router, &now->ghosts, &t->buffers.bordering, sizeof(uint32_t));
    vf_finish_swaps(&t->ranks);
}

void vf_diff_graphs(vf_tracker *t, vf_event_args *a)
{
    vf_device *device = t->device;
    vf_state *past = t->past, *now = t->now;
    *a = (vf_event_args){
        .space = now->search.space,
        .change = vf_change_of_basis(&past->search.space, &now->search.space),
        .counts = now->counts,
        .past = vf_droplets_of(past),
        .past_offsets = past->graph.offsets.data,
        .now_offsets = now->graph.offsets.data,
        .past_links = past->graph.links.data,
        .now_links = now->graph.links.data,
        .carried = VF_RESERVE(device, &t->buffers.carried, uint64_t, past->link_ends.bound),
        .lone = t->buffers.lone.data,
        .settled = t->buffers.settled.data,
        .entry_offsets = VF_RESERVE(device, &t->buffers.entry_offsets, uint32_t, now->own.bound)};
    vf_carry_links(device, a, past->own);

    fetch_rows_and_neighbours(t);
    a->past_offsets = past->graph.offsets.data;
    a->carried = t->buffers.carried.data;
    a->now = vf_droplets_of(now);
    a->bordering = t->buffers.bordering.data;
    vf_count_entries(device, a, now->own);
    a->own_entries = vf_scan_into(&t->tallies, a->entry_offsets, now->own, VF_ENTRIES);
    a->entries = VF_RESERVE(device, &t->buffers.entries, vf_entry, a->own_entries.bound);
    vf_list_entries(device, a, now->own);
}

static int by_value(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Pairs of keys that this rank knows to be of one event, in host memory. */
static int64_t list_key_pairs(vf_tracker *t, vf_event_args *a, vf_range entries)
{
    vf_device *device = t->device;
    a->pair_count = VF_RESERVE(device, &t->buffers.numbers, uint32_t, 0);
    a->key_pairs = VF_RESERVE(device, &t->buffers.keys, uint64_t, 2 * entries.bound);
    vf_fill(device, a->pair_count, 0, sizeof *a->pair_count);
    vf_list_shared_keys(device, a, entries);
    const size_t count = vf_read_count(device, a->pair_count), bytes = 2 * count * sizeof(uint64_t);
    vf_transfer(device, vf_reserve_host(&t->ranks, &t->host.lists[0], bytes), a->key_pairs, bytes);
    return (int64_t)count;
}

/* An event may span any number of ranks. All of them learn the lowest key of each that does. */
static void merge_keys_over_ranks(vf_tracker *t, vf_event_args *a, vf_range entries)
{
    const int64_t own = list_key_pairs(t, a, entries);
    const int64_t count = 2 * vf_gather_lists(&t->ranks, t->host.lists[0].data, own,
                                              2 * sizeof(uint64_t), &t->host.gathered);
    const size_t bytes = (size_t)count * sizeof(uint64_t);
    const uint64_t *pairs = t->host.gathered.data;
    uint64_t *keys = vf_reserve_host(&t->ranks, &t->host.lists[0], 2 * bytes);
    uint32_t *parents = vf_reserve_host(&t->ranks, &t->host.lists[1], bytes);
    if (!keys || !parents || count == 0)
        return;
    memcpy(keys, pairs, bytes);
    qsort(keys, (size_t)count, sizeof *keys, by_value);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    for (int64_t i = 0; i < count; i += 2)
        vf_unite(parents, (uint32_t)vf_count_below(keys, count, pairs[i]),
                 (uint32_t)vf_count_below(keys, count, pairs[i + 1]));
    for (uint32_t i = 0; i < count; i++)
        keys[count + i] = keys[vf_find(parents, i)];
    a->old_keys = vf_upload(t->device, &t->buffers.keys, keys, 2 * bytes);
    a->new_keys = a->old_keys ? a->old_keys + count : NULL;
    a->renamed = count;
}

/* Returns the droplets of both frames, or none if there can be no kin among them. */
static vf_range count_kin(vf_tracker *t, vf_event_args *a)
{
    if (!t->has_kin)
        return vf_up_to(0);
    const vf_range droplets = vf_up_to(t->now->own.bound + t->past->own.bound);
    a->hubs[0] = t->track.hubs[0].data;
    a->hubs[1] = t->track.hubs[1].data;
    a->now_count = (uint32_t)t->now->own.bound;
    a->kin_before = VF_RESERVE(t->device, &t->track.kin_before, uint32_t, droplets.bound);
    vf_mark_kin(t->device, a, droplets);
    a->kin = vf_scan_total(t->device, a->kin_before, droplets);
    return droplets;
}

/* Records each change of this rank with the key of its event, then kin, and then lone droplets. */
static void write_records(vf_tracker *t, vf_event_args *a)
{
    vf_device *device = t->device;
    vf_range entries = a->own_entries;
    if (vf_is_split(t)) {
        vf_fetch_rows(&t->router, &t->now->ghosts,
                      (vf_rows){&t->buffers.entry_offsets, &t->buffers.entries, sizeof(vf_entry)});
        a->entry_offsets = t->buffers.entry_offsets.data;
        a->entries = t->buffers.entries.data;
        entries = vf_up_to(items_with_ghosts(t, t->now, &t->buffers.entry_offsets));
    }
    a->parents = VF_RESERVE(device, &t->buffers.parents, uint32_t, entries.bound);
    a->first_keys = VF_RESERVE(device, &t->buffers.first_keys, uint64_t, entries.bound);
    a->record_of = VF_RESERVE(device, &t->buffers.record_of, uint32_t, entries.bound);
    vf_start_changes(device, a, entries);
    vf_cross_changes(device, a, a->own_entries);
    vf_key_changes(device, a, entries);
    if (vf_is_split(t))
        merge_keys_over_ranks(t, a, entries);

    vf_scan(device, a->record_of, a->own_entries, &a->counts->changes);
    const vf_range droplets = count_kin(t, a);
    vf_count_records(device, a, vf_up_to(1));
    a->record_count = vf_settle(&t->tallies, VF_RECORDS);
    const vf_range lone = vf_settle(&t->tallies, VF_LONE);
    a->records = VF_RESERVE(device, &t->buffers.records, vf_record, a->record_count.bound);
    vf_record_changes(device, a, a->own_entries);
    vf_record_kin(device, a, droplets);
    vf_record_lone(device, a, lone);
}

/* Events follow each other over the ranks as their first droplets do, in either frame. */
static void send_records_to_events(vf_tracker *t, vf_event_args *a)
{
    uint64_t splitters[t->ranks.size];
    for (int r = 0; r < t->ranks.size; r++)
        splitters[r] = VF_MAX(t->past->ends[r], t->now->ends[r]) << 32;
    vf_plan_by_key(&t->router, a->records, sizeof *a->records, a->record_count.bound, splitters,
                   &t->route);
    a->records =
        vf_send(&t->router, &t->route, a->records, sizeof *a->records, &t->buffers.records);
    a->record_count = vf_up_to(t->route.received);
    const uint32_t count = (uint32_t)t->route.received;
    vf_transfer(t->device, &a->counts->tally[VF_RECORDS], &count, sizeof count);
}

void vf_group_changes(vf_tracker *t, vf_event_args *a)
{
    vf_device *device = t->device;
    write_records(t, a);
    /* Short keys sort in fewer passes. Other ranks' rows may be of any length. */
    a->place_bits = vf_bits_for(VF_KEY_OF_CHANGE + vf_settle(&t->tallies, VF_LONGEST_ROW).bound);
    if (vf_is_split(t)) {
        send_records_to_events(t, a);
        a->place_bits = 31;
    }
    const int64_t droplets = VF_MAX(VF_MAX(t->past->total, t->past->own.bound), t->now->total);
    const int64_t records = a->record_count.bound;
    a->sort = vf_plan_sort(device, &t->sorter, records,
                           vf_bits_for(droplets) + a->place_bits + VF_ROLE_BITS);
    vf_key_records(device, a, vf_up_to(records));
    vf_sort(device, &a->sort);

    a->event_of = VF_RESERVE(device, &t->buffers.event_of, uint32_t, records);
    vf_mark_events(device, a, a->record_count);
    const vf_range events = vf_scan_into(&t->tallies, a->event_of, a->record_count, VF_EVENTS);
    a->events = VF_RESERVE(device, &t->buffers.events, vf_event, events.bound);
    vf_make_events(device, a, a->record_count);
}
