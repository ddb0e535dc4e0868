/* Reads a chunked dataset through a cache of whole chunks, which all threads decompress.
 *
 * Chunks are numbered with x fastest, which is the order in which rows need them, and chunk n lies
 * in slot n modulo the number of slots. */
#include "io/fields/hdf5_source.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SPARE_BYTES = 256 << 20, /* most to spend on chunks that only later frames need */
    BATCH_BYTES = 256 << 10, /* least work for each thread in one round */
    MAX_SLOTS = 1 << 22
};

typedef struct {
    int64_t chunk; /* which one `values` holds, plus 1; 0 for none */
    char *values;
    char *stored; /* the bytes of the file, while they wait to be decoded */
    size_t stored_bytes;
    uint32_t skipped; /* a bit for each filter that this chunk did not pass through */
    vf_status status;
} chunk_slot;

typedef struct vf_chunk_cache {
    const hsize_t *shape;
    int64_t grid[VF_MAX_AXES]; /* chunks along each axis */
    int64_t chunk_count, chunk_bytes, batch, slot_count;
    bool own_decoding;                 /* there are no filters but these two, in this order */
    uint32_t shuffle_bit, deflate_bit; /* 0 if absent */
    chunk_slot *slots;
} chunk_cache;

void vf_chunk_cache_destroy(chunk_cache *cache)
{
    if (!cache)
        return;
    for (int64_t i = 0; cache->slots && i < cache->slot_count; i++) {
        free(cache->slots[i].values);
        free(cache->slots[i].stored);
    }
    free(cache->slots);
    free(cache);
}

static void find_filters(chunk_cache *cache, const vf_hdf5_dataset *input)
{
    unsigned options = 0;
    H5Pget_chunk_opts(input->creation, &options);
    const int count = H5Pget_nfilters(input->creation);
    cache->own_decoding = input->plain && options == 0 && count > 0;
    for (int i = 0; cache->own_decoding && i < count; i++) {
        const H5Z_filter_t filter =
            H5Pget_filter2(input->creation, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        if (filter == H5Z_FILTER_SHUFFLE && i == 0)
            cache->shuffle_bit = 1;
        else if (filter == H5Z_FILTER_DEFLATE && !cache->deflate_bit)
            cache->deflate_bit = 1U << i;
        else
            cache->own_decoding = false;
    }
}

/* A chunk that is several planes thick is needed again for each, so its whole layer is kept. */
static vf_status count_slots(chunk_cache *cache, const vf_source *source)
{
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const int64_t across = cache->grid[source->axes - 1];
    /* With several chunks for each thread, few wait long for their first or for the last. */
    const int64_t each =
        vf_most(1 + BATCH_BYTES / cache->chunk_bytes, source->options.threads > 1 ? 4 : 1);
    const int64_t ahead = cache->own_decoding ? each * source->options.threads : 1;
    cache->batch = vf_most(across, vf_least(ahead, SPARE_BYTES / cache->chunk_bytes));
    if (across > MAX_SLOTS || (double)across * (double)cache->chunk_bytes > memory / 2)
        return vf_fail(VF_ERROR_INPUT, "the chunks that one row crosses do not fit in memory");

    int64_t kept = 0, layer = across;
    for (int axis = source->axes - 3; axis >= 0; axis--) {
        layer *= cache->grid[axis + 1];
        const double budget = axis == 0 && source->leading_time ? SPARE_BYTES : memory / 4;
        if (cache->shape[axis] > 1 && layer <= MAX_SLOTS &&
            (double)layer * (double)cache->chunk_bytes <= budget)
            kept = layer;
    }
    cache->slot_count = vf_least(cache->chunk_count, kept + cache->batch);
    return VF_OK;
}

static vf_status prepare_cache(chunk_cache *cache, const vf_source *source)
{
    const vf_hdf5_dataset *input = source->state;
    cache->shape = input->chunk_shape;
    cache->chunk_count = 1;
    cache->chunk_bytes = (int64_t)vf_type_size(source->type);
    for (int axis = 0; axis < source->axes; axis++) {
        const int64_t length = (int64_t)cache->shape[axis];
        if (length < 1 || length > UINT32_MAX / cache->chunk_bytes)
            return vf_fail(VF_ERROR_INPUT, "the chunks are empty or larger than 4 GB");
        cache->grid[axis] = (source->shape[axis] + length - 1) / length;
        cache->chunk_count *= cache->grid[axis];
        cache->chunk_bytes *= length;
    }
    find_filters(cache, input);
    TRY(count_slots(cache, source));
    cache->slots = calloc((size_t)cache->slot_count, sizeof *cache->slots);
    return cache->slots ? VF_OK : vf_out_of_memory();
}

/* Has HDF5 decode the part of a chunk that lies inside the dataset. */
static herr_t read_decoded(const vf_source *source, const hsize_t *start, char *values)
{
    const vf_hdf5_dataset *input = source->state;
    const hsize_t corner[VF_MAX_AXES] = {0}, *shape = input->chunks->shape;
    hsize_t count[VF_MAX_AXES];
    for (int axis = 0; axis < source->axes; axis++)
        count[axis] =
            (hsize_t)vf_least((int64_t)shape[axis], source->shape[axis] - (int64_t)start[axis]);
    const hid_t in_file = H5Dget_space(input->dataset);
    const hid_t in_memory = H5Screate_simple(source->axes, shape, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, corner, NULL, count, NULL);
    const herr_t result =
        H5Dread(input->dataset, input->memory_type, in_memory, in_file, H5P_DEFAULT, values);
    vf_hdf5_release(in_memory);
    vf_hdf5_release(in_file);
    return result;
}

/* The part that needs HDF5, and so one thread. */
static vf_status fetch(const vf_source *source, int64_t chunk, chunk_slot *slot)
{
    const vf_hdf5_dataset *input = source->state;
    const chunk_cache *cache = input->chunks;
    hsize_t start[VF_MAX_AXES], bytes = 0;
    for (int axis = source->axes - 1; axis >= 0; axis--) {
        start[axis] = (hsize_t)(chunk % cache->grid[axis]) * cache->shape[axis];
        chunk /= cache->grid[axis];
    }
    /* A chunk that was never written has no size, and HDF5 gives its fill values. */
    if (cache->own_decoding && H5Dget_chunk_storage_size(input->dataset, start, &bytes) < 0)
        bytes = 0;
    slot->stored_bytes = bytes <= 2 * (hsize_t)cache->chunk_bytes + BATCH_BYTES ? bytes : 0;
    free(slot->stored);
    slot->stored = slot->stored_bytes ? malloc(slot->stored_bytes) : NULL;
    if (!slot->values)
        slot->values = calloc(1, (size_t)cache->chunk_bytes);
    if (!slot->values || (slot->stored_bytes && !slot->stored))
        return vf_out_of_memory();
    const herr_t result = slot->stored ? H5Dread_chunk(input->dataset, H5P_DEFAULT, start,
                                                       &slot->skipped, slot->stored)
                                       : read_decoded(source, start, slot->values);
    return result >= 0 ? VF_OK : vf_hdf5_fail(VF_ERROR_INPUT, "a chunk cannot be read");
}

static inline void interleave(char *restrict to, const char *restrict from, int64_t count, int size)
{
    for (int64_t i = 0; i < count; i++)
        for (int byte = 0; byte < size; byte++)
            to[i * size + byte] = from[byte * count + i];
}

/* The shuffle filter stores all first bytes, then all second bytes, and so on. */
static void unshuffle(char *to, const char *from, int64_t bytes, size_t size)
{
    if (size == 2)
        interleave(to, from, bytes / 2, 2);
    else if (size == 4)
        interleave(to, from, bytes / 4, 4);
    else
        interleave(to, from, bytes / 8, 8);
}

static vf_status decode(const chunk_cache *cache, chunk_slot *slot, size_t size)
{
    const bool shuffled = (cache->shuffle_bit & ~slot->skipped) && size > 1;
    char *inflated = shuffled ? malloc((size_t)cache->chunk_bytes) : slot->values;
    if (!inflated)
        return VF_ERROR_MEMORY;
    const size_t bytes = (size_t)cache->chunk_bytes;
    bool whole = slot->stored_bytes == bytes;
    if (cache->deflate_bit & ~slot->skipped)
        whole = vf_inflate(slot->stored, slot->stored_bytes, inflated, bytes);
    else if (whole)
        memcpy(inflated, slot->stored, bytes);
    if (shuffled && whole)
        unshuffle(slot->values, inflated, cache->chunk_bytes, size);
    if (shuffled)
        free(inflated);
    free(slot->stored);
    slot->stored = NULL;
    return whole ? VF_OK : VF_ERROR_INPUT;
}

static bool holds(const chunk_cache *cache, int64_t chunk)
{
    return cache->slots[chunk % cache->slot_count].chunk == chunk + 1;
}

/* The calling thread fetches, while the others decode what it has. */
static vf_status fetch_and_decode(const vf_source *source, int64_t first, int64_t end)
{
    const chunk_cache *cache = ((const vf_hdf5_dataset *)source->state)->chunks;
    vf_status status = VF_OK;
#pragma omp parallel num_threads(source->options.threads) if (cache->own_decoding)
#pragma omp master
    for (int64_t chunk = first; status == VF_OK && chunk < end; chunk++) {
        if (holds(cache, chunk))
            continue;
        chunk_slot *slot = &cache->slots[chunk % cache->slot_count];
        slot->status = status = fetch(source, chunk, slot);
        slot->chunk = status == VF_OK && !slot->stored ? chunk + 1 : 0;
        if (status == VF_OK && slot->stored) {
#pragma omp task firstprivate(chunk, slot)
            {
                slot->status = decode(cache, slot, vf_type_size(source->type));
                slot->chunk = slot->status == VF_OK ? chunk + 1 : 0;
            }
        }
    }
    return status;
}

/* Loads the `needed` chunks from `first` on, and with them enough to keep all threads busy. A bad
 * chunk is an error only once it is needed, so the frames before it are kept. */
static vf_status load(const vf_source *source, int64_t first, int64_t needed)
{
    const chunk_cache *cache = ((const vf_hdf5_dataset *)source->state)->chunks;
    int64_t missing = first;
    while (missing < first + needed && holds(cache, missing))
        missing++;
    if (missing == first + needed)
        return VF_OK;

    const vf_status fetched =
        fetch_and_decode(source, missing, vf_least(first + cache->batch, cache->chunk_count));
    while (missing < first + needed && holds(cache, missing))
        missing++;
    if (missing == first + needed)
        return VF_OK;
    TRY(fetched);
    return cache->slots[missing % cache->slot_count].status == VF_ERROR_MEMORY
               ? vf_out_of_memory()
               : vf_fail(VF_ERROR_INPUT, "a compressed chunk is damaged");
}

/* Copies rows that cross the same chunks. `inside` is the first one's number in those chunks. */
static void copy_rows(const vf_source *source, int64_t first_chunk, int64_t inside, int64_t rows,
                      char *values)
{
    const vf_hdf5_dataset *input = source->state;
    const chunk_cache *cache = input->chunks;
    const size_t size = vf_type_size(source->type);
    const int64_t piece = (int64_t)(cache->shape[source->axes - 1] * size);
    const int64_t row_bytes = vf_source_row_bytes(source);
#pragma omp parallel for num_threads(source->options.threads) if (rows * row_bytes > BATCH_BYTES)
    for (int64_t row = 0; row < rows; row++) {
        char *to = values + row * row_bytes;
        for (int64_t at = 0, chunk = first_chunk; at < row_bytes; at += piece, chunk++)
            memcpy(to + at, cache->slots[chunk % cache->slot_count].values + (inside + row) * piece,
                   (size_t)vf_least(piece, row_bytes - at));
        if (input->swap)
            vf_swap_bytes(to, size, vf_source_width(source));
    }
}

vf_status vf_hdf5_read_chunked(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    vf_hdf5_dataset *input = source->state;
    if (!input->chunks)
        input->chunks = calloc(1, sizeof *input->chunks);
    chunk_cache *cache = input->chunks;
    if (!cache)
        return vf_out_of_memory();
    if (!cache->slots)
        TRY(prepare_cache(cache, source));

    for (int64_t done = 0; done < rows;) {
        hsize_t place[VF_MAX_AXES];
        int64_t chunk = 0, inside = 0;
        const int64_t count = vf_least(
            rows - done, vf_hdf5_place_in_chunks(source, first_row + done, place, &inside));
        for (int axis = 0; axis < source->axes; axis++)
            chunk = chunk * cache->grid[axis] + (int64_t)place[axis];
        TRY(load(source, chunk, cache->grid[source->axes - 1]));
        copy_rows(source, chunk, inside, count,
                  (char *)values + done * vf_source_row_bytes(source));
        done += count;
    }
    return VF_OK;
}
