/* The header of an array that NumPy saved, alone or in an archive. */
#ifndef VF_IO_FIELDS_NPY_H
#define VF_IO_FIELDS_NPY_H

#include "io/fields/formats.h"

typedef struct {
    int64_t offset; /* of the values */
    bool fortran, big_endian;
} vf_npy_header;

/** Gives exactly `bytes` bytes, or false. */
typedef bool vf_npy_fetch(void *from, int64_t offset, int64_t bytes, void *to);

/** Also sets the source's type, storage and shape, which it does not check. */
vf_status vf_npy_read_header(vf_source *source, vf_npy_fetch *fetch, void *from,
                             vf_npy_header *found);

#endif
