/* Reads the values of one array of a VTK XML file, in any encoding. */
#include "io/fields/base64.h"
#include "io/fields/block_window.h"
#include "io/fields/scanner.h"
#include "io/fields/text_values.h"
#include "io/fields/vtk_xml.h"

#include <inttypes.h>
#include <lz4.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PLAIN_BLOCK_BYTES = 96 << 10, SAMPLE_BYTES = 4096, LZMA_MEMORY = 256 << 20 };
enum { BLOCK_COUNT, BLOCK_BYTES, LAST_BLOCK_BYTES, LEADING_COUNTS }; /* before the blocks' sizes */

typedef struct {
    vf_coded_bytes coded;
    vf_xml_compressor compressor;
    bool swap;
    int count_bytes;
    int64_t bytes;   /* when decoded */
    int64_t *starts; /* of the compressed blocks, and the end of the last */
    vf_block_window window;
} xml_values;

static vf_status damaged(const char *how)
{
    return vf_fail(VF_ERROR_INPUT, "an array is damaged or truncated: %s", how);
}

static bool expand(vf_xml_compressor compressor, const char *from, size_t stored, char *to,
                   size_t bytes)
{
    if (compressor == VF_XML_ZLIB)
        return vf_inflate(from, stored, to, bytes);
    if (compressor == VF_XML_LZ4)
        return stored <= INT32_MAX && bytes <= INT32_MAX &&
               LZ4_decompress_safe(from, to, (int)stored, (int)bytes) == (int)bytes;
    size_t taken = 0, given = 0;
    return lzma_stream_buffer_decode(&(uint64_t){LZMA_MEMORY}, 0, NULL, (const uint8_t *)from,
                                     &taken, stored, (uint8_t *)to, &given, bytes) == LZMA_OK &&
           given == bytes;
}

static vf_status decode_block(void *owner, int64_t block, int thread, char *to)
{
    const xml_values *array = owner;
    const int64_t offset = block * array->window.block_bytes;
    const int64_t bytes = vf_least(array->window.block_bytes, array->bytes - offset);
    (void)thread;
    if (!array->compressor)
        return vf_coded_read(&array->coded, offset, bytes, to) ? VF_OK
                                                               : damaged("it is not base64");
    const int64_t stored = array->starts[block + 1] - array->starts[block];
    char *from = malloc((size_t)stored + 1);
    if (!from)
        return vf_out_of_memory();
    const bool whole = vf_coded_read(&array->coded, array->starts[block], stored, from) &&
                       expand(array->compressor, from, (size_t)stored, to, (size_t)bytes);
    free(from);
    return whole ? VF_OK : damaged("a compressed block cannot be decoded");
}

static vf_status read_blocks(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    xml_values *array = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    TRY(vf_window_read(&array->window, first_row * row_bytes, rows * row_bytes,
                       source->options.threads, values));
    if (array->swap)
        vf_swap_bytes(values, vf_type_size(source->type), rows * vf_source_width(source));
    return VF_OK;
}

/* Reads `count` numbers of the header, from the one at `first`. */
static vf_status read_counts(const xml_values *array, int64_t first, int64_t count, int64_t *counts)
{
    const int size = array->count_bytes;
    if (!vf_coded_read(&array->coded, first * size, count * size, counts))
        return damaged("its header cannot be read");
    if (array->swap)
        vf_swap_bytes(counts, (size_t)size, count);
    for (int64_t i = count - 1; i >= 0; i--) {
        uint32_t narrow = 0;
        memcpy(&narrow, (const char *)counts + i * size, sizeof narrow);
        counts[i] = size == sizeof narrow ? narrow : counts[i];
        if (counts[i] < 0 || counts[i] > INT64_C(1) << 56)
            return damaged("its header gives an impossible size");
    }
    return VF_OK;
}

static vf_status check_bytes(const xml_values *array, double bytes)
{
    if (bytes != (double)array->bytes)
        return vf_fail(VF_ERROR_INPUT, "an array holds %.0f bytes, but its extent needs %" PRId64,
                       bytes, array->bytes);
    return VF_OK;
}

/* Moves `coded` past the header, and tells how many bytes follow it. */
static vf_status read_plain_header(xml_values *array, int64_t *stored)
{
    TRY(read_counts(array, 0, 1, stored));
    /* Some writers count the header too, and VTK does not mind. */
    TRY(check_bytes(
        array, (double)(*stored == array->bytes + array->count_bytes ? array->bytes : *stored)));
    *stored = array->bytes;
    array->coded = vf_coded_after(array->coded, array->count_bytes);
    array->window.block_bytes = vf_least(array->bytes, PLAIN_BLOCK_BYTES);
    return VF_OK;
}

static vf_status read_block_header(const vf_source *source, xml_values *array, int64_t *stored)
{
    int64_t counts[LEADING_COUNTS];
    TRY(read_counts(array, 0, LEADING_COUNTS, counts));
    const int64_t blocks = counts[BLOCK_COUNT], size = counts[BLOCK_BYTES];
    const int64_t last = counts[LAST_BLOCK_BYTES] ? counts[LAST_BLOCK_BYTES] : size;
    if (blocks < 1 || last < 1 || (last > size && blocks > 1))
        return damaged("its header gives impossible blocks");
    TRY(check_bytes(array, (double)(blocks - 1) * (double)size + (double)last));
    TRY(vf_source_check_extent(source, array->coded.start, blocks * array->count_bytes));
    array->starts = calloc((size_t)blocks + 1, sizeof *array->starts);
    if (!array->starts)
        return vf_out_of_memory();
    TRY(read_counts(array, LEADING_COUNTS, blocks, array->starts + 1));
    for (int64_t block = 0; block < blocks; block++) {
        array->starts[block + 1] += array->starts[block];
        TRY(vf_source_check_extent(source, array->coded.start, array->starts[block + 1]));
    }
    *stored = array->starts[blocks];
    array->coded = vf_coded_after(array->coded, (LEADING_COUNTS + blocks) * array->count_bytes);
    array->window.block_bytes = blocks > 1 ? size : last;
    return vf_check_packing((double)array->bytes, *stored,
                            array->compressor == VF_XML_LZMA ? VF_ANY_RATIO : VF_DEFLATE_RATIO);
}

/* Base64 that is broken into lines has no fixed places, so it is copied without them. */
static vf_status join_lines(vf_source *source, int64_t begin, int64_t end)
{
    const int copy = memfd_create("voroflip", MFD_CLOEXEC);
    bool copied = copy >= 0;
    int64_t bytes = 0;
    for (char text[SAMPLE_BYTES]; copied && begin < end; begin += SAMPLE_BYTES) {
        const int64_t length = vf_least(SAMPLE_BYTES, end - begin);
        ssize_t kept = 0;
        copied = vf_read_at(source->file, begin, length, text);
        for (int64_t i = 0; copied && i < length; i++)
            if (!vf_is_blank(text[i]))
                text[kept++] = text[i];
        copied = copied && write(copy, text, (size_t)kept) == kept;
        bytes += kept;
    }
    vf_source_replace_file(source, copy, bytes);
    return copied ? VF_OK : vf_read_failed();
}

static vf_status find_inline(vf_source *source, const vf_xml_array *found, vf_coded_bytes *coded)
{
    static const char blanks[] = " \t\r\n";
    char text[SAMPLE_BYTES + 1] = "";
    if (!vf_read_at(source->file, found->begin, vf_least(SAMPLE_BYTES, found->end - found->begin),
                    text))
        return vf_read_failed();
    const size_t indent = strspn(text, blanks);
    const char *gap = text + indent + strcspn(text + indent, blanks);
    source->file_bytes = found->end;
    *coded = (vf_coded_bytes){source->file, true, found->begin + (int64_t)indent, 0};
    if (!gap[strspn(gap, blanks)])
        return VF_OK;
    TRY(join_lines(source, found->begin, found->end));
    *coded = (vf_coded_bytes){source->file, true, 0, 0};
    return VF_OK;
}

static void release_values(void *state)
{
    xml_values *array = state;
    free(array->starts);
    free(array->window.bytes);
}

static vf_status use_binary(vf_source *source, const vf_xml_file *file, vf_coded_bytes coded)
{
    xml_values *array = vf_source_new_state(source, sizeof *array);
    if (!array)
        return vf_out_of_memory();
    *array = (xml_values){.coded = coded,
                          .compressor = file->compressor,
                          .swap = file->big_endian != VF_HOST_IS_BIG_ENDIAN,
                          .count_bytes = file->count_bytes,
                          .bytes = vf_source_bytes(source),
                          .window = {.decode = decode_block, .owner = array}};
    source->release = release_values;
    source->read = read_blocks;
    int64_t stored = 0;
    TRY(file->compressor ? read_block_header(source, array, &stored)
                         : read_plain_header(array, &stored));
    array->window.block_count = (array->bytes - 1) / array->window.block_bytes + 1;
    TRY(vf_source_check_extent(source, coded.start,
                               vf_coded_end(&array->coded, stored) - coded.start));
    if (coded.base64 || file->compressor)
        return VF_OK;
    free(array);
    source->state = NULL;
    source->release = NULL;
    return vf_use_plain_values(source, coded.start + file->count_bytes, file->big_endian);
}

vf_status vf_xml_use_array(vf_source *source, const vf_xml_file *file, const vf_xml_array *array)
{
    if (array->format == VF_XML_ASCII) {
        source->file_bytes = array->end;
        if (2 * vf_source_rows(source) * vf_source_width(source) - 1 > array->end - array->begin)
            return damaged("it has too few values");
        return vf_use_text_values(source, array->begin, false);
    }
    vf_coded_bytes coded = {source->file, file->appended_base64, file->appended + array->begin, 0};
    if (array->format == VF_XML_INLINE)
        TRY(find_inline(source, array, &coded));
    else if (!file->appended || array->begin < 0)
        return damaged("its appended data is missing");
    return use_binary(source, file, coded);
}
