/* Opens the field and the run of a scene, and reads frames of the field. */
#include "cli/render/data.h"

#include "cli/point_options.h"
#include "io/decimal.h"
#include "io/hdf5_common.h"
#include "io/points/pdb_elements.h"
#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double number_in(hid_t settings, const char *name, double otherwise)
{
    double number = 0;
    return vf_hdf5_numbers(settings, name, 1, &number) ? number : otherwise;
}

static vf_status inherit_texts(render_scene *scene, hid_t settings, const char *const *names)
{
    for (; *names; names++) {
        char text[PATH_MAX] = "", attribute[VF_RUN_NAME_BYTES] = "";
        for (int i = 0; (*names)[i]; i++)
            attribute[i] = (*names)[i] == '-' ? '_' : (*names)[i];
        if (vf_hdf5_text(settings, attribute, text, sizeof text) && *text)
            TRY(render_scene_suggest(scene, *names, text));
    }
    return VF_OK;
}

static vf_status inherit_grid(render_scene *scene, hid_t settings, int dim)
{
    double corner[3], size[3], voxel[3];
    char crop[6 * VF_DECIMAL_BYTES], spacing[3 * VF_DECIMAL_BYTES];
    if (!vf_hdf5_numbers(settings, "crop", dim, corner) ||
        !vf_hdf5_numbers(settings, "size", dim, size) ||
        !vf_hdf5_numbers(settings, "voxel", dim, voxel))
        return VF_OK;
    char *in_crop = crop, *in_spacing = spacing;
    for (int axis = 0; axis < dim; axis++) {
        in_crop = stpcpy(vf_put_real(stpcpy(in_crop, axis ? "," : ""), corner[axis]), ":");
        in_crop = vf_put_real(in_crop, corner[axis] + size[axis]);
        in_spacing = vf_put_real(stpcpy(in_spacing, axis ? "," : ""), voxel[axis]);
    }
    TRY(render_scene_suggest(scene, "crop", crop));
    return render_scene_suggest(scene, "voxel", spacing);
}

static vf_status inherit_number(render_scene *scene, hid_t settings, const char *name)
{
    const double number = number_in(settings, name, NAN);
    return isfinite(number) ? render_scene_suggest(scene, name, VF_REAL_TEXT(number)) : VF_OK;
}

static vf_status inherit_particles(render_scene *scene, hid_t settings, const char *kernel, int dim)
{
    double voxel[3];
    TRY(inherit_texts(scene, settings, CLI_NAMES("kernel", "types", "columns", "box", "periodic")));
    if (strcmp(kernel, "gaussian") == 0)
        TRY(inherit_number(scene, settings, "sigma"));
    if (strcmp(kernel, "atoms") == 0)
        TRY(inherit_number(scene, settings, "smoothness"));
    if (number_in(settings, "no_water", 0) != 0)
        TRY(render_scene_suggest(scene, "no-water", ""));
    if (number_in(settings, "by_mass", 0) != 0)
        TRY(render_scene_suggest(scene, "by-mass", ""));
    return vf_hdf5_numbers(settings, "voxel", dim, voxel)
               ? render_scene_suggest(scene, "grid", VF_REAL_TEXT(voxel[0]))
               : VF_OK;
}

static bool is_overruled(const render_scene *scene, hid_t settings, const char *name)
{
    const char *given = cli_text(&scene->arguments, name);
    char text[PATH_MAX] = "";
    return given && vf_hdf5_text(settings, name, text, sizeof text) && *text &&
           strcmp(text, given) != 0;
}

static vf_status inherit_droplets(render_scene *scene, hid_t settings)
{
    if (cli_first_given(&scene->arguments, CLI_NAMES("phase", "labels")) ||
        is_overruled(scene, settings, "dataset") || is_overruled(scene, settings, "channel"))
        return VF_OK;
    if (number_in(settings, "below", 0) != 0)
        TRY(render_scene_suggest(scene, "below", ""));
    if (cli_given(&scene->arguments, "threshold"))
        return VF_OK;
    if (number_in(settings, "labels", 0) != 0)
        return render_scene_suggest(scene, "labels", "");
    TRY(inherit_texts(scene, settings, CLI_NAMES("phase")));
    return inherit_number(scene, settings, "threshold");
}

/* The field is read as `track` read it, unless the scene says otherwise. */
static vf_status inherit(render_scene *scene, hid_t settings, render_data *data)
{
    char mask[PATH_MAX] = "", kernel[VF_RUN_NAME_BYTES] = "";
    data->every = (int64_t)fmin(fmax(number_in(settings, "every", 1), 1), INT32_MAX);
    if (vf_view_describe(data->view).points)
        return VF_OK;
    TRY(inherit_droplets(scene, settings));
    TRY(inherit_texts(scene, settings, CLI_NAMES("dataset", "channel", "raw", "text")));
    if (!cli_given(&scene->arguments, "mask") &&
        vf_hdf5_text(settings, "mask", mask, sizeof mask) && access(mask, R_OK) == 0)
        TRY(inherit_texts(scene, settings,
                          CLI_NAMES("mask", "mask-dataset", "mask-channel", "mask-raw", "mask-text",
                                    "fluid-values")));
    if (!vf_hdf5_text(settings, "kernel", kernel, sizeof kernel))
        return inherit_grid(scene, settings, data->dim);
    return cli_wants_grid(&scene->arguments)
               ? VF_OK
               : inherit_particles(scene, settings, kernel, data->dim);
}

static vf_status open_run(render_scene *scene, const char *path, render_data *data)
{
    data->has_run = true;
    TRY(vf_run_open(path, &data->run));
    TRY(vf_view_open(&data->run, &data->view));
    const vf_view_info info = vf_view_describe(data->view);
    if (info.end_frame <= info.first_frame)
        return vf_fail(VF_ERROR_INPUT, "--run %s holds no frames", path);
    data->dim = info.dim;
    data->first_frame = info.first_frame;
    data->last_frame = info.end_frame - 1;
    if (!cli_given(&scene->arguments, "input"))
        return VF_OK;
    const hid_t settings = H5Gopen2(data->run.file, "settings", H5P_DEFAULT);
    const vf_status status = inherit(scene, settings, data);
    vf_hdf5_release(settings);
    return status;
}

static vf_status find_files(render_scene *scene, render_data *data)
{
    cli_arguments *arguments = &scene->arguments;
    const char *input = cli_text(arguments, "input"), *run = cli_text(arguments, "run");
    arguments->operand_count = 0;
    if (!input && !run)
        return vf_fail(VF_ERROR_INPUT, "there is nothing to draw: give 'input' or 'run' in [data]");
    TRY(cli_exclude(arguments, "labels", CLI_NAMES("threshold", "below", "phase")));
    TRY(cli_exclude(arguments, "phase", CLI_NAMES("threshold", "below")));
    if (run)
        TRY(open_run(scene, run, data));
    if (!input)
        return VF_OK;
    if (cli_match_files(input, &data->inputs) != VF_OK)
        return vf_fail(VF_ERROR_INPUT, "--input: %s", vf_error_message());
    if (vf_is_run(data->inputs.list.paths[0]))
        return vf_fail(VF_ERROR_INPUT, "--input takes a field, but %s is a run; give it as 'run'",
                       input);
    arguments->operands = data->inputs.list.paths;
    arguments->operand_count = data->inputs.list.count;
    return VF_OK;
}

/* A table of coordinates would pass for a narrow field. */
static vf_status refuse_bare_points(const cli_arguments *arguments, const vf_exchange *exchange)
{
    const char *path = arguments->operands[0];
    int64_t is_text = exchange->rank == 0 && !vf_is_pdb_name(path) && !vf_is_array_file(path);
    bool points = false;
    TRY(vf_sum_over_ranks(exchange, &is_text, 1, NULL));
    if (is_text)
        TRY(cli_input_is_points(arguments, exchange, &points));
    return points ? vf_fail(VF_ERROR_INPUT,
                            "--input %s is read as points; --grid H spreads them over a grid of "
                            "spacing H, and --text matrix or rows reads a field",
                            path)
                  : VF_OK;
}

static vf_status match_run(render_data *data)
{
    const vf_series *series = &data->field.series;
    const int64_t last = (series->files.frames - 1) / data->every;
    if (data->has_run && series->dim != data->dim)
        return vf_fail(VF_ERROR_INPUT, "--run is in %dD, but the input is in %dD", data->dim,
                       series->dim);
    if (data->has_run && last < data->last_frame)
        return vf_fail(VF_ERROR_INPUT,
                       "--run reaches frame %" PRId64
                       " of its input, but this one has only %" PRId64 " frames",
                       data->last_frame * data->every, series->files.frames);
    data->dim = series->dim;
    data->last_frame = data->has_run ? data->last_frame : last;
    return data->labelled ? render_labels_open(&data->field, &data->labels) : VF_OK;
}

vf_status render_data_open(render_scene *scene, const vf_exchange *exchange, vf_context *context,
                           render_data *data)
{
    data->every = 1;
    TRY(vf_agree(exchange, find_files(scene, data)));
    if (scene->arguments.operand_count == 0)
        return VF_OK;
    TRY(refuse_bare_points(&scene->arguments, exchange));
    data->has_field = true;
    data->below = cli_given(&scene->arguments, "below");
    data->labelled = cli_given(&scene->arguments, "labels");
    TRY(cli_field_open(&scene->arguments, exchange, data->dim, &data->field));
    data->field.particles.context = context;
    TRY(cli_field_prepare(&data->field, vf_context_describe(context).threads));
    return vf_agree(exchange, match_run(data));
}

void render_data_close(render_data *data)
{
    if (data->has_field)
        cli_field_close(&data->field);
    cli_matches_close(&data->inputs);
    render_labels_close(&data->labels);
    vf_view_close(data->view);
    if (data->has_run)
        vf_run_close(&data->run);
}

/* A tilt leans the box along the axes before its own. */
static void enclose_box(const vf_view_frame *frame, vf_render_config *config)
{
    for (int axis = 0; axis < config->dim; axis++) {
        double low = frame->low[axis], high = frame->high[axis];
        for (int later = axis + 1; later < config->dim; later++) {
            low += fmin(frame->period[later][axis], 0);
            high += fmax(frame->period[later][axis], 0);
        }
        config->low[axis] = fmin(config->low[axis], low);
        config->high[axis] = fmax(config->high[axis], high);
    }
}

vf_status render_data_measure(render_data *data, const int64_t frames[2], vf_render_config *config)
{
    enum { LOOKS = 16 }; /* points may roam, and their box may breathe */
    const vf_series *series = &data->field.series;
    config->dim = data->dim;
    memcpy(config->size, series->size, sizeof config->size);
    for (int axis = 0; axis < data->dim; axis++) {
        const double spacing = series->spacing[axis];
        config->low[axis] = data->has_field ? series->origin[axis] - spacing / 2 : INFINITY;
        config->high[axis] =
            data->has_field ? config->low[axis] + (double)series->size[axis] * spacing : -INFINITY;
    }
    const int64_t span = frames[1] - frames[0], looks = vf_least(llabs(span), LOOKS);
    for (int64_t look = 0; !data->has_field && look <= looks; look++) {
        vf_view_frame frame;
        TRY(vf_view_load(data->view, frames[0] + span * look / vf_most(looks, 1), &frame));
        enclose_box(&frame, config);
    }
    return VF_OK;
}

typedef struct {
    render_data *data;
    vf_renderer *renderer;
} loader;

static vf_status put_block(void *state, const cli_block *block)
{
    const loader *load = state;
    vf_field rows = cli_block_rows(block);
    if (load->data->labelled) {
        rows.data = render_flag_labels(&load->data->labels, block);
        rows.type = VF_UINT8;
    }
    return vf_renderer_put(load->renderer, &rows, block->fluid);
}

vf_status render_data_load(render_data *data, int64_t frame, vf_renderer *renderer)
{
    cli_field *field = &data->field;
    field->first_row = 0;
    field->rows = field->series.size[1] * field->series.size[2];
    TRY(vf_series_seek(&field->series, frame * data->every, NULL));
    return cli_field_scan(field, CLI_READ_VALUES | CLI_READ_FLUID, put_block,
                          &(loader){data, renderer});
}
