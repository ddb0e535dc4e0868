/* The options that say how points are read, for every command that reads them. */
#include "cli/point_options.h"

#include "cli/messages.h"
#include "io/ranks.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>
#include <stdlib.h>

enum { AS_FIELD, AS_POINTS, AS_UNSAID }; /* in the order of the words of --as */

static const char *const field_options[] = {"threshold",    "below",        "connectivity",
                                            "min-size",     "max-size",     "mask",
                                            "mask-dataset", "fluid-values", NULL};
static const char *const point_options[] = {"box", "columns", NULL};

static const char *first_given(const cli_arguments *arguments, const char *const *names)
{
    while (*names && !cli_given(arguments, *names))
        names++;
    return *names;
}

/* Only an array with the shape of points leaves a doubt. One that cannot be opened is left to the
 * reader of fields, which says why. */
static int kind_of_array(const cli_arguments *arguments, const vf_exchange *exchange)
{
    const vf_source_options options = {cli_text(arguments, "dataset"), "--dataset", 1};
    vf_source *array = NULL;
    if (first_given(arguments, field_options) ||
        vf_source_open(arguments->operands[0], &options, &array) != VF_OK)
        return AS_FIELD;
    const bool in_doubt = vf_has_point_shape(array) && !first_given(arguments, point_options);
    const bool points = in_doubt ? vf_type_kind(array->type) == 'f' : vf_has_point_shape(array);
    char shape[VF_SHAPE_TEXT_BYTES];
    if (in_doubt)
        cli_say(exchange, "taking %s of shape %s as %s; --as %s reads them otherwise",
                points ? "floats" : "integers", vf_shape_text(array->shape, array->axes, shape),
                points ? "points" : "a field", points ? "field" : "points");
    vf_source_close(array);
    return points ? AS_POINTS : AS_FIELD;
}

static vf_status choose_kind(const cli_arguments *arguments, const vf_exchange *exchange, int *kind)
{
    const char *path = arguments->operands[0];
    *kind = AS_UNSAID;
    TRY(cli_choice(arguments, "as", kind));
    if (*kind == AS_UNSAID)
        *kind = vf_is_array_file(path) ? kind_of_array(arguments, exchange) : AS_POINTS;
    const char *misfit = first_given(arguments, point_options);
    if (*kind == AS_FIELD && misfit && vf_is_array_file(path))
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

vf_status cli_open_points(const cli_arguments *arguments, const vf_exchange *exchange,
                          bool without_box, vf_point_source *source)
{
    *source = (vf_point_source){0};
    vf_point_options options = {.columns = cli_text(arguments, "columns"),
                                .without_box = without_box,
                                .arrays = {cli_text(arguments, "dataset"), "--dataset", 1}};
    int64_t dim = 0;
    TRY(cli_integer(arguments, "dim", 2, 3, &dim));
    options.dim = (int)dim;
    TRY(parse_box(arguments, &options.box));
    TRY(vf_point_source_open(exchange, arguments->operands, arguments->operand_count, &options,
                             source));
    const char *misfit = first_given(arguments, field_options);
    if (misfit)
        return vf_fail(VF_ERROR_INPUT, "--%s is for fields, but %s holds points", misfit,
                       source->paths[0]);
    return VF_OK;
}
