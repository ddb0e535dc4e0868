/* Lees-Edwards seams, against a flood fill and the exact reference, and on planted foams. */
#include "support/checked_run.h"

#include <math.h>

static field random_sheared_field(int dim, int64_t most)
{
    vf_tracker_config config = random_geometry(dim, most);
    const int other = (int)random_between(0, dim - 1), next = (other + 1) % dim;
    config.periodic[other] = config.periodic[next] = true;
    config.walls[other] = config.walls[next] = false;
    return field_make(config);
}

static void clusters_join_across_sheared_seams(void **state)
{
    static const int64_t sizes[][2] = {{3, 3}, {12, 6}, {140, 14}};
    for (int round = 0; begin_round(round, 120); round++) {
        field grid = random_sheared_field(2 + round % 2, sizes[round / 2 % 3][round % 2]);
        grid.config.measure_cells = false;
        checked_run run = checked_field_run(&grid);
        run.droplets_only = true;
        for (int frame = 0; frame < 3; frame++) {
            field_shear_at_random(&grid);
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.3, 1.1));
            field_draw_helix(&grid, grid.config.dim - 1,
                             random_between(0, 2 * grid.config.size[1]));
            field_give_shear(&grid, run.tracker);
            check_field(&run, &grid);
        }
        checked_run_free(&run);
        field_free(&grid);
    }
}

static void links_cross_sheared_seams(void **state)
{
    for (int round = 0; begin_round(round, 24); round++) {
        field grid = random_sheared_field(2 + round % 2, round % 2 ? 9 : 40);
        field_shear_at_random(&grid);
        field_sprinkle(&grid, random_real(1, round % 2 ? 12 : 60) / grid.sites);
        checked_run run = checked_field_run(&grid);
        field_give_shear(&grid, run.tracker);
        check_field(&run, &grid);
        checked_run_free(&run);
        field_free(&grid);
    }
}

enum { SPACING = 16, COLUMNS = 4, ROWS = 6 };

/* Rows of discs in simple shear along x. The image above is `offset` ahead. */
static void draw_sheared_foam(field *grid, double offset, double lift)
{
    cloud centres = {.dim = 2, .box = cube_box(2, VF_AXIS_OPEN, 0, 1)};
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            const double x = SPACING * (column + 0.5 * (row % 2)) + offset * row / ROWS;
            cloud_add(&centres, (double[3]){x, SPACING * row + lift});
        }
    grid->shear[0] = remainder(offset, COLUMNS * SPACING);
    field_draw_balls(grid, &centres, 5.3);
    cloud_free(&centres);
}

/* The offset passes half a period while a row of discs drifts over the seam. Neighbouring rows
 * slide by less than half a spacing, so nothing happens; an upright seam sees events. */
static void a_sheared_foam_has_no_invented_events(void **state)
{
    field grid = field_make((vf_tracker_config){
        .dim = 2, .size = {COLUMNS * SPACING, ROWS * SPACING}, .periodic = {true, true}});
    checked_run run = checked_field_run(&grid);
    run.droplets_only = true;
    vf_tracker *upright = field_tracker(test_context, &grid);
    vf_tracker *by_flow = field_tracker(test_context, &grid);
    int64_t invented = 0;
    for (int frame = 0; frame < 24; frame++) {
        draw_sheared_foam(&grid, 1.7 * frame, 8 - 0.45 * frame);
        field_give_shear(&grid, run.tracker);
        const results *got = check_field(&run, &grid);
        assert_int_equal(got->frame.droplets, ROWS * COLUMNS);
        assert_int_equal(got->frame.tracks, ROWS * COLUMNS);
        assert_int_equal(got->frame.events, 0);
        assert_true(vf_tracker_box(run.tracker).xy == grid.shear[0]);
        vf_frame right, wrong;
        field_give_shear(&grid, by_flow);
        require_ok(vf_tracker_step(by_flow, &(vf_field){.data = grid.values}, &right));
        assert_int_equal(right.events, 0);
        require_ok(vf_tracker_step(upright, &(vf_field){.data = grid.values}, &wrong));
        invented += wrong.events;
    }
    assert_true(grid.shear[0] < 0 && invented > 0);
    vf_tracker_destroy(upright);
    vf_tracker_destroy(by_flow);
    checked_run_free(&run);
    field_free(&grid);
}

static void offsets_are_reduced_to_half_a_period(void **state)
{
    field grid = field_make(
        (vf_tracker_config){.dim = 3, .size = {10, 8, 4}, .periodic = {true, true, true}});
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_ok(vf_tracker_shear(tracker, 1003, 0.5, 17));
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid.values}, NULL));
    const vf_box box = vf_tracker_box(tracker);
    assert_true(box.xy == 3 && box.yz == 1 && box.xz == 4.5);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

static void impossible_shear_is_refused(void **state)
{
    field grid =
        field_make((vf_tracker_config){.dim = 2, .size = {8, 8}, .periodic = {true, true}});
    field_add_obstacles(&grid);
    const vf_field rows = {.data = grid.values};
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_error(vf_tracker_shear(tracker, NAN, 0, 0), VF_ERROR_INPUT, "finite");
    require_error(vf_tracker_shear(tracker, 0, 1, 0), VF_ERROR_INPUT, "periodic along x and z");
    require_error(vf_tracker_step(tracker, &rows, NULL), VF_ERROR_INPUT, "finite");
    require_ok(vf_tracker_shear(tracker, 1, 0, 0));
    require_error(vf_tracker_step(tracker, &rows, NULL), VF_ERROR_INPUT, "mask");
    require_ok(vf_tracker_shear(tracker, 0, 0, 0));
    require_ok(vf_tracker_step(tracker, &rows, NULL));
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

int run_shear_tests(void)
{
    const struct CMUnitTest shear[] = {
        TEST(clusters_join_across_sheared_seams), TEST(links_cross_sheared_seams),
        TEST(a_sheared_foam_has_no_invented_events), TEST(offsets_are_reduced_to_half_a_period),
        TEST(impossible_shear_is_refused)};
    return cmocka_run_group_tests(shear, NULL, NULL);
}
