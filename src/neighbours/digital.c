/* The digital rule: links between the colours of a lattice Voronoi diagram. */
#include "neighbours/digital.h"
#include "stages.h"

static int64_t rows_here(const vf_tracker *t)
{
    return t->now->own.bound + t->now->ghosts.directory.ghost_count;
}

/* Fetches the cells of the points that this rank holds, and of the far ends of `link_ends` links.
 * Returns the link ends that it then has. */
static int64_t fetch_cells(vf_tracker *t, int64_t link_ends)
{
    vf_state *now = t->now;
    vf_graph *graph = &now->graph;
    const vf_mentions wanted[] = {
        {now->buffers.held_indices.data, 0, sizeof(uint64_t), now->held.bound},
        VF_LINK_MENTIONS(graph->links.data, link_ends)};
    vf_plan_ghosts(&t->router, now->ends, wanted, 2, &now->ghosts);
    if (!vf_is_split(t))
        return now->link_ends.bound;
    vf_fetch(&t->router, &now->ghosts, &now->buffers.centres, 2 * sizeof(double));
    vf_fetch_rows(&t->router, &now->ghosts,
                  (vf_rows){&graph->offsets, &graph->links, sizeof(uint64_t)});
    return vf_read_end(t->device, graph->offsets.data, rows_here(t));
}

static vf_digital_args describe_lattice(vf_tracker *t)
{
    const vf_state *now = t->now;
    const vf_space *space = &now->search.space;
    const vf_tiling tiling = vf_sites_of(t, &now->field).tiling;
    /* Ample for the rounding of images that are up to VF_MAX_SHIFT periods off. */
    const double error = 0x1p-37;
    return (vf_digital_args){.space = *space,
                             .mask = vf_hold_mask(t),
                             .error = {error * (double)t->config.size[0],
                                       error * (double)t->config.size[1] * space->spacing[1]},
                             .tiling = tiling,
                             .rest_of_tilt = space->cell[1][0] - (double)tiling.xy,
                             .lacking = VF_RESERVE(t->device, &t->rule.buffers.alarm, uint32_t, 0),
                             .slab = now->search.slab,
                             .indices = now->buffers.held_indices.data,
                             .stars = (vf_is_split(t) ? t->held_graph : now->graph).stars.data};
}

static void trace_cells(vf_tracker *t, vf_digital_args *a, int64_t link_ends)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    a->directory = now->ghosts.directory;
    a->centres = now->buffers.centres.data;
    a->offsets = now->graph.offsets.data;
    a->links = now->graph.links.data;
    a->ways = VF_RESERVE(device, &t->rule.buffers.ways, vf_way, link_ends);
    a->set = vf_open_link_set(t);
    vf_fill(device, a->lacking, 0, sizeof *a->lacking);
    vf_measure_ways(device, a, vf_up_to(rows_here(t)));
    do
        vf_trace_digital_cells(device, a, now->held);
    while (vf_set_overflowed(t, &a->set));
}

static bool some_rank_lacks_cells(vf_tracker *t, const vf_digital_args *a)
{
    if (!vf_is_split(t))
        return false;
    const bool lacks = vf_read_count(t->device, a->lacking);
    const bool *all = vf_gather(&t->ranks, &lacks, sizeof lacks);
    return all && memchr(all, true, (size_t)t->ranks.size);
}

void vf_link_digitally(vf_tracker *t)
{
    vf_digital_args a = describe_lattice(t);
    int64_t link_ends = t->rule.needs_ring ? fetch_cells(t, 0) : 0;
    /* A step to the next site may pass many thin cells. Each round fetches one more ring. */
    for (;; t->rule.needs_ring = true) {
        link_ends = fetch_cells(t, link_ends);
        trace_cells(t, &a, link_ends);
        if (!some_rank_lacks_cells(t, &a))
            break;
    }
    vf_graph_from_set(t, a.set);
}
