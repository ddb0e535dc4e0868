/* Takes one channel, or the luminance, from sites that hold several values. */
#include "io/fields/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHANNELS = 1 << 16, BYTES_PER_THREAD = 512 << 10, STRIP = 256, MOST_COLOURS = 8 };

typedef struct {
    char *stored;
    int64_t capacity; /* in rows */
} channel_buffer;

vf_status vf_choose_channel(vf_source *source, int64_t channels, vf_channel_kind kind)
{
    const vf_source_options *options = &source->options;
    if (channels < 1 || channels > MAX_CHANNELS)
        return vf_fail(VF_ERROR_INPUT, "a site cannot have %" PRId64 " channels; %d is the most",
                       channels, MAX_CHANNELS);
    source->channels = (int)channels;
    source->channel = options->has_channel ? options->channel : 0;
    if (source->channel >= channels)
        return vf_fail(VF_ERROR_INPUT, "there is no channel %d; the last is %d", source->channel,
                       source->channels - 1);
    if (options->has_channel || channels == 1)
        return VF_OK;
    if (kind == VF_VECTOR || channels > MOST_COLOURS)
        return options->any_channel
                   ? VF_OK
                   : vf_fail(VF_ERROR_INPUT,
                             "each site has %d values; choose one with %schannel, from 0 to %d",
                             source->channels, vf_option_prefix(source), source->channels - 1);
    if (kind == VF_COLOUR) {
        source->channel = VF_LUMINANCE;
        source->note = "colour is read as luminance, 0.299 R + 0.587 G + 0.114 B";
    }
    return VF_OK;
}

/* Whole weights and one division leave a grey pixel's value as it is. */
#define LUMINANCE(pixel) (299 * (pixel)[0] + 587 * (pixel)[1] + 114 * (pixel)[2])

static inline void mix_bytes(const uint8_t *restrict stored, int64_t sites, int channels,
                             float *restrict to)
{
    for (int64_t i = 0; i < sites; i++)
        to[i] = (float)LUMINANCE(stored + i * channels) / 1000;
}

VF_WIDE_VECTORS static void mix(const vf_source *source, const char *stored, int64_t sites,
                                void *to)
{
    const int channels = source->channels;
    if (source->inner->type == VF_UINT8) {
        if (channels == 3) /* as a constant, for which the loop is vectorised */
            mix_bytes((const uint8_t *)stored, sites, 3, to);
        else
            mix_bytes((const uint8_t *)stored, sites, channels, to);
        return;
    }
    double wide[STRIP * MOST_COLOURS];
    vf_widen(source->inner->type, stored, 0, sites * channels, wide);
    for (int64_t i = 0; i < sites; i++)
        ((double *)to)[i] = LUMINANCE(wide + i * channels) / 1000;
}

static void take_channel(const vf_source *source, const char *stored, int64_t sites, char *values)
{
    const size_t size = vf_type_size(source->type);
    const size_t stride = vf_type_size(source->inner->type) * (size_t)source->channels;
#pragma omp parallel for num_threads(source->options.threads) if (sites * stride > BYTES_PER_THREAD)
    for (int64_t first = 0; first < sites; first += STRIP) {
        const int64_t count = vf_least(STRIP, sites - first);
        const char *from = stored + first * stride;
        if (source->channel == VF_LUMINANCE)
            mix(source, from, count, values + first * size);
        else
            vf_pack_strided(values + first * size, from + source->channel * size, count, stride,
                            size);
    }
}

static vf_status read_channel(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    channel_buffer *buffer = source->state;
    const int64_t width = vf_source_width(source);
    const int64_t inner_rows = width * source->channels / vf_source_width(source->inner);
    const int64_t row_bytes = inner_rows * vf_source_row_bytes(source->inner);
    const int64_t batch =
        vf_least(rows, 1 + (int64_t)source->options.threads * BYTES_PER_THREAD / row_bytes);
    if (batch > buffer->capacity) {
        free(buffer->stored);
        buffer->stored = malloc((size_t)(batch * row_bytes));
        buffer->capacity = buffer->stored ? batch : 0;
        if (!buffer->stored)
            return vf_out_of_memory();
    }
    for (int64_t done = 0; done < rows; done += batch) {
        const int64_t count = vf_least(batch, rows - done);
        TRY(vf_read_part(source, source->inner, (first_row + done) * inner_rows, count * inner_rows,
                         buffer->stored));
        take_channel(source, buffer->stored, count * width,
                     (char *)values + done * vf_source_row_bytes(source));
    }
    return VF_OK;
}

static void release_buffer(void *state)
{
    free(((channel_buffer *)state)->stored);
}

static vf_status wrap(vf_source *source, vf_source **stored)
{
    TRY(vf_source_wrap(source));
    if (!vf_source_new_state(source, sizeof(channel_buffer)))
        return vf_out_of_memory();
    source->read = read_channel;
    source->release = release_buffer;
    *stored = source->inner;
    return VF_OK;
}

vf_status vf_split_channels(vf_source *source, vf_source **stored)
{
    *stored = source;
    if (source->channels == 1)
        return VF_OK;
    TRY(wrap(source, stored));
    (*stored)->shape[source->axes - 1] *= source->channels;
    if (source->channel == VF_LUMINANCE)
        source->type = source->type == VF_UINT8 ? VF_FLOAT32 : VF_FLOAT64;
    return VF_OK;
}

vf_status vf_split_last_axis(vf_source *source, vf_source **stored)
{
    *stored = source;
    if (!source->options.has_channel)
        return VF_OK;
    TRY(vf_choose_channel(source, vf_source_width(source), VF_VECTOR));
    TRY(wrap(source, stored));
    source->axes--;
    source->is_image = true;
    return VF_OK;
}
