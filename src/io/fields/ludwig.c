/* Reads the output of Ludwig: z fastest, a frame in one or more parts, each with its metadata. */
#include "io/fields/frames.h"
#include "io/fields/ludwig_metadata.h"
#include "io/fields/ludwig_names.h"
#include "io/fields/scanner.h"
#include "io/fields/text_values.h"
#include "io/output.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RECORD_BYTES = 1024, MOST_PARTS = 1000 };

/* A piece's number is its offset in its file times MOST_PARTS, plus its part. */
typedef struct {
    vf_mosaic mosaic;
    vf_ludwig_name name;
    bool old, text, big_endian;
    int64_t size[3], site_bytes;
    int64_t stride; /* values at a site; a map has bytes of other data after its status */
} ludwig_frame;

static vf_status part_name(const vf_source *source, int part, vf_ludwig_kind kind, char *name)
{
    const ludwig_frame *frame = source->state;
    const char *stub = basename(source->path);
    const int bytes = (int)vf_most(0, frame->name.stub_bytes - (stub - source->path));
    const int first = frame->old ? frame->name.parts : part;
    const int second = frame->old ? part : frame->name.parts;
    if (kind == VF_LUDWIG_DATA)
        return vf_format_path(name, "%.*s-%0*" PRId64 ".%03d-%03d", bytes, stub,
                              frame->name.step_digits, frame->name.step, first, second);
    return vf_format_path(name, frame->old ? "%.*s.%03d-%03d.meta" : "%.*s-metadata.%03d-%03d",
                          bytes, stub, first, second);
}

static vf_status open_part(const vf_source *source, int part, vf_ludwig_kind kind, vf_source **file)
{
    char name[PATH_MAX];
    TRY(part_name(source, part, kind, name));
    return vf_source_open_beside(source, name, file);
}

static vf_status find_metadata(const vf_source *source, ludwig_frame *frame)
{
    char names[2][PATH_MAX], path[PATH_MAX];
    for (int old = 0; old < 2; old++) {
        frame->old = old;
        TRY(part_name(source, 1, VF_LUDWIG_JSON, names[old]));
        TRY(vf_path_beside(source, names[old], path));
        if (access(path, F_OK) == 0)
            return VF_OK;
    }
    return vf_fail(VF_ERROR_INPUT,
                   "Ludwig's metadata, %s or %s, is not beside this file; put it there, or give "
                   "the layout, as in %sraw 32x32x32,float64,z-fastest",
                   names[0], names[1], vf_option_prefix(source));
}

/* The words in the first line if that is text, and otherwise 0. Such lines are equally long. */
static int64_t words_in_record(const vf_source *file, int64_t bytes)
{
    char line[RECORD_BYTES + 1] = "";
    if (bytes < 2 || bytes > RECORD_BYTES || !vf_read_at(file->file, 0, bytes, line) ||
        (int64_t)strspn(line, "0123456789+-.eEnaif ") != bytes - 1 || line[bytes - 1] != '\n')
        return 0;
    int64_t words = 0;
    for (int64_t i = 1; i < bytes; i++)
        words += !vf_is_blank(line[i - 1]) && vf_is_blank(line[i]);
    return words;
}

static vf_status describe(vf_source *source, const vf_ludwig_metadata *metadata,
                          const vf_source *file, double sites)
{
    ludwig_frame *frame = source->state;
    if (metadata->planes > 0)
        return vf_fail(VF_ERROR_INPUT,
                       "this run has %" PRId64 " Lees-Edwards plane%s, across which droplets are "
                       "cut; unroll the frames with Ludwig's `extract` first",
                       metadata->planes, metadata->planes == 1 ? "" : "s");
    const int64_t line_bytes = (int64_t)((double)file->file_bytes / sites);
    const int64_t words = words_in_record(file, line_bytes);
    const bool is_map = metadata->type == VF_INT8 && !words;
    frame->text = words > 0;
    frame->big_endian = metadata->big_endian;
    frame->site_bytes = words ? line_bytes : metadata->site_bytes;
    memcpy(frame->size, metadata->size, sizeof frame->size);
    source->type = words ? VF_FLOAT64 : metadata->type;
    source->storage = words ? "text" : "binary";
    frame->stride = words ? words : frame->site_bytes / (int64_t)vf_type_size(source->type);
    if (frame->stride > RECORD_BYTES || frame->size[2] < 1 ||
        (!words && frame->stride * (int64_t)vf_type_size(source->type) != frame->site_bytes))
        return vf_fail(VF_ERROR_INPUT, "Ludwig's metadata gives impossible sizes");
    if (frame->old)
        source->note = "old metadata of Ludwig may not show Lees-Edwards planes; none are assumed";
    vf_source_set_size(source, frame->size);
    TRY(vf_choose_channel(source, is_map ? 1 : frame->stride, VF_VECTOR));
    return vf_source_check_shape(source);
}

static double sites_in(const vf_site_box *box)
{
    return (double)box->size[0] * (double)box->size[1] * (double)box->size[2];
}

static vf_status add_blocks(vf_source *source, int part, const vf_ludwig_metadata *metadata,
                            const vf_source *file)
{
    ludwig_frame *frame = source->state;
    const vf_mosaic *blocks = &metadata->blocks;
    double sites = 0;
    for (int64_t i = 0; i < blocks->count; i++)
        sites += sites_in(&blocks->pieces[i].box);
    if (part == 1 && sites > 0)
        TRY(describe(source, metadata, file, sites));
    if (sites * (double)frame->site_bytes != (double)file->file_bytes)
        return vf_fail(VF_ERROR_INPUT,
                       "part %d is truncated or of another run: it has %" PRId64 " bytes, but its "
                       "metadata promises %.0f",
                       part, file->file_bytes, sites * (double)frame->site_bytes);
    /* One binary file is in the order of the system. Otherwise the ranks took turns. */
    vf_site_box all = {.size = {frame->size[0], frame->size[1], frame->size[2]}};
    if (frame->name.parts == 1 && !frame->text && sites == sites_in(&all))
        return vf_mosaic_add(&frame->mosaic, all, part);
    for (int64_t i = 0, offset = 0; i < blocks->count; i++) {
        TRY(vf_mosaic_add(&frame->mosaic, blocks->pieces[i].box, offset * MOST_PARTS + part));
        offset += (int64_t)sites_in(&blocks->pieces[i].box) * frame->site_bytes;
    }
    return VF_OK;
}

static vf_status add_part(vf_source *source, int part)
{
    vf_source *about = NULL, *file = NULL;
    vf_ludwig_metadata metadata = {0};
    vf_status status = open_part(source, part, VF_LUDWIG_JSON, &about);
    if (status == VF_OK)
        status = vf_name_part(about, vf_read_ludwig_metadata(about, &metadata));
    if (status == VF_OK)
        status = open_part(source, part, VF_LUDWIG_DATA, &file);
    if (status == VF_OK)
        status = add_blocks(source, part, &metadata, file);
    vf_mosaic_release(&metadata.blocks);
    vf_source_close(about);
    vf_source_close(file);
    return status;
}

static vf_status open_piece(vf_source *whole, vf_piece *piece)
{
    const ludwig_frame *frame = whole->state;
    const int64_t offset = piece->number / MOST_PARTS;
    TRY(open_part(whole, (int)(piece->number % MOST_PARTS), VF_LUDWIG_DATA, &piece->source));
    vf_source *source = piece->source;
    vf_source_set_size(source, piece->box.size);
    source->channels = (int)frame->stride;
    source->channel = whole->channel;
    if (!frame->text)
        return vf_name_part(source, vf_use_fortran_values(source, offset, frame->big_endian));
    TRY(vf_source_wrap(source));
    source->inner->shape[source->axes - 1] *= frame->stride;
    TRY(vf_use_text_values(source->inner, offset, false));
    return vf_use_fortran_stream(source);
}

static void release_frame(void *state)
{
    vf_mosaic_release(state);
}

static vf_status open_step(const vf_source *all, const vf_stored_frame *frame, vf_source **one)
{
    TRY(vf_source_open_beside(all, frame->name, one));
    (*one)->format = all->format;
    return vf_name_part(*one, vf_ludwig_open(*one));
}

/* The metadata stands for every step beside it. */
static vf_status open_all_steps(vf_source *source, const vf_ludwig_name *own)
{
    char path[PATH_MAX];
    const char *stub = basename(source->path);
    const int64_t stub_bytes = own->stub_bytes - (stub - source->path);
    TRY(vf_path_beside(source, ".", path));
    DIR *folder = opendir(path);
    vf_frame_list list = {0};
    vf_status status = VF_OK;
    vf_ludwig_name name;
    for (const struct dirent *entry; folder && status == VF_OK && (entry = readdir(folder));)
        if (vf_parse_ludwig_name(entry->d_name, &name) && name.kind == VF_LUDWIG_DATA &&
            name.part == 1 && name.parts == own->parts && name.stub_bytes == stub_bytes &&
            strncmp(entry->d_name, stub, (size_t)stub_bytes) == 0)
            status = vf_add_frame(&list, entry->d_name, (double)name.step);
    if (folder)
        closedir(folder);
    if (status == VF_OK)
        status = list.count
                     ? vf_use_frames(source, &list, open_step)
                     : vf_fail(VF_ERROR_INPUT, "no data of Ludwig lies beside this metadata");
    vf_frame_list_release(&list);
    return status;
}

vf_status vf_ludwig_open(vf_source *source)
{
    vf_ludwig_name name;
    vf_parse_ludwig_name(source->path, &name);
    source->is_image = true;
    TRY(vf_source_refuse_name(source));
    if (name.kind != VF_LUDWIG_DATA)
        return open_all_steps(source, &name);
    ludwig_frame *frame = vf_source_new_state(source, sizeof *frame);
    if (!frame)
        return vf_out_of_memory();
    source->release = release_frame;
    source->has_time = true;
    source->time = (double)name.step;
    frame->name = name;
    TRY(find_metadata(source, frame));
    for (int part = 1; part <= name.parts; part++)
        TRY(add_part(source, part));
    return vf_use_mosaic(source, open_piece);
}
