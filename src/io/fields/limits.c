/* Checks the sizes that a header claims, before any memory or time is spent on them. */
#include "io/fields/formats.h"

#include <inttypes.h>
#include <unistd.h>

vf_status vf_source_check_shape(const vf_source *source)
{
    char text[VF_SHAPE_TEXT_BYTES];
    const int extra = source->options.has_channel && !source->is_image;
    if (source->axes < 2 + extra || source->axes >= VF_MAX_AXES + extra)
        return vf_fail(VF_ERROR_INPUT, "a field has 2 to %d axes%s, but this array has %d",
                       VF_MAX_AXES - 1, extra ? " and then its channels" : "", source->axes);
    double bytes = (double)vf_type_size(source->type) * source->channels;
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

vf_status vf_source_check_extent(const vf_source *source, int64_t offset, int64_t bytes)
{
    if (offset < 0 || bytes > source->file_bytes - offset)
        return vf_fail(VF_ERROR_INPUT,
                       "the file is truncated: it has %" PRId64 " bytes, but its header promises "
                       "%" PRId64 " from byte %" PRId64,
                       source->file_bytes, bytes, offset);
    return VF_OK;
}

vf_status vf_check_packing(double bytes, int64_t stored, int ratio)
{
    if (bytes > (double)stored * ratio)
        return vf_fail(VF_ERROR_INPUT,
                       "the file is damaged or truncated: its header promises %.0f bytes, which "
                       "is more than %" PRId64 " stored bytes can hold",
                       bytes, stored);
    return VF_OK;
}

vf_status vf_check_held(double bytes)
{
    if (bytes > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2)
        return vf_fail(VF_ERROR_INPUT,
                       "this layout needs %.0f bytes in memory at once, which is over half of "
                       "what the machine has",
                       bytes);
    return VF_OK;
}
