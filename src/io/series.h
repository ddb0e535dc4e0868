/* The frames of a field, in one file or many. */
#ifndef VF_IO_SERIES_H
#define VF_IO_SERIES_H

#include "io/file_list.h"
#include "io/read_ahead.h"
#include "io/source.h"

enum { VF_MAX_COMPONENTS = 9 };

typedef struct vf_series vf_series;

/** How the arrays are taken as frames. Zero leaves each choice to the files. */
typedef struct {
    int dim;
    int64_t crop_low[3], crop_high[3]; /* the sites that are read, without the high end */
    double spacing[3];
    vf_time_origin time_origin;
    /* A series whose grid and crop this one shares, in place of all the above. */
    const vf_series *like;
    /* With `like`: an axis just before those of a frame may hold components. This one is read. */
    bool vectors;
    int component;
} vf_series_view;

struct vf_series {
    int dim;
    int64_t size[3];             /* x, y, z after the crop, where z is 1 in 2D */
    int64_t whole[3], corner[3]; /* before the crop, and where the crop begins */
    double spacing[3], origin[3];
    int components;
    vf_file_list files;

    vf_source_options options; /* its `threads` may change at any time */
    vf_series_view view;
    vf_source *source; /* the open file */
    int64_t first_row; /* of the current frame, in that file */
    void *wide_rows;   /* as they are before x is cropped */
    int64_t wide_bytes;
    vf_read_ahead ahead;
};

/** What an array's shape or its file says of the dimension: 2, 3, or 0 if both are possible. */
int vf_settled_dim(const vf_source *source);

/** Checks the header of every file, so that a bad one is refused before any work is done. The
 *  first is left open. The series must not move. Close it even after a failure. Collective. */
vf_status vf_series_open(const vf_exchange *exchange, const char *const *paths, int path_count,
                         const vf_source_options *options, const vf_series_view *view,
                         vf_series *series);
void vf_series_close(vf_series *series);

/** Appends the frames of a file, or fails and changes nothing. Seek afterwards. Collective. */
vf_status vf_series_extend(vf_series *series, const char *path);
/** Takes back the latest vf_series_extend. */
void vf_series_retract(vf_series *series);

/** Makes `frame` the current one. `time` may be NULL. */
vf_status vf_series_seek(vf_series *series, int64_t frame, double *time);

/** Reads rows of the current frame's crop, of type series->source->type. */
vf_status vf_series_read(vf_series *series, int64_t first_row, int64_t rows, void *values);

/** Whether several threads may do that at once in the current frame. */
static inline bool vf_series_serves_threads(const vf_series *series)
{
    return series->source->is_plain && series->size[0] == series->whole[0];
}

/** Says that these rows of a later frame will be read next, so that the disk need not idle. */
void vf_series_expect(vf_series *series, int64_t frame, int64_t first_row, int64_t rows);

/** Whether the array's last axes are those of a whole frame. */
bool vf_series_fits(const vf_series *series, const vf_source *source);

/** Writes the size as in "947 x 431", into VF_SHAPE_TEXT_BYTES of `text`, and returns `text`. */
const char *vf_series_size_text(const vf_series *series, char *text);

#endif
