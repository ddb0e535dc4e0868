/* Hands the graph to the user's rule, on the host, and checks what comes back. */
#include "stages.h"

#include <inttypes.h>

vf_status vf_tracker_set_rule(vf_tracker *t, vf_rule rule, void *state)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "a rule needs a tracker");
    vf_device *device = vf_enter(t->context);
    const bool given = rule != NULL, *all = vf_gather(&t->ranks, &given, sizeof given);
    if (all && memchr(all, !given, (size_t)t->ranks.size))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "every rank must set a rule, or none");
    if (device->status == VF_OK) {
        t->rule.own = rule;
        t->rule.state = state;
        t->never_recorded |= given;
    }
    return vf_leave(t->context);
}

/* Host memory that lasts for one frame. */
typedef struct {
    vf_buffer offsets, links, areas, centres, sizes, ghosts;
    vf_buffer wide_offsets, given_links, far_centres, far_sizes, ends;
} host_arrays;

/* The graph as the device has it. Ghosts follow the rank's own droplets. */
typedef struct {
    vf_directory directory;
    const uint32_t *offsets;
    const uint64_t *links;
    const double *areas, *centres;
    const int64_t *sizes;
} host_graph;

static const void *copy_to_host(vf_tracker *t, vf_buffer *to, const void *from, int64_t count,
                                size_t size)
{
    void *copy = vf_reserve_host(&t->ranks, to, (size_t)count * size);
    vf_transfer(t->device, copy, from, (size_t)count * size);
    return copy;
}

static host_graph download_graph(vf_tracker *t, host_arrays *h)
{
    vf_state *now = t->now;
    const int64_t ends = now->link_ends.bound;
    const size_t point = (size_t)t->config.dim * sizeof(double);
    const vf_mentions far_ends = VF_LINK_MENTIONS(now->graph.links.data, ends);
    vf_plan_ghosts(&t->router, now->ends, &far_ends, 1, &now->ghosts);
    vf_fetch(&t->router, &now->ghosts, &now->buffers.centres, point);
    if (!t->of_points)
        vf_fetch(&t->router, &now->ghosts, &now->buffers.sizes, sizeof(int64_t));

    host_graph g = {.directory = now->ghosts.directory};
    const int64_t ghosts = g.directory.ghost_count, here = now->own.bound + ghosts;
    g.directory.ghosts = copy_to_host(t, &h->ghosts, g.directory.ghosts, ghosts, sizeof(uint64_t));
    g.offsets =
        copy_to_host(t, &h->offsets, now->graph.offsets.data, now->own.bound + 1, sizeof(uint32_t));
    g.links = copy_to_host(t, &h->links, now->graph.links.data, ends, sizeof(uint64_t));
    g.centres = copy_to_host(t, &h->centres, now->buffers.centres.data, here, point);
    if (t->config.measure_cells)
        g.areas = copy_to_host(t, &h->areas, now->graph.areas.data, ends, sizeof(double));
    if (!t->of_points)
        g.sizes = copy_to_host(t, &h->sizes, now->buffers.sizes.data, here, sizeof(int64_t));
    return g;
}

static vf_neighbourhood describe_graph(vf_tracker *t, host_arrays *h)
{
    const host_graph g = download_graph(t, h);
    const vf_state *now = t->now;
    const size_t dim = (size_t)t->config.dim, count = (size_t)now->own.bound;
    const size_t ends = (size_t)now->link_ends.bound;
    int64_t *offsets = vf_reserve_host(&t->ranks, &h->wide_offsets, (count + 1) * sizeof *offsets);
    vf_rule_link *links = vf_reserve_host(&t->ranks, &h->given_links, ends * sizeof *links);
    double *centres = vf_reserve_host(&t->ranks, &h->far_centres, ends * dim * sizeof *centres);
    int64_t *sizes =
        g.sizes ? vf_reserve_host(&t->ranks, &h->far_sizes, ends * sizeof *sizes) : NULL;
    if (t->device->status != VF_OK)
        return (vf_neighbourhood){0};

    for (size_t own = 0; own <= count; own++)
        offsets[own] = g.offsets[own];
    for (size_t own = 0; own < count; own++)
        for (size_t i = g.offsets[own]; i < g.offsets[own + 1]; i++) {
            const uint32_t b = vf_link_droplet(g.links[i]), shift = (uint32_t)g.links[i];
            const size_t far = vf_position(&g.directory, b);
            links[i] = (vf_rule_link){.a = (int32_t)(now->first + (int64_t)own),
                                      .b = (int32_t)b,
                                      .area = g.areas ? g.areas[i] : 0};
            for (int k = 0; k < t->config.dim; k++) {
                links[i].shift[k] = vf_shift_along(shift, k);
                centres[i * dim + k] =
                    g.centres[far * dim + k] + vf_shift_length(&now->search.space, shift, k);
            }
            if (sizes)
                sizes[i] = g.sizes[far];
        }
    return (vf_neighbourhood){.frame = t->earlier_frames + t->frames,
                              .dim = t->config.dim,
                              .box = vf_box_of(&now->search.space),
                              .total = now->total,
                              .first = now->first,
                              .count = now->own.bound,
                              .centres = g.centres,
                              .sizes = g.sizes,
                              .offsets = offsets,
                              .far_centres = centres,
                              .far_sizes = sizes,
                              .links = links,
                              .link_count = now->link_ends.bound};
}

/* What is wrong with a link, or NULL. */
static const char *fault_of(const vf_state *now, const vf_rule_link *link)
{
    if (link->a < 0 || link->a >= now->total || link->b < 0 || link->b >= now->total)
        return "the frame has no such droplet";
    for (int k = 0; k < 3; k++) {
        if (link->shift[k] != 0 && now->search.space.axis[k] != VF_AXIS_PERIODIC)
            return "only a periodic axis can have a shift";
        if (link->shift[k] < -VF_MAX_SHIFT || link->shift[k] > VF_MAX_SHIFT)
            return "a shift is at most 400 periods";
    }
    if (link->a == link->b && vf_pack_shift(link->shift) == VF_NO_SHIFT)
        return "a droplet can be linked to itself only with a shift";
    return link->area >= 0 ? NULL : "its area is negative or NaN";
}

static void call_rule(vf_tracker *t, vf_neighbourhood *n)
{
    vf_fail(VF_OK, "it gave no reason");
    const vf_status status = t->rule.own(t->rule.state, n);
    if (status != VF_OK)
        VF_DEVICE_FAIL(t->device, status, "the neighbour rule failed: %s", vf_error_message());
    else if (n->link_count < 0 || n->link_count > INT32_MAX / 2 || (n->link_count && !n->links))
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "the neighbour rule gave %" PRId64 " links%s; a rank may give an array of "
                       "fewer than 2^30",
                       n->link_count, n->links ? "" : " at NULL");
    for (int64_t i = 0; t->device->status == VF_OK && n->links && i < n->link_count; i++) {
        const vf_rule_link *link = &n->links[i];
        const char *fault = fault_of(t->now, link);
        if (fault)
            VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                           "the neighbour rule gave the link %d-%d with shift (%d, %d, %d) among "
                           "%" PRId64 " droplets, but %s",
                           link->a, link->b, link->shift[0], link->shift[1], link->shift[2],
                           t->now->total, fault);
    }
}

/* Returns the number of ends. */
static int64_t upload_ends(vf_tracker *t, const vf_neighbourhood *n, host_arrays *h)
{
    const int64_t count = t->device->status == VF_OK && n->links ? 2 * n->link_count : 0;
    vf_link_end *ends = vf_reserve_host(&t->ranks, &h->ends, (size_t)count * sizeof *ends);
    for (int64_t i = 0; ends && i < count; i += 2) {
        const vf_rule_link *link = &n->links[i / 2];
        ends[i] = (vf_link_end){.other = (uint32_t)link->b,
                                .own = (uint32_t)link->a,
                                .shift = vf_pack_shift(link->shift),
                                .linked = 1};
        /* The two cells of a face may round its area differently. */
        const bool listed = vf_link_is_listed(ends[i].own, vf_link(ends[i].other, ends[i].shift));
        ends[i].lines[!listed] = vf_ordered_bits(link->area);
        ends[i + 1] = vf_other_end(ends[i]);
    }
    vf_upload(t->device, &t->rule.buffers.ends, ends, (size_t)count * sizeof *ends);
    return count;
}

void vf_apply_own_rule(vf_tracker *t)
{
    host_arrays arrays = {0};
    vf_neighbourhood neighbourhood = describe_graph(t, &arrays);
    /* The rule may make collective calls of its own, so all ranks call it or none does. */
    if (vf_all_well(&t->ranks))
        call_rule(t, &neighbourhood);
    const int64_t ends = upload_ends(t, &neighbourhood, &arrays);
    vf_release_all(&t->context->host, &arrays, sizeof arrays);
    vf_graph_from_ends(t, ends, true);
}
