/* Kernels of the digital rule: each droplet goes round the sites that are nearest to its centre. */
#ifndef VF_DIGITAL_H
#define VF_DIGITAL_H

#include "../route.h"
#include "../stars.h"
#include "../tiling.h"
#include "link_set.h"

/* From one centre to another, as lengths. */
typedef struct VF_ALIGNED(16) {
    double x, y;
} vf_way;

typedef struct {
    vf_space space;
    vf_tiling tiling;
    double rest_of_tilt; /* that of the space, less the whole sites of the tiling */
    vf_mask mask;
    vf_way error; /* bounds that of a way */

    /* The Voronoi cells of this rank's droplets and ghosts, with every face. */
    vf_directory directory;
    const double *centres;
    const uint32_t *offsets;
    const uint64_t *links;
    vf_way *ways;      /* for each link; NaN if its far end is not here */
    uint32_t *lacking; /* set if such a link mattered */

    /* A rank goes round the points that it holds in its slab, since it has their mask. */
    vf_slab slab;
    const uint64_t *indices; /* NULL on one rank */
    const vf_star *stars;
    vf_link_set set;
} vf_digital_args;

/* digital.c: for each droplet and ghost; for each point held. */
VF_DECLARE_KERNEL(measure_ways, vf_digital_args)
VF_DECLARE_KERNEL(trace_digital_cells, vf_digital_args)

#endif
