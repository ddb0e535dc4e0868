/* A tracker whose every frame must equal, bit for bit, that of a lone tracker on the CPU. */
#include "paired_run.h"

#include "gpu_memory.h"

#include <stdlib.h>

vf_status paired_run_open(paired_run *run, vf_context_config config)
{
    *run = (paired_run){.exchange = config.exchange ? config.exchange : vf_exchange_alone()};
    config.device = test_config.device;
    config.stream = test_config.stream;
    const vf_context_config lone = {.device = VF_DEVICE_CPU, .threads = 1};
    require_ok(vf_context_create(&lone, &run->lone_context));
    return vf_context_create(&config, &run->context);
}

static void destroy_trackers(paired_run *run)
{
    vf_tracker_destroy(run->tracker);
    vf_tracker_destroy(run->lone);
    run->tracker = run->lone = NULL;
}

void paired_run_close(paired_run *run)
{
    destroy_trackers(run);
    vf_context_destroy(run->context);
    vf_context_destroy(run->lone_context);
}

vf_status pair_for_field(paired_run *run, const field *grid)
{
    field whole = *grid;
    whole.config.own_slab = false;
    whole.config.slab_first = whole.config.slab_count = 0;
    destroy_trackers(run);
    run->lone = field_tracker(run->lone_context, &whole);
    const vf_status status = vf_tracker_create(run->context, &grid->config, &run->tracker);
    if (status != VF_OK || !grid->mask)
        return status;
    const vf_field mask = field_slab(run->tracker, &grid->config, grid->mask, VF_UINT8);
    return vf_agree(run->exchange, vf_tracker_put_mask(run->tracker, &mask));
}

vf_status pair_for_points(paired_run *run, int dim)
{
    destroy_trackers(run);
    run->lone = cloud_tracker(run->lone_context, dim, 0);
    return vf_tracker_create(run->context, &(vf_tracker_config){.dim = dim, .measure_cells = true},
                             &run->tracker);
}

static void require_same_share(const vf_exchange *exchange, const results *part,
                               const results *whole)
{
    int64_t *rows = allocate(exchange->size, sizeof part->rows);
    require_ok(exchange->gather(exchange->state, part->rows, sizeof part->rows, rows));
    for (vf_table_kind kind = 0; kind < VF_TABLES; kind++) {
        int64_t total = 0;
        for (int rank = 0; rank < exchange->size; rank++) {
            if (rank == exchange->rank)
                require_same_rows(kind, part, whole, total);
            total += rows[rank * VF_TABLES + kind];
        }
        assert_int_equal(total, whole->rows[kind]);
    }
    free(rows);
}

/* Making a table takes memory, so it may fail too. */
static vf_status compare_trackers(paired_run *run, vf_frame frame, vf_frame lone_frame)
{
    results part = {.frame = frame}, whole = {.frame = lone_frame};
    require_ok(results_read(run->lone, &whole));
    const vf_status status = vf_agree(run->exchange, results_read(run->tracker, &part));
    if (status == VF_OK)
        require_same_share(run->exchange, &part, &whole);
    require_same_counts(&frame, &lone_frame);
    run->frame = frame;
    results_free(&part);
    results_free(&whole);
    return status;
}

vf_status pair_field(paired_run *run, const field *grid)
{
    vf_field slab = field_slab(run->tracker, &grid->config, grid->values, VF_FLOAT32);
    if (testing_gpu()) {
        slab.data = gpu_upload(0, slab.data, slab.rows * grid->config.size[0] * sizeof(float));
        slab.memory = VF_MEMORY_GPU;
    }
    vf_frame frame, lone_frame;
    const vf_status status = vf_tracker_step(run->tracker, &slab, &frame);
    if (status != VF_OK)
        return status;
    require_ok(vf_tracker_step(run->lone, &(vf_field){.data = grid->values}, &lone_frame));
    return compare_trackers(run, frame, lone_frame);
}

void random_share(const vf_exchange *exchange, int64_t length, int64_t *first, int64_t *count)
{
    int64_t dealt = 0;
    for (int rank = 0; rank < exchange->size; rank++) {
        const int64_t left = length - dealt, fair = 2 * left / (exchange->size - rank);
        int64_t share = random_chance(0.25) ? 0 : random_between(0, fair < left ? fair : left);
        if (rank == exchange->size - 1)
            share = left;
        if (rank == exchange->rank) {
            *first = dealt;
            *count = share;
        }
        dealt += share;
    }
}

vf_status pair_points(paired_run *run, const cloud *points)
{
    int64_t first = 0, count = 0;
    random_share(run->exchange, points->count, &first, &count);
    const vf_points share =
        cloud_rows(points, first, count, testing_gpu() ? VF_MEMORY_GPU : VF_MEMORY_HOST);
    vf_frame frame, lone_frame;
    const vf_status status = vf_tracker_step_points(run->tracker, &share, &frame);
    if (status != VF_OK)
        return status;
    const vf_points all = cloud_rows(points, 0, points->count, VF_MEMORY_HOST);
    require_ok(vf_tracker_step_points(run->lone, &all, &lone_frame));
    return compare_trackers(run, frame, lone_frame);
}
