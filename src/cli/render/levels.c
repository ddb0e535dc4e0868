/* Finds the values that a picture of a field should span. Ranks add only integers, so their number
 * does not matter. */
#include "cli/render/data.h"

#include "cli/otsu.h"
#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STRIP = 1024, SITES_TO_SEE = 1 << 22, SAMPLES = 1 << 15, OUTLIERS_IN = 1000 };

/* Sites outside and inside droplets, the neighbours along x of which one is each, and those of them
 * that are far apart. */
enum { OUTSIDE, INSIDE, CROSSINGS, LEAPS, COUNTS };

typedef struct {
    int64_t stride; /* one site in so many is taken */
    int64_t count;
    union {
        int64_t inverted[SAMPLES]; /* the bits of values, such that 0 is a NaN */
        double sorted[SAMPLES];
    };
} sample;

static vf_status sample_block(void *state, const cli_block *block)
{
    sample *taken = state;
    const int64_t first = block->first_row * block->width, sites = block->rows * block->width;
    for (int64_t i = first / taken->stride; i * taken->stride < first + sites; i++) {
        const int64_t scatter = i * 2654435761 >> 7; /* or all might lie in one column */
        const int64_t site = i * taken->stride + scatter % taken->stride - first;
        if (site < 0 || site >= sites || (block->fluid && !block->fluid[site]))
            continue;
        double value = 0;
        vf_widen(block->type, block->values, site, 1, &value);
        memcpy(&taken->inverted[i], &value, sizeof value);
        taken->inverted[i] = ~taken->inverted[i];
    }
    return VF_OK;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static vf_status scan(cli_field *field, cli_block_visitor *visit, void *state)
{
    return vf_agree(field->exchange,
                    cli_field_scan(field, CLI_READ_VALUES | CLI_READ_FLUID, visit, state));
}

static vf_status take_sample(cli_field *field, sample *taken)
{
    taken->stride = (cli_field_sites(field) - 1) / SAMPLES + 1;
    TRY(scan(field, sample_block, taken));
    TRY(vf_sum_over_ranks(field->exchange, taken->inverted, SAMPLES, NULL));
    for (int i = 0; i < SAMPLES; i++) {
        taken->inverted[i] = ~taken->inverted[i];
        if (isfinite(taken->sorted[i]))
            taken->sorted[taken->count++] = taken->sorted[i];
    }
    qsort(taken->sorted, (size_t)taken->count, sizeof(double), by_value);
    return VF_OK;
}

typedef struct {
    double threshold, leap;
    bool below;
    int64_t row_step;
    int64_t counts[COUNTS];
} survey;

static bool is_inside(const survey *seen, double value)
{
    return seen->below ? value < seen->threshold : value > seen->threshold;
}

static void count_strip(survey *seen, const double *values, const uint8_t *fluid, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || (fluid && !fluid[i]))
            continue;
        const bool inside = is_inside(seen, values[i]);
        seen->counts[inside ? INSIDE : OUTSIDE]++;
        if (i > 0 && inside != is_inside(seen, values[i - 1])) {
            seen->counts[CROSSINGS]++;
            seen->counts[LEAPS] += fabs(values[i] - values[i - 1]) > seen->leap;
        }
    }
}

static vf_status count_block(void *state, const cli_block *block)
{
    survey *seen = state;
    double values[STRIP];
    for (int64_t row = 0; row < block->rows; row++)
        for (int64_t x = 0; (block->first_row + row) % seen->row_step == 0 && x < block->width;
             x += STRIP) {
            const int64_t first = row * block->width + x, count = vf_least(STRIP, block->width - x);
            vf_widen(block->type, block->values, first, count, values);
            count_strip(seen, values, block->fluid ? block->fluid + first : NULL, count);
        }
    return VF_OK;
}

/* Finds how the droplets are shaped at the threshold of `levels`. */
static vf_status look_round(render_data *data, survey *seen, render_levels *levels)
{
    cli_field *field = &data->field;
    *seen = (survey){.threshold = levels->threshold,
                     .leap = levels->range[1] / 2 - levels->range[0] / 2,
                     .below = data->below,
                     .row_step = (cli_field_sites(field) / SITES_TO_SEE) | 1};
    TRY(scan(field, count_block, seen));
    TRY(vf_sum_over_ranks(field->exchange, seen->counts, COUNTS, NULL));
    levels->sharp = 3 * seen->counts[LEAPS] > seen->counts[CROSSINGS];
    levels->thin = levels->sharp && seen->counts[INSIDE] <= seen->counts[CROSSINGS];
    return VF_OK;
}

/* The range leaves out what lies beyond `bulk`, unless the threshold is there. */
static render_levels trimmed(const cli_levels *whole, const double bulk[2], double threshold)
{
    return (render_levels){.range = {bulk[0] < threshold ? bulk[0] : whole->low,
                                     bulk[1] > threshold ? bulk[1] : whole->high},
                           .threshold = threshold};
}

/* Hot or dead pixels stand alone, unlike the sites of a small droplet. */
static bool parts_only_specks(const survey *seen)
{
    return 2 * seen->counts[CROSSINGS] >= 3 * vf_least(seen->counts[OUTSIDE], seen->counts[INSIDE]);
}

static vf_status find_range(render_data *data, const cli_levels *whole, double given, sample *taken,
                            render_levels *levels)
{
    TRY(take_sample(&data->field, taken));
    const int64_t outliers = taken->count / OUTLIERS_IN;
    const double bulk[2] = {taken->count ? taken->sorted[outliers] : whole->low,
                            taken->count ? taken->sorted[taken->count - 1 - outliers]
                                         : whole->high};
    survey seen;
    *levels = trimmed(whole, bulk, isnan(given) ? whole->threshold : given);
    TRY(look_round(data, &seen, levels));
    if (!isnan(given) || bulk[0] == bulk[1] ||
        (whole->threshold > bulk[0] && whole->threshold < bulk[1]) || !parts_only_specks(&seen))
        return VF_OK;
    *levels = trimmed(whole, bulk, cli_threshold_of(taken->sorted, taken->count, bulk[0], bulk[1]));
    return look_round(data, &seen, levels);
}

static vf_status seek(render_data *data, int64_t frame)
{
    return vf_agree(data->field.exchange,
                    vf_series_seek(&data->field.series, frame * data->every, NULL));
}

/* The earlier frame decides, unless the field has yet to separate in it. */
static vf_status choose_frame(render_data *data, const int64_t frames[2], cli_levels *levels)
{
    cli_levels later = {INFINITY, -INFINITY, NAN};
    if (frames[1] != frames[0]) {
        TRY(seek(data, frames[1]));
        TRY(cli_find_levels(&data->field, &later));
    }
    TRY(seek(data, frames[0]));
    TRY(cli_find_levels(&data->field, levels));
    if (!(later.high - later.low > 1.5 * (levels->high - levels->low)))
        return VF_OK;
    *levels = later;
    return seek(data, frames[1]);
}

static vf_status find_levels(render_data *data, const int64_t frames[2], double given,
                             render_levels *levels)
{
    cli_field *field = &data->field;
    if (data->labelled || field->phase.count) {
        *levels = (render_levels){.range = {0, 1}, .threshold = 0.5};
        TRY(seek(data, frames[0]));
        TRY(look_round(data, &(survey){0}, levels));
        levels->sharp = true;
        return VF_OK;
    }
    const vf_particle_plan *particles = field->series.options.particles;
    if (particles && particles->grid.kernel == VF_GRID_ATOMS) {
        *levels = (render_levels){.range = {0, fmax(4, 4 * given)}, .threshold = 1};
        return VF_OK;
    }
    cli_levels whole;
    TRY(choose_frame(data, frames, &whole));
    if (isnan(whole.threshold)) {
        /* A uniform field is all droplet if it is positive. */
        const double value = isfinite(whole.low) ? whole.low : 0;
        const double low = fmin(value, 0), high = value > 0 ? value : fmax(-value, 1);
        *levels = (render_levels){.range = {low, high}, .threshold = low / 2 + high / 2};
        return VF_OK;
    }
    sample *taken = calloc(1, sizeof *taken);
    vf_status status = vf_agree(field->exchange, taken ? VF_OK : vf_out_of_memory());
    if (taken && status == VF_OK)
        status = find_range(data, &whole, given, taken, levels);
    free(taken);
    return status;
}

vf_status render_find_levels(render_data *data, const int64_t frames[2], double threshold,
                             render_levels *levels)
{
    TRY(find_levels(data, frames, threshold, levels));
    levels->threshold = isnan(threshold) ? levels->threshold : threshold;
    return VF_OK;
}
