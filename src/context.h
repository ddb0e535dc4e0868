/* What a context holds, and the brackets round each public call that uses its device. */
#ifndef VF_CONTEXT_H
#define VF_CONTEXT_H

#include "buffer.h"

struct vf_context {
    vf_device device; /* where the stages run */
    vf_device host;   /* the CPU, for work on host memory */
    const vf_exchange *exchange;
    void *staging;            /* page-locked, for large copies from a GPU */
    vf_tracker *triangulator; /* kept for its buffers */
    bool direct;              /* the exchange takes the device's memory */
    bool direct_lost;         /* and can no longer, as all ranks know */
    int gpu;                  /* its ordinal, or -1 */
};

/* Clears the status of both devices and makes the GPU current. Returns the device. */
vf_device *vf_enter(vf_context *context);
/* Returns the status that the call ended with. */
vf_status vf_leave(vf_context *context);

/* Fails unless the device can read the caller's memory, and waits for the stream that writes it. */
void vf_accept_input(vf_context *context, const void *data, vf_memory memory);

/* Copies device memory into ordinary host memory, on all threads. */
void vf_bring_to_host(vf_context *context, void *to, const void *from, size_t bytes);

#endif
