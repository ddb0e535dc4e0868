/* Runs the stages of a frame only as far as its labels need. */
#include "tracker.h"
#include "voroflip_label.h"

static vf_status find_droplets(vf_tracker *t)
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
        status = find_droplets(t);
    if (status == VF_OK)
        status = vf_tracker_labels(t, 0, t->layers * t->layer_rows, labels, memory);
    *droplets = status == VF_OK ? t->past->total : 0;
    vf_tracker_destroy(t);
    return status;
}
