/* Reads one array of a NumPy .npz archive, through libzip. */
#include "io/fields/npy.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { SKIP_BYTES = 64 << 10, MOST_HELD_BYTES = 64 << 20 };

typedef struct {
    zip_t *archive;
    zip_stat_t entry;
    zip_file_t *stream;
    int64_t position; /* of the stream */
    vf_npy_header header;
    char *whole; /* all of a small compressed member, from its first read on */
} npz_member;

static void close_stream(npz_member *member)
{
    if (member->stream)
        zip_fclose(member->stream);
    member->stream = NULL;
    member->position = 0;
}

static bool take(npz_member *member, int64_t bytes, void *to)
{
    const int64_t got = zip_fread(member->stream, to, (zip_uint64_t)bytes);
    member->position += vf_most(got, 0);
    /* libzip compares the checksum only when asked for more than there is. */
    return got == bytes && (member->position < (int64_t)member->entry.size ||
                            zip_fread(member->stream, (char[1]){0}, 1) == 0);
}

/* A compressed member can only be read from its start. */
static bool seek(npz_member *member, int64_t offset)
{
    const bool stored = member->entry.comp_method == ZIP_CM_STORE;
    if (offset < member->position)
        close_stream(member);
    if (!member->stream)
        member->stream = zip_fopen_index(member->archive, member->entry.index, 0);
    if (!member->stream)
        return false;
    if (stored && offset != member->position) {
        member->position = offset;
        return zip_fseek(member->stream, offset, SEEK_SET) == 0;
    }
    char skipped[SKIP_BYTES];
    while (member->position < offset)
        if (!take(member, vf_least(SKIP_BYTES, offset - member->position), skipped))
            return false;
    return true;
}

static bool fetch(void *member, int64_t offset, int64_t bytes, void *to)
{
    return seek(member, offset) && take(member, bytes, to);
}

/* libdeflate is over twice as fast as libzip's zlib, but cannot stream. */
static bool is_held_whole(const zip_stat_t *entry)
{
    return entry->comp_method == ZIP_CM_DEFLATE && entry->size <= MOST_HELD_BYTES &&
           entry->comp_size <= MOST_HELD_BYTES;
}

static vf_status inflate_whole(const vf_source *source, npz_member *member)
{
    const zip_stat_t *entry = &member->entry;
    char *stored = malloc(entry->comp_size), *whole = malloc(entry->size);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    close_stream(member);
    member->stream = zip_fopen_index(member->archive, entry->index, ZIP_FL_COMPRESSED);
    vf_status status = stored && whole && inflater ? VF_OK : vf_out_of_memory();
    if (status == VF_OK &&
        (!member->stream ||
         zip_fread(member->stream, stored, entry->comp_size) != (zip_int64_t)entry->comp_size ||
         libdeflate_deflate_decompress(inflater, stored, entry->comp_size, whole, entry->size,
                                       NULL) != LIBDEFLATE_SUCCESS ||
         libdeflate_crc32(0, whole, entry->size) != entry->crc))
        status = vf_fail(VF_ERROR_INPUT, "'%s' is damaged or truncated", source->array);
    close_stream(member);
    libdeflate_free_decompressor(inflater);
    free(stored);
    if (status == VF_OK)
        member->whole = whole;
    else
        free(whole);
    return status;
}

static vf_status read_member(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    npz_member *member = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    const int64_t offset = member->header.offset + first_row * row_bytes;
    if (!member->whole && is_held_whole(&member->entry))
        TRY(inflate_whole(source, member));
    if (member->whole)
        memcpy(values, member->whole + offset, (size_t)(rows * row_bytes));
    else if (!fetch(member, offset, rows * row_bytes, values))
        return vf_fail(VF_ERROR_INPUT, "'%s' is damaged or truncated (%s)", source->array,
                       member->stream ? zip_file_strerror(member->stream)
                                      : zip_strerror(member->archive));
    if (member->header.big_endian != VF_HOST_IS_BIG_ENDIAN)
        vf_swap_bytes(values, vf_type_size(source->type), rows * vf_source_width(source));
    return VF_OK;
}

static void release_member(void *state)
{
    npz_member *member = state;
    close_stream(member);
    free(member->whole);
    if (member->archive)
        zip_discard(member->archive);
}

static vf_status select_member(vf_source *source, int64_t index)
{
    npz_member *member = source->state;
    close_stream(member);
    if (zip_stat_index(member->archive, (zip_uint64_t)index, 0, &member->entry) != 0)
        return vf_fail(VF_ERROR_INPUT, "%s", zip_strerror(member->archive));
    return vf_npy_read_header(source, fetch, member, &member->header);
}

/* Offers the members that have two or more axes, and the one that is named, whatever it holds. */
static vf_status choose_member(vf_source *source, zip_t *archive)
{
    int64_t chosen = 0, arrays = 0;
    for (int64_t index = 0; index < zip_get_num_entries(archive, 0); index++) {
        const char *file = zip_get_name(archive, (zip_uint64_t)index, 0);
        const char *suffix = file ? strrchr(file, '.') : NULL;
        if (!suffix || strcmp(suffix, ".npy") != 0)
            continue;
        arrays++;
        char name[VF_NAME_BYTES];
        (void)snprintf(name, sizeof name, "%.*s", (int)(suffix - file), file);
        const bool named = source->options.array && strcmp(name, source->options.array) == 0;
        if ((named || (select_member(source, index) == VF_OK && source->axes >= 2)) &&
            vf_source_offer(source, name))
            chosen = index;
    }
    if (arrays == 0)
        return vf_fail(VF_ERROR_INPUT, "this is a ZIP archive, such as XLSX, but no NPZ; unpack "
                                       "it, or save a sheet as CSV");
    TRY(vf_source_check_choice(source));
    return select_member(source, chosen);
}

static vf_status check_member(const vf_source *source, const npz_member *member)
{
    const zip_stat_t *entry = &member->entry;
    TRY(vf_source_check_shape(source));
    const double bytes = (double)(member->header.offset + vf_source_bytes(source));
    const int ratio = entry->comp_method == ZIP_CM_STORE     ? 1
                      : entry->comp_method == ZIP_CM_DEFLATE ? VF_DEFLATE_RATIO
                                                             : VF_ANY_RATIO;
    TRY(vf_check_packing(bytes, (int64_t)entry->size, 1));
    return vf_check_packing(bytes, vf_least((int64_t)entry->comp_size, source->file_bytes), ratio);
}

vf_status vf_npz_open(vf_source *source)
{
    npz_member *member = vf_source_new_state(source, sizeof *member);
    if (!member)
        return vf_out_of_memory();
    source->release = release_member;
    source->read = read_member;
    member->archive = zip_open(source->path, ZIP_RDONLY, NULL);
    if (!member->archive)
        return vf_fail(VF_ERROR_INPUT, "the NPZ or ZIP archive is damaged or truncated");
    TRY(choose_member(source, member->archive));
    TRY(check_member(source, member));
    if (member->header.fortran) {
        TRY(vf_source_wrap(source));
        TRY(vf_use_fortran_stream(source));
    }
    vf_source *stored = NULL;
    return vf_split_last_axis(source, &stored);
}
