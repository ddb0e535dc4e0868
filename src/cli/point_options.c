/* The options that say how points are read, for every command that reads them. */
#include "cli/point_options.h"

#include "cli/format_options.h"
#include "cli/grid_options.h"
#include "cli/messages.h"
#include "cli/timing.h"
#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>
#include <stdlib.h>

enum { AS_FIELD, AS_POINTS, AS_UNSAID }; /* in the order of the words of --as */

static const char *const field_options[] = {
    "threshold",   "below",    "phase",        "labels",       "separate",     "connectivity",
    "min-size",    "max-size", "channel",      "raw",          "text",         "crop",
    "voxel",       "mask",     "fluid-values", "mask-dataset", "mask-channel", "mask-raw",
    "mask-text",   "sample",   "save-labels",  "shear-rate",   "shear-offset", "shear-offsets",
    "shear-plane", NULL};
static const char *const point_options[] = {"box", "columns", NULL};

static bool may_hold_points(const vf_source *array)
{
    return vf_has_point_shape(array) && !array->is_image;
}

/* Only an array with the shape of points leaves a doubt. One that cannot be opened is left to the
 * reader of fields, which says why. */
static int kind_of_array(const cli_arguments *arguments, const vf_exchange *exchange,
                         const vf_source_options *options)
{
    vf_source *array = NULL;
    if (cli_first_given(arguments, field_options) ||
        vf_source_open(arguments->operands[0], options, &array) != VF_OK)
        return AS_FIELD;
    const bool in_doubt = may_hold_points(array) && !cli_first_given(arguments, point_options);
    const bool points = in_doubt ? vf_type_kind(array->type) == 'f' : may_hold_points(array);
    char shape[VF_SHAPE_TEXT_BYTES];
    if (in_doubt)
        cli_say(exchange, "taking %s of shape %s as %s; --as %s reads them otherwise",
                points ? "floats" : "integers", vf_shape_text(array->shape, array->axes, shape),
                points ? "points" : "a field", points ? "field" : "points");
    vf_source_close(array);
    return points ? AS_POINTS : AS_FIELD;
}

/* Text is points, unless an option says otherwise. */
static vf_status kind_of_text(const cli_arguments *arguments, const vf_exchange *exchange,
                              const vf_source_options *options, int *kind)
{
    const char *option = cli_first_given(arguments, field_options);
    *kind = option && !cli_first_given(arguments, point_options) ? AS_FIELD : AS_POINTS;
    if (*kind == AS_POINTS)
        return VF_OK;
    vf_source *array = NULL;
    const vf_status status = vf_source_open(arguments->operands[0], options, &array);
    char shape[VF_SHAPE_TEXT_BYTES];
    if (status == VF_OK && vf_has_point_shape(array))
        cli_say(exchange, "taking the text as a field of shape %s, since --%s is not for points",
                vf_shape_text(array->shape, array->axes, shape), option);
    vf_source_close(array);
    if (status == VF_OK)
        return VF_OK;
    return vf_fail(
        status, "--%s is for fields, but the input holds points, or cannot be read as a field: %s",
        option, vf_error_message());
}

static vf_status choose_kind(const cli_arguments *arguments, const vf_exchange *exchange, int *kind)
{
    const char *path = arguments->operands[0];
    *kind = AS_FIELD;
    if (cli_wants_grid(arguments))
        return VF_OK;
    vf_source_options options;
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &options));
    *kind = options.raw || options.text ? AS_FIELD : AS_UNSAID;
    TRY(cli_choice(arguments, "as", kind));
    if (*kind == AS_UNSAID && vf_is_array_file(path))
        *kind = kind_of_array(arguments, exchange, &options);
    if (*kind == AS_UNSAID)
        TRY(kind_of_text(arguments, exchange, &options, kind));
    const char *misfit = cli_first_given(arguments, point_options);
    if (*kind == AS_FIELD && misfit)
        return vf_fail(VF_ERROR_INPUT, "--%s is for points, but %s is read as a field", misfit,
                       path);
    return VF_OK;
}

vf_status cli_input_is_points(const cli_arguments *arguments, const vf_exchange *exchange,
                              bool *points)
{
    /* Rank 0 decides, so that all go one way even if some cannot see the file. */
    int kind = AS_FIELD;
    TRY(vf_agree(exchange, exchange->rank == 0 ? choose_kind(arguments, exchange, &kind) : VF_OK));
    int64_t votes = kind == AS_POINTS;
    TRY(vf_sum_over_ranks(exchange, &votes, 1, NULL));
    *points = votes > 0;
    return VF_OK;
}

/* Reads LOW:HIGH, and moves `text` past it. */
static bool parse_range(char **text, double *low, double *high)
{
    const char *start = *text;
    *low = strtod(start, text);
    if (*text == start || **text != ':')
        return false;
    start = *text + 1;
    *high = strtod(start, text);
    return *text != start && *low < *high && !isinf(*low) == !isinf(*high);
}

static vf_status parse_box(const cli_arguments *arguments, vf_box_options *box)
{
    box->has_periodic = cli_given(arguments, "periodic");
    TRY(cli_axes(arguments, "periodic", box->periodic));
    TRY(cli_axes(arguments, "walls", box->walls));
    const char *text = cli_text(arguments, "box");
    if (!text)
        return VF_OK;
    char *rest = (char *)text; /* as strtod wants it */
    while (box->ranges < 3 && parse_range(&rest, &box->low[box->ranges], &box->high[box->ranges])) {
        if (++box->ranges >= 2 && !*rest)
            return VF_OK;
        if (*rest++ != ',')
            break;
    }
    return vf_fail(VF_ERROR_INPUT,
                   "--box takes rising ranges X0:X1,Y0:Y1[,Z0:Z1], with -inf:inf for an open axis, "
                   "not '%s'",
                   text);
}

vf_status cli_parse_point_options(const cli_arguments *arguments, vf_point_options *options)
{
    options->columns = cli_text(arguments, "columns");
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &options->arrays));
    TRY(cli_time_origin(arguments, &options->time_origin));
    int64_t dim = 0;
    TRY(cli_integer(arguments, "dim", 2, 3, &dim));
    options->dim = (int)dim;
    return parse_box(arguments, &options->box);
}

vf_status cli_open_points(const cli_arguments *arguments, const vf_exchange *exchange,
                          bool without_box, vf_point_source *source)
{
    *source = (vf_point_source){0};
    vf_point_options options = {.without_box = without_box};
    int rule = VF_NEIGHBOURS_DELAUNAY;
    TRY(cli_choice(arguments, "neighbours", &rule));
    options.with_radii = rule == VF_NEIGHBOURS_LAGUERRE;
    TRY(cli_parse_point_options(arguments, &options));
    TRY(vf_point_source_open(exchange, arguments->operands, arguments->operand_count, &options,
                             source));
    const char *misfit = cli_first_given(arguments, field_options);
    if (misfit)
        return vf_fail(VF_ERROR_INPUT, "--%s is for fields, but %s holds points", misfit,
                       source->files.paths[0]);
    return VF_OK;
}
