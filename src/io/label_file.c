/* An HDF5 file of labels that grows by a frame at a time. */
#include "io/label_file.h"

#include "io/hdf5_common.h"
#include "io/source.h"
#include "io/try.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_SITES = 1 << 16, TIMES_IN_CHUNK = 256 };

bool vf_labels_belong_to(const char *path, const char *run)
{
    hid_t file = H5I_INVALID_HID;
    char stored[PATH_MAX] = "";
    if (vf_hdf5_open_to_read(path, &file) == VF_OK)
        vf_hdf5_text(file, "run", stored, sizeof stored);
    vf_hdf5_release(file);
    return *stored && strcmp(stored, basename(run)) == 0;
}

static vf_status check_written(const vf_label_file *file, bool written)
{
    if (written)
        return VF_OK;
    (void)vf_hdf5_fail(VF_ERROR_IO, file->output.path);
    return vf_fail(VF_ERROR_IO, "cannot write %s", vf_error_message());
}

/* Lays out a number for the frames and for each axis, in HDF5's order. */
static hsize_t *in_file_order(const vf_label_grid *grid, int64_t frames, int64_t z, int64_t y,
                              int64_t x, hsize_t values[VF_MAX_AXES])
{
    values[0] = (hsize_t)frames;
    values[1] = (hsize_t)z;
    values[grid->dim - 1] = (hsize_t)y;
    values[grid->dim] = (hsize_t)x;
    return values;
}

static hsize_t *shape_of(const vf_label_grid *grid, int64_t frames, hsize_t shape[VF_MAX_AXES])
{
    return in_file_order(grid, frames, grid->size[2], grid->size[1], grid->size[0], shape);
}

/* An empty dataset whose first axis can grow. */
static hid_t create_dataset(hid_t file, const char *name, hid_t type, int axes,
                            const hsize_t *shape, const hsize_t *chunk)
{
    hsize_t most[VF_MAX_AXES] = {H5S_UNLIMITED};
    memcpy(most + 1, shape + 1, (size_t)(axes - 1) * sizeof *most);
    const hid_t space = H5Screate_simple(axes, shape, most),
                creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, axes, chunk);
    H5Pset_deflate(creation, 1);
    H5Pset_obj_track_times(creation, false);
    const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    vf_hdf5_release(creation);
    vf_hdf5_release(space);
    return dataset;
}

static bool write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type, value) >= 0;
    vf_hdf5_release(attribute);
    vf_hdf5_release(scalar);
    return written;
}

static vf_status create(vf_label_file *file, const char *run)
{
    const vf_label_grid *grid = &file->grid;
    hsize_t shape[VF_MAX_AXES], chunk[VF_MAX_AXES];
    vf_hdf5_prepare();
    file->file = vf_hdf5_create_draft(file->output.temporary, H5P_DEFAULT);
    TRY(check_written(file, file->file >= 0));
    file->labels = create_dataset(
        file->file, "labels", H5T_NATIVE_INT32, grid->dim + 1, shape_of(grid, 0, shape),
        in_file_order(grid, 1, 1, grid->chunk_rows, grid->size[0], chunk));
    file->times = create_dataset(file->file, "time", H5T_NATIVE_DOUBLE, 1, shape,
                                 (hsize_t[]){TIMES_IN_CHUNK});
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, strlen(run) + 1);
    const bool written = file->labels >= 0 && file->times >= 0 &&
                         write_attribute(file->labels, "dim", H5T_NATIVE_INT, &grid->dim) &&
                         write_attribute(file->file, "run", text, run);
    vf_hdf5_release(text);
    return check_written(file, written);
}

/* A run has one writer at a time. So a temporary name that is made from the run's place is safe,
 * and replaces what a killed writer has left. */
static void name_after_run(vf_output *output, const char *run)
{
    char parts[PATH_MAX], place[PATH_MAX], name[PATH_MAX];
    if (vf_format_path(parts, "%s.parts", run) != VF_OK || !realpath(parts, place))
        return;
    const uLong digest = crc32(0, (const Bytef *)place, (uInt)strlen(place));
    if (vf_format_path(name, "%s.%lx.tmp", output->path, digest) == VF_OK &&
        rename(output->temporary, name) == 0)
        memcpy(output->temporary, name, sizeof name);
}

vf_status vf_label_file_begin(const vf_exchange *exchange, const char *path, bool overwrite,
                              const char *run, const vf_label_grid *grid, vf_label_file *file)
{
    file->grid = *grid;
    file->grid.chunk_rows = vf_least(vf_most(1, CHUNK_SITES / grid->size[0]), grid->size[1]);
    TRY(vf_output_begin(exchange, path, overwrite, &file->output));
    file->begun = true;
    if (exchange->rank == 0)
        name_after_run(&file->output, run);
    return vf_agree(exchange, exchange->rank == 0 ? create(file, basename(run)) : VF_OK);
}

static bool write_box(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                      const void *values)
{
    const hid_t place = H5Dget_space(dataset);
    const hid_t box = H5Screate_simple(H5Sget_simple_extent_ndims(place), count, NULL);
    const bool written =
        H5Sselect_hyperslab(place, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
        H5Dwrite(dataset, type, box, place, H5P_DEFAULT, values) >= 0;
    vf_hdf5_release(box);
    vf_hdf5_release(place);
    return written;
}

static vf_status write_piece(void *state, const vf_label_piece *piece, const void *data)
{
    const vf_label_file *file = state;
    const vf_label_grid *grid = &file->grid;
    hsize_t start[VF_MAX_AXES], count[VF_MAX_AXES];
    in_file_order(grid, file->frames, piece->first_row / grid->size[1],
                  piece->first_row % grid->size[1], 0, start);
    in_file_order(grid, 1, 1, piece->rows, grid->size[0], count);
    return check_written(file, piece->deflated
                                   ? H5Dwrite_chunk(file->labels, H5P_DEFAULT, 0, start,
                                                    (size_t)piece->bytes, data) >= 0
                                   : write_box(file->labels, H5T_NATIVE_INT32, start, count, data));
}

static vf_status begin_frame(const vf_label_file *file, double time)
{
    hsize_t shape[VF_MAX_AXES];
    shape_of(&file->grid, file->frames + 1, shape);
    return check_written(
        file, H5Dset_extent(file->labels, shape) >= 0 && H5Dset_extent(file->times, shape) >= 0 &&
                  write_box(file->times, H5T_NATIVE_DOUBLE, (hsize_t[]){(hsize_t)file->frames},
                            (hsize_t[]){1}, &time));
}

vf_status vf_label_file_add(vf_label_file *file, vf_tracker *tracker, double time)
{
    const vf_exchange *exchange = file->output.exchange;
    TRY(vf_agree(exchange, exchange->rank == 0 ? begin_frame(file, time) : VF_OK));
    TRY(vf_gather_labels(exchange, &file->grid, tracker, write_piece, file));
    file->frames++;
    return VF_OK;
}

static bool close_file(vf_label_file *file)
{
    file->begun = false;
    bool closed = file->labels <= 0 || H5Dclose(file->labels) >= 0;
    closed &= file->times <= 0 || H5Dclose(file->times) >= 0;
    return (file->file <= 0 || H5Fclose(file->file) >= 0) && closed;
}

vf_status vf_label_file_finish(vf_label_file *file, vf_status status)
{
    if (!file->begun)
        return status;
    const bool closed = close_file(file);
    return vf_output_finish(&file->output, status == VF_OK ? check_written(file, closed) : status);
}

void vf_label_file_abandon(vf_label_file *file)
{
    if (!file->begun)
        return;
    close_file(file);
    if (file->output.exchange->rank == 0)
        unlink(file->output.temporary);
}
