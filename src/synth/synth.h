/* What the parts of synth share. */
#ifndef VF_SYNTH_H
#define VF_SYNTH_H

#include "context.h"
#include "synth_lanes.h"
#include "voroflip_synth.h"

#define VF_LEAST_SPACING 6.0

struct vf_foam {
    vf_context *context;
    vf_foam_config config;
    vf_lattice lattice; /* of a gentle foam; a fast one has no blocks */
    vf_lanes lanes;     /* of a fast foam */
    vf_buffer balls, host_balls;
};

/* Chooses the lattice that fits the box, and the squeezes that are safe in it. */
vf_status vf_plan_lattice(const vf_foam_config *config, vf_lattice *lattice);

vf_status vf_plan_lanes(const vf_foam_config *config, vf_lanes *lanes);

/* A random start, and an oblique velocity, so that droplets cross every seam. */
void vf_plan_drift(const vf_foam_config *config, double speed, double start[3], double velocity[3]);

/* Enters the context, and returns the device that can write the caller's memory. Nothing runs on
 * it if there is none. */
vf_device *vf_enter_to_write(vf_context *context, const void *data, vf_memory memory);

#endif
