/* What lets one source compile as C11 and as CUDA: qualifiers, bit counts and atomics. */
#ifndef VF_PORTABLE_H
#define VF_PORTABLE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define VF_INLINE static __device__ __forceinline__
#define VF_OUTLINE static __device__ __noinline__
#define VF_UNROLL _Pragma("unroll")
/* Left alone, nvcc unrolls short loops until a star no longer fits the instruction cache. */
#define VF_ROLLED _Pragma("unroll 1")
#define VF_BY_FOURS _Pragma("unroll 4")
#define VF_VECTOR_LOOP(clauses) VF_BY_FOURS
#define VF_BEGIN_C extern "C" {
#define VF_END_C }
#else
/* One binary serves old and new processors: the loader picks a version of each hot loop. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define VF_CLONES __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define VF_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define VF_CLONES
#endif

#define VF_INLINE static inline __attribute__((always_inline))
#define VF_OUTLINE VF_CLONES static __attribute__((noinline, unused))
#define VF_UNROLL _Pragma("GCC unroll 10")
#define VF_ROLLED
#define VF_BY_FOURS
#define VF_PRAGMA(words) _Pragma(#words)
#define VF_VECTOR_LOOP(clauses) VF_PRAGMA(omp simd clauses)
#define VF_BEGIN_C
#define VF_END_C
#endif

#define VF_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define VF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VF_MAX(a, b) ((a) > (b) ? (a) : (b))

/* No index. Counts that overflow also stick at this value. */
#define VF_NONE UINT32_MAX

__extension__ typedef __int128 vf_int128;
__extension__ typedef unsigned __int128 vf_uint128;

#ifdef __CUDACC__

VF_INLINE int vf_popcount(uint64_t bits)
{
    return __popcll(bits);
}

VF_INLINE int vf_lowest_bit(uint64_t bits)
{
    return __clzll((long long)__brevll(bits));
}

VF_INLINE int vf_highest_bit(uint64_t bits)
{
    return 63 - __clzll((long long)bits);
}

VF_INLINE uint32_t vf_atomic_load(const uint32_t *at)
{
    return *(const volatile uint32_t *)at;
}

VF_INLINE void vf_atomic_store(uint32_t *at, uint32_t value)
{
    *(volatile uint32_t *)at = value;
}

VF_INLINE uint32_t vf_atomic_add(uint32_t *at, uint32_t value)
{
    return atomicAdd(at, value);
}

VF_INLINE uint64_t vf_atomic_add64(uint64_t *at, uint64_t value)
{
    return atomicAdd((unsigned long long *)at, (unsigned long long)value);
}

VF_INLINE void vf_atomic_or(uint32_t *at, uint32_t bits)
{
    atomicOr(at, bits);
}

VF_INLINE uint32_t vf_atomic_swap_if(uint32_t *at, uint32_t expected, uint32_t value)
{
    return atomicCAS(at, expected, value);
}

VF_INLINE void vf_atomic_max64(uint64_t *at, uint64_t value)
{
    /* The first load may be stale, but spares most threads the way to one line of the L2 cache. */
    if (value > *at && value > *(volatile uint64_t *)at)
        atomicMax((unsigned long long *)at, (unsigned long long)value);
}

VF_INLINE void vf_fence(void)
{
    __threadfence();
}

/* The threads of the warp that are here now with the same key, if they are enough to be worth
 * pooling their atomics; otherwise 0. */
VF_INLINE uint32_t vf_peers(uint32_t key)
{
    const uint32_t peers = __match_any_sync(__activemask(), key);
    return __popc(peers) >= 4 ? peers : 0;
}

/* The sum over the peers for the first of them, and 0 for the others. */
VF_INLINE uint64_t vf_pool(uint32_t peers, uint64_t value)
{
    uint64_t sum = 0;
    for (uint32_t left = peers; left; left &= left - 1)
        sum += __shfl_sync(peers, value, __ffs((int)left) - 1);
    return (int)(threadIdx.x % 32) == __ffs((int)peers) - 1 ? sum : 0;
}

/* These two may be a few bits off, and take what is too small to be normal for 0. */
VF_INLINE float vf_rough_quotient(float a, float b)
{
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    return a * inverse;
}

VF_INLINE float vf_rough_root(float square)
{
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
    return root;
}

/* Every thread of the warp that has not exited must make these two calls. */
VF_INLINE bool vf_any_in_warp(bool yes)
{
    return __any_sync(~0U, yes);
}

VF_INLINE void vf_gather_warp(void)
{
    __syncwarp();
}

#else

VF_INLINE int vf_popcount(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

VF_INLINE int vf_lowest_bit(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

VF_INLINE int vf_highest_bit(uint64_t bits)
{
    return 63 - __builtin_clzll(bits);
}

VF_INLINE uint32_t vf_atomic_load(const uint32_t *at)
{
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}

VF_INLINE void vf_atomic_store(uint32_t *at, uint32_t value)
{
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}

/* The adds and the conditional swap return the old value. */
VF_INLINE uint32_t vf_atomic_add(uint32_t *at, uint32_t value)
{
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

VF_INLINE uint64_t vf_atomic_add64(uint64_t *at, uint64_t value)
{
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

VF_INLINE void vf_atomic_or(uint32_t *at, uint32_t bits)
{
    __atomic_fetch_or(at, bits, __ATOMIC_RELAXED);
}

VF_INLINE uint32_t vf_atomic_swap_if(uint32_t *at, uint32_t expected, uint32_t value)
{
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

VF_INLINE void vf_atomic_max64(uint64_t *at, uint64_t value)
{
    uint64_t old = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (value > old &&
           !__atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
}

VF_INLINE void vf_fence(void)
{
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

VF_INLINE uint32_t vf_peers(uint32_t key)
{
    (void)key;
    return 0;
}

VF_INLINE uint64_t vf_pool(uint32_t peers, uint64_t value)
{
    (void)peers;
    return value;
}

VF_INLINE float vf_rough_quotient(float a, float b)
{
    return a / b;
}

VF_INLINE float vf_rough_root(float square)
{
    return sqrtf(square);
}

VF_INLINE bool vf_any_in_warp(bool yes)
{
    return yes;
}

VF_INLINE void vf_gather_warp(void)
{
}

#endif

/* Unlike fmin and fmax, these are one instruction on a CPU. */
VF_INLINE double vf_min(double a, double b)
{
    return VF_MIN(a, b);
}

VF_INLINE double vf_max(double a, double b)
{
    return VF_MAX(a, b);
}

/* An integer that sorts as the double does, with -0 and +0 alike. */
VF_INLINE uint64_t vf_ordered_bits(double value)
{
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

VF_INLINE double vf_from_ordered_bits(uint64_t bits)
{
    double value;
    bits = bits >> 63 ? bits & ~(1ULL << 63) : ~bits;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* How many of the sorted values are less than `value`. */
VF_INLINE int64_t vf_count_below(const uint64_t *sorted, int64_t count, uint64_t value)
{
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* A bijection that scatters nearby integers (the finaliser of SplitMix64). */
VF_INLINE uint64_t vf_scramble(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return x ^ x >> 31;
}

#endif
