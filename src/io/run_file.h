/* Writes one HDF5 file in the run format, whose tables have known lengths. Every call is
 * collective. After a failure the calls go on, and vf_run_file_close reports it. */
#ifndef VF_IO_RUN_FILE_H
#define VF_IO_RUN_FILE_H

#include "io/hdf5_common.h"
#include "io/run.h"

typedef struct {
    int64_t first, count;
} vf_row_range;

typedef struct {
    const vf_exchange *exchange;
    const char *path;
    vf_status status;
    hid_t file, transfer, in_file, in_memory;
    hid_t datasets[VF_RUN_TABLES][VF_RUN_COLUMNS];
    int table;
} vf_run_file;

/** Creates the file with its header and empty tables. It needs no closing if this fails. */
vf_status vf_run_file_create(const vf_exchange *exchange, const char *path,
                             const vf_run_header *header, const vf_run_table tables[VF_RUN_TABLES],
                             vf_run_file *file);

/** Names the rows that this rank writes next, in rising order. Some rank must name some. */
void vf_run_file_select(vf_run_file *file, int table, const vf_row_range *ranges, int count);

/** Writes the selected rows of one column from packed values. */
void vf_run_file_write(vf_run_file *file, int column, const void *values);

/** Where in the file each column begins. */
typedef struct {
    int64_t offsets[VF_RUN_TABLES][VF_RUN_COLUMNS];
} vf_run_layout;

void vf_run_file_locate(vf_run_file *file, const vf_run_table tables[VF_RUN_TABLES],
                        vf_run_layout *layout);

/** Writes all values, column by column, into a file that has been closed without them. It needs no
 *  HDF5, so any thread may call it. Not collective. */
vf_status vf_run_file_fill(const char *path, const vf_run_layout *layout,
                           const vf_run_table tables[VF_RUN_TABLES],
                           const char *const *const values[VF_RUN_TABLES]);

/** Returns the first failure of any rank, counting `status` as one. */
vf_status vf_run_file_close(vf_run_file *file, vf_status status);

#endif
