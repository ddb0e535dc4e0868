/* Runs the stages of a frame only as far as its labels need. */
#include "plain_labels.h"
#include "rows.h"
#include "voroflip_label.h"

static vf_status label_as_tracked(vf_tracker *t, int32_t *labels, vf_memory memory)
{
    vf_device *device = vf_enter(t->context);
    vf_close_rows(t);
    if (device->status == VF_OK) {
        vf_clear_counts(t);
        vf_find_droplets(t);
        vf_number_droplets(t);
        vf_name_strands(t);
        vf_wait(device);
    }
    vf_state *finished = t->now;
    t->now = t->past;
    t->past = finished;
    t->has_results = device->status == VF_OK;
    const vf_status status = vf_leave(t->context);
    return status == VF_OK ? vf_tracker_labels(t, 0, t->layers * t->layer_rows, labels, memory)
                           : status;
}

/* Whether nothing depends on a cluster's size or shape, and its runs can be numbered. */
static bool is_plain(const vf_tracker *t, const int32_t *labels)
{
    const vf_tracker_config *c = &t->config;
    return !c->periodic[0] && !c->periodic[1] && !c->periodic[2] && !c->labelled &&
           c->separate == 0 && c->min_size == 1 && c->max_size == INT64_MAX &&
           vf_words_with_halo(t) < INT32_MAX / 32 && (uintptr_t)labels % sizeof *labels == 0;
}

static void paint_plainly(vf_tracker *t, vf_plain_label_args *a, int32_t *labels, vf_memory memory)
{
    vf_device *device = t->device;
    const bool staged = device->is_gpu && memory == VF_MEMORY_HOST;
    const int64_t width = t->config.size[0], rows = t->layers * t->layer_rows;
    const size_t row_bytes = (size_t)width * sizeof *labels;
    for (int64_t done = 0, count; device->status == VF_OK && done < rows; done += count) {
        count = VF_MIN(rows - done, vf_rows_at_once(t, memory, row_bytes));
        const size_t bytes = (size_t)count * row_bytes;
        int32_t *to = labels + done * width;
        a->labels = staged ? vf_reserve_bytes(device, &t->samples.buffers.staged, bytes) : to;
        a->first_word = (uint32_t)(done * t->row_words);
        vf_paint_plain_runs(device, a, vf_up_to(count * t->row_words));
        if (staged)
            vf_bring_to_host(t->context, to, a->labels, bytes);
    }
}

static vf_status label_plainly(vf_tracker *t, int32_t *labels, vf_memory memory)
{
    vf_device *device = vf_enter(t->context);
    vf_close_rows(t);
    vf_accept_input(t->context, labels, memory);
    vf_place_field(t);
    const vf_label_args slab = vf_describe_slab(t, false);
    const vf_range words = vf_up_to(slab.sites.own_words);
    vf_apply_mask(device, &slab, vf_up_to(t->has_mask ? words.bound : 0));

    vf_plain_label_args a = {.lattice = slab.sites.lattice};
    a.first_run = VF_RESERVE(device, &t->now->field.buffers.first_strand, uint32_t, words.bound);
    vf_count_plain_runs(device, &a, words);
    const vf_range runs = vf_up_to(vf_scan_total(device, a.first_run, words));
    a.parents = VF_RESERVE(device, &t->field.buffers.parents, uint32_t, runs.bound);
    a.roots_before = VF_RESERVE(device, &t->field.buffers.cluster_at_root, uint32_t, runs.bound);
    vf_plant_plain_runs(device, &a, runs);
    vf_stack_plain_runs(device, &a, words);
    vf_join_plain_runs(device, &a, words);
    vf_mark_roots(device, &(vf_label_args){.parents = a.parents, .cluster_at_root = a.roots_before},
                  runs);
    t->past->total = vf_scan_total(device, a.roots_before, runs);
    paint_plainly(t, &a, labels, memory);
    vf_wait(device);
    return vf_leave(t->context);
}

vf_status vf_label(vf_context *context, const vf_tracker_config *config, const vf_field *field,
                   const vf_field *mask, int32_t *labels, vf_memory memory, int64_t *droplets)
{
    if (!context || !droplets)
        return vf_fail(VF_ERROR_INPUT, "labelling needs a context and a place for the count");
    vf_tracker *t = NULL;
    vf_status status = vf_tracker_open(context, vf_exchange_alone(), config, &t);
    if (status == VF_OK && mask)
        status = vf_tracker_put_mask(t, mask);
    if (status == VF_OK)
        status = vf_tracker_put(t, field);
    if (status == VF_OK)
        status = (is_plain(t, labels) ? label_plainly : label_as_tracked)(t, labels, memory);
    *droplets = status == VF_OK ? t->past->total : 0;
    vf_tracker_destroy(t);
    return status;
}
