/* From centres to the graph of Voronoi neighbours. */
#include "laguerre/laguerre.h"
#include "side.h"

static void return_to_owners(vf_tracker *t)
{
    vf_router *router = &t->router;
    const vf_route *route = &t->now->spread;
    vf_graph *held = &t->held_graph, *own = &t->now->graph;
    vf_defer_swaps(&t->ranks);
    vf_answer(router, route, held->stars.data, sizeof(vf_star), &own->stars);
    if (t->config.measure_cells)
        vf_answer(router, route, held->volumes.data, sizeof(double), &own->volumes);
    vf_answer_rows(router, route, (vf_rows){&held->offsets, &held->links, sizeof(uint64_t)},
                   (vf_rows){&own->offsets, &own->links, sizeof(uint64_t)});
    if (t->config.measure_cells)
        vf_answer_rows(router, route, (vf_rows){&held->offsets, &held->areas, sizeof(double)},
                       (vf_rows){&own->offsets, &own->areas, sizeof(double)});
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
    vf_deal_points(t, now);
    vf_branch(device); /* the bins are all that first choices need */
    do {
        vf_forget_reach(t);
        a = vf_build_stars(t, graph);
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
