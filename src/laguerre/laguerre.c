/* Gives the link stage the radii that weight its cells. */
#include "laguerre.h"

static void share_range(vf_tracker *t, vf_radius_range *on_device)
{
    vf_radius_range range;
    vf_download(t->device, &range, on_device, sizeof range);
    const vf_radius_range *all = vf_gather(&t->ranks, &range, sizeof range);
    for (int r = 0; all && r < t->ranks.size; r++) {
        range.least = VF_MAX(range.least, all[r].least);
        range.most = VF_MAX(range.most, all[r].most);
    }
    vf_transfer(t->device, on_device, &range, sizeof range);
}

void vf_find_radii(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_state *now = t->now;
    const vf_radius_args a = {
        .search = now->search,
        .radii.range = VF_RESERVE(device, &t->buffers.radius_range, vf_radius_range, 0),
        .sizes = t->of_points ? NULL : now->buffers.sizes.data,
        .own = t->of_points ? now->buffers.radii.data
                            : VF_RESERVE(device, &now->buffers.radii, double, now->own.bound)};
    vf_fill(device, a.radii.range, 0, sizeof *a.radii.range);
    vf_measure_radii(device, &a, now->own);
    if (vf_is_split(t))
        share_range(t, a.radii.range);
}

vf_radii vf_hold_radii(vf_tracker *t)
{
    vf_state *now = t->now;
    vf_radius_args a = {
        .search = now->search,
        .radii = {.by_slot = now->buffers.radii.data,
                  .in_bins = VF_RESERVE(t->device, &t->buffers.bin_radii, double, now->held.bound),
                  .range = t->buffers.radius_range.data}};
    if (vf_is_split(t))
        a.radii.by_slot = vf_send(&t->router, &now->spread, a.radii.by_slot, sizeof(double),
                                  &now->buffers.held_radii);
    vf_radii_into_bins(t->device, &a, now->held);
    return a.radii;
}

void vf_radii_into_tree(vf_tracker *t, vf_radii *radii)
{
    vf_device *device = t->device;
    const uint32_t leaves = t->now->search.tree.leaves;
    radii->in_tree = VF_RESERVE(device, &t->buffers.tree_radii, double, t->now->held.bound);
    radii->below_node = VF_RESERVE(device, &t->buffers.heaviest, vf_largest, 2LL * leaves);
    vf_radius_args a = {.search = t->now->search, .radii = *radii};
    vf_radii_into_leaves(device, &a, vf_up_to(leaves));
    for (a.first_node = leaves / 2; a.first_node > 0; a.first_node /= 2)
        vf_radii_into_parents(device, &a, vf_up_to(a.first_node));
}

bool vf_radii_differ(vf_tracker *t)
{
    vf_radius_range range;
    vf_download(t->device, &range, t->buffers.radius_range.data, sizeof range);
    return ~range.least != range.most;
}
