/* Clusters, with their sizes, centres and shapes, against a flood fill. */
#include "support/checked_run.h"

typedef void painter(field *grid);

/* Returns the counts of the last of three frames. */
static vf_frame check_painted(vf_tracker_config config, painter *paint, bool masked)
{
    config.measure_cells = false;
    field grid = field_make(config);
    if (masked)
        field_add_obstacles(&grid);
    checked_run run = checked_field_run(&grid);
    run.droplets_only = true;
    for (int frame = 0; frame < 3; frame++) {
        paint(&grid);
        check_field(&run, &grid);
    }
    const vf_frame last = run.got.frame;
    checked_run_free(&run);
    field_free(&grid);
    return last;
}

static void paint_noise(field *grid)
{
    field_sprinkle(grid, random_real(-0.1, 1.1));
}

static void paint_ragged(field *grid)
{
    field_sprinkle(grid, percolation_threshold(&grid->config) * random_real(0.85, 1.1));
}

/* Long runs cross the borders of words and the seam of x. */
static void paint_runs(field *grid)
{
    const double change = random_real(0.005, 0.1);
    bool set = false;
    for (int64_t site = 0; site < grid->sites; site++) {
        if (random_chance(set ? change : change / 3))
            set = !set;
        grid->values[site] = set;
    }
}

static void paint_helices(field *grid)
{
    const int axis = (int)random_between(0, grid->config.dim - 1);
    field_clear(grid);
    for (int64_t count = random_between(1, 2); count > 0; count--)
        field_draw_helix(grid, axis, random_between(1, 3 * grid->config.size[axis]));
}

static void tiny_fields(void **state)
{
    for (int round = 0; begin_round(round, 400); round++) {
        vf_tracker_config config = random_geometry(2 + round % 2, 1);
        for (int k = 0; k < config.dim; k++)
            config.size[k] = random_between(1, 5);
        check_painted(config, round % 4 < 2 ? paint_noise : paint_ragged, random_chance(0.1));
    }
}

static void widths_near_whole_words(void **state)
{
    static const int64_t widths[] = {62, 63, 64, 65, 66, 127, 128, 129, 191, 192, 193};
    static painter *const painters[] = {paint_noise, paint_ragged, paint_runs};
    for (int round = 0; begin_round(round, 120); round++) {
        vf_tracker_config config = random_geometry(2 + round % 2, random_between(2, 5));
        config.size[0] = RANDOM_ITEM(widths);
        check_painted(config, RANDOM_ITEM(painters), random_chance(0.2));
    }
}

static void tall_and_thin_fields(void **state)
{
    for (int round = 0; begin_round(round, 60); round++) {
        vf_tracker_config config = random_geometry(2 + round % 2, random_between(1, 6));
        config.size[random_between(1, config.dim - 1)] = random_between(60, 140);
        check_painted(config, paint_ragged, false);
    }
}

static void ragged_clusters_near_percolation(void **state)
{
    int64_t percolating = 0;
    for (int round = 0; begin_round(round, 40); round++) {
        const vf_tracker_config config = random_geometry(2 + round % 2, round % 2 ? 22 : 150);
        percolating += check_painted(config, paint_ragged, random_chance(0.2)).percolating;
    }
    assert_true(percolating > 0);
}

static void threads_that_wind_round_the_box(void **state)
{
    for (int round = 0; begin_round(round, 120); round++)
        check_painted(random_geometry(2 + round % 2, round % 2 ? 20 : 70), paint_helices, false);
}

static void size_limits_are_inclusive(void **state)
{
    for (int round = 0; begin_round(round, 40); round++) {
        vf_tracker_config config = random_geometry(2 + round % 2, round % 2 ? 12 : 40);
        config.min_size = random_between(0, 4);
        config.max_size = random_chance(0.3) ? 0 : config.min_size + random_between(0, 6);
        check_painted(config, paint_ragged, false);
    }
}

int run_label_tests(void)
{
    const struct CMUnitTest label[] = {TEST(tiny_fields),
                                       TEST(widths_near_whole_words),
                                       TEST(tall_and_thin_fields),
                                       TEST(ragged_clusters_near_percolation),
                                       TEST(threads_that_wind_round_the_box),
                                       TEST(size_limits_are_inclusive)};
    return cmocka_run_group_tests(label, NULL, NULL);
}
