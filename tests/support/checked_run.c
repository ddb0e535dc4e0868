/* A tracker whose every frame is compared with the reference. */
#include "checked_run.h"

#include "gpu_memory.h"

checked_run checked_field_run(const field *grid)
{
    field by_nearest = *grid;
    by_nearest.config.matching = VF_MATCH_NEAREST;
    return (checked_run){.tracker = field_tracker(test_context, &by_nearest),
                         .reference.max_move = grid->config.max_move};
}

checked_run checked_point_run(int dim, double max_move)
{
    const vf_tracker_config config = {
        .dim = dim, .max_move = max_move, .measure_cells = true, .matching = VF_MATCH_NEAREST};
    checked_run run = {.reference.max_move = max_move};
    require_ok(vf_tracker_create(test_context, &config, &run.tracker));
    return run;
}

void checked_run_free(checked_run *run)
{
    vf_tracker_destroy(run->tracker);
    results_free(&run->reference.past);
    results_free(&run->got);
}

static void require_same_droplets(const results *got, results *expected)
{
    for (int64_t i = 0; i < expected->frame.droplets && i < got->rows[VF_TABLE_DROPLETS]; i++) {
        droplet_row *droplet = &expected->droplets[i];
        droplet->track = got->droplets[i].track;
        droplet->neighbours = got->droplets[i].neighbours;
        droplet->touches = got->droplets[i].touches;
        droplet->twin = got->droplets[i].twin;
        droplet->volume = got->droplets[i].volume;
    }
    require_same_table(VF_TABLE_DROPLETS, got, expected);
    assert_int_equal(got->frame.droplets, expected->frame.droplets);
    assert_int_equal(got->frame.percolating, expected->frame.percolating);
    assert_int_equal(got->frame.nans, expected->frame.nans);
}

static const results *finish_frame(checked_run *run, const space *where, const field *grid,
                                   bool has_ids, results expected)
{
    if (run->droplets_only) {
        require_same_droplets(&run->got, &expected);
    } else {
        reference_links(where, grid, &run->got, &expected);
        require_same_table(VF_TABLE_LINKS, &run->got, &expected);
        reference_events(where, has_ids, &run->reference, &run->got, &expected);
        require_same_results(&run->got, &expected);
    }
    results_free(&run->reference.past);
    run->reference.past = expected;
    run->reference.past_space = *where;
    return &run->got;
}

const results *check_rows(checked_run *run, const field *grid, const vf_field *rows)
{
    const vf_tracker_config *config = &grid->config;
    const space where = space_make(config->dim, sheared_box(grid), config->spacing);
    results expected = {0};
    results_free(&run->got);
    require_ok(vf_tracker_step(run->tracker, rows, &run->got.frame));
    require_ok(results_read(run->tracker, &run->got));
    reference_droplets(grid, &run->got, &expected);
    return finish_frame(run, &where, grid, false, expected);
}

const results *check_field(checked_run *run, const field *grid)
{
    vf_field rows = {.data = grid->values};
    if (testing_gpu() && grid->sites % 4 != 1) {
        rows.data = gpu_upload(0, grid->values, grid->sites * sizeof *grid->values);
        rows.memory = VF_MEMORY_GPU;
    }
    return check_rows(run, grid, &rows);
}

const results *check_points(checked_run *run, const cloud *points)
{
    const space where = space_make(points->dim, points->box, NULL);
    const vf_memory memory = testing_gpu() && points->count % 2 ? VF_MEMORY_GPU : VF_MEMORY_HOST;
    const vf_points rows = cloud_rows(points, 0, points->count, memory);
    results expected = {0};
    results_free(&run->got);
    require_ok(vf_tracker_step_points(run->tracker, &rows, &run->got.frame));
    require_ok(results_read(run->tracker, &run->got));
    reference_points(points, &run->got, &expected);
    return finish_frame(run, &where, NULL, points->has_ids, expected);
}

static const results *keep_results(checked_run *run)
{
    static results kept;
    results_free(&kept);
    kept = run->got;
    run->got = (results){0};
    checked_run_free(run);
    return &kept;
}

const results *check_lone_field(const field *grid)
{
    checked_run run = checked_field_run(grid);
    check_field(&run, grid);
    return keep_results(&run);
}

const results *check_lone_cloud(const cloud *points)
{
    checked_run run = checked_point_run(points->dim, 0);
    check_points(&run, points);
    return keep_results(&run);
}
