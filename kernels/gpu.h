/* What only a GPU has: streams, page-locked memory and recorded frames. */
#ifndef VF_GPU_H
#define VF_GPU_H

#include "device.h"

VF_BEGIN_C

struct vf_gpu_calls {
    void (*close)(vf_device *);
    /* Makes the GPU current for this thread, and gives the caller's back afterwards. */
    void (*enter)(vf_device *);
    void (*leave)(vf_device *);
    bool (*can_read)(const vf_device *, const void *memory);
    /* Orders our work after whatever the caller's stream holds now. */
    void (*await_input)(vf_device *);
    /* Page-locked host memory, which a recording can copy into. */
    void *(*pin)(vf_device *, size_t bytes);
    void (*unpin)(void *memory);
    void (*begin_recording)(vf_device *);
    void *(*end_recording)(vf_device *);
    void (*replay)(vf_device *, void *recording);
    void (*forget)(void *recording);
    /* See src/side.h. */
    void (*branch)(vf_device *);
    void (*change_sides)(vf_device *);
    void (*rejoin)(vf_device *);
};

/* The number of GPUs that can be used; if none, `why` says why. */
int vf_gpu_count(const char **why);
/* Opens GPU `ordinal`, or the current one if it is negative, and returns its ordinal. */
int vf_gpu_open(vf_device *device, int ordinal, void *input_stream);

void vf_gpu_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total);
void vf_gpu_sort(vf_device *device, const vf_sort_job *job);
void vf_gpu_flag(vf_device *device, const vf_flag_job *job);
void vf_gpu_read(vf_device *device, const void *memory, size_t bytes);

/* Fails the device if `error` is a CUDA error. */
void vf_gpu_check(vf_device *device, int error, const char *doing);

VF_END_C

#endif
