/* The kernels that draw rows of a synthetic foam. */
#ifndef VF_SYNTH_FOAM_H
#define VF_SYNTH_FOAM_H

#include "device.h"
#include "synth_lanes.h"

typedef struct {
    double centre[3];
    double weight; /* neighbours share the room between them in this ratio */
    double radius_squared;
} vf_foam_ball;

typedef struct {
    vf_lattice lattice;
    int64_t frame;
    double drift[3];
    /* The droplets of some layers of cells along the slowest axis, which may pass the seam. */
    vf_foam_ball *balls;
    int64_t first_layer, balls_in_layer;
    float *values;
    int64_t first_row;
} vf_foam_args;

/* The last odd or even node at or before a coordinate. */
VF_INLINE int64_t vf_node_below(const vf_foam_args *args, int axis, double coordinate, int odd)
{
    const double node = (coordinate - args->drift[axis]) / args->lattice.half_cell[axis];
    return 2 * (int64_t)floor((node - odd) / 2) + odd;
}

/* For each ball. */
VF_DECLARE_KERNEL(foam_place, vf_foam_args)
/* For each ball but those of the first and last layer. */
VF_DECLARE_KERNEL(foam_inflate, vf_foam_args)
/* For each value. */
VF_DECLARE_KERNEL(foam_clear, vf_foam_args)
/* For each row and each node along x. */
VF_DECLARE_KERNEL(foam_draw, vf_foam_args)

typedef struct {
    vf_lanes lanes;
    int64_t frame;
    float *values;
    int64_t first_row, rows;
} vf_lanes_args;

/* For each droplet of a fast foam. */
VF_DECLARE_KERNEL(lanes_draw, vf_lanes_args)

#endif
