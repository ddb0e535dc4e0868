/* The options that say how an array is read from its file. */
#include "cli/format_options.h"

#include "io/try.h"

#include <stdlib.h>
#include <string.h>

bool cli_parse_channel(const char *text, int *channel)
{
    static const char letters[] = "xyzrgb";
    const char *letter = strlen(text) == 1 ? strchr(letters, *text) : NULL;
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    *channel = letter ? (int)(letter - letters) % 3 : (int)number;
    return letter || (end != text && !*end && number >= 0 && number <= INT32_MAX);
}

vf_status cli_format_options(const cli_arguments *arguments, cli_array_role role,
                             vf_source_options *options)
{
    static const struct {
        const char *dataset, *channel, *raw, *text;
    } all_names[] = {[CLI_FOR_FIELD] = {"--dataset", "channel", "raw", "text"},
                     [CLI_FOR_MASK] = {"--mask-dataset", "mask-channel", "mask-raw", "mask-text"}};
    const char *channel = cli_text(arguments, all_names[role].channel);
    *options = (vf_source_options){.array = cli_text(arguments, all_names[role].dataset + 2),
                                   .option = all_names[role].dataset,
                                   .threads = 1,
                                   .has_channel = channel != NULL,
                                   .raw = cli_text(arguments, all_names[role].raw),
                                   .text = cli_text(arguments, all_names[role].text)};
    if (channel && !cli_parse_channel(channel, &options->channel))
        return vf_fail(VF_ERROR_INPUT,
                       "--%s takes a number from 0 up, or one of x, y, z, r, g and b, not '%s'",
                       all_names[role].channel, channel);
    if (options->raw && options->text)
        return vf_fail(VF_ERROR_INPUT, "give --%s or --%s, not both", all_names[role].raw,
                       all_names[role].text);
    int layout = 0;
    return cli_choice(arguments, all_names[role].text, &layout);
}
