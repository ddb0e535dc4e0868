/* Turns `void name(const type *args, int64_t index)` into a launcher for the device that this file
 * is being compiled for. */
#ifndef VF_LAUNCH_H
#define VF_LAUNCH_H

#include "device.h"

/* How much work one index is. Heavier kernels are dealt out in smaller lots. */
#define VF_LIGHT 4096
#define VF_HEAVY 128
#define VF_WORKER 1

#define VF_KERNEL(name, type, grain) VF_KERNEL_AS(name, name, type, grain)
#define VF_KERNEL_AS(name, body, type, grain) VF_LAUNCHER(name, body, type, grain)

#ifdef __CUDACC__

#include "gpu.h"

/* The number of indices to run, which is 0 once any count has outgrown its room. */
VF_INLINE int64_t vf_guarded_count(const vf_range &range, const vf_guards &guards)
{
    if (!guards.stop)
        return range.bound;
    bool stop = *guards.stop != 0;
    for (int g = 0; g < guards.pending; g++)
        if (*guards.count[g] > guards.room[g]) {
            *guards.stop = 1;
            stop = true;
        }
    return stop ? 0 : vf_count_of(range);
}

/* A file may cap its registers to gain threads; its rare paths would otherwise decide. */
#ifdef VF_REGISTERS
#define VF_BOUNDS(block) __launch_bounds__(block, 65536 / VF_REGISTERS / (block))
#else
#define VF_BOUNDS(block) __launch_bounds__(block)
#endif

#define VF_BLOCK(grain) ((grain) == VF_LIGHT ? 256 : (grain) == VF_HEAVY ? 128 : 32)

#define VF_LAUNCHER(name, body, type, grain)                                                       \
    static __global__ void VF_BOUNDS(VF_BLOCK(grain))                                              \
        vf_kernel_##name(const __grid_constant__ type args, const vf_range range,                  \
                         const __grid_constant__ vf_guards guards)                                 \
    {                                                                                              \
        const int64_t index = (int64_t)blockIdx.x * VF_BLOCK(grain) + threadIdx.x;                 \
        if (index < vf_guarded_count(range, guards))                                               \
            body(&args, index);                                                                    \
    }                                                                                              \
    extern "C" void vf_cuda_##name(vf_device *device, const type *args, vf_range range)            \
    {                                                                                              \
        const unsigned blocks = (unsigned)((range.bound - 1) / VF_BLOCK(grain) + 1);               \
        vf_kernel_##name<<<blocks, VF_BLOCK(grain), 0, (cudaStream_t)device->stream>>>(            \
            *args, range, device->guards);                                                         \
        device->guards.pending = 0;                                                                \
        vf_gpu_check(device, cudaGetLastError(), #name);                                           \
    }

#else

#define VF_LAUNCHER(name, body, type, grain)                                                       \
    VF_CLONES static void vf_task_##name(const void *args, int64_t begin, int64_t end)             \
    {                                                                                              \
        const type own = *(const type *)args; /* a copy that no store can alias */                 \
        for (int64_t index = begin; index < end; index++)                                          \
            body(&own, index);                                                                     \
    }                                                                                              \
    void vf_cpu_##name(vf_device *device, const type *args, vf_range range)                        \
    {                                                                                              \
        vf_cpu_run(device, vf_task_##name, args, range.bound, grain);                              \
    }

#endif

#endif
