/* One file of points, whatever its format. */
#ifndef VF_IO_POINTS_FILE_H
#define VF_IO_POINTS_FILE_H

#include "io/source.h"

enum { VF_LAYOUT_BYTES = 512 };

#define VF_TABLE_FORMAT "text table"

/** What a file says of a frame, short of its points. */
typedef struct {
    double time; /* NaN if it gives none */
    int64_t count;
    bool has_box;
    bool has_boundaries; /* the file says what `box.axis` is */
    bool ends_are_open;  /* an axis that is not periodic has no walls unless the user says so */
    bool askew[3];       /* the file's cell vector cannot be put as `box` has it */
    vf_box box;
} vf_point_header;

/** Rows [first, first + count) of a frame, and where they go. */
typedef struct {
    int64_t first, count;
    int dim;
    int threads;
    double *coordinates;
    int64_t *ids;  /* NULL if the file has none */
    double *radii; /* NULL if they are not wanted */
} vf_point_share;

typedef struct vf_point_file vf_point_file;

/** An opener fills this in, and sets `close` first so that it can fail at any point. */
struct vf_point_file {
    const char *format;
    char layout[VF_LAYOUT_BYTES]; /* how it is read, in words */
    int dim;                      /* coordinates that a point has */
    bool has_ids, has_radii;
    int64_t frames; /* at least 1 */
    int64_t points; /* in all frames */
    void *state;
    vf_point_header (*header)(const vf_point_file *file, int64_t frame);
    vf_status (*read)(vf_point_file *file, int64_t frame, const vf_point_share *share);
    /** The line that holds a row. NULL for a format without lines. */
    int64_t (*line_of)(const vf_point_file *file, int64_t frame, int64_t row);
    void (*close)(vf_point_file *file);
};

/** Whether the shape is (N, 2), (N, 3), (T, N, 2) or (T, N, 3). */
bool vf_has_point_shape(const vf_source *array);

/** An array in any format that fields are read from. */
vf_status vf_open_point_array(const char *path, const vf_source_options *options,
                              vf_point_file *file);

/** A table, a LAMMPS dump, or an XYZ or PDB file. `names`, unless NULL, names a table's columns. */
vf_status vf_open_point_text(const char *path, const char *names, vf_point_file *file);

#endif
