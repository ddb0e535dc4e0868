/* An array of known shape that the ranks write in pieces, as HDF5 or NPY. */
#include "cli/synth_file.h"

#include "io/hdf5_common.h"
#include "io/ranks.h"
#include "io/try.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

enum { NPY_PREFIX = 10, NPY_HEADER = 128 };

size_t synth_row_bytes(const synth_layout *layout)
{
    return layout->shape[layout->axes - 1] * (layout->points ? sizeof(double) : sizeof(float));
}

static vf_status cannot_write(const synth_file *file)
{
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", file->output->path,
                   errno ? strerror(errno) : "HDF5 failed");
}

/* A full disk is better found now than after minutes of writing. */
static vf_status check_room(const synth_file *file)
{
    double bytes = (double)synth_row_bytes(&file->layout);
    for (int a = 0; a + 1 < file->layout.axes; a++)
        bytes *= (double)file->layout.shape[a];
    struct statvfs disk;
    if (statvfs(file->output->temporary, &disk) != 0 || disk.f_blocks == 0)
        return VF_OK;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes <= room)
        return VF_OK;
    return vf_fail(VF_ERROR_IO, "%s needs %.3g GB, but its disk has %.3g GB free",
                   file->output->path, bytes / 1e9, room / 1e9);
}

static vf_status write_npy_header(synth_file *file)
{
    const synth_layout *layout = &file->layout;
    char header[2 * NPY_HEADER] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER - NPY_PREFIX};
    int used = NPY_PREFIX;
    used += snprintf(header + used, sizeof header - used,
                     "{'descr': '%cf%d', 'fortran_order': False, 'shape': (",
                     __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', layout->points ? 8 : 4);
    for (int a = 0; a < layout->axes; a++)
        used += snprintf(header + used, sizeof header - used, "%llu%s",
                         (unsigned long long)layout->shape[a], a + 1 < layout->axes ? ", " : ")}");
    memset(header + used, ' ', sizeof header - used);
    header[NPY_HEADER - 1] = '\n';
    file->offset = NPY_HEADER;
    return vf_write_at(file->queue.descriptor, header, NPY_HEADER, 0) ? VF_OK : cannot_write(file);
}

static bool mark_dim(const synth_file *file, hid_t dataset)
{
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t dim = H5Acreate2(dataset, "dim", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(dim, H5T_NATIVE_INT, &file->layout.dim) >= 0;
    H5Sclose(scalar);
    return H5Aclose(dim) >= 0 && written;
}

/* Leaves room for the values, which the ranks then write as they do those of NPY. */
static vf_status lay_out_hdf5(synth_file *file)
{
    vf_hdf5_prepare();
    errno = 0;
    const hid_t made = vf_hdf5_create_draft(file->output->temporary, H5P_DEFAULT);
    if (made < 0)
        return cannot_write(file);
    const hid_t space = H5Screate_simple(file->layout.axes, file->layout.shape, NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_obj_track_times(creation, false);
    const hid_t dataset =
        H5Dcreate2(made, "field", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Pclose(creation);
    H5Sclose(space);
    file->offset = (int64_t)H5Dget_offset(dataset);
    const bool laid_out = file->offset >= 0 && mark_dim(file, dataset);
    vf_hdf5_release(dataset);
    return H5Fclose(made) >= 0 && laid_out ? VF_OK : cannot_write(file);
}

static vf_status open_on_this_rank(synth_file *file)
{
    TRY(check_room(file));
    TRY(vf_write_queue_open(file->output->temporary, file->output->path, &file->queue));
    if (file->output->exchange->rank != 0)
        return VF_OK;
    return file->layout.npy ? write_npy_header(file) : lay_out_hdf5(file);
}

vf_status synth_file_open(const vf_output *output, const synth_layout *layout, synth_file *file)
{
    *file = (synth_file){.output = output, .layout = *layout, .queue.descriptor = -1};
    TRY(vf_agree(output->exchange, open_on_this_rank(file)));
    return vf_share_bytes(output->exchange, &file->offset, sizeof file->offset);
}

vf_status synth_file_write(synth_file *file, int64_t first_row, int64_t rows, const void *values)
{
    const size_t row_bytes = synth_row_bytes(&file->layout);
    return vf_write_queue_add(&file->queue, values, (size_t)rows * row_bytes,
                              file->offset + first_row * (int64_t)row_bytes);
}

vf_status synth_file_close(synth_file *file, vf_status status)
{
    return vf_write_queue_close(&file->queue, status);
}
