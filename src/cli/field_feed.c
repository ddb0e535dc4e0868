/* Feeds the frames of a field to the tracker. */
#include "cli/feed.h"
#include "cli/field_droplets.h"
#include "cli/field_fluid.h"
#include "cli/field_labels.h"
#include "cli/field_samples.h"
#include "cli/field_shear.h"
#include "cli/field_view.h"
#include "cli/messages.h"
#include "cli/method.h"
#include "cli/timing.h"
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
    cli_fluid fluid;
    cli_timing timing;
    cli_shear shear;
    cli_samples samples;
    cli_labels labels;
    vf_context *context;
    vf_tracker_config config;
    int64_t every, position; /* --every, and where the latest frame was */
    double time;
    int64_t nans;
    vf_box box;
} field_feed;

static void describe(const field_feed *self, vf_run_header *header)
{
    const vf_series *series = &self->field.series;
    cli_describe_view(self->arguments, series, header);
    cli_describe_grid(self->arguments, series->options.particles, header);
    cli_describe_fluid(&self->fluid, series, header);
    cli_describe_droplets(self->arguments, &self->config, header);
    cli_describe_shear(&self->shear, header);
    cli_describe_method(&self->config, header);
    cli_describe_samples(&self->samples, header);
    cli_describe_timing(&self->timing, &series->files, header);
}

static vf_status put_block(void *tracker, const cli_block *block)
{
    const vf_field rows = cli_block_rows(block);
    return (block->values ? vf_tracker_put : vf_tracker_put_mask)(tracker, &rows);
}

static vf_status read_rows(void *series, int64_t first_row, int64_t rows, void *values)
{
    return vf_series_read(series, first_row, rows, values);
}

static vf_status put_values(field_feed *self, vf_tracker *tracker)
{
    vf_series *series = &self->field.series;
    if (self->config.labelled || self->field.phase.count || !vf_series_serves_threads(series))
        return cli_field_scan(&self->field, CLI_READ_VALUES, put_block, tracker);
    return vf_tracker_pull(tracker, series->source->type, read_rows, series);
}

static vf_status make_tracker(cli_feed *feed, vf_tracker **tracker)
{
    field_feed *self = (field_feed *)feed;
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
    self->context = field->particles.context = context;
    self->config.measure_cells = config->measure_cells;
    TRY(cli_field_prepare(field, vf_context_describe(context).threads));
    pass_on_note(field, field->series.source);
    pass_on_note(field, field->mask.source);
    TRY(cli_measure_fluid(field, &self->config, &self->fluid));
    TRY(cli_examine_first_frame(self->arguments, field, &self->config));
    describe(self, header);
    return make_tracker(feed, tracker);
}

static vf_status put_frame(field_feed *self, vf_tracker *tracker, int64_t position)
{
    const bool successive = self->position >= 0 && position == self->position + self->every;
    const double before = self->time;
    TRY(vf_series_seek(&self->field.series, position, &self->time));
    self->time = cli_time_of(&self->timing, position, self->time);
    self->position = position;
    TRY(cli_check_shear_step(&self->shear, successive ? self->time - before : 0));
    cli_field *field = &self->field;
    double offsets[3];
    TRY(cli_shear_offsets(&self->shear, &field->series, position, self->time, offsets));
    if (cli_may_be_sheared(&self->shear, &field->series))
        TRY(vf_tracker_shear(tracker, offsets[0], offsets[1], offsets[2]));
    TRY(put_values(self, tracker));
    vf_series_expect(&field->series, position + self->every, field->first_row, field->rows);
    return VF_OK;
}

static vf_status find_droplets(field_feed *self, vf_tracker *tracker, int64_t position,
                               vf_frame *frame)
{
    TRY(vf_agree(self->field.exchange, put_frame(self, tracker, position)));
    TRY(vf_tracker_step(tracker, NULL, frame));
    if (position != cli_labels_wanted(&self->labels, self->every))
        return VF_OK;
    return cli_labels_add(&self->labels, &self->field, tracker, self->time);
}

static vf_status step(cli_feed *feed, vf_tracker *tracker, int64_t position, double *time,
                      vf_frame *frame)
{
    field_feed *self = (field_feed *)feed;
    cli_field *field = &self->field;
    TRY(find_droplets(self, tracker, position, frame));
    if (field->phase.count)
        TRY(vf_sum_over_ranks(field->exchange, &field->phase_nans, 1, NULL));
    self->nans = frame->nans += field->phase_nans;
    self->box = vf_tracker_box(tracker);
    *time = self->time;
    return cli_samples_measure(&self->samples, tracker, position);
}

/* Fails unless all that goes with a frame is there for each. */
static vf_status cover_frames(field_feed *self)
{
    const vf_file_list *files = &self->field.series.files;
    TRY(cli_timing_cover(&self->timing, files));
    TRY(cli_frame_list_cover(&self->shear.offsets, files->exchange, files->frames));
    return cli_samples_extend(&self->samples);
}

static vf_status extend(cli_feed *feed, const char *path)
{
    field_feed *self = (field_feed *)feed;
    vf_series *series = &self->field.series;
    TRY(vf_series_extend(series, path));
    const vf_status status = cover_frames(self);
    if (status != VF_OK) {
        vf_series_retract(series);
        cli_samples_retract(&self->samples);
    }
    feed->frames = series->files.frames;
    return status;
}

static const char *path_of(const cli_feed *feed, int64_t position)
{
    return vf_file_list_find(&((const field_feed *)feed)->field.series.files, position).path;
}

static const char *sample_path_of(const cli_feed *feed, int64_t position, int column)
{
    const cli_samples *samples = &((const field_feed *)feed)->samples;
    return column < samples->count
               ? vf_file_list_find(&samples->columns[column].series.files, position).path
               : NULL;
}

static vf_status review(cli_feed *feed, const vf_frame *frame, const vf_table *droplets)
{
    const field_feed *self = (const field_feed *)feed;
    return cli_review_droplets(&self->field, &self->config, self->fluid.sites, frame, droplets);
}

/* A resumed run has passed over frames, whose labels are still to be found. */
static vf_status label_the_rest(field_feed *self)
{
    int64_t position = cli_labels_wanted(&self->labels, self->every);
    if (position < 0 || position >= self->feed.frames)
        return VF_OK;
    cli_say(self->field.exchange, "labelling the frames again, for %s", self->labels.path);
    vf_tracker *tracker = NULL;
    vf_status status = make_tracker(&self->feed, &tracker);
    for (; status == VF_OK && position < self->feed.frames; position += self->every)
        status = find_droplets(self, tracker, position, NULL);
    if (tracker)
        vf_tracker_destroy(tracker);
    return status;
}

static vf_status finish(cli_feed *feed, vf_status status)
{
    field_feed *self = (field_feed *)feed;
    return vf_label_file_finish(&self->labels.file,
                                status == VF_OK ? label_the_rest(self) : status);
}

static void close_feed(cli_feed *feed)
{
    field_feed *self = (field_feed *)feed;
    vf_label_file_abandon(&self->labels.file);
    cli_samples_close(&self->samples);
    cli_frame_list_close(&self->shear.offsets);
    cli_timing_close(&self->timing);
    cli_fluid_close(&self->fluid);
    cli_field_close(&self->field);
    free(self);
}

static void add_columns(field_feed *self)
{
    const vf_column columns[] = {{"nans", VF_INT64, &self->nans},
                                 {"xy", VF_FLOAT64, &self->box.xy},
                                 {"xz", VF_FLOAT64, &self->box.xz},
                                 {"yz", VF_FLOAT64, &self->box.yz}};
    memcpy(self->feed.columns, columns, sizeof columns);
    const bool sheared = cli_may_be_sheared(&self->shear, &self->field.series);
    self->feed.column_count = !sheared ? 1 : self->config.dim == 2 ? 2 : 4;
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
    TRY(cli_parse_shear(self->arguments, config, &self->shear));
    TRY(cli_integer(self->arguments, "every", 1, INT32_MAX, &self->every));
    TRY(cli_labels_open(self->arguments, exchange, &self->labels));
    TRY(cli_timing_open(self->arguments, &series->files, &self->timing));
    TRY(cli_frame_list_cover(&self->shear.offsets, exchange, series->files.frames));
    return cli_samples_open(self->arguments, &self->field, &self->samples);
}

vf_status cli_field_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                              cli_feed **feed)
{
    field_feed *self = calloc(1, sizeof *self);
    if (!self)
        return vf_agree(exchange, vf_out_of_memory());
    self->feed = (cli_feed){.start = start,
                            .make_tracker = make_tracker,
                            .step = step,
                            .extend = extend,
                            .path_of = path_of,
                            .sample_path_of = sample_path_of,
                            .review = review,
                            .finish = finish,
                            .close = close_feed};
    self->arguments = arguments;
    self->every = 1;
    self->position = -1;
    *feed = &self->feed;
    TRY(vf_agree(exchange, cli_parse_droplets(arguments, &self->config)));
    TRY(open_inputs(self, exchange));
    add_columns(self);
    self->feed.frames = self->field.series.files.frames;
    self->feed.cpu_seconds = cpu_seconds(&self->field);
    return VF_OK;
}
