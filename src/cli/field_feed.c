/* Feeds the frames of a field to the tracker. */
#include "cli/faces.h"
#include "cli/feed.h"
#include "cli/messages.h"
#include "cli/method.h"
#include "cli/otsu.h"
#include "io/decimal.h"
#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Measured on one idle core. */
static const double cpu_seconds_per_byte = 0.15e-9;
static const double cpu_seconds_per_droplet[] = {[2] = 0.7e-6, [3] = 8e-6};
/* The device is chosen before any droplet is counted. Foams have spacings of about 6 to 40. */
static const double assumed_spacing = 16;

typedef struct {
    cli_feed feed;
    const cli_arguments *arguments;
    cli_field field;
    vf_tracker_config config;
    bool automatic;
    int64_t fluid_sites, nans;
    char periodic_text[sizeof "none"], walls_text[sizeof "none"];
} field_feed;

static vf_status parse_options(field_feed *self)
{
    const cli_arguments *arguments = self->arguments;
    vf_tracker_config *config = &self->config;
    const char *threshold = cli_text(arguments, "threshold");
    self->automatic = !threshold || strcmp(threshold, "auto") == 0;
    if (!self->automatic)
        TRY(cli_real(arguments, "threshold", &config->threshold));
    int face = 0;
    TRY(cli_choice(arguments, "connectivity", &face));
    config->face_connectivity = face;
    config->below = cli_given(arguments, "below");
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

static vf_status count_fluid(void *count, const cli_block *block)
{
    int64_t fluid = 0;
    for (int64_t site = 0; site < block->rows * block->width; site++)
        fluid += block->fluid[site];
    *(int64_t *)count += fluid;
    return VF_OK;
}

static vf_status check_mask(field_feed *self)
{
    cli_field *field = &self->field;
    self->fluid_sites = field->mask ? 0 : cli_field_sites(field);
    if (!field->mask)
        return VF_OK;
    TRY(vf_agree(field->exchange,
                 cli_field_scan(field, CLI_READ_FLUID, count_fluid, &self->fluid_sites)));
    TRY(vf_sum_over_ranks(field->exchange, &self->fluid_sites, 1, NULL));
    if (self->fluid_sites == 0)
        return vf_fail(VF_ERROR_INPUT,
                       "the mask %s leaves no fluid; name its fluid with --fluid-values",
                       field->mask->path);
    cli_say(field->exchange, "fluid fraction %.6g",
            (double)self->fluid_sites / (double)cli_field_sites(field));
    return VF_OK;
}

static vf_status choose_threshold(field_feed *self)
{
    cli_levels levels;
    TRY(cli_find_levels(&self->field, &levels));
    if (isnan(levels.threshold))
        return vf_fail(
            VF_ERROR_INPUT,
            "%s: the first frame is uniform, so it suggests no threshold; give --threshold",
            self->field.series.paths[0]);
    self->config.threshold = levels.threshold;
    cli_say(self->field.exchange,
            "threshold %s (Otsu's, on the first frame, whose range is %g to %g)",
            VF_REAL_TEXT(levels.threshold), levels.low, levels.high);
    return VF_OK;
}

static vf_status ask_if_periodic(field_feed *self)
{
    const bool *walls = self->config.walls;
    if (walls[0] && walls[1] && (walls[2] || self->field.series.dim == 2))
        return VF_OK;
    bool lined_up[3];
    TRY(cli_compare_faces(&self->field, self->config.threshold, self->config.below, lined_up));
    for (int axis = 0; axis < 3; axis++)
        lined_up[axis] &= !walls[axis];
    if (!lined_up[0] && !lined_up[1] && !lined_up[2])
        return VF_OK;
    const char *axes = cli_axes_text(lined_up, self->periodic_text);
    return vf_fail(VF_ERROR_INPUT,
                   "%s: droplets line up on opposite faces along %s, as in a periodic field; give "
                   "--periodic %s, or --periodic none if it is not",
                   self->field.series.paths[0], axes, axes);
}

static void describe(field_feed *self, vf_run_header *header)
{
    const vf_series *series = &self->field.series;
    const vf_tracker_config *config = &self->config;
    vf_setting size = {.name = "size", .count = series->dim, .whole = true};
    header->dim = series->dim;
    for (int axis = 0; axis < 3; axis++) {
        header->spacing[axis] = series->spacing[axis];
        header->origin[axis] = series->origin[axis];
        size.numbers[axis] = (double)series->size[axis];
    }
    vf_run_set_text(header, "input_kind", "field");
    vf_run_set_text(header, "dataset", series->options.array);
    vf_run_set(header, size);
    vf_run_set_text(header, "periodic", cli_axes_text(config->periodic, self->periodic_text));
    vf_run_set_text(header, "walls", cli_axes_text(config->walls, self->walls_text));
    vf_run_set_real(header, "threshold", config->threshold);
    vf_run_set_whole(header, "threshold_auto", self->automatic);
    vf_run_set_whole(header, "below", config->below);
    vf_run_set_text(header, "connectivity", config->face_connectivity ? "face" : "full");
    vf_run_set_whole(header, "min_size", config->min_size);
    vf_run_set_whole(header, "max_size", config->max_size);
    vf_run_set_text(header, "mask", cli_text(self->arguments, "mask"));
    vf_run_set_text(header, "mask_dataset", cli_text(self->arguments, "mask-dataset"));
    vf_run_set_text(header, "fluid_values", cli_text(self->arguments, "fluid-values"));
    vf_run_set_whole(header, "fluid_sites", self->fluid_sites);
    vf_run_set_text(header, "time_from", vf_time_origin_name(series->time_origin));
}

static vf_status put_block(void *tracker, const cli_block *block)
{
    const vf_field rows = {.data = block->values ? block->values : block->fluid,
                           .type = block->values ? block->type : VF_UINT8,
                           .first_row = block->first_row,
                           .rows = block->rows};
    return (block->values ? vf_tracker_put : vf_tracker_put_mask)(tracker, &rows);
}

static vf_status start(cli_feed *feed, vf_context *context, const vf_tracker_config *config,
                       vf_run_header *header, vf_tracker **tracker)
{
    field_feed *self = (field_feed *)feed;
    cli_field *field = &self->field;
    TRY(cli_field_prepare(field, vf_context_describe(context).threads));
    TRY(check_mask(self));
    if (self->automatic)
        TRY(choose_threshold(self));
    if (!cli_given(self->arguments, "periodic"))
        TRY(ask_if_periodic(self));

    self->config.measure_cells = config->measure_cells;
    for (int axis = 0; axis < field->series.dim; axis++) {
        self->config.size[axis] = field->series.size[axis];
        self->config.spacing[axis] = field->series.spacing[axis];
    }
    describe(self, header);
    cli_describe_feed(feed, &self->config, header);
    TRY(vf_tracker_create(context, &self->config, tracker));
    if (!field->mask)
        return VF_OK;
    return vf_agree(field->exchange, cli_field_scan(field, CLI_READ_FLUID, put_block, *tracker));
}

static vf_status step(cli_feed *feed, vf_tracker *tracker, int64_t position, double *time,
                      vf_frame *frame)
{
    field_feed *self = (field_feed *)feed;
    vf_status status = vf_series_seek(&self->field.series, position, time);
    if (status == VF_OK)
        status = cli_field_scan(&self->field, CLI_READ_VALUES, put_block, tracker);
    TRY(vf_agree(self->field.exchange, status));
    TRY(vf_tracker_step(tracker, NULL, frame));
    self->nans = frame->nans;
    *time *= feed->dt ? feed->dt : 1;
    return VF_OK;
}

/* If the threshold picked the continuous phase, that percolates, or between walls makes one huge
 * droplet that touches them, and little else is left. */
static vf_status review(cli_feed *feed, const vf_frame *frame, const vf_table *droplets)
{
    enum { HARDLY_ANY = 5 };
    const field_feed *self = (const field_feed *)feed;
    const int64_t *size = vf_table_column(droplets, "size");
    const uint8_t *touches = vf_table_column(droplets, "touches");
    struct {
        int64_t huge, other_sites;
    } found = {0};
    for (int64_t i = 0; i < droplets->rows; i++) {
        const bool huge = size[i] > 1000 && size[i] > self->fluid_sites / 10 && touches[i];
        found.huge += huge;
        found.other_sites += huge ? 0 : size[i];
    }
    TRY(vf_sum_over_ranks(self->field.exchange, &found.huge, 1, NULL));
    TRY(vf_sum_over_ranks(self->field.exchange, &found.other_sites, 1, NULL));
    const bool little_else =
        frame->droplets <= HARDLY_ANY || found.other_sites < self->fluid_sites / 200;
    if (little_else && (frame->percolating > 0 || found.huge == 1))
        cli_say(self->field.exchange,
                "warning: the threshold leaves %s and hardly any droplets; if the droplets are the "
                "%s values, %s --below",
                frame->percolating ? "a percolating cluster" : "one huge cluster",
                self->config.below ? "high" : "low", self->config.below ? "leave out" : "give");
    else if (frame->droplets == 0 && frame->percolating == 0)
        cli_say(self->field.exchange, "warning: the first frame has no droplets; 'voroflip info' "
                                      "shows its range and suggests a threshold");
    return VF_OK;
}

static void close_feed(cli_feed *feed)
{
    cli_field_close(&((field_feed *)feed)->field);
    free(feed);
}

static double cpu_seconds(const cli_field *field)
{
    const int dim = field->series.dim;
    const double sites = (double)cli_field_sites(field);
    return cpu_seconds_per_byte * sites * (double)vf_type_size(field->series.source->type) +
           cpu_seconds_per_droplet[dim] * sites / pow(assumed_spacing, dim);
}

vf_status cli_field_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                              cli_feed **feed)
{
    field_feed *self = calloc(1, sizeof *self);
    if (!self)
        return vf_agree(exchange, vf_out_of_memory());
    self->feed = (cli_feed){.column_count = 1,
                            .columns = {{"nans", VF_INT64, &self->nans}},
                            .start = start,
                            .step = step,
                            .review = review,
                            .finish = cli_finish_nothing,
                            .close = close_feed};
    self->arguments = arguments;
    *feed = &self->feed;
    TRY(vf_agree(exchange, parse_options(self)));
    TRY(cli_field_open(arguments, exchange, 0, &self->field));
    self->feed.frames = self->field.series.frames;
    self->feed.cpu_seconds = cpu_seconds(&self->field);
    self->config.dim = self->field.series.dim;
    return cli_parse_method(arguments, false, &self->config);
}
