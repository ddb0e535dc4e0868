/* Gathers the droplets that overlap into merges and splits. */
#include "lineage.h"
#include "launch.h"

/* The letter holds twice the size, and 1 more from a hub's own match. */
VF_INLINE void write_to_hubs(const vf_lineage_args *a, int64_t own)
{
    const uint32_t partner = a->own.fates[own].partner;
    a->letters[own] = vf_letter_to(&a->other.directory,
                                   partner != VF_NONE ? partner : ~(uint32_t)a->most_overlap[own],
                                   2 * (uint64_t)a->own.sizes[own] + (partner != VF_NONE));
}
VF_KERNEL(write_to_hubs, vf_lineage_args, VF_LIGHT)

VF_INLINE void gather_families(const vf_lineage_args *a, int64_t i)
{
    vf_letter *letter = &a->letters[i];
    if (!letter->value)
        return;
    const size_t hub = letter->to - a->other.directory.first;
    const uint64_t size = letter->value / 2;
    /* A speck, lost in the noise of the hub's size, must not end its track. */
    if (letter->value % 2 == 0 && 3 * (double)size * (double)size < (double)a->other.sizes[hub]) {
        letter->value = 0;
        return;
    }
    vf_atomic_add64(&a->other_families[hub].sites, size);
    vf_atomic_max64(&a->other_families[hub].smallest, ~size);
    vf_atomic_add64(&a->other_families[hub].count, 1);
}
VF_KERNEL(gather_families, vf_lineage_args, VF_LIGHT)

/* A droplet that has only moved into another's place is too small to hold them both. */
VF_INLINE bool is_hub(const vf_family *family, int64_t size)
{
    return family->count > 1 && 2 * (uint64_t)size + ~family->smallest > 2 * family->sites &&
           (uint64_t)size < 2 * family->sites;
}

VF_INLINE void judge_families(const vf_lineage_args *a, int64_t i)
{
    vf_letter *letter = &a->letters[i];
    const size_t hub = letter->to - a->other.directory.first;
    if (letter->value && !is_hub(&a->other_families[hub], a->other.sizes[hub]))
        letter->value = 0;
}
VF_KERNEL(judge_families, vf_lineage_args, VF_LIGHT)

VF_INLINE void keep_hubs(const vf_lineage_args *a, int64_t own)
{
    a->hubs[own] = a->letters[own].value ? (uint32_t)a->letters[own].to : VF_NONE;
}
VF_KERNEL(keep_hubs, vf_lineage_args, VF_LIGHT)

VF_INLINE void end_tracks_of_kin(const vf_lineage_args *a, int64_t own)
{
    vf_fate fate = {VF_NONE, VF_KIN_BIT | a->hubs[own]};
    if (is_hub(&a->own_families[own], a->own.sizes[own]))
        fate.shift = a->own_is_past ? VF_EVENT_SPLIT : VF_EVENT_MERGE;
    else if (a->hubs[own] == VF_NONE)
        return;
    a->own.fates[own] = fate;
}
VF_KERNEL(end_tracks_of_kin, vf_lineage_args, VF_LIGHT)
