/* Numbers as decimal text. */
#include "io/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

/* Writes digits / 10^places. */
static char *put_scaled(char *text, uint64_t digits, int places)
{
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    char reversed[VF_DECIMAL_BYTES];
    int count = 0;
    for (; digits > 0 || count <= places; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    while (count-- > 0) {
        *text++ = reversed[count];
        if (count == places && count > 0)
            *text++ = '.';
    }
    *text = 0;
    return text;
}

char *vf_put_integer(char *text, int64_t value)
{
    if (value < 0)
        *text++ = '-';
    return put_scaled(text, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

static char *put_with_printf(char *text, double value)
{
    int length = snprintf(text, VF_DECIMAL_BYTES, "%.15g", value);
    if (strtod(text, NULL) != value)
        length = snprintf(text, VF_DECIMAL_BYTES, "%.17g", value);
    return text + length;
}

/* With value = m / 2^shift, value * 10^places is m * 5^places / 2^(shift - places), which 128 bits
 * hold exactly in this range. Places are added until rounding that to a whole number errs by less
 * than half the gap between doubles, which in these units is 5^places. */
char *vf_put_real(char *text, double value)
{
    const double size = fabs(value);
    if (value == 0 || (size < 1e15 && size == (double)(int64_t)size))
        return value == 0 && signbit(value) ? stpcpy(text, "-0")
                                            : vf_put_integer(text, (int64_t)value);
    if (!(size >= 1e-5 && size < 1e13))
        return put_with_printf(text, value);

    const uint64_t leading = UINT64_C(1) << 52;
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t mantissa = bits % leading + leading;
    const int shift = 1075 - (int)(bits >> 52);
    int places = (shift - 1) * 30103 / 100000; /* too few to tell all doubles apart */
    uint64_t gap = 1;
    for (int i = 0; i < places; i++)
        gap *= 5;
    if (value < 0)
        *text++ = '-';
    for (;; places++, gap *= 5) {
        const int drop = shift - places;
        const uint128 exact = (uint128)mantissa * gap;
        const uint128 digits = (exact + ((uint128)1 << (drop - 1))) >> drop;
        const uint128 back = digits << drop;
        const uint128 error = back > exact ? back - exact : exact - back;
        /* Below a power of two the doubles lie twice as close. */
        if (error * (mantissa == leading ? 4 : 2) < gap)
            return put_scaled(text, (uint64_t)digits, places);
    }
}
