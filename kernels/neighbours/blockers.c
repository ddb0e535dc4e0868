/* Lists the runs that block a view, so that the owner of any site is a few loads away. */
#include "../launch.h"
#include "contact.h"

VF_INLINE void mark_blockers(const vf_contact_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const int64_t left = a->sites.tiling.size[0] - 64LL * ((uint32_t)index % lattice->row_words);
    const uint64_t in_row = vf_bits_between(0, (int)VF_MIN(left, 64) - 1);
    const uint64_t solid = a->fluid ? ~a->fluid[index] & in_row : 0;
    a->blockers.bits[index] = lattice->flags[index] | solid;
    a->blockers.starts[index] = vf_starts_in(lattice, (uint32_t)index) | vf_run_starts(solid);
}
VF_KERNEL(mark_blockers, vf_contact_args, VF_LIGHT)

VF_INLINE void count_blocker_runs(const vf_contact_args *a, int64_t index)
{
    a->blockers.first_run[index] = (uint32_t)vf_popcount(a->blockers.starts[index]);
}
VF_KERNEL(count_blocker_runs, vf_contact_args, VF_LIGHT)

VF_INLINE uint64_t *owner_of(const vf_contact_args *a, uint32_t index, int start)
{
    const uint64_t earlier = a->blockers.starts[index] & ((1ULL << start) - 1);
    return a->blockers.owners + a->blockers.first_run[index] + vf_popcount(earlier);
}

/* Solid runs keep the owner that they were filled with. */
VF_INLINE void name_blocker_runs(const vf_contact_args *a, int64_t strand)
{
    vf_run run;
    for (bool more = vf_first_run(&a->sites, (uint32_t)strand, &run); more;
         more = vf_next_run(&a->sites, &run))
        *owner_of(a, run.word.index, run.start) = a->sites.owners[strand];
}
VF_KERNEL(name_blocker_runs, vf_contact_args, VF_LIGHT)

VF_INLINE void find_rows_of_runs(const vf_contact_args *a, int64_t row)
{
    a->row_starts[row] = a->blockers.first_run[row * a->sites.lattice.row_words];
}
VF_KERNEL(find_rows_of_runs, vf_contact_args, VF_LIGHT)
