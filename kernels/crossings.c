/* Finds which changes cross, and gives each the key of its event. */
#include "events.h"
#include "forest.h"
#include "launch.h"

#define NO_KEY UINT64_MAX

VF_INLINE bool is_change(const vf_entry *entry)
{
    return entry->state <= VF_ENTRY_GAINED && vf_link_is_listed(entry->own, entry->link);
}

VF_INLINE vf_stretch row_of(const vf_event_args *a, uint32_t index)
{
    const uint32_t *offsets = a->entry_offsets + vf_position(&a->now.directory, index);
    const vf_stretch row = {offsets[0], offsets[1]};
    return row;
}

VF_INLINE bool row_has(const vf_event_args *a, vf_stretch row, uint32_t droplet)
{
    while (row.begin < row.end) {
        const uint32_t middle = row.begin + (row.end - row.begin) / 2;
        const uint32_t found = vf_link_droplet(a->entries[middle].link);
        if (found == droplet)
            return true;
        if (found < droplet)
            row.begin = middle + 1;
        else
            row.end = middle;
    }
    return false;
}

VF_INLINE bool is_lone_and_shared(const vf_event_args *a, uint32_t entry, vf_stretch other)
{
    return a->entries[entry].state == VF_ENTRY_LONE &&
           row_has(a, other, vf_link_droplet(a->entries[entry].link));
}

/* Whether both ends of a change are neighbours of one lone droplet. */
VF_INLINE bool is_set_aside(const vf_event_args *a, vf_stretch one, vf_stretch other)
{
    for (uint32_t i = one.begin; i < one.end; i++)
        if (is_lone_and_shared(a, i, other))
            return true;
    return false;
}

/* The key of a lone neighbour's event: its own, or that of its hub in the other frame. */
VF_INLINE uint64_t lone_key(const vf_event_args *a, uint64_t link)
{
    const uint32_t index = vf_link_droplet(link) & ~VF_PAST_BIT;
    const bool past = vf_link_droplet(link) & VF_PAST_BIT;
    const uint32_t fate =
        past ? (uint32_t)link : a->now.fates[vf_position(&a->now.directory, index)].shift;
    const bool is_kin = fate & VF_KIN_BIT;
    return vf_link(is_kin ? fate & ~VF_KIN_BIT : index,
                   past != is_kin ? VF_KEY_OF_PAST : VF_KEY_OF_NOW);
}

VF_INLINE uint64_t own_key(const vf_event_args *a, uint32_t entry)
{
    const uint32_t own = a->entries[entry].own;
    return vf_link(own, VF_KEY_OF_CHANGE + entry - row_of(a, own).begin);
}

VF_INLINE void start_changes(const vf_event_args *a, int64_t entry)
{
    a->parents[entry] = (uint32_t)entry;
    a->first_keys[entry] = ~NO_KEY;
    a->record_of[entry] = is_change(&a->entries[entry]);
}
VF_KERNEL(start_changes, vf_event_args, VF_LIGHT)

enum { LANES = VF_ON_GPU(2) };

VF_INLINE void cross_changes(const vf_event_args *a, int64_t entry)
{
    const vf_entry lost = a->entries[entry];
    if (lost.state != VF_ENTRY_LOST || !is_change(&lost))
        return;
    const uint32_t one = lost.own, other = vf_link_droplet(lost.link);
    const vf_stretch row = row_of(a, one), other_row = row_of(a, other);
    if (is_set_aside(a, row, other_row))
        return;
    for (uint32_t i = row.begin + (uint32_t)vf_lane(LANES); i < row.end; i += LANES) {
        const uint32_t c = vf_link_droplet(a->entries[i].link);
        if (a->entries[i].state == VF_ENTRY_LONE || c == one || c == other ||
            !row_has(a, other_row, c))
            continue;
        const vf_stretch c_row = row_of(a, c);
        for (uint32_t j = c_row.begin; j < c_row.end; j++) {
            const vf_entry gained = a->entries[j];
            const uint32_t d = vf_link_droplet(gained.link);
            if (gained.state == VF_ENTRY_GAINED && is_change(&gained) && d != one && d != other &&
                row_has(a, row, d) && row_has(a, other_row, d) &&
                !is_set_aside(a, c_row, row_of(a, d)))
                vf_unite(a->parents, (uint32_t)entry, j);
        }
    }
}
VF_KERNEL_IN_LANES(cross_changes, vf_event_args, VF_HEAVY, LANES)

VF_INLINE void key_changes(const vf_event_args *a, int64_t entry)
{
    if (is_change(&a->entries[entry]))
        vf_atomic_max64(&a->first_keys[vf_find(a->parents, (uint32_t)entry)],
                        ~own_key(a, (uint32_t)entry));
}
VF_KERNEL(key_changes, vf_event_args, VF_LIGHT)

VF_INLINE uint64_t key_on_this_rank(const vf_event_args *a, int64_t entry)
{
    return ~a->first_keys[vf_find(a->parents, (uint32_t)entry)];
}

/* A gained link is crossed by the rank of the lost one, which may be any rank of a neighbour. */
VF_INLINE void list_shared_keys(const vf_event_args *a, int64_t entry)
{
    const vf_entry gained = a->entries[entry];
    if (gained.state != VF_ENTRY_GAINED || !is_change(&gained))
        return;
    const uint64_t own = own_key(a, (uint32_t)entry), first = key_on_this_rank(a, entry);
    const vf_stretch row = row_of(a, gained.own);
    bool shared = entry >= a->own_entries.bound;
    for (uint32_t i = row.begin; i < row.end; i++)
        shared |= a->entries[i].state != VF_ENTRY_LONE &&
                  !vf_is_own(&a->now.directory, vf_link_droplet(a->entries[i].link));
    if (!shared || own == first)
        return;
    const size_t pair = vf_atomic_add(a->pair_count, 1);
    a->key_pairs[2 * pair] = own;
    a->key_pairs[2 * pair + 1] = first;
}
VF_KERNEL(list_shared_keys, vf_event_args, VF_LIGHT)

VF_INLINE uint64_t event_key(const vf_event_args *a, int64_t entry)
{
    const vf_entry change = a->entries[entry];
    const vf_stretch row = row_of(a, change.own), other = row_of(a, vf_link_droplet(change.link));
    uint64_t lone = NO_KEY;
    for (uint32_t i = row.begin; i < row.end; i++)
        if (is_lone_and_shared(a, i, other)) {
            const uint64_t key = lone_key(a, a->entries[i].link);
            lone = VF_MIN(lone, key);
        }
    if (lone != NO_KEY)
        return lone;
    const uint64_t key = key_on_this_rank(a, entry);
    const int64_t place = vf_count_below(a->old_keys, a->renamed, key);
    return place < a->renamed && a->old_keys[place] == key ? a->new_keys[place] : key;
}

VF_INLINE bool has_record(const vf_event_args *a, int64_t entry)
{
    return a->record_of[entry] != a->record_of[entry + 1];
}

VF_INLINE void record_changes(const vf_event_args *a, int64_t entry)
{
    const vf_entry change = a->entries[entry];
    const uint32_t one = vf_position(&a->now.directory, change.own);
    const uint32_t other = vf_position(&a->now.directory, vf_link_droplet(change.link));
    const bool lost = change.state == VF_ENTRY_LOST;
    const vf_event_kind flip = lost ? VF_EVENT_FLIP32 : VF_EVENT_FLIP23;
    const vf_event_kind inner = a->space.dim == 2 ? VF_EVENT_HALF : flip;
    vf_record record = {
        event_key(a, entry),
        {0, 0, 0},
        change.link,
        change.own,
        (uint8_t)(lost ? VF_ROLE_LOST : VF_ROLE_GAINED),
        (uint8_t)(a->bordering[one] && a->bordering[other] ? VF_EVENT_BOUNDARY : inner)};
    double from[3], to[3];
    vf_load_point(a->now.centres, a->space.dim, one, from);
    vf_load_point(a->now.centres, a->space.dim, other, to);
    VF_EACH_AXIS (k, 3)
        record.at[k] =
            (from[k] + (to[k] + vf_shift_length(&a->space, (uint32_t)change.link, k))) / 2;
    a->records[a->record_of[entry]] = record;
}
VF_SPARSE_KERNEL(record_changes, vf_event_args, VF_HEAVY, has_record)
