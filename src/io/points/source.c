/* The frames of points in a list of files. */
#include "io/points/source.h"

#include "io/file_names.h"
#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What one rank finds out about a file. The others hold zeros, so that a sum shares it. */
typedef struct {
    int64_t frames, points, first_time_bits;
} file_survey;

static void close_file(vf_point_source *source)
{
    if (source->file.close)
        source->file.close(&source->file);
    source->file = (vf_point_file){0};
}

static vf_status check_like_first(const vf_point_source *source)
{
    const vf_point_file *file = &source->file;
    const char *path = source->paths[source->file_number];
    if (file->dim < source->dim)
        return vf_fail(VF_ERROR_INPUT, "%s has no z, but the points are 3D%s", path,
                       source->options.dim ? " by --dim" : "; --dim 2 drops z");
    if (file->dim > source->dim && !source->options.dim)
        return vf_fail(VF_ERROR_INPUT, "%s has a z, unlike %s; --dim 2 drops it", path,
                       source->paths[0]);
    if (file->has_ids != source->has_ids)
        return vf_fail(VF_ERROR_INPUT, "%s has %sids, unlike %s", path, file->has_ids ? "" : "no ",
                       source->paths[0]);
    return VF_OK;
}

static vf_status open_file(vf_point_source *source, int number)
{
    if (source->file.frames > 0 && number == source->file_number)
        return VF_OK;
    close_file(source);
    source->file_number = number;
    const char *path = source->paths[number];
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
    return check_like_first(source);
}

static vf_status survey_files(vf_point_source *source, const vf_exchange *exchange,
                              file_survey *surveys)
{
    TRY(open_file(source, 0));
    int64_t first = 0, count = 0;
    vf_even_slab(source->file_count, exchange->rank, exchange->size, &first, &count);
    for (int64_t number = first; number < first + count; number++) {
        TRY(open_file(source, (int)number));
        const vf_point_file *file = &source->file;
        const double time = file->header(file, 0).time;
        surveys[number] = (file_survey){.frames = file->frames, .points = file->points};
        memcpy(&surveys[number].first_time_bits, &time, sizeof time);
    }
    return VF_OK;
}

static vf_status lay_out_frames(vf_point_source *source, const file_survey *surveys)
{
    for (int number = 0; number < source->file_count; number++) {
        source->first_frames[number + 1] = source->frames += surveys[number].frames;
        source->points += surveys[number].points;
        memcpy(&source->file_times[number], &surveys[number].first_time_bits, sizeof(double));
    }
    source->time_origin = vf_choose_time_origin(source->paths, source->file_count, source->frames,
                                                source->file_times);
    return vf_point_source_seek(source, 0);
}

static vf_status find_frames(vf_point_source *source, const vf_exchange *exchange,
                             file_survey *surveys)
{
    TRY(vf_agree(exchange, survey_files(source, exchange, surveys)));
    const int values = source->file_count * (int)(sizeof *surveys / sizeof(int64_t));
    TRY(vf_sum_over_ranks(exchange, (int64_t *)surveys, values, NULL));
    return vf_agree(exchange, lay_out_frames(source, surveys));
}

vf_status vf_point_source_open(const vf_exchange *exchange, const char *const *paths,
                               int path_count, const vf_point_options *options,
                               vf_point_source *source)
{
    const size_t files = (size_t)path_count;
    *source = (vf_point_source){.file_count = path_count, .options = *options};
    source->paths = calloc(files, sizeof *paths);
    source->first_frames = calloc(files + 1, sizeof *source->first_frames);
    source->file_times = calloc(files, sizeof *source->file_times);
    file_survey *surveys = calloc(files, sizeof *surveys);
    vf_status status = VF_OK;
    if (source->paths && source->first_frames && source->file_times && surveys) {
        vf_sort_naturally(memcpy(source->paths, paths, files * sizeof *paths), path_count);
        status = find_frames(source, exchange, surveys);
    } else {
        status = vf_agree(exchange, vf_out_of_memory());
    }
    free(surveys);
    return status;
}

void vf_point_source_close(vf_point_source *source)
{
    close_file(source);
    free(source->paths);
    free(source->first_frames);
    free(source->file_times);
    free(source->share.coordinates);
    free(source->share.ids);
}

vf_status vf_point_source_seek(vf_point_source *source, int64_t frame)
{
    const int64_t *firsts = source->first_frames;
    int number = frame >= firsts[source->file_number] ? source->file_number : 0;
    while (frame >= firsts[number + 1])
        number++;
    TRY(open_file(source, number));
    const char *path = source->paths[number];
    /* A dump that is still being written may have grown, which does no harm. */
    if (source->file.frames < firsts[number + 1] - firsts[number])
        return vf_fail(VF_ERROR_INPUT, "%s has lost frames since the run began", path);

    source->frame_in_file = frame - firsts[number];
    const vf_point_header header = source->file.header(&source->file, source->frame_in_file);
    const double times[] = {[VF_TIME_STORED] = header.time,
                            [VF_TIME_IN_NAME] = source->file_times[number],
                            [VF_TIME_POSITION] = (double)frame};
    source->time = times[source->time_origin];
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
    free(share->coordinates);
    free(share->ids);
    share->coordinates = calloc(capacity * (size_t)source->dim, sizeof *share->coordinates);
    share->ids = source->has_ids ? calloc(capacity, sizeof *share->ids) : NULL;
    const bool allocated = share->coordinates && (share->ids || !source->has_ids);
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
                          .box = source->box};
    return source->file.read(&source->file, source->frame_in_file, share);
}
