/* Doubles that are either exact or NaN. They settle the ties of lattices at little cost. */
#ifndef VF_SHORT_NUMBER_H
#define VF_SHORT_NUMBER_H

#include "plane.h"

typedef double number;

VF_INLINE void set_number(number *x, double value)
{
    *x = value;
}

VF_INLINE void add_numbers(number *sum, const number *a, int sign, const number *b)
{
    double lost = 0;
    const double result = sum_and_error(*a, sign * *b, &lost);
    *sum = lost == 0 ? result : NAN;
}

VF_INLINE void multiply_numbers(number *product, const number *a, const number *b)
{
    const double result = *a * *b;
    *product = fma(*a, *b, -result) == 0 ? result : NAN;
}

VF_INLINE int sign_of(const number *x)
{
    return isnan(*x) ? (int)UNDECIDED : (*x > 0) - (*x < 0);
}

#endif
