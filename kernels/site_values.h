/* Kernels that read or write a value at each site of each droplet. */
#ifndef VF_SITE_VALUES_H
#define VF_SITE_VALUES_H

#include "sites.h"
#include "sums.h"

/* Whole rows of a slab, and the strands that may pass through them. */
typedef struct {
    vf_sites sites;
    uint32_t first_row, end_row, first_strand;
    int64_t stride;
    vf_type type;
    const void *values;
    vf_sum *sums; /* for each strand of the slab */
    int32_t *labels;
} vf_row_args;

/* The sum over a strand, on its way to the rank that owns its droplet. */
typedef struct {
    uint64_t droplet;
    vf_sum sum;
} vf_sent_sum;

/* The parts are the slab's own strands, and then those received. */
typedef struct {
    const uint64_t *owners;
    const vf_sum *sums;
    int64_t strands;
    uint32_t first, own; /* of this rank's droplets */
    uint32_t *places;    /* of the strands among those sent */
    vf_sent_sum *travelling;
    vf_sum *totals;
    const int64_t *sizes;
    double *means;
} vf_mean_args;

/* For each strand from `first_strand` on. */
VF_DECLARE_KERNEL(sum_strands, vf_row_args)
VF_DECLARE_KERNEL(paint_strands, vf_row_args)

/* Two for each strand, round a scan; two for each part; for each droplet. */
VF_DECLARE_KERNEL(mark_foreign_strands, vf_mean_args)
VF_DECLARE_KERNEL(list_foreign_strands, vf_mean_args)
VF_DECLARE_KERNEL(raise_totals, vf_mean_args)
VF_DECLARE_KERNEL(add_parts, vf_mean_args)
VF_DECLARE_KERNEL(take_means, vf_mean_args)

#endif
