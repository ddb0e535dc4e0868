/* Turns the deaths and births of droplets that share sites into merges and splits. */
#include "lineage.h"
#include "tracker.h"

static bool on_any_rank(vf_tracker *t, bool mine)
{
    const bool *all = vf_gather(&t->ranks, &mine, sizeof mine);
    return all && memchr(all, true, (size_t)t->ranks.size);
}

/* The arguments with Past, or else Now, as `own`. */
static vf_lineage_args face(vf_tracker *t, bool past)
{
    vf_state *own = past ? t->past : t->now, *other = past ? t->now : t->past;
    return (vf_lineage_args){.own = vf_droplets_of(own),
                             .other = vf_droplets_of(other),
                             .own_is_past = past,
                             .own_sites = vf_sites_of(t, &own->field),
                             .other_sites = vf_sites_of(t, &other->field),
                             .counts = t->now->counts,
                             .most_overlap = t->track.most_overlap[past].data,
                             .hubs = t->track.hubs[past].data,
                             .own_families = t->track.families[past].data,
                             .other_families = t->track.families[!past].data};
}

/* A rank's slab may hold sites of droplets that others own. */
static void fetch_fates_of_owners(vf_tracker *t, vf_state *state)
{
    const vf_sites sites = vf_sites_of(t, &state->field);
    const vf_mentions owners = VF_LINK_MENTIONS(sites.owners, sites.strands.bound);
    vf_plan_ghosts(&t->router, state->ends, &owners, 1, &state->ghosts);
    vf_fetch(&t->router, &state->ghosts, &state->buffers.fates, sizeof(vf_fate));
}

/* Takes the runs of the unmatched droplets to the ranks on whose slabs they drift. */
static vf_range drift_runs(vf_tracker *t, vf_state *own, vf_lineage_args *a)
{
    vf_device *device = t->device;
    vf_track_buffers *b = &t->track;
    const vf_range strands = a->own_sites.strands;
    vf_fetch(&t->router, &own->ghosts, &b->drifts[a->own_is_past], sizeof(vf_drift));
    a->drifts = b->drifts[a->own_is_past].data;
    a->runs_before = VF_RESERVE(device, &b->runs_before, uint32_t, strands.bound);
    vf_count_drifted_runs(device, a, strands);
    const int64_t count = vf_scan_total(device, a->runs_before, strands);
    a->runs = VF_RESERVE(device, &b->runs, vf_drifted_run, count);
    vf_list_drifted_runs(device, a, strands);
    if (!vf_is_split(t))
        return vf_up_to(count);
    vf_plan_by_key(&t->router, a->runs, sizeof *a->runs, count, t->layer_ends, &t->route);
    a->runs = vf_send(&t->router, &t->route, a->runs, sizeof *a->runs, &b->runs);
    return vf_up_to(t->route.received);
}

/* Finds the droplet that each unmatched one of a frame overlaps most. False if none overlaps any.
 */
static bool find_most_overlap(vf_tracker *t, bool past, bool with_drifts)
{
    vf_device *device = t->device;
    vf_state *own = past ? t->past : t->now;
    fetch_fates_of_owners(t, own);
    vf_lineage_args a = face(t, past);
    const vf_range pieces = with_drifts ? drift_runs(t, own, &a) : a.own_sites.strands;
    if (!device->recording)
        vf_clear_tally(&t->tallies, VF_OVERLAPS);
    do {
        a.room = t->tallies.room[VF_OVERLAPS];
        a.letters = VF_RESERVE(device, &t->track.letters, vf_letter, a.room);
        (with_drifts ? vf_list_drifted_overlaps : vf_list_overlaps)(device, &a, pieces);
    } while (vf_outgrew(&t->tallies, VF_OVERLAPS));
    if (device->recording)
        return false;
    const vf_range overlaps = vf_deliver(t, own, &a.letters, vf_settle(&t->tallies, VF_OVERLAPS));
    a.most_overlap = VF_RESERVE(device, &t->track.most_overlap[past], uint64_t, own->own.bound);
    vf_fill(device, a.most_overlap, 0, (size_t)own->own.bound * sizeof *a.most_overlap);
    a.sort = vf_plan_sort(device, &t->sorter, overlaps.bound, 32 + vf_bits_for(own->own.bound));
    vf_key_overlaps(device, &a, overlaps);
    vf_sort(device, &a.sort);
    a.pair_sites = a.sort.keys; /* which are done with */
    vf_fill(device, a.pair_sites, 0, (size_t)overlaps.bound * sizeof *a.pair_sites);
    vf_sum_overlaps(device, &a, overlaps);
    return overlaps.bound > 0;
}

static void find_hubs(vf_tracker *t, bool past)
{
    vf_device *device = t->device;
    const vf_state *own = past ? t->past : t->now, *other = past ? t->now : t->past;
    vf_lineage_args a = face(t, past);
    a.hubs = VF_RESERVE(device, &t->track.hubs[past], uint32_t, own->own.bound);
    a.letters = VF_RESERVE(device, &t->track.letters, vf_letter, own->own.bound);
    a.other_families = VF_RESERVE(device, &t->track.families[!past], vf_family, other->own.bound);
    vf_fill(device, a.other_families, 0, (size_t)other->own.bound * sizeof(vf_family));
    vf_write_to_hubs(device, &a, own->own);
    const vf_range delivered = vf_deliver(t, other, &a.letters, own->own);
    vf_gather_families(device, &a, delivered);
    vf_judge_families(device, &a, delivered);
    a.letters = vf_reply(t, a.letters);
    vf_keep_hubs(device, &a, own->own);
}

bool vf_trace_lineage(vf_tracker *t, bool with_drifts)
{
    if (t->of_points || !on_any_rank(t, vf_settle(&t->tallies, VF_LONE).bound > 0))
        return false;
    const bool of_past = find_most_overlap(t, true, with_drifts);
    const bool of_now = find_most_overlap(t, false, with_drifts);
    t->has_kin = on_any_rank(t, of_past || of_now);
    if (!t->has_kin)
        return true;
    find_hubs(t, true);
    find_hubs(t, false);
    for (int past = 0; past < 2; past++) {
        const vf_lineage_args a = face(t, past);
        vf_end_tracks_of_kin(t->device, &a, past ? t->past->own : t->now->own);
    }
    return true;
}
