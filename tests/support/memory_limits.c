/* Runs out of device memory at many different points of a run. */
#include "memory_limits.h"

#include "paired_run.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const vf_exchange *exchange;
    field grid;
    bool as_field;
    int failures;
} trial;

static bool succeeds(trial *job, vf_status status)
{
    const vf_exchange *exchange = job->exchange;
    vf_status *all = allocate(exchange->size, sizeof status);
    require_ok(exchange->gather(exchange->state, &status, sizeof status, all));
    for (int rank = 0; rank < exchange->size; rank++)
        assert_int_equal(all[rank], status);
    free(all);
    require(status == VF_OK || (status == VF_ERROR_MEMORY && strstr(vf_error_message(), "memory")),
            "status %d: %s", status, vf_error_message());
    job->failures += status != VF_OK;
    return status == VF_OK;
}

static void run_frames(trial *job, paired_run *run)
{
    static const int64_t counts[] = {12, 12, 300, 12, 60};
    cloud points = {.dim = job->grid.config.dim, .box = field_box(&job->grid.config)};
    for (int frame = 0; frame < COUNT(counts); frame++) {
        cloud_resize(&points, counts[frame]);
        cloud_move(&points, 1);
        field_draw_balls(&job->grid, &points, 1);
        succeeds(job, job->as_field ? pair_field(run, &job->grid) : pair_points(run, &points));
    }
    cloud_free(&points);
}

/* Returns the most memory that this rank held. */
static size_t run_with_limit(trial *job, size_t limit)
{
    paired_run run;
    size_t peak = 0;
    const vf_context_config config = {.exchange = job->exchange, .memory_limit = limit};
    seed_random(1);
    if (succeeds(job, paired_run_open(&run, config))) {
        if (succeeds(job, job->as_field ? pair_for_field(&run, &job->grid)
                                        : pair_for_points(&run, job->grid.config.dim)))
            run_frames(job, &run);
        peak = vf_context_describe(run.context).peak_bytes;
    }
    paired_run_close(&run);
    return peak;
}

void check_memory_limits(const vf_exchange *exchange, int dim, bool as_field, int limits)
{
    const int64_t side = dim == 2 ? 100 : 30;
    trial job = {.exchange = exchange,
                 .grid = field_make((vf_tracker_config){.dim = dim,
                                                        .size = {side, side, side},
                                                        .periodic = {false, true, dim == 3},
                                                        .measure_cells = true}),
                 .as_field = as_field};
    if (as_field)
        field_add_obstacles(&job.grid);
    const size_t peak = run_with_limit(&job, 0);
    assert_int_equal(job.failures, 0);
    for (int round = 0; begin_round(round, limits); round++) {
        const double fraction = random_real(0, 1);
        const size_t limit = round == 0 ? 1 : 1 + (size_t)(peak * fraction * fraction);
        const bool bound = round % exchange->size == exchange->rank;
        const size_t held = run_with_limit(&job, bound ? limit : 0);
        require(!bound || held <= limit, "held %zu bytes under a limit of %zu", held, limit);
    }
    assert_true(job.failures > 0);
    field_free(&job.grid);
}
