/* Inflates a whole block at once, which libdeflate does faster than zlib. */
#include "io/fields/formats.h"

#include <libdeflate.h>

bool vf_inflate(const void *from, size_t stored, void *to, size_t bytes)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool whole = inflater && libdeflate_zlib_decompress(inflater, from, stored, to, bytes,
                                                              NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return whole;
}
