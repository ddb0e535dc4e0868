/* Reads the numbers in a text. */
#include "io/points/text.h"

#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 400, MOST_DIGITS = 18, MOST_EXPONENT_DIGITS = 3, EXACT_POWERS = 23 };

/* Appends a run of digits to `number`, which may wrap, and returns how many there were. */
static inline ptrdiff_t take_digits(vf_span *rest, uint64_t *number)
{
    const char *at = rest->begin;
    uint64_t sum = *number;
    for (; at < rest->end && (unsigned char)(*at - '0') < 10; at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    const ptrdiff_t digits = at - rest->begin;
    *number = sum;
    rest->begin = at;
    return digits;
}

static inline bool take_letter(vf_span *rest, char letter)
{
    const bool there = !vf_is_empty(*rest) && *rest->begin == letter;
    rest->begin += there;
    return there;
}

/* True for a minus. */
static inline bool take_sign(vf_span *rest)
{
    return !take_letter(rest, '+') && take_letter(rest, '-');
}

/* If the digits and the power of ten are both exact as doubles, their product or quotient is
 * rounded just once, and so is the nearest double (Clinger, 1990). False leaves the text to strtod.
 */
static bool parse_short_real(vf_span rest, char decimal, double *value)
{
    static const double powers[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const bool negative = take_sign(&rest);
    uint64_t digits = 0, exponent = 0;
    const ptrdiff_t before = take_digits(&rest, &digits);
    const ptrdiff_t after = take_letter(&rest, decimal) ? take_digits(&rest, &digits) : 0;
    int64_t power = -after;
    if (take_letter(&rest, 'e') || take_letter(&rest, 'E')) {
        const bool down = take_sign(&rest);
        const ptrdiff_t length = take_digits(&rest, &exponent);
        if (length == 0 || length > MOST_EXPONENT_DIGITS)
            return false;
        power += down ? -(int64_t)exponent : (int64_t)exponent;
    }
    if (!vf_is_empty(rest) || before + after == 0 || before + after > MOST_DIGITS ||
        digits > UINT64_C(1) << 53 || llabs(power) >= EXACT_POWERS)
        return false;
    const double size =
        power < 0 ? (double)digits / powers[-power] : (double)digits * powers[power];
    *value = negative ? -size : size;
    return true;
}

static bool parse_short_integer(vf_span rest, int64_t *value)
{
    const bool negative = take_sign(&rest);
    uint64_t digits = 0;
    const ptrdiff_t length = take_digits(&rest, &digits);
    if (!vf_is_empty(rest) || length == 0 || length > MOST_DIGITS)
        return false;
    *value = negative ? -(int64_t)digits : (int64_t)digits;
    return true;
}

/* Makes the span a string that strtod can read, and returns its end, or NULL if it cannot be. */
static const char *spell_for_c(vf_span span, char decimal, char string[NUMBER_BYTES])
{
    const size_t length = (size_t)(span.end - span.begin);
    if (length == 0 || length >= NUMBER_BYTES)
        return NULL;
    memcpy(string, span.begin, length);
    string[length] = 0;
    if (decimal != '.') {
        if (strchr(string, '.'))
            return NULL;
        char *mark = strchr(string, decimal);
        if (mark)
            *mark = '.';
    }
    return string + length;
}

bool vf_parse_real(vf_span span, char decimal, double *value)
{
    if (parse_short_real(span, decimal, value))
        return true;
    char string[NUMBER_BYTES];
    const char *end = spell_for_c(span, decimal, string);
    if (!end)
        return false;
    char *stop = NULL;
    *value = strtod(string, &stop);
    return stop == end;
}

bool vf_parse_integer(vf_span span, char decimal, int64_t *value)
{
    if (parse_short_integer(span, value))
        return true;
    char string[NUMBER_BYTES];
    const char *end = spell_for_c(span, decimal, string);
    if (!end)
        return false;
    char *stop = NULL;
    errno = 0;
    *value = strtoll(string, &stop, 10);
    if (stop == end)
        return errno == 0;
    const double real = strtod(string, &stop);
    if (stop != end || !(fabs(real) < 0x1p53) || real != floor(real))
        return false;
    *value = (int64_t)real;
    return true;
}
