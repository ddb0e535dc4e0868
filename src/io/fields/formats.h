/* What the readers of the formats share. An `open` function fills in the source, and its failures
 * leave out the file's name, which vf_source_open puts in front. */
#ifndef VF_IO_FIELDS_FORMATS_H
#define VF_IO_FIELDS_FORMATS_H

#include "io/source.h"
#include "io/try.h"
#include "io/values.h"

vf_status vf_hdf5_open(vf_source *source);
vf_status vf_npy_open(vf_source *source);
vf_status vf_vtk_open(vf_source *source);

/** Lists an array of the file. True if it is the first to fit the options, and so the one. */
bool vf_source_offer(vf_source *source, const char *name);
/** Call after the last offer. Fails, with the list, unless the options single out one array. */
vf_status vf_source_check_choice(vf_source *source);
/** Fails unless the axes, shape and type make a field whose bytes can be counted. */
vf_status vf_source_check_shape(const vf_source *source);

/** Zeroed memory for the format's state, which is freed with the source, after `release`. */
void *vf_source_new_state(vf_source *source, size_t bytes);

/** Reads exactly `bytes` bytes. Sets no message, so that any thread may call it. */
bool vf_read_at(int file, int64_t offset, int64_t bytes, void *to);
/** The failure to return after vf_read_at has failed. */
vf_status vf_read_failed(void);
/** Fails if the file ends before `offset + bytes`. */
vf_status vf_source_check_extent(const vf_source *source, int64_t offset, int64_t bytes);

/** Makes the source read plain values that start at `offset`, last axis fastest. */
vf_status vf_use_plain_values(vf_source *source, int64_t offset, bool big_endian);
/** The same with the first axis fastest. */
vf_status vf_use_fortran_values(vf_source *source, int64_t offset, bool big_endian);

#endif
