/* The means of other fields over the latest frame's droplets. */
#ifndef VF_SAMPLES_H
#define VF_SAMPLES_H

#include "buffer.h"

/* Each frame clears `count` and `rows`. */
typedef struct {
    int count;
    int64_t rows; /* put so far, or -1 once some were refused */
    vf_status refusal;
    char reason[512];
    char names[VF_MAX_SAMPLES][VF_SAMPLE_NAME_BYTES];
    struct {
        vf_buffer means[VF_MAX_SAMPLES]; /* a double for each droplet that this rank owns */
        vf_buffer staged, sums, places, travelling, totals;
        vf_sorter sorter;
    } buffers;
} vf_samples;

#endif
