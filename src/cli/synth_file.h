/* An array of known shape that the ranks write in pieces, as HDF5 or NPY. */
#ifndef VF_CLI_SYNTH_FILE_H
#define VF_CLI_SYNTH_FILE_H

#include "io/output.h"
#include "io/write_queue.h"

#include <hdf5.h>

/* A series of frames. Each is a field of floats, or points of doubles. */
typedef struct {
    bool npy, points;
    int dim;
    int axes;
    hsize_t shape[4];
} synth_layout;

typedef struct {
    const vf_output *output;
    synth_layout layout;
    vf_write_queue queue;
    int64_t offset; /* of the values */
} synth_file;

/** Bytes in a run along the last axis. */
size_t synth_row_bytes(const synth_layout *layout);

/** Lays the array out in the output's temporary file. Call synth_file_close even if it fails.
 *  Collective. */
vf_status synth_file_open(const vf_output *output, const synth_layout *layout, synth_file *file);

/** Writes runs along the last axis, counted through all frames. They stay in use as
 *  vf_write_queue_add says. Not collective. */
vf_status synth_file_write(synth_file *file, int64_t first_row, int64_t rows, const void *values);

/** Returns `status`, unless that is VF_OK and closing fails. Not collective. */
vf_status synth_file_close(synth_file *file, vf_status status);

#endif
