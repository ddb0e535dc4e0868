/* The frames of points in a list of files. */
#include "io/points/source.h"

#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void close_file(vf_point_source *source)
{
    if (source->file.close)
        source->file.close(&source->file);
    source->file = (vf_point_file){0};
    source->path = NULL;
}

static vf_status check_like_first(const vf_point_source *source, const char *path)
{
    const vf_point_file *file = &source->file;
    if (file->dim < source->dim)
        return vf_fail(VF_ERROR_INPUT, "%s has no z, but the points are 3D%s", path,
                       source->options.dim ? " by --dim" : "; --dim 2 drops z");
    if (file->dim > source->dim && !source->options.dim)
        return vf_fail(VF_ERROR_INPUT, "%s has a z, unlike %s; --dim 2 drops it", path,
                       source->files.paths[0]);
    if (file->has_ids != source->has_ids)
        return vf_fail(VF_ERROR_INPUT, "%s has %sids, unlike %s", path, file->has_ids ? "" : "no ",
                       source->files.paths[0]);
    if (source->options.with_radii && !file->has_radii)
        return vf_fail(VF_ERROR_INPUT,
                       "--neighbours laguerre needs a column named radius or diameter, and %s has "
                       "none; delaunay would work",
                       path);
    return VF_OK;
}

static vf_status open_file(vf_point_source *source, const char *path)
{
    if (path == source->path)
        return VF_OK;
    close_file(source);
    const vf_point_options *options = &source->options;
    if (vf_is_array_file(path))
        TRY(vf_open_point_array(path, &options->arrays, &source->file));
    else
        TRY(vf_open_point_text(path, options->columns, &source->file));
    if (options->columns && strcmp(source->file.format, VF_TABLE_FORMAT) != 0)
        return vf_fail(VF_ERROR_INPUT, "--columns is for tables, and %s is none", path);
    if (!source->dim) {
        source->dim = options->dim ? options->dim : source->file.dim;
        source->has_ids = source->file.has_ids;
    }
    TRY(check_like_first(source, path));
    source->path = path;
    return VF_OK;
}

static vf_status survey_file(void *reader, const char *path, vf_file_facts *facts)
{
    vf_point_source *source = reader;
    TRY(open_file(source, path));
    source->points += source->file.points;
    *facts = (vf_file_facts){source->file.frames, source->file.header(&source->file, 0).time};
    return VF_OK;
}

static vf_status open_first(vf_point_source *source, const char *const *paths, int count)
{
    TRY(vf_file_list_open(paths, count, &source->files));
    return open_file(source, source->files.paths[0]);
}

vf_status vf_point_source_open(const vf_exchange *exchange, const char *const *paths,
                               int path_count, const vf_point_options *options,
                               vf_point_source *source)
{
    *source = (vf_point_source){.options = *options};
    TRY(vf_agree(exchange, open_first(source, paths, path_count)));
    TRY(vf_file_list_survey(&source->files, exchange, survey_file, source, options->time_origin));
    TRY(vf_sum_over_ranks(exchange, &source->points, 1, NULL));
    return vf_agree(exchange, vf_point_source_seek(source, 0));
}

static void free_share(vf_point_share *share)
{
    free(share->coordinates);
    free(share->ids);
    free(share->radii);
}

void vf_point_source_close(vf_point_source *source)
{
    close_file(source);
    vf_file_list_close(&source->files);
    free_share(&source->share);
}

vf_status vf_point_source_extend(vf_point_source *source, const char *path)
{
    const vf_status status = vf_file_list_add(&source->files, path);
    if (status != VF_OK)
        close_file(source);
    return status;
}

void vf_point_source_retract(vf_point_source *source)
{
    close_file(source);
    vf_file_list_drop_last(&source->files);
}

vf_status vf_point_source_seek(vf_point_source *source, int64_t frame)
{
    const vf_file_place place = vf_file_list_find(&source->files, frame);
    const char *path = place.path;
    TRY(open_file(source, path));
    /* A dump that is still being written may have grown, which does no harm. */
    if (source->file.frames < place.frames)
        return vf_fail(VF_ERROR_INPUT, "%s has lost frames since the run began", path);

    source->frame_in_file = place.frame;
    const vf_point_header header = source->file.header(&source->file, place.frame);
    source->time = vf_file_list_time(&source->files, frame, header.time);
    source->count = header.count;
    if (header.count > INT32_MAX)
        return vf_fail(VF_ERROR_INPUT, "%s: %" PRId64 " points are more than a frame can hold",
                       path, header.count);
    if (!source->options.without_box &&
        vf_choose_box(&source->options.box, &header, source->dim, &source->box) != VF_OK)
        return vf_fail(VF_ERROR_INPUT, "%s: %s", path, vf_error_message());
    return VF_OK;
}

static vf_status reserve_share(vf_point_source *source)
{
    vf_point_share *share = &source->share;
    if (share->count < source->capacity)
        return VF_OK;
    const size_t capacity = (size_t)share->count + 1;
    const bool with_radii = source->options.with_radii;
    free_share(share);
    share->coordinates = calloc(capacity * (size_t)source->dim, sizeof *share->coordinates);
    share->ids = source->has_ids ? calloc(capacity, sizeof *share->ids) : NULL;
    share->radii = with_radii ? calloc(capacity, sizeof *share->radii) : NULL;
    const bool allocated =
        share->coordinates && (share->ids || !source->has_ids) && (share->radii || !with_radii);
    source->capacity = allocated ? (int64_t)capacity : 0;
    return allocated ? VF_OK : vf_out_of_memory();
}

vf_status vf_point_source_read(vf_point_source *source, int rank, int ranks, vf_points *points)
{
    vf_point_share *share = &source->share;
    share->dim = source->dim;
    share->threads = source->options.arrays.threads;
    vf_even_slab(source->count, rank, ranks, &share->first, &share->count);
    TRY(reserve_share(source));
    *points = (vf_points){.coordinates = share->coordinates,
                          .ids = share->ids,
                          .has_ids = source->has_ids,
                          .count = share->count,
                          .box = source->box,
                          .radii = share->radii};
    return source->file.read(&source->file, source->frame_in_file, share);
}
