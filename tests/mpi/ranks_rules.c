/* Every neighbour rule gives on several ranks what it gives on one. */
#include "ranks.h"
#include "support/own_rules.h"
#include "support/rule_fields.h"

#include <stdlib.h>

static void compare_patterns(field *grid)
{
    for (int frame = 0; frame < 3; frame++) {
        draw_hard_pattern(grid);
        field_give_shear(grid, run.tracker);
        field_give_shear(grid, run.lone);
        require_ok(pair_field(&run, grid));
    }
    field_free(grid);
}

static void digital_links(void **state)
{
    for (int round = 0; more_rounds(round, 18); round++) {
        field grid = random_rule_field(VF_NEIGHBOURS_DIGITAL, 2, round % 3 == 2 ? 6 : 90);
        start_field(&grid);
        compare_patterns(&grid);
    }
}

/* Even cells make a narrow band, so a walk comes to cells that the rank has yet to fetch. */
static void digital_links_of_an_even_packing(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2,
                                                .size = {64, 192},
                                                .periodic = {true, true},
                                                .measure_cells = true,
                                                .neighbours = VF_NEIGHBOURS_DIGITAL});
    require_ok(pair_for_field(&run, &grid));
    for (int frame = 0; frame < 3; frame++) {
        field_clear(&grid);
        for (int64_t i = 0; i < 192; i++)
            field_set(&grid, i % 8 * 8 + i / 8 * 4 + random_between(0, 1),
                      i / 8 * 8 + random_between(0, 1), 0, 1);
        require_ok(pair_field(&run, &grid));
        assert_int_equal(run.frame.links, 3 * 8 * 24);
    }
    field_free(&grid);
}

/* In the small fields a halo spans several ranks, or the whole period. */
static void contact_links(void **state)
{
    for (int round = 0; more_rounds(round, 24); round++) {
        const int dim = next_dim();
        field grid = random_rule_field(VF_NEIGHBOURS_CONTACT, dim,
                                       round % 3 == 2 ? 5
                                       : dim == 2     ? 80
                                                      : 14);
        start_field(&grid);
        compare_patterns(&grid);
    }
}

static void a_rule_that_links_the_droplets_of_other_ranks(void **state)
{
    vf_rule_link *links = NULL;
    for (int round = 0; more_rounds(round, 6); round++) {
        const int dim = next_dim();
        field grid = random_rule_field(VF_NEIGHBOURS_DELAUNAY, dim, dim == 2 ? 40 : 8);
        start_field(&grid);
        require_ok(vf_tracker_set_rule(run.tracker, link_second_neighbours, &links));
        require_ok(vf_tracker_set_rule(run.lone, link_second_neighbours, &links));
        compare_patterns(&grid);
    }
    free(links);
}

static void a_rule_on_points(void **state)
{
    vf_rule_link *links = NULL;
    cloud points = {.dim = 2, .box = cube_box(2, VF_AXIS_PERIODIC, 0, 10), .has_ids = true};
    cloud_scatter(&points, PATTERN_UNIFORM, 60);
    require_ok(pair_for_points(&run, 2));
    require_ok(vf_tracker_set_rule(run.tracker, link_second_neighbours, &links));
    require_ok(vf_tracker_set_rule(run.lone, link_second_neighbours, &links));
    for (int frame = 0; frame < 2; frame++) {
        cloud_move(&points, 0.1);
        require_ok(pair_points(&run, &points));
        assert_true(run.frame.links > 5 * points.count);
    }
    free(links);
    cloud_free(&points);
}

static void one_ranks_bad_rule_fails_all(void **state)
{
    const bool last = world->rank == world->size - 1;
    field grid = field_make((vf_tracker_config){.dim = 2, .size = {20, 20}});
    field_sprinkle(&grid, 0.1);
    require_ok(pair_for_field(&run, &grid));
    if (world->size > 1)
        require_error(vf_tracker_set_rule(run.tracker, last ? give_one_link : NULL, NULL),
                      VF_ERROR_INPUT, "every rank must set a rule");
    vf_rule_link bad = {.b = 1000};
    require_ok(vf_tracker_set_rule(run.tracker, give_one_link, last ? &bad : NULL));
    require_error(pair_field(&run, &grid), VF_ERROR_INPUT, "link 0-1000");
    require_ok(vf_tracker_set_rule(run.tracker, give_one_link, NULL));
    compare_patterns(&grid);
}

/* Returns the most memory that this rank held. */
static size_t run_under_limit(field *grid, size_t limit, int *failures)
{
    paired_run limited;
    require_ok(
        paired_run_open(&limited, (vf_context_config){.exchange = world, .memory_limit = limit}));
    vf_status status = pair_for_field(&limited, grid);
    if (status == VF_OK) {
        require_ok(vf_tracker_set_rule(limited.tracker, give_one_link, NULL));
        for (int frame = 0; frame < 3; frame++) {
            seed_random(frame);
            field_sprinkle(grid, frame == 1 ? 0.1 : 0.01);
            status = pair_field(&limited, grid);
            require(status == VF_OK || status == VF_ERROR_MEMORY, "%s", vf_error_message());
            *failures += status != VF_OK;
        }
    }
    const size_t peak = vf_context_describe(limited.context).peak_bytes;
    paired_run_close(&limited);
    return peak;
}

static void one_rank_runs_out_of_memory(void **state)
{
    const int limits = testing_gpu() ? 2 : 10;
    for (int contact = 0; contact < 2; contact++) {
        field grid = field_make((vf_tracker_config){.dim = 2,
                                                    .size = {70, 60},
                                                    .periodic = {true, true},
                                                    .measure_cells = true,
                                                    .gap = 4,
                                                    .neighbours = contact ? VF_NEIGHBOURS_CONTACT
                                                                          : VF_NEIGHBOURS_DIGITAL});
        int failures = 0;
        const size_t peak = run_under_limit(&grid, 0, &failures);
        assert_int_equal(failures, 0);
        for (int i = 1; i <= limits; i++)
            run_under_limit(&grid, i % world->size == world->rank ? peak * i / (limits + 1) : 0,
                            &failures);
        assert_true(failures > 0);
        field_free(&grid);
    }
}

int run_rules_tests(void)
{
    const struct CMUnitTest rules[] = {TEST(digital_links),
                                       TEST(digital_links_of_an_even_packing),
                                       TEST(contact_links),
                                       TEST(a_rule_that_links_the_droplets_of_other_ranks),
                                       TEST(a_rule_on_points),
                                       TEST(one_ranks_bad_rule_fails_all),
                                       TEST(one_rank_runs_out_of_memory)};
    return cmocka_run_group_tests(rules, NULL, NULL);
}
