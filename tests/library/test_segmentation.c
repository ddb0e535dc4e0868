/* Labelled input and separated droplets, against brute force and known answers. */
#include "support/checked_run.h"
#include "support/gpu_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static field random_field(int round)
{
    static const int64_t sizes[][2] = {{4, 3}, {30, 12}, {80, 8}};
    vf_tracker_config config = random_geometry(2 + round % 2, sizes[round / 2 % 3][round % 2]);
    config.size[0] = round % 6 == 5 ? random_between(60, 135) : config.size[0];
    config.measure_cells = false;
    config.min_size = random_between(0, 3);
    config.max_size = random_chance(0.8) ? 0 : random_between(3, 200);
    field grid = field_make(config);
    if (random_chance(0.2))
        field_add_obstacles(&grid);
    return grid;
}

static checked_run droplet_run(const field *grid)
{
    checked_run run = checked_field_run(grid);
    run.droplets_only = true;
    return run;
}

static void shear_if_possible(field *grid, const checked_run *run)
{
    if (!grid->mask)
        field_shear_at_random(grid);
    field_give_shear(grid, run->tracker);
}

/* Small whole numbers only. Unsigned types take -1 as 0. */
static void store_label(vf_type type, float label, void *to)
{
    const bool is_signed =
        type == VF_INT8 || type == VF_INT16 || type == VF_INT32 || type == VF_INT64;
    const int64_t whole = label < 0 && !is_signed ? 0 : (int64_t)label;
    const double wide = label;
    uint32_t bits;
    memcpy(&bits, &label, sizeof bits);
    const uint16_t half = label > 0 ? (uint16_t)((bits >> 13) - (112 << 10)) : 0;
    const void *sources[] = {[VF_FLOAT32] = &label, [VF_FLOAT64] = &wide, [VF_FLOAT16] = &half};
    memcpy(to, type <= VF_FLOAT16 ? sources[type] : &whole, vf_type_size(type));
}

/* Each chunk has its own length, type, stride and memory. */
static void put_in_chunks(const field *grid, vf_tracker *tracker)
{
    const int64_t width = grid->config.size[0], rows = grid->sites / width;
    for (int64_t first = 0; first < rows;) {
        vf_field chunk = {.type = (vf_type)random_between(0, VF_UINT64),
                          .row_stride = width + random_between(0, 2),
                          .first_row = first,
                          .rows = random_between(1, rows - first)};
        const size_t size = vf_type_size(chunk.type);
        char *data = allocate(chunk.rows * chunk.row_stride, size);
        for (int64_t i = 0; i < chunk.rows * width; i++)
            store_label(chunk.type, grid->values[first * width + i],
                        data + (i / width * chunk.row_stride + i % width) * size);
        chunk.data = data;
        if (random_chance(0.5) && testing_gpu()) {
            chunk.data = gpu_upload(0, data, chunk.rows * chunk.row_stride * size);
            chunk.memory = VF_MEMORY_GPU;
        }
        require_ok(vf_tracker_put(tracker, &chunk));
        first += chunk.rows;
        free(data);
    }
}

static void labels_of_any_type_in_any_chunks(void **state)
{
    for (int round = 0; begin_round(round, 120); round++) {
        field grid = random_field(round);
        grid.config.labelled = true;
        checked_run run = droplet_run(&grid);
        for (int frame = 0; frame < 3; frame++) {
            field_draw_labels(&grid, random_chance(0.3) ? 3 : 120);
            put_in_chunks(&grid, run.tracker);
            check_rows(&run, &grid, NULL);
            shear_if_possible(&grid, &run);
        }
        checked_run_free(&run);
        field_free(&grid);
    }
}

/* Label 7 lies at both ends of a periodic row; the others differ only in their highest bits. */
static void each_value_is_one_droplet(void **state)
{
    const uint64_t high = 1ULL << 63, row[10] = {0, 7, high + 1, 1, 1, high, 0, 0, 7, 7};
    field grid = field_make(
        (vf_tracker_config){.dim = 2, .size = {10, 1}, .periodic = {true}, .labelled = true});
    vf_tracker *tracker = field_tracker(test_context, &grid);
    results got = {0};
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = row, .type = VF_UINT64}, &got.frame));
    require_ok(results_read(tracker, &got));
    const double centres[] = {28.0 / 3, 2, 3.5, 5};
    assert_int_equal(got.frame.droplets, COUNT(centres));
    for (int i = 0; i < COUNT(centres); i++)
        assert_true(got.droplets[i].centre[0] == centres[i]);
    results_free(&got);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

static void labels_must_be_whole_numbers(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2, .size = {70, 3}, .labelled = true});
    checked_run run = droplet_run(&grid);
    const float refused[] = {0.5F, 2.25F, 1e30F, INFINITY};
    for (int i = 0; i < COUNT(refused); i++) {
        field_set(&grid, 66, 2, 0, refused[i]);
        require_error(vf_tracker_step(run.tracker, &(vf_field){.data = grid.values}, NULL),
                      VF_ERROR_INPUT, "x = 66, y = 2");
    }
    field_set(&grid, 66, 2, 0, NAN);
    field_set(&grid, 1, 1, 0, 3);
    assert_int_equal(check_field(&run, &grid)->frame.droplets, 1);
    checked_run_free(&run);
    field_free(&grid);
}

static void cores_grow_as_by_brute_force(void **state)
{
    const double radii[] = {0.5, 1, sqrt(2), 1.5, sqrt(3), 2, sqrt(5), 3};
    int64_t droplets = 0;
    for (int round = 0; begin_round(round, 72); round++) {
        field grid = random_field(round);
        grid.config.separate = RANDOM_ITEM(radii);
        checked_run run = droplet_run(&grid);
        for (int frame = 0; frame < 2; frame++) {
            field_draw_lumps(&grid, grid.config.separate + random_real(0.5, 2));
            droplets += check_field(&run, &grid)->frame.droplets;
            shear_if_possible(&grid, &run);
        }
        checked_run_free(&run);
        field_free(&grid);
    }
    assert_true(droplets > 100 || rounds_are_cut());
}

/* Rows so far apart that the ball is a few rows high, and several words wide. */
static void radii_wider_than_a_word(void **state)
{
    for (int round = 0; begin_round(round, 12); round++) {
        field grid = field_make((vf_tracker_config){.dim = 2,
                                                    .size = {random_between(600, 900), 3},
                                                    .periodic = {round % 2, round % 3},
                                                    .spacing = {1, 50},
                                                    .separate = random_between(60, 135)});
        checked_run run = droplet_run(&grid);
        field_sprinkle(&grid, 0.998);
        shear_if_possible(&grid, &run);
        check_field(&run, &grid);
        checked_run_free(&run);
        field_free(&grid);
    }
}

static void two_discs_part_at_their_neck(void **state)
{
    field grid = field_make(
        (vf_tracker_config){.dim = 2, .size = {50, 30}, .separate = 6, .measure_cells = true});
    cloud centres = {.dim = 2, .box = cube_box(2, VF_AXIS_OPEN, 0, 1)};
    cloud_add(&centres, (double[3]){15, 15});
    cloud_add(&centres, (double[3]){34, 15});
    field_draw_balls(&grid, &centres, 10.5);
    int64_t sites = 0;
    for (int64_t site = 0; site < grid.sites; site++)
        sites += grid.values[site] > 0;
    const results *got = check_lone_field(&grid);
    assert_true(got->frame.droplets == 2 && got->frame.links == 1);
    assert_true(got->droplets[0].size == sites / 2 && got->droplets[1].size == sites / 2);
    cloud_free(&centres);
    field_free(&grid);
}

int run_segmentation_tests(void)
{
    const struct CMUnitTest segmentation[] = {
        TEST(labels_of_any_type_in_any_chunks), TEST(each_value_is_one_droplet),
        TEST(labels_must_be_whole_numbers),     TEST(cores_grow_as_by_brute_force),
        TEST(radii_wider_than_a_word),          TEST(two_discs_part_at_their_neck)};
    return cmocka_run_group_tests(segmentation, NULL, NULL);
}
