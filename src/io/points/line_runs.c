/* Sorts runs of lines by radix. A table sorted by id has a run for each row, and qsort would take
 * longer than reading it. */
#include "io/points/line_runs.h"

#include "io/try.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Bits that are in the order of the keys. Adding 0 turns -0 into 0. */
static uint64_t ordered_bits(double key)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits = 0;
    key += 0.0;
    memcpy(&bits, &key, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

static void sort_by_digit(const vf_line_run *from, int64_t count, int shift, vf_line_run *to)
{
    int64_t places[DIGITS + 1] = {0};
    for (int64_t run = 0; run < count; run++)
        places[1 + (ordered_bits(from[run].key) >> shift) % DIGITS]++;
    for (int digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (int64_t run = 0; run < count; run++)
        to[places[(ordered_bits(from[run].key) >> shift) % DIGITS]++] = from[run];
}

vf_status vf_sort_runs(vf_line_run *runs, int64_t count)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (int64_t run = 1; run < count; run++) {
        varying |= ordered_bits(runs[run].key) ^ ordered_bits(runs[0].key);
        sorted &= runs[run - 1].key <= runs[run].key;
    }
    if (sorted)
        return VF_OK;
    vf_line_run *spare = calloc((size_t)count, sizeof *spare), *from = runs;
    if (!spare)
        return vf_out_of_memory();
    while (varying) {
        const int shift = __builtin_ctzll(varying);
        vf_line_run *to = from == runs ? spare : runs;
        sort_by_digit(from, count, shift, to);
        from = to;
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (from == spare)
        memcpy(runs, spare, (size_t)count * sizeof *runs);
    free(spare);
    return VF_OK;
}
