/* Fills rows of a grid from the loaded particles. */
#include "gridder.h"

#include "grid/weights.h"

#include <inttypes.h>

enum { WINDOW_BYTES = 1 << 30, LARGEST_BLOCK_EDGE = 32, BLOCKS_PER_WORKER = 4 };

static int64_t window_rows(const vf_grid_args *a)
{
    return a->window.count[1] * a->window.count[2];
}

/* A thread for each particle, which adds with atomics. Several share a wide one, since atomics on
 * neighbouring sites then travel together. */
static void scatter(vf_gridder *g)
{
    vf_device *device = g->device;
    vf_grid_args *a = &g->args;
    const int64_t sums = window_rows(a) * a->row_sums;
    a->window.sums = VF_RESERVE(device, &g->buffers.sums, uint64_t, sums);
    vf_fill(device, a->window.sums, 0, (size_t)sums * sizeof(uint64_t));
    vf_lap(&g->watch, "clear");
    a->lane_bits = a->reach[0] > 4 ? 3 : a->reach[0] > 1 ? 2 : 0;
    vf_scatter_particles(device, a, vf_up_to(a->count << a->lane_bits));
    vf_lap(&g->watch, "scatter");
    vf_fold_grid_rows(device, a, vf_up_to(window_rows(a)));
    vf_store_grid_values(device, a, vf_up_to(window_rows(a) * a->size[0]));
    vf_lap(&g->watch, "store");
}

static int64_t block_count(const vf_grid_args *a)
{
    return ((a->size[1] - 1) / a->block_edge + 1) * ((a->window.count[2] - 1) / a->block_edge + 1);
}

/* A CPU's atomics are slow and cannot be vectors, so each thread fills blocks of its own. */
static void fill_blocks(vf_gridder *g)
{
    vf_device *device = g->device;
    vf_grid_args *a = &g->args;
    a->block_edge = LARGEST_BLOCK_EDGE;
    while (a->block_edge > VF_BIN_EDGE && device->teams > 1 &&
           block_count(a) < BLOCKS_PER_WORKER * device->teams)
        a->block_edge /= 2;
    const int64_t workers = VF_MIN(device->teams, block_count(a));
    const int64_t block_rows = a->block_edge * VF_MIN(a->block_edge, a->size[1]);
    a->window.sums =
        VF_RESERVE(device, &g->buffers.sums, uint64_t, workers * block_rows * a->row_sums);
    a->next_block = VF_RESERVE(device, &g->buffers.next_block, uint32_t, 0);
    vf_fill(device, a->next_block, 0, sizeof *a->next_block);
    vf_fill_grid_blocks(device, a, vf_up_to(workers));
    vf_lap(&g->watch, "scatter");
}

static void fill_copies(vf_gridder *g)
{
    vf_grid_args *a = &g->args;
    a->window.sums =
        VF_RESERVE(g->device, &g->buffers.sums, uint64_t, a->copies * window_rows(a) * a->row_sums);
    vf_fill_grid_copies(g->device, a, vf_up_to(a->copies));
    vf_lap(&g->watch, "scatter");
    vf_join_grid_copies(g->device, a, vf_up_to(window_rows(a)));
    vf_lap(&g->watch, "store");
}

static void check_rows(vf_gridder *g, int64_t first_row, int64_t rows, const void *values,
                       vf_memory memory)
{
    if (!g->is_loaded)
        VF_DEVICE_FAIL(g->device, VF_ERROR_INPUT, "no particles were loaded, or the last failed");
    else if (rows < 0 || (rows > 0 && (first_row < g->first_row || rows > g->end_row - first_row)))
        VF_DEVICE_FAIL(g->device, VF_ERROR_INPUT,
                       "%" PRId64 " rows of the grid were asked for from row %" PRId64
                       ", but this rank has %" PRId64 " from row %" PRId64,
                       rows, first_row, g->end_row - g->first_row, g->first_row);
    else if (rows > 0 && (!values || (uintptr_t)values % vf_type_size(g->config.type) != 0))
        VF_DEVICE_FAIL(g->device, VF_ERROR_INPUT, "the grid needs a place that is aligned");
    else if (rows > 0)
        vf_accept_input(g->context, values, memory);
}

/* Of a GPU, which holds the sums of all these at once. */
static int64_t layers_at_once(const vf_gridder *g)
{
    const vf_grid_args *a = &g->args;
    const size_t limit = g->device->memory_limit;
    const int64_t bytes = (int64_t)VF_MIN(WINDOW_BYTES, limit ? limit / 4 : SIZE_MAX);
    return VF_MAX(1, bytes / (a->size[1] * a->row_sums * (int64_t)sizeof(uint64_t)));
}

vf_status vf_gridder_rows(vf_gridder *g, int64_t first_row, int64_t rows, void *values,
                          vf_memory memory)
{
    if (!g)
        return vf_fail(VF_ERROR_INPUT, "rows of a grid need a gridder");
    vf_device *device = vf_enter(g->context);
    vf_grid_args *a = &g->args;
    check_rows(g, first_row, rows, values, memory);
    vf_start_lap(&g->watch);
    a->row_sums = a->size[0] + 2 * a->reach[0] + VF_SITE_GROUP;
    const int64_t height = a->size[1], most = device->is_gpu ? layers_at_once(g) : a->size[2];
    const size_t row_bytes = (size_t)a->size[0] * vf_type_size(a->type);
    const bool staged = device->is_gpu && memory == VF_MEMORY_HOST;
    for (int64_t done = 0; device->status == VF_OK && done < rows; done = a->end_row - first_row) {
        a->first_row = first_row + done;
        const int64_t layer = a->first_row / height;
        a->end_row = VF_MIN(first_row + rows, (layer + most) * height);
        a->window =
            (vf_grid_block){.first = {0, 0, layer},
                            .count = {a->size[0], height, (a->end_row - 1) / height + 1 - layer}};
        const size_t bytes = (size_t)(a->end_row - a->first_row) * row_bytes;
        char *to = (char *)values + (size_t)done * row_bytes;
        a->values = staged ? vf_reserve_bytes(device, &g->buffers.staged, bytes) : to;
        (device->is_gpu ? scatter : a->copies ? fill_copies : fill_blocks)(g);
        if (staged) {
            vf_bring_to_host(g->context, to, a->values, bytes);
            vf_lap(&g->watch, "download");
        }
    }
    vf_wait(device);
    return vf_leave(g->context);
}
