/* A ring of pictures, each with a thread that saves it. libpng is tied to zlib, which takes several
 * times as long as libdeflate, so the four chunks of a file are put together here. */
#include "io/png_writer.h"

#include "io/output.h"
#include "io/try.h"

#include <errno.h>
#include <libdeflate.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RING_BYTES = 1 << 30, PIXEL_BYTES = 3, FILTER_PAETH = 4, MESSAGE_BYTES = 1024 };

typedef struct {
    const vf_png_config *config;
    uint8_t *pixels, *filtered, *packed;
    size_t room; /* in `packed` */
    struct libdeflate_compressor *compressor;
    char path[PATH_MAX];
    pthread_t thread;
    bool busy;
    vf_status status;
    char message[MESSAGE_BYTES];
} slot;

struct vf_png_writer {
    vf_png_config config;
    int count, next;
    slot slots[];
};

static size_t row_bytes(const vf_png_config *config)
{
    return (size_t)config->width * PIXEL_BYTES;
}

static size_t filtered_bytes(const vf_png_config *config)
{
    return (row_bytes(config) + 1) * (size_t)config->height;
}

static inline int16_t distance(int16_t difference)
{
    return (int16_t)(difference < 0 ? -difference : difference);
}

static inline uint8_t predict(int16_t left, int16_t up, int16_t corner)
{
    const int16_t rise = (int16_t)(up - corner), run = (int16_t)(left - corner);
    const int16_t to_left = distance(rise), to_up = distance(run);
    const int16_t to_corner = distance((int16_t)(rise + run));
    const int16_t other = to_up <= to_corner ? up : corner;
    return (uint8_t)(to_left <= to_up && to_left <= to_corner ? left : other);
}

/* What lies above or left of the picture counts as 0. */
static void filter_row(const uint8_t *row, const uint8_t *above, size_t bytes, uint8_t *restrict to)
{
    *to++ = FILTER_PAETH;
    for (size_t i = 0; i < PIXEL_BYTES; i++)
        to[i] = (uint8_t)(row[i] - (above ? above[i] : 0));
    for (size_t i = PIXEL_BYTES; !above && i < bytes; i++)
        to[i] = (uint8_t)(row[i] - row[i - PIXEL_BYTES]);
    for (size_t i = PIXEL_BYTES; above && i < bytes; i++)
        to[i] = (uint8_t)(row[i] - predict(row[i - PIXEL_BYTES], above[i], above[i - PIXEL_BYTES]));
}

static void put_big_endian(uint8_t *to, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        to[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void write_chunk(FILE *file, const char *type, const uint8_t *data, size_t bytes)
{
    uint8_t length[4], sum[4];
    put_big_endian(length, (uint32_t)bytes);
    put_big_endian(sum, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, bytes));
    fwrite(length, 1, sizeof length, file);
    fwrite(type, 1, 4, file);
    fwrite(data, 1, bytes, file);
    fwrite(sum, 1, sizeof sum, file);
}

static vf_status write_file(const slot *own, const char *temporary, size_t packed_bytes)
{
    static const uint8_t perceptual[1] = {0};
    uint8_t header[13] = {[8] = 8, [9] = 2}; /* 8 bits each of red, green and blue */
    put_big_endian(header, (uint32_t)own->config->width);
    put_big_endian(header + 4, (uint32_t)own->config->height);
    FILE *file = fopen(temporary, "wbe");
    if (file) {
        fputs("\x89PNG\r\n\x1a\n", file);
        write_chunk(file, "IHDR", header, sizeof header);
        write_chunk(file, "sRGB", perceptual, sizeof perceptual);
        write_chunk(file, "IDAT", own->packed, packed_bytes);
        write_chunk(file, "IEND", header, 0);
        const bool written = !ferror(file);
        if (fclose(file) == 0 && written)
            return VF_OK;
    }
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", own->path, strerror(errno));
}

static vf_status save(slot *own)
{
    const size_t bytes = row_bytes(own->config);
    for (size_t y = 0; y < (size_t)own->config->height; y++)
        filter_row(own->pixels + y * bytes, y ? own->pixels + (y - 1) * bytes : NULL, bytes,
                   own->filtered + y * (bytes + 1));
    const size_t packed_bytes = libdeflate_zlib_compress(
        own->compressor, own->filtered, filtered_bytes(own->config), own->packed, own->room);
    vf_output output;
    TRY(vf_output_begin(vf_exchange_alone(), own->path, own->config->overwrite, &output));
    return vf_output_finish(&output, write_file(own, output.temporary, packed_bytes));
}

static void *run_slot(void *state)
{
    slot *own = state;
    own->status = save(own);
    if (own->status != VF_OK)
        snprintf(own->message, sizeof own->message, "%s", vf_error_message());
    return NULL;
}

static void await(slot *own)
{
    if (own->busy)
        pthread_join(own->thread, NULL);
    own->busy = false;
}

static vf_status outcome(const slot *own)
{
    return own->status == VF_OK ? VF_OK : vf_fail(own->status, "%s", own->message);
}

vf_status vf_png_writer_open(const vf_png_config *config, vf_png_writer **writer)
{
    const size_t fitting = RING_BYTES / (3 * filtered_bytes(config)) + 1;
    const size_t count = fitting <= (size_t)config->threads ? fitting : (size_t)config->threads + 1;
    *writer = calloc(1, sizeof **writer + count * sizeof(slot));
    if (!*writer)
        return vf_out_of_memory();
    (*writer)->config = *config;
    (*writer)->count = (int)count;
    return VF_OK;
}

vf_status vf_png_writer_borrow(vf_png_writer *writer, uint8_t **pixels)
{
    slot *own = &writer->slots[writer->next];
    await(own);
    TRY(outcome(own));
    if (!own->config) {
        const size_t bytes = filtered_bytes(&writer->config);
        own->config = &writer->config;
        own->compressor = libdeflate_alloc_compressor(writer->config.level);
        own->room = libdeflate_zlib_compress_bound(NULL, bytes);
        own->pixels = malloc(bytes);
        own->filtered = malloc(bytes);
        own->packed = malloc(own->room);
    }
    *pixels = own->pixels;
    return own->compressor && own->pixels && own->filtered && own->packed ? VF_OK
                                                                          : vf_out_of_memory();
}

vf_status vf_png_writer_save(vf_png_writer *writer, const char *path)
{
    slot *own = &writer->slots[writer->next];
    TRY(vf_format_path(own->path, "%s", path));
    const int error = pthread_create(&own->thread, NULL, run_slot, own);
    if (error)
        return vf_fail(VF_ERROR_MEMORY, "cannot start a thread for %s: %s", path, strerror(error));
    own->busy = true;
    writer->next = (writer->next + 1) % writer->count;
    return VF_OK;
}

vf_status vf_png_writer_close(vf_png_writer *writer, vf_status status)
{
    for (int i = 0; writer && i < writer->count; i++) {
        slot *own = &writer->slots[(writer->next + i) % writer->count];
        await(own);
        status = status == VF_OK ? outcome(own) : status;
        libdeflate_free_compressor(own->compressor);
        free(own->pixels);
        free(own->filtered);
        free(own->packed);
    }
    free(writer);
    return status;
}
