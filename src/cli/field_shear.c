/* The offset of a Lees-Edwards seam in each frame of a field. */
#include "cli/field_shear.h"

#include "io/particles/plan.h"
#include "io/try.h"

#include <math.h>

static const char *const planes[] = {"xy", "xz", "yz"};
static const char *const column_names[] = {"offset", "offsets", "shearoffset", "xy",
                                           "xz",     "yz",      NULL};

vf_status cli_parse_shear(const cli_arguments *arguments, const vf_tracker_config *config,
                          cli_shear *shear)
{
    const char *given =
        cli_first_given(arguments, CLI_NAMES("shear-rate", "shear-offset", "shear-offsets"));
    *shear = (cli_shear){
        .sheared = given,
        .offsets = {.arguments = arguments, .option = "shear-offsets", .names = column_names}};
    if (!given && cli_given(arguments, "shear-plane"))
        return vf_fail(VF_ERROR_INPUT,
                       "--shear-plane needs --shear-rate, --shear-offset or --shear-offsets");
    if (!given)
        return VF_OK;
    TRY(cli_exclude(arguments, "shear-offsets", CLI_NAMES("shear-rate", "shear-offset")));
    TRY(cli_real(arguments, "shear-rate", &shear->rate));
    TRY(cli_real(arguments, "shear-offset", &shear->start));
    TRY(cli_choice(arguments, "shear-plane", &shear->plane));
    const char *plane = planes[shear->plane];
    const int flow = plane[0] - 'x', gradient = plane[1] - 'x';
    if (gradient >= config->dim)
        return vf_fail(VF_ERROR_INPUT, "the field is 2D, so only --shear-plane xy would work");
    if (!config->periodic[flow] || !config->periodic[gradient])
        return vf_fail(VF_ERROR_INPUT,
                       "--%s shears a periodic seam, so --periodic must name both %c and %c; a "
                       "channel that is sheared by its walls needs no option",
                       given, plane[0], plane[1]);
    shear->period = (double)config->size[flow];
    shear->speed = shear->rate * (double)config->size[gradient] *
                   (config->spacing[gradient] / config->spacing[flow]);
    return VF_OK;
}

bool cli_may_be_sheared(const cli_shear *shear, const vf_series *series)
{
    int periodic = 0;
    for (int axis = 0; series->options.particles && axis < series->dim; axis++)
        periodic += series->options.particles->grid.periodic[axis];
    return shear->sheared || periodic >= 2;
}

/* A crop leaves no seam across the axis that it cuts. */
static vf_status take_tilts(const vf_series *series, double offsets[3])
{
    vf_grid_config grid;
    TRY(vf_particle_frame_grid(series, &grid));
    const double tilts[] = {grid.xy, grid.xz, grid.yz};
    for (int plane = 0; plane < 3; plane++) {
        const int flow = planes[plane][0] - 'x', gradient = planes[plane][1] - 'x';
        if (tilts[plane] == 0 || series->size[gradient] < series->whole[gradient])
            continue;
        if (series->size[flow] < series->whole[flow])
            return vf_fail(VF_ERROR_INPUT,
                           "the box has the tilt %s, so a --crop along %c must cut %c too",
                           planes[plane], 'x' + flow, 'x' + gradient);
        offsets[plane] = tilts[plane] / grid.spacing[flow];
    }
    return VF_OK;
}

vf_status cli_shear_offsets(const cli_shear *shear, const vf_series *series, int64_t position,
                            double time, double offsets[3])
{
    const double *listed = shear->offsets.numbers.values;
    offsets[0] = offsets[1] = offsets[2] = 0;
    if (series->options.particles)
        return take_tilts(series, offsets);
    offsets[shear->plane] = listed ? listed[position] : shear->start + shear->speed * time;
    return VF_OK;
}

vf_status cli_check_shear_step(const cli_shear *shear, double interval)
{
    const double move = fabs(shear->speed * interval);
    if (!shear->sheared || move < shear->period / 2)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "--shear-rate moves the seam by %g sites in the time %g between two frames, but "
                   "less than half its period of %g can be followed; check the unit of time, or "
                   "give frames that are closer",
                   move, interval, shear->period);
}

void cli_describe_shear(const cli_shear *shear, vf_run_header *header)
{
    vf_run_set_text(header, "shear_plane", shear->sheared ? planes[shear->plane] : NULL);
    vf_run_set_real(header, "shear_rate", shear->rate);
    vf_run_set_real(header, "shear_offset", shear->start);
    vf_run_set_text(header, "shear_offsets", cli_text(shear->offsets.arguments, "shear-offsets"));
}
