/* Neighbouring threads of a warp that share the work of one index, so that together they read and
 * write consecutive memory. A CPU has one lane. `lanes` is VF_ON_GPU(2^n) <= 32.
 *
 * Every thread of the warp that has not exited must make a call that combines lanes. */
#ifndef VF_LANES_H
#define VF_LANES_H

#include "portable.h"

#ifdef __CUDACC__
#define VF_GPU_OR_CPU(on_gpu, on_cpu) (on_gpu)
#else
#define VF_GPU_OR_CPU(on_gpu, on_cpu) (on_cpu)
#endif

#define VF_ON_GPU(count) VF_GPU_OR_CPU(count, 1)

enum { VF_WARP = VF_ON_GPU(32) };

VF_INLINE int vf_lane(int lanes)
{
    return VF_GPU_OR_CPU((int)(threadIdx.x % lanes), lanes - 1);
}

/* Bit i is what lane i says. */
VF_INLINE uint32_t vf_votes(int lanes, bool yes)
{
    if (lanes == 1)
        return yes;
    return VF_GPU_OR_CPU(__ballot_sync(~0U, yes), 0U) >> (vf_lane(VF_WARP) & -lanes) &
           ~0U >> (32 - lanes);
}

/* Gives each lane that wants one the next place in a list. */
VF_INLINE int vf_append(int lanes, int *count, bool wanted)
{
    const uint32_t votes = vf_votes(lanes, wanted);
    const int at = *count + vf_popcount(votes & ((1U << vf_lane(lanes)) - 1));
    *count += lanes == 1 ? wanted : vf_popcount(votes);
    return at;
}

/* Lets each lane see what the others have written. */
VF_INLINE void vf_meet(int lanes)
{
    if (lanes > 1)
        vf_gather_warp();
}

/* Keeps the whole warp in a loop whose body combines lanes. */
VF_INLINE bool vf_any_goes_on(int lanes, bool yes)
{
    return lanes == 1 ? yes : vf_any_in_warp(yes);
}

/* Lane `which`'s value, of any type up to 8 bytes. */
#define VF_FROM_LANE(lanes, value, which)                                                          \
    VF_GPU_OR_CPU((lanes) == 1 ? (value) : __shfl_sync(~0U, value, which, lanes), value)

/* Replaces a variable by combine(its own, another lane's), until all lanes have the whole. */
#define VF_COMBINE_LANES(lanes, variable, combine)                                                 \
    VF_UNROLL                                                                                      \
    for (int step = 1; step < (lanes); step *= 2) {                                                \
        const __typeof__(variable) others =                                                        \
            VF_GPU_OR_CPU(__shfl_xor_sync(~0U, variable, step), 0);                                \
        (variable) = combine(variable, others);                                                    \
    }

#define VF_SUM(a, b) ((a) + (b))

#endif
