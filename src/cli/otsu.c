/* Finds a threshold by Otsu's method: the split of a histogram that sets its two classes farthest
 * apart. */
#include "cli/otsu.h"

#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>

enum { BINS = 4096, STRIP = 1024 };

/* The ends are halved, so that their difference cannot overflow. */
typedef struct {
    double half_start, half_width;
    int64_t counts[BINS];
} histogram;

/* Copies the finite values of the fluid sites in one strip of a block, and counts them. */
static int64_t take_strip(const cli_block *block, int64_t first, double *values)
{
    const int64_t count = vf_least(STRIP, block->rows * block->width - first);
    vf_widen(block->type, block->values, first, count, values);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        values[kept] = value;
        kept += isfinite(value) && (!block->fluid || block->fluid[first + i]);
    }
    return kept;
}

static vf_status widen_range(void *state, const cli_block *block)
{
    cli_levels *levels = state;
    double low = levels->low, high = levels->high;
#pragma omp parallel for num_threads(block->threads) reduction(min : low) reduction(max : high)
    for (int64_t first = 0; first < block->rows * block->width; first += STRIP) {
        double values[STRIP];
        const int64_t count = take_strip(block, first, values);
        for (int64_t i = 0; i < count; i++) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
    }
    levels->low = low;
    levels->high = high;
    return VF_OK;
}

static vf_status count_values(void *state, const cli_block *block)
{
    histogram *bins = state;
    int64_t *counts = bins->counts;
    const double start = bins->half_start, width = bins->half_width;
#pragma omp parallel for num_threads(block->threads) reduction(+ : counts[:BINS])
    for (int64_t first = 0; first < block->rows * block->width; first += STRIP) {
        double values[STRIP];
        const int64_t count = take_strip(block, first, values);
        for (int64_t i = 0; i < count; i++) {
            const double place = (values[i] / 2 - start) / width;
            counts[place >= 0 && place < BINS ? (int)place : BINS - 1]++;
        }
    }
    return VF_OK;
}

/* In units of bins. Where empty bins part the classes, the split is in the middle of them. */
static double best_split(const int64_t *counts)
{
    double total = 0, moment = 0;
    for (int bin = 0; bin < BINS; bin++) {
        total += (double)counts[bin];
        moment += (double)counts[bin] * bin;
    }
    double below = 0, moment_below = 0, best = -1, split = BINS / 2.0;
    for (int bin = 0, previous = -1; bin < BINS; bin++) {
        if (counts[bin] == 0)
            continue;
        if (previous >= 0) {
            const double apart = (moment - moment_below) / (total - below) - moment_below / below;
            const double variance = below * (total - below) * apart * apart;
            split = variance > best ? (previous + 1 + bin) / 2.0 : split;
            best = fmax(best, variance);
        }
        below += (double)counts[bin];
        moment_below += (double)counts[bin] * bin;
        previous = bin;
    }
    return split;
}

vf_status cli_find_levels(cli_field *field, cli_levels *levels)
{
    const vf_exchange *exchange = field->exchange;
    const int parts = CLI_READ_VALUES | CLI_READ_FLUID;
    *levels = (cli_levels){INFINITY, -INFINITY, NAN};
    TRY(vf_agree(exchange, cli_field_scan(field, parts, widen_range, levels)));
    double negated_low = -levels->low;
    TRY(vf_max_over_ranks(exchange, &negated_low));
    TRY(vf_max_over_ranks(exchange, &levels->high));
    levels->low = -negated_low;
    if (!(levels->low < levels->high))
        return VF_OK;

    histogram bins = {.half_start = levels->low / 2,
                      .half_width = (levels->high / 2 - levels->low / 2) / BINS};
    if (vf_type_kind(field->series.source->type) != 'f' || field->phase.count) {
        /* Each bin gets equally many integers, and no integer lies on an edge. */
        bins.half_start = (levels->low - 0.5) / 2;
        bins.half_width = ceil((levels->high - levels->low + 1) / BINS) / 2;
    }
    TRY(vf_agree(exchange, cli_field_scan(field, parts, count_values, &bins)));
    TRY(vf_sum_over_ranks(exchange, bins.counts, BINS, NULL));
    levels->threshold = 2 * (bins.half_start + best_split(bins.counts) * bins.half_width);
    return VF_OK;
}

double cli_threshold_of(const double *values, int64_t count, double low, double high)
{
    int64_t counts[BINS] = {0};
    const double half_width = (high / 2 - low / 2) / BINS;
    for (int64_t i = 0; i < count; i++)
        if (values[i] >= low && values[i] <= high)
            counts[(int)fmin((values[i] / 2 - low / 2) / half_width, BINS - 1)]++;
    return 2 * (low / 2 + best_split(counts) * half_width);
}
