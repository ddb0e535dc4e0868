/* Deals points out to the ranks whose slabs they lie in or near. */
#include "slabs.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t droplets;
    double band; /* for vf_plan_slabs, which so needs no gather of its own */
} rank_note;

void vf_number_droplets(vf_tracker *t)
{
    vf_state *now = t->now;
    const rank_note mine = {now->own.bound, t->band};
    const rank_note *all = vf_gather(&t->ranks, &mine, sizeof mine);
    now->first = now->total = 0;
    for (int r = 0; r < t->ranks.size; r++) {
        now->first = r == t->ranks.rank ? now->total : now->first;
        now->total += all ? all[r].droplets : 0;
        now->slabs[r].band = all ? all[r].band : 0;
        now->ends[r] = (uint64_t)now->total;
    }
    if (now->total > INT32_MAX)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "the frame has %" PRId64 " droplets; the limit is 2^31 - 1", now->total);
    if (!t->device->recording)
        t->expected = now->total;
}

typedef struct {
    uint64_t key;
    double weight;
} sample;

static int by_key(const void *first, const void *second)
{
    const sample *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

void vf_split_evenly(vf_tracker *t, const vf_sort_job *sorted, uint64_t *splitters)
{
    enum { FEWEST = 256, MOST = 4096 };
    const int ranks = t->ranks.size;
    const int64_t taken = VF_MIN(sorted->count, VF_MIN(VF_MAX(FEWEST, 16LL * ranks), MOST));
    const vf_route_args args = {.sort = *sorted,
                                .keys = VF_RESERVE(t->device, &t->buffers.keys, uint64_t, taken),
                                .room = (uint32_t)taken};
    vf_sample_keys(t->device, &args, vf_up_to(taken));
    uint64_t keys[MOST];
    sample mine[MOST];
    vf_download(t->device, keys, args.keys, (size_t)taken * sizeof *keys);
    for (int64_t i = 0; i < taken; i++)
        mine[i] = (sample){keys[i], (double)sorted->count / (double)taken};

    const int64_t count = vf_gather_lists(&t->ranks, mine, taken, sizeof *mine, &t->host.gathered);
    sample *all = t->host.gathered.data;
    double total = 0, before = 0;
    if (count > 0)
        qsort(all, (size_t)count, sizeof *all, by_key);
    for (int64_t i = 0; i < count; i++)
        total += all[i].weight;
    for (int64_t r = 0, i = 0; r < ranks; r++) {
        for (; i < count - 1 && before < total * (double)(r + 1) / ranks; i++)
            before += all[i].weight;
        splitters[r] = count > 0 ? all[i].key : vf_ordered_bits(0);
    }
}

static vf_route_args heights_of(const vf_tracker *t, const vf_state *state)
{
    const double *centres = state->buffers.centres.data;
    const int last = t->config.dim - 1;
    return (vf_route_args){.source = centres ? (const char *)(centres + last) : NULL,
                           .stride = (size_t)t->config.dim * sizeof(double),
                           .ranks = t->ranks.size,
                           .period = state->search.space.cell[last][last],
                           .directory = {.first = (uint32_t)state->first}};
}

/* Points get slabs of equal count. The slabs of a field are those that the ranks read. */
static void find_slab_ends(vf_tracker *t, double *ends)
{
    const int ranks = t->ranks.size;
    uint64_t splitters[ranks];
    memset(splitters, 0, sizeof splitters);
    if (t->of_points) {
        vf_route_args args = heights_of(t, t->now);
        args.sort = vf_plan_sort(t->device, &t->sorter, t->now->own.bound, 64);
        vf_key_by_height(t->device, &args, t->now->own);
        vf_sort(t->device, &args.sort);
        vf_split_evenly(t, &args.sort, splitters);
    }
    for (int r = 0; r < ranks; r++)
        ends[r] = t->of_points ? vf_from_ordered_bits(splitters[r]) : (double)t->layer_ends[r];
}

/* Returns whether the band has changed. One that goes round the box has no bound. */
static bool set_band(const vf_tracker *t, vf_state *state, int rank, double band)
{
    vf_slab *slab = &state->slabs[rank];
    const int last = t->config.dim - 1;
    const double period = state->search.space.cell[last][last], before = slab->band;
    slab->band = period > 0 && slab->high - slab->low + 2 * band >= period ? INFINITY : band;
    if (rank == t->ranks.rank)
        state->search.slab = *slab;
    return slab->band != before;
}

/* The mean distance between droplets, in units of the last axis. */
static double layer_spacing(const vf_tracker *t, const vf_state *state)
{
    return vf_mean_spacing(state, state->total) *
           state->search.space.per_spacing[t->config.dim - 1];
}

/* The most slabs that a band can reach across, with room for rounding. */
static int span_of_bands(const vf_slab *slabs, int ranks)
{
    double widest = 0, thinnest = INFINITY;
    for (int r = 0; r < ranks; r++) {
        widest = fmax(widest, slabs[r].band);
        thinnest = fmin(thinnest, slabs[r].high - slabs[r].low);
    }
    widest += 0x1p-36 * (fabs(slabs->floor) + fabs(slabs->ceiling));
    return widest < thinnest * (ranks - 1) ? (int)(widest / thinnest) + 1 : ranks;
}

static void hold_points(vf_tracker *t, vf_state *state)
{
    vf_device *device = t->device;
    state->held = state->own;
    state->search.points = state->buffers.centres.data;
    if (!vf_is_split(t))
        return;
    const int64_t count = state->own.bound;
    vf_route *route = &state->spread;
    vf_route_args args = heights_of(t, state);
    args.slabs = vf_upload(device, &t->buffers.slabs, state->slabs,
                           (size_t)t->ranks.size * sizeof *state->slabs);
    args.span = span_of_bands(state->slabs, t->ranks.size);
    args.numbers = VF_RESERVE(device, &route->picks, uint32_t, count);
    vf_count_copies(device, &args, state->own);
    args.sort = vf_addresses(&t->router, vf_scan_total(device, args.numbers, state->own));
    vf_address_copies(device, &args, state->own);
    vf_plan_route(&t->router, &args.sort, route);
    vf_pick_copies(device, &args, vf_up_to(route->sent));
    route->items = count;

    args.keys = VF_RESERVE(device, &t->buffers.keys, uint64_t, count);
    vf_number_points(device, &args, state->own);
    vf_defer_swaps(&t->ranks);
    vf_send(&t->router, route, args.keys, sizeof *args.keys, &state->buffers.held_indices);
    vf_send(&t->router, route, state->buffers.centres.data, args.stride,
            &state->buffers.held_points);
    vf_finish_swaps(&t->ranks);
    state->search.points = state->buffers.held_points.data;
    state->held = vf_up_to(route->received);
}

void vf_deal_points(vf_tracker *t, vf_state *state)
{
    hold_points(t, state);
    vf_build_bins(t, state);
}

/* A frame that failed may have stopped halfway through widening Past's bands. */
static void deal_past_again(vf_tracker *t)
{
    for (int r = 0; r < t->ranks.size; r++)
        set_band(t, t->past, r, 0);
    vf_deal_points(t, t->past);
}

void vf_plan_slabs(vf_tracker *t)
{
    if (!vf_is_split(t))
        return;
    if (t->frames > 0 && !t->has_results)
        deal_past_again(t);
    vf_state *now = t->now;
    const vf_space *space = &now->search.space;
    const int ranks = t->ranks.size, last = space->dim - 1;
    const double period = space->cell[last][last];
    const double low = period > 0 ? space->low[last] : now->low[last];
    const double high = period > 0 ? space->high[last] : nextafter(now->high[last], INFINITY);
    double ends[ranks];
    find_slab_ends(t, ends);
    for (int r = 0; r < ranks; r++) {
        vf_slab *slab = &now->slabs[r];
        const double guess = t->has_results ? slab->band : 3 * layer_spacing(t, now);
        *slab = (vf_slab){.low = r > 0 ? slab[-1].high : low,
                          .high = r < ranks - 1 ? fmax(low, fmin(ends[r], high)) : high,
                          .floor = low - period,
                          .ceiling = high + period,
                          .split = true};
        set_band(t, now, r, slab->low < slab->high ? guess : 0);
    }
}

void vf_forget_reach(vf_tracker *t)
{
    if (vf_is_split(t))
        vf_fill(t->device, &t->now->counts->reach, 0, sizeof t->now->counts->reach);
}

double vf_band_needed(vf_tracker *t, const vf_state *state, double *reach)
{
    uint64_t bits;
    vf_download(t->device, &bits, &t->now->counts->reach, sizeof bits);
    *reach = bits ? vf_from_ordered_bits(bits) : 0;
    /* A cell that lacks its neighbours reaches much too far, so the band grows in steps. */
    const double band = state->search.slab.band;
    return *reach > band ? fmin(*reach, fmax(3 * band, 3 * layer_spacing(t, state))) : band;
}

bool vf_hold_with_bands(vf_tracker *t, const double bands[2])
{
    const double *all = vf_gather(&t->ranks, bands, 2 * sizeof *bands);
    bool changed[2] = {false, false};
    for (int i = 0; all && i < 2 * t->ranks.size; i++)
        changed[i % 2] |= all[i] >= 0 && set_band(t, &t->states[i % 2], i / 2, all[i]);
    for (int s = 0; s < 2; s++)
        if (changed[s])
            vf_deal_points(t, &t->states[s]);
    return changed[0] || changed[1];
}

bool vf_widen_bands(vf_tracker *t, vf_state *state, double *reach)
{
    *reach = 0;
    if (!vf_is_split(t))
        return false;
    double bands[2] = {-1, -1};
    bands[state - t->states] = vf_band_needed(t, state, reach);
    return vf_hold_with_bands(t, bands);
}
