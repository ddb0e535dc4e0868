/* Several ranks follow a flow, and find merges and splits, as one does. */
#include "ranks.h"
#include "support/flows.h"

static void long_moves(void **state)
{
    for (int round = 0; more_rounds(round, 6); round++) {
        flow_scene scene = flow_scene_make(round == 3 ? 3 : 2, round % FLOWS);
        const bool as_field = round < 4;
        if (as_field)
            start_field(&scene.grid);
        else
            require_ok(pair_for_points(&run, scene.start.dim));
        for (int frame = 0; frame < 2; frame++) {
            flow_scene_draw(&scene, frame);
            require_ok(as_field ? pair_field(&run, &scene.grid)
                                : pair_points(&run, &scene.centres));
        }
        assert_int_equal(run.frame.tracks, scene.start.count);
        flow_scene_free(&scene);
    }
}

/* Only far probes find these, after near ones have found what fits by chance. */
static void moves_beyond_the_near_candidates(void **state)
{
    for (int round = 0; more_rounds(round, 2); round++) {
        flow_scene scene = flow_scene_make(2, FLOW_DRIFT);
        start_field(&scene.grid);
        for (int frame = 0; frame < 2; frame++) {
            flow_scene_draw(&scene, 3 * frame);
            require_ok(pair_field(&run, &scene.grid));
        }
        assert_int_equal(run.frame.tracks, scene.start.count);
        flow_scene_free(&scene);
    }
}

static void droplets_that_merge_and_split(void **state)
{
    int64_t merges = 0, splits = 0;
    for (int round = 0; more_rounds(round, 8); round++) {
        const int dim = next_dim(), side = dim == 2 ? 90 : 30;
        field grid = field_make((vf_tracker_config){
            .dim = dim, .size = {side, side, side}, .periodic = {true, round % 3 > 0, true}});
        cloud centres = {.dim = dim, .box = field_box(&grid.config)};
        cloud_resize(&centres, 120);
        start_field(&grid);
        for (int frame = 0; frame < 3; frame++) {
            field_draw_balls(&grid, &centres, 2.2);
            require_ok(pair_field(&run, &grid));
            merges += run.frame.events_of_kind[VF_EVENT_MERGE];
            splits += run.frame.events_of_kind[VF_EVENT_SPLIT];
            cloud_move(&centres, 0.6);
        }
        cloud_free(&centres);
        field_free(&grid);
    }
    assert_true(merges > 0 && splits > 0);
}

/* Balls that swell into their neighbours, and shrink again, as they drift over the slabs. */
static void merges_and_splits_in_a_flow(void **state)
{
    for (int round = 0; more_rounds(round, 3); round++) {
        flow_scene scene = flow_scene_make(round == 2 ? 3 : 2, round % FLOWS);
        start_field(&scene.grid);
        for (int64_t i = 0; i + 1 < scene.start.count; i += 40) {
            double *first = cloud_point(&scene.start, i), *next = cloud_point(&scene.start, i + 1);
            for (int k = 0; k < scene.start.dim; k++)
                next[k] = first[k] + (k == 0 ? 8.5 : 0);
        }
        for (int frame = 0; frame < 3; frame++) {
            for (int64_t i = 0; i + 1 < scene.start.count; i += 40)
                scene.radii[i] = scene.radii[i + 1] = frame == 1 ? 4.4 : 3.7;
            flow_scene_draw(&scene, frame);
            require_ok(pair_field(&run, &scene.grid));
            assert_true(frame == 0 ||
                        run.frame.events_of_kind[frame == 1 ? VF_EVENT_MERGE : VF_EVENT_SPLIT] > 5);
        }
        flow_scene_free(&scene);
    }
}

int run_flow_tests(void)
{
    const struct CMUnitTest flow[] = {TEST(long_moves), TEST(moves_beyond_the_near_candidates),
                                      TEST(droplets_that_merge_and_split),
                                      TEST(merges_and_splits_in_a_flow)};
    return cmocka_run_group_tests(flow, NULL, NULL);
}
