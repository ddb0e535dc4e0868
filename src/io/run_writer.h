/* Writes a run frame by frame. Every call is collective. */
#ifndef VF_IO_RUN_WRITER_H
#define VF_IO_RUN_WRITER_H

#include "io/run.h"

/** This rank's rows of one table in one frame. The columns are the same in every frame, and the
 *  writer puts `frame` before them. */
typedef struct {
    int64_t rows;
    int column_count;
    const vf_column *columns;
} vf_run_rows;

typedef struct vf_run_writer vf_run_writer;

/** `path` and `header` are borrowed. The header may still change until the first frame. */
vf_status vf_run_writer_open(const vf_exchange *exchange, const char *path, bool overwrite,
                             const vf_run_header *header, vf_run_writer **writer);

vf_status vf_run_writer_add(vf_run_writer *writer, const vf_run_rows tables[VF_RUN_TABLES]);

/** Finishes the run if `status`, which all ranks share, is VF_OK, and otherwise leaves the frames
 *  added so far in parts. Frees the writer in any case. */
vf_status vf_run_writer_close(vf_run_writer *writer, vf_status status);

#endif
