/* Numbers as decimal text. */
#include "io/decimal.h"

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum {
    FOUR_DIGITS = 10000,
    EIGHT_DIGITS = 100000000,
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

/* The four digits of each number, one in each byte, the first in the lowest. */
static uint32_t fours[FOUR_DIGITS];

__attribute__((constructor)) static void tabulate_digits(void)
{
    for (uint32_t number = 1; number < FOUR_DIGITS; number++)
        fours[number] = fours[number / 10] >> 8 | number % 10 << 24;
}

/* The same for a number of eight digits. */
static inline uint64_t spread_digits(uint64_t number)
{
    const uint32_t upper = (uint32_t)number / FOUR_DIGITS;
    return fours[upper] | (uint64_t)fours[number - (uint64_t)upper * FOUR_DIGITS] << 32;
}

static inline void put_eight(char *text, uint64_t digits)
{
    const uint64_t letters = htole64(digits | UINT64_C(0x3030303030303030));
    memcpy(text, &letters, sizeof letters);
}

static inline void put_sixteen(char *text, uint128 digits)
{
    put_eight(text, (uint64_t)digits);
    put_eight(text + 8, (uint64_t)(digits >> 64));
}

static inline char *end_at(char *end)
{
    *end = 0;
    return end;
}

static inline char *put_short(char *text, uint64_t number)
{
    if (number < 10) {
        *text = (char)('0' + number);
        return text + 1;
    }
    const uint64_t digits = spread_digits(number);
    const int zeros = __builtin_ctzll(digits) / 8;
    put_eight(text, digits >> 8 * zeros);
    return text + 8 - zeros;
}

static char *put_long(char *text, uint64_t number)
{
    const uint64_t upper = number / EIGHT_DIGITS;
    text = upper < EIGHT_DIGITS ? put_short(text, upper) : put_long(text, upper);
    put_eight(text, spread_digits(number % EIGHT_DIGITS));
    return text + 8;
}

char *vf_put_integer(char *text, int64_t value)
{
    const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *text = '-';
    text += value < 0;
    return end_at(size < EIGHT_DIGITS ? put_short(text, size) : put_long(text, size));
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
    const uint64_t round = (uint64_t)((scaled + reach) >> 64) / 10 * 10;
    const uint64_t nearest = (uint64_t)((scaled + unit / 2) >> 64);
    const uint64_t misses = -(uint64_t)(round * unit + reach < scaled); /* no branch predicts it */
    *places = places_of[exponent];
    return (nearest & misses) | (round & ~misses);
}

/* A number as 0.ddd times 10^whole, with 17 digits of which `count` matter. */
typedef struct {
    char first;
    uint128 rest;
    int count, whole;
} decimal;

static decimal to_decimal(double size)
{
    const uint64_t least = (uint64_t)EIGHT_DIGITS * EIGHT_DIGITS;
    int places = 0;
    uint64_t digits = find_digits(size, &places);
    for (; digits < least / 10; places++) /* subnormal */
        digits *= 10;
    const int lacking = digits < least;
    digits *= 1 + 9 * lacking;
    const uint64_t upper = digits / EIGHT_DIGITS;
    const uint64_t middle = spread_digits(upper % EIGHT_DIGITS);
    const uint64_t last = spread_digits(digits % EIGHT_DIGITS);
    const int count = last     ? 17 - __builtin_clzll(last) / 8
                      : middle ? 9 - __builtin_clzll(middle) / 8
                               : 1;
    return (decimal){(char)('0' + upper / EIGHT_DIGITS), (uint128)last << 64 | middle, count,
                     17 - places - lacking};
}

/* Puts a point after the first `whole` digits, if more follow. */
static char *put_with_point(char *text, const decimal *number, int whole)
{
    text[0] = number->first;
    put_sixteen(text + 1, number->rest);
    text[whole] = '.';
    put_sixteen(text + whole + 1, number->rest >> 8 * (whole - 1));
    return text + number->count + (number->count > whole);
}

static char *put_exponent(char *text, int exponent)
{
    text = stpcpy(text, exponent < 0 ? "e-0" : "e+0") - (abs(exponent) >= 10);
    return put_short(text, (uint64_t)abs(exponent));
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

    const decimal number = to_decimal(size);
    if (number.whole > 0 && number.whole <= MOST_PLAIN_DIGITS)
        return end_at(put_with_point(text, &number, number.whole));
    if (number.whole > 0 || number.whole < -MOST_PLAIN_ZEROS)
        return end_at(put_exponent(put_with_point(text, &number, 1), number.whole - 1));
    memcpy(text, "0.00000", sizeof "0.00000");
    text += 2 - number.whole;
    text[0] = number.first;
    put_sixteen(text + 1, number.rest);
    return end_at(text + number.count);
}
