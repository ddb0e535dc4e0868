/* The options that say how arrays are taken as the frames of a field. */
#include "cli/field_view.h"

#include "cli/timing.h"
#include "io/try.h"

#include <ctype.h>
#include <stdlib.h>

/* Reads a number if one is there, and moves `text` past it and the spaces around it. */
static bool take_index(const char **text, int64_t *index)
{
    while (**text == ' ')
        ++*text;
    char *end = (char *)*text; /* as strtoll wants it */
    const bool given = isdigit((unsigned char)*end);
    if (given)
        *index = strtoll(*text, &end, 10);
    for (*text = end; **text == ' ';)
        ++*text;
    return given;
}

static bool take_range(const char **text, int64_t *low, int64_t *high)
{
    take_index(text, low);
    if (**text != ':')
        return false;
    ++*text;
    return !take_index(text, high) || *low < *high;
}

static vf_status parse_crop(const cli_arguments *arguments, vf_series_view *view, int *ranges)
{
    const char *text = cli_text(arguments, "crop"), *rest = text;
    if (!text)
        return VF_OK;
    while (*ranges < 3 && take_range(&rest, &view->crop_low[*ranges], &view->crop_high[*ranges])) {
        if (++*ranges >= 2 && !*rest)
            return VF_OK;
        if (*rest++ != ',')
            break;
    }
    return vf_fail(VF_ERROR_INPUT,
                   "--crop takes rising ranges of sites X0:X1,Y0:Y1[,Z0:Z1], counted from 0 and "
                   "without their ends, not '%s'",
                   text);
}

/* Leaves the spacing along z at 0 if just two are given. */
static vf_status parse_voxel(const cli_arguments *arguments, double spacing[3])
{
    int count = 0;
    TRY(cli_reals(arguments, "voxel", ',', 3, spacing, &count));
    for (int axis = 0; axis < count; axis++)
        if (spacing[axis] <= 0)
            return vf_fail(
                VF_ERROR_INPUT,
                "--voxel takes positive lengths DX[,DY[,DZ]] with decimal points, not '%s'",
                cli_text(arguments, "voxel"));
    if (count == 1)
        spacing[1] = spacing[2] = spacing[0];
    return VF_OK;
}

vf_status cli_parse_view(const cli_arguments *arguments, vf_series_view *view)
{
    *view = (vf_series_view){0};
    int64_t dim = 0;
    int ranges = 0;
    bool periodic[3] = {0}, walls[3] = {0};
    TRY(cli_integer(arguments, "dim", 2, 3, &dim));
    TRY(cli_axes(arguments, "periodic", periodic));
    TRY(cli_axes(arguments, "walls", walls));
    TRY(parse_crop(arguments, view, &ranges));
    const char *with_z = periodic[2]   ? "periodic"
                         : walls[2]    ? "walls"
                         : ranges == 3 ? "crop"
                                       : NULL;
    if (with_z && dim == 2)
        return vf_fail(VF_ERROR_INPUT, "--%s names z, which --dim 2 does not have", with_z);
    view->dim = with_z ? 3 : (int)dim;
    TRY(parse_voxel(arguments, view->spacing));
    return cli_time_origin(arguments, &view->time_origin);
}

vf_status cli_check_view(const cli_arguments *arguments, const vf_series *series)
{
    const double *voxel = series->view.spacing;
    if (series->dim == 3 && voxel[0] > 0 && voxel[2] == 0)
        return vf_fail(VF_ERROR_INPUT, "the field is 3D, so --voxel takes one length or three");
    bool periodic[3] = {0};
    TRY(cli_axes(arguments, "periodic", periodic));
    for (int axis = 0; axis < series->dim; axis++)
        if (periodic[axis] && series->size[axis] != series->whole[axis])
            return vf_fail(
                VF_ERROR_INPUT,
                "--crop cuts %c, so its ends no longer meet; leave %c out of --periodic, "
                "or keep it whole with the range ':'",
                'x' + axis, 'x' + axis);
    return VF_OK;
}

static vf_setting along_axes(const char *name, const int64_t *values, int dim)
{
    return (vf_setting){name, .count = dim, .whole = true,
                        .numbers = {(double)values[0], (double)values[1], (double)values[2]}};
}

void cli_describe_view(const cli_arguments *arguments, const vf_series *series,
                       vf_run_header *header)
{
    static const char *const as_typed[][2] = {{"dataset", "dataset"},
                                              {"channel", "channel"},
                                              {"raw", "raw"},
                                              {"text", "text"},
                                              {"mask", "mask"},
                                              {"mask_dataset", "mask-dataset"},
                                              {"mask_channel", "mask-channel"},
                                              {"mask_raw", "mask-raw"},
                                              {"mask_text", "mask-text"},
                                              {"fluid_values", "fluid-values"}};
    header->dim = series->dim;
    for (int axis = 0; axis < 3; axis++) {
        header->spacing[axis] = series->spacing[axis];
        header->origin[axis] = series->origin[axis];
    }
    vf_run_set_text(header, "input_kind", "field");
    for (size_t at = 0; at < sizeof as_typed / sizeof *as_typed; at++)
        vf_run_set_text(header, as_typed[at][0], cli_text(arguments, as_typed[at][1]));
    vf_run_set(header, along_axes("size", series->size, series->dim));
    vf_run_set(header, along_axes("crop", series->corner, series->dim));
    const double *spacing = series->spacing;
    vf_run_set(header, (vf_setting){"voxel", .count = series->dim,
                                    .numbers = {spacing[0], spacing[1], spacing[2]}});
}
