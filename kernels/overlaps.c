/* Finds the droplet of the other frame that each unmatched one shares the most sites with. */
#include "launch.h"
#include "lineage.h"

typedef struct {
    uint32_t own, other, sites;
} overlap;

VF_INLINE void post_overlap(const vf_lineage_args *a, const overlap *o)
{
    if (o->other == VF_NONE)
        return;
    const uint32_t at = vf_claim(a->counts, VF_OVERLAPS, 1);
    const vf_letter letter = {o->own, vf_link(o->sites, o->other)};
    if (at < a->room)
        a->letters[at] = letter;
}

/* Adds to the overlap, and posts it whenever the other droplet changes. */
VF_INLINE void overlap_bits(const vf_lineage_args *a, vf_word word, uint64_t bits, overlap *o)
{
    for (uint64_t left = bits & a->other_sites.lattice.flags[word.index]; left;) {
        const int bit = vf_lowest_bit(left);
        const uint64_t shared = left & vf_run_at(&a->other_sites, word, bit).bits;
        const uint32_t found = vf_link_droplet(vf_owner_at(&a->other_sites, word, bit));
        if (found != o->other) {
            post_overlap(a, o);
            o->other = found;
            o->sites = 0;
        }
        o->sites += (uint32_t)vf_popcount(shared);
        left &= ~shared;
    }
}

VF_INLINE bool first_unmatched_run(const vf_lineage_args *a, int64_t strand, vf_run *run)
{
    const uint32_t own = vf_link_droplet(a->own_sites.owners[strand]);
    return own != VF_NONE && a->own.fates[vf_position(&a->own.directory, own)].partner == VF_NONE &&
           vf_first_run(&a->own_sites, (uint32_t)strand, run);
}

VF_INLINE void list_overlaps(const vf_lineage_args *a, int64_t strand)
{
    overlap o = {vf_link_droplet(a->own_sites.owners[strand]), VF_NONE, 0};
    vf_run run;
    for (bool more = first_unmatched_run(a, strand, &run); more;
         more = vf_next_run(&a->own_sites, &run))
        overlap_bits(a, run.word, run.bits, &o);
    post_overlap(a, &o);
}
VF_KERNEL(list_overlaps, vf_lineage_args, VF_LIGHT)

VF_INLINE void count_drifted_runs(const vf_lineage_args *a, int64_t strand)
{
    uint32_t count = 0;
    vf_run run;
    for (bool more = first_unmatched_run(a, strand, &run); more;
         more = vf_next_run(&a->own_sites, &run))
        count++;
    a->runs_before[strand] = count;
}
VF_KERNEL(count_drifted_runs, vf_lineage_args, VF_LIGHT)

/* The two frames' seams may differ, so a run first joins its droplet's centre. */
VF_INLINE vf_drifted_run drift_run(const vf_lineage_args *a, uint64_t owner, const vf_run *run)
{
    vf_drifted_run out = {0, {0, 0, 0}, 0, vf_link_droplet(owner)};
    const vf_drift *drift = &a->drifts[vf_position(&a->own.directory, out.own)];
    int32_t shift[3];
    vf_site_at(&a->own_sites, run->word, run->start, out.at);
    VF_EACH_AXIS (k, 3) {
        shift[k] = vf_shift_along((uint32_t)owner, k);
        out.at[k] += drift->sites[k];
    }
    vf_shift_site(&a->own_sites.tiling, shift, out.at);
    if (drift->known && vf_wrap_row(&a->other_sites.tiling, out.at, shift)) {
        out.layer = (uint64_t)(a->own_sites.lattice.dim == 2 ? out.at[1] : out.at[2]);
        out.count = (uint32_t)vf_popcount(run->bits);
    }
    return out;
}

VF_INLINE void list_drifted_runs(const vf_lineage_args *a, int64_t strand)
{
    uint32_t at = a->runs_before[strand];
    vf_run run;
    for (bool more = first_unmatched_run(a, strand, &run); more;
         more = vf_next_run(&a->own_sites, &run))
        a->runs[at++] = drift_run(a, a->own_sites.owners[strand], &run);
}
VF_KERNEL(list_drifted_runs, vf_lineage_args, VF_LIGHT)

VF_INLINE void list_drifted_overlaps(const vf_lineage_args *a, int64_t i)
{
    const vf_drifted_run run = a->runs[i];
    const vf_sites *sites = &a->other_sites;
    overlap o = {run.own, VF_NONE, 0};
    vf_segment segment;
    for (int64_t x = run.at[0];
         vf_next_segment(&sites->tiling, &x, run.at[0] + run.count - 1, &segment);) {
        const vf_word word =
            vf_word_in(&sites->lattice, segment.column, (uint32_t)(run.at[1] - sites->origin[1]),
                       (uint32_t)(run.at[2] - sites->origin[2]));
        overlap_bits(a, word, vf_segment_bits(&segment), &o);
    }
    post_overlap(a, &o);
}
VF_KERNEL(list_drifted_overlaps, vf_lineage_args, VF_LIGHT)

VF_INLINE void key_overlaps(const vf_lineage_args *a, int64_t i)
{
    const vf_letter letter = a->letters[i];
    a->sort.keys[i] = vf_link((uint32_t)letter.to - a->own.directory.first, (uint32_t)letter.value);
    a->sort.values[i] = (uint32_t)(letter.value >> 32);
}
VF_KERNEL(key_overlaps, vf_lineage_args, VF_LIGHT)

/* A thread sums a pair's letters up to the end of a lot, and adds that at the pair's first letter.
 * The last sum there is the largest. Of equal overlaps, the lowest index wins. */
VF_INLINE void sum_overlaps(const vf_lineage_args *a, int64_t i)
{
    enum { LOT = 32 };
    const uint64_t *keys = a->sort.sorted_keys, pair = keys[i];
    const bool is_first = i == 0 || keys[i - 1] != pair;
    if (!is_first && i % LOT != 0)
        return;
    uint64_t *total = &a->pair_sites[is_first ? i : vf_count_below(keys, i, pair)], sites = 0;
    do
        sites += a->sort.sorted_values[i++];
    while (i % LOT != 0 && i < a->sort.count && keys[i] == pair);
    sites += vf_atomic_add64(total, sites);
    vf_atomic_max64(&a->most_overlap[pair >> 32],
                    vf_link((uint32_t)VF_MIN(sites, VF_NONE), ~(uint32_t)pair));
}
VF_KERNEL(sum_overlaps, vf_lineage_args, VF_LIGHT)
