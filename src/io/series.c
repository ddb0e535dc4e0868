/* The frames of a field, in one file or many. */
#include "io/series.h"

#include "io/file_names.h"
#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int vf_settled_dim(const vf_source *source)
{
    if (source->axes != 3)
        return source->axes == 2 ? 2 : 3;
    return !source->dim && source->shape[0] == 1 ? 2 : source->dim;
}

const char *vf_series_size_text(const vf_series *series, char *text)
{
    char *end = text;
    for (int axis = 0; axis < series->dim; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? " x " : "", series->size[axis]);
    return text;
}

static vf_status choose_dim(vf_series *series, int asked)
{
    const vf_source *source = series->source;
    char shape[VF_SHAPE_TEXT_BYTES];
    vf_shape_text(source->shape, source->axes, shape);
    series->dim = asked ? asked : vf_settled_dim(source);
    if (!series->dim && series->file_count > 1)
        series->dim = 3; /* several inputs are frames */
    if (!series->dim)
        return vf_fail(VF_ERROR_INPUT,
                       "%s: an array of shape %s may be %" PRId64
                       " frames in 2D or one volume; give --dim 2 or --dim 3",
                       source->path, shape, source->shape[0]);
    const bool flat_volumes = source->axes == 4 && source->shape[1] == 1;
    if (source->axes < series->dim || (source->axes > series->dim + 1 && !flat_volumes))
        return vf_fail(VF_ERROR_INPUT, "%s: an array of shape %s is not a field in %dD",
                       source->path, shape, series->dim);
    return VF_OK;
}

static vf_status take_grid(vf_series *series, int ranks)
{
    const vf_source *source = series->source;
    double sites = 1;
    for (int axis = 0; axis < 3; axis++) {
        series->size[axis] = axis < series->dim ? source->shape[source->axes - 1 - axis] : 1;
        series->spacing[axis] = source->spacing[axis];
        series->origin[axis] = source->origin[axis];
        sites *= (double)series->size[axis];
    }
    /* A tiny HDF5 file can claim any shape. A rank needs a bit for each site of its slab. */
    char size[VF_SHAPE_TEXT_BYTES];
    if (sites / 8 / ranks > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
        return vf_fail(VF_ERROR_INPUT, "%s: a frame of %s sites is too large for the memory of %s",
                       source->path, vf_series_size_text(series, size),
                       ranks > 1 ? "these ranks" : "this machine");
    return VF_OK;
}

vf_status vf_series_count_frames(const vf_series *series, const vf_source *source, int64_t *frames)
{
    bool fits = true;
    for (int axis = 0; axis < series->dim; axis++)
        fits &= series->size[axis] ==
                (axis < source->axes ? source->shape[source->axes - 1 - axis] : 1);
    *frames = vf_source_rows(source) / (series->size[1] * series->size[2]);
    if (fits && (*frames == 1 || *frames == source->shape[0]))
        return VF_OK;
    char found[VF_SHAPE_TEXT_BYTES], wanted[VF_SHAPE_TEXT_BYTES];
    const int64_t shape[] = {series->size[2], series->size[1], series->size[0]};
    return vf_fail(VF_ERROR_INPUT, "%s has shape %s, but a frame of %s has shape %s", source->path,
                   vf_shape_text(source->shape, source->axes, found), series->paths[0],
                   vf_shape_text(shape + 3 - series->dim, series->dim, wanted));
}

static vf_status open_file(vf_series *series, int file, int64_t *frames)
{
    vf_source *source = series->source;
    if (file != series->file) {
        TRY(vf_source_open(series->paths[file], &series->options, &source));
        vf_source_close(series->source);
        series->source = source;
        series->file = file;
    }
    source->options.threads = series->options.threads;
    source->leading_time = source->axes > series->dim;
    for (int axis = 0; axis < series->dim; axis++)
        if (source->spacing[axis] != series->spacing[axis])
            return vf_fail(VF_ERROR_INPUT, "%s has spacing %.17g along %c, but %s has %.17g",
                           source->path, source->spacing[axis], 'x' + axis, series->paths[0],
                           series->spacing[axis]);
    return vf_series_count_frames(series, source, frames);
}

/* The file's own time for one of its frames, or NaN. */
static double stored_time(const vf_source *source, int64_t frame, int64_t frames)
{
    if (source->times && source->shape[0] == frames)
        return source->times[frame];
    return source->has_time && frames == 1 ? source->time : NAN;
}

/* Each rank checks some of the files. `found` gets their counts of frames and the bits of their
 * first times, and stays 0 for the others, so that a sum over the ranks completes it. */
static vf_status check_files(vf_series *series, const vf_exchange *exchange, int dim,
                             int64_t *found)
{
    TRY(vf_source_open(series->paths[0], &series->options, &series->source));
    TRY(choose_dim(series, dim));
    TRY(take_grid(series, exchange->size));
    int64_t first = 0, count = 0;
    vf_even_slab(series->file_count, exchange->rank, exchange->size, &first, &count);
    for (int64_t file = first; file < first + count; file++) {
        TRY(open_file(series, (int)file, &found[2 * file]));
        const double time = stored_time(series->source, 0, found[2 * file]);
        memcpy(&found[2 * file + 1], &time, sizeof time);
    }
    return VF_OK;
}

vf_time_origin vf_choose_time_origin(const char *const *paths, int file_count, int64_t frames,
                                     double *times)
{
    bool stored = true;
    /* A "timestep" that is alike in all files is the size of a step, not a time. */
    for (int file = 0; file < file_count; file++)
        stored &= !isnan(times[file]) && (file == 0 || times[file] != times[file - 1]);
    if (stored)
        return VF_TIME_STORED;
    const bool named = frames == file_count && vf_numbers_in_names(paths, file_count, times);
    return named ? VF_TIME_IN_NAME : VF_TIME_POSITION;
}

static vf_status lay_out_frames(vf_series *series, const int64_t *found)
{
    double *times = series->file_times;
    for (int64_t file = 0; file < series->file_count; file++) {
        series->first_frames[file + 1] = series->frames += found[2 * file];
        memcpy(&times[file], &found[2 * file + 1], sizeof *times);
    }
    if (series->frames > INT32_MAX)
        return vf_fail(VF_ERROR_INPUT, "%" PRId64 " frames are more than a run can hold",
                       series->frames);
    series->time_origin =
        vf_choose_time_origin(series->paths, series->file_count, series->frames, times);
    return VF_OK;
}

vf_status vf_series_open(const vf_exchange *exchange, const char *const *paths, int path_count,
                         const vf_source_options *options, int dim, vf_series *series)
{
    const size_t count = (size_t)path_count;
    *series = (vf_series){.paths = calloc(count, sizeof *paths),
                          .file_count = path_count,
                          .options = *options,
                          .first_frames = calloc(count + 1, sizeof *series->first_frames),
                          .file_times = calloc(count, sizeof *series->file_times)};
    int64_t *found = calloc(2 * count, sizeof *found);
    if (!series->paths || !series->first_frames || !series->file_times || !found) {
        free(found);
        return vf_agree(exchange, vf_out_of_memory());
    }
    memcpy(series->paths, paths, count * sizeof *paths);
    vf_sort_naturally(series->paths, path_count);
    vf_status status = vf_agree(exchange, check_files(series, exchange, dim, found));
    if (status == VF_OK)
        status = vf_sum_over_ranks(exchange, found, 2 * path_count, NULL);
    if (status == VF_OK)
        status = lay_out_frames(series, found);
    free(found);
    return status;
}

void vf_series_close(vf_series *series)
{
    vf_source_close(series->source);
    free(series->paths);
    free(series->first_frames);
    free(series->file_times);
}

vf_status vf_series_seek(vf_series *series, int64_t frame, double *time)
{
    int file = frame >= series->first_frames[series->file] ? series->file : 0;
    while (frame >= series->first_frames[file + 1])
        file++;
    int64_t frames = 0;
    TRY(open_file(series, file, &frames));
    if (frames != series->first_frames[file + 1] - series->first_frames[file])
        return vf_fail(VF_ERROR_INPUT, "%s has changed since the run began", series->paths[file]);
    const int64_t in_file = frame - series->first_frames[file];
    series->first_row = in_file * series->size[1] * series->size[2];
    if (series->time_origin == VF_TIME_STORED)
        *time = stored_time(series->source, in_file, frames);
    else
        *time = series->time_origin == VF_TIME_IN_NAME ? series->file_times[file] : (double)frame;
    return VF_OK;
}

vf_status vf_series_read(vf_series *series, int64_t first_row, int64_t rows, void *values)
{
    return vf_source_read(series->source, series->first_row + first_row, rows, values);
}
