/* Opens an HDF5 dataset, and finds the fastest way to read its layout. */
#include "io/fields/hdf5_source.h"

#include "io/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* HDF5's own cache serves only the datasets behind a virtual one. */
enum { VIRTUAL_CACHE_BYTES = 64 << 20, CHUNK_CACHE_SLOTS = 10007 };

static hid_t open_dataset(hid_t file, const char *name, size_t cache_bytes)
{
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, CHUNK_CACHE_SLOTS, cache_bytes, 1);
    const hid_t dataset = H5Dopen2(file, name, access);
    vf_hdf5_release(access);
    return dataset;
}

bool vf_hdf5_is_numeric(hid_t type)
{
    const H5T_class_t class = H5Tget_class(type);
    return class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM;
}

static vf_status find_type(vf_source *source, vf_hdf5_dataset *input)
{
    bool big_endian = false;
    const hid_t stored = input->memory_type = H5Dget_type(input->dataset);
    input->plain = vf_hdf5_plain_type(stored, &source->type, &big_endian);
    input->swap = input->plain && big_endian != VF_HOST_IS_BIG_ENDIAN;
    if (input->plain)
        return VF_OK;
    if (!vf_hdf5_is_numeric(stored) || H5Tget_precision(stored) > 64)
        return vf_fail(VF_ERROR_INPUT, "'%s' does not hold integers or floats of up to 64 bits",
                       source->array);
    /* Such as 12-bit integers or bfloat16, which these wider types hold exactly. */
    source->type = H5Tget_class(stored) == H5T_FLOAT ? VF_FLOAT64 : VF_INT64;
    vf_hdf5_release(stored);
    input->memory_type = H5Tcopy(vf_hdf5_native_type(source->type));
    return VF_OK;
}

static vf_status find_shape(vf_source *source, const vf_hdf5_dataset *input)
{
    hsize_t shape[H5S_MAX_RANK] = {0};
    const hid_t space = H5Dget_space(input->dataset);
    source->axes = H5Sget_simple_extent_dims(space, shape, NULL);
    vf_hdf5_release(space);
    for (int axis = 0; axis < VF_MAX_AXES; axis++)
        source->shape[axis] = (int64_t)shape[axis];
    return vf_source_check_shape(source);
}

/* Splits a row's number into its place along each axis. The last is 0. */
static void locate_row(const vf_source *source, int64_t row, hsize_t *place)
{
    place[source->axes - 1] = 0;
    for (int axis = source->axes - 2; axis >= 0; axis--) {
        place[axis] = (hsize_t)(row % source->shape[axis]);
        row /= source->shape[axis];
    }
}

int64_t vf_hdf5_place_in_chunks(const vf_source *source, int64_t row, hsize_t *chunk,
                                int64_t *inside)
{
    const hsize_t *shape = ((const vf_hdf5_dataset *)source->state)->chunk_shape;
    const int y = source->axes - 2;
    locate_row(source, row, chunk);
    const int64_t rows =
        vf_least(source->shape[y] - (int64_t)chunk[y], (int64_t)(shape[y] - chunk[y] % shape[y]));
    *inside = 0;
    for (int axis = 0; axis <= y; axis++) {
        *inside = *inside * (int64_t)shape[axis] + (int64_t)(chunk[axis] % shape[axis]);
        chunk[axis] /= shape[axis];
    }
    return rows;
}

vf_status vf_hdf5_read_any_layout(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const vf_hdf5_dataset *input = source->state;
    const int y = source->axes - 2;
    hsize_t start[VF_MAX_AXES], count[VF_MAX_AXES] = {1, 1, 1, 1, 1};
    count[y + 1] = (hsize_t)vf_source_width(source);
    for (int64_t done = 0; done < rows; done += (int64_t)count[y]) {
        locate_row(source, first_row + done, start);
        count[y] = (hsize_t)vf_least(rows - done, source->shape[y] - (int64_t)start[y]);
        if (vf_hdf5_read_box(input->dataset, input->memory_type, start, count,
                             (char *)values + done * vf_source_row_bytes(source)) < 0)
            return vf_hdf5_fail(VF_ERROR_INPUT, "the data cannot be read");
    }
    if (input->swap)
        vf_swap_bytes(values, vf_type_size(source->type), rows * vf_source_width(source));
    return VF_OK;
}

/* HDF5 would quietly give fill values for a file that is gone. It looks for each under its own
 * name, and then beside the virtual file. */
static vf_status check_virtual_files(const vf_source *source, const vf_hdf5_dataset *input)
{
    size_t count = 0;
    if (!getenv("HDF5_VDS_PREFIX"))
        H5Pget_virtual_count(input->creation, &count);
    const int folder = (int)(basename(source->path) - source->path);
    for (size_t i = 0; i < count; i++) {
        char name[PATH_MAX] = "", beside[PATH_MAX];
        H5Pget_virtual_filename(input->creation, i, name, sizeof name - 1);
        TRY(vf_format_path(beside, "%.*s%s", folder, source->path,
                           name[0] == '/' ? basename(name) : name));
        if (!strchr(name, '%') && access(name, R_OK) != 0 && access(beside, R_OK) != 0)
            return vf_fail(VF_ERROR_INPUT, "the virtual dataset '%s' needs %s, which is missing",
                           source->array, name);
    }
    return VF_OK;
}

static void release_dataset(void *state)
{
    vf_hdf5_dataset *input = state;
    vf_chunk_cache_destroy(input->chunks);
    vf_hdf5_release(input->memory_type);
    vf_hdf5_release(input->creation);
    vf_hdf5_release(input->dataset);
    vf_hdf5_release(input->file);
}

/* Whether the values are stored as they are in memory, and in the source's own file. */
static bool is_plain_and_own(const vf_hdf5_dataset *input)
{
    H5O_info_t file, dataset;
    return input->plain && H5Oget_info2(input->file, &file, H5O_INFO_BASIC) >= 0 &&
           H5Oget_info2(input->dataset, &dataset, H5O_INFO_BASIC) >= 0 &&
           file.fileno == dataset.fileno && H5Pget_external_count(input->creation) == 0;
}

static vf_status choose_chunk_reader(vf_source *source, vf_hdf5_dataset *input)
{
    if (H5Pget_chunk(input->creation, VF_MAX_AXES, input->chunk_shape) != source->axes)
        return vf_fail(VF_ERROR_INPUT, "the chunks do not have the axes of their dataset");
    const bool filtered = H5Pget_nfilters(input->creation) > 0;
    source->storage = filtered ? "chunked and filtered" : "chunked";
    /* Plain chunks of whole rows can be read in part, with no copy. */
    if (filtered || input->chunk_shape[source->axes - 1] != (hsize_t)vf_source_width(source))
        source->read = vf_hdf5_read_chunked;
    else if (is_plain_and_own(input) && vf_hdf5_has_large_chunks(source))
        source->read = vf_hdf5_read_large_chunks;
    return VF_OK;
}

static vf_status choose_reader(vf_source *source, vf_hdf5_dataset *input)
{
    input->creation = H5Dget_create_plist(input->dataset);
    const H5D_layout_t layout = H5Pget_layout(input->creation);
    source->read = vf_hdf5_read_any_layout;
    if (layout == H5D_VIRTUAL) {
        source->storage = "virtual";
        vf_hdf5_release(input->dataset);
        input->dataset = open_dataset(input->file, source->array, VIRTUAL_CACHE_BYTES);
        return check_virtual_files(source, input);
    }
    if (layout == H5D_CHUNKED)
        return choose_chunk_reader(source, input);
    source->storage = "contiguous";
    const haddr_t offset = is_plain_and_own(input) && H5Dget_storage_size(input->dataset) > 0
                               ? H5Dget_offset(input->dataset)
                               : HADDR_UNDEF;
    if (offset == HADDR_UNDEF)
        return VF_OK;

    /* HDF5 reads on one thread, so it is left out from here on. */
    const bool big_endian = input->swap != VF_HOST_IS_BIG_ENDIAN;
    release_dataset(input);
    free(input);
    source->state = NULL;
    source->release = NULL;
    return vf_use_plain_values(source, (int64_t)offset, big_endian);
}

vf_status vf_hdf5_open_dataset(vf_source *source, hid_t file, const char *name, bool with_time)
{
    vf_hdf5_dataset *input = vf_source_new_state(source, sizeof *input);
    if (!input)
        return vf_out_of_memory();
    source->release = release_dataset;
    if (name != source->array)
        (void)snprintf(source->array, sizeof source->array, "%s", name);
    H5Iinc_ref(file);
    input->file = file;
    input->dataset = open_dataset(input->file, name, 0);
    if (input->dataset < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, name);
    vf_source *stored = NULL;
    TRY(find_type(source, input));
    TRY(find_shape(source, input));
    TRY(vf_split_last_axis(source, &stored));
    if (with_time)
        TRY(vf_hdf5_find_time(source, input));
    TRY(choose_reader(stored, input));
    source->storage = stored->storage;
    return VF_OK;
}
