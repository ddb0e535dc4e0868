/* The radii that weight Laguerre cells, laid out beside the bins and the tree. */
#ifndef VF_KERNELS_RADII_H
#define VF_KERNELS_RADII_H

#include "search.h"

/* Of several points, the first with the largest radius. */
typedef struct {
    double radius;
    uint32_t slot;
} vf_largest;

VF_INLINE bool vf_outranks(vf_largest a, vf_largest b)
{
    return a.radius > b.radius || (a.radius == b.radius && a.slot < b.slot);
}

/* Ordered bits, over all ranks. Those of `least` are inverted, so that both are maxima. */
typedef struct {
    uint64_t least, most;
} vf_radius_range;

typedef struct {
    const double *by_slot;
    double *in_bins, *in_tree;
    vf_largest *below_node;
    vf_radius_range *range;
} vf_radii;

/* The slot that keeps the cell, of the points that lie where this point of the tree does. */
VF_INLINE uint32_t vf_largest_twin(const vf_search *search, const vf_radii *radii, int dim,
                                   uint32_t place)
{
    const vf_tree *tree = &search->tree;
    vf_largest best = {radii->in_tree[place], tree->cloud.slots[place]};
    double at[3];
    vf_load_point(tree->cloud.at, dim, place, at);
    for (vf_walk walk = {1, 0}; walk.node;) {
        const vf_largest below = radii->below_node[walk.node];
        if (!vf_outranks(below, best) ||
            vf_node_distance2(&search->space, dim, &tree->nodes[walk.node], at) > 0) {
            vf_pass_over(&walk);
        } else if (walk.node < tree->leaves) {
            vf_descend(&walk, radii->below_node[2 * (size_t)walk.node].slot != below.slot);
        } else {
            const vf_stretch leaf = vf_leaf_stretch(tree, walk.node);
            for (size_t point = leaf.begin; point < leaf.end; point++) {
                const vf_largest other = {radii->in_tree[point], tree->cloud.slots[point]};
                if (vf_outranks(other, best) &&
                    vf_distance2(&search->space, dim, tree->cloud.at + point * dim, at) == 0)
                    best = other;
            }
            vf_pass_over(&walk);
        }
    }
    return best.slot;
}

typedef struct {
    vf_search search;
    vf_radii radii;
    const int64_t *sizes; /* NULL if the radii are given */
    double *own;
    uint32_t first_node;
} vf_radius_args;

/* For each own droplet, each place in the bins, each leaf, and each node of a level. */
VF_DECLARE_KERNEL(measure_radii, vf_radius_args)
VF_DECLARE_KERNEL(radii_into_bins, vf_radius_args)
VF_DECLARE_KERNEL(radii_into_leaves, vf_radius_args)
VF_DECLARE_KERNEL(radii_into_parents, vf_radius_args)

#endif
