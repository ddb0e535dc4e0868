/* Builds the stars of the points that a rank holds, pass by pass. */
#include "laguerre/laguerre.h"

static void reserve_rows(vf_tracker *t, vf_star_args *a, int64_t count)
{
    /* Random points spill about half of this. */
    const int64_t spill_each = t->config.dim == 2 ? 1 : t->as_simplices ? 14 : 4;
    uint32_t *room = &t->tallies.room[VF_SPILLED];
    if (!t->device->recording)
        *room = (uint32_t)VF_MAX(*room, VF_MIN(spill_each * count, INT32_MAX));
    a->stride = t->config.dim == 2 ? 8 : 20;
    a->spill = (size_t)count * a->stride;
    a->spill_room = *room;
    a->rows = VF_RESERVE(t->device, &t->buffers.rows, uint64_t, a->spill + *room);
    if (t->config.measure_cells)
        a->areas = VF_RESERVE(t->device, &t->buffers.row_areas, double, a->spill + *room);
}

static void wrap_stars(vf_tracker *t, vf_star_args *a)
{
    vf_device *device = t->device;
    const int64_t count = (a->held = t->now->held).bound, warp = device->team_size;
    const int lanes = device->is_gpu ? VF_WRAP_LANES(t->config.dim) : 1;
    /* Few cells are better spread over all the warps. */
    a->turns = (int)VF_MIN(1 + count * lanes / (4 * warp * device->teams), lanes);
    a->unwrapped = VF_RESERVE(device, &t->buffers.places, uint32_t, count);
    /* Points come in no order of place, and only bytes can be scattered within the cache. */
    if (t->of_points && lanes == 1 && VF_WANTS_ONLY_LINKS(a)) {
        a->short_lengths = VF_RESERVE(device, &t->buffers.short_lengths, uint8_t, count);
        vf_fill(device, a->short_lengths, 0, (size_t)count);
    }
    const int pack = device->is_gpu ? 1 : VF_WRAP_PACK(t->config.dim);
    const int64_t per_warp = warp / lanes * a->turns * pack;
    const int64_t warps = (count + per_warp - 1) / per_warp;
    (t->config.dim == 2 ? vf_wrap_stars2 : vf_wrap_stars3)(device, a, vf_up_to(warps * warp));
    if (a->short_lengths)
        vf_lengthen_stars(device, a, a->held);
}

static void run_first_pass(vf_tracker *t, vf_star_args *a)
{
    const vf_range held = t->now->held;
    if (vf_is_weighted(t)) {
        (t->config.dim == 2 ? vf_weighted_stars_by_bins2 : vf_weighted_stars_by_bins3)(t->device, a,
                                                                                       held);
        return;
    }
    wrap_stars(t, a);
    const vf_range left = vf_settle(&t->tallies, VF_UNWRAPPED);
    (t->config.dim == 2 ? vf_stars_by_bins2 : vf_stars_by_bins3)(t->device, a, left);
}

vf_star_args vf_build_stars(vf_tracker *t, vf_graph *graph)
{
    vf_device *device = t->device;
    const vf_range held = t->now->held;
    vf_star_args a = {.search = t->now->search,
                      .mask = vf_hold_mask(t),
                      .counts = t->now->counts,
                      .as_simplices = t->as_simplices,
                      .keeps_hidden_faces = t->config.neighbours == VF_NEIGHBOURS_DIGITAL,
                      .lengths = VF_RESERVE(device, &graph->offsets, uint32_t, held.bound),
                      .stars = VF_RESERVE(device, &graph->stars, vf_star, held.bound),
                      .indices = t->now->buffers.held_indices.data};
    if (vf_is_weighted(t))
        a.radii = vf_hold_radii(t);
    if (t->config.measure_cells)
        a.volumes = VF_RESERVE(device, &graph->volumes, double, held.bound);
    do {
        if (!device->recording) {
            static const vf_tally lists[] = {VF_SPILLED, VF_UNWRAPPED, VF_HARD_STARS, VF_TREE_STARS,
                                             VF_EXACT_STARS};
            for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
                vf_clear_tally(&t->tallies, lists[i]);
        }
        reserve_rows(t, &a, held.bound);
        run_first_pass(t, &a);
        const vf_range hard = vf_settle(&t->tallies, VF_HARD_STARS);
        if (hard.bound > 0)
            vf_finish_hard_stars(t, &a, hard);
    } while (vf_outgrew(&t->tallies, VF_SPILLED));
    return a;
}
