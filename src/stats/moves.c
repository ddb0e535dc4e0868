/* Pairs the droplets of two frames by their tracks, and adds up their moves. */
#include "stats/moves.h"

#include <string.h>

vf_status vfs_read_moves(vfs_cursor *cursor, vfs_moves *moves)
{
    vf_stats_job *job = cursor->job;
    const int64_t past = cursor->past.rows[VFS_DROPLETS], count = cursor->now.rows[VFS_DROPLETS];
    const int64_t *tracks = vfs_values_with_past(cursor, "track", VF_INT64);
    const uint8_t *cut = vfs_values_with_past(cursor, "cut", VF_UINT8);
    moves->places = vfs_places_with_past(cursor);
    moves->cursor = cursor;
    moves->count = count;
    TRY(job->status);
    TRY(VFS_ROOM(job, moves->before, count));
    const bool in_order =
        past == count && memcmp(tracks - past, tracks, count * sizeof *tracks) == 0;
    if (!in_order)
        TRY(vfs_lookup_tracks(job, &moves->past_tracks, tracks - past, past));
    for (int64_t row = 0; row < count; row++) {
        const int32_t before =
            in_order ? (int32_t)row : vfs_lookup_find(&moves->past_tracks, (uint64_t)tracks[row]);
        moves->before[row] = before < 0 || cut[row] || cut[before - past] ? -1 : before;
    }
    return VF_OK;
}

static void extend_path(const vfs_moves *moves, int64_t droplet, const vfs_drift *drift,
                        const vfs_path_places *places, int32_t path)
{
    const int dim = moves->places.dim == 3 ? 3 : 2;
    double from[3], move[3], to[3], offset[3] = {0};
    vfs_move_of(moves, droplet, from, move);
    vfs_place(&moves->places, droplet, to);
    for (int k = 0; drift->any && k < dim; k++)
        offset[k] = places->offset[k][path];
    vfs_add_drift(drift, 1, offset, move);
    for (int k = 0; k < dim; k++) {
        places->at[k][path] += move[k];
        places->offset[k][path] = places->at[k][path] - to[k];
    }
}

static void start_path(const vfs_cursor *cursor, vfs_paths *paths, int64_t droplet)
{
    const int32_t path = paths->of_droplet[droplet] =
        paths->unused_count > 0 ? paths->unused[--paths->unused_count] : (int32_t)paths->count++;
    double at[3];
    vfs_place(&paths->moves.places, droplet, at);
    paths->since[path] = (double)cursor->now.frame;
    for (int k = 0; k < 3 && k < cursor->job->dim; k++) {
        paths->places.at[k][path] = at[k];
        paths->places.offset[k][path] = 0;
    }
}

static vf_status make_room(vf_stats_job *job, vfs_path_places *places, int64_t count)
{
    for (int k = 0; k < 3 && k < job->dim; k++) {
        TRY(VFS_ROOM(job, places->at[k], count));
        TRY(VFS_ROOM(job, places->offset[k], count));
    }
    return VF_OK;
}

/* Hands each path of Past on to its droplet of Now, or ends it. */
static vf_status hand_on(vfs_cursor *cursor, vfs_paths *paths)
{
    const vfs_moves *moves = &paths->moves;
    const vfs_drift drift = vfs_drift_between(&cursor->past.box, &cursor->now.box);
    for (int64_t row = 0; row < moves->count; row++)
        if (moves->before[row] >= 0) {
            const int32_t path = paths->of_droplet[row] = paths->of_past[moves->before[row]];
            if (path < 0)
                return vfs_fail_damaged(cursor, VFS_DROPLETS); /* a track is there twice */
            paths->of_past[moves->before[row]] = -1;
            extend_path(moves, row, &drift, &paths->places, path);
        }
    TRY(VFS_ROOM(cursor->job, paths->unused, paths->count));
    for (int64_t row = 0; row < cursor->past.rows[VFS_DROPLETS]; row++)
        if (paths->of_past[row] >= 0) {
            paths->since[paths->of_past[row]] = INFINITY;
            paths->unused[paths->unused_count++] = paths->of_past[row];
        }
    return VF_OK;
}

vf_status vfs_follow_paths(vfs_cursor *cursor, vfs_paths *paths)
{
    vf_stats_job *job = cursor->job;
    const vfs_moves *moves = &paths->moves;
    int32_t *spare = paths->of_past;
    paths->of_past = paths->of_droplet;
    paths->of_droplet = spare;
    const uint8_t *cut = vfs_values_with_past(cursor, "cut", VF_UINT8);
    TRY(vfs_read_moves(cursor, &paths->moves));
    TRY(VFS_ROOM(job, paths->of_droplet, moves->count));
    TRY(VFS_ROOM(job, paths->since, moves->count));
    TRY(make_room(job, &paths->places, moves->count));
    memset(paths->of_droplet, -1, moves->count * sizeof *paths->of_droplet);
    if (paths->of_past)
        TRY(hand_on(cursor, paths));
    for (int64_t row = 0; row < moves->count; row++)
        if (!cut[row] && paths->of_droplet[row] < 0)
            start_path(cursor, paths, row);
    return VF_OK;
}

vf_status vfs_set_origin(const vfs_cursor *cursor, const vfs_paths *paths, vfs_origin *origin)
{
    TRY(make_room(cursor->job, &origin->places, paths->count));
    for (int k = 0; k < 3 && k < cursor->job->dim; k++) {
        memcpy(origin->places.at[k], paths->places.at[k], paths->count * sizeof(double));
        memcpy(origin->places.offset[k], paths->places.offset[k], paths->count * sizeof(double));
    }
    origin->count = paths->count;
    origin->moment = cursor->now;
    return VF_OK;
}

vf_status vfs_find_starts(const vfs_cursor *cursor, vfs_paths *paths, const vfs_origin *origin,
                          const double *starts[3])
{
    const vfs_drift drift = vfs_drift_between(&origin->moment.box, &cursor->now.box);
    for (int k = 0; k < 3; k++) {
        starts[k] = origin->places.at[k];
        for (int j = k; j < 3; j++) {
            const double factor = drift.per_offset[j][k], *before = starts[k];
            if (factor == 0 || !origin->places.offset[j])
                continue;
            TRY(VFS_ROOM(cursor->job, paths->drifted[k], origin->count));
            for (int64_t path = 0; path < origin->count; path++)
                paths->drifted[k][path] = before[path] + factor * origin->places.offset[j][path];
            starts[k] = paths->drifted[k];
        }
    }
    return VF_OK;
}
