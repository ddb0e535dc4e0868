/* Two ways to find points near a place: bins, which suit even spreads, and a tree for the rest. */
#ifndef VF_SEARCH_H
#define VF_SEARCH_H

#include "space.h"

/* Points in the order of a search structure. A slot is a point's place in the original order. */
typedef struct {
    double *at;
    uint32_t *slots;
} vf_cloud;

/* So many points past the end of the bins' cloud may be read, and ignored. */
enum { VF_CLOUD_SLACK = 8 };

typedef struct {
    vf_cloud cloud;
    uint32_t *starts;
    double origin[3], per_unit[3];
    int size[3];
    int first_layer, layers; /* of the last axis that this rank holds, going round */
    double spacing;          /* the mean distance between points */
    bool crowded;            /* some bin holds far more than its share */
} vf_bins;

#define VF_POINTS_PER_BIN(dim) ((dim) == 2 ? 1.5F : 2.0F)

VF_INLINE int vf_bin_along(const vf_bins *bins, int axis, double at)
{
    const double bin = (at - bins->origin[axis]) * bins->per_unit[axis];
    return (int)vf_min(vf_max(bin, 0), bins->size[axis] - 1);
}

/* The first bin of a row, or VF_NONE if this rank does not hold it. */
VF_INLINE uint32_t vf_bin_row(const vf_bins *bins, int dim, int y, int z)
{
    int layer = (dim == 2 ? y : z) - bins->first_layer;
    layer += layer < 0 ? bins->size[dim - 1] : 0;
    if (layer >= bins->layers)
        return VF_NONE;
    return (uint32_t)(dim == 2 ? layer : layer * bins->size[1] + y) * (uint32_t)bins->size[0];
}

/* The mean distance between points round a place, or 0 where bins are too full to be of use. */
VF_INLINE double vf_spacing_in_bins(const vf_bins *bins, int dim, const double at[3])
{
    enum { MOST_IN_BIN = 64 };
    const int x = vf_bin_along(bins, 0, at[0]);
    const int first = VF_MAX(x - 1, 0), end = VF_MIN(x + 2, bins->size[0]);
    const uint32_t *row = bins->starts + vf_bin_row(bins, dim, vf_bin_along(bins, 1, at[1]),
                                                    dim == 3 ? vf_bin_along(bins, 2, at[2]) : 0);
    const float share =
        (float)(row[end] - row[first]) / ((float)(end - first) * VF_POINTS_PER_BIN(dim));
    if (row[x + 1] - row[x] > MOST_IN_BIN)
        return 0;
    /* Less than this is mostly chance. */
    return share < 3 ? bins->spacing : bins->spacing / (dim == 2 ? sqrtf(share) : cbrtf(share));
}

/* Leaves hold consecutive points along a Hilbert curve; node i has children 2i and 2i + 1. */
enum { VF_LEAF_POINTS = 8 };

typedef struct VF_ALIGNED(16) {
    double low[3], high[3];
    uint32_t first_slot; /* VF_NONE if it is empty */
} vf_node;

typedef struct {
    vf_cloud cloud;
    vf_node *nodes;
    uint32_t leaves; /* a power of two */
    vf_range points;
} vf_tree;

/* A depth-first walk with no stack: a bit of `pending` tells that a sibling is still to come. */
typedef struct {
    uint32_t node, pending;
} vf_walk;

VF_INLINE void vf_descend(vf_walk *walk, bool second_child_first)
{
    walk->node = 2 * walk->node + second_child_first;
    walk->pending = walk->pending << 1 | 1;
}

/* Leaves the node and all below it. The node is 0 when the walk is over. */
VF_INLINE void vf_pass_over(vf_walk *walk)
{
    const int up = walk->pending ? vf_lowest_bit(walk->pending) : 0;
    walk->node = walk->pending ? (walk->node >> up) ^ 1 : 0;
    walk->pending = (walk->pending >> up) & ~1U;
}

/* Infinite for an empty node. */
VF_INLINE double vf_node_distance2(const vf_space *space, int dim, const vf_node *node,
                                   const double at[3])
{
    double nearest[3] = {0, 0, 0};
    VF_EACH_AXIS (k, dim)
        nearest[k] = vf_max(node->low[k], vf_min(at[k], node->high[k]));
    return vf_distance2(space, dim, nearest, at);
}

VF_INLINE void vf_descend_towards(const vf_space *space, int dim, const vf_tree *tree,
                                  vf_walk *walk, const double at[3])
{
    const vf_node *children = tree->nodes + 2 * (size_t)walk->node;
    vf_descend(walk, vf_node_distance2(space, dim, children + 1, at) <
                         vf_node_distance2(space, dim, children, at));
}

/* Consecutive points of a cloud. */
typedef struct {
    uint32_t begin, end;
} vf_stretch;

VF_INLINE vf_stretch vf_leaf_stretch(const vf_tree *tree, uint32_t node)
{
    const uint32_t begin = (node - tree->leaves) * VF_LEAF_POINTS;
    const uint32_t count = (uint32_t)vf_count_of(tree->points);
    const vf_stretch stretch = {begin, VF_MAX(begin, VF_MIN(begin + VF_LEAF_POINTS, count))};
    return stretch;
}

/* Goes through stretches that together hold all the points of one image within a ball. */
typedef struct {
    int first[3], last[3], y, z;
    vf_walk walk;
} vf_ball;

/* For bins, a box from `low` to `high` off the view, as lengths, serves as well as a ball. */
VF_INLINE vf_ball vf_box_in_bins(const vf_space *space, int dim, const vf_bins *bins,
                                 const vf_view *view, const double low[3], const double high[3])
{
    vf_ball ball = {{0, 0, 0}, {0, 0, 0}, 0, 0, {0, 0}};
    VF_EACH_AXIS (k, dim) {
        const double scale = space->per_spacing[k] * (1 + 0x1p-40);
        ball.first[k] = vf_bin_along(bins, k, view->at[k] + (low[k] - view->slack) * scale);
        ball.last[k] = vf_bin_along(bins, k, view->at[k] + (high[k] + view->slack) * scale);
    }
    ball.y = ball.first[1];
    ball.z = ball.first[2];
    return ball;
}

VF_INLINE bool vf_next_in_bins(const vf_bins *bins, int dim, vf_ball *ball, vf_stretch *stretch)
{
    if (ball->y > ball->last[1]) {
        if (dim == 2 || ++ball->z > ball->last[2])
            return false;
        ball->y = ball->first[1];
    }
    const uint32_t row = vf_bin_row(bins, dim, ball->y++, ball->z);
    stretch->begin = row == VF_NONE ? 0 : bins->starts[row + (uint32_t)ball->first[0]];
    stretch->end = row == VF_NONE ? 0 : bins->starts[row + (uint32_t)ball->last[0] + 1];
    return true;
}

VF_INLINE vf_ball vf_ball_in_tree(void)
{
    const vf_ball ball = {{0, 0, 0}, {0, 0, 0}, 0, 0, {1, 0}};
    return ball;
}

/* The radius may shrink from call to call; `nearest_first` then makes it shrink soon. */
VF_INLINE bool vf_next_in_tree(const vf_space *space, int dim, const vf_tree *tree, vf_ball *ball,
                               const double at[3], double radius2, bool nearest_first,
                               vf_stretch *stretch)
{
    for (vf_walk *walk = &ball->walk; walk->node;) {
        const vf_node *node = &tree->nodes[walk->node];
        const double distance2 = vf_node_distance2(space, dim, node, at);
        if (distance2 > radius2 || distance2 == INFINITY) {
            vf_pass_over(walk);
        } else if (walk->node >= tree->leaves) {
            *stretch = vf_leaf_stretch(tree, walk->node);
            vf_pass_over(walk);
            return true;
        } else if (nearest_first) {
            vf_descend_towards(space, dim, tree, walk, at);
        } else {
            vf_descend(walk, false);
        }
    }
    return false;
}

/* The points that a rank searches, and the structures over them. */
typedef struct {
    vf_space space;
    vf_slab slab;
    const double *points; /* by slot */
    vf_bins bins;
    vf_tree tree;
} vf_search;

/* How far off the next few points along the curve are, on the side where they are nearer. */
VF_INLINE double vf_local_spacing(const vf_search *search, int dim, int64_t own)
{
    const int few = 2 * dim - 1;
    const double *at = search->tree.cloud.at;
    double nearer = INFINITY;
    for (int way = -1; way <= 1; way += 2) {
        const int64_t last = own + (int64_t)way * few;
        if (last < 0 || last >= vf_count_of(search->tree.points))
            continue;
        double farthest = 0;
        for (int64_t point = last; point != own; point -= way)
            farthest = vf_max(farthest,
                              vf_distance2(&search->space, dim, at + point * dim, at + own * dim));
        nearer = vf_min(nearer, farthest);
    }
    return sqrt(nearer);
}

/* The lowest slot of the points that lie where this point of the tree does. */
VF_INLINE uint32_t vf_first_twin(const vf_search *search, int dim, uint32_t place)
{
    const vf_tree *tree = &search->tree;
    uint32_t first = tree->cloud.slots[place];
    double at[3];
    vf_load_point(tree->cloud.at, dim, place, at);
    for (vf_walk walk = {1, 0}; walk.node;) {
        const vf_node *node = &tree->nodes[walk.node];
        if (node->first_slot >= first || vf_node_distance2(&search->space, dim, node, at) > 0) {
            vf_pass_over(&walk);
        } else if (walk.node < tree->leaves) {
            vf_descend(&walk, tree->nodes[2 * (size_t)walk.node].first_slot != node->first_slot);
        } else {
            const vf_stretch leaf = vf_leaf_stretch(tree, walk.node);
            for (size_t point = leaf.begin; point < leaf.end; point++)
                if (vf_distance2(&search->space, dim, tree->cloud.at + point * dim, at) == 0)
                    first = VF_MIN(first, tree->cloud.slots[point]);
            vf_pass_over(&walk);
        }
    }
    return first;
}

typedef struct {
    vf_search search;
    vf_counts *counts;
    /* Each slot's place in its bin. For the tree, the ranks along each axis, or NULL. */
    uint32_t *places;
    vf_stretch window; /* the places that fill_bins fills; the last ends at VF_NONE */
    vf_sort_job sort;
    int axis, rank_bits, curve_bits;
    uint32_t first_node;
} vf_search_args;

/* bins.c: twice for each slot, round a scan; for each place. */
VF_DECLARE_KERNEL(count_bins, vf_search_args)
VF_DECLARE_KERNEL(fill_bins, vf_search_args)
VF_DECLARE_KERNEL(copy_into_bins, vf_search_args)

/* tree.c: three for each place of the sort, then for each leaf, and each node of a level. */
VF_DECLARE_KERNEL(key_by_axis, vf_search_args)
VF_DECLARE_KERNEL(rank_along_axis, vf_search_args)
VF_DECLARE_KERNEL(key_by_curve, vf_search_args)
VF_DECLARE_KERNEL(fill_leaves, vf_search_args)
VF_DECLARE_KERNEL(join_children, vf_search_args)

#endif
