/* Takes the mean of another field over each droplet: by strands as the rows come, then by droplets.
 */
#include "rows.h"

#include <stdio.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* Whether or not this run has them, so that a column means the same in every run. */
static const char *const reserved[] = {
    "frame", "index", "track", "x",  "y",  "z",          "size",    "cut",  "xx",     "xy",
    "yy",    "xz",    "yz",    "zz", "id", "neighbours", "touches", "twin", "volume", "radius"};

static void add_rows(vf_tracker *t, const vf_field *field)
{
    vf_device *device = t->device;
    vf_samples *s = &t->samples;
    const int64_t rows = vf_check_rows(t, field, s->rows, "sample"), width = t->config.size[0];
    if (rows == 0)
        return;
    const int64_t strands = vf_sites_of(t, &t->past->field).strands.bound;
    vf_row_args a = {.stride = field->row_stride ? field->row_stride : width,
                     .type = field->type,
                     .sums = VF_RESERVE(device, &s->buffers.sums, vf_sum, strands)};
    if (s->rows == 0)
        vf_fill(device, a.sums, 0, (size_t)strands * sizeof *a.sums);
    const size_t size = vf_type_size(field->type), row_bytes = (size_t)a.stride * size;
    for (int64_t done = 0, count; device->status == VF_OK && done < rows; done += count) {
        count = VF_MIN(rows - done, vf_rows_at_once(t, field->memory, row_bytes));
        a.values = (const char *)field->data + (size_t)done * row_bytes;
        if (device->is_gpu && field->memory == VF_MEMORY_HOST)
            a.values = vf_upload(device, &s->buffers.staged, a.values,
                                 (size_t)((count - 1) * a.stride + width) * size);
        const vf_range passing = vf_choose_rows(t, s->rows + done, count, &a);
        vf_sum_strands(device, &a, passing);
    }
    s->rows += rows;
}

/* Fails as the earlier rows of this sample did, if they did. */
static vf_device *go_on(vf_tracker *t)
{
    vf_device *device = vf_enter(t->context);
    if (t->samples.rows < 0)
        VF_DEVICE_FAIL(device, t->samples.refusal, "%s", t->samples.reason);
    vf_require_sites(t, "samples");
    return device;
}

vf_status vf_tracker_put_sample(vf_tracker *t, const vf_field *rows)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "a sample needs a tracker");
    vf_device *device = go_on(t);
    if (!rows)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the rows of the sample are NULL");
    else if (device->status == VF_OK)
        add_rows(t, rows);
    vf_wait(device);
    const vf_status status = vf_leave(t->context);
    if (status != VF_OK) {
        t->samples.rows = -1;
        t->samples.refusal = status;
        (void)snprintf(t->samples.reason, sizeof t->samples.reason, "%s", vf_error_message());
    }
    return status;
}

static bool is_taken(const vf_samples *s, const char *name)
{
    bool taken = false;
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        taken |= strcmp(name, reserved[i]) == 0;
    for (int i = 0; i < s->count; i++)
        taken |= strcmp(name, s->names[i]) == 0;
    return taken;
}

/* Leaves the name in `agreed`, which starts as zeros. */
static void agree_on_name(vf_tracker *t, const char *name, char agreed[VF_SAMPLE_NAME_BYTES])
{
    vf_device *device = t->device;
    const size_t length = strlen(name);
    if (length >= VF_SAMPLE_NAME_BYTES || strspn(name, LETTERS) == 0 ||
        strspn(name, LETTERS "0123456789") < length)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "a sample cannot be named \"%.64s\": a name has 1 to %d letters, digits and "
                       "underscores, and does not begin with a digit",
                       name, VF_SAMPLE_NAME_BYTES - 1);
    else if (is_taken(&t->samples, name))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the name %s is taken by another column of the droplets", name);
    else if (t->samples.count == VF_MAX_SAMPLES)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "a frame has at most %d samples", VF_MAX_SAMPLES);
    else
        memcpy(agreed, name, length + 1);
    const char *all = vf_gather(&t->ranks, agreed, VF_SAMPLE_NAME_BYTES);
    for (int r = 1; all && r < t->ranks.size; r++)
        if (strcmp(all, all + (size_t)r * VF_SAMPLE_NAME_BYTES) != 0)
            VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "ranks 0 and %d name the sample differently", r);
}

/* Returns how many parts this rank gets. */
static int64_t send_parts_to_owners(vf_tracker *t, vf_mean_args *a)
{
    vf_device *device = t->device;
    vf_samples *s = &t->samples;
    const vf_range strands = vf_up_to(a->strands);
    a->places = VF_RESERVE(device, &s->buffers.places, uint32_t, a->strands);
    vf_mark_foreign_strands(device, a, strands);
    const int64_t count = vf_scan_total(device, a->places, strands);
    a->travelling = VF_RESERVE(device, &s->buffers.travelling, vf_sent_sum, count);
    vf_list_foreign_strands(device, a, strands);

    t->router.sorter = &s->buffers.sorter; /* the tracker's holds the order of the changes */
    vf_plan_by_key(&t->router, a->travelling, sizeof(vf_sent_sum), count, t->past->ends, &t->route);
    t->router.sorter = &t->sorter;
    a->travelling =
        vf_send(&t->router, &t->route, a->travelling, sizeof(vf_sent_sum), &s->buffers.travelling);
    return t->route.received;
}

static void take_means(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_samples *s = &t->samples;
    const vf_state *latest = t->past;
    const vf_sites sites = vf_sites_of(t, &latest->field);
    const int64_t own = latest->own.bound;
    vf_mean_args a = {.owners = sites.owners,
                      .sums = s->buffers.sums.data,
                      .strands = t->layers > 0 ? sites.strands.bound : 0,
                      .first = (uint32_t)latest->first,
                      .own = (uint32_t)own,
                      .totals = VF_RESERVE(device, &s->buffers.totals, vf_sum, own),
                      .sizes = latest->buffers.sizes.data,
                      .means = VF_RESERVE(device, &s->buffers.means[s->count], double, own)};
    const int64_t received = vf_is_split(t) ? send_parts_to_owners(t, &a) : 0;
    vf_fill(device, a.totals, 0, (size_t)own * sizeof *a.totals);
    vf_raise_totals(device, &a, vf_up_to(a.strands + received));
    vf_add_parts(device, &a, vf_up_to(a.strands + received));
    vf_take_means(device, &a, latest->own);
}

vf_status vf_tracker_sample(vf_tracker *t, const char *name, const vf_field *field)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "a sample needs a tracker");
    vf_device *device = go_on(t);
    vf_samples *s = &t->samples;
    char agreed[VF_SAMPLE_NAME_BYTES] = {0};
    agree_on_name(t, name ? name : "", agreed);
    if (device->status == VF_OK && field)
        add_rows(t, field);
    vf_require_all_rows(t, s->rows, "sample");
    s->rows = 0;
    if (vf_all_well(&t->ranks))
        take_means(t);
    vf_wait(device);
    if (vf_all_well(&t->ranks))
        memcpy(s->names[s->count++], agreed, sizeof agreed);
    return vf_leave(t->context);
}
