/* Serves frames that are stored one by one. Only the current one is open. */
#include "io/fields/frames.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    vf_frame_list list;
    vf_frame_opener *open;
    int64_t current; /* the one in `source->inner` */
} frame_reader;

vf_status vf_add_frame(vf_frame_list *list, const char *name, double time)
{
    vf_stored_frame *frames = vf_grow_list(list->frames, list->count, sizeof *frames);
    if (!frames)
        return vf_out_of_memory();
    list->frames = frames;
    frames[list->count] = (vf_stored_frame){strdup(name), time};
    return frames[list->count++].name ? VF_OK : vf_out_of_memory();
}

void vf_frame_list_release(vf_frame_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->frames[i].name);
    free(list->frames);
    if (list->close)
        list->close(list->handle);
    *list = (vf_frame_list){0};
}

static void release_frames(void *state)
{
    vf_frame_list_release(&((frame_reader *)state)->list);
}

const vf_frame_list *vf_frames_of(const vf_source *all)
{
    return &((const frame_reader *)all->state)->list;
}

/* How many axes a frame has, short of a first one of length 1. */
static int frame_axes(const vf_source *one)
{
    return one->axes - (one->axes > 2 && one->shape[0] == 1);
}

static bool is_like(const vf_source *all, const vf_source *one)
{
    const int axes = frame_axes(one);
    bool alike = one->type == all->type && axes == all->dim;
    for (int axis = 0; alike && axis < axes; axis++)
        alike = one->shape[one->axes - 1 - axis] == all->shape[axes - axis] &&
                one->spacing[axis] == all->spacing[axis];
    return alike;
}

static vf_status turn_to(vf_source *source, int64_t frame)
{
    frame_reader *reader = source->state;
    if (frame == reader->current)
        return VF_OK;
    const vf_stored_frame *frames = reader->list.frames;
    vf_source_close(source->inner);
    source->inner = NULL;
    reader->current = -1;
    TRY(reader->open(source, &frames[frame], &source->inner));
    if (source->dim && !is_like(source, source->inner))
        return vf_fail(VF_ERROR_INPUT, "%s differs from %s in shape, type or spacing",
                       frames[frame].name, frames[0].name);
    reader->current = frame;
    return VF_OK;
}

static vf_status read_frames(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const int64_t each = vf_source_rows(source) / source->shape[0];
    for (int64_t done = 0, count = 0; done < rows; done += count) {
        const int64_t row = (first_row + done) % each;
        count = vf_least(rows - done, each - row);
        TRY(turn_to(source, (first_row + done) / each));
        TRY(vf_read_part(source, source->inner, row, count,
                         (char *)values + done * vf_source_row_bytes(source)));
    }
    return VF_OK;
}

static int by_time(const void *left, const void *right)
{
    const double a = ((const vf_stored_frame *)left)->time,
                 b = ((const vf_stored_frame *)right)->time;
    return (a > b) - (a < b);
}

static vf_status take_times(vf_source *source, vf_frame_list *list)
{
    if (list->count == 0)
        return vf_fail(VF_ERROR_INPUT, "there is no frame");
    qsort(list->frames, (size_t)list->count, sizeof *list->frames, by_time);
    source->times = malloc((size_t)list->count * sizeof *source->times);
    if (!source->times)
        return vf_out_of_memory();
    for (int64_t i = 0; i < list->count; i++) {
        source->times[i] = list->frames[i].time;
        if (i > 0 && source->times[i] == source->times[i - 1])
            return vf_fail(VF_ERROR_INPUT, "%s and %s have the same time, %g; give one series",
                           list->frames[i - 1].name, list->frames[i].name, source->times[i]);
    }
    return VF_OK;
}

static void take_choice(vf_source *source, const vf_source *one)
{
    memcpy(source->array, one->array, sizeof one->array);
    memcpy(source->arrays, one->arrays, sizeof one->arrays);
    memcpy(source->others, one->others, sizeof one->others);
    source->candidates = one->candidates;
    source->needs_choice = one->needs_choice;
}

static vf_status describe(vf_source *source, const vf_source *one, int64_t count)
{
    const int axes = frame_axes(one);
    if (axes > 3)
        return vf_fail(VF_ERROR_INPUT, "a frame has 2 or 3 axes, but '%s' has %d", one->array,
                       axes);
    source->is_image = true;
    source->storage = one->storage;
    source->note = one->note;
    source->channels = one->channels;
    source->channel = one->channel;
    source->type = one->type;
    source->dim = axes;
    source->axes = 1 + axes;
    source->shape[0] = count;
    memcpy(source->shape + 1, one->shape + one->axes - axes, (size_t)axes * sizeof *one->shape);
    memcpy(source->spacing, one->spacing, sizeof one->spacing);
    memcpy(source->origin, one->origin, sizeof one->origin);
    return vf_source_check_shape(source);
}

vf_status vf_use_frames(vf_source *source, vf_frame_list *list, vf_frame_opener *open)
{
    frame_reader *reader = vf_source_new_state(source, sizeof *reader);
    if (!reader)
        return vf_out_of_memory();
    *reader = (frame_reader){*list, open, -1};
    *list = (vf_frame_list){0};
    source->release = release_frames;
    source->read = read_frames;
    source->dim = 0;
    TRY(take_times(source, &reader->list));
    const vf_status status = turn_to(source, 0);
    if (!source->inner)
        return status;
    take_choice(source, source->inner);
    TRY(status);
    return describe(source, source->inner, reader->list.count);
}
