/* Serves an image of VTK's XML formats: in one file, in many, or as a collection over time. */
#include "io/fields/vtk_xml.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TAIL_BYTES = 64 };

typedef struct {
    vf_mosaic mosaic;
    vf_xml_file file;
} xml_image;

static void release_image(void *state)
{
    xml_image *image = state;
    vf_mosaic_release(&image->mosaic);
    vf_xml_release(&image->file);
}

static vf_status parse(vf_source *source)
{
    xml_image *image = vf_source_new_state(source, sizeof *image);
    if (!image)
        return vf_out_of_memory();
    source->release = release_image;
    source->is_image = true;
    return vf_xml_parse(source, &image->file);
}

static vf_status open_array(vf_source *whole, vf_piece *piece)
{
    const vf_xml_file *file = &((const xml_image *)whole->state)->file;
    const vf_xml_array *array = &file->pieces[piece->number].array;
    if (!array->found || array->type != whole->type || array->components != whole->channels)
        return vf_fail(VF_ERROR_INPUT, "piece %lld has no array '%s' like that of the first",
                       (long long)piece->number + 1, whole->array);
    vf_source *stored = NULL, *source = piece->source = vf_source_new_part(whole);
    if (!source)
        return vf_out_of_memory();
    memcpy(source->array, whole->array, sizeof whole->array);
    source->channels = whole->channels;
    source->channel = whole->channel;
    vf_source_set_size(source, piece->box.size);
    TRY(vf_source_check_shape(source));
    TRY(vf_split_channels(source, &stored));
    return vf_xml_use_array(stored, file, array);
}

static vf_status check_arrays(vf_source *source)
{
    const vf_mosaic *mosaic = source->state;
    double bytes = 0;
    for (int64_t i = 0; i < mosaic->count; i++) {
        vf_piece trial = mosaic->pieces[i];
        const vf_status status = open_array(source, &trial);
        bytes += status == VF_OK ? (double)vf_source_bytes(trial.source) : 0;
        vf_source_close(trial.source);
        TRY(status);
    }
    return vf_check_packing(bytes, source->file_bytes, VF_ANY_RATIO); /* pieces may share data */
}

static vf_status read_time(vf_source *source, const vf_xml_file *file)
{
    if (!file->time.found)
        return VF_OK;
    vf_source *part = vf_source_new_part(source);
    if (!part)
        return vf_out_of_memory();
    uint64_t value = 0;
    part->type = file->time.type;
    vf_source_set_size(part, (const int64_t[]){1, 1, 1});
    if (vf_xml_use_array(part, file, &file->time) == VF_OK &&
        part->read(part, 0, 1, &value) == VF_OK) {
        vf_widen(part->type, &value, 0, 1, &source->time);
        source->has_time = isfinite(source->time);
    }
    vf_source_close(part);
    return VF_OK;
}

/* Makes the source the part of the grid that lies within `extent`. */
static vf_status lay_out(vf_source *source, const int64_t extent[6])
{
    xml_image *image = source->state;
    const vf_xml_file *file = &image->file;
    TRY(vf_source_check_choice(source));
    source->type = file->chosen.type;
    source->storage = file->on_cells ? "cell data" : "point data";
    TRY(vf_choose_channel(source, file->chosen.components, VF_VECTOR));
    int64_t points[3];
    for (int axis = 0; axis < 3; axis++) {
        points[axis] = extent[2 * axis + 1] - extent[2 * axis] + 1;
        source->origin[axis] += (double)extent[2 * axis] * source->spacing[axis];
    }
    TRY(vf_vtk_describe_grid(source, points, file->on_cells));
    for (int64_t i = 0; i < file->piece_count; i++) {
        const int64_t *own = file->pieces[i].extent;
        vf_site_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = own[2 * axis] - extent[2 * axis];
            box.size[axis] =
                own[2 * axis + 1] - own[2 * axis] + !(file->on_cells && points[axis] > 1);
        }
        TRY(vf_mosaic_add(&image->mosaic, box, i));
    }
    return read_time(source, file);
}

static vf_status use_own_pieces(vf_source *source, const int64_t extent[6])
{
    if (((const xml_image *)source->state)->file.kind != VF_XML_IMAGE)
        return vf_fail(VF_ERROR_INPUT, "a piece must be a .vti");
    TRY(lay_out(source, extent));
    TRY(vf_use_mosaic(source, open_array));
    return check_arrays(source);
}

static vf_status open_file(vf_source *whole, vf_piece *piece)
{
    const vf_xml_piece *named = &((const xml_image *)whole->state)->file.pieces[piece->number];
    TRY(vf_source_open_beside(whole, named->file, &piece->source));
    piece->source->options.array = whole->array;
    TRY(vf_name_part(piece->source, parse(piece->source)));
    return vf_name_part(piece->source, use_own_pieces(piece->source, named->extent));
}

/* Parsing every piece would make each rank read the whole frame, so this sees only their ends. */
static vf_status add_file_bytes(const vf_source *source, const char *name, int64_t *bytes)
{
    vf_source *file = NULL;
    char tail[TAIL_BYTES];
    vf_status status = vf_source_open_beside(source, name, &file);
    if (status == VF_OK) {
        *bytes += file->file_bytes;
        if (!vf_read_at(file->file, file->file_bytes - TAIL_BYTES, TAIL_BYTES, tail) ||
            !memmem(tail, TAIL_BYTES, "</VTKFile>", strlen("</VTKFile>")))
            status = vf_name_part(file, vf_fail(VF_ERROR_INPUT, "the file is truncated"));
    }
    vf_source_close(file);
    return status;
}

static vf_status use_other_files(vf_source *source, xml_image *image)
{
    TRY(lay_out(source, image->file.extent));
    TRY(vf_use_mosaic(source, open_file));
    int64_t bytes = 0;
    for (int64_t i = 0; i < image->mosaic.count; i++)
        TRY(add_file_bytes(source, image->file.pieces[image->mosaic.pieces[i].number].file,
                           &bytes));
    for (int64_t i = 0; i < image->mosaic.count; i++) {
        const int64_t *size = image->mosaic.pieces[i].box.size;
        TRY(vf_check_packing((double)size[0] * (double)size[1] * (double)size[2], bytes,
                             VF_ANY_RATIO));
    }
    /* VTK keeps the time in the pieces. */
    vf_piece first = image->mosaic.pieces[0];
    const vf_status status = open_file(source, &first);
    if (status == VF_OK && !source->has_time) {
        source->has_time = first.source->has_time;
        source->time = first.source->time;
    }
    vf_source_close(first.source);
    return status;
}

static vf_status open_member(const vf_source *all, const vf_stored_frame *frame, vf_source **one)
{
    TRY(vf_source_open_beside(all, frame->name, one));
    return vf_name_part(*one, vf_open_any_format(*one));
}

static vf_status use_collection(vf_source *source, xml_image *image)
{
    if (source->own_path)
        return vf_fail(VF_ERROR_INPUT, "a collection cannot hold another");
    const vf_frame_list *list = &image->file.frames;
    char path[PATH_MAX];
    for (int64_t i = 0; i < list->count; i++) {
        TRY(vf_path_beside(source, list->frames[i].name, path));
        if (access(path, R_OK) != 0)
            return vf_fail(VF_ERROR_INPUT, "the collection needs %s, which is missing", path);
    }
    source->state = NULL;
    source->release = NULL;
    const vf_status status = vf_use_frames(source, &image->file.frames, open_member);
    release_image(image);
    free(image);
    return status;
}

vf_status vf_vtk_xml_open(vf_source *source)
{
    TRY(parse(source));
    xml_image *image = source->state;
    source->format = (const char *[]){"VTI", "PVTI", "PVD"}[image->file.kind];
    if (image->file.kind == VF_XML_COLLECTION)
        return use_collection(source, image);
    if (image->file.kind == VF_XML_PARALLEL_IMAGE)
        return use_other_files(source, image);
    return use_own_pieces(source, image->file.extent);
}
