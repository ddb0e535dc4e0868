/* Kernels that turn rows of simplices into a mesh with adjacency. */
#ifndef VF_KERNELS_MESH_H
#define VF_KERNELS_MESH_H

#include "stars.h"

typedef struct {
    int dim;
    const uint32_t *offsets;
    const uint64_t *rows;
    const vf_star *stars;
    int32_t *simplices, *neighbours, *twins;
    vf_counts *counts;
    uint32_t *facets; /* a hash table of simplex * (dim + 1) + the corner left out */
    uint64_t facet_room, corner_count;
} vf_mesh_args;

/* For each point; for each corner of each simplex. */
VF_DECLARE_KERNEL(list_simplices, vf_mesh_args)
VF_DECLARE_KERNEL(join_facets, vf_mesh_args)

#endif
