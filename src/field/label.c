/* From flags to clusters: labels, seams, sizes and centres. */
#include "tracker.h"

void vf_count_strands_between(vf_device *device, vf_label_args a, int64_t begin, int64_t end)
{
    const int64_t width = a.sites.lattice.row_words, rows = (end - begin) / width;
    a.first_word = (uint32_t)begin;
    a.end_word = (uint32_t)end;
    a.rows_each = (uint32_t)VF_MIN(vf_rounds_for(device, end - begin), 8);
    vf_count_strands(device, &a, vf_up_to((rows + a.rows_each - 1) / a.rows_each * width));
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
    if (a->labelled)
        vf_count_labelled_strands(device, a, words);
    else if (vf_is_split(t))
        vf_count_strands_and_fetch_halo(t, a, words);
    else
        vf_count_strands_between(device, *a, 0, words.bound);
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
        vf_join_runs(device, a, vf_up_to(a->joins_runs ? words.bound : 0));
        vf_list_shared_runs(device, a, vf_up_to(vf_is_split(t) ? 2LL * a->layer_words : 0));
    } while (vf_outgrew(&t->tallies, VF_SEAM_EDGES));

    a->cluster_at_root =
        VF_RESERVE(device, &t->field.buffers.cluster_at_root, uint32_t, strands.bound);
    vf_mark_roots(device, a, strands);
    return strands;
}

vf_sums vf_reserve_sums(vf_tracker *t, vf_buffer *low, vf_buffer *high, int64_t count)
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
    a->sums = vf_reserve_sums(t, &t->field.buffers.sums, wide ? &t->field.buffers.high_sums : NULL,
                              clusters.bound);
    a->marks = VF_RESERVE(t->device, &t->field.buffers.marks, uint32_t, clusters.bound);
    a->seams.node_of = VF_RESERVE(t->device, &t->field.buffers.node_of, uint32_t, clusters.bound);
    /* The contacts are done with. */
    a->other_strands = VF_RESERVE(t->device, &t->field.buffers.contacts, uint32_t, strands.bound);
    vf_sum_own_strands(t->device, a, strands);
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
        vf_reserve_sums(t, &t->field.buffers.node_sums, &t->field.buffers.node_high_sums, nodes);
    seams->shifts = VF_RESERVE(device, &t->field.buffers.node_shifts, uint32_t, nodes);
    vf_claim_nodes(device, a, edges);
    vf_join_nodes(device, a, edges);
    vf_sum_nodes(device, a, edges);
    if (vf_is_split(t))
        vf_merge_pieces(t, a, edges.bound);
}

void vf_keep_droplets(vf_tracker *t, vf_label_args *a, vf_range clusters)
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

void vf_find_clusters(vf_tracker *t, vf_label_args *a)
{
    if (a->labelled && vf_is_split(t))
        vf_exchange_layer(t, a, a->masked);
    if (a->labelled)
        vf_index_keys(t, a);
    const vf_range strands = a->sites.strands = label_slab(t, a);
    const vf_range clusters = vf_scan_into(&t->tallies, a->cluster_at_root, strands, VF_CLUSTERS);
    vf_end_stage(t, VF_STAGE_LABEL);

    sum_clusters(t, a, strands, clusters);
    join_seams(t, a);
    vf_keep_droplets(t, a, clusters);
}

void vf_find_strand_owners(vf_tracker *t, vf_label_args *a)
{
    a->first_droplet = (uint32_t)t->now->first;
    a->sites.owners =
        VF_RESERVE(t->device, &t->now->field.buffers.owners, uint64_t, a->sites.strands.bound);
    if (vf_is_split(t))
        vf_name_shared_pieces(t, a);
    vf_find_owners(t->device, a, a->sites.strands);
}
