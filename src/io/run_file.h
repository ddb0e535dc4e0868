/* Writes values into a run file that has been laid out. Opening and closing are collective. After
 * a failure the calls go on, and vf_run_file_close reports it. A rank that is alone calls neither
 * HDF5 nor MPI, so any of its threads may do this. */
#ifndef VF_IO_RUN_FILE_H
#define VF_IO_RUN_FILE_H

#include "io/run_layout.h"
#include "io/write_queue.h"
#include "shared_file.h"

typedef struct {
    int64_t first, count;
} vf_row_range;

typedef struct {
    const vf_exchange *exchange;
    const vf_run_table *tables;
    const vf_run_layout *layout;
    vf_status status;
    vf_shared_file *shared; /* on several ranks */
    vf_write_queue queue;   /* on one */
} vf_run_file;

/** Borrows its arguments. The file must not move, and needs no closing if this fails. */
vf_status vf_run_file_open(const vf_exchange *exchange, const char *path,
                           const vf_run_table tables[VF_RUN_TABLES], const vf_run_layout *layout,
                           vf_run_file *file);

/** Writes this rank's packed values of one column to its rows. Each range stays in use as
 *  vf_write_queue_add says. */
void vf_run_file_write(vf_run_file *file, int table, int column, const vf_row_range *ranges,
                       int count, const void *values);

/** Returns the first failure of any rank, counting `status` as one. */
vf_status vf_run_file_close(vf_run_file *file, vf_status status);

#endif
