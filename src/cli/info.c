/* The command `info`: what an input or a run holds. */
#include "cli/commands.h"
#include "cli/faces.h"
#include "cli/field_view.h"
#include "cli/input_options.h"
#include "cli/messages.h"
#include "cli/otsu.h"
#include "cli/points.h"
#include "cli/run_info.h"
#include "io/decimal.h"
#include "io/try.h"
#include "io/values.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <string.h>

static void print_attribute(const char *name, const char *value)
{
    if (*value)
        cli_print_fact(name, "%s", value);
}

static void print_vector(const char *name, const double *values, int count)
{
    char text[3 * (VF_DECIMAL_BYTES + 2)] = "", *end = text;
    for (int i = 0; i < count; i++)
        end = vf_put_real(stpcpy(end, i ? ", " : ""), values[i]);
    cli_print_fact(name, "%s", text);
}

static void print_layout(const vf_series *series, bool ambiguous)
{
    const vf_source *source = series->source;
    char text[VF_SHAPE_TEXT_BYTES];
    cli_print_fact("file", "%s", source->path);
    if (series->files.count > 1)
        cli_print_fact("files", "%d, the last being %s", series->files.count,
                       series->files.paths[series->files.count - 1]);
    cli_print_fact("format", "%s, %s", source->format, source->storage);
    print_attribute("dataset", source->array);
    print_attribute(source->options.has_channel ? "scalars" : "vectors", source->others);
    if (source->channel == VF_LUMINANCE)
        cli_print_fact("channel", "the luminance of %d", source->channels);
    else if (source->channels > 1)
        cli_print_fact("channel", "%d of 0 to %d", source->channel, source->channels - 1);
    cli_print_fact("type", "%s", vf_type_name(source->type));
    cli_print_fact("shape", "%s", vf_shape_text(source->shape, source->axes, text));
    if (ambiguous)
        cli_print_fact("read as",
                       "%" PRId64 " frames of %" PRId64 " x %" PRId64
                       " sites with --dim 2, or one volume with --dim 3, as below",
                       series->size[2], series->size[0], series->size[1]);
    else
        cli_print_fact("read as", "%" PRId64 " frame%s of %s sites, in %dD", series->files.frames,
                       series->files.frames == 1 ? "" : "s", vf_series_size_text(series, text),
                       series->dim);
    print_vector("spacing", series->spacing, series->dim);
    print_vector("origin", series->origin, series->dim);
}

static vf_status print_times(const cli_arguments *arguments, vf_series *series)
{
    const int64_t frames = series->files.frames;
    double first = 0, last = 0;
    TRY(vf_series_seek(series, frames - 1, &last));
    TRY(vf_series_seek(series, 0, &first));
    cli_timing timing;
    const vf_status status = cli_timing_open(arguments, &series->files, &timing);
    if (status == VF_OK)
        cli_print_fact("time", "%s to %s, from the %s",
                       VF_REAL_TEXT(cli_time_of(&timing, 0, first)),
                       VF_REAL_TEXT(cli_time_of(&timing, frames - 1, last)),
                       cli_time_source(&timing, &series->files));
    cli_timing_close(&timing);
    return status;
}

static vf_status print_field(const cli_arguments *arguments, cli_field *field, bool ambiguous)
{
    vf_series *series = &field->series;
    TRY(cli_field_prepare(field, omp_get_max_threads()));
    cli_levels levels;
    bool lined_up[3] = {0};
    TRY(cli_find_levels(field, &levels));
    if (!isnan(levels.threshold))
        TRY(cli_compare_faces(field, levels.threshold, false, lined_up));

    print_layout(series, ambiguous);
    TRY(print_times(arguments, series));
    if (levels.low <= levels.high)
        cli_print_fact("range", "%s to %s in the first frame", VF_REAL_TEXT(levels.low),
                       VF_REAL_TEXT(levels.high));
    else
        cli_print_fact("range", "the first frame has no finite value");
    if (!isnan(levels.threshold)) {
        cli_print_fact("threshold", "%s by Otsu's method", VF_REAL_TEXT(levels.threshold));
        cli_print_fact("looks periodic", "%s", cli_axes_text(lined_up));
    }
    return VF_OK;
}

static vf_status open_and_print(const cli_arguments *arguments, const vf_exchange *exchange,
                                bool ambiguous)
{
    cli_field field;
    vf_status status = cli_field_open(arguments, exchange, ambiguous ? 3 : 0, &field);
    if (status == VF_OK)
        status = print_field(arguments, &field, ambiguous);
    cli_field_close(&field);
    return status;
}

/* Unlike `track`, this shows an array that needs --dim, and lists arrays that need --dataset. */
static vf_status print_input(const cli_arguments *arguments, const vf_exchange *exchange)
{
    vf_source_options options;
    vf_series_view view;
    const char *path = arguments->operands[0];
    bool points = false;
    TRY(cli_input_is_points(arguments, exchange, &points));
    if (points)
        return cli_print_points(arguments, exchange);
    if (cli_wants_grid(arguments))
        return open_and_print(arguments, exchange, false);
    vf_source *source = NULL;
    char arrays[VF_LIST_BYTES], others[VF_LIST_BYTES];
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &options));
    TRY(cli_parse_view(arguments, &view));
    if (vf_source_needs_choice(path, &options, arrays, others)) {
        cli_print_fact("file", "%s", path);
        cli_print_fact("arrays", "%s", arrays);
        print_attribute(options.has_channel ? "scalars" : "vectors", others);
        cli_print_fact("read as", "the one that --dataset names");
        return VF_OK;
    }
    TRY(vf_source_open(path, &options, &source));
    const bool ambiguous = arguments->operand_count == 1 && !vf_settled_dim(source) && !view.dim;
    vf_source_close(source);
    return open_and_print(arguments, exchange, ambiguous);
}

static vf_status info(const cli_arguments *arguments, const vf_exchange *exchange)
{
    if (!vf_is_run(arguments->operands[0]))
        return print_input(arguments, exchange);
    if (arguments->operand_count > 1)
        return vf_fail(VF_ERROR_INPUT, "%s is a run; give one run at a time",
                       arguments->operands[0]);
    return cli_print_run(arguments->operands[0]);
}

static const cli_option options[] = {CLI_INPUT_OPTIONS, {0}};

const cli_command cli_info_command = {
    .name = "info",
    .usage = "FILE... [OPTION]...",
    .summary = "Show what an input or a run holds, and how it would be read",
    .options = options,
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .run = info};
