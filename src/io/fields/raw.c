/* Reads binary values whose layout the user gives. */
#include "io/fields/frames.h"
#include "io/fields/ludwig_names.h"
#include "io/fields/mosaic.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 80, MOST_FRAMES = 1 << 24 };

typedef struct {
    int dim;
    int64_t size[3], offset, frames, channels;
    bool has_type, big_endian;
    vf_type type;
    char fastest;
} raw_layout;

static bool parse_size(const char *word, raw_layout *layout)
{
    char *end = NULL;
    if (layout->dim > 0)
        return false;
    do {
        layout->size[layout->dim++] = strtoll(word, &end, 10);
        word = end + 1;
    } while (*end == 'x' && layout->dim < 3);
    return !*end && layout->dim > 1;
}

static bool parse_count(const char *word, const char *key, int64_t least, int64_t *count)
{
    if (strncmp(word, key, strlen(key)) != 0)
        return false;
    char *end = NULL;
    *count = strtoll(word + strlen(key), &end, 10);
    return !*end && end > word + strlen(key) && *count >= least;
}

static bool parse_word(const char *word, raw_layout *layout)
{
    if (*word >= '0' && *word <= '9')
        return parse_size(word, layout);
    for (vf_type type = 0; vf_type_size(type) > 0; type++)
        if (strcmp(word, vf_type_name(type)) == 0) {
            layout->type = type;
            return layout->has_type = true;
        }
    if (*word && strcmp(word + 1, "-fastest") == 0) {
        layout->fastest = *word;
        return true;
    }
    layout->big_endian |= strcmp(word, "big-endian") == 0;
    return strcmp(word, "big-endian") == 0 || strcmp(word, "little-endian") == 0 ||
           parse_count(word, "offset=", 0, &layout->offset) ||
           parse_count(word, "frames=", 1, &layout->frames) ||
           parse_count(word, "channels=", 1, &layout->channels);
}

static vf_status parse_layout(const vf_source *source, raw_layout *layout)
{
    *layout = (raw_layout){.size = {1, 1, 1}, .frames = 1, .channels = 1};
    for (const char *at = source->options.raw; *at; at += strspn(at, ", ")) {
        char word[WORD_BYTES] = "";
        const size_t length = strcspn(at, ", ");
        memcpy(word, at, (size_t)vf_least((int64_t)length, WORD_BYTES - 1));
        if (length > 0 && !parse_word(word, layout))
            return vf_fail(VF_ERROR_INPUT,
                           "%sraw has no word '%s'; it takes NXxNY[xNZ], a type such as uint8 or "
                           "float64, x-fastest or z-fastest, and perhaps big-endian, "
                           "offset=BYTES, frames=N and channels=N",
                           vf_option_prefix(source), word);
        at += length;
    }
    const char last = layout->dim == 2 ? 'y' : 'z';
    if (!layout->dim || !layout->has_type || (layout->fastest != 'x' && layout->fastest != last))
        return vf_fail(VF_ERROR_INPUT,
                       "%sraw needs a size, a type and an order, x-fastest or %c-fastest, as in "
                       "64x64x32,float32,x-fastest",
                       vf_option_prefix(source), last);
    return VF_OK;
}

static vf_status describe_frame(vf_source *source, const raw_layout *layout)
{
    source->is_image = true;
    source->type = layout->type;
    source->storage = layout->fastest == 'x' ? "x fastest" : "x slowest";
    TRY(vf_choose_channel(source, layout->channels, VF_VECTOR));
    vf_source_set_size(source, layout->size);
    return layout->size[2] < 1 ? vf_fail(VF_ERROR_INPUT, "the size along z must be positive")
                               : vf_source_check_shape(source);
}

static vf_status use_frame(vf_source *source, const raw_layout *layout, int64_t frame)
{
    const int64_t offset = layout->offset + frame * vf_source_bytes(source) * layout->channels;
    if (layout->fastest != 'x')
        return vf_use_fortran_values(source, offset, layout->big_endian);
    vf_source *stored = NULL;
    TRY(vf_split_channels(source, &stored));
    return vf_use_plain_values(stored, offset, layout->big_endian);
}

static vf_status open_frame(const vf_source *all, const vf_stored_frame *frame, vf_source **one)
{
    raw_layout layout;
    *one = vf_source_new_part(all);
    if (!*one)
        return vf_out_of_memory();
    TRY(parse_layout(*one, &layout));
    TRY(describe_frame(*one, &layout));
    return use_frame(*one, &layout, (int64_t)frame->time);
}

static vf_status use_all_frames(vf_source *source, int64_t frames)
{
    vf_frame_list list = {0};
    vf_status status = VF_OK;
    if (frames > MOST_FRAMES)
        return vf_fail(VF_ERROR_INPUT, "a raw file holds at most %d frames", MOST_FRAMES);
    for (int64_t frame = 0; status == VF_OK && frame < frames; frame++)
        status = vf_add_frame(&list, "", (double)frame);
    if (status == VF_OK)
        status = vf_use_frames(source, &list, open_frame);
    vf_frame_list_release(&list);
    free(source->times); /* they are mere positions */
    source->times = NULL;
    return status;
}

vf_status vf_raw_open(vf_source *source)
{
    raw_layout layout;
    TRY(vf_source_refuse_name(source));
    TRY(parse_layout(source, &layout));
    TRY(describe_frame(source, &layout));
    /* Nothing else would show a wrong size or type. Fortran ends a record as it starts it. */
    const double bytes =
        (double)(vf_source_bytes(source) * layout.channels) * (double)layout.frames;
    const double left = (double)(source->file_bytes - layout.offset) - bytes;
    if (left != 0 && !(left == (double)layout.offset && (left == 4 || left == 8)))
        return vf_fail(VF_ERROR_INPUT,
                       "the file has %" PRId64 " bytes, but %sraw describes %.0f; check the size, "
                       "the type, offset=BYTES and frames=N",
                       source->file_bytes, vf_option_prefix(source), bytes + (double)layout.offset);
    if (layout.frames > 1)
        return use_all_frames(source, layout.frames);
    vf_ludwig_name name;
    source->has_time = vf_parse_ludwig_name(source->path, &name);
    source->time = (double)name.step;
    return use_frame(source, &layout, 0);
}
