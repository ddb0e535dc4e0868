/* Opens, reads and closes a source, and the sources within it. */
#include "io/fields/formats.h"
#include "io/host.h"
#include "io/output.h"
#include "io/particles/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static vf_status open_file(vf_source *source)
{
    if (vf_lent_array(source->path))
        return VF_OK;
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
    return about.st_size > 0 ? VF_OK : vf_fail(VF_ERROR_INPUT, "the file is empty");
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
    vf_source_close(source->inner);
    if (source->file >= 0 && !source->borrows_file)
        close(source->file);
    free(source->own_path);
    free(source->state);
    free(source->times);
}

vf_status vf_source_open(const char *path, const vf_source_options *options, vf_source **source)
{
    *source = malloc(sizeof **source);
    if (!*source)
        return vf_out_of_memory();
    **source = unopened(path, options);
    vf_status status = options->particles ? vf_particle_field_open(*source) : open_file(*source);
    if (status == VF_OK && !options->particles)
        status = vf_open_any_format(*source);
    if (status != VF_OK) {
        vf_source_close(*source);
        *source = NULL;
    }
    return options->particles ? status : name_file(path, status);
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
    const bool is_array = open_file(&source) != VF_OK || vf_has_array_format(&source);
    release(&source);
    return is_array;
}

bool vf_source_needs_choice(const char *path, const vf_source_options *options,
                            char arrays[VF_LIST_BYTES], char others[VF_LIST_BYTES])
{
    vf_source source = unopened(path, options);
    if (open_file(&source) == VF_OK)
        (void)vf_open_any_format(&source);
    release(&source);
    memcpy(arrays, source.arrays, VF_LIST_BYTES);
    memcpy(others, source.others, VF_LIST_BYTES);
    return source.needs_choice;
}

vf_status vf_source_read(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const vf_status status = source->read(source, first_row, rows, values);
    return source->options.particles ? status : name_file(source->path, status);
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

void *vf_grow_list(void *items, int64_t count, size_t item_bytes)
{
    const bool full = (count & (count - 1)) == 0; /* the room is a power of two */
    return full ? reallocarray(items, (size_t)vf_most(1, 2 * count), item_bytes) : items;
}

vf_source *vf_source_new_part(const vf_source *parent)
{
    vf_source *part = malloc(sizeof *part);
    if (!part)
        return NULL;
    *part = unopened(parent->path, &parent->options);
    part->type = parent->type;
    part->is_image = parent->is_image;
    part->file = parent->file;
    part->file_bytes = parent->file_bytes;
    part->borrows_file = true;
    return part;
}

vf_status vf_path_beside(const vf_source *source, const char *name, char *path)
{
    const int folder = *name == '/' ? 0 : (int)(basename(source->path) - source->path);
    return vf_format_path(path, "%.*s%s", folder, source->path, name);
}

vf_status vf_source_open_beside(const vf_source *parent, const char *name, vf_source **part)
{
    char path[PATH_MAX];
    *part = NULL;
    TRY(vf_path_beside(parent, name, path));
    *part = vf_source_new_part(parent);
    if (!*part || !((*part)->own_path = strdup(path)))
        return vf_out_of_memory();
    (*part)->path = (*part)->own_path;
    (*part)->borrows_file = false;
    return name_file(path, open_file(*part));
}

vf_status vf_name_part(const vf_source *part, vf_status status)
{
    return part && part->own_path ? name_file(part->path, status) : status;
}

vf_status vf_source_wrap(vf_source *source)
{
    vf_source *inner = malloc(sizeof *inner);
    if (!inner)
        return vf_out_of_memory();
    *inner = *source;
    inner->borrows_file = true;
    inner->own_path = NULL;
    inner->times = NULL;
    inner->channels = 1;
    inner->channel = 0;
    source->inner = inner;
    source->is_plain = false;
    source->state = NULL;
    source->release = NULL;
    return VF_OK;
}

vf_status vf_read_part(const vf_source *parent, vf_source *part, int64_t first_row, int64_t rows,
                       void *values)
{
    part->options.threads = parent->options.threads;
    part->leading_time = parent->leading_time && part->axes >= parent->axes;
    return vf_name_part(part, part->read(part, first_row, rows, values));
}

void vf_source_replace_file(vf_source *source, int file, int64_t bytes)
{
    if (!source->borrows_file)
        close(source->file);
    source->file = file;
    source->file_bytes = bytes;
    source->borrows_file = false;
}
