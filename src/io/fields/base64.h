/* Bytes in a file, as they are or in base64, read from any place by any thread. */
#ifndef VF_IO_FIELDS_BASE64_H
#define VF_IO_FIELDS_BASE64_H

#include "io/source.h"

typedef struct {
    int file;
    bool base64;
    int64_t start;   /* in the file */
    int64_t skipped; /* bytes that are encoded there before the first that counts */
} vf_coded_bytes;

/** False if the file ends or holds anything else. Sets no message. */
bool vf_coded_read(const vf_coded_bytes *coded, int64_t offset, int64_t bytes, void *to);

/** What follows the first `bytes` bytes, which may have been encoded on their own. */
vf_coded_bytes vf_coded_after(vf_coded_bytes coded, int64_t bytes);

/** The place in the file just past the first `bytes` bytes, short of any padding. */
int64_t vf_coded_end(const vf_coded_bytes *coded, int64_t bytes);

#endif
