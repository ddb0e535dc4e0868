/* Reads a run on this rank alone: a finished one, a part, or the frames that an unfinished one has
 * saved when it is opened. A writer may be at work on it. */
#ifndef VF_IO_RUN_READER_H
#define VF_IO_RUN_READER_H

#include "io/run_chain.h"

enum { VF_RUN_CODES = 256 };

typedef struct {
    const char *path;
    hid_t file; /* the latest of its files, for attributes */
    int version;
    bool unfinished; /* some of its frames are in parts */
    bool superseded; /* it is finished, but another run that is to replace it has begun */
    vf_run_table tables[VF_RUN_TABLES];
    vf_run_chain *chain;
} vf_run;

/** Whether the file is HDF5 and says that it is a run, or the name is that of an unfinished run. */
bool vf_is_run(const char *path);

/** `path` names the run, or its folder of parts. Close the run even after a failure. */
vf_status vf_run_open(const char *path, vf_run *run);
void vf_run_close(vf_run *run);

/** The place of a column in its table, or -1. */
int vf_run_find_column(const vf_run *run, int table, const char *name);

/** Reads rows of a column, in that column's type. */
vf_status vf_run_read(const vf_run *run, int table, int column, int64_t first, int64_t count,
                      void *values);

/** How many rows from `first` on lie in one file. Reading no more at once is fastest. */
int64_t vf_run_stretch(const vf_run *run, int table, int64_t first);

/** The first row whose frame is at least `frame`. */
vf_status vf_run_find_frame(const vf_run *run, int table, int64_t frame, int64_t *row);

/** Sets the name of each code of an enum column, and leaves all else alone. */
vf_status vf_run_code_names(const vf_run *run, int table, int column,
                            char names[VF_RUN_CODES][VF_RUN_NAME_BYTES]);

/** Calls `visit` with each attribute of a group, "/" or "settings", as text. */
vf_status vf_run_list_attributes(const vf_run *run, const char *group,
                                 void (*visit)(void *state, const char *name, const char *value),
                                 void *state);

/** Fails, naming each difference, unless the run was made with the settings of `header`. The
 *  number of inputs and the names of files may differ. */
vf_status vf_run_compare_settings(const vf_run *run, const vf_run_header *header);

/** Those of the inputs when its frames were read, or zeros. */
vf_input_stamps vf_run_input_stamps(const vf_run *run);

#endif
