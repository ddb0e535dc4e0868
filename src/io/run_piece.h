/* Reads one HDF5 file of a run: the finished file, or a part. No failure names the file. */
#ifndef VF_IO_RUN_PIECE_H
#define VF_IO_RUN_PIECE_H

#include "io/hdf5_common.h"
#include "io/run.h"

typedef struct {
    hid_t file;
    int version;
    hid_t datasets[VF_RUN_TABLES][VF_RUN_COLUMNS]; /* opened when first needed */
} vf_run_piece;

/** Whether the file is HDF5 and says that it is a run, of whatever version. */
bool vf_piece_is_marked(const char *path);

/** Close the piece even after a failure. A zeroed piece may be closed too. */
vf_status vf_piece_open(const char *path, vf_run_piece *piece);
void vf_piece_close(vf_run_piece *piece);

/** Counts the rows of each table, and finds the number of the first frame. */
vf_status vf_piece_measure(vf_run_piece *piece, int64_t rows[VF_RUN_TABLES], int64_t *first_frame);

/** Lists the columns of each table, and checks them. */
vf_status vf_piece_list(const vf_run_piece *piece, vf_run_table tables[VF_RUN_TABLES]);

/** Reads rows of the column that has this place in the list of its table. */
vf_status vf_piece_read(vf_run_piece *piece, int table, int place, const vf_run_column *column,
                        int64_t first, int64_t count, void *values);

/** The first of the table's `rows` rows whose frame is at least `frame`. */
vf_status vf_piece_find_frame(vf_run_piece *piece, int table, int64_t rows, int64_t frame,
                              int64_t *row);

/** Names go into CSV as they are, so only letters, digits and _ are let through. */
bool vf_is_plain_name(const char *name);

#endif
