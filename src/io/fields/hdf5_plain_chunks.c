/* Reads large, unfiltered chunks of whole rows on all threads, straight from the file. This is how
 * a simulation stores the frames that it appends. */
#include "io/fields/hdf5_source.h"

#include <math.h>
#include <string.h>

/* HDF5 goes through all chunks to find one. Passing a chunk takes well under the time in which all
 * threads read this much. */
enum { BYTES_PER_CHUNK_PASSED = 16 << 10 };

/* HDF5's versions disagree on addresses after a user block, and on which chunk is which if an
 * inner axis can grow. */
static bool has_sure_addresses(const vf_source *source, const vf_hdf5_dataset *input)
{
    hsize_t user_block = 1, most[H5S_MAX_RANK] = {0};
    const hid_t creation = H5Fget_create_plist(input->file), space = H5Dget_space(input->dataset);
    H5Pget_userblock(creation, &user_block);
    H5Sget_simple_extent_dims(space, NULL, most);
    vf_hdf5_release(space);
    vf_hdf5_release(creation);
    bool sure = user_block == 0;
    for (int axis = 1; axis < source->axes; axis++)
        sure &= most[axis] == (hsize_t)source->shape[axis];
    return sure;
}

bool vf_hdf5_has_large_chunks(const vf_source *source)
{
    const vf_hdf5_dataset *input = source->state;
    double chunks = 1, bytes = (double)vf_type_size(source->type);
    for (int axis = 0; axis < source->axes; axis++) {
        chunks *= ceil((double)source->shape[axis] / (double)input->chunk_shape[axis]);
        bytes *= (double)input->chunk_shape[axis];
    }
    return bytes <= UINT32_MAX && bytes >= chunks * BYTES_PER_CHUNK_PASSED &&
           has_sure_addresses(source, input);
}

/* HADDR_UNDEF if it was never written. */
static haddr_t find_chunk(const vf_source *source, const hsize_t corner[VF_MAX_AXES])
{
    vf_hdf5_dataset *input = source->state;
    if (input->found_address &&
        memcmp(corner, input->found_corner, sizeof input->found_corner) == 0)
        return input->found_address;
    memcpy(input->found_corner, corner, sizeof input->found_corner);
    if (H5Dget_chunk_info_by_coord(input->dataset, corner, &(unsigned){0}, &input->found_address,
                                   &(hsize_t){0}) < 0 ||
        input->found_address > (haddr_t)source->file_bytes)
        input->found_address = HADDR_UNDEF;
    return input->found_address;
}

vf_status vf_hdf5_read_large_chunks(vf_source *source, int64_t first_row, int64_t rows,
                                    void *values)
{
    const vf_hdf5_dataset *input = source->state;
    const hsize_t *shape = input->chunk_shape;
    const int64_t row_bytes = vf_source_row_bytes(source);
    for (int64_t done = 0, count = 0; done < rows; done += count) {
        hsize_t corner[VF_MAX_AXES] = {0};
        int64_t inside = 0;
        count = vf_hdf5_place_in_chunks(source, first_row + done, corner, &inside);
        count = vf_least(count, rows - done);
        for (int axis = 0; axis < source->axes; axis++)
            corner[axis] *= shape[axis];
        const haddr_t address = find_chunk(source, corner);
        char *to = (char *)values + done * row_bytes;
        TRY(address == HADDR_UNDEF
                ? vf_hdf5_read_any_layout(source, first_row + done, count, to)
                : vf_read_values(source, (int64_t)address + inside * row_bytes, count * row_bytes,
                                 input->swap != VF_HOST_IS_BIG_ENDIAN, to));
    }
    return VF_OK;
}
