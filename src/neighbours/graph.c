/* From links in no order, on any rank, to the sorted rows of their droplets. */
#include "stages.h"

static vf_link_set empty_set(vf_tracker *t, int64_t room)
{
    vf_device *device = t->device;
    if (room > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "one rank's share of the frame has too many links; use more ranks");
    const vf_link_set set = {.slots = VF_RESERVE(device, &t->rule.buffers.slots, vf_link_end, room),
                             .room = (uint32_t)room,
                             .full = VF_RESERVE(device, &t->rule.buffers.full, uint32_t, 0)};
    vf_fill(device, set.slots, 0, (size_t)room * sizeof *set.slots);
    vf_fill(device, set.full, 0, sizeof *set.full);
    return set;
}

/* About half of it fills up, if the rule finds as many links as the cells have. */
vf_link_set vf_open_link_set(vf_tracker *t)
{
    const int64_t room = VF_MAX(t->now->link_ends.bound, 2 * t->rule.found) + 16;
    return empty_set(t, VF_MIN(room, INT32_MAX));
}

bool vf_set_overflowed(vf_tracker *t, vf_link_set *set)
{
    if (!vf_read_count(t->device, set->full))
        return false;
    *set = empty_set(t, 4LL * set->room);
    return true;
}

void vf_graph_from_set(vf_tracker *t, vf_link_set set)
{
    vf_device *device = t->device;
    const vf_range slots = vf_up_to(set.room);
    vf_graph_args a = {.set = set,
                       .marks = VF_RESERVE(device, &t->rule.buffers.marks, uint32_t, slots.bound)};
    vf_count_link_ends(device, &a, slots);
    const int64_t count = vf_scan_total(device, a.marks, slots);
    a.ends = VF_RESERVE(device, &t->rule.buffers.ends, vf_link_end, count);
    vf_list_link_ends(device, &a, slots);
    t->rule.found = count / 2;
    vf_graph_from_ends(t, count, false);
}

static int64_t send_ends_to_owners(vf_tracker *t, int64_t count)
{
    uint64_t splitters[t->ranks.size];
    for (int r = 0; r < t->ranks.size; r++)
        splitters[r] = t->now->ends[r] << 32;
    vf_buffer *ends = &t->rule.buffers.ends;
    vf_plan_by_key(&t->router, ends->data, sizeof(vf_link_end), count, splitters, &t->route);
    vf_send(&t->router, &t->route, ends->data, sizeof(vf_link_end), ends);
    return t->route.received;
}

/* The whole key is too long for one sort. */
static void sort_ends(vf_tracker *t, vf_graph_args *a, vf_range ends)
{
    vf_device *device = t->device;
    a->sort = vf_plan_sort(device, &t->sorter, ends.bound, vf_bits_for(VF_NO_SHIFT));
    vf_key_ends_by_shift(device, a, ends);
    vf_sort(device, &a->sort);
    a->sort.bits = a->index_bits + vf_bits_for(t->now->own.bound);
    vf_key_ends_by_droplets(device, a, ends);
    vf_sort(device, &a->sort);
}

/* Matching goes by the links of the cells, whatever the rule. */
static void set_cells_aside(vf_tracker *t)
{
    vf_state *now = t->now;
    if (t->rule.cells_set_aside)
        return;
    const vf_graph spare = now->cells;
    now->cells.offsets = now->graph.offsets;
    now->cells.links = now->graph.links;
    now->cell_link_ends = now->link_ends.bound;
    now->graph.offsets = spare.offsets;
    now->graph.links = spare.links;
    t->rule.cells_set_aside = true;
}

void vf_graph_from_ends(vf_tracker *t, int64_t count, bool areas_given)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    set_cells_aside(t);
    const vf_range ends = vf_up_to(vf_is_split(t) ? send_ends_to_owners(t, count) : count);
    const double *spacing = now->search.space.spacing;
    const double depth = t->config.dim == 3 ? spacing[2] : 1;
    vf_graph_args a = {.ends = t->rule.buffers.ends.data,
                       .marks = VF_RESERVE(device, &t->rule.buffers.marks, uint32_t, ends.bound),
                       .first = (uint32_t)now->first,
                       .index_bits = vf_bits_for(now->total),
                       .line_area = {spacing[1] * depth, depth, spacing[1]},
                       .areas_given = areas_given};
    sort_ends(t, &a, ends);
    vf_mark_linked_ends(device, &a, ends);
    now->link_ends = vf_scan_into(&t->tallies, a.marks, ends, VF_LINK_ENDS);

    a.offsets = VF_RESERVE(device, &now->graph.offsets, uint32_t, now->own.bound);
    a.links = VF_RESERVE(device, &now->graph.links, uint64_t, now->link_ends.bound);
    if (t->config.measure_cells)
        a.areas = VF_RESERVE(device, &now->graph.areas, double, now->link_ends.bound);
    vf_write_linked_ends(device, &a, ends);
    vf_find_row_starts(device, &a, vf_up_to(now->own.bound + 1));
}
