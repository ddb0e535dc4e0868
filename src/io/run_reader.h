/* Reads a run file, or one of its parts, on this rank alone. */
#ifndef VF_IO_RUN_READER_H
#define VF_IO_RUN_READER_H

#include "io/hdf5_common.h"
#include "io/run.h"

enum { VF_RUN_CODES = 256 };

typedef struct {
    const char *path;
    hid_t file;
    vf_run_table tables[VF_RUN_TABLES];
    hid_t datasets[VF_RUN_TABLES][VF_RUN_COLUMNS];
} vf_run;

/** Whether the file is HDF5 and says that it is a run. */
bool vf_is_run(const char *path);

/** Close the run even after a failure. */
vf_status vf_run_open(const char *path, vf_run *run);
void vf_run_close(vf_run *run);

/** Reads rows of a column, in that column's type. */
vf_status vf_run_read(const vf_run *run, int table, int column, int64_t first, int64_t count,
                      void *values);

/** The first row whose frame is at least `frame`. */
vf_status vf_run_find_frame(const vf_run *run, int table, int64_t frame, int64_t *row);

/** Sets the name of each code of an enum column, and leaves all else alone. */
vf_status vf_run_code_names(const vf_run *run, int table, int column,
                            char names[VF_RUN_CODES][VF_RUN_NAME_BYTES]);

/** Calls `visit` with each attribute of a group, "/" or "settings", as text. */
vf_status vf_run_list_attributes(const vf_run *run, const char *group,
                                 void (*visit)(const char *name, const char *value));

#endif
