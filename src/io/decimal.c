/* Numbers as decimal text. */
#include "io/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum {
    EXPONENTS = 2047,        /* of finite doubles, as stored */
    WHOLE_EXPONENT = 1075,   /* at which doubles lie 1 apart */
    GAP_FRACTION_BITS = 124, /* leaves room for up to 16 */
    MOST_PLAIN_ZEROS = 4,    /* after the point; smaller numbers get an exponent */
    MOST_PLAIN_DIGITS = 15   /* before the point */
};

/* The gap between the doubles of one exponent is `gap` / 10^places, with `gap` from 1 to under 10
 * and good to 110 bits. */
static uint128 gaps[EXPONENTS];
static int16_t places_of[EXPONENTS];

__attribute__((constructor)) static void tabulate_gaps(void)
{
    const uint128 one = (uint128)1 << GAP_FRACTION_BITS;
    gaps[WHOLE_EXPONENT] = one;
    for (int at = WHOLE_EXPONENT + 1; at < EXPONENTS; at++) {
        const bool carries = gaps[at - 1] >= 5 * one;
        gaps[at] = carries ? gaps[at - 1] / 5 : gaps[at - 1] * 2;
        places_of[at] = (int16_t)(places_of[at - 1] - carries);
    }
    for (int at = WHOLE_EXPONENT - 1; at >= 0; at--) {
        const bool borrows = gaps[at + 1] < 2 * one;
        gaps[at] = borrows ? gaps[at + 1] * 5 : gaps[at + 1] / 2;
        places_of[at] = (int16_t)(places_of[at + 1] + borrows);
    }
}

static int count_digits(uint64_t number)
{
    static const uint64_t least[] = {0,    10,   100,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                     1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    const int guess = (64 - __builtin_clzll(number | 1)) * 1233 >> 12; /* times log10(2) */
    return guess + (number >= least[guess]);
}

static void put_pair(char *text, size_t pair)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(text, pairs + 2 * pair, 2);
}

/* Writes a number of at most `count` digits, with zeros in front. */
static char *put_digits(char *text, uint64_t number, int count)
{
    char *at = text + count;
    for (; at - text >= 4; number /= 10000, at -= 4) {
        const uint32_t four = (uint32_t)(number % 10000);
        put_pair(at - 4, four / 100);
        put_pair(at - 2, four % 100);
    }
    if (at - text >= 2) {
        put_pair(at -= 2, number % 100);
        number /= 100;
    }
    if (at > text)
        *text = (char)('0' + number);
    text[count] = 0;
    return text + count;
}

char *vf_put_integer(char *text, int64_t value)
{
    const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *text = '-';
    return put_digits(text + (value < 0), size, count_digits(size));
}

/* Returns digits such that digits / 10^places reads back as `size`, which is positive and finite.
 * Less than ten units read back as it, so at most one of them is a multiple of ten. If none is,
 * none is shorter than the nearest. */
static uint64_t find_digits(double size, int *places)
{
    const uint64_t leading = UINT64_C(1) << 52;
    const uint128 unit = (uint128)1 << 64, doubt = 1 << 16;
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    const int stored = (int)(bits >> 52);
    uint64_t mantissa = bits % leading + (stored ? leading : 0);
    int exponent = stored ? stored : 1;
    if (mantissa == leading && exponent > 1) { /* the doubles below lie twice as close */
        mantissa *= 2;
        exponent--;
    }
    const uint128 gap = gaps[exponent];
    const uint128 scaled = ((gap >> 64) * mantissa << (128 - GAP_FRACTION_BITS)) +
                           ((uint128)(uint64_t)gap * mantissa >> (GAP_FRACTION_BITS - 64));
    const uint128 reach = (gap >> (GAP_FRACTION_BITS - 63)) - doubt;
    uint64_t tens = (uint64_t)((scaled + reach) >> 64) / 10;
    *places = places_of[exponent];
    if (10 * tens * unit + reach < scaled)
        return (uint64_t)((scaled + unit / 2) >> 64);
    for (--*places; tens % 10000 == 0; *places -= 4)
        tens /= 10000;
    for (; tens % 10 == 0; --*places)
        tens /= 10;
    return tens;
}

/* Writes `count` digits, with a point after the first `whole` if more follow. */
static char *put_with_point(char *text, uint64_t digits, int count, int whole)
{
    if (count <= whole)
        return put_digits(text, digits, count);
    char *end = put_digits(text + 1, digits, count);
    *text = 0;
    char moving = '.';
    for (int at = whole; at >= 0; at--) {
        const char next = text[at];
        text[at] = moving;
        moving = next;
    }
    return end;
}

char *vf_put_real(char *text, double value)
{
    const double size = fabs(value);
    *text = '-';
    text += signbit(value) != 0;
    if (size < 1e15 && size == (double)(int64_t)size)
        return vf_put_integer(text, (int64_t)size);
    if (!isfinite(size))
        return stpcpy(text, isnan(size) ? "nan" : "inf");

    int places = 0;
    const uint64_t digits = find_digits(size, &places);
    const int count = count_digits(digits), whole = count - places;
    if (whole > 0 && whole <= MOST_PLAIN_DIGITS)
        return put_with_point(text, digits, count, whole);
    if (whole <= 0 && whole >= -MOST_PLAIN_ZEROS)
        return put_with_point(text, digits, places + 1, 1);
    text = stpcpy(put_with_point(text, digits, count, 1), whole > 0 ? "e+" : "e-");
    const int power = abs(whole - 1);
    return put_digits(text, (uint64_t)power, power < 100 ? 2 : 3);
}
