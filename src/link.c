/* From centres to the graph of Voronoi neighbours. */
#include "laguerre/laguerre.h"
#include "side.h"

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

static void run_first_pass(vf_tracker *t, vf_star_args *a)
{
    const vf_range held = t->now->held;
    if (vf_is_weighted(t)) {
        (t->config.dim == 2 ? vf_weighted_stars_by_bins2 : vf_weighted_stars_by_bins3)(t->device, a,
                                                                                       held);
        return;
    }
    a->unwrapped = VF_RESERVE(t->device, &t->buffers.places, uint32_t, held.bound);
    (t->config.dim == 2 ? vf_wrap_stars2 : vf_wrap_stars3)(t->device, a, held);
    const vf_range left = vf_settle(&t->tallies, VF_UNWRAPPED);
    (t->config.dim == 2 ? vf_stars_by_bins2 : vf_stars_by_bins3)(t->device, a, left);
}

/* The stars of the points that this rank holds. */
static vf_star_args build_stars(vf_tracker *t, vf_graph *graph)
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

static void return_to_owners(vf_tracker *t)
{
    vf_router *router = &t->router;
    const vf_route *route = &t->now->spread;
    vf_graph *held = &t->held_graph, *own = &t->now->graph;
    vf_buffer *stars = &t->buffers.rows; /* free, now that the rows are packed */
    vf_defer_swaps(&t->ranks);
    vf_append_answers(router, route, held->stars.data, sizeof(vf_star), stars, 0);
    vf_answer_rows(router, route, (vf_rows){&held->offsets, &held->links, sizeof(uint64_t)},
                   (vf_rows){&own->offsets, &own->links, sizeof(uint64_t)});
    vf_pick_items(t->device, stars->data, sizeof(vf_star), route->picks.data, route->items,
                  &own->stars);
    if (t->config.measure_cells) {
        vf_answer(router, route, held->volumes.data, sizeof(double), &own->volumes);
        vf_answer_rows(router, route, (vf_rows){&held->offsets, &held->areas, sizeof(double)},
                       (vf_rows){&own->offsets, &own->areas, sizeof(double)});
    }
    if (t->device->status == VF_OK)
        vf_copy(t->device, &t->now->counts->tally[VF_LINK_ENDS],
                (const uint32_t *)own->offsets.data + route->items, sizeof(uint32_t));
    t->now->link_ends = vf_settle(&t->tallies, VF_LINK_ENDS);
}

void vf_build_cells(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    vf_graph *graph = vf_is_split(t) ? &t->held_graph : &now->graph;
    vf_star_args a;
    double reach;
    if (vf_is_weighted(t))
        vf_find_radii(t);
    vf_plan_slabs(t);
    do {
        vf_hold_points(t, now);
        vf_build_bins(t, now);
        vf_branch(device); /* the bins are all that first choices need */
        vf_forget_reach(t);
        a = build_stars(t, graph);
    } while (vf_widen_bands(t, now, &reach));
    /* One band that is too narrow makes every rank link again, so bands shrink slowly. */
    const double band = now->search.slab.band;
    t->band = fmax(1.5 * reach, isfinite(band) ? 0.95 * band : 0);

    now->link_ends = vf_scan_into(&t->tallies, a.lengths, now->held, VF_LINK_ENDS);
    a.links = VF_RESERVE(device, &graph->links, uint64_t, now->link_ends.bound);
    if (t->config.measure_cells)
        a.link_areas = VF_RESERVE(device, &graph->areas, double, now->link_ends.bound);
    vf_pack_rows(device, &a, now->held);
    if (vf_is_split(t))
        return_to_owners(t);
}
