/* Several ranks give the weighted cells of one. */
#include "ranks.h"

static void start_points(int dim)
{
    vf_tracker_destroy(run.tracker);
    vf_tracker_destroy(run.lone);
    run.tracker = laguerre_tracker(run.context, dim);
    run.lone = laguerre_tracker(run.lone_context, dim);
}

static void points_of_mixed_radii(void **state)
{
    for (int round = 0; more_rounds(round, 2 * PATTERNS); round++) {
        const int dim = next_dim();
        cloud points = {.dim = dim, .box = random_box(dim), .has_ids = random_chance(0.5)};
        start_points(dim);
        cloud_scatter(&points, round % PATTERNS, random_between(1, round % PATTERNS ? 70 : 400));
        for (int frame = 0; frame < 2; frame++) {
            cloud_draw_radii(&points);
            cloud_shuffle(&points);
            require_ok(pair_points(&run, &points));
            cloud_move(&points, 0.08);
        }
        cloud_free(&points);
    }
}

/* Its centre lies far outside the bands that the small cells need. */
static void a_giant_reaches_into_other_slabs(void **state)
{
    for (int round = 0; more_rounds(round, 4); round++) {
        const int dim = next_dim();
        cloud points = {.dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC - round / 2 % 2, 0, 8)};
        points.box.high[dim - 1] = 100;
        start_points(dim);
        cloud_resize(&points, 800);
        require_ok(pair_points(&run, &points));
        points.radii[0] = 30;
        require_ok(pair_points(&run, &points));
        cloud_free(&points);
    }
}

static void droplets_of_mixed_sizes(void **state)
{
    for (int round = 0; more_rounds(round, 10); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, dim == 2 ? 90 : 20));
        grid.config.neighbours = VF_NEIGHBOURS_LAGUERRE;
        if (random_chance(0.5))
            field_add_obstacles(&grid);
        start_field(&grid);
        for (int frame = 0; frame < 2; frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.6, 1));
            require_ok(pair_field(&run, &grid));
        }
        field_free(&grid);
    }
}

int run_laguerre_tests(void)
{
    const struct CMUnitTest laguerre[] = {TEST(points_of_mixed_radii),
                                          TEST(a_giant_reaches_into_other_slabs),
                                          TEST(droplets_of_mixed_sizes)};
    return cmocka_run_group_tests(laguerre, NULL, NULL);
}
