/* Finds which of a file's arrays the user means. */
#include "io/fields/formats.h"

#include <stdio.h>
#include <string.h>

static void add_name(char list[VF_LIST_BYTES], const char *name)
{
    const size_t used = strlen(list), room = VF_LIST_BYTES - used;
    if (snprintf(list + used, room, "%s%s", used ? ", " : "", name) >= (int)room)
        memcpy(list + VF_LIST_BYTES - sizeof "...", "...", sizeof "...");
}

const char *vf_option_prefix(const vf_source *source)
{
    return strncmp(source->options.option, "--mask-", strlen("--mask-")) == 0 ? "--mask-" : "--";
}

bool vf_source_offer(vf_source *source, const char *name)
{
    const char *wanted = source->options.array;
    add_name(source->arrays, name);
    source->candidates++;
    if (source->array[0] || (wanted && strcmp(wanted, name) != 0))
        return false;
    (void)snprintf(source->array, sizeof source->array, "%s", *name ? name : VF_NO_NAME);
    return true;
}

bool vf_source_offer_channels(vf_source *source, const char *name, int64_t channels)
{
    const vf_source_options *options = &source->options;
    if (options->array || options->any_channel || (channels > 1) == options->has_channel)
        return vf_source_offer(source, name);
    add_name(source->others, name);
    return false;
}

vf_status vf_source_check_choice(vf_source *source)
{
    if (source->candidates == 0 && source->others[0])
        return vf_fail(VF_ERROR_INPUT,
                       source->options.has_channel
                           ? "the file holds only scalars (%s); leave out %schannel"
                           : "the file holds only vectors (%s); choose a component with %schannel",
                       source->others, vf_option_prefix(source));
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

vf_status vf_source_refuse_name(const vf_source *source)
{
    if (source->options.array)
        return vf_fail(VF_ERROR_INPUT, "this %s file holds one array with no name; leave out %s",
                       source->format, source->options.option);
    return VF_OK;
}
