/* Finds merges and splits by the overlap of sites. */
#include "lineage.h"
#include "launch.h"

VF_INLINE void add_overlap(const vf_lineage_args *a, uint32_t own, uint32_t other, uint32_t sites)
{
    if (other == VF_NONE)
        return;
    const uint32_t at = vf_claim(a->counts, VF_OVERLAPS, 1);
    const vf_letter letter = {own, vf_link(sites, other)};
    if (at < a->room)
        a->letters[at] = letter;
}

VF_INLINE void list_overlaps(const vf_lineage_args *a, int64_t strand)
{
    const uint32_t own = vf_link_droplet(a->own_sites.owners[strand]);
    if (own == VF_NONE || a->own.fates[vf_position(&a->own.directory, own)].partner != VF_NONE)
        return;
    uint32_t other = VF_NONE, sites = 0;
    vf_run run;
    for (bool more = vf_first_run(&a->own_sites, (uint32_t)strand, &run); more;
         more = vf_next_run(&a->own_sites, &run))
        for (uint64_t left = run.bits & a->other_sites.lattice.flags[run.word.index]; left;) {
            const int bit = vf_lowest_bit(left);
            const uint64_t shared = left & vf_run_at(&a->other_sites, run.word, bit).bits;
            const uint32_t found = vf_link_droplet(vf_owner_at(&a->other_sites, run.word, bit));
            if (found != other) {
                add_overlap(a, own, other, sites);
                other = found;
                sites = 0;
            }
            sites += (uint32_t)vf_popcount(shared);
            left &= ~shared;
        }
    add_overlap(a, own, other, sites);
}
VF_KERNEL(list_overlaps, vf_lineage_args, VF_LIGHT)

VF_INLINE void key_overlaps(const vf_lineage_args *a, int64_t i)
{
    const vf_letter letter = a->letters[i];
    a->sort.keys[i] = vf_link((uint32_t)letter.to - a->own.directory.first, (uint32_t)letter.value);
    a->sort.values[i] = (uint32_t)(letter.value >> 32);
}
VF_KERNEL(key_overlaps, vf_lineage_args, VF_LIGHT)

/* Of equal overlaps, the lowest index wins. */
VF_INLINE void sum_overlaps(const vf_lineage_args *a, int64_t first)
{
    const uint64_t *keys = a->sort.sorted_keys, pair = keys[first];
    if (first > 0 && keys[first - 1] == pair)
        return;
    uint64_t sites = 0;
    for (int64_t i = first; i < a->sort.count && keys[i] == pair; i++)
        sites += a->sort.sorted_values[i];
    vf_atomic_max64(&a->most_overlap[pair >> 32],
                    vf_link((uint32_t)VF_MIN(sites, VF_NONE), ~(uint32_t)pair));
}
VF_KERNEL(sum_overlaps, vf_lineage_args, VF_LIGHT)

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
