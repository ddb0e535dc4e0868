/* Several ranks give the tables of one, and share every failure. */
#include "ranks.h"
#include "support/memory_limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void the_transport_is_the_expected_one(void **state)
{
    const vf_context_info info = vf_context_describe(run.context);
    assert_int_equal(info.device, test_config.device);
    assert_int_equal(info.rank, world->rank);
    assert_int_equal(info.ranks, world->size);
    assert_string_equal(info.transport, over_nccl ? "NCCL" : "MPI");
}

/* A context on the CPU in between must not take the transport from those on the GPU. */
static void contexts_may_share_an_exchange(void **state)
{
    vf_context *on_cpu = NULL;
    paired_run first = run;
    require_ok(vf_context_create(&(vf_context_config){.device = VF_DEVICE_CPU, .exchange = world},
                                 &on_cpu));
    assert_string_equal(vf_context_describe(on_cpu).transport, "MPI");
    require_ok(paired_run_open(&run, (vf_context_config){.exchange = world}));
    the_transport_is_the_expected_one(state);
    paired_run_close(&first);
    vf_context_destroy(on_cpu);
}

static void one_rank_on_the_cpu_takes_the_others_there(void **state)
{
    const bool first = world->rank == 0;
    vf_context_config config = {.device = first ? VF_DEVICE_CPU : VF_DEVICE_GPU, .exchange = world};
    vf_context *context = NULL;
    require_error(vf_context_create(&config, &context), VF_ERROR_DEVICE, "asks for the CPU");
    config.device = first ? VF_DEVICE_CPU : VF_DEVICE_AUTO;
    require_ok(vf_context_create(&config, &context));
    assert_int_equal(vf_context_describe(context).device, VF_DEVICE_CPU);
    vf_context_destroy(context);
}

static void two_droplets_or_none_in_four_rows(void **state)
{
    field grid =
        field_make((vf_tracker_config){.dim = 2, .size = {5, 4}, .periodic = {true, true}});
    require_ok(pair_for_field(&run, &grid));
    require_ok(pair_field(&run, &grid));
    assert_int_equal(run.frame.droplets, 0);
    grid.values[0] = grid.values[4] = grid.values[5] = grid.values[12] = 1;
    require_ok(pair_field(&run, &grid));
    assert_true(run.frame.droplets == 2 && run.frame.links == 6);
    field_free(&grid);
}

static void check_sprinkled_fields(int rounds, int64_t most_2d, int64_t most_3d)
{
    for (int round = 0; more_rounds(round, rounds); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, dim == 2 ? most_2d : most_3d));
        grid.config.min_size = random_between(0, 2);
        if (random_chance(0.3))
            field_add_obstacles(&grid);
        start_field(&grid);
        for (int frame = 0; frame < 3; frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.6, 1.1));
            grid.values[random_between(0, grid.sites - 1)] = NAN;
            require_ok(pair_field(&run, &grid));
        }
        field_free(&grid);
    }
}

static void more_ranks_than_rows(void **state)
{
    check_sprinkled_fields(24, 6, 4);
}

static void ragged_clusters_near_percolation(void **state)
{
    check_sprinkled_fields(12, 90, 16);
}

/* The thread stops short of its own image, then meets it, then overlaps it. */
static void a_helix_through_every_slab(void **state)
{
    for (int round = 0; more_rounds(round, 16); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, dim == 2 ? 70 : 24));
        const int64_t layers = grid.config.size[dim - 1];
        const int64_t lengths[] = {layers - 1, layers, 3 * layers};
        start_field(&grid);
        for (int frame = 0; frame < COUNT(lengths); frame++) {
            field_sprinkle(&grid, 0.003);
            field_draw_helix(&grid, dim - 1, lengths[frame]);
            require_ok(pair_field(&run, &grid));
        }
        field_free(&grid);
    }
}

/* Squeezes the points into a part of the box, so that the cells at the rim span many slabs. */
static void open_void(cloud *points)
{
    const int axis = (int)random_between(0, points->dim - 1);
    const double low = points->box.low[axis], length = points->box.high[axis] - low;
    const double start = random_real(0, 0.8);
    for (int64_t row = 1; row < points->count; row++) {
        double *x = cloud_point(points, row) + axis;
        *x = low + start * length + 0.2 * (*x - low);
    }
}

static void check_foams(bool with_void)
{
    for (int round = 0; more_rounds(round, 10); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, dim == 2 ? 200 : 44));
        cloud centres = {.dim = dim, .box = field_box(&grid.config)};
        grid.config.max_move = random_chance(0.3) ? 2 : 0;
        if (random_chance(0.4))
            field_add_obstacles(&grid);
        start_field(&grid);
        cloud_resize(&centres, random_between(20, 200));
        for (int frame = 0; frame < 4; frame++) {
            if (with_void && frame == 1)
                open_void(&centres);
            field_draw_balls(&grid, &centres, 1.6);
            require_ok(pair_field(&run, &grid));
            cloud_move(&centres, 0.8);
            cloud_resize(&centres, centres.count + random_between(-3, 3));
        }
        cloud_free(&centres);
        field_free(&grid);
    }
}

static void flowing_foams(void **state)
{
    check_foams(false);
}

static void foams_with_large_voids(void **state)
{
    check_foams(true);
}

static void check_clouds(bool has_ids)
{
    for (int round = 0; more_rounds(round, 2 * PATTERNS); round++) {
        const int dim = next_dim();
        cloud points = {.dim = dim, .box = random_box(dim), .has_ids = has_ids};
        require_ok(pair_for_points(&run, dim));
        cloud_scatter(&points, round % PATTERNS,
                      round % 4 == 3 ? 3 : random_between(10, round % PATTERNS ? 70 : 400));
        for (int frame = 0; frame < 4; frame++) {
            cloud_shuffle(&points);
            require_ok(pair_points(&run, &points));
            cloud_move(&points, random_chance(0.2) ? 2 : 0.08);
            cloud_resize(&points, points.count + random_between(-3, 3));
            if (random_chance(0.15))
                open_void(&points);
        }
        cloud_free(&points);
    }
}

static void points_with_ids(void **state)
{
    check_clouds(true);
}

static void points_without_ids(void **state)
{
    check_clouds(false);
}

/* With so few points, the last rank is often given none. */
static void the_highest_id_keeps_its_track(void **state)
{
    cloud points = {.dim = 2, .box = cube_box(2, VF_AXIS_WALLED, 0, 8), .has_ids = true};
    require_ok(pair_for_points(&run, 2));
    cloud_resize(&points, 1);
    points.ids[0] = INT64_MAX;
    for (int round = 0; more_rounds(round, 12); round++) {
        require_ok(pair_points(&run, &points));
        assert_int_equal(run.frame.events, 0);
    }
    cloud_free(&points);
}

static void a_bad_put_on_one_rank_fails_the_frame_on_all(void **state)
{
    field grid = field_make(random_geometry(2, 40));
    require_ok(pair_for_field(&run, &grid));
    for (int culprit = world->size - 1; culprit >= 0; culprit -= world->size - 1) {
        field_sprinkle(&grid, 0.1);
        if (world->rank == culprit)
            require_error(vf_tracker_put(run.tracker, &(vf_field){.data = grid.values, .type = 99}),
                          VF_ERROR_INPUT, "type");
        require_error(pair_field(&run, &grid), VF_ERROR_INPUT, "type");
        require_ok(pair_field(&run, &grid));
    }
    field_free(&grid);
}

static void bad_points_on_one_rank_fail_the_frame_on_all(void **state)
{
    cloud points = {.dim = 2, .box = cube_box(2, VF_AXIS_WALLED, 0, 8), .has_ids = true};
    require_ok(pair_for_points(&run, 2));
    cloud_resize(&points, 40);
    require_ok(pair_points(&run, &points));

    points.coordinates[51] += 8;
    require_error(pair_points(&run, &points), VF_ERROR_INPUT, "outside");
    points.coordinates[51] -= 8;
    points.ids[0] = points.ids[39];
    require_error(pair_points(&run, &points), VF_ERROR_INPUT, "id");
    points.ids[0] = 0;
    cloud_move(&points, 0.2);
    require_ok(pair_points(&run, &points));
    cloud_free(&points);
}

static void a_bad_config_on_one_rank_is_refused_on_all(void **state)
{
    const bool last = world->rank == world->size - 1;
    const vf_tracker_config bad[] = {{.dim = last ? 5 : 2},
                                     {.dim = last ? 3 : 2},
                                     {.dim = 2, .size = {8, last ? 9 : 8}},
                                     {.dim = 2, .size = {8, 8}, .own_slab = true, .slab_count = 8}};
    for (int i = 0; i < COUNT(bad); i++) {
        vf_tracker *tracker = NULL;
        require_error(vf_tracker_create(run.context, &bad[i], &tracker), VF_ERROR_INPUT, "");
    }
}

static void too_little_memory_on_one_rank(void **state)
{
    if (over_nccl) {
        print_message("the test through MPI covers this, in a fraction of the time\n");
        skip();
    }
    check_memory_limits(world, 2, true, testing_gpu() ? 8 : 21);
    check_memory_limits(world, 3, false, testing_gpu() ? 8 : 14);
}

int run_core_tests(void)
{
    const struct CMUnitTest ranks[] = {TEST(the_transport_is_the_expected_one),
                                       TEST(contexts_may_share_an_exchange),
                                       TEST(one_rank_on_the_cpu_takes_the_others_there),
                                       TEST(two_droplets_or_none_in_four_rows),
                                       TEST(more_ranks_than_rows),
                                       TEST(ragged_clusters_near_percolation),
                                       TEST(a_helix_through_every_slab),
                                       TEST(flowing_foams),
                                       TEST(foams_with_large_voids),
                                       TEST(points_with_ids),
                                       TEST(points_without_ids),
                                       TEST(the_highest_id_keeps_its_track),
                                       TEST(a_bad_put_on_one_rank_fails_the_frame_on_all),
                                       TEST(bad_points_on_one_rank_fail_the_frame_on_all),
                                       TEST(a_bad_config_on_one_rank_is_refused_on_all),
                                       TEST(too_little_memory_on_one_rank)};
    return cmocka_run_group_tests(ranks, NULL, NULL);
}
