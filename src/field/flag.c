/* Takes a field in, row by row, and keeps one bit of each site. */
#include "gpu.h"
#include "tracker.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

static int64_t slab_rows(const vf_tracker *t)
{
    return t->layers * t->layer_rows;
}

int64_t vf_check_rows(vf_tracker *t, const vf_field *field, int64_t taken, const char *what)
{
    vf_device *device = t->device;
    const int64_t next = t->first_layer * t->layer_rows + taken;
    const int64_t left = slab_rows(t) - taken, count = field->rows ? field->rows : slab_rows(t);
    const size_t size = vf_type_size(field->type);
    if (size == 0)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the %s has the unknown type %d", what,
                       (int)field->type);
    else if ((uintptr_t)field->data % size != 0)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the %s is not aligned to its %zu-byte values", what,
                       size);
    else if (field->row_stride != 0 && field->row_stride < t->config.size[0])
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the %s's row stride, %" PRId64 ", is less than its width, %" PRId64, what,
                       field->row_stride, t->config.size[0]);
    else if (count < 0 || count > left || (field->rows && field->first_row != next))
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "%" PRId64 " rows of the %s were given from row %" PRId64 ", but this rank "
                       "expects at most %" PRId64 " from row %" PRId64,
                       count, what, field->rows ? field->first_row : next - taken, left, next);
    else if (count > 0)
        vf_accept_input(t->context, field->data, field->memory);
    return device->status == VF_OK ? count : 0;
}

typedef struct {
    vf_row_reader *read;
    void *state;
    int64_t rows; /* that a thread reads at a time */
    size_t bytes; /* of each thread's buffer */
    int threads;
} row_source;

/* The job's values are the threads' buffers. Messages belong to threads, so one is carried over. */
static void flag_as_read(vf_tracker *t, const vf_flag_job *job, int64_t first_row,
                         const row_source *source)
{
    vf_status failure = VF_OK;
    char message[sizeof t->put_message];
#pragma omp parallel for schedule(dynamic) num_threads(source->threads)
    for (int64_t done = 0; done < job->rows; done += source->rows) {
        if (__atomic_load_n(&failure, __ATOMIC_RELAXED) != VF_OK)
            continue;
        vf_flag_job piece = *job;
        piece.values = (char *)t->field.pulled.data + (size_t)omp_get_thread_num() * source->bytes;
        piece.rows = VF_MIN(source->rows, job->rows - done);
        piece.flags += done * t->row_words;
        const vf_status status =
            source->read(source->state, first_row + done, piece.rows, (void *)piece.values);
        if (status == VF_OK)
            vf_cpu_flag(&(vf_device){.threads = 1}, &piece);
        else if (__atomic_exchange_n(&failure, status, __ATOMIC_RELAXED) == VF_OK)
            (void)snprintf(message, sizeof message, "%s", vf_error_message());
    }
    if (failure != VF_OK)
        VF_DEVICE_FAIL(t->device, failure, "%s", message);
}

/* `source` is NULL if the field holds its values. */
static void put_rows(vf_tracker *t, const vf_field *field, bool is_mask, const row_source *source)
{
    vf_device *device = t->device;
    int64_t *taken = is_mask ? &t->field.mask.rows : &t->field.rows;
    vf_buffer *buffer = is_mask ? &t->field.mask.bits : &t->now->field.buffers.flags;
    const int64_t count = vf_check_rows(t, field, *taken, is_mask ? "mask" : "field");
    const size_t row_bytes = (size_t)t->row_words * sizeof(uint64_t);
    const size_t slab_bytes = (size_t)vf_words_with_halo(t) * sizeof(uint64_t);
    uint64_t *bits = count > 0 ? vf_reserve_bytes(device, buffer, slab_bytes) : NULL;

    /* Values on the host are flagged there, and only their bits cross to a GPU. */
    const bool on_host = field->memory == VF_MEMORY_HOST, crossing = on_host && device->is_gpu;
    if (bits && crossing && !t->field.pinned_bits)
        t->field.pinned_bits = device->gpu->pin(device, slab_bytes);
    if (!bits || device->status != VF_OK)
        return;
    if (crossing && is_mask)
        vf_wait(device); /* rows of the field may still be on their way out of pinned_bits */
    if (*taken == 0) {
        t->field.host_nans = is_mask ? t->field.host_nans : 0;
        vf_fill(device, is_mask ? &t->past->counts->nans : &t->now->counts->nans, 0,
                sizeof(uint64_t));
    }
    uint64_t mask_nans = 0;
    uint64_t *nans[2][2] = {{&t->now->counts->nans, &t->field.host_nans},
                            {&t->past->counts->nans, &mask_nans}};
    const int64_t at = *taken * t->row_words;
    vf_flag_job job = {.values = field->data,
                       .type = field->type,
                       .width = t->config.size[0],
                       .stride = field->row_stride ? field->row_stride : t->config.size[0],
                       .rows = count,
                       .below = !is_mask && t->config.below,
                       .flags = (crossing ? t->field.pinned_bits : bits) + at,
                       .nans = nans[is_mask][on_host]};
    vf_device *flagger = on_host ? &t->context->host : device;
    if (!vf_set_limit(&job, is_mask || t->config.labelled ? 0 : t->config.threshold))
        vf_fill(flagger, job.flags, 0, (size_t)count * row_bytes);
    else if (source)
        flag_as_read(t, &job, field->first_row, source);
    else
        flagger->backend->flag(flagger, &job);
    if (crossing)
        vf_copy(device, bits + at, job.flags, (size_t)count * row_bytes);
    if (t->config.labelled && !is_mask)
        vf_take_keys(t, crossing ? flagger : device, &job, *taken);
    *taken += count;
}

void vf_put_rows(vf_tracker *t, const vf_field *field, bool is_mask)
{
    put_rows(t, field, is_mask, NULL);
}

vf_status vf_leave_for_frame(vf_tracker *t)
{
    const vf_status status = vf_leave(t->context);
    if (status != VF_OK && t->put_status == VF_OK && !t->of_points) {
        t->put_status = status;
        (void)snprintf(t->put_message, sizeof t->put_message, "%s", vf_error_message());
    }
    return status;
}

static vf_status put(vf_tracker *t, const vf_field *field, bool is_mask)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "rows need a tracker");
    vf_device *device = vf_enter(t->context);
    if (t->of_points || !field)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "rows need a field, and a tracker that has a size");
    else if (is_mask && t->frames > 0)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the mask must be given before the first frame");
    else
        vf_put_rows(t, field, is_mask);
    if (is_mask || (field && field->memory != VF_MEMORY_HOST))
        vf_wait(device);
    return vf_leave_for_frame(t);
}

vf_status vf_tracker_put(vf_tracker *tracker, const vf_field *rows)
{
    return put(tracker, rows, false);
}

vf_status vf_tracker_put_mask(vf_tracker *tracker, const vf_field *mask)
{
    return put(tracker, mask, true);
}

static void pull_rows(vf_tracker *t, vf_type type, row_source *source)
{
    enum { PULLED_BYTES = 256 << 10, CACHE_LINE = 64 };
    vf_device *host = &t->context->host;
    const int64_t row_bytes = t->config.size[0] * (int64_t)vf_type_size(type);
    vf_field rest = {.type = type,
                     .first_row = t->first_layer * t->layer_rows + t->field.rows,
                     .rows = slab_rows(t) - t->field.rows};
    if (rest.rows == 0)
        return;
    source->rows = VF_MIN(VF_MAX(PULLED_BYTES / row_bytes, 1), rest.rows);
    source->bytes = (size_t)((source->rows * row_bytes - 1) / CACHE_LINE + 1) * CACHE_LINE;
    source->threads = (int)VF_MIN(host->threads, (rest.rows - 1) / source->rows + 1);
    rest.data = vf_reserve_bytes(host, &t->field.pulled, (size_t)source->threads * source->bytes);
    if (host->status == VF_OK)
        put_rows(t, &rest, false, source);
}

vf_status vf_tracker_pull(vf_tracker *t, vf_type type, vf_row_reader *read, void *state)
{
    if (!t)
        return vf_fail(VF_ERROR_INPUT, "rows need a tracker");
    vf_device *device = vf_enter(t->context);
    if (t->of_points || t->config.labelled || !read || vf_type_size(type) == 0)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "pulling rows needs a reader, a known type, and a field without labels");
    else
        pull_rows(t, type, &(row_source){.read = read, .state = state});
    return vf_leave_for_frame(t);
}

void vf_require_all_rows(vf_tracker *t, int64_t taken, const char *what)
{
    if (taken != slab_rows(t))
        VF_DEVICE_FAIL(t->device, VF_ERROR_INPUT,
                       "rank %d was given %" PRId64 " of its %" PRId64 " rows of the %s",
                       t->ranks.rank, taken, slab_rows(t), what);
}

void vf_close_rows(vf_tracker *t)
{
    vf_require_all_rows(t, t->field.rows, "field");
    if (t->frames > 0)
        return;
    const bool mine = t->field.mask.rows > 0, *all = vf_gather(&t->ranks, &mine, sizeof mine);
    t->has_mask = false;
    for (int r = 0; all && r < t->ranks.size; r++)
        t->has_mask |= all[r];
    if (t->has_mask)
        vf_require_all_rows(t, t->field.mask.rows, "mask");
}

void vf_reset_rows(vf_tracker *t)
{
    t->field.rows = 0;
}

void vf_free_field(vf_tracker *t)
{
    vf_device *device = t->device;
    vf_release(device, &t->field.mask.bits);
    vf_release_all(device, &t->field.buffers, sizeof t->field.buffers);
    vf_release_all(device, &t->field.parts.buffers, sizeof t->field.parts.buffers);
    vf_release_all(&t->context->host, &t->field.host_chunk, sizeof t->field.host_chunk);
    vf_release(&t->context->host, &t->field.pulled);
    for (vf_state *state = t->states; state < t->states + 2; state++)
        vf_release_all(device, &state->field.buffers, sizeof state->field.buffers);
    if (device->is_gpu)
        device->gpu->unpin(t->field.pinned_bits);
}
