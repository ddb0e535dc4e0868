/* Kernels that turn flags into clusters, join those across seams, and keep the droplets. */
#ifndef VF_KERNELS_LABEL_H
#define VF_KERNELS_LABEL_H

#include "counts.h"
#include "forest.h"
#include "moments.h"
#include "sites.h"

/* What is known of a cluster. */
enum {
    VF_CUT = 1,
    VF_PERCOLATES = 2,
    VF_ABSORBED = 4, /* it is counted with an earlier one on another rank */
    VF_IN_FIRST_LAYER = 8,
    VF_IN_HALO = 16
};

/* Strands `a` and `b` meet across a periodic seam, or `a` holds a run that another rank sees too.
 * Their numbers are then replaced by those of their clusters. */
typedef struct {
    uint32_t a;
    vf_image b;
    uint32_t side; /* of such a run: VF_IN_FIRST_LAYER or VF_IN_HALO */
    uint64_t site; /* of such a run, within its layer */
} vf_seam_edge;

/* Clusters on seams. Each edge has room for two of these nodes. */
typedef struct {
    vf_seam_edge *edges;
    uint32_t room;
    uint32_t *node_of; /* for each cluster, or VF_NONE */
    vf_shifted_forest forest;
    uint64_t *first; /* at a root: ~ the lowest cluster of its set */
    uint32_t *marks;
    vf_sums sums;
    uint32_t *shifts;   /* that bring a node's cluster to its droplet's centre */
    uint32_t *droplets; /* at a root that ranks share: its index in the frame */
} vf_seams;

/* A run that two ranks see, with its cluster as one of them knows it. */
typedef struct {
    vf_moments moments;
    uint64_t key; /* rank << 32 | cluster */
    uint64_t site;
    vf_image root;
    uint32_t side, marks;
} vf_piece;

/* The columns that only fields have. */
typedef struct {
    int64_t *size;
    double *shape; /* the second moments, in their order */
    uint8_t *cut;
} vf_bodies;

typedef struct {
    vf_sites sites;
    bool cuts[3]; /* the ends of these axes cut droplets */
    int64_t min_size, max_size;
    bool keeps_percolating;
    vf_counts *counts;

    /* In labelled input and across sheared seams, runs are joined by runs.c, not by contacts. */
    bool labelled, joins_runs, split;
    uint32_t halo_layer;  /* after an empty one, if a sheared seam lies before it */
    const uint64_t *keys; /* of labelled input: one for each bit of lattice.starts */
    uint32_t *first_key;  /* for each word */

    uint64_t *masked; /* the flags */
    const uint64_t *fluid;
    uint32_t *first_contact; /* for each word */
    uint64_t *contacts;
    uint32_t *parents, *cluster_at_root; /* for each strand */
    uint32_t *other_strands; /* than the roots; VF_NONE for one that is summed already */
    vf_sums sums;
    uint32_t *marks, *droplet_of; /* for each cluster */
    vf_seams seams;

    int rank, previous_rank, next_rank; /* that have layers, or -1 */
    uint32_t layer_words;
    uint32_t first_word, end_word, rows_each; /* for count_strands, and each of its indices */
    vf_piece *pieces;
    uint32_t *piece_ranks;
    const vf_piece *asked; /* the pieces whose droplets some rank needs to know */
    uint32_t *answers;
    uint32_t first_droplet;

    double *centres;
    vf_bodies bodies;
} vf_label_args;

VF_INLINE uint32_t vf_cluster_of(const vf_label_args *a, uint32_t strand)
{
    return a->cluster_at_root[vf_find(a->parents, strand)];
}

/* The index in the frame of the droplet that a cluster begins, or VF_NONE. */
VF_INLINE uint32_t vf_droplet_at(const vf_label_args *a, uint32_t cluster)
{
    const uint32_t droplet = a->droplet_of[cluster];
    return droplet == a->droplet_of[cluster + 1] ? VF_NONE : a->first_droplet + droplet;
}

/* The label of a set bit. */
VF_INLINE uint64_t vf_key_of(const vf_label_args *a, uint32_t word, int bit)
{
    const uint64_t starts = a->sites.lattice.starts[word] & vf_bits_between(0, bit);
    return a->keys[a->first_key[word] + (uint32_t)vf_popcount(starts) - 1];
}

VF_INLINE void vf_add_seam_edge(const vf_label_args *a, vf_seam_edge edge)
{
    const uint32_t at = vf_claim(a->counts, VF_SEAM_EDGES, 1);
    if (at < a->seams.room)
        a->seams.edges[at] = edge;
}

/* Joins strand `a` to the image `b` of a strand. */
VF_INLINE void vf_join_strands(const vf_label_args *args, uint32_t a, vf_image b)
{
    const vf_seam_edge edge = {a, b, 0, 0};
    if (b.shift[0] | b.shift[1] | b.shift[2])
        vf_add_seam_edge(args, edge);
    else
        vf_unite(args->parents, a, b.node);
}

/* label.c: for each word and column of words, two for each word, for each contact and strand. */
VF_DECLARE_KERNEL(apply_mask, vf_label_args)
VF_DECLARE_KERNEL(count_strands, vf_label_args)
VF_DECLARE_KERNEL(count_labelled_strands, vf_label_args)
VF_DECLARE_KERNEL(list_strands, vf_label_args)
VF_DECLARE_KERNEL(join_contacts, vf_label_args)
VF_DECLARE_KERNEL(mark_roots, vf_label_args)

/* runs.c: for each word. */
VF_DECLARE_KERNEL(join_runs, vf_label_args)

/* seams.c: for each word of the first layer and the halo, four for each edge, for each piece. */
VF_DECLARE_KERNEL(list_shared_runs, vf_label_args)
VF_DECLARE_KERNEL(claim_nodes, vf_label_args)
VF_DECLARE_KERNEL(join_nodes, vf_label_args)
VF_DECLARE_KERNEL(sum_nodes, vf_label_args)
VF_DECLARE_KERNEL(describe_pieces, vf_label_args)
VF_DECLARE_KERNEL(apply_pieces, vf_label_args)

/* measure.c: two for each strand, two for each cluster. */
VF_DECLARE_KERNEL(sum_own_strands, vf_label_args)
VF_DECLARE_KERNEL(sum_other_strands, vf_label_args)
VF_DECLARE_KERNEL(choose_droplets, vf_label_args)
VF_DECLARE_KERNEL(measure_droplets, vf_label_args)

/* owners.c: for each piece asked about, each piece of this rank, and each strand. */
VF_DECLARE_KERNEL(answer_for_pieces, vf_label_args)
VF_DECLARE_KERNEL(name_pieces, vf_label_args)
VF_DECLARE_KERNEL(find_owners, vf_label_args)

#endif
