/* Reads the lines of the first file as the words of `track`, `stats` or `synth`, and its operands
 * as names that hold times. No command is run. */
#include "bundle.h"

#include "cli/commands.h"
#include "cli/field_droplets.h"
#include "cli/field_shear.h"
#include "cli/field_view.h"
#include "cli/method.h"
#include "cli/point_options.h"
#include "cli/sample_requests.h"
#include "cli/stats_options.h"
#include "cli/synth_options.h"
#include "io/file_names.h"
#include "io/try.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 8192, MOST_WORDS = 64 };

static void read_names(const char **names, int count)
{
    vf_sort_naturally(names, count);
    for (int i = 1; i < count; i++) {
        if (vf_natural_order(names[0], names[i]) > 0 ||
            vf_natural_order(names[i], names[i - 1]) < 0)
            abort();
        (void)vf_number_in_name(names[i], vf_last_differing_number(names[0], names[i]));
        (void)vf_decimals_fall(names[i - 1], names[i]);
    }
    (void)vf_drop_companion_files(names, count);
}

static vf_status read_samples(const cli_arguments *arguments)
{
    static cli_sample_requests requests;
    char name[VF_SAMPLE_NAME_BYTES];
    TRY(cli_parse_samples(arguments, &requests));
    for (int i = 0; i < requests.count; i++)
        cli_name_sample(&requests.items[i], i % 3, 1 + i, name);
    return VF_OK;
}

static vf_status read_track(const cli_arguments *arguments)
{
    vf_tracker_config config = {.dim = 3, .size = {8, 8, 8}, .spacing = {1, 1, 1}};
    read_names(arguments->operands, arguments->operand_count);
    TRY(cli_context_config(arguments, vf_exchange_alone(), &(vf_context_config){0}));
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &(vf_source_options){0}));
    TRY(cli_parse_view(arguments, &(vf_series_view){0}));
    TRY(cli_parse_point_options(arguments, &(vf_point_options){0}));
    TRY(cli_parse_value_set(arguments, "phase", &(cli_value_set){0}));
    TRY(cli_parse_droplets(arguments, &config));
    TRY(cli_parse_method(arguments, false, &config));
    TRY(cli_parse_shear(arguments, &config, &(cli_shear){0}));
    return read_samples(arguments);
}

static vf_status read_stats(const cli_arguments *arguments)
{
    const vf_statistic *statistic = NULL;
    vf_stats_request request = vf_stats_defaults();
    TRY(vf_stats_find(arguments->operands[arguments->operand_count - 1], &statistic));
    return cli_stats_request(arguments, statistic, &request);
}

static vf_status read_words(char **words, int count)
{
    const cli_command *command = cli_find_command(words[0]);
    cli_arguments arguments;
    if (!command)
        return VF_ERROR_INPUT;
    TRY(cli_parse(command, count, words, &arguments));
    if (arguments.help)
        return VF_OK;
    if (command == &cli_synth_command)
        return cli_read_synth_input(
            &arguments, &(cli_synth_input){.cloud.count = cli_given(&arguments, "points")});
    if (command == &cli_stats_command)
        return read_stats(&arguments);
    return command == &cli_track_command ? read_track(&arguments) : VF_OK;
}

static bool use_words(bundle *files)
{
    char text[MOST_BYTES] = "", *words[MOST_WORDS + 1] = {0};
    FILE *file = fopen(files->paths[0], "rbe");
    if (!file)
        abort();
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    if (strchr(text, '/') && strpbrk(text, "*?[")) /* --sample would search the whole disk */
        return false;
    int count = 0;
    for (char *rest = text; rest && count < MOST_WORDS;)
        words[count++] = strsep(&rest, "\n");
    return read_words(words, count) == VF_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle(data, size, use_words);
    return 0;
}
