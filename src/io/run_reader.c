/* Reads a run file. */
#include "io/run_reader.h"

#include "io/decimal.h"
#include "io/try.h"
#include "io/values.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

bool vf_is_run(const char *path)
{
    hid_t file = H5I_INVALID_HID;
    const bool marked = open_marked(path, &file) == VF_OK;
    vf_hdf5_release(file);
    return marked;
}

/* Names go into CSV as they are, so nothing else is let through. */
static bool is_plain_name(const char *name)
{
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length < VF_RUN_NAME_BYTES && !name[length];
}

typedef struct {
    vf_run_table *table;
    hid_t *datasets;
} table_in_reading;

static herr_t open_column(hid_t group, const char *name, const H5L_info_t *link, void *state)
{
    (void)link;
    const table_in_reading *reading = state;
    vf_run_table *table = reading->table;
    if (table->column_count == VF_RUN_COLUMNS || !is_plain_name(name))
        return -1;
    const hid_t dataset = reading->datasets[table->column_count] =
        H5Dopen2(group, name, H5P_DEFAULT);
    vf_run_column *column = &table->columns[table->column_count++];
    (void)snprintf(column->name, sizeof column->name, "%s", name);
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    if (table->column_count == 1)
        table->rows = H5Sget_simple_extent_npoints(space);
    bool big_endian = false;
    const bool sound = H5Sget_simple_extent_ndims(space) == 1 && table->rows >= 0 &&
                       H5Sget_simple_extent_npoints(space) == table->rows &&
                       (table->rows == 0 || H5Dget_storage_size(dataset) > 0) &&
                       vf_hdf5_plain_type(type, &column->type, &big_endian) &&
                       column->type != VF_FLOAT16;
    vf_hdf5_release(type);
    vf_hdf5_release(space);
    return sound ? 0 : -1;
}

/* Format 1 knew no merges or splits. */
static const vf_run_table no_lineage = {
    .column_count = 4,
    .columns = {
        {"frame", VF_INT32}, {"event", VF_INT64}, {"parent", VF_INT64}, {"child", VF_INT64}}};

static vf_status open_tables(vf_run *run)
{
    double version = 0;
    TRY(open_marked(run->path, &run->file));
    if (!vf_hdf5_numbers(run->file, "format_version", 1, &version) ||
        !(version >= 1 && version <= VF_RUN_VERSION))
        return vf_fail(VF_ERROR_INPUT,
                       "the run has format version %g, but this voroflip reads 1 to %d", version,
                       VF_RUN_VERSION);
    for (int i = 0; i < VF_RUN_TABLES; i++) {
        if (version == 1 && i == 1 + VF_TABLE_LINEAGE) {
            run->tables[i] = no_lineage;
            continue;
        }
        table_in_reading reading = {&run->tables[i], run->datasets[i]};
        if (H5Literate_by_name(run->file, vf_run_table_name(i), H5_INDEX_CRT_ORDER, H5_ITER_INC,
                               NULL, open_column, &reading, H5P_DEFAULT) < 0 ||
            strcmp(run->tables[i].columns[0].name, "frame") != 0)
            return vf_fail(VF_ERROR_INPUT, "the table '%s' is missing or damaged",
                           vf_run_table_name(i));
    }
    return VF_OK;
}

vf_status vf_run_open(const char *path, vf_run *run)
{
    *run = (vf_run){.path = path};
    const vf_status status = open_tables(run);
    return status == VF_OK ? VF_OK : vf_fail(status, "%s: %s", path, vf_error_message());
}

void vf_run_close(vf_run *run)
{
    for (int table = 0; table < VF_RUN_TABLES; table++)
        for (int column = 0; column < run->tables[table].column_count; column++)
            vf_hdf5_release(run->datasets[table][column]);
    vf_hdf5_release(run->file);
}

static vf_status read_as(const vf_run *run, hid_t dataset, vf_type type, int64_t first,
                         int64_t count, void *values)
{
    if (count > 0 &&
        vf_hdf5_read_box(dataset, vf_hdf5_native_type(type), &(hsize_t){(hsize_t)first},
                         &(hsize_t){(hsize_t)count}, values) < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, run->path);
    return VF_OK;
}

vf_status vf_run_read(const vf_run *run, int table, int column, int64_t first, int64_t count,
                      void *values)
{
    return read_as(run, run->datasets[table][column], run->tables[table].columns[column].type,
                   first, count, values);
}

vf_status vf_run_find_frame(const vf_run *run, int table, int64_t frame, int64_t *row)
{
    *row = 0;
    for (int64_t end = run->tables[table].rows; *row < end;) {
        const int64_t middle = *row + (end - *row) / 2;
        int64_t found = 0;
        TRY(read_as(run, run->datasets[table][0], VF_INT64, middle, 1, &found));
        if (found < frame)
            *row = middle + 1;
        else
            end = middle;
    }
    return VF_OK;
}

vf_status vf_run_code_names(const vf_run *run, int table, int column,
                            char names[VF_RUN_CODES][VF_RUN_NAME_BYTES])
{
    const hid_t type = H5Dget_type(run->datasets[table][column]);
    const bool coded = H5Tget_class(type) == H5T_ENUM && H5Tget_size(type) == 1;
    const int count = coded ? H5Tget_nmembers(type) : 0;
    bool sound = true;
    for (int i = 0; sound && i < count; i++) {
        uint8_t code = 0;
        char *name = H5Tget_member_name(type, (unsigned)i);
        sound = name && is_plain_name(name) && H5Tget_member_value(type, (unsigned)i, &code) >= 0;
        if (sound)
            (void)snprintf(names[code], VF_RUN_NAME_BYTES, "%s", name);
        H5free_memory(name);
    }
    vf_hdf5_release(type);
    return sound ? VF_OK
                 : vf_fail(VF_ERROR_INPUT, "%s: the column '%s' is damaged", run->path,
                           run->tables[table].columns[column].name);
}

typedef struct {
    void (*visit)(const char *name, const char *value);
} attribute_visitor;

static herr_t visit_attribute(hid_t group, const char *name, const H5A_info_t *about, void *visitor)
{
    (void)about;
    char text[PATH_MAX] = "";
    double numbers[3];
    int count = vf_hdf5_text(group, name, text, sizeof text) ? 0 : 3;
    while (count > 0 && !vf_hdf5_numbers(group, name, count, numbers))
        count--;
    char *end = text;
    for (int i = 0; i < count; i++)
        end = vf_put_real(i ? stpcpy(end, ", ") : end, numbers[i]);
    ((const attribute_visitor *)visitor)->visit(name, text);
    return 0;
}

vf_status vf_run_list_attributes(const vf_run *run, const char *group,
                                 void (*visit)(const char *name, const char *value))
{
    if (H5Aiterate_by_name(run->file, group, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute,
                           &(attribute_visitor){visit}, H5P_DEFAULT) < 0)
        return vf_hdf5_fail(VF_ERROR_INPUT, run->path);
    return VF_OK;
}
