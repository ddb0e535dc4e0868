/* Hands a slab in any layout to the tracker as rows. */
#include "voroflip_strided.h"

#include "tracker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COPIED_BYTES = 1 << 20, TILE = 64, SITES_FOR_ONE_THREAD = 1 << 16 };

typedef vf_status (*row_taker)(vf_tracker *tracker, const vf_field *rows);

static bool has_whole_rows(const vf_strided *a)
{
    const int64_t bytes = (int64_t)vf_type_size(a->type);
    return (a->size[0] == 1 || a->stride[0] == bytes) &&
           (a->size[1] == 1 || (a->stride[1] >= a->size[0] * bytes && a->stride[1] % bytes == 0));
}

static vf_status check(const vf_tracker *t, const vf_strided *a)
{
    if (!t || t->of_points || !a)
        return vf_fail(VF_ERROR_INPUT, "an array is needed, and a tracker that has a size");
    if (t->layers == 0)
        return VF_OK;
    const bool flat = t->config.dim == 2;
    const int64_t slab[3] = {t->config.size[0], flat ? t->layers : t->config.size[1],
                             flat ? 1 : t->layers};
    const int64_t planes = flat && a->size[2] == 0 ? 1 : a->size[2];
    if (a->size[0] != slab[0] || a->size[1] != slab[1] || planes != slab[2])
        return vf_fail(VF_ERROR_INPUT,
                       "the array has %" PRId64 " x %" PRId64 " x %" PRId64 " sites, but the slab "
                       "of rank %d has %" PRId64 " x %" PRId64 " x %" PRId64,
                       a->size[0], a->size[1], planes, t->ranks.rank, slab[0], slab[1], slab[2]);
    if (vf_type_size(a->type) == 0 || !a->data)
        return vf_fail(VF_ERROR_INPUT, "the array has no data, or an unknown type");
    if (a->memory != VF_MEMORY_HOST && !has_whole_rows(a))
        return vf_fail(VF_ERROR_INPUT, "an array on a GPU must have x fastest, with no gaps");
    return VF_OK;
}

static inline void copy_tile(const vf_strided *a, const char *from, int64_t rows, int64_t start,
                             char *to, size_t bytes)
{
    const int64_t width = a->size[0], along = a->stride[0], across = a->stride[1];
    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = start, end = VF_MIN(start + TILE, width); x < end; x++)
            memcpy(to + (y * width + x) * bytes, from + y * across + x * along, bytes);
}

/* Goes by tiles, so that each line of the cache is fetched once even if y is fastest. */
static void copy_rows(const vf_strided *a, const char *from, int64_t rows, char *to, int threads)
{
    const size_t bytes = vf_type_size(a->type);
#pragma omp parallel for num_threads(threads) if (rows * a->size[0] > SITES_FOR_ONE_THREAD)
    for (int64_t start = 0; start < a->size[0]; start += TILE)
        if (bytes == sizeof(double))
            copy_tile(a, from, rows, start, to, sizeof(double));
        else if (bytes == sizeof(float))
            copy_tile(a, from, rows, start, to, sizeof(float));
        else if (bytes == sizeof(int16_t))
            copy_tile(a, from, rows, start, to, sizeof(int16_t));
        else
            copy_tile(a, from, rows, start, to, 1);
}

static vf_status give_planes(vf_tracker *t, const vf_strided *a, row_taker take)
{
    const int64_t height = a->size[1], bytes = (int64_t)vf_type_size(a->type);
    const bool in_place = has_whole_rows(a);
    const int64_t at_once = in_place ? height : VF_MAX(1, COPIED_BYTES / (a->size[0] * bytes));
    char *copy = in_place ? NULL : malloc(VF_MIN(at_once, height) * a->size[0] * bytes);
    if (!in_place && !copy)
        return vf_fail(VF_ERROR_MEMORY, "too little memory to copy rows of the array");
    vf_field rows = {.type = a->type,
                     .memory = a->memory,
                     .row_stride = in_place && height > 1 ? a->stride[1] / bytes : 0,
                     .first_row = t->first_layer * t->layer_rows};
    vf_status status = VF_OK;
    for (int64_t z = 0; z < VF_MAX(a->size[2], 1); z++)
        for (int64_t y = 0; y < height && status == VF_OK; y += at_once) {
            const char *from = (const char *)a->data + z * a->stride[2] + y * a->stride[1];
            rows.rows = VF_MIN(at_once, height - y);
            rows.data = in_place ? from : copy;
            if (!in_place)
                copy_rows(a, from, rows.rows, copy, t->context->host.threads);
            status = take(t, &rows);
            rows.first_row += rows.rows;
        }
    free(copy);
    return status;
}

static vf_status give(vf_tracker *t, const vf_strided *a, row_taker take)
{
    const vf_status status = check(t, a);
    return status != VF_OK || t->layers == 0 ? status : give_planes(t, a, take);
}

/* Keeps a failure for the next frame, which returns it on all ranks. */
static vf_status keep_for_frame(vf_tracker *t, vf_status status)
{
    if (status == VF_OK || !t)
        return status;
    vf_enter(t->context)->status = status;
    return vf_leave_for_frame(t);
}

vf_status vf_tracker_step_strided(vf_tracker *t, const vf_strided *field, vf_frame *frame)
{
    keep_for_frame(t, give(t, field, vf_tracker_put));
    return vf_tracker_step(t, NULL, frame);
}

vf_status vf_tracker_put_mask_strided(vf_tracker *t, const vf_strided *mask)
{
    return keep_for_frame(t, give(t, mask, vf_tracker_put_mask));
}

vf_status vf_tracker_sample_strided(vf_tracker *t, const char *name, const vf_strided *field)
{
    const vf_status status = give(t, field, vf_tracker_put_sample);
    if (t && status != VF_OK) {
        t->samples.rows = -1;
        t->samples.refusal = status;
        (void)snprintf(t->samples.reason, sizeof t->samples.reason, "%s", vf_error_message());
    }
    return vf_tracker_sample(t, name, NULL);
}
