/* What the readers and writers of HDF5 share. */
#include "io/hdf5_common.h"

#include "io/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAUSE_BYTES = 400, MAX_TEXT_BYTES = 1 << 16, MAX_STRINGS = 8 };

static char cause[CAUSE_BYTES];
static bool inputs_unlocked;

/* The deepest entry names the cause, except that a missing filter shows as a missing folder of
 * plugins. Of a system call's long report, only the system's own words are of use. */
static herr_t note_entry(unsigned depth, const H5E_error2_t *entry, void *unused)
{
    static const char system_words[] = "error message = '";
    (void)unused;
    const char *text = entry->desc ? entry->desc : "";
    const char *quoted = strstr(text, system_words);
    if (quoted)
        text = quoted + strlen(system_words);
    if (depth == 0 || strstr(text, "required filter"))
        (void)snprintf(cause, sizeof cause, "%.*s", (int)strcspn(text, quoted ? "'" : "\n"), text);
    return 0;
}

static herr_t note_cause(hid_t stack, void *unused)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_entry, unused);
}

void vf_hdf5_prepare(void)
{
    /* HDF5's own clean-up at exit crashes on a file that could not be closed. */
    static bool prepared;
    if (!prepared)
        H5dont_atexit();
    prepared = true;
    H5Eset_auto2(H5E_DEFAULT, note_cause, NULL);
}

vf_status vf_hdf5_fail(vf_status status, const char *doing)
{
    return vf_fail(status, "%s: %s", doing, cause);
}

static vf_status open_to_read(const char *path, bool unlocked, hid_t *file)
{
    vf_hdf5_prepare();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (unlocked)
        H5Pset_file_locking(access, false, true);
    *file = H5Fopen(path, H5F_ACC_RDONLY, access);
    vf_hdf5_release(access);
    return *file >= 0 ? VF_OK : vf_hdf5_fail(VF_ERROR_INPUT, "cannot be opened as HDF5");
}

vf_status vf_hdf5_open_to_read(const char *path, hid_t *file)
{
    return open_to_read(path, false, file);
}

vf_status vf_hdf5_open_input(const char *path, hid_t *file)
{
    return open_to_read(path, inputs_unlocked, file);
}

void vf_hdf5_set_inputs_unlocked(bool unlocked)
{
    inputs_unlocked = unlocked;
}

void vf_hdf5_release(hid_t id)
{
    if (id > 0)
        H5Idec_ref(id);
}

hid_t vf_hdf5_native_type(vf_type type)
{
    const hid_t types[] = {[VF_FLOAT16] = H5I_INVALID_HID,   [VF_FLOAT32] = H5T_NATIVE_FLOAT,
                           [VF_FLOAT64] = H5T_NATIVE_DOUBLE, [VF_INT8] = H5T_NATIVE_INT8,
                           [VF_UINT8] = H5T_NATIVE_UINT8,    [VF_INT16] = H5T_NATIVE_INT16,
                           [VF_UINT16] = H5T_NATIVE_UINT16,  [VF_INT32] = H5T_NATIVE_INT32,
                           [VF_UINT32] = H5T_NATIVE_UINT32,  [VF_INT64] = H5T_NATIVE_INT64,
                           [VF_UINT64] = H5T_NATIVE_UINT64};
    return types[type];
}

static bool is_ieee(hid_t stored, size_t size)
{
    const size_t exponent_bits = size == 2 ? 5 : (size == 4 ? 8 : 11);
    size_t sign_at = 0, exponent_at = 0, exponent_size = 0, fraction_at = 0, fraction_size = 0;
    H5Tget_fields(stored, &sign_at, &exponent_at, &exponent_size, &fraction_at, &fraction_size);
    return exponent_size == exponent_bits && fraction_at == 0 &&
           H5Tget_ebias(stored) == ((size_t)1 << (exponent_bits - 1)) - 1;
}

bool vf_hdf5_plain_type(hid_t stored, vf_type *type, bool *big_endian)
{
    const H5T_class_t class = H5Tget_class(stored);
    if (class == H5T_ENUM) {
        const hid_t base = H5Tget_super(stored);
        const bool plain = vf_hdf5_plain_type(base, type, big_endian);
        vf_hdf5_release(base);
        return plain;
    }
    const size_t size = H5Tget_size(stored);
    if (class != H5T_INTEGER && !(class == H5T_FLOAT && is_ieee(stored, size)))
        return false;
    *big_endian = H5Tget_order(stored) == H5T_ORDER_BE;
    const char kind = class == H5T_FLOAT ? 'f' : (H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i');
    return H5Tget_precision(stored) == 8 * size && vf_type_find(kind, size, type);
}

herr_t vf_hdf5_read_box(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                        void *values)
{
    const hid_t in_file = H5Dget_space(dataset);
    const hid_t in_memory = H5Screate_simple(H5Sget_simple_extent_ndims(in_file), count, NULL);
    herr_t result = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    if (result >= 0)
        result = H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values);
    vf_hdf5_release(in_memory);
    vf_hdf5_release(in_file);
    return result;
}

/* Opens an attribute and returns how many values it has, or 0 if there is none. */
static int64_t open_attribute(hid_t object, const char *name, hid_t *attribute)
{
    *attribute = H5Aexists(object, name) > 0 ? H5Aopen(object, name, H5P_DEFAULT) : H5I_INVALID_HID;
    if (*attribute < 0)
        return 0;
    const hid_t space = H5Aget_space(*attribute);
    const int64_t count = H5Sget_simple_extent_npoints(space);
    vf_hdf5_release(space);
    return count;
}

bool vf_hdf5_numbers(hid_t object, const char *name, int64_t count, double *values)
{
    hid_t attribute = H5I_INVALID_HID;
    const bool found = open_attribute(object, name, &attribute) == count &&
                       H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0;
    vf_hdf5_release(attribute);
    return found;
}

static bool read_first_string(hid_t attribute, hid_t type, int64_t count, char *text,
                              size_t capacity)
{
    if (H5Tis_variable_str(type) > 0) {
        char *strings[MAX_STRINGS] = {0};
        const bool read = H5Aread(attribute, type, strings) >= 0;
        (void)snprintf(text, capacity, "%s", strings[0] ? strings[0] : "");
        for (int64_t i = 0; i < count; i++)
            H5free_memory(strings[i]);
        return read;
    }
    const size_t size = H5Tget_size(type);
    char *strings = size <= MAX_TEXT_BYTES ? calloc((size_t)count, size) : NULL;
    const bool read = strings && H5Aread(attribute, type, strings) >= 0;
    if (read)
        (void)snprintf(text, capacity, "%.*s", (int)size, strings);
    free(strings);
    return read;
}

bool vf_hdf5_text(hid_t object, const char *name, char *text, size_t capacity)
{
    hid_t attribute = H5I_INVALID_HID;
    const int64_t count = open_attribute(object, name, &attribute);
    const hid_t type = count > 0 ? H5Aget_type(attribute) : H5I_INVALID_HID;
    const bool found = count > 0 && count <= MAX_STRINGS && H5Tget_class(type) == H5T_STRING &&
                       read_first_string(attribute, type, count, text, capacity);
    vf_hdf5_release(type);
    vf_hdf5_release(attribute);
    return found;
}

hid_t vf_hdf5_create_draft(const char *path, hid_t creation)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    vf_hdf5_release(access);
    return file;
}
