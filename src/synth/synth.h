/* What the parts of synth share. */
#ifndef VF_SYNTH_H
#define VF_SYNTH_H

#include "context.h"
#include "synth_lattice.h"
#include "voroflip_synth.h"

struct vf_foam {
    vf_context *context;
    vf_lattice lattice;
    vf_buffer balls, host_balls;
};

/* Chooses the lattice that fits the box, and the squeezes that are safe in it. */
vf_status vf_plan_lattice(const vf_foam_config *config, vf_lattice *lattice);

/* Enters the context, and returns the device that can write the caller's memory. Nothing runs on
 * it if there is none. */
vf_device *vf_enter_to_write(vf_context *context, const void *data, vf_memory memory);

#endif
