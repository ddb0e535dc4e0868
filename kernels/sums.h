/* A sum of doubles that has the same bits in whatever order and groups they are added.
 *
 * The binary places of all doubles are cut into fixed bins. A sum keeps the bin of its largest term
 * and the three below, each as an integer, and never carries from one to the next. So a term loses
 * the same bits whether it comes before a larger one or after, and keeps 78 below that one's first.
 * There is room for 2^37 terms. All bits zero is the empty sum. */
#ifndef VF_SUMS_H
#define VF_SUMS_H

#include "portable.h"

enum {
    VF_SUM_BINS = 4,
    VF_BIN_BITS = 26,
    VF_NOT_FINITE = 100 /* a `top` far above all others; the first bins count +inf and -inf */
};

typedef struct {
    uint64_t top;               /* the number of the first bin */
    uint64_t bins[VF_SUM_BINS]; /* signed */
} vf_sum;

/* The same sum with its bins counted from `top`, which is no lower than its own. */
VF_INLINE vf_sum vf_raise_sum(vf_sum sum, uint64_t top)
{
    for (uint64_t steps = VF_MIN(top - sum.top, (uint64_t)VF_SUM_BINS); steps > 0; steps--) {
        VF_UNROLL
        for (int bin = VF_SUM_BINS - 1; bin > 0; bin--)
            sum.bins[bin] = sum.bins[bin - 1];
        sum.bins[0] = 0;
    }
    sum.top = top;
    return sum;
}

VF_INLINE void vf_add_to_sum(vf_sum *sum, double term)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const uint32_t exponent = (uint32_t)(bits >> 52) & 2047, place = VF_MAX(exponent, 1U);
    if (exponent == 2047) {
        *sum = vf_raise_sum(*sum, VF_NOT_FINITE);
        sum->bins[0] += !(term < 0);
        sum->bins[1] += !(term > 0);
        return;
    }
    if (place >= (sum->top + 1) * VF_BIN_BITS)
        *sum = vf_raise_sum(*sum, place / VF_BIN_BITS);
    const uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
    const uint32_t drop = (uint32_t)(sum->top + 1) * VF_BIN_BITS - 1 - place;
    const vf_uint128 digits =
        (vf_uint128)mantissa << (VF_SUM_BINS * VF_BIN_BITS - 53) >> VF_MIN(drop, 127U);
    const uint64_t sign = 1 - 2 * (bits >> 63);
    VF_UNROLL
    for (int bin = 0; bin < VF_SUM_BINS; bin++)
        sum->bins[bin] += sign * ((uint64_t)(digits >> (VF_SUM_BINS - 1 - bin) * VF_BIN_BITS) &
                                  ((1 << VF_BIN_BITS) - 1));
}

/* Many threads may add parts to a total, once it has been given the highest `top` of them all. */
VF_INLINE void vf_add_part(vf_sum *total, vf_sum part)
{
    part = vf_raise_sum(part, total->top);
    VF_UNROLL
    for (int bin = 0; bin < VF_SUM_BINS; bin++)
        if (part.bins[bin])
            vf_atomic_add64(&total->bins[bin], part.bins[bin]);
}

VF_INLINE double vf_power_of_two(int exponent)
{
    return vf_from_ordered_bits(1ULL << 63 | (uint64_t)(exponent + 1023) << 52);
}

VF_INLINE double vf_mean_of(vf_sum sum, int64_t count)
{
    if (sum.top == VF_NOT_FINITE && sum.bins[0] && sum.bins[1])
        return vf_from_ordered_bits(0xfff8ULL << 48); /* the same NaN on every device */
    if (sum.top == VF_NOT_FINITE)
        return sum.bins[0] ? INFINITY : -INFINITY;
    /* After carrying, nothing is rounded until the bins have stopped cancelling. */
    VF_UNROLL
    for (int bin = VF_SUM_BINS - 1; bin > 0; bin--) {
        sum.bins[bin - 1] += (uint64_t)((int64_t)sum.bins[bin] >> VF_BIN_BITS);
        sum.bins[bin] &= (1 << VF_BIN_BITS) - 1;
    }
    double total = 0;
    VF_UNROLL
    for (int bin = 0; bin < VF_SUM_BINS; bin++)
        total = total * (1 << VF_BIN_BITS) + (double)(int64_t)sum.bins[bin];
    const int power = ((int)sum.top - (VF_SUM_BINS - 1)) * VF_BIN_BITS - 1023;
    return total / (double)count * vf_power_of_two(power / 2) * vf_power_of_two(power - power / 2);
}

#endif
