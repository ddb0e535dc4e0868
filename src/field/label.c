/* From flags to droplets: labels, seams, sizes and centres. */
#include "tracker.h"

/* The nearest rank in one direction that has layers, or -1. */
static int rank_beside(const vf_tracker *t, int way)
{
    const int ranks = t->ranks.size;
    const bool periodic = t->config.periodic[t->config.dim - 1];
    for (int step = 1; vf_is_split(t) && t->layers > 0 && step <= ranks; step++) {
        const int unwrapped = t->ranks.rank + way * step, r = (unwrapped + ranks) % ranks;
        if (r != unwrapped && !periodic)
            break;
        if (t->layer_ends[r] > (r > 0 ? t->layer_ends[r - 1] : 0))
            return r;
    }
    return -1;
}

static vf_sites describe_sites(const vf_tracker *t)
{
    const vf_tracker_config *c = &t->config;
    const int last = c->dim - 1;
    vf_sites sites = {.lattice = {.flags = t->now->field.buffers.flags.data,
                                  .row_words = (uint32_t)t->row_words,
                                  .diagonal = !c->face_connectivity,
                                  .dim = c->dim},
                      .own_rows = (uint32_t)(last == 1 ? t->layers : c->size[1]),
                      .own_planes = (uint32_t)(last == 1 ? 1 : t->layers),
                      .own_words = (uint32_t)(t->layers * t->layer_rows * t->row_words)};
    for (int k = 0; k < 3; k++) {
        sites.tiling.size[k] = c->size[k];
        sites.tiling.periodic[k] = sites.lattice.wraps[k] = c->periodic[k];
        sites.lattice.size[k] = (uint32_t)c->size[k];
    }
    sites.origin[last] = t->first_layer;
    sites.lattice.size[last] = (uint32_t)t->layers + (rank_beside(t, 1) >= 0);
    sites.lattice.wraps[last] &= !vf_is_split(t);
    return sites;
}

static vf_label_args describe_slab(const vf_tracker *t)
{
    const vf_tracker_config *c = &t->config;
    vf_label_args a = {.sites = describe_sites(t),
                       .min_size = c->min_size,
                       .max_size = c->max_size,
                       .counts = t->now->counts,
                       .masked = t->now->field.buffers.flags.data,
                       .fluid = t->field.mask.bits.data,
                       .rank = t->ranks.rank,
                       .previous_rank = rank_beside(t, -1),
                       .next_rank = rank_beside(t, 1),
                       .layer_words = (uint32_t)(t->layer_rows * t->row_words)};
    for (int k = 0; k < c->dim; k++)
        a.cuts[k] = !c->periodic[k] && !c->walls[k];
    return a;
}

/* Puts the first layer of the next rank after this rank's last. */
static void exchange_halo(vf_tracker *t, const vf_label_args *a)
{
    vf_route *route = &t->route;
    for (int r = 0; r <= t->ranks.size; r++) {
        route->send_offsets[r] = a->previous_rank >= 0 && r > a->previous_rank;
        route->receive_offsets[r] = a->next_rank >= 0 && r > a->next_rank;
    }
    uint64_t *halo = a->masked ? a->masked + t->layers * a->layer_words : NULL;
    vf_swap_items(&t->ranks, a->masked, route->send_offsets, halo, route->receive_offsets,
                  a->layer_words * sizeof(uint64_t));
}

/* Returns the strands, joined into clusters, and lists the edges that cross seams. */
static vf_range label_slab(vf_tracker *t, vf_label_args *a)
{
    vf_device *device = t->device;
    const vf_range words =
        vf_up_to((int64_t)a->sites.lattice.size[t->config.dim - 1] * a->layer_words);
    a->sites.first_strand =
        VF_RESERVE(device, &t->now->field.buffers.first_strand, uint32_t, words.bound);
    a->first_contact = VF_RESERVE(device, &t->field.buffers.first_contact, uint32_t, words.bound);
    vf_count_strands(device, a, words);
    const vf_range strands = vf_scan_into(&t->tallies, a->sites.first_strand, words, VF_STRANDS);
    const vf_range contacts = vf_scan_into(&t->tallies, a->first_contact, words, VF_CONTACTS);

    a->sites.heads = VF_RESERVE(device, &t->now->field.buffers.heads, uint64_t, strands.bound);
    a->parents = VF_RESERVE(device, &t->field.buffers.parents, uint32_t, strands.bound);
    a->contacts = VF_RESERVE(device, &t->field.buffers.contacts, uint64_t, contacts.bound);
    vf_list_strands(device, a, words);
    do {
        a->seams.room = t->tallies.room[VF_SEAM_EDGES];
        a->seams.edges = VF_RESERVE(device, &t->field.buffers.edges, vf_seam_edge, a->seams.room);
        vf_join_contacts(device, a, contacts);
        vf_list_shared_runs(device, a, vf_up_to(vf_is_split(t) ? 2LL * a->layer_words : 0));
    } while (vf_outgrew(&t->tallies, VF_SEAM_EDGES));

    a->cluster_at_root =
        VF_RESERVE(device, &t->field.buffers.cluster_at_root, uint32_t, strands.bound);
    vf_mark_roots(device, a, strands);
    return strands;
}

static vf_sums reserve_sums(vf_tracker *t, vf_buffer *low, vf_buffer *high, int64_t count)
{
    const int terms = vf_term_count(t->config.dim);
    return (vf_sums){VF_RESERVE(t->device, low, uint64_t, count * terms),
                     high ? VF_RESERVE(t->device, high, uint64_t, count * terms) : NULL, terms};
}

static void sum_clusters(vf_tracker *t, vf_label_args *a, vf_range strands, vf_range clusters)
{
    const double longest = (double)VF_MAX(a->sites.tiling.size[0],
                                          VF_MAX(a->sites.tiling.size[1], a->sites.tiling.size[2]));
    const double sites = (double)a->sites.tiling.size[0] * a->sites.own_rows * a->sites.own_planes;
    const bool wide = sites * longest * longest >= 0x1p63;
    a->sums = reserve_sums(t, &t->field.buffers.sums, wide ? &t->field.buffers.high_sums : NULL,
                           clusters.bound);
    a->marks = VF_RESERVE(t->device, &t->field.buffers.marks, uint32_t, clusters.bound);
    a->seams.node_of = VF_RESERVE(t->device, &t->field.buffers.node_of, uint32_t, clusters.bound);
    vf_sum_root_strands(t->device, a, strands);
    vf_sum_other_strands(t->device, a, strands);
}

static void join_seams(vf_tracker *t, vf_label_args *a)
{
    vf_device *device = t->device;
    const vf_range edges = vf_settle(&t->tallies, VF_SEAM_EDGES);
    const int64_t nodes = 2 * edges.bound;
    vf_seams *seams = &a->seams;
    seams->forest.hook_of = VF_RESERVE(device, &t->field.buffers.hook_of, uint32_t, nodes);
    seams->forest.hooks = VF_RESERVE(device, &t->field.buffers.hooks, vf_image, edges.bound);
    seams->first = VF_RESERVE(device, &t->field.buffers.node_first, uint64_t, nodes);
    seams->marks = VF_RESERVE(device, &t->field.buffers.node_marks, uint32_t, nodes);
    seams->sums =
        reserve_sums(t, &t->field.buffers.node_sums, &t->field.buffers.node_high_sums, nodes);
    seams->shifts = VF_RESERVE(device, &t->field.buffers.node_shifts, uint32_t, nodes);
    vf_claim_nodes(device, a, edges);
    vf_join_nodes(device, a, edges);
    vf_sum_nodes(device, a, edges);
    if (vf_is_split(t))
        vf_merge_pieces(t, a, edges.bound);
}

static void keep_droplets(vf_tracker *t, vf_label_args *a, vf_range clusters)
{
    vf_device *device = t->device;
    const int64_t dim = t->config.dim;
    a->droplet_of = VF_RESERVE(device, &t->field.buffers.droplet_of, uint32_t, clusters.bound);
    vf_choose_droplets(device, a, clusters);
    t->now->own = vf_scan_into(&t->tallies, a->droplet_of, clusters, VF_DROPLETS);
    const int64_t count = t->now->own.bound;
    a->centres = VF_RESERVE(device, &t->now->buffers.centres, double, dim *count);
    a->bodies.size = VF_RESERVE(device, &t->now->buffers.sizes, int64_t, count);
    a->bodies.shape =
        VF_RESERVE(device, &t->field.buffers.shape, double, dim *(dim + 1) / 2 * count);
    a->bodies.cut = VF_RESERVE(device, &t->field.buffers.cut, uint8_t, count);
    vf_measure_droplets(device, a, clusters);
}

static vf_box field_box(const vf_tracker_config *config)
{
    vf_box box = {0};
    for (int k = 0; k < config->dim; k++) {
        box.axis[k] = config->periodic[k] ? VF_AXIS_PERIODIC : VF_AXIS_WALLED;
        box.low[k] = config->periodic[k] ? 0 : -0.5;
        box.high[k] = box.low[k] + (double)config->size[k];
    }
    return box;
}

void vf_find_droplets(vf_tracker *t)
{
    vf_label_args a = describe_slab(t);
    vf_apply_mask(t->device, &a, vf_up_to(t->has_mask ? t->layers * a.layer_words : 0));
    if (vf_is_split(t))
        exchange_halo(t, &a);
    const vf_range strands = label_slab(t, &a);
    const vf_range clusters = vf_scan_into(&t->tallies, a.cluster_at_root, strands, VF_CLUSTERS);
    a.sites.strands = strands;
    vf_end_stage(t, VF_STAGE_LABEL);

    sum_clusters(t, &a, strands, clusters);
    join_seams(t, &a);
    keep_droplets(t, &a, clusters);
    t->field.clusters = a;

    const vf_box box = field_box(&t->config);
    t->now->search.space = vf_make_space(t, &box);
    memcpy(t->now->low, box.low, sizeof box.low);
    memcpy(t->now->high, box.high, sizeof box.high);
}

void vf_name_strands(vf_tracker *t)
{
    vf_label_args *a = &t->field.clusters;
    vf_field_frame *frame = &t->now->field;
    a->first_droplet = (uint32_t)t->now->first;
    a->sites.owners =
        VF_RESERVE(t->device, &frame->buffers.owners, uint64_t, a->sites.strands.bound);
    if (vf_is_split(t))
        vf_name_shared_pieces(t, a);
    vf_find_owners(t->device, a, a->sites.strands);
    frame->sites = a->sites;
}

vf_sites vf_sites_of(vf_tracker *t, const vf_field_frame *frame)
{
    const vf_state *state = frame == &t->now->field ? t->now : t->past;
    const uint32_t *count = &state->counts->tally[VF_STRANDS];
    vf_sites sites = frame->sites;
    if (t->device->recording)
        sites.strands = (vf_range){t->tallies.room[VF_STRANDS], count};
    else if (sites.strands.count) /* the frame was replayed */
        sites.strands = vf_up_to(vf_read_count(t->device, count));
    return sites;
}
