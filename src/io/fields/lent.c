/* Reads an array that the host lends. */
#include "io/array_rows.h"
#include "io/fields/formats.h"
#include "io/host.h"

#include <string.h>

static vf_status read_rows(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const vf_array *array = source->state;
    const int64_t parts = vf_source_width(source) / array->shape[array->axes - 1];
    vf_array_read(array, first_row * parts, rows * parts, source->options.threads, values);
    return VF_OK;
}

static bool is_frame_without_points(const vf_array *array)
{
    return array->axes == 2 && array->shape[0] == 0 && array->shape[1] >= 2 && array->shape[1] <= 3;
}

vf_status vf_lent_open(vf_source *source)
{
    const vf_array *array = vf_lent_array(source->path);
    if (source->options.raw || source->options.text)
        return vf_fail(VF_ERROR_INPUT, "%s%s is for files, but this is an array in memory",
                       vf_option_prefix(source), source->options.raw ? "raw" : "text");
    source->format = "array";
    source->storage = "in memory";
    source->type = array->type;
    source->axes = array->axes;
    memcpy(source->shape, array->shape, sizeof source->shape);
    vf_source *stored = NULL;
    if (!is_frame_without_points(array))
        TRY(vf_source_check_shape(source));
    TRY(vf_source_refuse_name(source));
    TRY(vf_split_last_axis(source, &stored));
    vf_array *kept = vf_source_new_state(stored, sizeof *kept);
    if (!kept)
        return vf_out_of_memory();
    *kept = *array;
    stored->read = read_rows;
    return VF_OK;
}
