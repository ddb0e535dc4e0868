/* Slabs in any layout give what the same values give as plain rows. */
#include "support/fields.h"
#include "support/results.h"
#include "voroflip_strided.h"

#include <stdlib.h>

/* Copies the field to `*memory`, with its axes in a random order and direction, and with gaps. */
static vf_strided scatter(const field *grid, char **memory)
{
    vf_strided a = {.type = VF_FLOAT32};
    const int fastest = random_chance(0.5) ? 0 : (int)random_between(1, 2);
    int64_t stride = (int64_t)sizeof(float) * (random_chance(0.6) ? 1 : 3), start = 0;
    for (int turn = 0; turn < 3; turn++) {
        const int k = (fastest + turn) % 3;
        const bool backwards = random_chance(0.15);
        a.size[k] = grid->config.size[k];
        a.stride[k] = backwards ? -stride : stride;
        start += backwards ? (a.size[k] - 1) * stride : 0;
        stride *= a.size[k] + random_between(0, 2);
    }
    *memory = allocate(stride, 1);
    a.data = *memory + start;
    for (int64_t number = 0, site[3]; number < grid->sites; number++) {
        site_coordinates(&grid->config, number, site);
        const int64_t at = site[0] * a.stride[0] + site[1] * a.stride[1] + site[2] * a.stride[2];
        *(float *)(*memory + start + at) = grid->values[number];
    }
    return a;
}

static void compare_layouts(field *grid)
{
    field_sprinkle(grid, 0.5 * percolation_threshold(&grid->config));
    char *memory = NULL;
    const vf_strided scattered = scatter(grid, &memory);
    vf_tracker *tracker = field_tracker(test_context, grid);
    vf_tracker *plain = field_tracker(test_context, grid);
    results got = {0}, expected = {0};
    require_ok(vf_tracker_step_strided(tracker, &scattered, &got.frame));
    require_ok(vf_tracker_step(plain, &(vf_field){.data = grid->values}, &expected.frame));
    require_ok(results_read(tracker, &got));
    require_ok(results_read(plain, &expected));
    require_same_results(&got, &expected);

    vf_table droplets;
    require_ok(vf_tracker_sample_strided(tracker, "itself", &scattered));
    require_ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &droplets));
    const double *means = vf_table_column(&droplets, "itself");
    for (int64_t row = 0; row < droplets.rows; row++)
        require(means[row] == 1, "a droplet's own mean is %g", means[row]);
    results_free(&got);
    results_free(&expected);
    vf_tracker_destroy(tracker);
    vf_tracker_destroy(plain);
    free(memory);
    field_free(grid);
}

static void random_layouts(void **state)
{
    for (int round = 0; begin_round(round, 60); round++) {
        field grid = field_make(random_geometry(2 + round % 2, round % 2 ? 10 : 100));
        compare_layouts(&grid);
    }
}

static void planes_larger_than_one_copy(void **state)
{
    for (int round = 0; begin_round(round, 4); round++) {
        field grid = field_make((vf_tracker_config){.dim = 2, .size = {900, 330}, .min_size = 9});
        compare_layouts(&grid);
    }
}

static void a_wrong_array_fails_one_call(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2, .size = {6, 4}});
    vf_tracker *tracker = field_tracker(test_context, &grid);
    const vf_strided right = {.data = grid.values, .size = {6, 4}, .stride = {4, 24}};
    vf_strided turned = {.data = grid.values, .size = {4, 6}, .stride = {4, 16}};
    require_error(vf_tracker_put_mask_strided(tracker, &turned), VF_ERROR_INPUT, "4 x 6 x 1");
    require_error(vf_tracker_step_strided(tracker, &right, NULL), VF_ERROR_INPUT, "4 x 6 x 1");
    require_error(vf_tracker_step_strided(tracker, NULL, NULL), VF_ERROR_INPUT, "array");
    require_error(vf_tracker_step_strided(NULL, &right, NULL), VF_ERROR_INPUT, "tracker");
    require_ok(vf_tracker_step_strided(tracker, &right, NULL));
    require_error(vf_tracker_sample_strided(tracker, "p", &turned), VF_ERROR_INPUT, "4 x 6 x 1");
    require_ok(vf_tracker_sample_strided(tracker, "p", &right));
    turned = (vf_strided){grid.values, VF_FLOAT32, VF_MEMORY_GPU, {6, 4}, {16, 4}};
    require_error(vf_tracker_step_strided(tracker, &turned, NULL), VF_ERROR_INPUT, "x fastest");
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

int run_strided_tests(void)
{
    const struct CMUnitTest tests[] = {TEST(random_layouts), TEST(planes_larger_than_one_copy),
                                       TEST(a_wrong_array_fails_one_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
