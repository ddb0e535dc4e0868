/* Opens a file with the reader of its format. */
#include "io/fields/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNATURE_BYTES = 16, FIRST_USER_BLOCK = 512 };

#define HDF5_SIGNATURE "\211HDF\r\n\032\n"

static const struct {
    const char *signature, *name;
    vf_status (*open)(vf_source *source); /* NULL for a format that we can only name */
} formats[] = {
    {HDF5_SIGNATURE, "HDF5", vf_hdf5_open},
    {"\223NUMPY", "NPY", vf_npy_open},
    {"# vtk DataFile", "legacy VTK", vf_vtk_open},
    {"<VTKFile", "XML VTK", NULL},
    {"<?xml", "XML", NULL},
    {"PK\003\004", "NPZ or ZIP", NULL},
    {"\037\213", "gzip", NULL},
    {"\211PNG", "PNG", NULL},
    {"II*", "TIFF", NULL},
};

static bool has_signature(const vf_source *source, int64_t offset, const char *signature)
{
    char found[SIGNATURE_BYTES];
    const size_t length = strlen(signature);
    return vf_read_at(source->file, offset, (int64_t)length, found) &&
           memcmp(found, signature, length) == 0;
}

static vf_status open_format(vf_source *source)
{
    static const char readable[] = "fields are read from HDF5, NPY and legacy VTK";
    /* An HDF5 file may start with a block of the user's, as MATLAB's do. */
    int64_t offset = FIRST_USER_BLOCK;
    while (offset < source->file_bytes && !has_signature(source, offset, HDF5_SIGNATURE))
        offset *= 2;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!has_signature(source, 0, formats[i].signature))
            continue;
        source->format = formats[i].name;
        if (!formats[i].open)
            return vf_fail(VF_ERROR_INPUT, "this is %s, but %s", source->format, readable);
        return formats[i].open(source);
    }
    if (offset >= source->file_bytes)
        return vf_fail(VF_ERROR_INPUT, "unknown format; %s", readable);
    source->format = "HDF5";
    return vf_hdf5_open(source);
}

static vf_status open_file(vf_source *source)
{
    struct stat about;
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    source->file = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source->file < 0 || fstat(source->file, &about) != 0)
        return vf_fail(VF_ERROR_INPUT, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return vf_fail(VF_ERROR_INPUT, S_ISDIR(about.st_mode)
                                           ? "this is a folder; name the files in it"
                                           : "this is not a plain file");
    source->file_bytes = about.st_size;
    return about.st_size > 0 ? open_format(source) : vf_fail(VF_ERROR_INPUT, "the file is empty");
}

static vf_status name_file(const char *path, vf_status status)
{
    return status == VF_OK ? VF_OK : vf_fail(status, "%s: %s", path, vf_error_message());
}

static vf_source unopened(const char *path, const vf_source_options *options)
{
    return (vf_source){
        .path = path, .options = *options, .channels = 1, .spacing = {1, 1, 1}, .file = -1};
}

static void release(vf_source *source)
{
    if (source->release)
        source->release(source->state);
    if (source->file >= 0)
        close(source->file);
    free(source->state);
    free(source->times);
}

vf_status vf_source_open(const char *path, const vf_source_options *options, vf_source **source)
{
    *source = malloc(sizeof **source);
    if (!*source)
        return vf_out_of_memory();
    **source = unopened(path, options);
    const vf_status status = open_file(*source);
    if (status != VF_OK) {
        vf_source_close(*source);
        *source = NULL;
    }
    return name_file(path, status);
}

void vf_source_close(vf_source *source)
{
    if (source)
        release(source);
    free(source);
}

bool vf_is_array_file(const char *path)
{
    vf_source source = unopened(path, &(vf_source_options){.option = "", .threads = 1});
    (void)open_file(&source);
    release(&source);
    return source.format || source.file_bytes == 0;
}

int vf_source_count_arrays(const char *path, char names[VF_LIST_BYTES])
{
    vf_source source = unopened(path, &(vf_source_options){.option = "", .threads = 1});
    const bool listed = open_file(&source) == VF_OK || source.needs_choice;
    release(&source);
    memcpy(names, source.arrays, VF_LIST_BYTES);
    return listed ? source.candidates : 0;
}

vf_status vf_source_read(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    return name_file(source->path, source->read(source, first_row, rows, values));
}

int64_t vf_source_rows(const vf_source *source)
{
    int64_t rows = 1;
    for (int axis = 0; axis < source->axes - 1; axis++)
        rows *= source->shape[axis];
    return rows;
}

const char *vf_shape_text(const int64_t *shape, int axes, char *text)
{
    char *end = stpcpy(text, "(");
    for (int axis = 0; axis < axes; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    stpcpy(end, ")");
    return text;
}

void *vf_source_new_state(vf_source *source, size_t bytes)
{
    source->state = calloc(1, bytes);
    return source->state;
}

bool vf_source_offer(vf_source *source, const char *name)
{
    const size_t used = strlen(source->arrays), room = sizeof source->arrays - used;
    if (snprintf(source->arrays + used, room, "%s%s", used ? ", " : "", name) >= (int)room)
        memcpy(source->arrays + sizeof source->arrays - sizeof "...", "...", sizeof "...");
    const char *wanted = source->options.array;
    source->candidates++;
    if (source->array[0] || (wanted && strcmp(wanted, name) != 0))
        return false;
    (void)snprintf(source->array, sizeof source->array, "%s", name);
    return true;
}

vf_status vf_source_check_choice(vf_source *source)
{
    if (source->candidates == 0)
        return vf_fail(VF_ERROR_INPUT, "the file holds no array that could be a field");
    if (!source->array[0])
        return vf_fail(VF_ERROR_INPUT, "there is no field '%s'; the file holds %s",
                       source->options.array, source->arrays);
    source->needs_choice = !source->options.array && source->candidates > 1;
    if (source->needs_choice)
        return vf_fail(VF_ERROR_INPUT, "choose one of its arrays with %s: %s",
                       source->options.option, source->arrays);
    return VF_OK;
}

vf_status vf_source_check_shape(const vf_source *source)
{
    char text[VF_SHAPE_TEXT_BYTES];
    if (source->axes < 2 || source->axes > VF_MAX_AXES)
        return vf_fail(VF_ERROR_INPUT, "a field has 2 to %d axes, but this array has %d",
                       VF_MAX_AXES, source->axes);
    double bytes = (double)vf_type_size(source->type);
    for (int axis = 0; axis < source->axes; axis++) {
        const int64_t length = source->shape[axis];
        bytes *= (double)length;
        if (length < 1 || length > INT32_MAX || bytes > 0x1p60)
            return vf_fail(VF_ERROR_INPUT, "an array of shape %s is %s",
                           vf_shape_text(source->shape, source->axes, text),
                           length == 0 ? "empty" : "beyond what can be read");
    }
    return VF_OK;
}
