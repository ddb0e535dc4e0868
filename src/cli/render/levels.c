/* Finds the values that a picture of a field should span. Only counts are added over the ranks, so
 * their number does not matter. */
#include "cli/render/data.h"

#include "cli/otsu.h"
#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>

enum { BINS = 4096, STRIP = 1024, SITES_TO_SEE = 1 << 22, OUTLIERS_IN = 1000 };

/* After the bins come the neighbours along x that the threshold parts, and those far apart. */
enum { CROSSINGS = BINS, LEAPS, COUNTS };

typedef struct {
    cli_levels levels;
    int64_t row_step;
    int64_t counts[COUNTS];
} survey;

static void count_strip(survey *seen, const double *values, const uint8_t *fluid, int64_t count)
{
    const cli_levels *levels = &seen->levels;
    const double half_span = levels->high / 2 - levels->low / 2;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || (fluid && !fluid[i]))
            continue;
        const double place = (values[i] / 2 - levels->low / 2) / half_span * BINS;
        seen->counts[(int)fmin(fmax(place, 0), BINS - 1)]++;
        if (i > 0 && (values[i] > levels->threshold) != (values[i - 1] > levels->threshold)) {
            seen->counts[CROSSINGS]++;
            seen->counts[LEAPS] += fabs(values[i] - values[i - 1]) > half_span;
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

/* The outermost thousandth at one end is left out, unless the threshold is in it. */
static double trimmed_end(const survey *seen, bool upper)
{
    const cli_levels *levels = &seen->levels;
    const double end = upper ? levels->high : levels->low,
                 other = upper ? levels->low : levels->high;
    int64_t total = 0, passed = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += seen->counts[bin];
    int bins = 0;
    while (bins < BINS &&
           (passed += seen->counts[upper ? BINS - 1 - bins : bins]) <= total / OUTLIERS_IN)
        bins++;
    const double part = (double)bins / BINS, trimmed = (1 - part) * end + part * other;
    return (upper ? trimmed > levels->threshold : trimmed < levels->threshold) ? trimmed : end;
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

vf_status render_find_levels(render_data *data, const int64_t frames[2], render_levels *levels)
{
    cli_field *field = &data->field;
    *levels = (render_levels){{0, 1}, 0.5, true};
    if (data->labelled || field->phase.count)
        return VF_OK;
    const vf_particle_plan *particles = field->series.options.particles;
    if (particles && particles->grid.kernel == VF_GRID_ATOMS) {
        *levels = (render_levels){{0, 4}, 1, false};
        return VF_OK;
    }
    survey seen = {.row_step = (cli_field_sites(field) / SITES_TO_SEE) | 1};
    TRY(choose_frame(data, frames, &seen.levels));
    if (isnan(seen.levels.threshold)) {
        /* A uniform field is all droplet if it is positive. */
        const double value = isfinite(seen.levels.low) ? seen.levels.low : 0;
        const double low = fmin(value, 0), high = value > 0 ? value : fmax(-value, 1);
        *levels = (render_levels){{low, high}, low / 2 + high / 2, false};
        return VF_OK;
    }
    TRY(vf_agree(field->exchange,
                 cli_field_scan(field, CLI_READ_VALUES | CLI_READ_FLUID, count_block, &seen)));
    TRY(vf_sum_over_ranks(field->exchange, seen.counts, COUNTS, NULL));
    *levels = (render_levels){{trimmed_end(&seen, false), trimmed_end(&seen, true)},
                              seen.levels.threshold,
                              3 * seen.counts[LEAPS] > seen.counts[CROSSINGS]};
    return VF_OK;
}
