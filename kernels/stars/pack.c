/* Collects what the passes leave: the stars still to do, and the rows, as one sparse array. */
#include "../launch.h"
#include "../stars.h"

VF_INLINE void list_hard_stars(const vf_star_args *a, int64_t place)
{
    const uint32_t slot = a->search.tree.cloud.slots[place];
    if (a->short_lengths && a->short_lengths[slot])
        return;
    const uint32_t pass = a->lengths[slot];
    if (pass == VF_FOR_SECOND_PASS)
        a->hard[vf_claim(a->counts, VF_TREE_STARS, 1)] = (uint32_t)place;
    else if (pass == VF_FOR_LAST_PASS)
        a->leftovers[vf_claim(a->counts, VF_EXACT_STARS, 1)] = (uint32_t)place;
}
VF_KERNEL(list_hard_stars, vf_star_args, VF_LIGHT)

/* `cutters` is not yet in use, and holds the marks and their scan. */
VF_INLINE void mark_first_twins(const vf_star_args *a, int64_t place)
{
    a->sample.cutters[place] = vf_first_twin(&a->search, a->search.space.dim, (uint32_t)place) ==
                               a->search.tree.cloud.slots[place];
}
VF_KERNEL(mark_first_twins, vf_star_args, VF_HEAVY)

VF_INLINE void list_first_twins(const vf_star_args *a, int64_t place)
{
    if (a->sample.cutters[place] != a->sample.cutters[place + 1])
        a->sample.distinct[a->sample.cutters[place]] = (uint32_t)place;
}
VF_KERNEL(list_first_twins, vf_star_args, VF_LIGHT)

/* Later passes write the stars that were not wrapped. */
VF_INLINE void lengthen_stars(const vf_star_args *a, int64_t slot)
{
    vf_set_inner_star(a, (uint32_t)slot, a->short_lengths[slot]);
}
VF_KERNEL(lengthen_stars, vf_star_args, VF_LIGHT)

VF_INLINE void pack_rows(const vf_star_args *a, int64_t slot)
{
    const uint32_t begin = a->lengths[slot], length = a->lengths[slot + 1] - begin;
    size_t from = (size_t)slot * a->stride;
    if (length > a->stride)
        from = a->spill + a->rows[from];
    for (uint32_t i = (uint32_t)vf_lane(VF_ROW_LANES); i < length; i += VF_ROW_LANES) {
        const uint64_t link = a->rows[from + i];
        a->links[begin + i] =
            a->indices ? vf_link((uint32_t)a->indices[vf_link_droplet(link)], (uint32_t)link)
                       : link;
        if (a->areas)
            a->link_areas[begin + i] = a->areas[from + i];
    }
    if (a->indices && vf_lane(VF_ROW_LANES) == 0 && a->stars[slot].twin != VF_NONE)
        a->stars[slot].twin = (uint32_t)a->indices[a->stars[slot].twin];
}
VF_KERNEL_IN_LANES(pack_rows, vf_star_args, VF_LIGHT, VF_ROW_LANES)
