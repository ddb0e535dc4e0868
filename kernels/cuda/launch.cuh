/* Starts kernels. On newer GPUs each one starts while the one before it ends, and then waits. */
#ifndef VF_CUDA_LAUNCH_H
#define VF_CUDA_LAUNCH_H

#include "../gpu.h"

/* Every kernel that vf_launch starts must call this before it touches memory. */
VF_INLINE void vf_await_earlier_kernels(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

void vf_gpu_launch(vf_device *device, const char *name, const void *kernel, int64_t threads,
                   int block, void **arguments);

template <typename... Types>
void vf_launch(vf_device *device, const char *name, void (*kernel)(Types...), int64_t threads,
               int block, const Types &...arguments)
{
    void *pointers[] = {(void *)&arguments...};
    vf_gpu_launch(device, name, (const void *)kernel, threads, block, pointers);
}

#endif
