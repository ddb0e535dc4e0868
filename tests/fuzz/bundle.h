/* A fuzzer's input: one line of options, and then files, each after a line "@NAME". A file whose
 * name ends in .h5 is built from a script, since the bytes of HDF5 are that library's to parse. */
#ifndef FUZZ_BUNDLE_H
#define FUZZ_BUNDLE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUNDLE_FILES = 16, BUNDLE_LINE_BYTES = 256 };

typedef struct {
    char options[BUNDLE_LINE_BYTES];
    char paths[BUNDLE_FILES][BUNDLE_LINE_BYTES];
    int count;
} bundle;

/** Writes the files into a folder of this process, and calls `use` unless there is none. `use`
 *  tells whether the input was read to its end. */
void with_bundle(const uint8_t *data, size_t size, bool (*use)(bundle *files));

/** The value of the option "KEY=VALUE", in BUNDLE_LINE_BYTES of `value`, or NULL. */
const char *bundle_option(const bundle *files, const char *key, char *value);

/** How many inputs have been read to their end. */
int64_t bundles_accepted(void);

/** Lines are "D PATH TYPE SHAPE CHUNK VALUE...", "A OBJECT NAME TYPE SHAPE VALUE..." and "G PATH".
 *  A type is as f8, i2> or u1, or e:NAME,NAME for an enum, or s for text. A shape is as 3x4 or -.
 *  Letters may follow a chunk: s shuffles, z deflates, u lets the first axis grow, v the others,
 *  and h leaves half of the first axis unwritten. */
void build_hdf5(const char *path, char *script);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
