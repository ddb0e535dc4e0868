/* Finds the pages of a TIFF file, and the field that they make. */
#include "io/fields/tiff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LZW_RATIO = 4096, MOST_LIKELY_CHANNELS = 8 };

static int64_t short_tag(TIFF *tiff, uint32_t tag, uint16_t value)
{
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static int64_t long_tag(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static vf_tiff_layout layout_of(TIFF *tiff)
{
    vf_tiff_layout layout = {.width = long_tag(tiff, TIFFTAG_IMAGEWIDTH),
                             .height = long_tag(tiff, TIFFTAG_IMAGELENGTH),
                             .samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
                             .bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1),
                             .sample_format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT, 1),
                             .tiled = TIFFIsTiled(tiff)};
    layout.planar =
        layout.samples > 1 && short_tag(tiff, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE;
    layout.block_width = layout.tiled ? long_tag(tiff, TIFFTAG_TILEWIDTH) : layout.width;
    layout.block_height = layout.tiled
                              ? long_tag(tiff, TIFFTAG_TILELENGTH)
                              : vf_least(long_tag(tiff, TIFFTAG_ROWSPERSTRIP), layout.height);
    return layout;
}

static vf_status find_type(const vf_tiff_layout *layout, vf_type *type)
{
    size_t size = 1;
    while (8 * (int64_t)size < layout->bits)
        size *= 2;
    const int64_t format = layout->sample_format;
    const char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
    if (format > SAMPLEFORMAT_VOID || layout->bits < 1 || !vf_type_find(kind, size, type) ||
        (kind == 'f' && layout->bits != 8 * (int64_t)size))
        return vf_fail(VF_ERROR_INPUT,
                       "%s samples of %" PRId64 " bits cannot be read; save integers of up to 64 "
                       "bits, or floats of 16, 32 or 64",
                       format > SAMPLEFORMAT_VOID ? "complex" : "these", layout->bits);
    return VF_OK;
}

static int most_ratio(int64_t compression)
{
    if (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE ||
        compression == COMPRESSION_PACKBITS)
        return VF_DEFLATE_RATIO;
    return compression == COMPRESSION_NONE  ? 1
           : compression == COMPRESSION_LZW ? LZW_RATIO
                                            : VF_ANY_RATIO;
}

/* Checks that the page's strips or tiles are all in the file, and could hold what it claims. */
static vf_status survey_page(const vf_source *source, TIFF *tiff, const vf_tiff_layout *layout,
                             vf_tiff_page *page)
{
    const int64_t compression = short_tag(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured((uint16_t)compression))
        return vf_fail(VF_ERROR_INPUT,
                       "libtiff cannot decode compression %" PRId64
                       "; save the file with Deflate, LZW or none",
                       compression);
    const int64_t blocks = layout->tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    const int64_t row_bytes = vf_tiff_packed_row(layout);
    const int64_t start = (int64_t)TIFFGetStrileOffset(tiff, 0);
    bool plain = compression == COMPRESSION_NONE && !layout->tiled && vf_tiff_is_unpacked(layout) &&
                 short_tag(tiff, TIFFTAG_FILLORDER, 1) == FILLORDER_MSB2LSB;
    const double rows = layout->tiled
                            ? (double)blocks * (double)layout->block_height
                            : (double)(layout->height * (layout->planar ? layout->samples : 1));
    TRY(vf_check_packing(rows * (double)row_bytes, source->file_bytes, most_ratio(compression)));
    for (int64_t block = 0; block < blocks; block++) {
        const int64_t offset = (int64_t)TIFFGetStrileOffset(tiff, (uint32_t)block);
        const int64_t bytes = (int64_t)TIFFGetStrileByteCount(tiff, (uint32_t)block);
        if (offset <= 0 || bytes <= 0)
            return vf_fail(VF_ERROR_INPUT, "the file is damaged or unfinished: a %s is missing",
                           layout->tiled ? "tile" : "strip");
        TRY(vf_source_check_extent(source, offset, bytes));
        plain = plain && offset - start == block * layout->block_height * row_bytes;
    }
    *page = (vf_tiff_page){(int64_t)TIFFCurrentDirOffset(tiff), plain ? start : 0};
    return plain ? vf_source_check_extent(source, start, layout->height * row_bytes) : VF_OK;
}

static vf_status add_page(const vf_source *source, vf_tiff *file, TIFF *tiff)
{
    const vf_tiff_layout layout = layout_of(tiff), *first = &file->layout;
    if (memcmp(&layout, first, sizeof layout) != 0)
        return vf_fail(
            VF_ERROR_INPUT,
            "page %" PRId64 " (%" PRId64 " x %" PRId64 ") differs from the first (%" PRId64
            " x %" PRId64 ") in size, type or the shape of its strips",
            file->page_count + 1, layout.width, layout.height, first->width, first->height);
    vf_tiff_page *pages = vf_grow_list(file->pages, file->page_count, sizeof *pages);
    if (!pages)
        return vf_out_of_memory();
    file->pages = pages;
    return survey_page(source, tiff, &layout, &pages[file->page_count++]);
}

static vf_status list_pages(const vf_source *source, vf_tiff *file, vf_tiff_handle *handle)
{
    TIFF *tiff = handle->tiff;
    TRY(add_page(source, file, tiff));
    while (!TIFFLastDirectory(tiff)) {
        if (!TIFFReadDirectory(tiff))
            return vf_tiff_fail(handle);
        /* Thumbnails and transparency masks are no part of the stack. */
        if (!(long_tag(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            TRY(add_page(source, file, tiff));
    }
    return VF_OK;
}

/* Unless told the axes, tifffile calls those of an ImageJ or OME stack Z and C, from the last. */
static void rename_unlikely_channels(vf_source *source, vf_tiff_stack *stack)
{
    const int64_t *length = stack->length, *stride = stack->stride;
    if (source->options.has_channel || length[VF_TIFF_T] != 1 ||
        length[VF_TIFF_C] <= MOST_LIKELY_CHANNELS)
        return;
    *stack = (vf_tiff_stack){.length = {length[VF_TIFF_Z], length[VF_TIFF_C], 1},
                             .stride = {stride[VF_TIFF_Z], stride[VF_TIFF_C], 0},
                             .contiguous = stack->contiguous};
    source->note = "its many channels are read as slices or frames; --channel picks one instead";
}

static vf_status choose_channel(vf_source *source, vf_tiff *file, TIFF *tiff)
{
    const int64_t photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const bool jpeg = short_tag(tiff, TIFFTAG_COMPRESSION, 1) == COMPRESSION_JPEG;
    const int64_t samples = file->layout.samples, channels = file->stack.length[VF_TIFF_C];
    if (photometric == PHOTOMETRIC_YCBCR && !jpeg)
        return vf_fail(VF_ERROR_INPUT, "this is a YCbCr image; save it as RGB or grey");
    if (photometric == PHOTOMETRIC_MINISWHITE)
        source->note = "the TIFF is tagged MinIsWhite; its values are used as stored, not inverted";
    if (photometric == PHOTOMETRIC_PALETTE)
        source->note = "the TIFF has a palette; its values are used as stored, not their colours";
    if (channels > 1 && samples > 1)
        return vf_fail(VF_ERROR_INPUT, "a hyperstack whose channels are in colour cannot be read");
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    const bool alpha = samples == 2 && extras == 1 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    const bool colour =
        samples >= 3 && (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR);
    TRY(vf_choose_channel(source, channels > 1 ? channels : samples,
                          colour  ? VF_COLOUR
                          : alpha ? VF_GREY_AND_ALPHA
                                  : VF_VECTOR));
    if (source->channel == VF_LUMINANCE && file->layout.planar)
        source->note = "its planes are tagged as colours, and read as their luminance; if they are "
                       "frames or slices, save them with photometric='minisblack'";
    file->first_page = channels > 1 ? source->channel * file->stack.stride[VF_TIFF_C] : 0;
    return VF_OK;
}

/* A loop that writes a volume at each step describes only one volume on the first page. */
static vf_tiff_stack plain_stack(int64_t pages, double first_array)
{
    const bool volumes =
        first_array >= 2 && first_array < (double)pages && pages % (int64_t)first_array == 0;
    const int64_t slices = volumes ? (int64_t)first_array : pages;
    return (vf_tiff_stack){.length = {pages / slices, slices, 1}, .stride = {slices, 1, 0}};
}

static vf_status check_page_count(const vf_source *source, vf_tiff *file)
{
    vf_tiff_stack *stack = &file->stack;
    if (stack->length[VF_TIFF_Z] == 0)
        *stack = plain_stack(file->page_count, stack->first_array);
    double pages = 1;
    for (int axis = 0; axis < VF_TIFF_AXES; axis++)
        pages *= (double)stack->length[axis];
    stack->contiguous &= file->page_count == 1 && file->pages[0].plain;
    if (stack->contiguous)
        return vf_check_packing(
            pages * (double)(file->layout.height * vf_tiff_packed_row(&file->layout)),
            source->file_bytes - file->pages[0].plain, 1);
    if (pages != (double)file->page_count)
        return vf_fail(VF_ERROR_INPUT,
                       "the file is truncated, or part of a set: its description promises %.0f "
                       "pages, but it has %" PRId64,
                       pages, file->page_count);
    return VF_OK;
}

static vf_status describe_stack(vf_source *source, const vf_tiff *file)
{
    const vf_tiff_stack *stack = &file->stack;
    const int64_t times = stack->length[VF_TIFF_T], slices = stack->length[VF_TIFF_Z];
    source->axes = 0;
    if (times > 1)
        source->shape[source->axes++] = times;
    if (slices > 1)
        source->shape[source->axes++] = slices;
    source->shape[source->axes++] = file->layout.height;
    source->shape[source->axes++] = file->layout.width;
    source->dim = slices == 1 ? 2 : times > 1 || stack->is_volume ? 3 : 0;
    if (source->dim == 2)
        source->spacing[2] = 1;
    TRY(vf_source_check_shape(source));
    if (times == 1 || stack->interval == 0)
        return VF_OK;
    source->times = malloc((size_t)times * sizeof *source->times);
    for (int64_t time = 0; source->times && time < times; time++)
        source->times[time] = (double)time * stack->interval;
    return source->times ? VF_OK : vf_out_of_memory();
}

static void release_tiff(void *state)
{
    vf_tiff *file = state;
    for (int i = 0; i < file->handle_count; i++) {
        if (file->handles[i]->tiff)
            TIFFClose(file->handles[i]->tiff);
        free(file->handles[i]);
    }
    free(file->handles);
    free(file->pages);
    free(file->window.bytes);
}

static vf_status read_first_page(vf_source *source, vf_tiff *file, TIFF *tiff)
{
    file->layout = layout_of(tiff);
    file->big_endian = TIFFIsBigEndian(tiff);
    source->storage = file->layout.tiled ? "tiles" : "strips";
    if (long_tag(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return vf_fail(VF_ERROR_INPUT, "a page is several planes deep; save one plane a page");
    if (file->layout.block_width < 1 || file->layout.block_height < 1)
        return vf_fail(VF_ERROR_INPUT, "the TIFF is damaged: its strips or tiles are empty");
    TRY(find_type(&file->layout, &source->type));
    TRY(vf_tiff_read_description(source, tiff, &file->stack));
    rename_unlikely_channels(source, &file->stack);
    return choose_channel(source, file, tiff);
}

vf_status vf_tiff_open(vf_source *source)
{
    vf_tiff *file = vf_source_new_state(source, sizeof *file);
    if (!file)
        return vf_out_of_memory();
    source->release = release_tiff;
    source->read = vf_tiff_read;
    source->is_image = true;
    TRY(vf_source_refuse_name(source));
    TRY(vf_tiff_reserve_handles(file, 1));
    TRY(vf_tiff_open_handle(source, file->handles[0]));
    TRY(read_first_page(source, file, file->handles[0]->tiff));
    TRY(list_pages(source, file, file->handles[0]));
    TRY(check_page_count(source, file));
    TRY(describe_stack(source, file));
    vf_source *stored = NULL;
    return file->layout.samples > 1 ? vf_split_channels(source, &stored) : VF_OK;
}
