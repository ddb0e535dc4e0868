/* Turns the tracker's strands into runs that each know their owner. */
#include "bodies.h"
#include "launch.h"

VF_INLINE bool percolates(const vf_label_args *found, uint32_t strand)
{
    const vf_image own = {found->seams.node_of[vf_cluster_of(found, strand)], {0, 0, 0}};
    return own.node != VF_NONE &&
           found->seams.marks[vf_find_shifted(&found->seams.forest, own).node] & VF_PERCOLATES;
}

/* Whether the strand is of a cluster that is too small or too large. */
VF_INLINE bool is_refused(const vf_body_args *a, uint32_t strand)
{
    return vf_link_droplet(a->found.sites.owners[strand]) == VF_NONE && !a->keeps_unowned &&
           !(a->knows_clusters && percolates(&a->found, strand));
}

VF_INLINE int64_t held_word(const vf_body_args *a, const vf_run *run)
{
    return VF_HALO_LAYERS * a->held.layer_words + run->word.index;
}

VF_INLINE void drop_refused_strands(const vf_body_args *a, int64_t strand)
{
    const vf_sites *sites = &a->found.sites;
    if (!is_refused(a, (uint32_t)strand))
        return;
    vf_run run;
    for (bool more = vf_first_run(sites, (uint32_t)strand, &run); more;
         more = vf_next_run(sites, &run))
        vf_atomic_add64(&a->flags[held_word(a, &run)], 0 - run.bits);
}
VF_KERNEL(drop_refused_strands, vf_body_args, VF_HEAVY)

VF_INLINE void count_held_runs(const vf_body_args *a, int64_t word)
{
    a->held.first_run[word] = (uint32_t)vf_popcount(vf_starts_in(&a->held.lattice, (uint32_t)word));
}
VF_KERNEL(count_held_runs, vf_body_args, VF_LIGHT)

VF_INLINE void name_held_runs(const vf_body_args *a, int64_t strand)
{
    const vf_sites *sites = &a->found.sites;
    if (is_refused(a, (uint32_t)strand))
        return;
    uint64_t owner = sites->owners[strand];
    if (a->held.lattice.dim == 2) {
        const int shift[3] = {vf_shift_along((uint32_t)owner, 0), 0,
                              vf_shift_along((uint32_t)owner, 1)};
        owner = vf_link(vf_link_droplet(owner), vf_pack_shift(shift));
    }
    vf_run run;
    for (bool more = vf_first_run(sites, (uint32_t)strand, &run); more;
         more = vf_next_run(sites, &run))
        a->held.owners[vf_run_of(&a->held, held_word(a, &run), run.start)] = owner;
}
VF_KERNEL(name_held_runs, vf_body_args, VF_HEAVY)
