/* Takes labelled rows in: of each run of one value, only where it begins and the value are kept. */
#include "tracker.h"

#include <inttypes.h>

static void refuse_fraction(vf_tracker *t, const vf_flag_job *rows, int64_t first_row,
                            int64_t place)
{
    const int64_t row = t->first_layer * t->layer_rows + first_row + place / rows->stride;
    const int64_t height = t->config.size[1];
    VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                   "labels must be whole numbers, but the site at x = %" PRId64 ", y = %" PRId64
                   ", z = %" PRId64 " holds none; a field of densities takes a threshold",
                   place % rows->stride, row % height, row / height);
}

void vf_take_keys(vf_tracker *t, vf_device *worker, const vf_flag_job *rows, int64_t first_row)
{
    vf_device *device = t->device;
    vf_key_chunk *chunk = worker == device ? &t->field.buffers.chunk : &t->field.host_chunk;
    const vf_range words = vf_up_to(rows->rows * t->row_words);
    vf_key_args a = {.rows = *rows,
                     .row_words = (uint32_t)t->row_words,
                     .starts = VF_RESERVE(worker, &chunk->starts, uint64_t, words.bound),
                     .first_key = VF_RESERVE(worker, &chunk->first_key, uint32_t, words.bound),
                     .fault = VF_RESERVE(worker, &chunk->fault, uint64_t, 0)};
    vf_mark_starts(worker, &a, words);
    const size_t count = vf_scan_total(worker, a.first_key, words);
    a.keys = VF_RESERVE(worker, &chunk->keys, uint64_t, count);
    uint64_t fault;
    vf_fill(worker, a.fault, 0, sizeof fault);
    vf_list_keys(worker, &a, words);
    vf_download(worker, &fault, a.fault, sizeof fault);
    device->status = device->status == VF_OK ? worker->status : device->status;
    if (fault)
        refuse_fraction(t, rows, first_row, (int64_t)~fault);

    const size_t kept = first_row > 0 ? t->field.key_count : 0;
    uint64_t *keys = vf_extend_bytes(device, &t->field.buffers.keys, kept * sizeof *keys,
                                     (kept + count + 1) * sizeof *keys);
    uint64_t *starts =
        VF_RESERVE(device, &t->now->field.buffers.starts, uint64_t, vf_words_with_halo(t));
    if (device->status != VF_OK)
        return;
    vf_copy(device, starts + first_row * t->row_words, a.starts,
            (size_t)words.bound * sizeof *starts);
    vf_transfer(device, keys + kept, a.keys, count * sizeof *keys);
    t->field.key_count = kept + count;
}

void vf_index_keys(vf_tracker *t, vf_label_args *a)
{
    vf_device *device = t->device;
    const int64_t words = (int64_t)a->sites.lattice.size[t->config.dim - 1] * a->layer_words;
    const vf_key_args counted = {
        .starts = t->now->field.buffers.starts.data,
        .first_key = VF_RESERVE(device, &t->field.buffers.first_key, uint32_t, words)};
    if (vf_is_split(t))
        vf_exchange_layer(t, a, counted.starts);
    vf_count_keys(device, &counted, vf_up_to(words));
    const size_t all = vf_scan_total(device, counted.first_key, vf_up_to(words));
    if (vf_is_split(t)) {
        const size_t own = t->field.key_count;
        const int64_t sent = words > 0 ? vf_read_end(device, counted.first_key, a->layer_words) : 0;
        uint64_t *keys = vf_extend_bytes(device, &t->field.buffers.keys, own * sizeof *keys,
                                         (all + 1) * sizeof *keys);
        const bool well = device->status == VF_OK;
        vf_pass_along(t, a, -1, keys, sent, well ? keys + own : NULL,
                      well ? (int64_t)(all - own) : 0, sizeof *keys);
    }
    a->first_key = counted.first_key;
    a->keys = t->field.buffers.keys.data;
}
