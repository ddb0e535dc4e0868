/* Triangulations of hard point sets, proved in exact arithmetic. */
#include "reference/reference.h"

/* Frees the points, and returns the number of simplices. */
static int64_t check_mesh(cloud *points)
{
    const vf_memory memory = testing_gpu() && points->count % 2 ? VF_MEMORY_GPU : VF_MEMORY_HOST;
    const vf_points rows = cloud_rows(points, 0, points->count, memory);
    vf_mesh mesh;
    require_ok(
        vf_triangulate(test_context, points->dim, rows.coordinates, rows.count, memory, &mesh));
    require_delaunay(points, &mesh);
    const int64_t simplices = mesh.simplex_count;
    vf_mesh_free(&mesh);
    cloud_free(points);
    return simplices;
}

static cloud open_cloud(int dim)
{
    return (cloud){.dim = dim, .box = cube_box(dim, VF_AXIS_OPEN, -4, 4)};
}

static void too_few_points_make_no_simplex(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int count = 0; count <= dim + 1; count++) {
            cloud points = open_cloud(dim);
            cloud_resize(&points, count);
            assert_int_equal(check_mesh(&points), count > dim);
        }
}

static void every_pattern(void **state)
{
    for (int round = 0; begin_round(round, 40 * PATTERNS); round++) {
        cloud points = open_cloud(2 + round % 2);
        cloud_scatter(&points, round % PATTERNS, random_between(3, 6 + round % 90));
        if (random_chance(0.4))
            cloud_scatter(&points, random_between(0, PATTERNS - 1), random_between(1, 4));
        if (random_chance(0.7))
            cloud_shuffle(&points);
        check_mesh(&points);
    }
}

static void several_patterns_together(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        cloud points = open_cloud(2 + round % 2);
        for (int part = 0; part < 3; part++)
            cloud_scatter(&points, random_between(0, PATTERNS - 1), round % 2 ? 120 : 300);
        cloud_shuffle(&points);
        check_mesh(&points);
    }
}

static void a_square_grid_has_two_triangles_in_each_square(void **state)
{
    cloud points = open_cloud(2);
    for (int y = 0; y < 17; y++)
        for (int x = 0; x < 20; x++)
            cloud_add(&points, (double[]){x, y});
    assert_int_equal(check_mesh(&points), 2 * 16 * 19);
}

/* A triangulated sphere of n corners has 2n - 4 triangles. */
static void a_hub_is_in_every_simplex(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        cloud points = open_cloud(dim);
        cloud_add_hub(&points, 300);
        assert_int_equal(check_mesh(&points), dim == 2 ? 300 : 2 * 300 - 4);
    }
}

/* Searching would try every point for every cell. */
static void very_many_points_on_one_sphere(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        cloud points = open_cloud(dim);
        cloud_scatter(&points, PATTERN_ROUNDED_SPHERE, 1500);
        assert_true(check_mesh(&points) >= 1498);
    }
}

/* Every point of one line is joined to every point of the other. */
static void two_skew_lines_make_quadratically_many_simplices(void **state)
{
    cloud points = open_cloud(3);
    for (int i = 0; i < 40; i++) {
        cloud_add(&points, (double[]){i - 20, 0, 0});
        cloud_add(&points, (double[]){0.25, i - 20.5, 3});
    }
    assert_int_equal(check_mesh(&points), 39 * 39);
}

int run_triangulate_tests(void)
{
    const struct CMUnitTest triangulate[] = {
        TEST(too_few_points_make_no_simplex),
        TEST(every_pattern),
        TEST(several_patterns_together),
        TEST(a_square_grid_has_two_triangles_in_each_square),
        TEST(a_hub_is_in_every_simplex),
        TEST(very_many_points_on_one_sphere),
        TEST(two_skew_lines_make_quadratically_many_simplices)};
    return cmocka_run_group_tests(triangulate, NULL, NULL);
}
