/* The CUDA back end, and what only a GPU can do: streams and recorded frames. */
#ifndef VF_GPU_H
#define VF_GPU_H

#include "device.h"

VF_BEGIN_C

/* The number of GPUs that can be used; if none, `why` says why. */
int vf_gpu_count(const char **why);
/* Opens GPU `ordinal`, or the current one if it is negative, and returns its ordinal. */
int vf_gpu_open(vf_device *device, int ordinal, void *input_stream);
void vf_gpu_close(vf_device *device);

/* Makes the device current for this thread, and gives the caller's back afterwards. */
void vf_gpu_enter(vf_device *device);
void vf_gpu_leave(vf_device *device);

/* Orders our work after whatever the caller's stream holds now. */
void vf_gpu_await_input(vf_device *device);
bool vf_gpu_can_read(const vf_device *device, const void *memory);

/* Page-locked host memory, which a recording can copy into. */
void *vf_gpu_pin(vf_device *device, size_t bytes);
void vf_gpu_unpin(void *memory);

void vf_gpu_begin_recording(vf_device *device);
/* Returns NULL if the recording was abandoned. */
void *vf_gpu_end_recording(vf_device *device);
void vf_gpu_replay(vf_device *device, void *recording);
void vf_gpu_forget(void *recording);

void vf_gpu_scan(vf_device *device, uint32_t *values, vf_range range, uint32_t *total);
void vf_gpu_sort(vf_device *device, const vf_sort_job *job);
void vf_gpu_flag(vf_device *device, const vf_flag_job *job);
void vf_gpu_read(vf_device *device, const void *memory, size_t bytes);

/* Fails the device if `error` is a CUDA error. */
void vf_gpu_check(vf_device *device, int error, const char *doing);

VF_END_C

#endif
