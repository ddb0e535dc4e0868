/* Lays out one HDF5 file in the run format. */
#include "io/run_layout.h"

#include "io/hdf5_common.h"
#include "io/ranks.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { METADATA_BYTES = 64 << 10 };

typedef struct {
    const char *path;
    vf_status status;
    hid_t file;
} draft;

/* Passes on the result of an HDF5 call, and keeps the first failure. */
static hid_t check(draft *file, hid_t result)
{
    if (result < 0 && file->status == VF_OK) {
        (void)vf_hdf5_fail(VF_ERROR_IO, file->path);
        file->status = vf_fail(VF_ERROR_IO, "cannot write %s", vf_error_message());
    }
    return result;
}

/* Without timestamps, equal runs give equal files. */
static hid_t creation_list(hid_t class)
{
    const hid_t list = H5Pcreate(class);
    H5Pset_obj_track_times(list, false);
    return list;
}

static void write_setting(draft *file, hid_t object, const vf_setting *setting)
{
    const hsize_t count = (hsize_t)setting->count;
    const hid_t space = count > 1 ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    const hid_t number = setting->whole ? H5T_STD_I64LE : H5T_IEEE_F64LE;
    const hid_t type = H5Tcopy(setting->text ? H5T_C_S1 : number);
    if (setting->text) {
        H5Tset_size(type, strlen(setting->text) + 1);
        H5Tset_cset(type, H5T_CSET_UTF8);
    }
    const hid_t attribute =
        check(file, H5Acreate2(object, setting->name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(file, setting->text ? H5Awrite(attribute, type, setting->text)
                              : H5Awrite(attribute, H5T_NATIVE_DOUBLE, setting->numbers));
    vf_hdf5_release(attribute);
    vf_hdf5_release(type);
    vf_hdf5_release(space);
}

/* Columns and settings are listed in the order in which they are made. */
static hid_t create_group(draft *file, const char *name)
{
    const hid_t list = creation_list(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_attr_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const hid_t group = check(file, H5Gcreate2(file->file, name, H5P_DEFAULT, list, H5P_DEFAULT));
    vf_hdf5_release(list);
    return group;
}

static void write_fluid_shares(draft *file, hid_t group, const vf_run_header *header)
{
    hsize_t shape[3];
    for (int axis = 0; axis < header->dim; axis++)
        shape[header->dim - 1 - axis] = (hsize_t)header->fluid_cells[axis];
    const hid_t space = H5Screate_simple(header->dim, shape, NULL);
    const hid_t list = creation_list(H5P_DATASET_CREATE);
    H5Pset_chunk(list, header->dim, shape);
    H5Pset_deflate(list, 1);
    const hid_t dataset = check(
        file, H5Dcreate2(group, "share", H5T_IEEE_F64LE, space, H5P_DEFAULT, list, H5P_DEFAULT));
    check(file,
          H5Dwrite(dataset, H5T_NATIVE_DOUBLE, space, space, H5P_DEFAULT, header->fluid_shares));
    check(file, H5Dclose(dataset)); /* which is when a cached chunk is written */
    vf_hdf5_release(list);
    vf_hdf5_release(space);
}

static void write_fluid(draft *file, const vf_run_header *header)
{
    const hid_t group = create_group(file, "fluid"), list = creation_list(H5P_DATASET_CREATE);
    for (int axis = 0; axis < header->dim; axis++) {
        const hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)header->layers[axis]}, NULL);
        const hid_t dataset =
            check(file, H5Dcreate2(group, (char[]){(char)('x' + axis), 0}, H5T_STD_I64LE, space,
                                   H5P_DEFAULT, list, H5P_DEFAULT));
        check(file, H5Dwrite(dataset, H5T_NATIVE_INT64, space, space, H5P_DEFAULT,
                             header->fluid_layers[axis]));
        vf_hdf5_release(dataset);
        vf_hdf5_release(space);
    }
    write_fluid_shares(file, group, header);
    vf_hdf5_release(list);
    vf_hdf5_release(group);
}

static void write_header(draft *file, const vf_run_header *header, const int64_t stamps[3])
{
    enum { OWN = 4 };
    vf_setting root[OWN + VF_GRID_SETTINGS] = {
        {"format", .text = VF_RUN_FORMAT},
        {"format_version", .count = 1, .whole = true, .numbers = {VF_RUN_VERSION}},
        {"voroflip_version", .text = vf_version()},
        {VF_STAMPS_ATTRIBUTE, .count = 3, .whole = true,
         .numbers = {(double)stamps[0], (double)stamps[1], (double)stamps[2]}}};
    vf_run_grid_settings(header, root + OWN);
    for (size_t i = 0; i < sizeof root / sizeof *root; i++)
        write_setting(file, file->file, &root[i]);
    const hid_t group = create_group(file, "settings");
    for (int i = 0; i < header->setting_count; i++)
        write_setting(file, group, &header->settings[i]);
    vf_hdf5_release(group);
    if (header->fluid_layers[0])
        write_fluid(file, header);
}

static hid_t column_type(const vf_run_column *column)
{
    const bool kind = strcmp(column->name, "kind") == 0;
    if (!kind && strcmp(column->name, "change") != 0)
        return H5Tcopy(vf_hdf5_native_type(column->type));
    const hid_t type = H5Tenum_create(H5T_NATIVE_UINT8);
    for (int code = 0; kind && code < VF_EVENT_KINDS; code++)
        H5Tenum_insert(type, vf_event_name((vf_event_kind)code), &(uint8_t){(uint8_t)code});
    if (!kind) {
        H5Tenum_insert(type, "lost", &(uint8_t){VF_LOST});
        H5Tenum_insert(type, "gained", &(uint8_t){VF_GAINED});
    }
    return type;
}

static void create_table(draft *file, int index, const vf_run_table *table, int64_t *offsets)
{
    const hid_t group = create_group(file, vf_run_table_name(index));
    const hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)table->rows}, NULL);
    const hid_t list = creation_list(H5P_DATASET_CREATE);
    H5Pset_fill_time(list, H5D_FILL_TIME_NEVER);
    H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY);
    for (int i = 0; i < table->column_count; i++) {
        const hid_t type = column_type(&table->columns[i]);
        const hid_t dataset = check(file, H5Dcreate2(group, table->columns[i].name, type, space,
                                                     H5P_DEFAULT, list, H5P_DEFAULT));
        if (table->rows > 0)
            offsets[i] = check(file, (hid_t)H5Dget_offset(dataset));
        vf_hdf5_release(dataset);
        vf_hdf5_release(type);
    }
    vf_hdf5_release(list);
    vf_hdf5_release(space);
    vf_hdf5_release(group);
}

static int64_t fluid_bytes(const vf_run_header *header)
{
    int64_t layers = 0, cells = 1;
    for (int axis = 0; axis < header->dim; axis++) {
        layers += header->layers[axis];
        cells *= header->fluid_cells[axis];
    }
    return header->fluid_layers[0] ? (layers + cells) * (int64_t)sizeof(double) : 0;
}

/* HDF5 cannot close a file once the disk has filled, so try the space first. */
static vf_status check_room(const char *path, const vf_run_header *header,
                            const vf_run_table *tables)
{
    int64_t bytes = METADATA_BYTES + fluid_bytes(header);
    for (const vf_run_table *table = tables; table < tables + VF_RUN_TABLES; table++)
        bytes += table->rows * vf_run_row_bytes(table);
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const bool fits = file >= 0 && (fallocate(file, 0, 0, bytes) == 0 ||
                                    (errno != ENOSPC && errno != EDQUOT && errno != EFBIG));
    const vf_status status =
        fits ? VF_OK : vf_fail(VF_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0) {
        close(file);
        unlink(path);
    }
    return status;
}

static vf_status lay_out(const char *path, const vf_run_header *header, const int64_t stamps[3],
                         const vf_run_table tables[VF_RUN_TABLES], vf_run_layout *layout)
{
    TRY(check_room(path, header, tables));
    vf_hdf5_prepare();
    draft file = {.path = path};
    const hid_t creation = creation_list(H5P_FILE_CREATE);
    file.file = check(&file, vf_hdf5_create_draft(path, creation));
    vf_hdf5_release(creation);
    TRY(file.status);
    write_header(&file, header, stamps);
    for (int table = 0; table < VF_RUN_TABLES; table++)
        create_table(&file, table, &tables[table], layout->offsets[table]);
    check(&file, H5Fclose(file.file));
    return file.status;
}

vf_status vf_run_lay_out(const vf_exchange *exchange, const char *path, const vf_run_header *header,
                         const vf_run_table tables[VF_RUN_TABLES], vf_run_layout *layout)
{
    int64_t stamps[] = {header->stamps.earlier, header->stamps.last, header->stamps.last_bytes};
    TRY(vf_sum_over_ranks(exchange, stamps, 3, NULL));
    *layout = (vf_run_layout){0};
    TRY(vf_agree(exchange,
                 exchange->rank == 0 ? lay_out(path, header, stamps, tables, layout) : VF_OK));
    return vf_share_bytes(exchange, layout, sizeof *layout);
}
