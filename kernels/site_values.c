/* Sums another field over each droplet, and paints droplets with their labels.
 *
 * A run is the same however a field is cut into chunks or slabs, so its values are added as plain
 * doubles in a fixed order. Only the sums of runs need the order-free arithmetic of sums.h. */
#include "site_values.h"
#include "field_types.h"
#include "launch.h"

VF_INLINE double from_half(uint64_t bits)
{
    const uint64_t size = bits & 0x7fff, exponent = size >= VF_HALF_INFINITY ? 0x7ffULL << 52 : 0;
    return vf_from_ordered_bits(1ULL << 63 | exponent | size << 42) *
           (bits == size ? 0x1p1008 : -0x1p1008);
}

VF_INLINE double value_at(const void *values, vf_type type, int64_t at)
{
#define READ(name, stored, ...)                                                                    \
    if (type == (name))                                                                            \
        return (double)((const stored *)values)[at];
    if (type == VF_FLOAT16)
        return from_half(((const uint16_t *)values)[at]);
    VF_FIELD_TYPES(READ)
    return 0;
}

VF_INLINE double sum_of_run(const void *values, vf_type type, int64_t at, int count)
{
    double lanes[4] = {0, 0, 0, 0}, rest = 0;
    VF_ROLLED
    for (; count >= 4; count -= 4, at += 4) {
        VF_UNROLL
        for (int lane = 0; lane < 4; lane++)
            lanes[lane] += value_at(values, type, at + lane);
    }
    VF_UNROLL
    for (int i = 0; i < 3; i++) {
        const double value = value_at(values, type, at + VF_MIN(i, count - 1));
        rest += i < count ? value : 0;
    }
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + rest;
}

VF_INLINE uint32_t row_of(const vf_row_args *a, const vf_run *run)
{
    return run->word.z * a->sites.own_rows + run->word.y;
}

VF_INLINE int64_t place_of(const vf_row_args *a, const vf_run *run)
{
    return (row_of(a, run) - a->first_row) * a->stride + 64LL * run->word.x + run->start;
}

/* These two go down the part of a strand that lies in the rows, if it is a droplet's. */
VF_INLINE bool first_in_rows(const vf_row_args *a, uint32_t strand, vf_run *run)
{
    bool more =
        vf_first_run(&a->sites, strand, run) && vf_link_droplet(a->sites.owners[strand]) != VF_NONE;
    while (more && row_of(a, run) < a->first_row)
        more = vf_next_run(&a->sites, run);
    return more;
}

VF_INLINE bool next_in_rows(const vf_row_args *a, vf_run *run)
{
    return row_of(a, run) + 1 < a->end_row && vf_next_run(&a->sites, run);
}

enum { ROWS_AHEAD = 8, STRANDS_AHEAD = 2 };

/* A CPU does not foresee a walk down a column, and has no other threads to turn to meanwhile. */
VF_INLINE void fetch_below(const vf_row_args *a, const vf_run *run, size_t size, int first, int end)
{
#ifndef __CUDACC__
    const int64_t last = (a->end_row - a->first_row) * a->stride - 1;
    for (int rows = first; rows < end; rows++)
        for (int part = 0; part <= 2; part++) {
            const int64_t at =
                place_of(a, run) + rows * a->stride + part * (run->end - run->start + 16) / 2 - 8;
            __builtin_prefetch((const char *)a->values +
                               (size_t)VF_MIN((uint64_t)at, (uint64_t)last) * size);
        }
#endif
}

VF_INLINE void sum_strand(const vf_row_args *a, vf_type type, size_t size, uint32_t strand)
{
    vf_run run;
    if (strand + STRANDS_AHEAD < a->sites.strands.bound &&
        vf_first_run(&a->sites, strand + STRANDS_AHEAD, &run))
        fetch_below(a, &run, size, 0, ROWS_AHEAD);
    if (!first_in_rows(a, strand, &run))
        return;
    vf_sum sum = a->sums[strand];
    do {
        fetch_below(a, &run, size, ROWS_AHEAD, ROWS_AHEAD + 1);
        vf_add_to_sum(&sum,
                      sum_of_run(a->values, type, place_of(a, &run), run.end - run.start + 1));
    } while (next_in_rows(a, &run));
    a->sums[strand] = sum;
}

VF_INLINE void sum_strands(const vf_row_args *a, int64_t index)
{
#define SUM(name, stored, ...)                                                                     \
    if (a->type == (name))                                                                         \
        sum_strand(a, name, sizeof(stored), a->first_strand + (uint32_t)index);
    VF_FIELD_TYPES(SUM)
}
VF_KERNEL(sum_strands, vf_row_args, VF_HEAVY)

VF_INLINE void paint_strands(const vf_row_args *a, int64_t index)
{
    const uint32_t strand = a->first_strand + (uint32_t)index;
    const int32_t label = (int32_t)(vf_link_droplet(a->sites.owners[strand]) + 1);
    vf_run run;
    for (bool more = first_in_rows(a, strand, &run); more; more = next_in_rows(a, &run)) {
        int32_t *labels = a->labels + place_of(a, &run);
        for (int i = 0; i <= run.end - run.start; i++)
            labels[i] = label;
    }
}
VF_KERNEL(paint_strands, vf_row_args, VF_HEAVY)

VF_INLINE void mark_foreign_strands(const vf_mean_args *a, int64_t strand)
{
    const uint32_t droplet = vf_link_droplet(a->owners[strand]);
    a->places[strand] = droplet != VF_NONE && droplet - a->first >= a->own;
}
VF_KERNEL(mark_foreign_strands, vf_mean_args, VF_LIGHT)

VF_INLINE vf_sent_sum part_at(const vf_mean_args *a, int64_t index)
{
    if (index >= a->strands)
        return a->travelling[index - a->strands];
    const vf_sent_sum part = {vf_link_droplet(a->owners[index]), a->sums[index]};
    return part;
}

VF_INLINE void list_foreign_strands(const vf_mean_args *a, int64_t strand)
{
    if (a->places[strand] != a->places[strand + 1])
        a->travelling[a->places[strand]] = part_at(a, strand);
}
VF_KERNEL(list_foreign_strands, vf_mean_args, VF_LIGHT)

VF_INLINE void raise_totals(const vf_mean_args *a, int64_t index)
{
    const vf_sent_sum part = part_at(a, index);
    if (part.droplet - a->first < a->own)
        vf_atomic_max64(&a->totals[part.droplet - a->first].top, part.sum.top);
}
VF_KERNEL(raise_totals, vf_mean_args, VF_LIGHT)

VF_INLINE void add_parts(const vf_mean_args *a, int64_t index)
{
    const vf_sent_sum part = part_at(a, index);
    if (part.droplet - a->first < a->own)
        vf_add_part(&a->totals[part.droplet - a->first], part.sum);
}
VF_KERNEL(add_parts, vf_mean_args, VF_LIGHT)

VF_INLINE void take_means(const vf_mean_args *a, int64_t own)
{
    a->means[own] = vf_mean_of(a->totals[own], a->sizes[own]);
}
VF_KERNEL(take_means, vf_mean_args, VF_LIGHT)
