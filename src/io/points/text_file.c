/* Tells the text formats apart, and serves each as a file of points. */
#include "io/points/rows.h"

#include "io/points/pdb_elements.h"
#include "io/try.h"

#include <stdlib.h>

static vf_point_header header(const vf_point_file *file, int64_t frame)
{
    return vf_rows_header(file->state, frame);
}

static vf_status read_share(vf_point_file *file, int64_t frame, const vf_point_share *share)
{
    return vf_rows_read(file->state, frame, share);
}

static int64_t line_of(const vf_point_file *file, int64_t frame, int64_t row)
{
    return vf_rows_line_of(file->state, frame, row);
}

static void close_file(vf_point_file *file)
{
    vf_rows_free(file->state);
    free(file->state);
}

static vf_status index_rows(vf_rows *rows, const char *names, vf_point_file *file)
{
    vf_cursor cursor = vf_text_start(&rows->text);
    vf_next_line(&cursor);
    if (vf_take_prefix(&cursor.line, "ITEM:"))
        return vf_index_lammps(rows, file);
    if (vf_is_pdb_name(rows->text.path))
        return vf_index_pdb(rows, file);
    if (!names && vf_is_xyz(&rows->text))
        return vf_index_xyz(rows, file);
    return vf_index_table(rows, names, file);
}

vf_status vf_open_point_text(const char *path, const char *names, vf_point_file *file)
{
    vf_rows *rows = calloc(1, sizeof *rows);
    if (!rows)
        return vf_out_of_memory();
    *file = (vf_point_file){.state = rows,
                            .header = header,
                            .read = read_share,
                            .line_of = line_of,
                            .close = close_file};
    TRY(vf_text_open(path, &rows->text));
    TRY(index_rows(rows, names, file));
    file->frames = rows->frame_count;
    for (int64_t frame = 0; frame < file->frames; frame++)
        file->points += vf_rows_count(rows, frame);
    return VF_OK;
}
