/* Turns a run's settings back into options, and looks for its files. */
#include "cli/run_inputs.h"

#include "cli/commands.h"
#include "io/file_names.h"
#include "io/run_stamps.h"
#include "io/try.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void keep_setting(void *state, const char *name, const char *text)
{
    cli_run_inputs *inputs = state;
    if (!*text || inputs->count == VF_RUN_SETTINGS)
        return;
    char *own_name = inputs->settings[inputs->count].name = strdup(name);
    const char *own_text = inputs->settings[inputs->count++].text = strdup(text);
    inputs->out_of_memory |= !own_name || !own_text;
    for (char *mark = own_name; mark && (mark = strchr(mark, '_'));)
        *mark = '-';
}

const char *cli_run_text(const cli_run_inputs *inputs, const char *setting)
{
    for (int i = 0; i < inputs->count; i++)
        if (strcmp(inputs->settings[i].name, setting) == 0)
            return inputs->settings[i].text;
    return NULL;
}

double cli_run_number(const cli_run_inputs *inputs, const char *setting, double otherwise)
{
    const char *text = cli_run_text(inputs, setting);
    return text ? strtod(text, NULL) : otherwise;
}

static void give(cli_run_inputs *inputs, const char *option, const char *text)
{
    cli_arguments *arguments = &inputs->arguments;
    arguments->values[cli_find_option(arguments, option) - arguments->command->options] = text;
}

static void pass_on(cli_run_inputs *inputs, const char *const *options)
{
    for (; *options; options++)
        give(inputs, *options, cli_run_text(inputs, *options));
}

/* The run holds the first site of its crop, and its size. */
static void give_grid(cli_run_inputs *inputs)
{
    const hid_t settings = H5Gopen2(inputs->run->file, "settings", H5P_DEFAULT);
    double corner[3] = {0}, size[3] = {0};
    const int dim = vf_hdf5_numbers(settings, "size", 2, size) ? 2 : 3;
    (void)vf_hdf5_numbers(settings, "size", dim, size);
    (void)vf_hdf5_numbers(settings, "crop", dim, corner);
    vf_hdf5_release(settings);
    char *end = inputs->crop;
    for (int k = 0; k < dim; k++)
        end += sprintf(end, "%s%.17g:%.17g", k ? "," : "", corner[k], corner[k] + size[k]);
    give(inputs, "crop", inputs->crop);
    give(inputs, "dim", dim == 2 ? "2" : "3");
}

vf_status cli_run_inputs_open(const vf_run *run, cli_run_inputs *inputs)
{
    *inputs = (cli_run_inputs){.run = run, .arguments.command = &cli_track_command};
    TRY(vf_run_list_attributes(run, "settings", keep_setting, inputs));
    if (inputs->out_of_memory)
        return vf_out_of_memory();
    give_grid(inputs);
    pass_on(inputs, CLI_NAMES("dataset", "channel", "raw", "text", "phase", "times"));
    const char *mask = cli_run_text(inputs, "mask");
    if (mask && access(mask, R_OK) == 0)
        pass_on(inputs, CLI_NAMES("mask", "fluid-values", "mask-dataset", "mask-channel",
                                  "mask-raw", "mask-text"));
    if (!cli_run_text(inputs, "times"))
        give(inputs, "time-from", cli_run_text(inputs, "time-from"));
    return VF_OK;
}

void cli_run_inputs_close(cli_run_inputs *inputs)
{
    for (int i = 0; i < inputs->count; i++) {
        free(inputs->settings[i].name);
        free(inputs->settings[i].text);
    }
    globfree(&inputs->files);
}

/* The path, with * for each stretch of digits from the first that differs in the other on. */
static void make_pattern(const char *path, const char *other, char *pattern)
{
    size_t alike = 0;
    while (path[alike] && path[alike] == other[alike])
        alike++;
    for (const bool differ = path[alike] != other[alike];
         differ && alike > 0 && isdigit((unsigned char)path[alike - 1]);)
        alike--;
    for (size_t at = 0; path[at]; at++) {
        if (at < alike || !isdigit((unsigned char)path[at])) {
            pattern = stpcpy(pattern, strchr("*?[\\", path[at]) ? "\\" : "");
            *pattern++ = path[at];
        } else if (!isdigit((unsigned char)path[at + 1])) {
            *pattern++ = '*';
        }
    }
    *pattern = 0;
}

bool cli_run_inputs_find(cli_run_inputs *inputs)
{
    const char *first = cli_run_text(inputs, "first-input");
    const char *last = cli_run_text(inputs, "last-input");
    char pattern[2 * PATH_MAX];
    if (!first || !last)
        return false;
    make_pattern(first, last, pattern);
    if (glob(pattern, GLOB_NOSORT, NULL, &inputs->files) != 0 || inputs->files.gl_pathc > INT32_MAX)
        return false;
    const char **paths = (const char **)inputs->files.gl_pathv;
    int begin = 0, end = (int)inputs->files.gl_pathc;
    vf_sort_naturally(paths, end);
    while (begin < end && strcmp(paths[begin], first) != 0)
        begin++;
    while (begin < end && strcmp(paths[end - 1], last) != 0)
        end--;
    inputs->arguments.operands = paths + begin;
    inputs->arguments.operand_count = end - begin;
    return begin < end;
}

/* As `track` stamps them. Samples are taken to be from the field's own files. */
bool cli_run_inputs_untouched(const cli_run_inputs *inputs, const vf_file_list *files,
                              int64_t every)
{
    vf_input_stamps stamps = {0};
    for (const char *const *option = CLI_NAMES("mask", "times", "shear-offsets"); *option; option++)
        if (cli_run_text(inputs, *option))
            vf_stamps_add(&stamps, vf_stamp_file(cli_run_text(inputs, *option)), 0);
    int uses = 1;
    for (const char *sample = cli_run_text(inputs, "sample-columns"); sample; uses++)
        sample = strchr(sample + 1, ',');
    const char *before = NULL;
    for (int64_t frame = 0; frame < inputs->run->tables[0].rows && frame * every < files->frames;
         frame++) {
        const char *path = vf_file_list_find(files, frame * every).path;
        vf_file_stamp stamp = {0};
        if (path == before)
            continue;
        for (int use = 0; use < uses; use++)
            stamp = vf_stamp_both(stamp, vf_stamp_file(path));
        vf_stamps_add(&stamps, stamp, frame);
        before = path;
    }
    const vf_input_stamps saved = vf_run_input_stamps(inputs->run);
    return memcmp(&saved, &stamps, sizeof saved) == 0;
}
