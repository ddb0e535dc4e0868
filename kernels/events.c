/* Sorts the records of changes and lone droplets by event, and sums each event up. */
#include "events.h"
#include "launch.h"

VF_INLINE void count_records(const vf_event_args *a, int64_t once)
{
    (void)once;
    const uint64_t records = (uint64_t)a->counts->changes + a->counts->tally[VF_LONE] + a->kin;
    a->counts->tally[VF_RECORDS] = (uint32_t)VF_MIN(records, VF_NONE);
}
VF_KERNEL(count_records, vf_event_args, VF_LIGHT)

VF_INLINE void record_lone(const vf_event_args *a, int64_t i)
{
    const bool past = a->lone[i] & VF_PAST_BIT;
    const vf_droplets *frame = past ? &a->past : &a->now;
    const uint32_t own = a->lone[i] & ~VF_PAST_BIT, index = frame->directory.first + own;
    vf_record record = {vf_link(index, past ? VF_KEY_OF_PAST : VF_KEY_OF_NOW),
                        {0, 0, 0},
                        (uint64_t)frame->tracks[own],
                        index,
                        VF_ROLE_DROPLET,
                        (uint8_t)frame->fates[own].shift};
    vf_load_point(frame->centres, a->space.dim, own, record.at);
    a->records[a->counts->changes + a->kin + i] = record;
}
VF_KERNEL(record_lone, vf_event_args, VF_LIGHT)

VF_INLINE void mark_kin(const vf_event_args *a, int64_t i)
{
    const bool past = i >= a->now_count;
    a->kin_before[i] = a->hubs[past][past ? i - a->now_count : i] != VF_NONE;
}
VF_KERNEL(mark_kin, vf_event_args, VF_LIGHT)

VF_INLINE void record_kin(const vf_event_args *a, int64_t i)
{
    if (a->kin_before[i] == a->kin_before[i + 1])
        return;
    const bool past = i >= a->now_count;
    const int64_t own = past ? i - a->now_count : i;
    const vf_record record = {vf_link(a->hubs[past][own], past ? VF_KEY_OF_NOW : VF_KEY_OF_PAST),
                              {0, 0, 0},
                              (uint64_t)(past ? a->past.tracks : a->now.tracks)[own],
                              0,
                              VF_ROLE_KIN,
                              (uint8_t)(past ? VF_EVENT_MERGE : VF_EVENT_SPLIT)};
    a->records[a->counts->changes + a->kin_before[i]] = record;
}
VF_KERNEL(record_kin, vf_event_args, VF_LIGHT)

/* Changes come in the order of their links, and the sort is stable. */
VF_INLINE void key_records(const vf_event_args *a, int64_t i)
{
    a->sort.values[i] = (uint32_t)i;
    a->sort.keys[i] = UINT64_MAX;
    if (i >= vf_count_of(a->record_count))
        return;
    const vf_record *record = &a->records[i];
    const uint64_t event = (record->key >> 32) << a->place_bits | (uint32_t)record->key;
    a->sort.keys[i] = event << VF_ROLE_BITS | record->role;
}
VF_KERNEL(key_records, vf_event_args, VF_LIGHT)

VF_INLINE bool begins_event(const vf_event_args *a, int64_t i)
{
    return i == 0 || (a->sort.sorted_keys[i] ^ a->sort.sorted_keys[i - 1]) >> VF_ROLE_BITS;
}

VF_INLINE void mark_events(const vf_event_args *a, int64_t i)
{
    a->event_of[i] = begins_event(a, i);
}
VF_KERNEL(mark_events, vf_event_args, VF_LIGHT)

VF_INLINE void make_events(const vf_event_args *a, int64_t begin)
{
    if (!begins_event(a, begin))
        return;
    const vf_record first = a->records[a->sort.sorted_values[begin]];
    const bool of_droplet = first.role == VF_ROLE_DROPLET;
    vf_event event = {{first.at[0], first.at[1], first.at[2]},
                      of_droplet ? (int64_t)first.link : -1,
                      of_droplet ? (int32_t)first.own : -1,
                      0,
                      0,
                      first.kind};
    double sum[3] = {0, 0, 0};
    const int64_t count = vf_count_of(a->record_count);
    for (int64_t i = begin; i < count && (i == begin || !begins_event(a, i)); i++) {
        const vf_record *record = &a->records[a->sort.sorted_values[i]];
        event.lost += record->role == VF_ROLE_LOST;
        event.gained += record->role == VF_ROLE_GAINED;
        double way[3];
        VF_EACH_AXIS (k, 3)
            way[k] = record->at[k] - first.at[k];
        vf_shorten_way(&a->space, way);
        VF_EACH_AXIS (k, 3)
            sum[k] += way[k];
    }
    const int32_t changes = event.lost + event.gained;
    if (!of_droplet) {
        VF_EACH_AXIS (k, 3)
            event.at[k] += sum[k] / changes;
        vf_wrap(&a->space, a->space.dim, event.at);
        if (changes > 1)
            event.kind = changes == 2 ? VF_EVENT_T1 : VF_EVENT_COMPLEX;
    }
    a->events[a->event_of[begin]] = event;
    const uint32_t peers = vf_peers(event.kind);
    const uint64_t own = vf_link(1, (uint32_t)event.lost), both = peers ? vf_pool(peers, own) : own;
    if (both)
        vf_atomic_add64(&a->counts->events_of_kind[event.kind], both >> 32);
    if ((uint32_t)both)
        vf_atomic_add64(&a->counts->lost, (uint32_t)both);
}
VF_KERNEL(make_events, vf_event_args, VF_HEAVY)
