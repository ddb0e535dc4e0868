/* Cells that are weighted by radius, against exact power cells. */
#include "support/checked_run.h"
#include "support/paired_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require_given_radii(const cloud *points, const results *frame)
{
    for (int64_t row = 0; row < points->count; row++) {
        int64_t index = points->has_ids ? 0 : row;
        for (int64_t other = 0; points->has_ids && other < points->count; other++)
            index += points->ids[other] < points->ids[row];
        assert_true(frame->droplets[index].radius == points->radii[row]);
    }
}

/* Needs no reference: both ends list each link, and a closed box is shared out whole. */
static void require_partition(const results *frame, const vf_box *box, int dim)
{
    int64_t *ends = allocate(frame->frame.droplets, sizeof *ends);
    double whole = 1, cells = 0;
    for (int64_t i = 0; i < frame->rows[VF_TABLE_LINKS]; i++) {
        ends[frame->links[i].key.a]++;
        ends[frame->links[i].key.b]++;
    }
    for (int64_t i = 0; i < frame->frame.droplets; i++) {
        assert_int_equal(frame->droplets[i].neighbours, ends[i]);
        cells += frame->droplets[i].volume;
    }
    for (int k = 0; k < dim; k++)
        whole *= box->axis[k] == VF_AXIS_OPEN ? INFINITY : box->high[k] - box->low[k];
    require(frame->frame.droplets == 0 || cells == whole || fabs(cells / whole - 1) < 1e-9,
            "the cells add up to %.17g, not %.17g", cells, whole);
    free(ends);
}

/* The results last until the next call. */
static const results *check_cloud(cloud *points)
{
    static results kept;
    checked_run run = {.tracker = laguerre_tracker(test_context, points->dim)};
    require_given_radii(points, check_points(&run, points));
    require_partition(&run.got, &points->box, points->dim);
    results_free(&kept);
    kept = run.got;
    run.got = (results){0};
    checked_run_free(&run);
    cloud_free(points);
    return &kept;
}

static results step_once(vf_tracker *tracker, const cloud *points)
{
    const vf_points rows = cloud_rows(points, 0, points->count, VF_MEMORY_HOST);
    results frame = {0};
    require_ok(vf_tracker_step_points(tracker, &rows, &frame.frame));
    require_ok(results_read(tracker, &frame));
    vf_tracker_destroy(tracker);
    return frame;
}

static void every_pattern_in_every_box(void **state)
{
    for (int round = 0; begin_round(round, 32 * PATTERNS); round++) {
        const int dim = 2 + round % 2;
        cloud points = {.dim = dim, .box = random_box(dim), .has_ids = random_chance(0.3)};
        cloud_scatter(&points, round / 2 % PATTERNS, random_between(1, 6 + round / 5 % 58));
        cloud_scatter(&points, PATTERN_UNIFORM, random_chance(0.3) ? 2 : 0);
        cloud_shuffle(&points);
        cloud_draw_radii(&points);
        check_cloud(&points);
    }
}

static void hundreds_of_points(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const int dim = 2 + round % 2;
        cloud points = {.dim = dim, .box = random_box(dim)};
        cloud_scatter(&points, PATTERN_UNIFORM, dim == 2 ? 200 : 80);
        cloud_scatter(&points, random_between(0, PATTERNS - 1), 40);
        cloud_draw_radii(&points);
        check_cloud(&points);
    }
}

static void huge_and_tiny_radii(void **state)
{
    static const double scales[] = {1e-30, 0x1p-90, 1e-6, 1, 0x1p100, 1e43};
    for (int round = 0; begin_round(round, 36); round++) {
        const int dim = 2 + round % 2;
        cloud points = {.dim = dim, .box = cube_box(dim, random_between(0, 2), 0, 8)};
        /* In open space, areas grow with the fourth power of the ratio, and would overflow. */
        const double scale = RANDOM_ITEM(scales), most = points.box.axis[0] ? 1e45 : 1e12 * scale;
        const double other = fmin(RANDOM_ITEM(scales), most);
        cloud_scatter(&points, random_chance(0.5) ? PATTERN_UNIFORM : PATTERN_LATTICE, 12);
        points.box = cube_box(dim, points.box.axis[0], 0, 8 * scale);
        for (int64_t i = 0; i < points.count * dim; i++)
            points.coordinates[i] *= scale;
        for (int64_t row = 0; row < points.count; row++)
            points.radii[row] = random_between(0, 3) * (random_chance(0.3) ? other : scale);
        check_cloud(&points);
    }
}

static cloud row_of_three(int dim, vf_axis axis, const double x[3], const double radii[3])
{
    cloud points = {.dim = dim, .box = cube_box(dim, axis, 0, 10)};
    for (int i = 0; i < 3; i++) {
        cloud_add(&points, (double[3]){x[i], 5, 5});
        points.radii[i] = radii[i];
    }
    return points;
}

/* All three planes are at x = 5, in whatever order they are met. */
static void a_cell_of_no_width_has_no_links(void **state)
{
    for (int round = 0; round < 4; round++) {
        cloud points =
            row_of_three(2 + round % 2, round / 2, (double[]){3, 5, 8}, (double[]){2, 0, 3});
        const results *frame = check_cloud(&points);
        assert_int_equal(frame->frame.links, 1);
        assert_non_null(find_link(frame, (link_key){.a = 0, .b = 2}));
        assert_true(frame->droplets[1].volume == 0 && frame->droplets[1].twin == -1);
    }
}

/* The plane between the first two is at x = 5.5, beyond the second. */
static void a_cell_need_not_hold_its_centre(void **state)
{
    cloud points = row_of_three(2, VF_AXIS_WALLED, (double[]){3, 5, 9}, (double[]){2.5, 0.5, 0.5});
    const results *frame = check_cloud(&points);
    assert_true(frame->droplets[0].volume == 55 && frame->droplets[1].volume == 15);
}

static void the_largest_of_coincident_points_keeps_the_cell(void **state)
{
    cloud points = row_of_three(2, VF_AXIS_WALLED, (double[]){4, 4, 4}, (double[]){1, 2, 2});
    const results *frame = check_cloud(&points);
    assert_true(frame->droplets[0].twin == 1 && frame->droplets[2].twin == 1);
    assert_true(frame->droplets[1].volume == 100 && frame->frame.coincident == 2);
}

/* Every ninth round has so many on one sphere that the doubling sample takes over. */
static void equal_radii_give_the_plain_cells(void **state)
{
    for (int round = 0; begin_round(round, 12); round++) {
        const int dim = 2 + round / 3 % 2;
        cloud points = {.dim = dim, .box = random_box(dim)};
        cloud_scatter(&points, round % 9 ? random_between(0, PATTERNS - 1) : PATTERN_ROUNDED_SPHERE,
                      round % 9 ? 100 : 400);
        for (int64_t row = 0; row < points.count; row++)
            points.radii[row] = 0.3 * (round + 1);
        results plain = step_once(cloud_tracker(test_context, dim, 0), &points);
        results weighted = step_once(laguerre_tracker(test_context, dim), &points);
        for (int64_t row = 0; row < points.count; row++)
            plain.droplets[row].radius = points.radii[row];
        require_same_results(&weighted, &plain);
        results_free(&plain);
        results_free(&weighted);
        cloud_free(&points);
    }
}

/* Too many for the reference, and enough for every pass on a GPU. */
static void thousands_of_points_share_out_the_box(void **state)
{
    paired_run run;
    require_ok(paired_run_open(&run, (vf_context_config){0}));
    for (int round = 0; begin_round(round, 8); round++) {
        const int dim = 2 + round % 2, count = testing_gpu() ? 60000 : dim == 2 ? 6000 : 2000;
        cloud points = {.dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC - round / 2 % 2, 0, 32)};
        cloud_scatter(&points, round % 8 < 4 ? PATTERN_UNIFORM : PATTERN_LATTICE, count);
        cloud_draw_radii(&points);
        points.radii[0] = 4;
        results frame = step_once(laguerre_tracker(run.context, dim), &points);
        results lone = step_once(laguerre_tracker(run.lone_context, dim), &points);
        require_partition(&frame, &points.box, dim);
        require_same_results(&frame, &lone);
        results_free(&frame);
        results_free(&lone);
        cloud_free(&points);
    }
    paired_run_close(&run);
}

/* From the third frame on, a GPU replays its recording. */
static void droplets_of_fields_with_and_without_obstacles(void **state)
{
    for (int round = 0; begin_round(round, 48); round++) {
        const int dim = 2 + round % 2, most = 4 + round % 48 / (dim == 2 ? 2 : 6);
        field grid = field_make(random_geometry(dim, most));
        grid.config.neighbours = VF_NEIGHBOURS_LAGUERRE;
        if (random_chance(0.5))
            field_add_obstacles(&grid);
        else if (random_chance(0.5))
            field_shear_at_random(&grid);
        checked_run run = checked_field_run(&grid);
        field_give_shear(&grid, run.tracker);
        for (int frame = 0; frame < (round % 4 < 2 ? 5 : 1); frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.3, 0.9));
            check_field(&run, &grid);
        }
        checked_run_free(&run);
        field_free(&grid);
    }
}

static void bad_radii_are_refused(void **state)
{
    static const double bad[] = {-1, NAN, INFINITY, 1e46, 1e-50};
    cloud points = row_of_three(2, VF_AXIS_OPEN, (double[]){1, 2, 3}, (double[]){1, 1, 1});
    vf_tracker *tracker = laguerre_tracker(test_context, 2);
    vf_points rows = cloud_rows(&points, 0, 3, VF_MEMORY_HOST);
    for (int i = 0; i < COUNT(bad); i++) {
        points.radii[2] = bad[i];
        require_error(vf_tracker_step_points(tracker, &rows, NULL), VF_ERROR_INPUT,
                      "row 2 has radius");
    }
    rows.radii = NULL;
    require_error(vf_tracker_step_points(tracker, &rows, NULL), VF_ERROR_INPUT, "needs a radius");
    rows.count = 0;
    require_ok(vf_tracker_step_points(tracker, &rows, NULL));
    vf_tracker_destroy(tracker);
    cloud_free(&points);
}

int run_laguerre_tests(void)
{
    const struct CMUnitTest laguerre[] = {TEST(a_cell_of_no_width_has_no_links),
                                          TEST(a_cell_need_not_hold_its_centre),
                                          TEST(the_largest_of_coincident_points_keeps_the_cell),
                                          TEST(every_pattern_in_every_box),
                                          TEST(hundreds_of_points),
                                          TEST(huge_and_tiny_radii),
                                          TEST(equal_radii_give_the_plain_cells),
                                          TEST(thousands_of_points_share_out_the_box),
                                          TEST(droplets_of_fields_with_and_without_obstacles),
                                          TEST(bad_radii_are_refused)};
    return cmocka_run_group_tests(laguerre, NULL, NULL);
}
