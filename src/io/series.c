/* The frames of a field, in one file or many. */
#include "io/series.h"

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
    if (!series->dim && series->files.count > 1)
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

static vf_status take_axis(vf_series *series, int axis)
{
    const vf_source *source = series->source;
    const vf_series_view *view = &series->view;
    const int64_t whole = axis < series->dim ? source->shape[source->axes - 1 - axis] : 1;
    const int64_t low = view->crop_low[axis];
    const int64_t high = view->crop_high[axis] ? view->crop_high[axis] : whole;
    if (low >= high || high > whole)
        return vf_fail(VF_ERROR_INPUT,
                       "%s has %" PRId64 " sites along %c, so --crop must lie within 0:%" PRId64
                       " there; its ranges are in the order x, y, z",
                       source->path, whole, 'x' + axis, whole);
    series->whole[axis] = whole;
    series->corner[axis] = low;
    series->size[axis] = high - low;
    series->spacing[axis] = view->spacing[axis] > 0 ? view->spacing[axis] : source->spacing[axis];
    series->origin[axis] = source->origin[axis] + (double)low * series->spacing[axis];
    return VF_OK;
}

static vf_status take_grid(vf_series *series, int ranks)
{
    TRY(choose_dim(series, series->view.dim));
    double sites = 1;
    for (int axis = 0; axis < 3; axis++) {
        TRY(take_axis(series, axis));
        sites *= (double)series->size[axis];
    }
    /* A tiny HDF5 file can claim any shape. A rank needs a bit for each site of its slab. */
    char size[VF_SHAPE_TEXT_BYTES];
    if (sites / 8 / ranks > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
        return vf_fail(VF_ERROR_INPUT,
                       "%s: a frame of %s sites is too large for the memory of %s; at one bit a "
                       "site it needs %.3g GB",
                       series->source->path, vf_series_size_text(series, size),
                       ranks > 1 ? "these ranks" : "this machine", sites / 8e9);
    return VF_OK;
}

/* One axis before those of a frame is time, unless there is a file for each frame. */
static void share_grid(vf_series *series, const vf_series *like)
{
    series->dim = like->dim;
    memcpy(series->size, like->size, sizeof series->size);
    memcpy(series->whole, like->whole, sizeof series->whole);
    memcpy(series->corner, like->corner, sizeof series->corner);
    const vf_source *source = series->source;
    const int leading = source->axes - like->dim;
    const bool file_a_frame = series->files.count >= like->files.frames && !source->times;
    if (series->view.vectors && leading > !file_a_frame &&
        source->shape[leading - 1] <= VF_MAX_COMPONENTS)
        series->components = (int)source->shape[leading - 1];
}

bool vf_series_fits(const vf_series *series, const vf_source *source)
{
    bool fits = true;
    for (int axis = 0; axis < series->dim; axis++)
        fits &= series->whole[axis] ==
                (axis < source->axes ? source->shape[source->axes - 1 - axis] : 1);
    return fits;
}

static vf_status count_frames(const vf_series *series, int64_t *frames)
{
    const vf_source *source = series->source;
    const int64_t rows = series->whole[1] * series->whole[2] * series->components;
    *frames = vf_source_rows(source) / rows;
    if (vf_series_fits(series, source) && *frames * rows == vf_source_rows(source) &&
        (*frames == 1 || *frames == source->shape[0]))
        return VF_OK;
    char found[VF_SHAPE_TEXT_BYTES], wanted[VF_SHAPE_TEXT_BYTES];
    const int64_t shape[] = {series->whole[2], series->whole[1], series->whole[0]};
    const vf_series *model = series->view.like ? series->view.like : series;
    return vf_fail(VF_ERROR_INPUT, "%s has shape %s, but a frame of %s has shape %s", source->path,
                   vf_shape_text(source->shape, source->axes, found), model->files.paths[0],
                   vf_shape_text(shape + 3 - series->dim, series->dim, wanted));
}

static vf_status check_spacing(const vf_series *series)
{
    const vf_source *source = series->source;
    const bool own_spacing = !series->view.like && series->view.spacing[0] == 0;
    for (int axis = 0; own_spacing && axis < series->dim; axis++)
        if (source->spacing[axis] != series->spacing[axis])
            return vf_fail(VF_ERROR_INPUT, "%s has spacing %.17g along %c, but %s has %.17g",
                           source->path, source->spacing[axis], 'x' + axis, series->files.paths[0],
                           series->spacing[axis]);
    return VF_OK;
}

static void close_file(vf_series *series)
{
    vf_source_close(series->source);
    series->source = NULL;
}

static vf_status open_file(vf_series *series, const char *path, int64_t *frames)
{
    vf_source *source = series->source;
    if (!source || source->path != path) {
        close_file(series);
        TRY(vf_source_open(path, &series->options, &source));
        series->source = source;
    }
    source->options.threads = series->options.threads;
    source->leading_time = source->axes > series->dim;
    TRY(check_spacing(series));
    return count_frames(series, frames);
}

/* The file's own time for one of its frames, or NaN. */
static double stored_time(const vf_source *source, int64_t frame, int64_t frames)
{
    if (source->times && source->shape[0] == frames)
        return source->times[frame];
    return source->has_time && frames == 1 ? source->time : NAN;
}

static vf_status survey_file(void *reader, const char *path, vf_file_facts *facts)
{
    vf_series *series = reader;
    TRY(open_file(series, path, &facts->frames));
    facts->first_time = stored_time(series->source, 0, facts->frames);
    return VF_OK;
}

static vf_status open_first(vf_series *series, const char *const *paths, int count, int ranks)
{
    TRY(vf_file_list_open(paths, count, &series->files));
    TRY(vf_source_open(series->files.paths[0], &series->options, &series->source));
    if (!series->view.like)
        return take_grid(series, ranks);
    share_grid(series, series->view.like);
    return VF_OK;
}

vf_status vf_series_open(const vf_exchange *exchange, const char *const *paths, int path_count,
                         const vf_source_options *options, const vf_series_view *view,
                         vf_series *series)
{
    *series = (vf_series){.components = 1, .options = *options, .view = *view};
    TRY(vf_agree(exchange, open_first(series, paths, path_count, exchange->size)));
    TRY(vf_file_list_survey(&series->files, exchange, survey_file, series,
                            view->like ? VF_TIME_POSITION : view->time_origin));
    /* Each rank has surveyed other files, but all must draw the same conclusions from `source`. */
    return vf_agree(exchange, open_file(series, series->files.paths[0], &(int64_t){0}));
}

void vf_series_close(vf_series *series)
{
    close_file(series);
    vf_file_list_close(&series->files);
    free(series->wide_rows);
    vf_read_ahead_stop(&series->ahead);
}

vf_status vf_series_extend(vf_series *series, const char *path)
{
    const vf_status status = vf_file_list_add(&series->files, path);
    if (status != VF_OK)
        close_file(series);
    return status;
}

void vf_series_retract(vf_series *series)
{
    close_file(series);
    vf_file_list_drop_last(&series->files);
}

vf_status vf_series_seek(vf_series *series, int64_t frame, double *time)
{
    const vf_file_place place = vf_file_list_find(&series->files, frame);
    int64_t frames = 0;
    TRY(open_file(series, place.path, &frames));
    if (frames != place.frames)
        return vf_fail(VF_ERROR_INPUT, "%s has changed since the run began", place.path);
    series->first_row = (place.frame * series->components + series->view.component) *
                        series->whole[1] * series->whole[2];
    if (time)
        *time = vf_file_list_time(&series->files, frame,
                                  stored_time(series->source, place.frame, frames));
    return VF_OK;
}
