/* An array of known shape that the ranks write in pieces, as HDF5 or NPY. */
#include "cli/synth_file.h"

#include "hdf5_access.h"
#include "io/hdf5_common.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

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

static vf_status write_at(const synth_file *file, const char *bytes, size_t count, off_t offset)
{
    while (count > 0) {
        const ssize_t written = pwrite(file->descriptor, bytes, count, offset);
        if (written < 0)
            return cannot_write(file);
        bytes += written;
        offset += written;
        count -= (size_t)written;
    }
    return VF_OK;
}

static vf_status open_npy(synth_file *file)
{
    const synth_layout *layout = &file->layout;
    file->descriptor = open(file->output->temporary, O_WRONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        return cannot_write(file);
    if (file->output->exchange->rank != 0)
        return VF_OK;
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
    return write_at(file, header, NPY_HEADER, 0);
}

static bool mark_dim(const synth_file *file)
{
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t dim =
        H5Acreate2(file->dataset, "dim", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(dim, H5T_NATIVE_INT, &file->layout.dim) >= 0;
    H5Sclose(scalar);
    return H5Aclose(dim) >= 0 && written;
}

static vf_status open_hdf5(synth_file *file)
{
    vf_hdf5_prepare();
    errno = 0;
    const hid_t access = vf_hdf5_shared_access(file->output->exchange);
    file->file = H5Fcreate(file->output->temporary, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    TRY(vf_agree(file->output->exchange, file->file < 0 ? cannot_write(file) : VF_OK));

    const hid_t space = H5Screate_simple(file->layout.axes, file->layout.shape, NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Pset_obj_track_times(creation, false);
    file->dataset = H5Dcreate2(file->file, "field", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, creation,
                               H5P_DEFAULT);
    H5Pclose(creation);
    H5Sclose(space);
    return file->dataset >= 0 && mark_dim(file) ? VF_OK : cannot_write(file);
}

vf_status synth_file_open(const vf_output *output, const synth_layout *layout, synth_file *file)
{
    *file = (synth_file){output, *layout, -1, H5I_INVALID_HID, H5I_INVALID_HID};
    TRY(vf_agree(output->exchange, check_room(file)));
    return vf_agree(output->exchange, layout->npy ? open_npy(file) : open_hdf5(file));
}

/* Transfers are independent, so ranks need not write equally many pieces. */
static vf_status write_hdf5(const synth_file *file, hsize_t first_row, hsize_t rows,
                            const void *values)
{
    const synth_layout *layout = &file->layout;
    hsize_t start[4] = {0}, count[4];
    count[layout->axes - 1] = layout->shape[layout->axes - 1];
    for (int a = layout->axes - 2; a >= 0; a--) {
        start[a] = first_row % layout->shape[a];
        first_row /= layout->shape[a];
        count[a] = rows < layout->shape[a] ? rows : layout->shape[a];
        rows /= count[a];
    }
    errno = 0;
    const hid_t piece = H5Screate_simple(layout->axes, count, NULL);
    const hid_t place = H5Dget_space(file->dataset);
    const bool written =
        H5Sselect_hyperslab(place, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
        H5Dwrite(file->dataset, H5T_NATIVE_FLOAT, piece, place, H5P_DEFAULT, values) >= 0;
    const vf_status status = written ? VF_OK : cannot_write(file);
    H5Sclose(place);
    H5Sclose(piece);
    return status;
}

vf_status synth_file_write(const synth_file *file, int64_t first_row, int64_t rows,
                           const void *values)
{
    if (!file->layout.npy)
        return write_hdf5(file, (hsize_t)first_row, (hsize_t)rows, values);
    const size_t row_bytes = synth_row_bytes(&file->layout);
    return write_at(file, values, rows * row_bytes, (off_t)(NPY_HEADER + first_row * row_bytes));
}

vf_status synth_file_close(const synth_file *file, vf_status status)
{
    errno = 0;
    bool closed = file->descriptor < 0 || close(file->descriptor) == 0;
    closed &= file->dataset < 0 || H5Dclose(file->dataset) >= 0;
    closed &= file->file < 0 || H5Fclose(file->file) >= 0;
    return status != VF_OK || closed ? status : cannot_write(file);
}
