/* Feeds the frames of a field to the tracker. */
#include "cli/feed.h"
#include "cli/field_droplets.h"
#include "cli/field_fluid.h"
#include "cli/messages.h"
#include "cli/method.h"
#include "cli/timing.h"
#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>

/* Measured on one idle core. */
static const double cpu_seconds_per_byte = 0.15e-9;
static const double cpu_seconds_per_droplet[] = {[2] = 0.7e-6, [3] = 8e-6};
/* The device is chosen before any droplet is counted. Foams have spacings of about 6 to 40. */
static const double assumed_spacing = 16;

typedef struct {
    cli_feed feed;
    const cli_arguments *arguments;
    cli_field field;
    cli_fluid fluid;
    cli_timing timing;
    vf_context *context;
    vf_tracker_config config;
    int64_t nans;
} field_feed;

static vf_setting along_axes(const char *name, const int64_t *values, int dim)
{
    return (vf_setting){name, .count = dim, .whole = true,
                        .numbers = {(double)values[0], (double)values[1], (double)values[2]}};
}

static void describe(const field_feed *self, vf_run_header *header)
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
    const vf_series *series = &self->field.series;
    header->dim = series->dim;
    for (int axis = 0; axis < 3; axis++) {
        header->spacing[axis] = series->spacing[axis];
        header->origin[axis] = series->origin[axis];
        header->fluid_layers[axis] = axis < series->dim ? self->fluid.layers[axis] : NULL;
        header->layers[axis] = series->size[axis];
    }
    vf_run_set_text(header, "input_kind", "field");
    for (size_t at = 0; at < sizeof as_typed / sizeof *as_typed; at++)
        vf_run_set_text(header, as_typed[at][0], cli_text(self->arguments, as_typed[at][1]));
    vf_run_set(header, along_axes("size", series->size, series->dim));
    vf_run_set(header, along_axes("crop", series->corner, series->dim));
    const double *spacing = series->spacing;
    vf_run_set(header, (vf_setting){"voxel", .count = series->dim,
                                    .numbers = {spacing[0], spacing[1], spacing[2]}});
    vf_run_set_whole(header, "fluid_sites", self->fluid.sites);
    vf_run_set_whole(header, "mask_digest", self->fluid.digest);
    cli_describe_droplets(self->arguments, &self->config, header);
    cli_describe_method(&self->config, header);
    cli_describe_timing(&self->timing, &series->files, header);
}

static vf_status put_block(void *tracker, const cli_block *block)
{
    const vf_field rows = cli_block_rows(block);
    return (block->values ? vf_tracker_put : vf_tracker_put_mask)(tracker, &rows);
}

static vf_status make_tracker(field_feed *self, vf_tracker **tracker)
{
    cli_field *field = &self->field;
    TRY(vf_tracker_create(self->context, &self->config, tracker));
    if (!field->has_mask)
        return VF_OK;
    return vf_agree(field->exchange, cli_field_scan(field, CLI_READ_FLUID, put_block, *tracker));
}

static void pass_on_note(const cli_field *field, const vf_source *source)
{
    if (source && source->note)
        cli_say(field->exchange, "%s: %s", source->path, source->note);
}

static vf_status start(cli_feed *feed, vf_context *context, const vf_tracker_config *config,
                       vf_run_header *header, vf_tracker **tracker)
{
    field_feed *self = (field_feed *)feed;
    cli_field *field = &self->field;
    self->context = context;
    self->config.measure_cells = config->measure_cells;
    TRY(cli_field_prepare(field, vf_context_describe(context).threads));
    pass_on_note(field, field->series.source);
    pass_on_note(field, field->mask.source);
    TRY(cli_measure_fluid(field, &self->fluid));
    TRY(cli_examine_first_frame(self->arguments, field, &self->config));
    describe(self, header);
    return make_tracker(self, tracker);
}

static vf_status put_frame(field_feed *self, vf_tracker *tracker, int64_t position, double *time)
{
    TRY(vf_series_seek(&self->field.series, position, time));
    *time = cli_time_of(&self->timing, position, *time);
    return cli_field_scan(&self->field, CLI_READ_VALUES, put_block, tracker);
}

static vf_status step(cli_feed *feed, vf_tracker *tracker, int64_t position, double *time,
                      vf_frame *frame)
{
    field_feed *self = (field_feed *)feed;
    cli_field *field = &self->field;
    TRY(vf_agree(field->exchange, put_frame(self, tracker, position, time)));
    TRY(vf_tracker_step(tracker, NULL, frame));
    if (field->phase.count)
        TRY(vf_sum_over_ranks(field->exchange, &field->phase_nans, 1, NULL));
    self->nans = frame->nans += field->phase_nans;
    return VF_OK;
}

/* Fails unless all that goes with a frame is there for each. */
static vf_status cover_frames(field_feed *self)
{
    return cli_timing_cover(&self->timing, &self->field.series.files);
}

static vf_status extend(cli_feed *feed, const char *path)
{
    field_feed *self = (field_feed *)feed;
    vf_series *series = &self->field.series;
    TRY(vf_series_extend(series, path));
    const vf_status status = cover_frames(self);
    if (status != VF_OK)
        vf_series_retract(series);
    feed->frames = series->files.frames;
    return status;
}

static const char *path_of(const cli_feed *feed, int64_t position)
{
    return vf_file_list_find(&((const field_feed *)feed)->field.series.files, position).path;
}

static vf_status review(cli_feed *feed, const vf_frame *frame, const vf_table *droplets)
{
    const field_feed *self = (const field_feed *)feed;
    return cli_review_droplets(&self->field, &self->config, self->fluid.sites, frame, droplets);
}

static vf_status finish(cli_feed *feed, vf_status status)
{
    (void)feed;
    return status;
}

static void close_feed(cli_feed *feed)
{
    field_feed *self = (field_feed *)feed;
    cli_timing_close(&self->timing);
    cli_fluid_close(&self->fluid);
    cli_field_close(&self->field);
    free(self);
}

static double cpu_seconds(const cli_field *field)
{
    const int dim = field->series.dim;
    const double sites = (double)cli_field_sites(field);
    return cpu_seconds_per_byte * sites * (double)vf_type_size(field->series.source->type) +
           cpu_seconds_per_droplet[dim] * sites / pow(assumed_spacing, dim);
}

static vf_status open_inputs(field_feed *self, const vf_exchange *exchange)
{
    const vf_series *series = &self->field.series;
    vf_tracker_config *config = &self->config;
    TRY(cli_field_open(self->arguments, exchange, 0, &self->field));
    config->dim = series->dim;
    for (int axis = 0; axis < series->dim; axis++) {
        config->size[axis] = series->size[axis];
        config->spacing[axis] = series->spacing[axis];
    }
    TRY(cli_parse_method(self->arguments, false, config));
    return cli_timing_open(self->arguments, &series->files, &self->timing);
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
                            .extend = extend,
                            .path_of = path_of,
                            .review = review,
                            .finish = finish,
                            .close = close_feed};
    self->arguments = arguments;
    *feed = &self->feed;
    TRY(vf_agree(exchange, cli_parse_droplets(arguments, &self->config)));
    TRY(open_inputs(self, exchange));
    self->feed.frames = self->field.series.files.frames;
    self->feed.cpu_seconds = cpu_seconds(&self->field);
    return VF_OK;
}
