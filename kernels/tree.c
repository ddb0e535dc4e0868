/* Builds the tree from the points in the bins. Where bins are crowded, the curve runs through the
 * ranks of the coordinates, not their values, so it resolves a cluster of any tightness beside an
 * outlier at any distance. */
#include "launch.h"
#include "search.h"

VF_INLINE bool is_padding(const vf_search_args *a, int64_t place)
{
    return place >= vf_count_of(a->search.tree.points);
}

VF_INLINE void key_by_axis(const vf_search_args *a, int64_t point)
{
    a->sort.values[point] = (uint32_t)point;
    a->sort.keys[point] =
        is_padding(a, point)
            ? UINT64_MAX
            : vf_ordered_bits(a->search.bins.cloud.at[point * a->search.space.dim + a->axis]);
}
VF_KERNEL(key_by_axis, vf_search_args, VF_LIGHT)

VF_INLINE void rank_along_axis(const vf_search_args *a, int64_t place)
{
    const uint64_t *keys = a->sort.sorted_keys;
    const bool tied = place > 0 && keys[place - 1] == keys[place];
    a->places[(int64_t)a->sort.sorted_values[place] * a->search.space.dim + a->axis] =
        (uint32_t)(tied ? vf_count_below(keys, place, keys[place]) : place);
}
VF_KERNEL(rank_along_axis, vf_search_args, VF_LIGHT)

/* The distance along a Hilbert curve, by Skilling's method (AIP Conf. Proc. 707, 381). */
VF_INLINE uint64_t hilbert(uint32_t at[3], int dim, int bits)
{
    uint64_t gray = 0;
    for (int level = bits - 1; level >= 0; level--) {
        const uint32_t lower = (1U << level) - 1;
        VF_EACH_AXIS (k, dim) {
            const bool set = at[k] >> level & 1;
            const uint32_t swapped = set ? 0 : (at[0] ^ at[k]) & lower;
            at[0] ^= set ? lower : swapped;
            at[k] ^= swapped;
            gray = gray << 1 | set;
        }
    }
    for (int step = 1; step < 64; step *= 2)
        gray ^= gray >> step;
    return gray;
}

VF_INLINE uint32_t half_bin(const vf_search_args *a, int64_t point, int axis)
{
    const vf_bins *bins = &a->search.bins;
    const double at = bins->cloud.at[point * a->search.space.dim + axis] - bins->origin[axis];
    return (uint32_t)vf_min(2 * at * bins->per_unit[axis], 2.0 * bins->size[axis] - 1);
}

VF_INLINE void key_by_curve(const vf_search_args *a, int64_t point)
{
    const int dim = a->search.space.dim;
    uint32_t ranks[3] = {0, 0, 0};
    VF_EACH_AXIS (k, dim)
        ranks[k] = is_padding(a, point) ? 0
                   : a->places ? a->places[point * dim + k] >> (a->rank_bits - a->curve_bits)
                               : half_bin(a, point, k);
    a->sort.values[point] = (uint32_t)point;
    a->sort.keys[point] = is_padding(a, point) ? UINT64_MAX : hilbert(ranks, dim, a->curve_bits);
}
VF_KERNEL(key_by_curve, vf_search_args, VF_LIGHT)

VF_INLINE void include(vf_node *node, const double low[3], const double high[3], uint32_t slot)
{
    VF_EACH_AXIS (k, 3) {
        node->low[k] = VF_MIN(node->low[k], low[k]);
        node->high[k] = VF_MAX(node->high[k], high[k]);
    }
    node->first_slot = VF_MIN(node->first_slot, slot);
}

enum { LANES = VF_ON_GPU(4) };

VF_INLINE void fill_leaves(const vf_search_args *a, int64_t leaf)
{
    const vf_tree *tree = &a->search.tree;
    const vf_stretch stretch = vf_leaf_stretch(tree, tree->leaves + (uint32_t)leaf);
    vf_node node = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, VF_NONE};
    for (uint32_t place = stretch.begin + (uint32_t)vf_lane(LANES); place < stretch.end;
         place += LANES) {
        const uint32_t point = a->sort.sorted_values[place],
                       slot = a->search.bins.cloud.slots[point];
        double at[3];
        vf_load_point(a->search.bins.cloud.at, a->search.space.dim, point, at);
        vf_store_point(tree->cloud.at, a->search.space.dim, place, at);
        tree->cloud.slots[place] = slot;
        include(&node, at, at, slot);
    }
    VF_EACH_AXIS (k, a->search.space.dim) {
        VF_COMBINE_LANES(LANES, node.low[k], VF_MIN)
        VF_COMBINE_LANES(LANES, node.high[k], VF_MAX)
    }
    VF_COMBINE_LANES(LANES, node.first_slot, VF_MIN)
    if (vf_lane(LANES) == 0)
        tree->nodes[tree->leaves + leaf] = node;
}
VF_KERNEL_IN_LANES(fill_leaves, vf_search_args, VF_LIGHT, LANES)

VF_INLINE void join_children(const vf_search_args *a, int64_t index)
{
    vf_node *nodes = a->search.tree.nodes;
    const int64_t parent = a->first_node + index;
    const vf_node *second = &nodes[2 * parent + 1];
    vf_node node = nodes[2 * parent];
    include(&node, second->low, second->high, second->first_slot);
    nodes[parent] = node;
}
VF_KERNEL(join_children, vf_search_args, VF_LIGHT)
