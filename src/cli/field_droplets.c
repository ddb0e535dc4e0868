/* Settles what a droplet of a field is, from the options and the first frame. */
#include "cli/field_droplets.h"

#include "cli/faces.h"
#include "cli/messages.h"
#include "cli/otsu.h"
#include "io/decimal.h"
#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <string.h>

static bool has_automatic_threshold(const cli_arguments *arguments)
{
    const char *threshold = cli_text(arguments, "threshold");
    return threshold ? strcmp(threshold, "auto") == 0
                     : !cli_given(arguments, "phase") && !cli_given(arguments, "labels");
}

static vf_status parse_sites(const cli_arguments *arguments, vf_tracker_config *config)
{
    TRY(cli_exclude(arguments, "labels", CLI_NAMES("threshold", "below", "phase", "separate")));
    TRY(cli_exclude(arguments, "phase", CLI_NAMES("threshold", "below")));
    config->labelled = cli_given(arguments, "labels");
    config->below = cli_given(arguments, "below");
    config->threshold = cli_given(arguments, "phase") ? 0.5 : 0; /* a phase is read as 0 and 1 */
    if (!has_automatic_threshold(arguments))
        TRY(cli_real(arguments, "threshold", &config->threshold));
    return cli_positive(arguments, "separate", &config->separate);
}

vf_status cli_parse_droplets(const cli_arguments *arguments, vf_tracker_config *config)
{
    TRY(parse_sites(arguments, config));
    int face = 0;
    TRY(cli_choice(arguments, "connectivity", &face));
    config->face_connectivity = face;
    config->min_size = 1;
    TRY(cli_integer(arguments, "min-size", 1, INT64_MAX, &config->min_size));
    TRY(cli_integer(arguments, "max-size", config->min_size, INT64_MAX, &config->max_size));
    TRY(cli_axes(arguments, "periodic", config->periodic));
    TRY(cli_axes(arguments, "walls", config->walls));
    for (int axis = 0; axis < 3; axis++)
        if (config->periodic[axis] && config->walls[axis])
            return vf_fail(VF_ERROR_INPUT, "--periodic and --walls both name %c", 'x' + axis);
    return VF_OK;
}

static vf_status choose_threshold(cli_field *field, double *threshold)
{
    cli_levels levels;
    TRY(cli_find_levels(field, &levels));
    if (isnan(levels.threshold))
        return vf_fail(
            VF_ERROR_INPUT,
            "%s: the first frame is uniform, so it suggests no threshold; give --threshold",
            field->series.files.paths[0]);
    *threshold = levels.threshold;
    cli_say(field->exchange, "threshold %s (Otsu's, on the first frame, whose range is %g to %g)",
            VF_REAL_TEXT(levels.threshold), levels.low, levels.high);
    return VF_OK;
}

static vf_status ask_if_periodic(cli_field *field, const vf_tracker_config *config)
{
    const vf_series *series = &field->series;
    bool in_doubt[3] = {0}, lined_up[3];
    for (int axis = 0; axis < series->dim; axis++)
        in_doubt[axis] = !config->walls[axis] && series->size[axis] == series->whole[axis];
    if (!in_doubt[0] && !in_doubt[1] && !in_doubt[2])
        return VF_OK;
    TRY(cli_compare_faces(field, config->threshold, config->below, lined_up));
    for (int axis = 0; axis < 3; axis++)
        lined_up[axis] &= in_doubt[axis];
    if (!lined_up[0] && !lined_up[1] && !lined_up[2])
        return VF_OK;
    const char *axes = cli_axes_text(lined_up);
    return vf_fail(VF_ERROR_INPUT,
                   "%s: droplets line up on opposite faces along %s, as in a periodic field; give "
                   "--periodic %s, or --periodic none if it is not",
                   series->files.paths[0], axes, axes);
}

vf_status cli_examine_first_frame(const cli_arguments *arguments, cli_field *field,
                                  vf_tracker_config *config)
{
    const vf_particle_plan *particles = field->series.options.particles;
    if (has_automatic_threshold(arguments) && particles && particles->grid.kernel == VF_GRID_ATOMS)
        config->threshold = 1;
    else if (has_automatic_threshold(arguments))
        TRY(choose_threshold(field, &config->threshold));
    if (particles) {
        cli_take_grid_ends(&field->series, config);
        return VF_OK;
    }
    return cli_given(arguments, "periodic") ? VF_OK : ask_if_periodic(field, config);
}

void cli_describe_droplets(const cli_arguments *arguments, const vf_tracker_config *config,
                           vf_run_header *header)
{
    vf_run_set_text(header, "periodic", cli_axes_text(config->periodic));
    vf_run_set_text(header, "walls", cli_axes_text(config->walls));
    vf_run_set_real(header, "threshold", config->threshold);
    vf_run_set_whole(header, "threshold_auto", has_automatic_threshold(arguments));
    vf_run_set_whole(header, "below", config->below);
    vf_run_set_text(header, "phase", cli_text(arguments, "phase"));
    vf_run_set_whole(header, "labels", config->labelled);
    vf_run_set_real(header, "separate", config->separate);
    vf_run_set_text(header, "connectivity", config->face_connectivity ? "face" : "full");
    vf_run_set_whole(header, "min_size", config->min_size);
    vf_run_set_whole(header, "max_size", config->max_size);
}

static const char *remedy_for_a_cluster(const cli_field *field, const vf_tracker_config *config)
{
    if (config->labelled)
        return "the background must be 0 or less";
    if (field->phase.count)
        return "--phase names the droplets, not what lies between them";
    return config->below ? "if the droplets are the high values, leave out --below"
                         : "if the droplets are the low values, give --below";
}

/* If the options picked the continuous phase, that percolates, or between walls makes one huge
 * droplet that touches them, and little else is left. */
vf_status cli_review_droplets(const cli_field *field, const vf_tracker_config *config,
                              int64_t fluid_sites, const vf_frame *frame, const vf_table *droplets)
{
    enum { HARDLY_ANY = 5 };
    const int64_t *size = vf_table_column(droplets, "size");
    const uint8_t *touches = vf_table_column(droplets, "touches");
    int64_t huge = 0, other_sites = 0;
    for (int64_t i = 0; i < droplets->rows; i++) {
        const bool is_huge = size[i] > 1000 && size[i] > fluid_sites / 10 && touches[i];
        huge += is_huge;
        other_sites += is_huge ? 0 : size[i];
    }
    TRY(vf_sum_over_ranks(field->exchange, &huge, 1, NULL));
    TRY(vf_sum_over_ranks(field->exchange, &other_sites, 1, NULL));
    const bool little_else = frame->droplets <= HARDLY_ANY || other_sites < fluid_sites / 200;
    if (little_else && (frame->percolating > 0 || huge == 1))
        cli_say(field->exchange, "warning: the first frame has %s and hardly any droplets; %s%s",
                frame->percolating ? "a percolating cluster" : "one huge cluster",
                remedy_for_a_cluster(field, config),
                config->labelled ? "" : "; if they touch, --separate parts them");
    else if (frame->droplets == 0 && frame->percolating == 0)
        cli_say(field->exchange, "warning: the first frame has no droplets; 'voroflip info' "
                                 "shows its range and suggests a threshold");
    return VF_OK;
}
