/* The frames of points in a list of files: tables, arrays, LAMMPS dumps, XYZ and PDB files. */
#ifndef VF_IO_POINTS_SOURCE_H
#define VF_IO_POINTS_SOURCE_H

#include "io/file_list.h"
#include "io/points/box.h"

typedef struct {
    int dim;             /* default: as the files have it */
    const char *columns; /* a table's columns, with commas between; default: its header */
    bool without_box;    /* give open space, whatever the files say */
    bool with_radii;     /* read them, and refuse files that have none */
    vf_time_origin time_origin;
    vf_box_options box;
    vf_source_options arrays; /* its `threads` also read text, and may change at any time */
} vf_point_options;

typedef struct {
    int dim;
    bool has_ids;
    vf_file_list files;
    int64_t points; /* in all frames */

    /* The current frame. */
    double time;
    int64_t count;
    vf_box box;

    vf_point_options options;
    vf_point_file file; /* the open one */
    const char *path;   /* of that file */
    int64_t frame_in_file;
    vf_point_share share;
    int64_t capacity; /* of `share`, in points */
} vf_point_source;

/** Finds the frames of every file, so that a cut-off one is refused before any work is done, and
 *  makes the first frame the current one. The texts of `paths` and `options` are borrowed. The
 *  source must not move. Close it even after a failure. Collective. */
vf_status vf_point_source_open(const vf_exchange *exchange, const char *const *paths,
                               int path_count, const vf_point_options *options,
                               vf_point_source *source);
void vf_point_source_close(vf_point_source *source);

/** Appends the frames of a file, or fails and changes nothing. Seek afterwards. Collective. */
vf_status vf_point_source_extend(vf_point_source *source, const char *path);
/** Takes back the latest vf_point_source_extend. */
void vf_point_source_retract(vf_point_source *source);

/** Makes `frame` the current one. */
vf_status vf_point_source_seek(vf_point_source *source, int64_t frame);

/** One rank's even share of the rows of the current frame. It lasts until the next call. */
vf_status vf_point_source_read(vf_point_source *source, int rank, int ranks, vf_points *points);

/** Adds the file and the lines to the message with which the library has just refused the current
 *  frame. Returns `status`. */
vf_status vf_point_source_locate(vf_point_source *source, vf_status status);

#endif
