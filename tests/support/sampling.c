/* Checks the samples and labels of a frame, on one rank or several. */
#include "sampling.h"

#include "gpu_memory.h"
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    vf_type type;
    int64_t width, stride;
    char *stored;
    long double *values; /* by site */
} sample;

/* Mostly of one size, which may be any. Some cancel, and some are far larger or not finite. */
static double random_float(int exponent, int most)
{
    static const double rare[] = {INFINITY, -INFINITY, NAN};
    if (random_chance(0.003))
        return RANDOM_ITEM(rare);
    exponent += random_chance(0.03) ? (int)random_between(0, 120) : 0;
    return ldexp(random_chance(0.2) ? random_between(-1, 1) : random_real(-1, 1),
                 exponent < most ? exponent : most);
}

static long double store_random(vf_type type, int exponent, void *to)
{
    const uint64_t bits = random_bits();
    const int unused = 64 - 8 * (int)vf_type_size(type), power = (int)(bits >> 10 & 31);
    memcpy(to, &bits, vf_type_size(type));
    switch (type) {
    case VF_FLOAT64:
        return *(double *)to = random_float(exponent, 1016);
    case VF_FLOAT32:
        return *(float *)to = (float)random_float(exponent / 7, 127);
    case VF_FLOAT16:
        if (power == 31)
            return bits & 1023 ? NAN : bits >> 15 & 1 ? -INFINITY : INFINITY;
        return ldexpl((bits & 1023) + (power ? 1024 : 0), (power ? power : 1) - 25) *
               (bits >> 15 & 1 ? -1 : 1);
    case VF_INT8:
    case VF_INT16:
    case VF_INT32:
    case VF_INT64:
        return (int64_t)(bits << unused) >> unused;
    default:
        return bits << unused >> unused;
    }
}

static sample random_sample(const field *grid, vf_type type)
{
    const int64_t width = grid->config.size[0];
    const int exponent = (int)random_between(-1070, 1016);
    sample made = {type, width, width + (random_chance(0.5) ? random_between(1, 5) : 0), NULL,
                   allocate(grid->sites, sizeof(long double))};
    const size_t size = vf_type_size(type);
    made.stored = allocate(grid->sites / width * made.stride, size);
    for (int64_t site = 0; site < grid->sites; site++)
        made.values[site] = store_random(
            type, exponent, made.stored + (site / width * made.stride + site % width) * size);
    return made;
}

static vf_field rows_of(const sample *from, int64_t first, int64_t rows, bool on_gpu)
{
    const size_t row_bytes = from->stride * vf_type_size(from->type);
    vf_field part = {
        from->stored + first * row_bytes, from->type, VF_MEMORY_HOST, from->stride, first, rows};
    if (on_gpu) {
        part.data = gpu_upload(0, part.data, rows * row_bytes);
        part.memory = VF_MEMORY_GPU;
    }
    return part;
}

const double *sampled_column(vf_tracker *tracker, const char *name)
{
    vf_table table;
    require_ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &table));
    require(vf_table_column(&table, name), "there is no column %s", name);
    return vf_table_column(&table, name);
}

static void require_true_means(const results *truth, const sample *of, const double *means)
{
    long double(*sums)[2] = allocate(truth->frame.droplets + 1, sizeof *sums);
    for (int64_t site = 0; site < truth->sites; site++) {
        sums[truth->labels[site]][0] += of->values[site];
        sums[truth->labels[site]][1] += fabsl(of->values[site]);
    }
    for (int64_t i = 0; i < truth->frame.droplets; i++) {
        const long double mean = sums[i + 1][0] / truth->droplets[i].size;
        const long double tolerance =
            0x1p-49 * sums[i + 1][1] / truth->droplets[i].size + 0x1p-1074;
        require(isfinite(mean) ? fabsl(means[i] - mean) <= tolerance
                : isnan(mean)  ? isnan(means[i])
                               : means[i] == mean,
                "type %d has the mean %a, not %La", of->type, means[i], mean);
    }
    free(sums);
}

static void check_sample(paired_run *run, const field *grid, const results *truth,
                         const results *own, const char *name, vf_type type)
{
    const sample values = random_sample(grid, type);
    const vf_field whole = rows_of(&values, 0, 0, false);
    require_ok(vf_tracker_sample(run->lone, name, &whole));
    const double *means = sampled_column(run->lone, name);
    require_true_means(truth, &values, means);

    const vf_field slab = field_slab(run->tracker, &grid->config, grid->values, VF_FLOAT32);
    const int64_t chunk = random_between(1, random_chance(0.3) ? 5 : 200);
    const int64_t end = slab.first_row + slab.rows;
    const bool on_gpu = random_chance(0.5) && testing_gpu();
    int64_t row = slab.first_row;
    for (; row + chunk <= end; row += chunk) {
        const vf_field part = rows_of(&values, row, chunk, on_gpu);
        require_ok(vf_tracker_put_sample(run->tracker, &part));
    }
    const vf_field rest = rows_of(&values, row, end - row, on_gpu);
    require_ok(vf_tracker_sample(run->tracker, name, row < end ? &rest : NULL));
    const double *got = sampled_column(run->tracker, name);
    for (int64_t i = 0; i < own->rows[VF_TABLE_DROPLETS]; i++)
        assert_memory_equal(&got[i], &means[own->droplets[i].index], sizeof *got);
    free(values.stored);
    free(values.values);
}

static void check_labels(vf_tracker *tracker, const field *grid, const results *truth)
{
    const vf_field slab = field_slab(tracker, &grid->config, grid->values, VF_FLOAT32);
    const int64_t chunk = random_between(1, 100), width = grid->config.size[0];
    const int64_t end = slab.first_row + slab.rows;
    int32_t *labels = allocate(chunk * width, sizeof *labels);
    for (int64_t row = slab.first_row; row < end; row += chunk) {
        const int64_t rows = end - row < chunk ? end - row : chunk;
        require_ok(vf_tracker_labels(tracker, row, rows, labels, VF_MEMORY_HOST));
        for (int64_t i = 0; i < rows * width; i++)
            assert_int_equal(labels[i], truth->labels[row * width + i]);
    }
    free(labels);
}

static void require_same_changes(vf_tracker *tracker, const results *before)
{
    vf_table table;
    require_ok(vf_tracker_table(tracker, VF_TABLE_CHANGES, &table));
    assert_int_equal(table.rows, before->rows[VF_TABLE_CHANGES]);
    const int32_t *ends = vf_table_column(&table, "b");
    for (int64_t row = 0; row < table.rows; row++)
        assert_int_equal(ends[row], before->changes[row].key.b);
}

void check_sites(paired_run *run, const field *grid)
{
    results whole = {0}, own = {0}, truth = {0};
    require_ok(pair_field(run, grid));
    require_ok(results_read(run->lone, &whole));
    require_ok(results_read(run->tracker, &own));
    reference_droplets(grid, &whole, &truth);
    check_sample(run, grid, &truth, &own, "wide", VF_FLOAT64);
    check_labels(run->tracker, grid, &truth);
    check_sample(run, grid, &truth, &own, "any_2", random_between(0, VF_UINT64));
    require_same_changes(run->tracker, &own);
    results_free(&whole);
    results_free(&own);
    results_free(&truth);
}
