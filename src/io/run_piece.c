/* Reads one HDF5 file of a run. */
#include "io/run_piece.h"

#include "io/try.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const vf_run_column frame_column = {"frame", VF_INT64};

/* Format 1 knew no merges or splits. */
static const vf_run_table no_lineage = {
    .column_count = 4,
    .columns = {
        {"frame", VF_INT32}, {"event", VF_INT64}, {"parent", VF_INT64}, {"child", VF_INT64}}};

static bool has_table(const vf_run_piece *piece, int table)
{
    return piece->version > 1 || table != 1 + VF_TABLE_LINEAGE;
}

static vf_status damaged(int table)
{
    return vf_fail(VF_ERROR_INPUT, "the table '%s' is missing or damaged",
                   vf_run_table_name(table));
}

static vf_status open_marked(const char *path, hid_t *file)
{
    struct stat about;
    char format[VF_RUN_NAME_BYTES] = "";
    if (stat(path, &about) != 0)
        return vf_fail(VF_ERROR_INPUT, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return vf_fail(VF_ERROR_INPUT, "this is not a plain file");
    TRY(vf_hdf5_open_to_read(path, file));
    if (!vf_hdf5_text(*file, "format", format, sizeof format) || strcmp(format, VF_RUN_FORMAT) != 0)
        return vf_fail(VF_ERROR_INPUT, "this is not a run; 'voroflip track' makes one from it");
    return VF_OK;
}

bool vf_piece_is_marked(const char *path)
{
    hid_t file = H5I_INVALID_HID;
    const bool marked = open_marked(path, &file) == VF_OK;
    vf_hdf5_release(file);
    return marked;
}

vf_status vf_piece_open(const char *path, vf_run_piece *piece)
{
    double version = 0;
    *piece = (vf_run_piece){0};
    TRY(open_marked(path, &piece->file));
    if (!vf_hdf5_numbers(piece->file, "format_version", 1, &version) ||
        !(version >= 1 && version <= VF_RUN_VERSION))
        return vf_fail(VF_ERROR_INPUT,
                       "the run has format version %g, but this voroflip reads 1 to %d", version,
                       VF_RUN_VERSION);
    piece->version = (int)version;
    return VF_OK;
}

void vf_piece_close(vf_run_piece *piece)
{
    for (int table = 0; table < VF_RUN_TABLES; table++)
        for (int place = 0; place < VF_RUN_COLUMNS; place++)
            vf_hdf5_release(piece->datasets[table][place]);
    vf_hdf5_release(piece->file);
    *piece = (vf_run_piece){0};
}

bool vf_is_plain_name(const char *name)
{
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length < VF_RUN_NAME_BYTES && !name[length];
}

/* The length of a dataset of plain numbers along one axis, or -1 for anything else. */
static int64_t measure_column(hid_t dataset, vf_type *type)
{
    const hid_t space = H5Dget_space(dataset), stored = H5Dget_type(dataset);
    const int64_t rows = H5Sget_simple_extent_npoints(space);
    bool big_endian = false;
    const bool sound = H5Sget_simple_extent_ndims(space) == 1 && rows >= 0 &&
                       (rows == 0 || H5Dget_storage_size(dataset) > 0) &&
                       vf_hdf5_plain_type(stored, type, &big_endian) && *type != VF_FLOAT16;
    vf_hdf5_release(stored);
    vf_hdf5_release(space);
    return sound ? rows : -1;
}

static herr_t list_column(hid_t group, const char *name, const H5L_info_t *link, void *state)
{
    (void)link;
    vf_run_table *table = state;
    if (table->column_count == VF_RUN_COLUMNS || !vf_is_plain_name(name))
        return -1;
    vf_run_column *column = &table->columns[table->column_count++];
    (void)snprintf(column->name, sizeof column->name, "%s", name);
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const int64_t rows = measure_column(dataset, &column->type);
    vf_hdf5_release(dataset);
    if (table->column_count == 1)
        table->rows = rows;
    return rows >= 0 && rows == table->rows ? 0 : -1;
}

vf_status vf_piece_list(const vf_run_piece *piece, vf_run_table tables[VF_RUN_TABLES])
{
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        tables[table] = has_table(piece, table) ? (vf_run_table){0} : no_lineage;
        if (has_table(piece, table) &&
            (H5Literate_by_name(piece->file, vf_run_table_name(table), H5_INDEX_CRT_ORDER,
                                H5_ITER_INC, NULL, list_column, &tables[table], H5P_DEFAULT) < 0 ||
             strcmp(tables[table].columns[0].name, frame_column.name) != 0))
            return damaged(table);
    }
    return VF_OK;
}

/* Returns its length, or -1. */
static int64_t open_column(vf_run_piece *piece, int table, int place, const char *name)
{
    char path[2 * VF_RUN_NAME_BYTES];
    (void)snprintf(path, sizeof path, "%s/%s", vf_run_table_name(table), name);
    const hid_t dataset = H5Dopen2(piece->file, path, H5P_DEFAULT);
    const int64_t rows = measure_column(dataset, &(vf_type){0});
    vf_hdf5_release(rows < 0 ? dataset : piece->datasets[table][place]);
    if (rows >= 0)
        piece->datasets[table][place] = dataset;
    return rows;
}

vf_status vf_piece_measure(vf_run_piece *piece, int64_t rows[VF_RUN_TABLES], int64_t *first_frame)
{
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        rows[table] = has_table(piece, table) ? open_column(piece, table, 0, frame_column.name) : 0;
        if (rows[table] < 0 || rows[table] > INT64_MAX / INT32_MAX * 1024)
            return damaged(table);
    }
    *first_frame = 0;
    if (rows[0] > 0)
        TRY(vf_piece_read(piece, 0, 0, &frame_column, 0, 1, first_frame));
    return *first_frame >= 0 && *first_frame <= INT32_MAX ? VF_OK : damaged(0);
}

vf_status vf_piece_read(vf_run_piece *piece, int table, int place, const vf_run_column *column,
                        int64_t first, int64_t count, void *values)
{
    if (!piece->datasets[table][place] && open_column(piece, table, place, column->name) < 0)
        return damaged(table);
    if (vf_hdf5_read_box(piece->datasets[table][place], vf_hdf5_native_type(column->type),
                         &(hsize_t){(hsize_t)first}, &(hsize_t){(hsize_t)count}, values) < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, "cannot be read");
    return VF_OK;
}

vf_status vf_piece_find_frame(vf_run_piece *piece, int table, int64_t rows, int64_t frame,
                              int64_t *row)
{
    *row = 0;
    for (int64_t end = rows; *row < end;) {
        const int64_t middle = *row + (end - *row) / 2;
        int64_t found = 0;
        TRY(vf_piece_read(piece, table, 0, &frame_column, middle, 1, &found));
        if (found < frame)
            *row = middle + 1;
        else
            end = middle;
    }
    return VF_OK;
}
