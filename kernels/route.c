/* Picks out items and rows, and addresses them to ranks. */
#include "route.h"
#include "launch.h"

VF_INLINE void copy_items(const vf_gather_args *a, size_t to, size_t from, size_t count)
{
    for (size_t w = 0; w < count * a->words; w++)
        a->to[to * a->words + w] = a->from[from * a->words + w];
}

VF_INLINE void gather_items(const vf_gather_args *a, int64_t i)
{
    copy_items(a, (size_t)i, a->picks[i], 1);
}
VF_KERNEL(gather_items, vf_gather_args, VF_LIGHT)

/* Without picks, every row in turn. */
VF_INLINE void measure_rows(const vf_gather_args *a, int64_t i)
{
    const int64_t row = a->picks ? a->picks[i] : i;
    a->to_offsets[i] = a->from_offsets[row + 1] - a->from_offsets[row];
}
VF_KERNEL(measure_rows, vf_gather_args, VF_LIGHT)

VF_INLINE void gather_rows(const vf_gather_args *a, int64_t i)
{
    copy_items(a, a->to_offsets[i], a->from_offsets[a->picks[i]],
               a->to_offsets[i + 1] - a->to_offsets[i]);
}
VF_KERNEL(gather_rows, vf_gather_args, VF_LIGHT)

VF_INLINE void address(const vf_route_args *a, int64_t place, uint64_t rank, int64_t item)
{
    a->sort.keys[place] = rank;
    a->sort.values[place] = (uint32_t)item;
}

VF_INLINE const void *source_item(const vf_route_args *a, int64_t i)
{
    return a->source + (size_t)i * a->stride;
}

VF_INLINE void address_by_key(const vf_route_args *a, int64_t i)
{
    address(a, i, vf_rank_for(a->splitters, a->ranks, *(const uint64_t *)source_item(a, i)), i);
}
VF_KERNEL(address_by_key, vf_route_args, VF_LIGHT)

VF_INLINE void address_as_given(const vf_route_args *a, int64_t i)
{
    address(a, i, VF_MIN(a->numbers[i], (uint32_t)a->ranks), i);
}
VF_KERNEL(address_as_given, vf_route_args, VF_LIGHT)

VF_INLINE void find_rank_starts(const vf_route_args *a, int64_t rank)
{
    a->keys[rank] = (uint64_t)vf_count_below(a->sort.sorted_keys, a->sort.count, (uint64_t)rank);
}
VF_KERNEL(find_rank_starts, vf_route_args, VF_LIGHT)

VF_INLINE void invert_order(const vf_route_args *a, int64_t place)
{
    a->numbers[a->sort.sorted_values[place]] = (uint32_t)place;
}
VF_KERNEL(invert_order, vf_route_args, VF_LIGHT)

VF_INLINE void sample_keys(const vf_route_args *a, int64_t i)
{
    a->keys[i] = a->sort.sorted_keys[(2 * i + 1) * a->sort.count / (2 * (int64_t)a->room)];
}
VF_KERNEL(sample_keys, vf_route_args, VF_LIGHT)

VF_INLINE void list_remote(const vf_route_args *a, int64_t i)
{
    const uint32_t index = *(const uint32_t *)source_item(a, i);
    if (index > INT32_MAX || vf_is_own(&a->directory, index))
        return;
    const uint32_t place = vf_atomic_add(a->count, 1);
    if (place < a->room)
        address(a, place, index, 0);
}
VF_KERNEL(list_remote, vf_route_args, VF_LIGHT)

VF_INLINE void mark_distinct(const vf_route_args *a, int64_t i)
{
    a->numbers[i] = i == 0 || a->sort.sorted_keys[i] != a->sort.sorted_keys[i - 1];
}
VF_KERNEL(mark_distinct, vf_route_args, VF_LIGHT)

VF_INLINE void list_distinct(const vf_route_args *a, int64_t i)
{
    if (a->numbers[i] != a->numbers[i + 1])
        a->keys[a->numbers[i]] = a->sort.sorted_keys[i];
}
VF_KERNEL(list_distinct, vf_route_args, VF_LIGHT)

VF_INLINE void place_at_owners(const vf_route_args *a, int64_t i)
{
    const uint64_t index = *(const uint64_t *)source_item(a, i);
    const uint32_t rank = vf_rank_for(a->splitters, a->ranks, index);
    a->numbers[i] = (uint32_t)(index - (rank > 0 ? a->splitters[rank - 1] : 0));
}
VF_KERNEL(place_at_owners, vf_route_args, VF_LIGHT)

VF_INLINE double height_of(const vf_route_args *a, int64_t point)
{
    return *(const double *)source_item(a, point);
}

VF_INLINE bool is_held_by(const vf_route_args *a, int rank, double height)
{
    const vf_slab *slab = &a->slabs[rank];
    const double margin = slab->band + 0x1p-40 * (fabs(slab->low) + fabs(slab->high) + a->period);
    const double low = slab->low - margin, high = slab->high + margin;
    return (height >= low && height <= high) ||
           (a->period > 0 && (height - a->period >= low || height + a->period <= high));
}

VF_INLINE int home_of(const vf_route_args *a, double height)
{
    int low = 0, high = a->ranks - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (a->slabs[middle].high <= height)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the number of ranks that are to hold the point, and may address a copy to each. */
VF_INLINE uint32_t find_holders(const vf_route_args *a, int64_t point, bool addressing)
{
    const double height = height_of(a, point);
    int rank = home_of(a, height) - a->span;
    rank += rank < 0 ? a->ranks : 0;
    uint32_t copies = 0;
    for (int left = VF_MIN(2 * a->span + 1, a->ranks); left > 0; left--) {
        const bool held = is_held_by(a, rank, height);
        if (held && addressing)
            address(a, a->numbers[point] + copies, (uint64_t)rank, point);
        copies += held;
        rank = rank + 1 < a->ranks ? rank + 1 : 0;
    }
    return copies;
}

VF_INLINE void count_copies(const vf_route_args *a, int64_t point)
{
    a->numbers[point] = find_holders(a, point, false);
}
VF_KERNEL(count_copies, vf_route_args, VF_LIGHT)

VF_INLINE void address_copies(const vf_route_args *a, int64_t point)
{
    find_holders(a, point, true);
}
VF_KERNEL(address_copies, vf_route_args, VF_LIGHT)

VF_INLINE void pick_copies(const vf_route_args *a, int64_t place)
{
    const uint32_t point = a->sort.sorted_values[place];
    if (vf_in_slab(&a->slabs[a->sort.sorted_keys[place]], height_of(a, point)))
        a->numbers[point] = (uint32_t)place;
}
VF_KERNEL(pick_copies, vf_route_args, VF_LIGHT)

VF_INLINE void number_points(const vf_route_args *a, int64_t point)
{
    a->keys[point] = a->directory.first + (uint64_t)point;
}
VF_KERNEL(number_points, vf_route_args, VF_LIGHT)

VF_INLINE void key_by_height(const vf_route_args *a, int64_t point)
{
    address(a, point, vf_ordered_bits(height_of(a, point)), point);
}
VF_KERNEL(key_by_height, vf_route_args, VF_LIGHT)
