/* A dataset of unknown length that is written from start to end, a chunk at a time. */
#ifndef VF_IO_HDF5_STREAM_H
#define VF_IO_HDF5_STREAM_H

#include "io/hdf5_common.h"

enum { VF_STREAM_NAME_BYTES = 96 };

/** Set the first four members and zero the rest. */
typedef struct {
    hid_t group;                     /* borrowed */
    char name[VF_STREAM_NAME_BYTES]; /* a path from there, whose groups are made as needed */
    vf_type type;
    int width; /* values in a row; 1 makes a dataset with one axis */

    hid_t dataset;         /* made once the first chunk is full */
    int64_t written, held; /* rows */
    char *chunk;
} vf_hdf5_stream;

/** These leave the cause of a failure for the caller to put after the file's name. */
vf_status vf_stream_append(vf_hdf5_stream *stream, const void *rows, int64_t count);

/** Writes the rest if `status` is VF_OK, releases the stream, and returns the first failure. */
vf_status vf_stream_close(vf_hdf5_stream *stream, vf_status status);

#endif
