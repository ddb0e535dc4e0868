/* Random numbers that are a function of a key, and have the same bits on every device. */
#ifndef VF_SYNTH_RANDOM_H
#define VF_SYNTH_RANDOM_H

#include "portable.h"

/* The key of the `number`th thing that belongs to `key`. */
VF_INLINE uint64_t vf_subkey(uint64_t key, int64_t number)
{
    return vf_scramble(key + 0x9e3779b97f4a7c15ULL * ((uint64_t)number + 1));
}

/* In [0, 1). */
VF_INLINE double vf_random_unit(uint64_t key, int64_t number)
{
    return (double)(vf_subkey(key, number) >> 11) * 0x1p-53;
}

/* In [-1, 1). */
VF_INLINE double vf_random_signed(uint64_t key, int64_t number)
{
    return 2 * vf_random_unit(key, number) - 1;
}

VF_INLINE int vf_random_below(uint64_t key, int64_t number, int bound)
{
    return (int)((vf_subkey(key, number) >> 32) * (uint64_t)bound >> 32);
}

VF_INLINE double vf_length3(const double vector[3])
{
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

#endif
