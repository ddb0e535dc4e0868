/* Reads a frame's changes and events, with their places and tracks. */
#include "stats/changes.h"

#include <string.h>

/* Lists the tracks that are cut in Past or Now. Most runs have none, and then no track is read. */
static vf_status find_cut_tracks(vfs_cursor *cursor, vfs_lookup *cut_tracks)
{
    const int64_t past = cursor->past.rows[VFS_DROPLETS], now = cursor->now.rows[VFS_DROPLETS];
    cut_tracks->count = 0;
    if (!cursor->job->has_edges)
        return VF_OK;
    const uint8_t *cut = vfs_values_with_past(cursor, "cut", VF_UINT8);
    TRY(cursor->job->status);
    if (!memchr(cut - past, 1, past + now))
        return VF_OK;
    const int64_t *tracks = vfs_values_with_past(cursor, "track", VF_INT64);
    TRY(cursor->job->status);
    int64_t count = 0;
    for (int64_t row = -past; row < now; row++)
        count += cut[row] != 0;
    TRY(vfs_lookup_reset(cursor->job, cut_tracks, count));
    for (int64_t row = -past; row < now; row++)
        if (cut[row])
            vfs_lookup_add(cut_tracks, (uint64_t)tracks[row]);
    return VF_OK;
}

static bool is_cut(const vfs_changes *changes, int64_t track)
{
    return changes->cut_tracks.count > 0 &&
           vfs_lookup_find(&changes->cut_tracks, (uint64_t)track) >= 0;
}

static void place_change(const vfs_pairs *pairs, int64_t row, vfs_change *change)
{
    change->droplets[0] = pairs->a[row];
    change->droplets[1] = pairs->b[row];
    if (!pairs->places.along[0])
        return;
    vfs_pair_way(pairs, row, change->way);
    vfs_place(&pairs->places, pairs->a[row], change->at);
    vfs_add_scaled(change->at, 0.5, change->way);
    vfs_wrap_upright(pairs->box, change->at);
}

static vf_status list_changes(vfs_cursor *cursor, vfs_changes *changes)
{
    vfs_pairs pairs;
    TRY(vfs_read_pairs(cursor, VFS_CHANGES, &pairs));
    const bool with_tracks = changes->with_tracks || changes->cut_tracks.count > 0;
    const int64_t *tracks =
        with_tracks ? vfs_values(cursor, VFS_DROPLETS, "track", VF_INT64) : NULL;
    const int64_t *event = vfs_values(cursor, VFS_CHANGES, "event", VF_INT64);
    const uint8_t *sense = vfs_values(cursor, VFS_CHANGES, "change", VF_UINT8);
    const int64_t *events = vfs_values(cursor, VFS_EVENTS, "event", VF_INT64);
    const uint8_t *kinds = vfs_values(cursor, VFS_EVENTS, "kind", VF_UINT8);
    TRY(cursor->job->status);
    TRY(VFS_ROOM(cursor->job, changes->list, pairs.count));
    for (int64_t row = 0; row < pairs.count; row++) {
        const uint64_t place = (uint64_t)event[row] - (uint64_t)events[0];
        if (place >= (uint64_t)cursor->now.rows[VFS_EVENTS] || kinds[place] >= VF_EVENT_KINDS)
            return vfs_fail_damaged(cursor, VFS_CHANGES);
        vfs_change *change = &changes->list[row];
        *change = (vfs_change){.frame = cursor->now.frame,
                               .time = cursor->now.time,
                               .event = event[row],
                               .kind = kinds[place],
                               .gained = sense[row] == VF_GAINED};
        place_change(&pairs, row, change);
        if (!tracks)
            continue;
        change->tracks[0] = vf_least(tracks[pairs.a[row]], tracks[pairs.b[row]]);
        change->tracks[1] = vf_most(tracks[pairs.a[row]], tracks[pairs.b[row]]);
        change->cut = is_cut(changes, change->tracks[0]) || is_cut(changes, change->tracks[1]);
        changes->cut_events[place] |= change->cut;
    }
    changes->count = pairs.count;
    for (int64_t row = 0; row < pairs.count; row++)
        changes->list[row].event_cut = changes->cut_events[event[row] - events[0]];
    return VF_OK;
}

static vf_status prepare(vfs_cursor *cursor, vfs_changes *changes)
{
    const int64_t events = cursor->now.rows[VFS_EVENTS];
    TRY(VFS_ROOM(cursor->job, changes->cut_events, events));
    memset(changes->cut_events, 0, events * sizeof *changes->cut_events);
    return find_cut_tracks(cursor, &changes->cut_tracks);
}

vf_status vfs_read_changes(vfs_cursor *cursor, vfs_changes *changes)
{
    changes->count = 0;
    if (cursor->now.rows[VFS_EVENTS] == 0)
        return VF_OK;
    TRY(prepare(cursor, changes));
    return list_changes(cursor, changes);
}

vf_status vfs_read_events(vfs_cursor *cursor, vfs_changes *changes)
{
    changes->count = 0;
    if (cursor->now.rows[VFS_EVENTS] == 0)
        return VF_OK;
    TRY(prepare(cursor, changes));
    if (changes->cut_tracks.count > 0)
        TRY(list_changes(cursor, changes));
    const vfs_places places = vfs_places_of(cursor, VFS_EVENTS);
    const int64_t *events = vfs_values(cursor, VFS_EVENTS, "event", VF_INT64);
    const int64_t *tracks = vfs_values(cursor, VFS_EVENTS, "track", VF_INT64);
    const uint8_t *kinds = vfs_values(cursor, VFS_EVENTS, "kind", VF_UINT8);
    TRY(cursor->job->status);
    changes->count = cursor->now.rows[VFS_EVENTS];
    TRY(VFS_ROOM(cursor->job, changes->list, changes->count));
    for (int64_t row = 0; row < changes->count; row++) {
        if (kinds[row] >= VF_EVENT_KINDS)
            return vfs_fail_damaged(cursor, VFS_EVENTS);
        vfs_change *event = &changes->list[row];
        *event = (vfs_change){.frame = cursor->now.frame,
                              .time = cursor->now.time,
                              .event = events[row],
                              .kind = kinds[row],
                              .cut = changes->cut_events[row] || is_cut(changes, tracks[row])};
        if (places.along[0])
            vfs_place(&places, row, event->at);
        vfs_wrap_upright(&cursor->now.box, event->at);
    }
    return VF_OK;
}
