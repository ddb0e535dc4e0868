/* Whole chunks go straight to the file, past HDF5's cache. What never fills one is contiguous. */
#include "io/hdf5_stream.h"

#include "io/source.h"
#include "io/try.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 18 };

static int64_t row_bytes(const vf_hdf5_stream *stream)
{
    return stream->width * (int64_t)vf_type_size(stream->type);
}

static int64_t chunk_rows(const vf_hdf5_stream *stream)
{
    return CHUNK_BYTES / row_bytes(stream);
}

static vf_status create(vf_hdf5_stream *stream, int64_t rows, bool grows)
{
    const int axes = stream->width > 1 ? 2 : 1;
    const hsize_t shape[] = {rows, stream->width}, most[] = {H5S_UNLIMITED, stream->width};
    const hid_t space = H5Screate_simple(axes, shape, grows ? most : NULL);
    const hid_t link = H5Pcreate(H5P_LINK_CREATE), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(link, 1);
    H5Pset_obj_track_times(layout, 0);
    if (grows)
        H5Pset_chunk(layout, axes, shape);
    stream->dataset = H5Dcreate2(stream->group, stream->name, vf_hdf5_native_type(stream->type),
                                 space, link, layout, H5P_DEFAULT);
    vf_hdf5_release(layout);
    vf_hdf5_release(link);
    vf_hdf5_release(space);
    return stream->dataset < 0 ? vf_hdf5_fail(VF_ERROR_IO, stream->name) : VF_OK;
}

static vf_status write_chunk(vf_hdf5_stream *stream, const void *chunk, int64_t rows)
{
    if (stream->written == 0)
        TRY(create(stream, rows, true));
    const hsize_t start[] = {stream->written, 0}, shape[] = {stream->written + rows, stream->width};
    stream->written += rows;
    stream->held = 0;
    if (H5Dset_extent(stream->dataset, shape) < 0 ||
        H5Dwrite_chunk(stream->dataset, H5P_DEFAULT, 0, start,
                       chunk_rows(stream) * row_bytes(stream), chunk) < 0)
        return vf_hdf5_fail(VF_ERROR_IO, stream->name);
    return VF_OK;
}

vf_status vf_stream_append(vf_hdf5_stream *stream, const void *rows, int64_t count)
{
    const int64_t bytes = row_bytes(stream), full = chunk_rows(stream);
    if (count > 0 && !stream->chunk && !(stream->chunk = malloc(CHUNK_BYTES)))
        return vf_out_of_memory();
    for (int64_t done = 0, taken = 0; done < count; done += taken) {
        const char *from = (const char *)rows + done * bytes;
        taken = vf_least(count - done, full - stream->held);
        if (taken < full)
            from = (char *)memcpy(stream->chunk + stream->held * bytes, from, taken * bytes) -
                   stream->held * bytes;
        stream->held += taken;
        if (stream->held == full)
            TRY(write_chunk(stream, from, full));
    }
    return VF_OK;
}

static vf_status write_rest(vf_hdf5_stream *stream)
{
    const int64_t held = stream->held;
    if (stream->written == 0) {
        TRY(create(stream, held, false));
        if (held > 0 && H5Dwrite(stream->dataset, vf_hdf5_native_type(stream->type), H5S_ALL,
                                 H5S_ALL, H5P_DEFAULT, stream->chunk) < 0)
            return vf_hdf5_fail(VF_ERROR_IO, stream->name);
    } else if (held > 0) {
        memset(stream->chunk + held * row_bytes(stream), 0, CHUNK_BYTES - held * row_bytes(stream));
        TRY(write_chunk(stream, stream->chunk, held));
    }
    return VF_OK;
}

vf_status vf_stream_close(vf_hdf5_stream *stream, vf_status status)
{
    if (status == VF_OK)
        status = write_rest(stream);
    if (stream->dataset > 0 && H5Dclose(stream->dataset) < 0 && status == VF_OK)
        status = vf_hdf5_fail(VF_ERROR_IO, stream->name);
    free(stream->chunk);
    return status;
}
