/* On inputs too large for the reference, a GPU or several threads give one thread's bits. */
#include "support/paired_run.h"

static paired_run run;

static int open_pair(void **state)
{
    return paired_run_open(&run, (vf_context_config){.threads = 3}) != VF_OK;
}

static int close_pair(void **state)
{
    paired_run_close(&run);
    return 0;
}

/* Periodic, or walled along y with obstacles and unequal spacing. */
static field large_field(int dim, int64_t side, bool plain)
{
    field grid = field_make((vf_tracker_config){.dim = dim,
                                                .size = {side + 3, side, side - 5},
                                                .periodic = {true, plain, dim == 3},
                                                .spacing = {1, plain ? 1 : 1.3, 1},
                                                .face_connectivity = !plain,
                                                .measure_cells = true});
    if (!plain)
        field_add_obstacles(&grid);
    require_ok(pair_for_field(&run, &grid));
    return grid;
}

static void flowing_foams(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        const int dim = 2 + variant % 2;
        field grid = large_field(dim, dim == 2 ? 1500 : 120, variant < 2);
        cloud centres = {.dim = dim, .box = field_box(&grid.config)};
        for (int frame = 0; frame < 5; frame++) {
            cloud_resize(&centres, (dim == 2 ? 6000 : 800) * (frame == 4 ? 2 : 1));
            cloud_move(&centres, 0.6);
            field_draw_balls(&grid, &centres, 2.6);
            require_ok(pair_field(&run, &grid));
        }
        assert_true(run.frame.lost > 100);
        cloud_free(&centres);
        field_free(&grid);
    }
}

static void ragged_fields(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        field grid = large_field(2 + variant % 2, variant % 2 ? 40 : 600, variant < 2);
        for (int frame = 0; frame < 2; frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config));
            require_ok(pair_field(&run, &grid));
        }
        assert_true(run.frame.droplets > 500);
        field_free(&grid);
    }
}

static cloud large_cloud(int dim, vf_box box)
{
    cloud points = {.dim = dim, .box = box};
    cloud_scatter(&points, PATTERN_UNIFORM, dim == 2 ? 12000 : 2000);
    cloud_scatter(&points, PATTERN_CLUSTERS, dim == 2 ? 2000 : 300);
    cloud_scatter(&points, PATTERN_LATTICE, dim == 2 ? 4000 : 1000);
    cloud_scatter(&points, PATTERN_COINCIDENT, 100);
    cloud_shuffle(&points);
    return points;
}

static void moving_points(void **state)
{
    for (int variant = 0; variant < 6; variant++) {
        const int dim = 2 + variant % 2;
        cloud points = large_cloud(dim, cube_box(dim, variant / 2, 0, 64));
        points.has_ids = variant % 3 == 0;
        points.box.xy = variant / 2 == VF_AXIS_PERIODIC ? 9.1 : 0;
        require_ok(pair_for_points(&run, dim));
        for (int frame = 0; frame < 2; frame++) {
            require_ok(pair_points(&run, &points));
            cloud_move(&points, 0.05);
        }
        assert_true(run.frame.lost > 100);
        cloud_free(&points);
    }
}

static void triangulations(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        cloud points = large_cloud(dim, cube_box(dim, VF_AXIS_OPEN, 0, 64));
        vf_mesh meshes[2];
        for (int i = 0; i < 2; i++)
            require_ok(vf_triangulate(i ? run.lone_context : run.context, dim, points.coordinates,
                                      points.count, VF_MEMORY_HOST, &meshes[i]));
        const size_t bytes = meshes[1].simplex_count * (dim + 1) * sizeof(int32_t);
        assert_true(meshes[1].simplex_count > points.count);
        assert_int_equal(meshes[0].simplex_count, meshes[1].simplex_count);
        assert_memory_equal(meshes[0].simplices, meshes[1].simplices, bytes);
        assert_memory_equal(meshes[0].neighbours, meshes[1].neighbours, bytes);
        assert_memory_equal(meshes[0].twins, meshes[1].twins, points.count * sizeof(int32_t));
        vf_mesh_free(&meshes[0]);
        vf_mesh_free(&meshes[1]);
        cloud_free(&points);
    }
}

int run_agreement_tests(void)
{
    const struct CMUnitTest agreement[] = {TEST(flowing_foams), TEST(ragged_fields),
                                           TEST(moving_points), TEST(triangulations)};
    return cmocka_run_group_tests(agreement, open_pair, close_pair);
}
