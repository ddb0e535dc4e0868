/* The frames of a field, in one file or many. */
#ifndef VF_IO_SERIES_H
#define VF_IO_SERIES_H

#include "io/source.h"

typedef enum { VF_TIME_STORED, VF_TIME_IN_NAME, VF_TIME_POSITION } vf_time_origin;

static inline const char *vf_time_origin_name(vf_time_origin origin)
{
    return (const char *[]){"file", "name", "position"}[origin];
}

/** Where the times of a list of files come from. `times` holds the first that each file stores, or
 *  NaN, and gets the numbers in their names if those are chosen. */
vf_time_origin vf_choose_time_origin(const char *const *paths, int file_count, int64_t frames,
                                     double *times);

typedef struct {
    int dim;
    int64_t size[3]; /* x, y, z, where z is 1 in 2D */
    double spacing[3], origin[3];
    int64_t frames;
    vf_time_origin time_origin;

    const char **paths; /* in natural order */
    int file_count;
    vf_source_options options;
    int64_t *first_frames; /* of each file, and one past the last */
    double *file_times;
    vf_source *source; /* the open file */
    int file;
    int64_t first_row; /* of the current frame, in that file */
} vf_series;

/** What an array's shape or its file says of the dimension: 2, 3, or 0 if both are possible. */
int vf_settled_dim(const vf_source *source);

/** Checks the header of every file, so that a bad one is refused before any work is done. `dim`
 *  may be 0 if the files settle it. Close the series even after a failure. Collective. */
vf_status vf_series_open(const vf_exchange *exchange, const char *const *paths, int path_count,
                         const vf_source_options *options, int dim, vf_series *series);
void vf_series_close(vf_series *series);

/** Makes `frame` the current one. */
vf_status vf_series_seek(vf_series *series, int64_t frame, double *time);

/** Reads rows of the current frame, of type series->source->type. */
vf_status vf_series_read(vf_series *series, int64_t first_row, int64_t rows, void *values);

/** Fails unless the array is made of frames of the series' shape, and counts them. */
vf_status vf_series_count_frames(const vf_series *series, const vf_source *source, int64_t *frames);

/** Writes the size as in "947 x 431", into VF_SHAPE_TEXT_BYTES of `text`, and returns `text`. */
const char *vf_series_size_text(const vf_series *series, char *text);

#endif
