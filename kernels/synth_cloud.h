/* The kernel that makes synthetic points. */
#ifndef VF_SYNTH_CLOUD_H
#define VF_SYNTH_CLOUD_H

#include "device.h"
#include "voroflip_synth.h"

typedef struct {
    vf_cloud cloud;
    int64_t side; /* of the smallest grid that holds all the points */
    int64_t frame, first;
    double *coordinates;
    int64_t *ids;
} vf_cloud_args;

/* For each point. */
VF_DECLARE_KERNEL(cloud_place, vf_cloud_args)

#endif
