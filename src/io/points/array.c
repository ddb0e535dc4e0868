/* Points as the rows of an array, with an optional leading axis of time. */
#include "io/points/file.h"

#include "io/try.h"
#include "io/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS_AT_ONCE = 1 << 16 };

bool vf_has_point_shape(const vf_source *array)
{
    return array->axes <= 3 && (vf_source_width(array) == 2 || vf_source_width(array) == 3);
}

static int64_t points_in_frame(const vf_source *array)
{
    return array->shape[array->axes - 2];
}

static vf_point_header header(const vf_point_file *file, int64_t frame)
{
    const vf_source *array = file->state;
    const double only_time = array->has_time && file->frames == 1 ? array->time : NAN;
    return (vf_point_header){.time = array->times ? array->times[frame] : only_time,
                             .count = points_in_frame(array)};
}

static vf_status read_through(vf_source *array, int64_t first, const vf_point_share *share,
                              void *stored)
{
    const int64_t width = vf_source_width(array);
    for (int64_t done = 0; done < share->count; done += ROWS_AT_ONCE) {
        const int64_t rows = vf_least(ROWS_AT_ONCE, share->count - done);
        double *points = share->coordinates + done * share->dim;
        TRY(vf_source_read(array, first + done, rows, stored));
        if (width == share->dim)
            vf_widen(array->type, stored, 0, rows * width, points);
        else
            for (int64_t row = 0; row < rows; row++)
                vf_widen(array->type, stored, row * width, share->dim, points + row * share->dim);
    }
    return VF_OK;
}

static vf_status read_share(vf_point_file *file, int64_t frame, const vf_point_share *share)
{
    vf_source *array = file->state;
    array->options.threads = share->threads;
    void *stored = malloc((size_t)(ROWS_AT_ONCE * vf_source_row_bytes(array)));
    if (!stored)
        return vf_out_of_memory();
    const vf_status status =
        read_through(array, frame * points_in_frame(array) + share->first, share, stored);
    free(stored);
    return status;
}

static void close_file(vf_point_file *file)
{
    vf_source_close(file->state);
}

vf_status vf_open_point_array(const char *path, const vf_source_options *options,
                              vf_point_file *file)
{
    vf_source *array = NULL;
    TRY(vf_source_open(path, options, &array));
    *file = (vf_point_file){.format = array->format,
                            .dim = (int)vf_source_width(array),
                            .frames = array->axes == 3 ? array->shape[0] : 1,
                            .points = vf_source_rows(array),
                            .state = array,
                            .header = header,
                            .read = read_share,
                            .close = close_file};
    array->leading_time = array->axes == 3;
    char shape[VF_SHAPE_TEXT_BYTES];
    vf_shape_text(array->shape, array->axes, shape);
    if (!vf_has_point_shape(array))
        return vf_fail(VF_ERROR_INPUT,
                       "%s has shape %s, but points have (N, 2), (N, 3), (T, N, 2) or (T, N, 3)",
                       path, shape);
    (void)snprintf(file->layout, sizeof file->layout, "%s of shape %s, a point in each row",
                   vf_type_name(array->type), shape);
    return VF_OK;
}
