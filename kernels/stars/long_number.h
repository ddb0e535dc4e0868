/* Binary numbers that are never rounded. The limits on coordinates and spacings keep a product of
 * five differences within VF_EXACT_LIMBS. A result may not be one of its operands. */
#ifndef VF_LONG_NUMBER_H
#define VF_LONG_NUMBER_H

#include "../stars.h"

/* sign * limb[i] * 2^(32 * (exponent + i)), summed; the first and last limbs are not zero. */
typedef struct {
    int sign, exponent, length, unused;
    uint32_t limb[VF_EXACT_LIMBS];
} number;

VF_INLINE void trim(number *x)
{
    while (x->length > 0 && x->limb[x->length - 1] == 0)
        x->length--;
    int zeros = 0;
    while (zeros < x->length && x->limb[zeros] == 0)
        zeros++;
    x->length -= zeros;
    x->exponent += zeros;
    for (int i = 0; zeros > 0 && i < x->length; i++)
        x->limb[i] = x->limb[i + zeros];
    if (x->length == 0)
        x->sign = 0;
}

VF_OUTLINE void set_number(number *x, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int biased = (int)(bits >> 52 & 2047), power = biased + 13; /* of the last bit, + 1088 */
    const uint64_t mantissa = biased ? (bits & ((1ULL << 52) - 1)) | 1ULL << 52 : 0;
    const vf_uint128 aligned = (vf_uint128)mantissa << power % 32;
    x->sign = bits >> 63 ? -1 : 1;
    x->exponent = power / 32 - 34;
    x->length = 3;
    for (int i = 0; i < 3; i++)
        x->limb[i] = (uint32_t)(aligned >> 32 * i);
    trim(x);
}

VF_INLINE int64_t limb_at(const number *x, int exponent)
{
    const unsigned i = (unsigned)(exponent - x->exponent);
    return i < (unsigned)x->length ? x->limb[i] : 0;
}

/* sum = a + sign * b */
VF_OUTLINE void add_numbers(number *sum, const number *a, int sign, const number *b)
{
    const number *one = a->sign ? a : b, *other = b->sign ? b : a;
    const int low = VF_MIN(one->exponent, other->exponent);
    const int length = VF_MAX(one->exponent + one->length, other->exponent + other->length) - low;
    const int64_t sign_a = a->sign, sign_b = (int64_t)sign * b->sign;
    int64_t carry = 0;
    for (int i = 0; i <= length; i++) {
        carry += sign_a * limb_at(a, low + i) + sign_b * limb_at(b, low + i);
        sum->limb[i] = (uint32_t)carry;
        carry >>= 32;
    }
    sum->sign = carry < 0 ? -1 : 1;
    sum->exponent = low;
    sum->length = length + 1;
    carry = 0;
    for (int i = 0; sum->sign < 0 && i <= length; i++) {
        carry -= sum->limb[i];
        sum->limb[i] = (uint32_t)carry;
        carry >>= 32;
    }
    trim(sum);
}

VF_OUTLINE void multiply_numbers(number *product, const number *a, const number *b)
{
    const int length_a = a->length, length_b = b->length;
    product->sign = a->sign * b->sign;
    product->exponent = a->exponent + b->exponent;
    product->length = product->sign ? length_a + length_b : 0;
    if (!product->sign)
        return;
    vf_uint128 column = 0;
    for (int k = 0; k < length_a + length_b; k++) {
        for (int i = VF_MAX(0, k - length_b + 1); i <= VF_MIN(k, length_a - 1); i++) {
            const uint64_t term = (uint64_t)a->limb[i] * b->limb[k - i];
            column += term;
        }
        product->limb[k] = (uint32_t)column;
        column >>= 32;
    }
    trim(product);
}

VF_INLINE int sign_of(const number *x)
{
    return x->sign;
}

/* The number is about the result times 2^`power`. */
VF_INLINE double leading_part(const number *x, int *power)
{
    const int top = x->exponent + x->length - 1;
    *power = 32 * top;
    return x->sign * ((double)limb_at(x, top) + 0x1p-32 * (double)limb_at(x, top - 1) +
                      0x1p-64 * (double)limb_at(x, top - 2));
}

#endif
