/* Sheared seams, labelled input and separated droplets give the tables of one rank. */
#include "ranks.h"

/* Tiny fields leave ranks empty, and make one rank its own neighbour. */
static vf_tracker_config geometry_for(int round)
{
    static const int64_t sizes[][2] = {{90, 14}, {5, 4}, {20, 8}};
    const int dim = next_dim();
    vf_tracker_config config = random_geometry(dim, sizes[round % 3][dim - 2]);
    for (int k = 0; k < dim && round % 4 == 0; k++) {
        config.periodic[k] = true;
        config.walls[k] = false;
    }
    return config;
}

static vf_status pair_sheared(const field *grid)
{
    field_give_shear(grid, run.tracker);
    field_give_shear(grid, run.lone);
    return pair_field(&run, grid);
}

static void sheared_seams_between_ranks(void **state)
{
    for (int round = 0; more_rounds(round, 18); round++) {
        field grid = field_make(geometry_for(4 * round));
        start_field(&grid);
        for (int frame = 0; frame < 3; frame++) {
            field_shear_at_random(&grid);
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.3, 1));
            field_draw_helix(&grid, grid.config.dim - 1, random_between(0, grid.config.size[1]));
            require_ok(pair_sheared(&grid));
        }
        field_free(&grid);
    }
}

static void check_frames(field *grid)
{
    if (random_chance(0.2))
        field_add_obstacles(grid);
    start_field(grid);
    for (int frame = 0; frame < 3; frame++) {
        if (frame == 2 && !grid->mask)
            field_shear_at_random(grid);
        if (grid->config.labelled)
            field_draw_labels(grid, frame == 0 ? 4 : 60);
        else
            field_draw_lumps(grid, grid->config.separate + random_real(0.5, 2));
        require_ok(pair_sheared(grid));
    }
    field_free(grid);
}

static void labels_in_parts_on_several_ranks(void **state)
{
    for (int round = 0; more_rounds(round, 18); round++) {
        field grid = field_make(geometry_for(round));
        grid.config.labelled = true;
        grid.config.min_size = random_between(0, 3);
        check_frames(&grid);
    }
}

static void radii_that_reach_over_several_slabs(void **state)
{
    for (int round = 0; more_rounds(round, 18); round++) {
        field grid = field_make(geometry_for(round));
        grid.config.separate = random_real(1, 3.5);
        grid.config.min_size = random_between(0, 3);
        check_frames(&grid);
    }
}

/* Each limit binds one rank, a little later in the frame than the one before. */
static void too_little_memory_fails_all_ranks(void **state)
{
    if (over_nccl) {
        print_message("the test through MPI covers this, in a fraction of the time\n");
        skip();
    }
    for (int round = 0; more_rounds(round, 48); round++) {
        field grid =
            field_make((vf_tracker_config){.dim = 2, .size = {70, 40}, .periodic = {true, true}});
        grid.config.labelled = round % 2;
        grid.config.separate = round % 2 ? 0 : 2;
        if (grid.config.labelled)
            field_draw_labels(&grid, 9);
        else
            field_draw_lumps(&grid, 4);
        const bool bound = round % world->size == world->rank;
        const size_t limit = 2000 + (size_t)round * 1200;
        paired_run tight;
        require_ok(paired_run_open(
            &tight, (vf_context_config){.exchange = world, .memory_limit = bound ? limit : 0}));
        vf_status status = pair_for_field(&tight, &grid);
        status = status == VF_OK ? pair_field(&tight, &grid) : status;
        require(status == VF_ERROR_MEMORY || (status == VF_OK && round > 0), "status %d: %s",
                status, vf_error_message());
        assert_int_equal(vf_agree(world, status), status);
        paired_run_close(&tight);
        field_free(&grid);
    }
}

static void ranks_must_agree_on_the_shear(void **state)
{
    field grid =
        field_make((vf_tracker_config){.dim = 2, .size = {9, 9}, .periodic = {true, true}});
    start_field(&grid);
    grid.shear[0] = world->rank == 1;
    require_error(pair_sheared(&grid), VF_ERROR_INPUT, "different shear");
    grid.shear[0] = 1;
    require_ok(pair_sheared(&grid));
    field_free(&grid);
}

int run_segmentation_tests(void)
{
    const struct CMUnitTest segmentation[] = {
        TEST(sheared_seams_between_ranks), TEST(labels_in_parts_on_several_ranks),
        TEST(radii_that_reach_over_several_slabs), TEST(too_little_memory_fails_all_ranks),
        TEST(ranks_must_agree_on_the_shear)};
    return cmocka_run_group_tests(segmentation, NULL, NULL);
}
