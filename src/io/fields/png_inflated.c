/* Inflates a PNG ahead of libpng. */
#include "io/fields/png_inflated.h"

#include "io/fields/formats.h"

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 64 << 20,
    SIGNATURE_BYTES = 8,
    CHUNK_FRAME_BYTES = 12, /* a length and a name before the data, and a checksum after */
    BLOCK_BYTES = 65535,    /* the most that Deflate stores plainly under one header */
    BLOCK_HEADER_BYTES = 5,
    STREAM_FRAME_BYTES = 6 /* zlib's header and checksum */
};

/* Moves the data of the successive IDAT chunks together, to where the first of them starts, which
 * is `head`. Returns its length, or 0. */
static int64_t join_chunks(uint8_t *png, int64_t bytes, int64_t *head)
{
    int64_t joined = 0;
    for (int64_t at = *head = SIGNATURE_BYTES; at + CHUNK_FRAME_BYTES <= bytes;) {
        const uint8_t *name = png + at + 4, *data = name + 4;
        const int64_t length = png_get_uint_32(png + at);
        const bool holds_rows = memcmp(name, "IDAT", 4) == 0;
        if (!holds_rows && at > *head)
            return joined;
        at += CHUNK_FRAME_BYTES + length;
        if (at > bytes || libdeflate_crc32(0, name, 4 + length) != png_get_uint_32(data + length))
            return 0;
        if (holds_rows)
            memmove(png + *head + joined, data, (size_t)length);
        else
            *head = at;
        joined += holds_rows ? length : 0;
    }
    return 0;
}

/* `rows` may lie within the stream that is being written, at its end. */
static void store_plainly(uint8_t *to, const uint8_t *rows, int64_t bytes)
{
    const uint32_t checksum = libdeflate_adler32(1, rows, (size_t)bytes);
    to = mempcpy(to, "\x78\x01", 2);
    for (int64_t at = 0; at < bytes; at += BLOCK_BYTES) {
        const size_t length = (size_t)vf_least(BLOCK_BYTES, bytes - at);
        const uint8_t header[BLOCK_HEADER_BYTES] = {at + BLOCK_BYTES >= bytes, (uint8_t)length,
                                                    (uint8_t)(length >> 8), (uint8_t)~length,
                                                    (uint8_t)(~length >> 8)};
        to = mempcpy(to, header, sizeof header);
        memmove(to, rows + at, length);
        to += length;
    }
    png_save_uint_32(to, checksum);
}

static uint8_t *repack(uint8_t *png, int64_t row_data, int64_t *bytes)
{
    int64_t head = 0;
    const int64_t deflated = join_chunks(png, *bytes, &head);
    const int64_t blocks = (row_data + BLOCK_BYTES - 1) / BLOCK_BYTES;
    const int64_t stream = STREAM_FRAME_BYTES + blocks * BLOCK_HEADER_BYTES + row_data;
    const int64_t length = head + CHUNK_FRAME_BYTES + stream;
    uint8_t *plain = deflated > 0 ? malloc((size_t)length) : NULL;
    if (!plain || !vf_inflate(png + head, (size_t)deflated, plain + length - row_data, row_data)) {
        free(plain);
        return NULL;
    }
    uint8_t *chunk = mempcpy(plain, png, (size_t)head);
    png_save_uint_32(chunk, (uint32_t)stream);
    store_plainly(mempcpy(chunk + 4, "IDAT", 4), plain + length - row_data, row_data);
    *bytes = length;
    return plain;
}

uint8_t *vf_inflate_png(int file, int64_t row_data, int64_t *bytes)
{
    uint8_t *png = vf_most(row_data, *bytes) <= MOST_BYTES ? malloc((size_t)*bytes) : NULL;
    uint8_t *plain = png && vf_read_at(file, 0, *bytes, png) ? repack(png, row_data, bytes) : NULL;
    free(png);
    return plain;
}
