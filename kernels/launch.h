/* Turns `void name(const type *args, int64_t index)` into a launcher for the device that this file
 * is being compiled for. */
#ifndef VF_LAUNCH_H
#define VF_LAUNCH_H

#include "device.h"
#include "lanes.h"

/* How much work one index is. Heavier kernels are dealt out in smaller lots. */
#define VF_LIGHT 1024
#define VF_HEAVY 32
#define VF_WORKER 1

#define VF_KERNEL(name, type, grain) VF_KERNEL_AS(name, name, type, grain)
#define VF_KERNEL_AS(name, body, type, grain) VF_LAUNCHER(name, body, type, grain, 1, VF_EACH)
/* Each index is run by `lanes` threads, which vf_lane tells apart. */
#define VF_KERNEL_IN_LANES(name, type, grain, lanes)                                               \
    VF_LAUNCHER(name, name, type, grain, lanes, VF_EACH)
/* Warps are whole. The body takes a third argument, which is false in the threads that fill up the
 * last warp; those get the last index. */
#define VF_KERNEL_IN_WARPS(name, body, type, grain)                                                \
    VF_LAUNCHER(name, body, type, grain, 1, VF_WHOLE)

/* Goes before a statement that makes the same call. A CPU gets another copy of that for when the
 * condition holds, from which its compiler drops all that cannot be needed then. */
#define VF_CASE(condition, call)                                                                   \
    if (VF_GPU_OR_CPU(false, true) && (condition)) /* NOLINT(bugprone-branch-clone) */             \
        (call);                                                                                    \
    else

/* VF_KERNEL_IN_LOTS(name, body, type, grain) runs body(args, index, first), where one thread has
 * run all from `first` to `index`, in order. A CPU's lots are long, and a GPU's are one index. */

/* VF_SPARSE_KERNEL(name, type, grain, wanted) runs the indices that wanted(args, index) picks. A
 * warp picks from a lot of them first, so that its threads are all busy. It may ask twice about
 * one. */

/* VF_SPREAD_KERNEL(name, body, type, grain) is for long work that differs from index to index. The
 * threads of a warp would take such work in turn, so few indices are spread over many warps. Each
 * is run by body(args, index, lanes) in that many lanes. */

#define VF_EACH(body, args, index, count)                                                          \
    if ((index) < (count))                                                                         \
    body(args, index)
#define VF_WHOLE(body, args, index, count)                                                         \
    if (((index) & -VF_WARP) < (count))                                                            \
    body(args, VF_MIN(index, (count)-1), (index) < (count))

#ifdef __CUDACC__

#include "cuda/launch.cuh"

/* The number of indices to run, which is 0 once any count has outgrown its room. */
VF_INLINE int64_t vf_guarded_count(const vf_range &range, const vf_guards &guards)
{
    vf_await_earlier_kernels();
    if (!guards.stop)
        return range.bound;
    const int64_t count = vf_count_of(range);
    bool stop = *guards.stop != 0;
    VF_ROLLED
    for (int g = 0; g < guards.pending; g++)
        if (*guards.count[g] > guards.room[g]) {
            *guards.stop = 1;
            stop = true;
        }
    return count * !stop;
}

/* A file may cap its registers to gain threads; its rare paths would otherwise decide. */
#ifdef VF_REGISTERS
#define VF_BOUNDS(block) __launch_bounds__(block, 65536 / VF_REGISTERS / (block))
#else
#define VF_BOUNDS(block) __launch_bounds__(block)
#endif

/* A file whose warps hold much shared memory packs them best one to a block. */
#ifdef VF_LONE_WARPS
#define VF_BLOCK(grain) 32
#else
#define VF_BLOCK(grain) ((grain) == VF_LIGHT ? 256 : (grain) == VF_HEAVY ? 128 : 32)
#endif

#define VF_SHARED __shared__

#define VF_LAUNCHER(name, body, type, grain, lanes, run)                                           \
    static __global__ void VF_BOUNDS(VF_BLOCK(grain))                                              \
        vf_kernel_##name(const __grid_constant__ type args, const vf_range range,                  \
                         const __grid_constant__ vf_guards guards)                                 \
    {                                                                                              \
        const int64_t index =                                                                      \
            (int64_t)blockIdx.x * (VF_BLOCK(grain) / (lanes)) + threadIdx.x / (lanes);             \
        const int64_t count = vf_guarded_count(range, guards);                                     \
        run(body, &args, index, count);                                                            \
    }                                                                                              \
    extern "C" void vf_cuda_##name(vf_device *device, const type *args, vf_range range)            \
    {                                                                                              \
        vf_launch(device, #name, vf_kernel_##name, range.bound *(lanes), VF_BLOCK(grain), *args,   \
                  range, device->guards);                                                          \
        device->guards.pending = 0;                                                                \
    }

#define VF_IN_LOT(body, args, index, count)                                                        \
    if ((index) < (count))                                                                         \
    body(args, index, index)
#define VF_KERNEL_IN_LOTS(name, body, type, grain)                                                 \
    VF_LAUNCHER(name, body, type, grain, 1, VF_IN_LOT)

enum { VF_SPARSE_BLOCK = 128, VF_MOST_ROUNDS = 8, VF_ROUNDS_AT_ONCE = 4 };

template <typename Wanted, typename Body>
VF_INLINE void vf_run_picked(int64_t count, int lot, Wanted wanted, Body body)
{
    __shared__ uint8_t lists[VF_SPARSE_BLOCK / VF_WARP][VF_MOST_ROUNDS * VF_WARP];
    uint8_t *picked = lists[threadIdx.x / VF_WARP];
    const int64_t begin = ((int64_t)blockIdx.x * VF_SPARSE_BLOCK + threadIdx.x) / VF_WARP * lot;
    const int size = (int)VF_MIN(count - begin, (int64_t)lot), lane = vf_lane(VF_WARP);
    int picks = 0;
    VF_ROLLED
    for (int first = 0; first < size; first += VF_ROUNDS_AT_ONCE * VF_WARP) {
        bool yes[VF_ROUNDS_AT_ONCE];
        VF_UNROLL
        for (int round = 0; round < VF_ROUNDS_AT_ONCE; round++)
            yes[round] = wanted(begin + VF_MIN(first + round * VF_WARP + lane, size - 1));
        VF_UNROLL
        for (int round = 0; round < VF_ROUNDS_AT_ONCE; round++) {
            const int own = first + round * VF_WARP + lane;
            const int at = vf_append(VF_WARP, &picks, yes[round] && own < size);
            if (yes[round] && own < size)
                picked[at] = (uint8_t)own;
        }
    }
    vf_meet(VF_WARP);
    VF_ROLLED
    for (int first = 0; first < picks; first += VF_WARP) {
        if (first + lane < picks)
            body(begin + picked[first + lane]);
        vf_meet(VF_WARP);
    }
}

#define VF_SPARSE_KERNEL(name, type, grain, wanted)                                                \
    static __global__ void VF_BOUNDS(VF_SPARSE_BLOCK)                                              \
        vf_kernel_##name(const __grid_constant__ type args, const vf_range range,                  \
                         const __grid_constant__ vf_guards guards, const int lot)                  \
    {                                                                                              \
        vf_run_picked(                                                                             \
            vf_guarded_count(range, guards), lot,                                                  \
            [&](int64_t index) { return wanted(&args, index); },                                   \
            [&](int64_t index) { name(&args, index); });                                           \
    }                                                                                              \
    extern "C" void vf_cuda_##name(vf_device *device, const type *args, vf_range range)            \
    {                                                                                              \
        const int lot = VF_WARP * (int)VF_MIN(vf_rounds_for(device, range.bound), VF_MOST_ROUNDS); \
        vf_launch(device, #name, vf_kernel_##name, (range.bound + lot - 1) / lot * VF_WARP,        \
                  VF_SPARSE_BLOCK, *args, range, device->guards, lot);                             \
        device->guards.pending = 0;                                                                \
    }

static inline int vf_spare_lanes(const vf_device *device, int64_t count)
{
    int lanes = VF_WARP;
    while (lanes > 1 && count * lanes > (int64_t)device->teams * VF_WARP)
        lanes /= 2;
    return lanes;
}

#define VF_SPREAD_KERNEL(name, body, type, grain)                                                  \
    static __global__ void VF_BOUNDS(VF_BLOCK(grain))                                              \
        vf_kernel_##name(const __grid_constant__ type args, const vf_range range,                  \
                         const __grid_constant__ vf_guards guards, const int lanes)                \
    {                                                                                              \
        const int64_t index =                                                                      \
            ((int64_t)blockIdx.x * VF_BLOCK(grain) + threadIdx.x) >> vf_lowest_bit(lanes);         \
        if (index < vf_guarded_count(range, guards))                                               \
            body(&args, index, lanes);                                                             \
    }                                                                                              \
    extern "C" void vf_cuda_##name(vf_device *device, const type *args, vf_range range)            \
    {                                                                                              \
        const int lanes = vf_spare_lanes(device, range.bound);                                     \
        vf_launch(device, #name, vf_kernel_##name, range.bound *lanes, VF_BLOCK(grain), *args,     \
                  range, device->guards, lanes);                                                   \
        device->guards.pending = 0;                                                                \
    }

#else

#define VF_IN_LOT(body, args, index, count) body(args, index, begin)
#define VF_KERNEL_IN_LOTS(name, body, type, grain)                                                 \
    VF_LAUNCHER(name, body, type, VF_MAX(grain, range.bound / (2LL * device->threads)), 1,         \
                VF_IN_LOT)

#define VF_ALONE(body, args, index, count) body(args, index, 1)
#define VF_SPREAD_KERNEL(name, body, type, grain) VF_LAUNCHER(name, body, type, grain, 1, VF_ALONE)

#define VF_SPARSE_KERNEL(name, type, grain, wanted)                                                \
    VF_INLINE void vf_picked_##name(const type *args, int64_t index)                               \
    {                                                                                              \
        if (wanted(args, index))                                                                   \
            name(args, index);                                                                     \
    }                                                                                              \
    VF_KERNEL_AS(name, vf_picked_##name, type, grain)

#define VF_SHARED

#define VF_LAUNCHER(name, body, type, grain, lanes, run)                                           \
    VF_CLONES static void vf_task_##name(const void *args, int64_t begin, int64_t end)             \
    {                                                                                              \
        const type own = *(const type *)args; /* a copy that no store can alias */                 \
        for (int64_t index = begin; index < end; index++)                                          \
            run(body, &own, index, end);                                                           \
    }                                                                                              \
    void vf_cpu_##name(vf_device *device, const type *args, vf_range range)                        \
    {                                                                                              \
        vf_cpu_run(device, vf_task_##name, args, range.bound, grain);                              \
    }

#endif

#endif
