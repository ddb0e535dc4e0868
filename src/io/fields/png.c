/* Reads a PNG image through libpng, row after row. */
#include "io/fields/formats.h"
#include "io/fields/png_inflated.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { TAIL_BYTES = 4096, READ_BYTES = 64 << 10 };

typedef struct {
    int file;
    int64_t offset; /* of the next byte for libpng */
    png_structp png;
    png_infop info;
    int passes, stored_bits; /* of a pixel */
    bool animated;
    int64_t next_row;
    png_bytep whole; /* an interlaced image */
    bool begun;
    png_bytep inflated; /* stands for the file, or is NULL */
    int64_t bytes;
} png_reader;

static void fail(png_structp png, const char *message)
{
    (void)vf_fail(VF_ERROR_INPUT, "the PNG is damaged or truncated: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void supply(png_structp png, png_bytep to, size_t bytes)
{
    png_reader *reader = png_get_io_ptr(png);
    if (reader->inflated && reader->offset + (int64_t)bytes <= reader->bytes)
        memcpy(to, reader->inflated + reader->offset, bytes);
    else if (reader->inflated || !vf_read_at(reader->file, reader->offset, (int64_t)bytes, to))
        png_error(png, "it ends early");
    reader->offset += (int64_t)bytes;
}

static int note_chunk(png_structp png, png_unknown_chunkp chunk)
{
    ((png_reader *)png_get_io_ptr(png))->animated |= memcmp(chunk->name, "acTL", 4) == 0;
    return 1;
}

/* Leaves grey values as stored, in whole bytes of native order. */
static vf_status restart(png_reader *reader)
{
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    reader->offset = 0;
    reader->next_row = INT64_MAX;
    reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, fail, ignore_warning);
    reader->info = png_create_info_struct(reader->png);
    if (!reader->info)
        return vf_out_of_memory();
    if (setjmp(png_jmpbuf(reader->png)))
        return VF_ERROR_INPUT;
    png_structp png = reader->png;
    png_set_read_fn(png, reader, supply);
    png_set_read_user_chunk_fn(png, NULL, note_chunk);
    png_set_compression_buffer_size(png, READ_BYTES);
#ifdef PNG_IGNORE_ADLER32
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* each chunk has a checksum too */
#endif
    if (reader->inflated)
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_read_info(png, reader->info);
    reader->stored_bits =
        png_get_bit_depth(png, reader->info) * png_get_channels(png, reader->info);
    if (png_get_color_type(png, reader->info) == PNG_COLOR_TYPE_PALETTE)
        png_set_palette_to_rgb(png);
    png_set_packing(png);
    if (!VF_HOST_IS_BIG_ENDIAN)
        png_set_swap(png);
    reader->passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader->info);
    reader->next_row = 0;
    return VF_OK;
}

static void decode(png_reader *reader, int64_t first, int64_t rows, int64_t row_bytes, png_bytep to)
{
    for (int pass = 0; pass < reader->passes; pass++)
        for (int64_t row = reader->next_row; row < first + rows; row++)
            png_read_row(reader->png, row < first ? NULL : to + (row - first) * row_bytes, NULL);
    reader->next_row = first + rows;
}

static void begin(png_reader *reader)
{
    const int64_t width = png_get_image_width(reader->png, reader->info);
    const int64_t height = png_get_image_height(reader->png, reader->info);
    const int64_t row_data = height * (1 + (width * reader->stored_bits + 7) / 8);
    reader->begun = true;
    if (reader->passes == 1)
        reader->inflated = vf_inflate_png(reader->file, row_data, &reader->bytes);
    if (reader->inflated)
        reader->next_row = INT64_MAX;
}

static vf_status read_rows(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    png_reader *reader = source->state;
    if (!reader->begun)
        begin(reader);
    if (first_row < reader->next_row)
        TRY(restart(reader));
    if (setjmp(png_jmpbuf(reader->png))) {
        reader->next_row = INT64_MAX;
        return VF_ERROR_INPUT;
    }
    decode(reader, first_row, rows, vf_source_row_bytes(source), values);
    return VF_OK;
}

static vf_status read_interlaced(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    png_reader *reader = source->state;
    if (!reader->whole && !(reader->whole = malloc((size_t)vf_source_bytes(source))))
        return vf_out_of_memory();
    if (reader->next_row != source->shape[0])
        TRY(read_rows(source, 0, source->shape[0], reader->whole));
    const int64_t row_bytes = vf_source_row_bytes(source);
    memcpy(values, reader->whole + first_row * row_bytes, (size_t)(rows * row_bytes));
    return VF_OK;
}

static void release_png(void *state)
{
    png_reader *reader = state;
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    free(reader->whole);
    free(reader->inflated);
}

static vf_status check_image(const vf_source *source, const png_reader *reader)
{
    if (reader->animated)
        return vf_fail(VF_ERROR_INPUT, "this is an animated PNG; save one file a frame, or TIFF");
    char tail[TAIL_BYTES];
    const int64_t bytes = vf_least(TAIL_BYTES, source->file_bytes);
    if (!vf_read_at(source->file, source->file_bytes - bytes, bytes, tail) ||
        !memmem(tail, (size_t)bytes, "IEND", 4))
        return vf_fail(VF_ERROR_INPUT, "the PNG is truncated: it lacks its closing chunk");
    TRY(vf_source_check_shape(source));
    TRY(vf_check_packing((double)(source->shape[0] * source->shape[1]) * reader->stored_bits / 8,
                         source->file_bytes, VF_DEFLATE_RATIO));
    return vf_check_held(reader->passes > 1 ? (double)vf_source_bytes(source) * source->channels
                                            : 0);
}

vf_status vf_png_open(vf_source *source)
{
    png_reader *reader = vf_source_new_state(source, sizeof *reader);
    if (!reader)
        return vf_out_of_memory();
    source->release = release_png;
    reader->file = source->file;
    reader->bytes = source->file_bytes;
    TRY(vf_source_refuse_name(source));
    TRY(restart(reader));
    source->is_image = true;
    source->dim = source->axes = 2;
    source->shape[0] = png_get_image_height(reader->png, reader->info);
    source->shape[1] = png_get_image_width(reader->png, reader->info);
    source->type = png_get_bit_depth(reader->png, reader->info) == 16 ? VF_UINT16 : VF_UINT8;
    source->storage = reader->passes > 1 ? "interlaced" : "in rows";
    source->read = reader->passes > 1 ? read_interlaced : read_rows;
    const int channels = png_get_channels(reader->png, reader->info);
    TRY(vf_choose_channel(source, channels, channels >= 3 ? VF_COLOUR : VF_GREY_AND_ALPHA));
    TRY(check_image(source, reader));
    vf_source *stored = NULL;
    return vf_split_channels(source, &stored);
}
