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

int vf_natural_order(const char *first, const char *second)
{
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

static int natural_order(const void *left, const void *right)
{
    return vf_natural_order(*(const char *const *)left, *(const char *const *)right);
}

void vf_sort_naturally(const char **paths, int count)
{
    qsort(paths, (size_t)count, sizeof *paths, natural_order);
}

double vf_number_in_name(const char *path, int skip)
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

int vf_last_differing_number(const char *first, const char *last)
{
    int skip = 0;
    while (first != last && vf_number_in_name(first, skip) == vf_number_in_name(last, skip))
        skip++;
    return skip;
}

bool vf_decimals_fall(const char *first, const char *second)
{
    while (*first && *second) {
        if (is_digit(*first) && is_digit(*second)) {
            char *first_end = NULL, *second_end = NULL;
            const double a = strtod(first, &first_end), b = strtod(second, &second_end);
            if (a != b)
                return a > b;
            first = first_end;
            second = second_end;
        } else if (*first++ != *second++) {
            break;
        }
    }
    return false;
}
