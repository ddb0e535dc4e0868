/* Binary numbers that are never rounded. Each is a plain double for as long as that is exact, which
 * settles the ties of lattices at little cost. A result may not be one of its operands. */
#ifndef VF_NUMBER_H
#define VF_NUMBER_H

#include "plane.h"

/* The limits on coordinates and spacings keep a product of five differences within the larger. */
enum { LIMBS = VF_EXACT ? VF_EXACT_LIMBS : 4 * DIM + 5 };

/* The sum of sign * limb[i] * 2^(32 * (exponent + i)); the first and last limbs are not zero. */
typedef struct {
    double value; /* NaN if no double is exact */
    int sign;     /* UNDECIDED if the limbs ran out */
    int exponent;
    int length; /* negative until the limbs of a double are needed */
    uint32_t limb[LIMBS];
} number;

VF_INLINE void set_number(number *x, double value)
{
    x->value = value;
    x->sign = (value > 0) - (value < 0);
    x->length = -1;
}

VF_INLINE void trim(number *x, int exponent, int length)
{
    VF_ROLLED
    while (length > 0 && x->limb[length - 1] == 0)
        length--;
    int zeros = 0;
    VF_ROLLED
    while (zeros < length && x->limb[zeros] == 0)
        zeros++;
    VF_ROLLED
    for (int i = zeros; zeros > 0 && i < length; i++)
        x->limb[i - zeros] = x->limb[i];
    x->exponent = exponent + zeros;
    x->length = length - zeros;
    if (length == 0)
        set_number(x, 0);
}

VF_INLINE void need_limbs(number *x)
{
    if (x->length >= 0)
        return;
    uint64_t bits;
    memcpy(&bits, &x->value, sizeof bits);
    const int power = (int)(bits >> 52 & 2047) + 13; /* of the last bit, plus 34 * 32 */
    const uint64_t mantissa = x->sign ? (bits & ((1ULL << 52) - 1)) | 1ULL << 52 : 0;
    x->limb[0] = (uint32_t)(mantissa << power % 32);
    x->limb[1] = (uint32_t)(mantissa << power % 32 >> 32);
    x->limb[2] = (uint32_t)(mantissa >> 32 >> (32 - power % 32));
    trim(x, power / 32 - 34, 3);
    x->length = VF_MAX(x->length, 0);
}

VF_INLINE int64_t limb_at(const number *x, int exponent)
{
    const unsigned i = (unsigned)(exponent - x->exponent);
    return i < (unsigned)x->length ? x->limb[i] : 0;
}

/* Returns false if the result cannot be had. */
VF_INLINE bool begin_long(number *result, const number *a, const number *b, int length)
{
    result->value = NAN;
    result->sign = UNDECIDED;
    result->exponent = result->length = 0;
    return a->sign != UNDECIDED && b->sign != UNDECIDED && length <= LIMBS;
}

VF_INLINE void copy_limbs(number *to, const number *from, int sign)
{
    to->value = NAN;
    to->sign = from->sign == UNDECIDED ? from->sign : sign * from->sign;
    to->exponent = from->exponent;
    to->length = from->length;
    VF_ROLLED
    for (int i = 0; i < from->length; i++)
        to->limb[i] = from->limb[i];
}

VF_OUTLINE void add_limbs(number *sum, number *a, int sign, number *b)
{
    if (a->sign == 0 || b->sign == 0) {
        copy_limbs(sum, a->sign ? a : b, a->sign ? 1 : sign);
        return;
    }
    need_limbs(a);
    need_limbs(b);
    const int low = VF_MIN(a->exponent, b->exponent);
    const int length = VF_MAX(a->exponent + a->length, b->exponent + b->length) - low + 1;
    if (!begin_long(sum, a, b, length))
        return;
    const int64_t sign_a = a->sign, sign_b = (int64_t)sign * b->sign;
    int64_t carry = 0;
    VF_ROLLED
    for (int i = 0; i < length; i++) {
        carry += sign_a * limb_at(a, low + i) + sign_b * limb_at(b, low + i);
        sum->limb[i] = (uint32_t)carry;
        carry >>= 32;
    }
    const bool negative = carry < 0;
    carry = 0;
    VF_ROLLED
    for (int i = 0; negative && i < length; i++) {
        carry -= sum->limb[i];
        sum->limb[i] = (uint32_t)carry;
        carry >>= 32;
    }
    sum->sign = negative ? -1 : 1;
    trim(sum, low, length);
}

VF_OUTLINE void multiply_limbs(number *product, number *a, number *b)
{
    need_limbs(a);
    need_limbs(b);
    const int length_a = a->length, length_b = b->length;
    if (!begin_long(product, a, b, length_a + length_b))
        return;
    uint64_t carry = 0;
    VF_ROLLED
    for (int k = 0; k < length_a + length_b; k++) {
        uint64_t low = (uint32_t)carry, high = carry >> 32;
        VF_ROLLED
        for (int i = VF_MAX(0, k - length_b + 1); i <= VF_MIN(k, length_a - 1); i++) {
            const uint64_t term = (uint64_t)a->limb[i] * b->limb[k - i];
            low += (uint32_t)term;
            high += term >> 32;
        }
        product->limb[k] = (uint32_t)low;
        carry = high + (low >> 32);
    }
    product->sign = a->sign * b->sign;
    trim(product, a->exponent + b->exponent, length_a + length_b);
}

/* sum = a + sign * b */
VF_INLINE void add_numbers(number *sum, number *a, int sign, number *b)
{
    double lost = 0;
    const double rounded = sum_and_error(a->value, sign * b->value, &lost);
    if (lost == 0)
        set_number(sum, rounded);
    else
        add_limbs(sum, a, sign, b);
}

VF_INLINE void multiply_numbers(number *product, number *a, number *b)
{
    const double rounded = a->value * b->value;
    const bool zero = a->value == 0 || b->value == 0;
    if (zero || (fma(a->value, b->value, -rounded) == 0 && fabs(rounded) > 0x1p-900))
        set_number(product, zero ? 0 : rounded);
    else
        multiply_limbs(product, a, b);
}

/* The number is about the result times 2^`power`. */
VF_INLINE double leading_part(number *x, int *power)
{
    need_limbs(x);
    const int top = x->exponent + x->length - 1;
    *power = 32 * top;
    return x->sign * ((double)limb_at(x, top) + 0x1p-32 * (double)limb_at(x, top - 1) +
                      0x1p-64 * (double)limb_at(x, top - 2));
}

#endif
