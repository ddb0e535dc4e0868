/* Kernels that find merges and splits by the overlap of sites.
 *
 * A hub is the child of a merge or the parent of a split. Its kin, in the other frame, are its own
 * match and the unmatched droplets that overlap it more than they do any other. */
#ifndef VF_KERNELS_LINEAGE_H
#define VF_KERNELS_LINEAGE_H

#include "match.h"
#include "sites.h"

/* What a droplet has heard from those that may be its kin. */
typedef struct {
    uint64_t sites, smallest; /* the latter is inverted */
    uint64_t count;
} vf_family;

/* A run of an unmatched droplet, where its drift takes it. */
typedef struct {
    uint64_t layer; /* which names the rank */
    int64_t at[3];  /* x is not wrapped */
    uint32_t count, own;
} vf_drifted_run;

typedef struct {
    vf_droplets own, other;
    bool own_is_past;
    vf_sites own_sites, other_sites;
    vf_counts *counts;

    const vf_drift *drifts;
    uint32_t *runs_before; /* for each own strand */
    vf_drifted_run *runs;

    /* Letters to own droplets: the sites shared << 32 | the other droplet. */
    vf_letter *letters;
    uint32_t room;
    vf_sort_job sort;
    uint64_t *pair_sites;   /* at the first of each pair's sorted letters */
    uint64_t *most_overlap; /* for each own droplet: the sites shared << 32 | ~ the other */

    uint32_t *hubs; /* for each own droplet, or VF_NONE */
    vf_family *own_families, *other_families;
} vf_lineage_args;

/* overlaps.c: three for each own strand; for each drifted run; twice for each overlap, round a
 * sort. */
VF_DECLARE_KERNEL(list_overlaps, vf_lineage_args)
VF_DECLARE_KERNEL(count_drifted_runs, vf_lineage_args)
VF_DECLARE_KERNEL(list_drifted_runs, vf_lineage_args)
VF_DECLARE_KERNEL(list_drifted_overlaps, vf_lineage_args)
VF_DECLARE_KERNEL(key_overlaps, vf_lineage_args)
VF_DECLARE_KERNEL(sum_overlaps, vf_lineage_args)

/* lineage.c: for each own droplet; twice for each letter; twice for each own droplet. */
VF_DECLARE_KERNEL(write_to_hubs, vf_lineage_args)
VF_DECLARE_KERNEL(gather_families, vf_lineage_args)
VF_DECLARE_KERNEL(judge_families, vf_lineage_args)
VF_DECLARE_KERNEL(keep_hubs, vf_lineage_args)
VF_DECLARE_KERNEL(end_tracks_of_kin, vf_lineage_args)

#endif
