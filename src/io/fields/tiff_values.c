/* Reads the samples of TIFF pages: directly where they are plain, and else through libtiff.
 *
 * The window's blocks are strips or tiles, numbered through all planes of the field. */
#include "io/fields/tiff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPARE_ALLOCATION = 256 << 20 };

static int note_error(TIFF *tiff, void *handle, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff, (void)module;
    char *error = ((vf_tiff_handle *)handle)->error;
    if (!*error)
        (void)vsnprintf(error, VF_NAME_BYTES, format, arguments);
    return 1;
}

static int ignore_warning(TIFF *tiff, void *handle, const char *module, const char *format,
                          va_list arguments)
{
    (void)tiff, (void)handle, (void)module, (void)format, (void)arguments;
    return 1;
}

vf_status vf_tiff_fail(const vf_tiff_handle *handle)
{
    return vf_fail(VF_ERROR_INPUT, "the TIFF is damaged or truncated%s%s",
                   *handle->error ? ": " : "", handle->error);
}

vf_status vf_tiff_open_handle(const vf_source *source, vf_tiff_handle *handle)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return vf_out_of_memory();
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_warning, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, SPARE_ALLOCATION + source->file_bytes);
    handle->tiff = TIFFOpenExt(source->path, "rmc", options); /* not mapped; strips as stored */
    TIFFOpenOptionsFree(options);
    return handle->tiff ? VF_OK : vf_tiff_fail(handle);
}

vf_status vf_tiff_reserve_handles(vf_tiff *file, int count)
{
    while (file->handle_count < count) {
        vf_tiff_handle **handles = vf_grow_list(file->handles, file->handle_count, sizeof *handles);
        if (!handles)
            return vf_out_of_memory();
        file->handles = handles;
        if (!(handles[file->handle_count] = calloc(1, sizeof **handles)))
            return vf_out_of_memory();
        file->handle_count++;
    }
    return VF_OK;
}

static vf_tiff_page page_of_plane(const vf_tiff *file, int64_t plane)
{
    const vf_tiff_stack *stack = &file->stack;
    const int64_t slices = stack->length[VF_TIFF_Z];
    const int64_t number = file->first_page + plane / slices * stack->stride[VF_TIFF_T] +
                           plane % slices * stack->stride[VF_TIFF_Z];
    if (!stack->contiguous)
        return file->pages[number];
    const int64_t page_bytes = file->layout.height * vf_tiff_packed_row(&file->layout);
    return (vf_tiff_page){.plain = file->pages[0].plain + number * page_bytes};
}

/* libtiff adds up differences through memory, which takes a quarter of the time to read them. */
static bool take_over_predictor(const vf_tiff_layout *layout, TIFF *tiff, uint16_t compression)
{
    uint16_t predictor = 0;
    return (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE ||
            compression == COMPRESSION_LZW) &&
           layout->samples == 1 && (layout->bits == 8 || layout->bits == 16) &&
           TIFFGetField(tiff, TIFFTAG_PREDICTOR, &predictor) && predictor == PREDICTOR_HORIZONTAL &&
           TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_NONE);
}

#define ADD_UP(type)                                                                               \
    for (int64_t row = 0, at = 0; row < rows; row++)                                               \
        for (int64_t sum = 0; at < (row + 1) * width; at++)                                        \
            ((type *)values)[at] = (type)(sum += ((type *)values)[at]);

static void add_up_rows(const vf_tiff_layout *layout, int64_t rows, void *values)
{
    const int64_t width = layout->block_width;
    if (layout->bits == 8) {
        ADD_UP(uint8_t)
    } else {
        ADD_UP(uint16_t)
    }
}

static vf_status turn_to(const vf_tiff *file, vf_tiff_handle *handle, int64_t directory)
{
    handle->error[0] = 0;
    if (!handle->tiff)
        TRY(vf_tiff_open_handle(file->source, handle));
    if (handle->directory == directory)
        return VF_OK;
    handle->directory = 0;
    if (!TIFFSetSubDirectory(handle->tiff, (uint64_t)directory))
        return vf_tiff_fail(handle);
    handle->directory = directory;
    uint16_t compression = 0;
    if (TIFFGetField(handle->tiff, TIFFTAG_COMPRESSION, &compression) &&
        compression == COMPRESSION_JPEG)
        TIFFSetField(handle->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    handle->gives_differences = take_over_predictor(&file->layout, handle->tiff, compression);
    return VF_OK;
}

/* Bits run from the top of each byte, but libtiff makes the order of three bytes native. */
static uint64_t sample_at(const uint8_t *row, int64_t index, int bits)
{
    if (bits == 24 && !VF_HOST_IS_BIG_ENDIAN)
        return row[3 * index] | row[3 * index + 1] << 8 | row[3 * index + 2] << 16;
    const int64_t end = (index + 1) * bits;
    unsigned __int128 window = 0;
    for (int64_t byte = index * bits / 8; 8 * byte < end; byte++)
        window = window << 8 | row[byte];
    return (uint64_t)(window >> (-end & 7)) & UINT64_MAX >> (64 - bits);
}

static void unpack_row(const vf_tiff *file, const uint8_t *row, char *to)
{
    const vf_tiff_layout *layout = &file->layout;
    const size_t size = vf_type_size(file->source->type);
    const size_t stride = size * (size_t)(layout->planar ? layout->samples : 1);
    const int64_t count = layout->block_width * vf_tiff_plane_samples(layout);
    const int bits = (int)layout->bits;
    const uint64_t sign = vf_type_kind(file->source->type) == 'i' ? UINT64_C(1) << (bits - 1) : 0;
    if (bits == 1 && !sign && stride == 1) {
        vf_unpack_bits(row, 0, count, (uint8_t *)to);
    } else if (bits == 8 * (int)size) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * stride, row + i * size, size);
    } else {
        for (int64_t i = 0; i < count; i++) {
            const uint64_t value = (sample_at(row, i, bits) ^ sign) - sign;
            memcpy(to + i * stride, (char *)&value + (VF_HOST_IS_BIG_ENDIAN ? 8 - size : 0), size);
        }
    }
}

static int64_t blocks_across(const vf_tiff_layout *layout)
{
    return (layout->width + layout->block_width - 1) / layout->block_width;
}

static int64_t blocks_down(const vf_tiff_layout *layout)
{
    return (layout->height + layout->block_height - 1) / layout->block_height;
}

static int64_t block_row_bytes(const vf_tiff *file)
{
    return file->layout.block_width * file->layout.samples *
           (int64_t)vf_type_size(file->source->type);
}

static vf_status read_packed(const vf_tiff_layout *layout, vf_tiff_handle *handle, int64_t number,
                             int64_t rows, void *to)
{
    const int64_t bytes = rows * vf_tiff_packed_row(layout);
    const int64_t got = (layout->tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
        handle->tiff, (uint32_t)number, to, bytes);
    if (got != bytes)
        return vf_tiff_fail(handle);
    if (handle->gives_differences)
        add_up_rows(layout, rows, to);
    return VF_OK;
}

static vf_status decode_block(void *owner, int64_t block, int thread, char *to)
{
    const vf_tiff *file = owner;
    const vf_tiff_layout *layout = &file->layout;
    vf_tiff_handle *handle = file->handles[thread];
    const int64_t per_page = blocks_across(layout) * blocks_down(layout), number = block % per_page;
    const int64_t rows = layout->tiled ? layout->block_height
                                       : vf_least(layout->block_height,
                                                  layout->height - number * layout->block_height);
    TRY(turn_to(file, handle, page_of_plane(file, block / per_page).directory));
    if (vf_tiff_is_unpacked(layout))
        return read_packed(layout, handle, number, rows, to);

    uint8_t *packed = malloc((size_t)(rows * vf_tiff_packed_row(layout)));
    vf_status status = packed ? VF_OK : vf_out_of_memory();
    const int64_t planes = layout->planar ? layout->samples : 1;
    for (int64_t plane = 0; status == VF_OK && plane < planes; plane++) {
        status = read_packed(layout, handle, plane * per_page + number, rows, packed);
        for (int64_t row = 0; status == VF_OK && row < rows; row++)
            unpack_row(file, packed + row * vf_tiff_packed_row(layout),
                       to + row * block_row_bytes(file) + plane * vf_type_size(file->source->type));
    }
    free(packed);
    return status;
}

/* Copies rows of one page, as far as they cross the same blocks, and counts them. */
static vf_status read_band(vf_tiff *file, int64_t row, int64_t *rows, char *values)
{
    const vf_tiff_layout *layout = &file->layout;
    const int64_t y = row % layout->height, inside = y % layout->block_height;
    const int64_t across = blocks_across(layout), piece = block_row_bytes(file);
    const int64_t band = row / layout->height * blocks_down(layout) + y / layout->block_height;
    const int64_t bands = (inside + *rows + layout->block_height - 1) / layout->block_height;
    const char *blocks = NULL;
    TRY(vf_window_get(&file->window, band * across, across, bands * across,
                      file->source->options.threads, &blocks));
    *rows = vf_least(vf_least(*rows, layout->height - y), layout->block_height - inside);
    const int64_t row_bytes = vf_source_row_bytes(file->source);
    for (int64_t i = 0; i < *rows; i++)
        for (int64_t x = 0; x < across; x++)
            memcpy(values + i * row_bytes + x * piece,
                   blocks + x * file->window.block_bytes + (inside + i) * piece,
                   (size_t)vf_least(piece, row_bytes - x * piece));
    return VF_OK;
}

vf_status vf_tiff_read(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    vf_tiff *file = source->state;
    const vf_tiff_layout *layout = &file->layout;
    const int64_t row_bytes = vf_source_row_bytes(source);
    TRY(vf_tiff_reserve_handles(file, source->options.threads));
    if (!file->source) {
        const int64_t planes = vf_source_rows(source) / layout->height;
        file->source = source;
        file->window =
            (vf_block_window){.decode = decode_block,
                              .owner = file,
                              .block_bytes = layout->block_height * block_row_bytes(file),
                              .block_count = planes * blocks_down(layout) * blocks_across(layout)};
    }
    for (int64_t done = 0, count = 0; done < rows; done += count) {
        const int64_t row = first_row + done, y = row % layout->height;
        const int64_t plain = page_of_plane(file, row / layout->height).plain;
        char *to = (char *)values + done * row_bytes;
        count = plain ? vf_least(rows - done, layout->height - y) : rows - done;
        TRY(plain ? vf_read_values(source, plain + y * row_bytes, count * row_bytes,
                                   file->big_endian, to)
                  : read_band(file, row, &count, to));
    }
    return VF_OK;
}
