/* An index of the lines that hold each frame of a text file, and the reading of those lines. */
#ifndef VF_IO_POINTS_ROWS_H
#define VF_IO_POINTS_ROWS_H

#include "io/points/columns.h"
#include "io/points/file.h"
#include "io/points/line_runs.h"

typedef struct {
    double time;
    const char *box; /* the line where it is written, or NULL */
    int64_t first_run;
} vf_text_frame;

typedef struct vf_rows vf_rows;

struct vf_rows {
    vf_text text;
    vf_columns columns;
    bool scaled[3]; /* the coordinate is a fraction of a cell vector */
    bool numbered;  /* ids are the places in the frame, from 1 */
    /** Reads a line. Threads call it at once. By default, the `columns` are read. */
    vf_status (*read_line)(vf_span line, const vf_point_slot *point);
    /** Reads a frame's box again, which spares keeping that of each. */
    void (*read_box)(vf_cursor cursor, vf_point_header *header);
    vf_line_run *runs;
    int64_t run_count, run_capacity;
    vf_text_frame *frames;
    int64_t frame_count, frame_capacity;
    int64_t framed_runs; /* runs that belong to a finished frame */
};

/** Adds the cursor's line as a row of the frame with this key. */
vf_status vf_rows_add(vf_rows *rows, const vf_cursor *cursor, double key);

/** Makes a frame of the rows added since the last one. */
vf_status vf_rows_end_frame(vf_rows *rows, double time, const char *box);

/** Makes a frame of each key, with the key as its time, wherever its rows lie in the file. */
vf_status vf_rows_group_by_key(vf_rows *rows);

int64_t vf_rows_count(const vf_rows *rows, int64_t frame);
vf_point_header vf_rows_header(const vf_rows *rows, int64_t frame);
vf_status vf_rows_read(vf_rows *rows, int64_t frame, const vf_point_share *share);
int64_t vf_rows_line_of(const vf_rows *rows, int64_t frame, int64_t row);
void vf_rows_free(vf_rows *rows);

/** Fills in what the `columns` tell of the file. */
void vf_rows_describe(const vf_rows *rows, const char *format, vf_point_file *file);

/* Each format fills in the index and the file's format, layout, dim and has_ids. */
vf_status vf_index_table(vf_rows *rows, const char *names, vf_point_file *file);
vf_status vf_index_lammps(vf_rows *rows, vf_point_file *file);
vf_status vf_index_pdb(vf_rows *rows, vf_point_file *file);
vf_status vf_index_xyz(vf_rows *rows, vf_point_file *file);

/** Whether the first line is a count, and the name or the second line is that of an XYZ file. */
bool vf_is_xyz(const vf_text *text);

#endif
