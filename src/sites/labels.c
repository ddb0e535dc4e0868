/* Writes out which droplet each site belongs to. */
#include "rows.h"

#include <inttypes.h>

static void check_labels(vf_tracker *t, int64_t first_row, int64_t rows, const int32_t *labels,
                         vf_memory memory)
{
    const int64_t begin = t->first_layer * t->layer_rows, all = t->layers * t->layer_rows;
    vf_require_sites(t, "labels");
    if (rows == 0)
        return;
    if (rows < 0 || first_row < begin || rows > all - (first_row - begin))
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "%" PRId64 " rows of labels were asked for from row %" PRId64
                       ", but this rank has %" PRId64 " from row %" PRId64,
                       rows, first_row, all, begin);
    else if (!labels || (uintptr_t)labels % sizeof *labels != 0)
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT, "labels need a place that is aligned to 4 bytes");
    else
        vf_accept_input(t->context, labels, memory);
}

vf_status vf_tracker_labels(vf_tracker *t, int64_t first_row, int64_t rows, int32_t *labels,
                            vf_memory memory)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "labels need a tracker");
    vf_device *device = vf_enter(t->context);
    check_labels(t, first_row, rows, labels, memory);
    const bool staged = device->is_gpu && memory == VF_MEMORY_HOST;
    vf_row_args a = {.stride = t->config.size[0]};
    const size_t row_bytes = (size_t)a.stride * sizeof *labels;
    for (int64_t done = 0, count; device->status == VF_OK && done < rows; done += count) {
        count = VF_MIN(rows - done, vf_rows_at_once(t, memory, row_bytes));
        const size_t bytes = (size_t)count * row_bytes;
        int32_t *to = labels + done * a.stride;
        a.labels = staged ? vf_reserve_bytes(device, &t->samples.buffers.staged, bytes) : to;
        const vf_range strands =
            vf_choose_rows(t, first_row - t->first_layer * t->layer_rows + done, count, &a);
        vf_fill(device, a.labels, 0, bytes);
        vf_paint_strands(device, &a, strands);
        if (staged)
            vf_bring_to_host(t->context, to, a.labels, bytes);
    }
    vf_wait(device);
    return vf_leave(t->context);
}
