/* What the readers and writers of HDF5 share. */
#ifndef VF_IO_HDF5_COMMON_H
#define VF_IO_HDF5_COMMON_H

#include "voroflip.h"

#include <hdf5.h>

/** Call before using HDF5. Keeps it from printing errors, and notes their cause instead. */
void vf_hdf5_prepare(void);

/** Fails with "`doing`: " and the cause of HDF5's latest error. */
vf_status vf_hdf5_fail(vf_status status, const char *doing);

/** Opens a file for reading, on this rank alone. A failure does not name the file. */
vf_status vf_hdf5_open_to_read(const char *path, hid_t *file);

/** The same for an input, which gets no lock while inputs are `unlocked`. */
vf_status vf_hdf5_open_input(const char *path, hid_t *file);
void vf_hdf5_set_inputs_unlocked(bool unlocked);

/** Closes an identifier of any kind. An invalid one is ignored. */
void vf_hdf5_release(hid_t id);

/** The native HDF5 type; invalid for VF_FLOAT16, which has none. */
hid_t vf_hdf5_native_type(vf_type type);

/** Finds the type whose bytes equal those of an integer, enum or IEEE float type, if any does. */
bool vf_hdf5_plain_type(hid_t stored, vf_type *type, bool *big_endian);

/** Reads a box of a dataset into packed memory. Returns a negative number on failure. */
herr_t vf_hdf5_read_box(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                        void *values);

/** Reads an attribute that holds exactly `count` numbers. False if there is no such one. */
bool vf_hdf5_numbers(hid_t object, const char *name, int64_t count, double *values);

/** Reads the first string of an attribute, cut to fit. False if there is no such attribute. */
bool vf_hdf5_text(hid_t object, const char *name, char *text, size_t capacity);

/** Creates a file that nobody else knows of yet, and takes no lock, which some cluster file systems
 *  refuse. */
hid_t vf_hdf5_create_draft(const char *path, hid_t creation);

#endif
