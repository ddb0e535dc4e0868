/* A few successive blocks of compressed data, which all threads decode together. */
#ifndef VF_IO_FIELDS_BLOCK_WINDOW_H
#define VF_IO_FIELDS_BLOCK_WINDOW_H

#include "voroflip.h"

/** Fills a block. Several threads call it at once, each with its own `thread` number. */
typedef vf_status vf_block_decoder(void *owner, int64_t block, int thread, char *to);

/** Set the first line of members in a zeroed window, and in the end free `bytes`. */
typedef struct {
    vf_block_decoder *decode;
    void *owner;
    int64_t block_bytes, block_count;

    int64_t first, held, capacity;
    char *bytes;
} vf_block_window;

/** Points `bytes` at blocks [first, first + count). If they must be decoded, so are more, up to
 *  `wanted` in all, or one for each thread. */
vf_status vf_window_get(vf_block_window *window, int64_t first, int64_t count, int64_t wanted,
                        int threads, const char **bytes);

/** Copies a range of the bytes that all blocks make together. */
vf_status vf_window_read(vf_block_window *window, int64_t offset, int64_t bytes, int threads,
                         void *to);

#endif
