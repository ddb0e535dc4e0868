/* Links, touches and the measures of cells, against exact Voronoi cells. */
#include "support/checked_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void require_cells_fill_box(const results *frame, const space *where)
{
    double box = 1, cells = 0;
    for (int k = 0; k < where->dim; k++)
        box *= where->box.axis[k] == VF_AXIS_OPEN
                   ? INFINITY
                   : (where->box.high[k] - where->box.low[k]) * where->scale[k];
    for (int64_t i = 0; i < frame->frame.droplets; i++)
        cells += frame->droplets[i].volume;
    require(frame->frame.droplets == 0 ||
                (isinf(box) ? isinf(cells) : fabs(cells / box - 1) < 1e-9),
            "the cells add up to %.17g, not %.17g", cells, box);
}

static void check_cloud(cloud *points)
{
    const space where = space_make(points->dim, points->box, NULL);
    require_cells_fill_box(check_lone_cloud(points), &where);
    cloud_free(points);
}

/* Sizes grow with the round, so that the first failure is a small one. */
static void check_pattern(void **state)
{
    const pattern kind = *(pattern *)*state;
    for (int round = 0; begin_round(round, 64); round++) {
        cloud points = {.dim = 2 + round % 2, .box = random_box(2 + round % 2)};
        cloud_scatter(&points, kind, random_between(1, 4 + round % 64));
        if (random_chance(0.3))
            cloud_scatter(&points, PATTERN_UNIFORM, random_between(1, 3));
        cloud_shuffle(&points);
        check_cloud(&points);
    }
}

static void several_patterns_in_hundreds_of_points(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        cloud points = {.dim = 2 + round % 2, .box = random_box(2 + round % 2)};
        for (int part = 0; part < 3; part++)
            cloud_scatter(&points, random_between(0, PATTERNS - 1), round % 2 ? 60 : 150);
        check_cloud(&points);
    }
}

/* A lattice whose ties are broken by steps round the limit of what floats can tell. */
static cloud nearly_tied_cloud(int round, int64_t count)
{
    cloud points = {.dim = 2 + round % 2, .box = random_box(2 + round % 2)};
    cloud_scatter(&points, PATTERN_LATTICE, count);
    cloud_move(&points, (points.box.high[0] - points.box.low[0]) * exp2(random_real(-32, -8)));
    cloud_shuffle(&points);
    return points;
}

static void ties_broken_at_every_scale(void **state)
{
    for (int round = 0; begin_round(round, 24); round++) {
        cloud points = nearly_tied_cloud(round, 70);
        check_cloud(&points);
    }
}

/* Laguerre cells of radius 0 are the same cells, but are always cut and never wrapped. */
static void wrapping_agrees_with_cutting_in_thousands_of_points(void **state)
{
    for (int round = 0; begin_round(round, 16); round++) {
        cloud points = nearly_tied_cloud(round, round % 4 < 2 ? 1500 : 10);
        cloud_scatter(&points, PATTERN_UNIFORM, round % 4 < 2 ? 0 : 3000);
        const vf_points rows = cloud_rows(&points, 0, points.count, VF_MEMORY_HOST);
        results found[2] = {0};
        for (int cut = 0; cut < 2; cut++) {
            const vf_tracker_config config = {.dim = points.dim,
                                              .neighbours = cut ? VF_NEIGHBOURS_LAGUERRE
                                                                : VF_NEIGHBOURS_DELAUNAY};
            vf_tracker *tracker = NULL;
            require_ok(vf_tracker_create(test_context, &config, &tracker));
            require_ok(vf_tracker_step_points(tracker, &rows, &found[cut].frame));
            require_ok(results_read(tracker, &found[cut]));
            vf_tracker_destroy(tracker);
        }
        assert_true(found[0].frame.links > points.count);
        require_same_table(VF_TABLE_LINKS, &found[0], &found[1]);
        results_free(&found[0]);
        results_free(&found[1]);
        cloud_free(&points);
    }
}

static void one_point_with_hundreds_of_neighbours(void **state)
{
    for (int round = 0; begin_round(round, 6); round++) {
        const int dim = 2 + round % 2, spokes = dim == 2 ? 400 : 270;
        cloud points = {.dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC - round / 2 % 3, -3, 3)};
        cloud_add_hub(&points, spokes);
        assert_int_equal(check_lone_cloud(&points)->droplets[0].neighbours, spokes);
        cloud_free(&points);
    }
}

/* So many that the tree is given up for the doubling sample. */
static void hundreds_of_points_on_one_sphere(void **state)
{
    for (int round = 0; begin_round(round, 6); round++) {
        const int dim = 2 + round % 2;
        cloud points = {.dim = dim, .box = cube_box(dim, round / 2 % 3, -3, 3)};
        cloud_scatter(&points, PATTERN_ROUNDED_SPHERE, dim == 2 ? 500 : 330);
        for (int twin = 0; twin < 5; twin++) {
            double point[3];
            memcpy(point, cloud_point(&points, twin), (size_t)dim * sizeof *point);
            cloud_add(&points, point);
        }
        cloud_shuffle(&points);
        check_cloud(&points);
    }
}

static void huge_and_tiny_coordinates(void **state)
{
    static const double scales[] = {1e-30, 0x1p-90, 1e-6, 1e9, 0x1p100, 1e43};
    for (int round = 0; begin_round(round, 24); round++) {
        const int dim = 2 + round % 2;
        const double scale = scales[round / 2 % COUNT(scales)];
        cloud points = {.dim = dim, .box = cube_box(dim, random_between(0, 2), 0, 8)};
        cloud_scatter(&points, random_chance(0.5) ? PATTERN_UNIFORM : PATTERN_LATTICE, 12);
        points.box = cube_box(dim, points.box.axis[0], 0, 8 * scale);
        for (int64_t i = 0; i < points.count * dim; i++)
            points.coordinates[i] *= scale;
        check_cloud(&points);
    }
}

/* Scattered sites make centres that are often cospherical, and rounded thirds that nearly are. */
static void check_fields(bool masked)
{
    for (int round = 0; begin_round(round, 120); round++) {
        const int dim = 2 + round % 2, most = 3 + round % 120 / (dim == 2 ? 4 : 12);
        field grid = field_make(random_geometry(dim, most));
        const space where = space_make(dim, field_box(&grid.config), grid.config.spacing);
        if (masked)
            field_add_obstacles(&grid);
        field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.1, 0.6));
        require_cells_fill_box(check_lone_field(&grid), &where);
        field_free(&grid);
    }
}

static void droplets_of_a_field(void **state)
{
    check_fields(false);
}

static void droplets_among_obstacles(void **state)
{
    check_fields(true);
}

/* Faces that graze the corner of a fluid site are rare, so this takes many small fields. */
static void both_cells_agree_whether_a_face_is_hidden(void **state)
{
    field grid =
        field_make((vf_tracker_config){.dim = 3, .size = {6, 5, 5}, .periodic = {true, true}});
    for (int round = 0; begin_round(round, 40); round++) {
        results frame = {0};
        free(grid.mask);
        field_add_obstacles(&grid);
        vf_tracker *tracker = field_tracker(test_context, &grid);
        for (int step = 0; step < 30; step++) {
            field_sprinkle(&grid, 0.04);
            require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid.values}, &frame.frame));
            require_ok(results_read(tracker, &frame));
            for (int64_t i = 0; i < frame.rows[VF_TABLE_LINKS]; i++) {
                frame.droplets[frame.links[i].key.a].neighbours--;
                frame.droplets[frame.links[i].key.b].neighbours--;
            }
            for (int64_t i = 0; i < frame.frame.droplets; i++)
                assert_int_equal(frame.droplets[i].neighbours, 0);
            results_free(&frame);
        }
        vf_tracker_destroy(tracker);
    }
    field_free(&grid);
}

/* The face of droplets at x = 1 and x = 4 lies along x = 2.5, which belongs to column 3. */
static void a_face_between_two_columns_lies_on_the_upper(void **state)
{
    for (int solid_column = 2; solid_column <= 3; solid_column++) {
        field grid =
            field_make((vf_tracker_config){.dim = 2, .size = {6, 3}, .measure_cells = true});
        grid.mask = allocate(grid.sites, 1);
        for (int64_t site = 0; site < grid.sites; site++)
            grid.mask[site] = site % 6 != solid_column;
        field_set(&grid, 1, 1, 0, 1);
        field_set(&grid, 4, 1, 0, 1);
        assert_int_equal(check_lone_field(&grid)->frame.links, solid_column == 2);
        field_free(&grid);
    }
}

#define PATTERN_TEST(kind)                                                                         \
    ((struct CMUnitTest){#kind, check_pattern, NULL, report_unfinished_round, &(pattern){kind}})

int run_link_tests(void)
{
    const struct CMUnitTest link[] = {PATTERN_TEST(PATTERN_UNIFORM),
                                      PATTERN_TEST(PATTERN_LATTICE),
                                      PATTERN_TEST(PATTERN_ROUNDED_LATTICE),
                                      PATTERN_TEST(PATTERN_COSPHERICAL),
                                      PATTERN_TEST(PATTERN_ROUNDED_SPHERE),
                                      PATTERN_TEST(PATTERN_COLLINEAR),
                                      PATTERN_TEST(PATTERN_COPLANAR),
                                      PATTERN_TEST(PATTERN_COINCIDENT),
                                      PATTERN_TEST(PATTERN_CLUSTERS),
                                      TEST(several_patterns_in_hundreds_of_points),
                                      TEST(ties_broken_at_every_scale),
                                      TEST(wrapping_agrees_with_cutting_in_thousands_of_points),
                                      TEST(one_point_with_hundreds_of_neighbours),
                                      TEST(hundreds_of_points_on_one_sphere),
                                      TEST(huge_and_tiny_coordinates),
                                      TEST(droplets_of_a_field),
                                      TEST(droplets_among_obstacles),
                                      TEST(both_cells_agree_whether_a_face_is_hidden),
                                      TEST(a_face_between_two_columns_lies_on_the_upper)};
    return cmocka_run_group_tests(link, NULL, NULL);
}
