/* Turns a run's settings back into options, and looks for its files. */
#include "cli/run_inputs.h"

#include "cli/commands.h"
#include "cli/track_job.h"
#include "io/file_names.h"
#include "io/output.h"
#include "io/try.h"
#include "voroflip_grid.h"

#include <ctype.h>
#include <math.h>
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

/* A relative name that leads nowhere from here is taken from the folder of the run. */
static vf_status look_beside_run(const vf_run *run, char **name)
{
    const char *slash = strrchr(run->path, '/');
    char path[PATH_MAX];
    if (!slash || **name == '/' || access(*name, F_OK) == 0 ||
        vf_format_path(path, "%.*s/%s", (int)(slash - run->path), run->path, *name) != VF_OK ||
        access(path, F_OK) != 0)
        return VF_OK;
    free(*name);
    *name = strdup(path);
    return *name ? VF_OK : vf_out_of_memory();
}

static vf_status locate_files(cli_run_inputs *inputs)
{
    for (const char *const *setting =
             CLI_NAMES("first-input", "last-input", "mask", "times", "shear-offsets");
         *setting; setting++)
        for (int i = 0; i < inputs->count; i++)
            if (strcmp(inputs->settings[i].name, *setting) == 0)
                TRY(look_beside_run(inputs->run, &inputs->settings[i].text));
    return VF_OK;
}

static void give(cli_arguments *arguments, const char *name, const char *text)
{
    const cli_option *option = cli_find_option(arguments, name);
    const int index = (int)(option - arguments->command->options);
    arguments->values[index] = text;
    if (text && option->repeatable) {
        arguments->repeats[arguments->repeat_count].option = index;
        arguments->repeats[arguments->repeat_count++].text = text;
    }
}

static void pass_on(cli_run_inputs *inputs, const char *const *options)
{
    for (; *options; options++)
        give(&inputs->arguments, *options, cli_run_text(inputs, *options));
}

/* The run holds the first site of its crop, and its size. */
static void give_crop(cli_run_inputs *inputs)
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
    give(&inputs->arguments, "crop", inputs->crop);
    give(&inputs->arguments, "dim", dim == 2 ? "2" : "3");
}

/* The run holds a sigma and a smoothness under every kernel, but only one kernel takes each. */
static void give_particles(cli_run_inputs *inputs)
{
    const char *kernel = cli_run_text(inputs, "kernel");
    pass_on(inputs, CLI_NAMES("grid", "kernel", "precision", "types", "box", "columns", "walls"));
    give(&inputs->arguments, "periodic", cli_run_text(inputs, "box-periodic"));
    if (strcmp(kernel, vf_grid_kernel_name(VF_GRID_GAUSSIAN)) == 0)
        pass_on(inputs, CLI_NAMES("sigma"));
    if (strcmp(kernel, vf_grid_kernel_name(VF_GRID_ATOMS)) == 0)
        pass_on(inputs, CLI_NAMES("smoothness"));
    for (const char *const *flag = CLI_NAMES("no-water", "by-mass"); *flag; flag++)
        give(&inputs->arguments, *flag, cli_run_number(inputs, *flag, 0) != 0 ? "" : NULL);
}

vf_status cli_run_inputs_open(const vf_run *run, cli_run_inputs *inputs)
{
    *inputs = (cli_run_inputs){.run = run, .arguments.command = &cli_track_command};
    TRY(vf_run_list_attributes(run, "settings", keep_setting, inputs));
    if (inputs->out_of_memory)
        return vf_out_of_memory();
    TRY(locate_files(inputs));
    inputs->every = (int64_t)fmin(fmax(cli_run_number(inputs, "every", 1), 1), INT32_MAX);
    give_crop(inputs);
    if (cli_run_text(inputs, "kernel"))
        give_particles(inputs);
    pass_on(inputs, CLI_NAMES("dataset", "channel", "raw", "text", "phase", "times"));
    const char *mask = cli_run_text(inputs, "mask");
    if (mask && access(mask, R_OK) == 0)
        pass_on(inputs, CLI_NAMES("mask", "fluid-values", "mask-dataset", "mask-channel",
                                  "mask-raw", "mask-text"));
    if (!cli_run_text(inputs, "times"))
        give(&inputs->arguments, "time-from", cli_run_text(inputs, "time-from"));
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

static bool stamps_agree(const vf_run *run, const track_job *job)
{
    const int64_t frames = run->tables[0].rows;
    if (track_frame_count(job) < frames)
        return false;
    const vf_input_stamps saved = vf_run_input_stamps(run);
    vf_input_stamps stamps = track_stamp_options(job);
    for (int64_t frame = 0; frame < frames; frame++)
        (void)track_stamp_frame(job, frame, &stamps);
    return memcmp(&saved, &stamps, sizeof saved) == 0;
}

/* The files are opened and stamped by `track` itself. */
bool cli_run_inputs_untouched(const cli_run_inputs *inputs)
{
    cli_arguments arguments = inputs->arguments;
    track_job job = {
        .arguments = &arguments, .exchange = vf_exchange_alone(), .every = inputs->every};
    give(&arguments, "sample", cli_run_text(inputs, "sample"));
    const bool opened = cli_field_feed_open(&arguments, job.exchange, &job.feed) == VF_OK;
    /* Only now, since a feed would want the rest of the shear too. */
    give(&arguments, "shear-offsets", cli_run_text(inputs, "shear-offsets"));
    const bool untouched = opened && stamps_agree(inputs->run, &job);
    if (job.feed)
        job.feed->close(job.feed);
    return untouched;
}
