/* The means of other fields over droplets, and the labels of sites. */
#include "support/gpu_memory.h"
#include "support/sampling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* From the third frame on, a GPU replays its recording. */
static void random_fields_in_random_chunks(void **state)
{
    paired_run run;
    require_ok(paired_run_open(&run, (vf_context_config){.threads = 3}));
    for (int round = 0; begin_round(round, 40); round++) {
        const int dim = 2 + round % 2;
        field grid = field_make(random_geometry(dim, dim == 2 ? 150 : 16));
        grid.config.min_size = random_between(1, 6);
        grid.config.labelled = random_chance(0.2);
        if (random_chance(0.3))
            field_add_obstacles(&grid);
        require_ok(pair_for_field(&run, &grid));
        for (int frame = 0; frame < (round % 4 < 2 ? 4 : 1); frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.8, 1.6));
            if (grid.config.labelled)
                field_draw_labels(&grid, 20);
            check_sites(&run, &grid);
        }
        field_free(&grid);
    }
    paired_run_close(&run);
}

static void large_droplets_in_tall_planes(void **state)
{
    paired_run run;
    require_ok(paired_run_open(&run, (vf_context_config){0}));
    for (int round = 0; begin_round(round, 8); round++) {
        field grid = field_make((vf_tracker_config){.dim = 2 + round % 2,
                                                    .size = {140, 150, 1 + round % 2 * 2},
                                                    .periodic = {true, round % 4 < 2}});
        cloud centres = {.dim = grid.config.dim, .box = field_box(&grid.config)};
        cloud_resize(&centres, 4);
        field_draw_balls(&grid, &centres, random_real(5, 40));
        require_ok(pair_for_field(&run, &grid));
        check_sites(&run, &grid);
        cloud_free(&centres);
        field_free(&grid);
    }
    paired_run_close(&run);
}

/* On a GPU the labels never leave it. */
static void the_mean_of_the_labels_is_the_label(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2, .size = {100, 90}});
    vf_tracker *tracker = field_tracker(test_context, &grid);
    vf_frame frame;
    field_sprinkle(&grid, 0.3);
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid.values}, &frame));
    int32_t *zeros = allocate(grid.sites, sizeof *zeros);
    int32_t *labels =
        testing_gpu() ? (int32_t *)gpu_upload(0, zeros, grid.sites * sizeof *zeros) : zeros;
    const vf_field image = {
        .data = labels, .type = VF_INT32, .memory = testing_gpu() ? VF_MEMORY_GPU : VF_MEMORY_HOST};
    require_ok(vf_tracker_labels(tracker, 0, 90, labels, image.memory));
    require_ok(vf_tracker_sample(tracker, "label", &image));
    const double *means = sampled_column(tracker, "label");
    assert_true(frame.droplets > 100);
    for (int64_t index = 0; index < frame.droplets; index++)
        assert_true(means[index] == index + 1);
    free(zeros);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

/* One droplet of four rows with a site each. */
static vf_tracker *one_column(void)
{
    const vf_tracker_config config = {
        .dim = 2, .size = {1, 4}, .measure_cells = true, .neighbours = VF_NEIGHBOURS_LAGUERRE};
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(test_context, &config, &tracker));
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = (float[]){1, 1, 1, 1}}, NULL));
    return tracker;
}

static double mean_of(const double values[4])
{
    vf_tracker *tracker = one_column();
    require_ok(vf_tracker_sample(tracker, "v", &(vf_field){.data = values, .type = VF_FLOAT64}));
    const double mean = sampled_column(tracker, "v")[0];
    vf_tracker_destroy(tracker);
    return mean;
}

static void extreme_values_keep_their_digits(void **state)
{
    assert_true(mean_of((double[]){1e20, 1, -1e20, 2}) == 0.75);
    assert_true(mean_of((double[]){-1e308, -1e308, -1e308, -1e308}) == -1e308);
    assert_true(mean_of((double[]){0x1p-1074, 0x1p-1074, 0, 0x1p-1073}) == 0x1p-1074);
    assert_true(mean_of((double[]){1, -INFINITY, 2, -INFINITY}) == -INFINITY);
    assert_true(isnan(mean_of((double[]){1, INFINITY, 2, -INFINITY})));
    assert_true(isnan(mean_of((double[]){1, NAN, 2, 3})));
}

static const float ramp[] = {1, 2, 3, 4};

static void bad_names_are_refused(void **state)
{
    static const char *const bad[] = {
        NULL, "", "2x", "a,b", "a/b", "a b", "a_name_of_thirty_two_characters_"};
    const vf_field values = {.data = ramp};
    vf_tracker *tracker = one_column();
    for (int i = 0; i < COUNT(bad); i++)
        require_error(vf_tracker_sample(tracker, bad[i], &values), VF_ERROR_INPUT, "be named");
    require_ok(vf_tracker_sample(tracker, "a_name_of_thirty_one_characters", &values));
    vf_table table;
    require_ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &table));
    for (int c = 0; c < table.column_count; c++)
        require_error(vf_tracker_sample(tracker, table.columns[c].name, &values), VF_ERROR_INPUT,
                      "is taken");
    for (int i = 1; i < VF_MAX_SAMPLES; i++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", i);
        require_ok(vf_tracker_sample(tracker, name, &values));
    }
    require_error(vf_tracker_sample(tracker, "more", &values), VF_ERROR_INPUT, "at most 16");
    assert_true(sampled_column(tracker, "s15")[0] == 2.5);
    require_ok(vf_tracker_step(tracker, &values, NULL));
    require_ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &table));
    assert_null(vf_table_column(&table, "s1"));
    vf_tracker_destroy(tracker);
}

static void a_failed_sample_leaves_no_trace(void **state)
{
    const vf_field whole = {.data = ramp}, half = {.data = ramp, .rows = 2};
    vf_tracker *tracker = one_column();
    require_error(vf_tracker_sample(tracker, "v", &half), VF_ERROR_INPUT, "2 of its 4 rows");
    require_ok(vf_tracker_put_sample(tracker, &half));
    require_error(vf_tracker_put_sample(tracker, &half), VF_ERROR_INPUT, "from row 2");
    require_error(vf_tracker_sample(tracker, "v", &whole), VF_ERROR_INPUT, "from row 2");
    require_error(vf_tracker_put_sample(tracker, NULL), VF_ERROR_INPUT, "NULL");
    require_error(vf_tracker_sample(tracker, "v", NULL), VF_ERROR_INPUT, "NULL");
    require_ok(vf_tracker_sample(tracker, "v", &whole));
    assert_true(sampled_column(tracker, "v")[0] == 2.5);
    vf_tracker_destroy(tracker);
}

static void sites_need_a_finished_frame_of_a_field(void **state)
{
    const vf_field values = {.data = ramp};
    int32_t labels[4];
    vf_tracker *tracker = cloud_tracker(test_context, 2, 0);
    require_error(vf_tracker_sample(tracker, "v", &values), VF_ERROR_INPUT, "need a field");
    require_error(vf_tracker_labels(tracker, 0, 1, labels, 0), VF_ERROR_INPUT, "need a field");
    vf_tracker_destroy(tracker);
    tracker = one_column();
    require_error(vf_tracker_labels(tracker, 1, 4, labels, 0), VF_ERROR_INPUT, "has 4 from row 0");
    require_error(vf_tracker_labels(tracker, -1, 1, labels, 0), VF_ERROR_INPUT, "from row -1");
    require_error(vf_tracker_labels(tracker, 0, 4, NULL, 0), VF_ERROR_INPUT, "need a place");
    assert_int_equal(vf_tracker_step(tracker, NULL, NULL), VF_ERROR_INPUT);
    require_error(vf_tracker_sample(tracker, "v", &values), VF_ERROR_INPUT, "the last failed");
    require_error(vf_tracker_labels(tracker, 0, 4, labels, 0), VF_ERROR_INPUT, "the last failed");
    vf_tracker_destroy(tracker);
}

int run_samples_tests(void)
{
    const struct CMUnitTest samples[] = {TEST(random_fields_in_random_chunks),
                                         TEST(large_droplets_in_tall_planes),
                                         TEST(the_mean_of_the_labels_is_the_label),
                                         TEST(extreme_values_keep_their_digits),
                                         TEST(bad_names_are_refused),
                                         TEST(a_failed_sample_leaves_no_trace),
                                         TEST(sites_need_a_finished_frame_of_a_field)};
    return cmocka_run_group_tests(samples, NULL, NULL);
}
