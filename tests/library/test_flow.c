/* Matching by the flow, against planted moves. */
#include "support/flows.h"
#include "support/paired_run.h"
#include "voroflip_synth.h"

#include <math.h>
#include <stdlib.h>

static results step_points(vf_tracker *tracker, const cloud *points)
{
    results got = {0};
    const vf_points rows = cloud_rows(points, 0, points->count, VF_MEMORY_HOST);
    require_ok(vf_tracker_step_points(tracker, &rows, &got.frame));
    require_ok(results_read(tracker, &got));
    return got;
}

/* Single sites, new in each frame, that touch nothing. */
static void add_specks(field *grid, int64_t count)
{
    const int64_t width = grid->config.size[0];
    for (int64_t i = 0; i < count; i++) {
        float *site =
            grid->values + random_between(1, width - 2) * width + random_between(1, width - 2);
        if (site[-1] + site[1] + site[-width] + site[width] == 0)
            *site = 1;
    }
}

static void require_planted_tracks(int dim, flow_kind kind, bool as_field, int specks_each)
{
    flow_scene scene = flow_scene_make(dim, kind);
    paired_run run;
    require_ok(paired_run_open(&run, (vf_context_config){0}));
    require_ok(as_field ? pair_for_field(&run, &scene.grid) : pair_for_points(&run, dim));
    int64_t *tracks = allocate(scene.start.count, sizeof *tracks);
    for (int frame = 0; frame < 3; frame++) {
        flow_scene_draw(&scene, frame);
        add_specks(&scene.grid, specks_each * scene.start.count);
        require_ok(as_field ? pair_field(&run, &scene.grid) : pair_points(&run, &scene.centres));
        results got = {.frame = run.frame};
        require_ok(results_read(run.tracker, &got));
        assert_true(got.frame.droplets >= scene.start.count);
        for (const droplet_row *row = got.droplets; row < got.droplets + got.frame.droplets;
             row++) {
            if (row->size == 1)
                continue;
            int64_t *track = &tracks[flow_scene_find(&scene, row->centre)];
            require(frame == 0 || *track == row->track, "flow %d in %dD lost track %lld", kind, dim,
                    (long long)*track);
            *track = row->track;
        }
        results_free(&got);
    }
    free(tracks);
    paired_run_close(&run);
    flow_scene_free(&scene);
}

static void droplets_keep_their_tracks_over_long_moves(void **state)
{
    for (int round = 0; begin_round(round, 4); round++)
        for (flow_kind kind = 0; kind < FLOWS; kind++)
            require_planted_tracks(round == 1 ? 3 : 2, kind, true, round == 2 ? 3 : 0);
}

static void points_keep_their_tracks_over_long_moves(void **state)
{
    for (int round = 0; begin_round(round, 4); round++)
        for (flow_kind kind = 0; kind < FLOWS; kind++)
            require_planted_tracks(round == 1 ? 3 : 2, kind, false, 0);
}

/* The planted droplet at a place, or -1 if they lie on either side of a sheared seam. */
static int64_t planted_at(const vf_foam_config *config, const double (*centres)[3], int64_t count,
                          const double *place)
{
    for (int64_t id = 0; id < count; id++) {
        bool near = true;
        for (int k = 2; near && k >= 0; k--) {
            const double gap = fabs(centres[id][k] - place[k]);
            const bool sheared = k == 1 && config->flow == VF_FLOW_SHEAR;
            near = gap < 1 || (!sheared && gap > config->size[0] - 1);
        }
        if (near)
            return id;
    }
    return -1;
}

static void follow_fast_foam(const vf_foam_config *config)
{
    const int64_t side = config->size[0];
    field grid = field_make((vf_tracker_config){
        .dim = config->dim, .size = {side, side, side}, .periodic = {true, true, true}});
    vf_foam *foam = NULL;
    require_ok(vf_foam_create(test_context, config, &foam));
    const int64_t count = vf_foam_counts(foam, 0).droplets;
    double(*centres)[3] = allocate(count, sizeof *centres);
    int64_t *ids = allocate(count, sizeof *ids); /* by track */
    vf_tracker *tracker = field_tracker(test_context, &grid);
    for (int frame = 0; frame < 4; frame++) {
        results got = {0};
        require_ok(vf_foam_render(foam, frame, 0, grid.sites / side, grid.values, VF_MEMORY_HOST));
        require_ok(vf_tracker_shear(tracker, vf_foam_shear(foam, frame), 0, 0));
        require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid.values}, &got.frame));
        require_ok(results_read(tracker, &got));
        assert_int_equal(got.frame.tracks, count);
        vf_foam_centres(foam, frame, centres);
        for (const droplet_row *row = got.droplets; row < got.droplets + count; row++) {
            const int64_t id = planted_at(config, (const double(*)[3])centres, count, row->centre);
            if (frame == 0)
                ids[row->track] = id;
            assert_true(id < 0 || ids[row->track] < 0 || ids[row->track] == id);
        }
        results_free(&got);
    }
    vf_tracker_destroy(tracker);
    vf_foam_destroy(foam);
    field_free(&grid);
    free(centres);
    free(ids);
}

static void fast_foams(void **state)
{
    static const vf_flow flows[] = {VF_FLOW_DRIFT, VF_FLOW_SHEAR, VF_FLOW_ROTATE, VF_FLOW_WAVE,
                                    VF_FLOW_VORTEX};
    for (int round = 0; begin_round(round, 4); round++)
        for (int i = 0; i < COUNT(flows); i++) {
            const int dim = round == 1 ? 3 : 2, side = dim == 2 ? 640 : 160;
            follow_fast_foam(&(vf_foam_config){.dim = dim,
                                               .size = {side, side, side},
                                               .spacing = 16,
                                               .seed = (uint64_t)round,
                                               .flow = flows[i],
                                               .move = dim == 2 ? (i == 0 ? 4 : 1.5) : 0.6});
        }
}

/* These drift beyond the near candidates, and fit themselves nearly as well a few spacings short.
 */
static void a_near_crystal_is_not_matched_to_its_own_shift(void **state)
{
    static const struct {
        int dim, side, spacing, seed;
        double move;
    } cases[] = {{2, 640, 16, 16, 4}, {2, 192, 16, 107, 3}, {2, 192, 16, 103, 5},
                 {2, 280, 7, 120, 3}, {2, 280, 7, 114, 5},  {3, 160, 16, 0, 2.5}};
    for (int i = 0; i < COUNT(cases); i++)
        follow_fast_foam(&(vf_foam_config){.dim = cases[i].dim,
                                           .size = {cases[i].side, cases[i].side, cases[i].side},
                                           .spacing = cases[i].spacing,
                                           .seed = (uint64_t)cases[i].seed,
                                           .flow = VF_FLOW_DRIFT,
                                           .move = cases[i].move});
    for (int round = 0; begin_round(round, 24); round++)
        follow_fast_foam(&(vf_foam_config){.dim = 2,
                                           .size = {256, 256},
                                           .spacing = 16,
                                           .seed = (uint64_t)round,
                                           .flow = VF_FLOW_DRIFT,
                                           .move = random_real(2, 5)});
}

static void bare_points_near_a_lattice_are_followed_as_far(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const int side = 30;
        const double angle = random_real(0, 2 * M_PI), move = random_real(2.5, 5);
        cloud points = {.dim = 2, .box = cube_box(2, VF_AXIS_PERIODIC, 0, side)};
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                cloud_add(&points,
                          (double[]){x + random_real(-0.2, 0.2), y + random_real(-0.2, 0.2)});
        vf_tracker *tracker = cloud_tracker(test_context, 2, 0);
        for (int frame = 0; frame < 2; frame++) {
            results got = step_points(tracker, &points);
            for (int64_t i = 0; i < points.count; i++) {
                assert_int_equal(got.droplets[i].track, i);
                cloud_point(&points, i)[0] += move * cos(angle);
                cloud_point(&points, i)[1] += move * sin(angle);
            }
            results_free(&got);
        }
        vf_tracker_destroy(tracker);
        cloud_free(&points);
    }
}

/* The disc fills the box, so its rim slides past its own images. */
static void a_line_of_slip_swaps_no_droplets(void **state)
{
    for (int seed = 8; seed <= 11; seed += 3)
        follow_fast_foam(&(vf_foam_config){.dim = 2,
                                           .size = {1020, 1020},
                                           .spacing = 12,
                                           .seed = (uint64_t)seed,
                                           .flow = VF_FLOW_ROTATE,
                                           .move = 2.4});
}

static void a_dense_lattice_that_drifts(void **state)
{
    cloud frames[2] = {{.dim = 2, .box = cube_box(2, VF_AXIS_PERIODIC, 0, 100)}};
    frames[1] = frames[0];
    for (int i = 0; i < 10000; i++) {
        const int row = i / 100, last = 9999 - i, last_row = last / 100;
        cloud_add(&frames[0], (double[]){i % 100, row});
        cloud_add(&frames[1], (double[]){last % 100 - 0.25, last_row + 0.125});
    }
    vf_tracker *tracker = cloud_tracker(test_context, 2, 1.5);
    for (int frame = 0; frame < 2; frame++) {
        results got = step_points(tracker, &frames[frame]);
        assert_int_equal(got.frame.links, 20000);
        assert_int_equal(got.frame.events, 0);
        for (int i = 0; i < 10000; i++)
            assert_int_equal(got.droplets[i].track, frame ? 9999 - i : i);
        results_free(&got);
        cloud_free(&frames[frame]);
    }
    vf_tracker_destroy(tracker);
}

/* The second frame's results, for points on the line y = 5. */
static results follow_on_line(const double *past, int past_count, const double *now, int now_count,
                              double max_move)
{
    vf_tracker *tracker = cloud_tracker(test_context, 2, max_move);
    results got = {0};
    for (int frame = 0; frame < 2; frame++) {
        cloud points = {.dim = 2, .box = cube_box(2, VF_AXIS_WALLED, -0.5, 9.5)};
        for (int i = 0; i < (frame ? now_count : past_count); i++)
            cloud_add(&points, (double[]){(frame ? now : past)[i], 5});
        results_free(&got);
        got = step_points(tracker, &points);
        cloud_free(&points);
    }
    vf_tracker_destroy(tracker);
    return got;
}

static void the_closest_pair_is_not_taken_first(void **state)
{
    for (int limited = 0; limited < 2; limited++) {
        results got = follow_on_line((double[]){2, 4}, 2, (double[]){3.25, 5.25}, 2, 1.5 * limited);
        assert_int_equal(got.droplets[0].track, 0);
        assert_int_equal(got.droplets[1].track, 1);
        assert_int_equal(got.frame.events, 0);
        results_free(&got);
    }
}

static void a_tie_is_not_guessed(void **state)
{
    const double one[] = {4}, two[] = {3, 5};
    for (int splits = 0; splits < 2; splits++) {
        results got =
            splits ? follow_on_line(one, 1, two, 2, 0) : follow_on_line(two, 2, one, 1, 0);
        assert_int_equal(got.frame.events_of_kind[VF_EVENT_UNMATCHED], 3);
        results_free(&got);
    }
}

static void unrelated_frames_stay_unmatched(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const int dim = 2 + round % 2, count = 400;
        vf_tracker *tracker = cloud_tracker(test_context, dim, 0);
        for (int frame = 0; frame < 2; frame++) {
            cloud points = {.dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC, 0, 10)};
            cloud_resize(&points, count);
            results got = step_points(tracker, &points);
            assert_true(frame == 0 || got.frame.tracks > 1.8 * count);
            assert_true(frame == 0 || got.frame.events_of_kind[VF_EVENT_UNMATCHED] > count);
            results_free(&got);
            cloud_free(&points);
        }
        vf_tracker_destroy(tracker);
    }
}

/* Tight clusters are searched by the tree, and their members overtake each other. */
static void clusters_that_drift_past_their_own_spacing(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        cloud points = {.dim = 2 + round % 2, .box = cube_box(2 + round % 2, VF_AXIS_OPEN, 0, 1)};
        const double side = 0.001, step = side / (points.dim == 2 ? 14 : 6);
        for (int i = 0; i < 600; i++)
            cloud_add(&points, (double[]){i % 3 + random_real(0, side),
                                          i % 3 % 2 + random_real(0, side), random_real(0, side)});
        vf_tracker *tracker = cloud_tracker(test_context, points.dim, 0);
        for (int frame = 0; frame < 2; frame++) {
            results got = step_points(tracker, &points);
            int kept = 0;
            for (int64_t i = 0; i < points.count; i++) {
                assert_true(got.droplets[i].track == i || got.droplets[i].track >= points.count);
                kept += got.droplets[i].track == i;
                cloud_point(&points, i)[0] += step;
            }
            assert_in_range(kept, 594, 600);
            results_free(&got);
        }
        vf_tracker_destroy(tracker);
        cloud_free(&points);
    }
}

int run_flow_tests(void)
{
    const struct CMUnitTest flow[] = {TEST(droplets_keep_their_tracks_over_long_moves),
                                      TEST(points_keep_their_tracks_over_long_moves),
                                      TEST(fast_foams),
                                      TEST(a_near_crystal_is_not_matched_to_its_own_shift),
                                      TEST(bare_points_near_a_lattice_are_followed_as_far),
                                      TEST(a_line_of_slip_swaps_no_droplets),
                                      TEST(a_dense_lattice_that_drifts),
                                      TEST(the_closest_pair_is_not_taken_first),
                                      TEST(a_tie_is_not_guessed),
                                      TEST(unrelated_frames_stay_unmatched),
                                      TEST(clusters_that_drift_past_their_own_spacing)};
    return cmocka_run_group_tests(flow, NULL, NULL);
}
