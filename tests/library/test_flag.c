/* Which sites are set: every type, threshold, layout in memory and way of handing rows over. */
#include "support/checked_run.h"
#include "support/gpu_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TYPES = VF_UINT64 + 1 };

/* Values that share their bits with the start of a uint64_t. */
typedef union {
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8;
    float f32;
    double f64;
} stored;

static long double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    long double value = exponent ? ldexpl(1024 + fraction, exponent - 25) : ldexpl(fraction, -24);
    if (exponent == 31)
        value = fraction ? NAN : INFINITY;
    return bits >> 15 ? -value : value;
}

/* A long double holds every one of these types exactly. */
static long double value_of(stored item, vf_type type)
{
    const long double values[TYPES] = {[VF_FLOAT32] = item.f32,
                                       [VF_FLOAT64] = item.f64,
                                       [VF_FLOAT16] = half_value(item.u16),
                                       [VF_INT8] = (int8_t)item.u8,
                                       [VF_UINT8] = item.u8,
                                       [VF_INT16] = (int16_t)item.u16,
                                       [VF_UINT16] = item.u16,
                                       [VF_INT32] = (int32_t)item.u32,
                                       [VF_UINT32] = item.u32,
                                       [VF_INT64] = (int64_t)item.u64,
                                       [VF_UINT64] = item.u64};
    return values[type];
}

/* Zeros, extremes, infinities, NaNs, denormals, or any bits. */
static stored awkward_value(vf_type type)
{
    const uint64_t sign = 1ULL << (8 * vf_type_size(type) - 1);
    const uint64_t infinity = type == VF_FLOAT16   ? 0x7c00
                              : type == VF_FLOAT32 ? 0x7f800000
                                                   : 0x7ffULL << 52;
    const uint64_t bits[] = {0, sign, infinity, infinity | sign, random_bits(), random_bits()};
    return (stored){RANDOM_ITEM(bits) + random_between(-2, 2)};
}

static double threshold_near(long double value)
{
    const double x = (double)value;
    const double choices[] = {x,       x,       nextafter(x, INFINITY), nextafter(x, -INFINITY),
                              x + 0.5, x - 0.5, x * (1 + 1e-9),         1e300,
                              -1e300,  -0.0};
    const double threshold = RANDOM_ITEM(choices);
    return isfinite(threshold) ? threshold : 0;
}

typedef struct {
    vf_type type;
    int64_t offset, stride; /* in values */
    size_t bytes;
    char *memory;
} array;

/* Fills an array, padding and all, with values near `pivot`, and sets `sides` to 1 where a value is
 * beyond the threshold, 0 where it is not and NaN where it is NaN. */
static array random_array(vf_type type, stored pivot, double threshold, bool below, field *sides)
{
    const int64_t width = sides->config.size[0];
    const size_t item_bytes = vf_type_size(type);
    array result = {.type = type, .stride = width};
    if (random_chance(0.7)) {
        result.offset = random_between(0, 9);
        result.stride += random_between(0, 9);
    }
    const int64_t count = result.offset + (sides->sites / width - 1) * result.stride + width;
    result.bytes = count * item_bytes;
    result.memory = allocate(count, item_bytes);
    for (int64_t i = 0; i < count; i++) {
        const stored item =
            random_chance(0.7) ? (stored){pivot.u64 + random_between(-2, 2)} : awkward_value(type);
        const long double value = value_of(item, type);
        const int64_t place = i - result.offset;
        memcpy(result.memory + i * item_bytes, &item, item_bytes);
        if (place >= 0 && place % result.stride < width)
            sides->values[place / result.stride * width + place % result.stride] =
                isnan(value) ? NAN : (float)(below ? value < threshold : value > threshold);
    }
    return result;
}

/* Rows [first, first + count), now and then from GPU memory. */
static vf_field rows_of(const array *source, int64_t first, int64_t count)
{
    const bool on_gpu = random_chance(0.7) && testing_gpu();
    const char *start = on_gpu ? gpu_upload(0, source->memory, source->bytes) : source->memory;
    return (vf_field){.data = start + (source->offset + first * source->stride) *
                                          vf_type_size(source->type),
                      .type = source->type,
                      .memory = on_gpu ? VF_MEMORY_GPU : VF_MEMORY_HOST,
                      .row_stride = source->stride,
                      .first_row = first,
                      .rows = count};
}

/* Puts rows [0, end) in pieces of any length. */
static void put_in_pieces(vf_tracker *tracker, const array *source, int64_t end,
                          vf_status (*put)(vf_tracker *, const vf_field *))
{
    for (int64_t done = 0; done < end;) {
        const vf_field piece = rows_of(source, done, random_between(1, end - done));
        require_ok(put(tracker, &piece));
        done += piece.rows;
    }
}

static field random_strip(int round)
{
    static const int64_t widths[] = {1, 7, 31, 33, 63, 64, 65, 127, 128, 129, 200, 256, 520};
    vf_tracker_config config = {.dim = 2 + round % 2, .face_connectivity = true};
    config.size[0] = RANDOM_ITEM(widths);
    config.size[1] = random_between(1, 4);
    config.size[2] = random_between(1, 3);
    return field_make(config);
}

static void check_array(checked_run *run, const field *sides, const array *source)
{
    const int64_t rows = sides->sites / sides->config.size[0];
    const int64_t early = random_chance(0.5) ? 0 : random_between(1, rows);
    put_in_pieces(run->tracker, source, early, vf_tracker_put);
    const vf_field rest = rows_of(source, early, rows - early);
    check_rows(run, sides, early < rows ? &rest : NULL);
}

static void values_compare_exactly_as_stored(void **state)
{
    for (int round = 0; begin_round(round, 60 * TYPES); round++) {
        const vf_type type = round % TYPES;
        const stored pivot = awkward_value(type);
        field sides = random_strip(round);
        vf_tracker_config config = sides.config;
        config.threshold = threshold_near(value_of(pivot, type));
        config.below = random_chance(0.5);
        checked_run run = {.droplets_only = true};
        require_ok(vf_tracker_create(test_context, &config, &run.tracker));
        array source = random_array(type, pivot, config.threshold, config.below, &sides);
        check_array(&run, &sides, &source);
        free(source.memory);
        checked_run_free(&run);
        field_free(&sides);
    }
}

static void a_mask_of_any_type_is_fluid_where_positive(void **state)
{
    for (int round = 0; begin_round(round, 8 * TYPES); round++) {
        field grid = random_strip(round);
        checked_run run = checked_field_run(&grid);
        run.droplets_only = true;
        array mask = random_array(round % TYPES, (stored){1}, 0, false, &grid);
        put_in_pieces(run.tracker, &mask, grid.sites / grid.config.size[0], vf_tracker_put_mask);
        grid.mask = allocate(grid.sites, 1);
        for (int64_t site = 0; site < grid.sites; site++)
            grid.mask[site] = grid.values[site] > 0;
        field_sprinkle(&grid, 0.9);
        check_field(&run, &grid);
        free(mask.memory);
        checked_run_free(&run);
        field_free(&grid);
    }
}

/* A recorded GPU frame must not hold on to the address, type or stride of an earlier input. */
static void layout_may_change_from_frame_to_frame(void **state)
{
    field sides = field_make((vf_tracker_config){.dim = 2, .size = {70, 9}});
    checked_run run = checked_field_run(&sides);
    run.droplets_only = true;
    for (int round = 0; begin_round(round, 80); round++) {
        array source = random_array(round / 2 % TYPES, (stored){0}, 0.5, false, &sides);
        check_array(&run, &sides, &source);
        free(source.memory);
    }
    checked_run_free(&run);
    field_free(&sides);
}

typedef struct {
    const array *source;
    int64_t width, bad_row;
} lender;

static vf_status lend_rows(void *state, int64_t first_row, int64_t rows, void *values)
{
    const lender *from = state;
    const array *source = from->source;
    const size_t size = vf_type_size(source->type), row_bytes = from->width * size;
    for (int64_t row = first_row; row < first_row + rows; row++) {
        if (row == from->bad_row)
            return vf_fail(VF_ERROR_IO, "this row is torn");
        memcpy((char *)values + (row - first_row) * row_bytes,
               source->memory + (source->offset + row * source->stride) * size, row_bytes);
    }
    return VF_OK;
}

/* The first rounds have enough rows for several threads. */
static void rows_may_be_pulled(void **state)
{
    for (int round = 0; begin_round(round, 4 * TYPES); round++) {
        const bool large = round < 2;
        field sides = large ? field_make((vf_tracker_config){.dim = 2, .size = {521, 300}})
                            : random_strip(round);
        const int64_t width = sides.config.size[0], rows = sides.sites / width;
        checked_run run = checked_field_run(&sides);
        run.droplets_only = true;
        array source = random_array(round % TYPES, (stored){0}, 0.5, false, &sides);
        lender from = {&source, width, .bad_row = rows - 1};
        require_error(vf_tracker_pull(run.tracker, source.type, lend_rows, &from), VF_ERROR_IO,
                      "torn");
        require_error(vf_tracker_step(run.tracker, NULL, NULL), VF_ERROR_IO, "torn");
        from.bad_row = -1;
        put_in_pieces(run.tracker, &source, random_between(0, rows / 4), vf_tracker_put);
        require_ok(vf_tracker_pull(run.tracker, source.type, lend_rows, &from));
        check_rows(&run, &sides, NULL);
        free(source.memory);
        checked_run_free(&run);
        field_free(&sides);
    }
}

int run_flag_tests(void)
{
    const struct CMUnitTest flag[] = {
        TEST(values_compare_exactly_as_stored), TEST(a_mask_of_any_type_is_fluid_where_positive),
        TEST(layout_may_change_from_frame_to_frame), TEST(rows_may_be_pulled)};
    return cmocka_run_group_tests(flag, NULL, NULL);
}
