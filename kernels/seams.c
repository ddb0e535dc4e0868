/* Joins clusters across periodic seams, and describes those that other ranks share. */
#include "label.h"
#include "launch.h"

/* A bit of each run that ranks compare. Both find the same strands in a plane, so heads will do. */
VF_INLINE uint64_t telling_runs(const vf_lattice *lattice, vf_word word)
{
    if (lattice->dim == 2 || lattice->starts)
        return vf_starts_in(lattice, word.index);
    return vf_heads(vf_strands_above(lattice, word.index, word.y), lattice->flags[word.index]);
}

VF_INLINE void list_shared_runs(const vf_label_args *a, int64_t index)
{
    const bool in_halo = index >= a->layer_words;
    if ((in_halo ? a->next_rank : a->previous_rank) < 0)
        return;
    const uint32_t column = (uint32_t)(index % a->layer_words);
    const uint32_t halo = a->halo_layer * a->layer_words;
    const vf_word word = vf_word_at(&a->sites.lattice, column + (in_halo ? halo : 0));
    for (uint64_t runs = telling_runs(&a->sites.lattice, word); runs; runs &= runs - 1) {
        const int bit = vf_lowest_bit(runs);
        const uint32_t strand = vf_strand_of(&a->sites.lattice, a->sites.first_strand, word, bit);
        const vf_seam_edge edge = {strand,
                                   {strand, {0, 0, 0}},
                                   (uint32_t)(in_halo ? VF_IN_HALO : VF_IN_FIRST_LAYER),
                                   (uint64_t)column << 6 | (uint64_t)bit};
        vf_add_seam_edge(a, edge);
    }
}
VF_KERNEL(list_shared_runs, vf_label_args, VF_LIGHT)

enum { ENDS = VF_ON_GPU(2) }; /* of an edge, at once */

VF_INLINE uint32_t claim_node(const vf_label_args *a, uint32_t strand, uint32_t node)
{
    const vf_moments zero = {{0}};
    const uint32_t cluster = vf_cluster_of(a, strand);
    vf_atomic_swap_if(&a->seams.node_of[cluster], VF_NONE, node);
    a->seams.forest.hook_of[node] = VF_NONE;
    a->seams.first[node] = 0;
    a->seams.marks[node] = 0;
    vf_store_sums(&a->seams.sums, node, &zero);
    return cluster;
}

VF_INLINE void claim_nodes(const vf_label_args *a, int64_t index)
{
    vf_seam_edge *edge = &a->seams.edges[index];
    for (int end = vf_lane(ENDS); end < 2; end += ENDS) {
        uint32_t *strand = end ? &edge->b.node : &edge->a;
        *strand = claim_node(a, *strand, 2 * (uint32_t)index + (uint32_t)end);
    }
}
VF_KERNEL_IN_LANES(claim_nodes, vf_label_args, VF_HEAVY, ENDS)

VF_INLINE void join_nodes(const vf_label_args *a, int64_t index)
{
    vf_seam_edge edge = a->seams.edges[index];
    edge.b.node = a->seams.node_of[edge.b.node];
    const bool consistent =
        vf_unite_shifted(&a->seams.forest, (uint32_t)index, a->seams.node_of[edge.a], edge.b);
    if (edge.side || !consistent)
        vf_atomic_or(&a->marks[edge.a], edge.side | (consistent ? 0 : VF_PERCOLATES));
}
VF_KERNEL(join_nodes, vf_label_args, VF_HEAVY)

VF_INLINE void sum_node(const vf_label_args *a, uint32_t cluster, uint32_t node)
{
    if (a->seams.node_of[cluster] != node)
        return;
    const vf_image own = {node, {0, 0, 0}}, root = vf_find_shifted(&a->seams.forest, own);
    vf_moments moments = vf_load_sums(&a->sums, cluster);
    vf_shift_moments(&moments, a->sites.lattice.dim, root.shift, &a->sites.tiling);
    vf_add_sums(&a->seams.sums, root.node, &moments);
    vf_atomic_or(&a->seams.marks[root.node], a->marks[cluster]);
    vf_atomic_max64(&a->seams.first[root.node], ~(uint64_t)cluster);
}

VF_INLINE void sum_nodes(const vf_label_args *a, int64_t index)
{
    const vf_seam_edge *edge = &a->seams.edges[index];
    for (int end = vf_lane(ENDS); end < 2; end += ENDS)
        sum_node(a, end ? edge->b.node : edge->a, 2 * (uint32_t)index + (uint32_t)end);
}
VF_KERNEL_IN_LANES(sum_nodes, vf_label_args, VF_HEAVY, ENDS)

VF_INLINE void describe_pieces(const vf_label_args *a, int64_t index)
{
    const vf_seam_edge *edge = &a->seams.edges[index];
    const vf_image own = {a->seams.node_of[edge->a], {0, 0, 0}};
    vf_piece *piece = &a->pieces[index];
    piece->root = vf_find_shifted(&a->seams.forest, own);
    piece->moments = vf_load_sums(&a->seams.sums, piece->root.node);
    piece->key = (uint64_t)a->rank << 32 | ~a->seams.first[piece->root.node];
    piece->marks = a->seams.marks[piece->root.node];
    piece->side = edge->side;
    piece->site = edge->site;
    const int rank = edge->side == VF_IN_HALO ? a->next_rank : a->previous_rank;
    a->piece_ranks[index] = edge->side ? (uint32_t)rank : VF_NONE;
}
VF_KERNEL(describe_pieces, vf_label_args, VF_HEAVY)

VF_INLINE void apply_pieces(const vf_label_args *a, int64_t index)
{
    const vf_piece *piece = &a->pieces[index];
    vf_store_sums(&a->seams.sums, piece->root.node, &piece->moments);
    a->seams.marks[piece->root.node] = piece->marks;
}
VF_KERNEL(apply_pieces, vf_label_args, VF_HEAVY)
