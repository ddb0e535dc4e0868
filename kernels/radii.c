/* Finds the radii of droplets, and copies them into the order of the bins and of the tree. */
#include "radii.h"
#include "launch.h"

/* By Newton's method, since cbrt rounds differently from one device to the next. */
VF_INLINE double cube_root(double value)
{
    /* A third of the exponent is within 7% of the root, and each step doubles the digits. */
    const uint64_t one = vf_ordered_bits(1);
    double root = vf_from_ordered_bits(vf_ordered_bits(value) / 3 + one / 3 * 2);
    for (int step = 0; step < 5; step++)
        root -= (root - value / (root * root)) / 3;
    return root;
}

VF_INLINE double equivalent_radius(const vf_space *space, int64_t sites)
{
    const double area = (double)sites * space->spacing[1];
    return space->dim == 2 ? sqrt(area / M_PI) : cube_root(area * space->spacing[2] * 0.75 / M_PI);
}

VF_INLINE void measure_radii(const vf_radius_args *a, int64_t own)
{
    if (a->sizes)
        a->own[own] = equivalent_radius(&a->search.space, a->sizes[own]);
    vf_atomic_max64(&a->radii.range->least, ~vf_ordered_bits(a->own[own]));
    vf_atomic_max64(&a->radii.range->most, vf_ordered_bits(a->own[own]));
}
VF_KERNEL(measure_radii, vf_radius_args, VF_LIGHT)

VF_INLINE void radii_into_bins(const vf_radius_args *a, int64_t place)
{
    a->radii.in_bins[place] = a->radii.by_slot[a->search.bins.cloud.slots[place]];
}
VF_KERNEL(radii_into_bins, vf_radius_args, VF_LIGHT)

VF_INLINE void radii_into_leaves(const vf_radius_args *a, int64_t leaf)
{
    const vf_tree *tree = &a->search.tree;
    const vf_stretch stretch = vf_leaf_stretch(tree, tree->leaves + (uint32_t)leaf);
    vf_largest largest = {0, VF_NONE};
    for (uint32_t place = stretch.begin; place < stretch.end; place++) {
        const uint32_t slot = tree->cloud.slots[place];
        const vf_largest point = {a->radii.by_slot[slot], slot};
        a->radii.in_tree[place] = point.radius;
        if (vf_outranks(point, largest))
            largest = point;
    }
    a->radii.below_node[tree->leaves + leaf] = largest;
}
VF_KERNEL(radii_into_leaves, vf_radius_args, VF_LIGHT)

VF_INLINE void radii_into_parents(const vf_radius_args *a, int64_t index)
{
    const int64_t parent = a->first_node + index;
    const vf_largest *children = a->radii.below_node + 2 * parent;
    a->radii.below_node[parent] = children[vf_outranks(children[1], children[0])];
}
VF_KERNEL(radii_into_parents, vf_radius_args, VF_LIGHT)
