/* Compares each droplet's row of links in Past and in Now. */
#include "events.h"
#include "launch.h"

/* Points with ids are in no order of place, so their fates would miss the cache. A byte does not.
 */
VF_INLINE vf_fate fate_of(const vf_event_args *a, uint32_t index)
{
    const uint32_t position = vf_position(&a->past.directory, index);
    const vf_fate same = {index, VF_NO_SHIFT};
    const bool settled = a->settled && position < a->past.directory.own &&
                         (!a->counts->unsettled || a->settled[position]);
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

/* What has become of link i of Now. Past's row is searched first, since fates miss the cache. */
VF_INLINE vf_entry_state state_of(const vf_event_args *a, row past, row now, uint32_t i)
{
    const uint64_t link = now.links[i];
    VF_ROLLED
    for (uint32_t tried = 0, at = i > 0 ? i - 1 : 0; tried < past.length; tried++, at++) {
        at = at < past.length ? at : 0;
        if (past.links[at] == link)
            return VF_ENTRY_KEPT;
    }
    const uint32_t position = vf_position(&a->now.directory, vf_link_droplet(link));
    return a->now.fates[position].partner == VF_NONE ? VF_ENTRY_LONE : VF_ENTRY_GAINED;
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
        newcomers += state_of(a, past, now, i) == VF_ENTRY_LONE;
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

/* Two images of a droplet that is gone have the same link. */
VF_INLINE bool is_before(row past, uint32_t one, uint32_t other)
{
    return past.links[one] < past.links[other] ||
           (past.links[one] == past.links[other] && one < other);
}

/* Goes in order through the places of the links that Past alone has, from and to VF_NONE. */
VF_INLINE uint32_t next_lost(row past, row now, uint32_t last)
{
    uint32_t next = VF_NONE;
    for (uint32_t i = 0; i < past.length; i++)
        if ((last == VF_NONE || is_before(past, last, i)) &&
            (next == VF_NONE || is_before(past, i, next)) &&
            place_in(now, past.links[i], i) == now.length)
            next = i;
    return next;
}

VF_INLINE void list_entries(const vf_event_args *a, int64_t own)
{
    if (a->entry_offsets[own] == a->entry_offsets[own + 1])
        return;
    vf_entry *entries = a->entries + a->entry_offsets[own];
    const uint32_t index = a->now.directory.first + (uint32_t)own;
    row past, now;
    rows_of(a, own, &past, &now);
    uint32_t place = 0, next = next_lost(past, now, VF_NONE);
    for (uint32_t i = 0; i < now.length || next != VF_NONE; place++) {
        vf_entry entry = {0, index, 0};
        if (next != VF_NONE && (i == now.length || past.links[next] < now.links[i])) {
            entry.link = past.links[next];
            entry.state = is_gone(entry.link) ? VF_ENTRY_LONE : VF_ENTRY_LOST;
            next = next_lost(past, now, next);
        } else {
            entry.link = now.links[i];
            entry.state = state_of(a, past, now, i++);
        }
        entries[place] = entry;
    }
}
VF_KERNEL(list_entries, vf_event_args, VF_LIGHT)
