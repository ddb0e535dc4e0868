/* Compares each droplet's row of links in Past and in Now. */
#include "events.h"
#include "launch.h"

/* Points with ids are in no order of place, so their fates would miss the cache. A byte does not.
 */
VF_INLINE vf_fate fate_of(const vf_event_args *a, uint32_t index)
{
    const uint32_t position = vf_position(&a->past.directory, index);
    const vf_fate same = {index, VF_NO_SHIFT};
    const bool settled = a->settled && position < a->past.directory.own && a->settled[position];
    return settled ? same : a->past.fates[position];
}

VF_INLINE void carry_links(const vf_event_args *a, int64_t own)
{
    const uint32_t own_move = a->past.fates[own].shift;
    const uint32_t begin = a->past_offsets[own], end = a->past_offsets[own + 1];
    for (uint32_t i = begin + (uint32_t)vf_lane(VF_ROW_LANES); i < end; i += VF_ROW_LANES) {
        const uint64_t link = a->past_links[i];
        const vf_fate fate = fate_of(a, vf_link_droplet(link));
        a->carried[i] = fate.partner == VF_NONE
                            ? (link & ~(uint64_t)UINT32_MAX) | vf_link(VF_PAST_BIT, fate.shift)
                            : vf_link(fate.partner, vf_in_new_basis(&a->change, (uint32_t)link) +
                                                        fate.shift - own_move);
    }
}
VF_KERNEL_IN_LANES(carry_links, vf_event_args, VF_LIGHT, VF_ROW_LANES)

typedef struct {
    const uint64_t *links;
    uint32_t length;
} row;

/* Both are empty for a droplet without partner. */
VF_INLINE void rows_of(const vf_event_args *a, int64_t own, row *past, row *now)
{
    const row empty = {NULL, 0};
    *past = *now = empty;
    const uint32_t partner = a->now.fates[own].partner;
    if (partner == VF_NONE)
        return;
    const uint32_t *offsets = a->past_offsets + vf_position(&a->past.directory, partner);
    past->links = a->carried + offsets[0];
    past->length = offsets[1] - offsets[0];
    now->links = a->now_links + a->now_offsets[own];
    now->length = a->now_offsets[own + 1] - a->now_offsets[own];
}

/* The place of a link in a sorted row, or the row's length. It is often where it was in Past. */
VF_INLINE uint32_t place_in(row sorted, uint64_t link, uint32_t guess)
{
    if (guess < sorted.length && sorted.links[guess] == link)
        return guess;
    const uint32_t place = (uint32_t)vf_count_below(sorted.links, sorted.length, link);
    return place < sorted.length && sorted.links[place] == link ? place : sorted.length;
}

VF_INLINE bool is_newcomer(const vf_event_args *a, uint64_t link)
{
    return a->now.fates[vf_position(&a->now.directory, vf_link_droplet(link))].partner == VF_NONE;
}

VF_INLINE bool is_gone(uint64_t link)
{
    return vf_link_droplet(link) & VF_PAST_BIT;
}

enum { COUNT_LANES = VF_ON_GPU(2) };

VF_INLINE void count_entries(const vf_event_args *a, int64_t own)
{
    row past, now;
    rows_of(a, own, &past, &now);
    uint32_t kept = 0, gone = 0, newcomers = 0;
    const uint32_t lane = (uint32_t)vf_lane(COUNT_LANES);
    for (uint32_t i = lane; i < past.length; i += COUNT_LANES) {
        kept += place_in(now, past.links[i], i) < now.length;
        gone += is_gone(past.links[i]);
    }
    VF_COMBINE_LANES(COUNT_LANES, kept, VF_SUM)
    VF_COMBINE_LANES(COUNT_LANES, gone, VF_SUM)
    for (uint32_t i = lane; kept < now.length && i < now.length; i += COUNT_LANES)
        newcomers += is_newcomer(a, now.links[i]);
    VF_COMBINE_LANES(COUNT_LANES, newcomers, VF_SUM)
    if (lane > 0)
        return;
    const bool changed = kept + gone < past.length || kept + newcomers < now.length;
    const uint32_t length = changed ? now.length + past.length - kept : 0;
    a->entry_offsets[own] = length;
    uint32_t *longest = &a->counts->tally[VF_LONGEST_ROW];
    for (uint32_t old = 0; length > old && length > (old = vf_atomic_load(longest));)
        vf_atomic_swap_if(longest, old, length);
}
VF_KERNEL_IN_LANES(count_entries, vf_event_args, VF_LIGHT, COUNT_LANES)

VF_INLINE bool has_entries(const vf_event_args *a, int64_t own)
{
    return a->entry_offsets[own] != a->entry_offsets[own + 1];
}

VF_INLINE void list_entries(const vf_event_args *a, int64_t own)
{
    vf_entry *entries = a->entries + a->entry_offsets[own];
    const uint32_t index = a->now.directory.first + (uint32_t)own;
    row past, now;
    rows_of(a, own, &past, &now);
    for (uint32_t i = 0; i < now.length; i++) {
        const vf_entry entry = {
            now.links[i], index,
            (uint32_t)(is_newcomer(a, now.links[i]) ? VF_ENTRY_LONE : VF_ENTRY_GAINED)};
        entries[i] = entry;
    }
    uint32_t length = now.length;
    for (uint32_t i = 0; i < past.length; i++) {
        const uint32_t place = place_in(now, past.links[i], i);
        const vf_entry entry = {past.links[i], index,
                                (uint32_t)(is_gone(past.links[i]) ? VF_ENTRY_LONE : VF_ENTRY_LOST)};
        if (place < now.length)
            entries[place].state = VF_ENTRY_KEPT;
        else
            entries[length++] = entry;
    }
    for (uint32_t i = now.length; i < length; i++) {
        const vf_entry entry = entries[i];
        uint32_t place = i;
        for (; place > 0 && entries[place - 1].link > entry.link; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}
VF_SPARSE_KERNEL(list_entries, vf_event_args, VF_LIGHT, has_entries)
