/* Sorts the ends of links into rows, and merges those that are the same. */
#include "link_set.h"
#include "../launch.h"

VF_INLINE void count_link_ends(const vf_graph_args *a, int64_t slot)
{
    a->marks[slot] = a->set.slots[slot].own ? 2 : 0;
}
VF_KERNEL(count_link_ends, vf_graph_args, VF_LIGHT)

VF_INLINE void list_link_ends(const vf_graph_args *a, int64_t slot)
{
    if (a->marks[slot] == a->marks[slot + 1])
        return;
    vf_link_end end = a->set.slots[slot];
    end.own--;
    end.other--;
    end.shift--;
    a->ends[a->marks[slot]] = end;
    a->ends[a->marks[slot] + 1] = vf_other_end(end);
}
VF_KERNEL(list_link_ends, vf_graph_args, VF_LIGHT)

VF_INLINE void key_ends_by_shift(const vf_graph_args *a, int64_t i)
{
    a->sort.keys[i] = a->ends[i].shift;
    a->sort.values[i] = (uint32_t)i;
}
VF_KERNEL(key_ends_by_shift, vf_graph_args, VF_LIGHT)

VF_INLINE void key_ends_by_droplets(const vf_graph_args *a, int64_t place)
{
    const vf_link_end *end = &a->ends[a->sort.sorted_values[place]];
    a->sort.keys[place] = (uint64_t)(end->own - a->first) << a->index_bits | end->other;
    a->sort.values[place] = a->sort.sorted_values[place];
}
VF_KERNEL(key_ends_by_droplets, vf_graph_args, VF_LIGHT)

VF_INLINE const vf_link_end *sorted_end(const vf_graph_args *a, int64_t place)
{
    return &a->ends[a->sort.sorted_values[place]];
}

VF_INLINE bool repeats(const vf_graph_args *a, int64_t place)
{
    return place > 0 && place < a->sort.count &&
           a->sort.sorted_keys[place] == a->sort.sorted_keys[place - 1] &&
           sorted_end(a, place)->shift == sorted_end(a, place - 1)->shift;
}

/* The end at this place, with the repeats that follow it. */
VF_INLINE vf_link_end merged_end(const vf_graph_args *a, int64_t place)
{
    vf_link_end end = *sorted_end(a, place);
    while (repeats(a, ++place)) {
        const vf_link_end *more = sorted_end(a, place);
        end.linked |= more->linked;
        VF_EACH_AXIS (k, 3)
            end.lines[k] = a->areas_given ? VF_MAX(end.lines[k], more->lines[k])
                                          : end.lines[k] + more->lines[k];
    }
    return end;
}

VF_INLINE void mark_linked_ends(const vf_graph_args *a, int64_t place)
{
    a->marks[place] = !repeats(a, place) && merged_end(a, place).linked;
}
VF_KERNEL(mark_linked_ends, vf_graph_args, VF_LIGHT)

/* The lines along an axis measure a face's shadow, and a flat face is the norm of its shadows. */
VF_INLINE double area_of(const vf_graph_args *a, const vf_link_end *end)
{
    if (a->areas_given)
        return vf_from_ordered_bits(end->lines[0] ? end->lines[0] : end->lines[1]);
    double sum = 0;
    VF_EACH_AXIS (k, 3) {
        const double shadow = (double)end->lines[k] * a->line_area[k];
        sum += shadow * shadow;
    }
    return sqrt(sum);
}

VF_INLINE void write_linked_ends(const vf_graph_args *a, int64_t place)
{
    if (a->marks[place] == a->marks[place + 1])
        return;
    const vf_link_end end = merged_end(a, place);
    a->links[a->marks[place]] = vf_link(end.other, end.shift);
    if (a->areas)
        a->areas[a->marks[place]] = area_of(a, &end);
}
VF_KERNEL(write_linked_ends, vf_graph_args, VF_LIGHT)

VF_INLINE void find_row_starts(const vf_graph_args *a, int64_t own)
{
    const uint64_t key = (uint64_t)own << a->index_bits;
    a->offsets[own] = a->marks[vf_count_below(a->sort.sorted_keys, a->sort.count, key)];
}
VF_KERNEL(find_row_starts, vf_graph_args, VF_LIGHT)
