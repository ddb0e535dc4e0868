/* Output files that appear whole or not at all. */
#ifndef VF_IO_OUTPUT_H
#define VF_IO_OUTPUT_H

#include "voroflip.h"

#include <limits.h>

typedef struct {
    const vf_exchange *exchange;
    bool overwrite;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* an empty file beside `path`, for the caller to fill and close */
} vf_output;

/** Refuses a `path` that is not a plain file, lies in a folder that cannot be written, is one of
 *  the `inputs`, or exists without `overwrite`. Not collective. */
vf_status vf_output_check(const char *path, bool overwrite, const char *const *inputs,
                          int input_count);

/** Checks `path` and creates the temporary file. Collective. */
vf_status vf_output_begin(const vf_exchange *exchange, const char *path, bool overwrite,
                          vf_output *output);

/** Gives the temporary file its final name if every rank passes VF_OK, and removes it otherwise.
 *  Collective. */
vf_status vf_output_finish(const vf_output *output, vf_status status);

/** Makes a name that no other writer, on any machine, gets from the same stem. Collective. */
vf_status vf_temporary_name(const vf_exchange *exchange, const char *stem, char *path);

/** Flushes a closed file to the disk, and renames it. Not collective. */
vf_status vf_output_rename(const char *from, const char *to);

/** Neither file need exist. */
bool vf_in_same_folder(const char *path, const char *other);

/** Formats a path into a buffer of PATH_MAX bytes, or fails if it is too long. */
vf_status vf_format_path(char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Writes all the bytes, or returns false and leaves the cause in errno. Not collective. */
bool vf_write_at(int descriptor, const void *bytes, size_t count, int64_t offset);

#endif
