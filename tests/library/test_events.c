/* Tracks, changes and events over series of frames, against the reference. */
#include "support/checked_run.h"

#include <math.h>

static int64_t kinds_seen[VF_EVENT_KINDS];

static void tally(const results *frame)
{
    for (int kind = 0; kind < VF_EVENT_KINDS; kind++)
        kinds_seen[kind] += frame->frame.events_of_kind[kind];
}

/* Guards against series so tame that they prove little. */
static void require_seen(const vf_event_kind *kinds, int count)
{
    for (int i = 0; i < count && !rounds_are_cut(); i++)
        require(kinds_seen[kinds[i]] > 0, "no %s event came up", vf_event_name(kinds[i]));
}

static int forget_kinds(void **state)
{
    for (int kind = 0; kind < VF_EVENT_KINDS; kind++)
        kinds_seen[kind] = 0;
    return 0;
}

static void stir(cloud *points, double step)
{
    cloud_move(points, step);
    if (random_chance(0.4))
        cloud_resize(points, points->count - random_between(0, 2));
    if (random_chance(0.4))
        cloud_resize(points, points->count + random_between(0, 2));
    cloud_shuffle(points);
}

static void check_moving_points(bool has_ids)
{
    static const double steps[] = {0.03, 0.1, 0.3, 1};
    static const vf_event_kind kinds[] = {VF_EVENT_T1,     VF_EVENT_COMPLEX, VF_EVENT_BOUNDARY,
                                          VF_EVENT_FLIP23, VF_EVENT_FLIP32,  VF_EVENT_BIRTH,
                                          VF_EVENT_DEATH};
    for (int round = 0; begin_round(round, 48); round++) {
        const int dim = 2 + round % 2;
        const double step = RANDOM_ITEM(steps);
        cloud points = {.dim = dim, .box = random_box(dim), .has_ids = has_ids};
        checked_run run = checked_point_run(dim, !has_ids && random_chance(0.3) ? 1.5 * step : 0);
        cloud_resize(&points, random_between(1 + round % 12, 3 + 3 * (round % 12)));
        for (int frame = 0; frame < 5; frame++) {
            tally(check_points(&run, &points));
            stir(&points, step);
        }
        checked_run_free(&run);
        cloud_free(&points);
    }
    require_seen(kinds, COUNT(kinds));
}

static void points_with_ids(void **state)
{
    check_moving_points(true);
}

static void points_without_ids(void **state)
{
    check_moving_points(false);
}

/* Points that hop on a lattice are often equally near to two others, or to two images of one. */
static void ties_are_left_unmatched(void **state)
{
    for (int round = 0; begin_round(round, 80); round++) {
        const int dim = 2 + round % 2;
        cloud points = {.dim = dim,
                        .box = cube_box(dim, random_between(0, 2), 0, 4 + round % 3 * 2)};
        checked_run run = checked_point_run(dim, (double)random_between(0, 2));
        cloud_resize(&points, random_between(1, 2 + round % 20));
        for (int frame = 0; frame < 4; frame++) {
            stir(&points, random_real(0.5, 1.2));
            for (int64_t i = 0; i < points.count * dim; i++)
                points.coordinates[i] = rint(points.coordinates[i]) + 0.0;
            tally(check_points(&run, &points));
        }
        checked_run_free(&run);
        cloud_free(&points);
    }
    require_seen((vf_event_kind[]){VF_EVENT_UNMATCHED, VF_EVENT_HALF}, 2);
}

static void a_box_that_shears_and_swells(void **state)
{
    for (int round = 0; begin_round(round, 8); round++) {
        const int dim = 2 + round % 2;
        cloud points = {
            .dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC, 0, 8), .has_ids = round % 4 < 2};
        checked_run run = checked_point_run(dim, 0);
        cloud_resize(&points, 24);
        for (int frame = 0; frame < 6; frame++) {
            tally(check_points(&run, &points));
            points.box.xy += 0.3;
            points.box.high[0] += 0.125;
            for (int64_t i = 0; i < points.count; i++)
                cloud_point(&points, i)[0] += cloud_point(&points, i)[1] * 0.3 / 8;
        }
        checked_run_free(&run);
        cloud_free(&points);
    }
    require_seen((vf_event_kind[]){VF_EVENT_T1}, 1);
}

/* Moves and events span much of these cells, where rounding each period alone picks far images. */
static void long_moves_in_tilted_cells(void **state)
{
    static const double tilts[] = {4, -3, 7, -10};
    for (int round = 0; begin_round(round, 12); round++) {
        const int dim = round % 3 == 2 ? 3 : 2;
        cloud points = {.dim = dim, .box = cube_box(dim, VF_AXIS_PERIODIC, 0, 8), .has_ids = true};
        points.box.high[1] = 6;
        points.box.xy = RANDOM_ITEM(tilts);
        points.box.xz = dim == 3 ? RANDOM_ITEM(tilts) : 0;
        points.box.yz = dim == 3 ? RANDOM_ITEM(tilts) / 2 : 0;
        checked_run run = checked_point_run(dim, 0);
        cloud_resize(&points, 12);
        for (int frame = 0; frame < 4; frame++) {
            tally(check_points(&run, &points));
            cloud_move(&points, 2.5);
        }
        checked_run_free(&run);
        cloud_free(&points);
    }
    require_seen((vf_event_kind[]){VF_EVENT_COMPLEX}, 1);
}

static void droplets_that_drift_merge_and_vanish(void **state)
{
    for (int round = 0; begin_round(round, 32); round++) {
        const int dim = 2 + round % 2;
        field grid = field_make(random_geometry(dim, dim == 2 ? 70 : 24));
        grid.config.max_move = random_chance(0.3) ? 1.51 : 0;
        if (random_chance(0.3))
            field_add_obstacles(&grid);
        cloud centres = {.dim = dim, .box = field_box(&grid.config)};
        checked_run run = checked_field_run(&grid);
        cloud_resize(&centres, random_between(4, dim == 2 ? 50 : 25));
        for (int frame = 0; frame < 5; frame++) {
            field_draw_balls(&grid, &centres, 1.7);
            tally(check_field(&run, &grid));
            stir(&centres, 0.8);
        }
        checked_run_free(&run);
        cloud_free(&centres);
        field_free(&grid);
    }
    require_seen((vf_event_kind[]){VF_EVENT_T1, VF_EVENT_BIRTH, VF_EVENT_DEATH, VF_EVENT_MERGE,
                                   VF_EVENT_SPLIT},
                 5);
}

/* Steady frames let a GPU replay a recording, which each jump in the counts then outgrows. */
static void check_long_run(int dim, bool as_field)
{
    static const struct {
        int frames, droplets;
        double step;
    } phases[] = {{6, 10, 0.2}, {5, 90, 0.1}, {2, 90, 4}, {5, 3, 0.5}, {4, 0, 0},
                  {5, 30, 0},   {1, 160, 1},  {4, 30, 1}, {1, 0, 0},   {2, 12, 0.3}};
    const int64_t side = dim == 2 ? 130 : 40;
    field grid = field_make((vf_tracker_config){.dim = dim,
                                                .size = {side, side, side},
                                                .periodic = {true, false, dim == 3},
                                                .measure_cells = true});
    cloud points = {.dim = dim, .box = field_box(&grid.config), .has_ids = dim == 2};
    checked_run run = as_field ? checked_field_run(&grid) : checked_point_run(dim, 0);
    for (int phase = 0; phase < COUNT(phases); phase++) {
        cloud_resize(&points, phases[phase].droplets / (dim - 1));
        for (int frame = 0; frame < phases[phase].frames; frame++) {
            cloud_move(&points, phases[phase].step);
            field_draw_balls(&grid, &points, 1.9);
            tally(as_field ? check_field(&run, &grid) : check_points(&run, &points));
        }
    }
    checked_run_free(&run);
    cloud_free(&points);
    field_free(&grid);
}

static void long_runs_whose_counts_jump_and_fall(void **state)
{
    for (int variant = 0; variant < 4; variant++)
        check_long_run(2 + variant % 2, variant < 2);
    require_seen((vf_event_kind[]){VF_EVENT_T1, VF_EVENT_COMPLEX, VF_EVENT_DEATH}, 3);
}

#define SERIES(function)                                                                           \
    cmocka_unit_test_setup_teardown(function, forget_kinds, report_unfinished_round)

int run_events_tests(void)
{
    const struct CMUnitTest events[] = {SERIES(points_with_ids),
                                        SERIES(points_without_ids),
                                        SERIES(ties_are_left_unmatched),
                                        SERIES(a_box_that_shears_and_swells),
                                        SERIES(long_moves_in_tilted_cells),
                                        SERIES(droplets_that_drift_merge_and_vanish),
                                        SERIES(long_runs_whose_counts_jump_and_fall)};
    return cmocka_run_group_tests(events, NULL, NULL);
}
