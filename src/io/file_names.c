/* The order of files that hold frames, and the times in their names. */
#include "io/file_names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter) != 0;
}

static int natural_order(const void *left, const void *right)
{
    const char *const first = *(const char *const *)left, *const second =
                                                              *(const char *const *)right;
    for (const char *a = first, *b = second; *a || *b;) {
        size_t length = 1;
        if (is_digit(*a) && is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, digits);
            if (length != strspn(b, digits))
                return length < strspn(b, digits) ? -1 : 1;
        }
        const int order = memcmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return strcmp(first, second);
}

void vf_sort_naturally(const char **paths, int count)
{
    qsort(paths, (size_t)count, sizeof *paths, natural_order);
}

/* The number that is `skip` before the last one, or NaN. The 5 of ".h5" is no number. */
static double number_from_end(const char *path, int skip)
{
    const char *dot = strrchr(basename(path), '.');
    const char *end = dot && !is_digit(dot[1]) ? dot : path + strlen(path);
    for (;; skip--) {
        while (end > path && !is_digit(end[-1]))
            end--;
        if (end == path)
            return NAN;
        const char *begin = end;
        while (begin > path && is_digit(begin[-1]))
            begin--;
        double number = 0;
        for (const char *at = begin; at < end; at++)
            number = 10 * number + (*at - '0');
        if (skip == 0)
            return number;
        end = begin;
    }
}

bool vf_numbers_in_names(const char *const *paths, int count, double *numbers)
{
    int skip = 0;
    while (count > 1 && number_from_end(paths[0], skip) == number_from_end(paths[count - 1], skip))
        skip++;
    for (int i = 0; i < count; i++) {
        numbers[i] = number_from_end(count > 1 ? paths[i] : basename(paths[i]), skip);
        if (!isfinite(numbers[i]) || (i > 0 && numbers[i] <= numbers[i - 1]))
            return false;
    }
    return true;
}
