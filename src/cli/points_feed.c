/* Feeds frames of points to the tracker. */
#include "cli/messages.h"
#include "cli/method.h"
#include "cli/points.h"
#include "cli/timing.h"
#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Measured on one idle core, for points that are spread evenly. */
static const double cpu_seconds_per_point[] = {[2] = 1e-6, [3] = 8e-6};

typedef struct {
    cli_feed feed;
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    vf_point_source source;
    cli_timing timing;
    vf_context *context;
    vf_tracker_config config;
    const char *format; /* of the first file */
    uint8_t axis_codes[3];
    char layout[VF_LAYOUT_BYTES]; /* of the first file */
} points_feed;

static void add_column(cli_feed *feed, const char *name, vf_type type, const void *value)
{
    feed->columns[feed->column_count++] = (vf_column){name, type, value};
}

static void add_box_columns(points_feed *self)
{
    static const char *const names[3][3] = {{"x_axis", "x_low", "x_high"},
                                            {"y_axis", "y_low", "y_high"},
                                            {"z_axis", "z_low", "z_high"}};
    const vf_box *box = &self->source.box;
    for (int axis = 0; axis < (self->source.dim == 3 ? 3 : 2); axis++) {
        add_column(&self->feed, names[axis][0], VF_UINT8, &self->axis_codes[axis]);
        add_column(&self->feed, names[axis][1], VF_FLOAT64, &box->low[axis]);
        add_column(&self->feed, names[axis][2], VF_FLOAT64, &box->high[axis]);
    }
    add_column(&self->feed, "xy", VF_FLOAT64, &box->xy);
    if (self->source.dim == 3) {
        add_column(&self->feed, "xz", VF_FLOAT64, &box->xz);
        add_column(&self->feed, "yz", VF_FLOAT64, &box->yz);
    }
}

static vf_status make_tracker(cli_feed *feed, vf_tracker **tracker)
{
    const points_feed *self = (const points_feed *)feed;
    return vf_tracker_create(self->context, &self->config, tracker);
}

static vf_status start(cli_feed *feed, vf_context *context, const vf_tracker_config *config,
                       vf_run_header *header, vf_tracker **tracker)
{
    points_feed *self = (points_feed *)feed;
    vf_point_source *source = &self->source;
    source->options.arrays.threads = vf_context_describe(context).threads;
    header->dim = source->dim;
    vf_run_set_text(header, "input_kind", "points");
    vf_run_set_text(header, "input_format", self->format);
    vf_run_set_text(header, "input_layout", self->layout);
    vf_run_set_whole(header, "has_ids", source->has_ids);
    static const char *const as_typed[] = {"dataset", "columns", "box", "periodic", "walls"};
    for (size_t at = 0; at < sizeof as_typed / sizeof *as_typed; at++)
        vf_run_set_text(header, as_typed[at], cli_text(self->arguments, as_typed[at]));
    cli_describe_timing(&self->timing, &source->files, header);
    cli_describe_method(&self->config, header);
    self->config.measure_cells = config->measure_cells;
    self->context = context;
    return make_tracker(feed, tracker);
}

static vf_status step(cli_feed *feed, vf_tracker *tracker, int64_t position, double *time,
                      vf_frame *frame)
{
    points_feed *self = (points_feed *)feed;
    vf_point_source *source = &self->source;
    const vf_exchange *exchange = self->exchange;
    vf_points points;
    vf_status status = vf_point_source_seek(source, position);
    if (status == VF_OK)
        status = vf_point_source_read(source, exchange->rank, exchange->size, &points);
    TRY(vf_agree(exchange, status));
    *time = cli_time_of(&self->timing, position, source->time);
    for (int axis = 0; axis < 3; axis++)
        self->axis_codes[axis] = (uint8_t)source->box.axis[axis];
    status = vf_tracker_step_points(tracker, &points, frame);
    return exchange->rank == 0 ? vf_point_source_locate(source, status) : status;
}

static vf_status extend(cli_feed *feed, const char *path)
{
    points_feed *self = (points_feed *)feed;
    TRY(vf_point_source_extend(&self->source, path));
    const vf_status status = cli_timing_cover(&self->timing, &self->source.files);
    if (status != VF_OK)
        vf_point_source_retract(&self->source);
    feed->frames = self->source.files.frames;
    return status;
}

static const char *path_of(const cli_feed *feed, int64_t position)
{
    return vf_file_list_find(&((const points_feed *)feed)->source.files, position).path;
}

static vf_status finish(cli_feed *feed, vf_status status)
{
    (void)feed;
    return status;
}

/* The range of a column over all ranks, and whether it holds only whole numbers. */
typedef struct {
    double low, high;
    bool whole;
} column_range;

static vf_status find_range(const vf_exchange *exchange, const vf_table *droplets, const char *name,
                            column_range *range)
{
    const double *values = vf_table_column(droplets, name);
    double most[] = {-INFINITY, -INFINITY, 0};
    for (int64_t row = 0; row < droplets->rows; row++) {
        most[0] = fmax(most[0], -values[row]);
        most[1] = fmax(most[1], values[row]);
        most[2] = fmax(most[2], values[row] - floor(values[row]));
    }
    for (size_t at = 0; at < sizeof most / sizeof *most; at++)
        TRY(vf_max_over_ranks(exchange, &most[at]));
    *range = (column_range){-most[0], most[1], most[2] == 0};
    return VF_OK;
}

/* 2D simulations often write a z that never changes, and a field as rows of i, j and a value. */
static vf_status review(cli_feed *feed, const vf_frame *frame, const vf_table *droplets)
{
    enum { SMALLEST_FIELD = 16 };
    const points_feed *self = (const points_feed *)feed;
    if (self->source.dim == 2 || self->source.options.dim == 3 || frame->droplets < 2)
        return VF_OK;
    column_range x, y, z;
    TRY(find_range(self->exchange, droplets, "x", &x));
    TRY(find_range(self->exchange, droplets, "y", &y));
    TRY(find_range(self->exchange, droplets, "z", &z));
    const double sites = (x.high - x.low + 1) * (y.high - y.low + 1);
    if (z.low == z.high)
        cli_say(self->exchange,
                "warning: every point of the first frame has z = %g; if they are 2D, give --dim 2",
                z.high);
    else if (x.whole && y.whole && sites == (double)frame->droplets && sites >= SMALLEST_FIELD)
        cli_say(self->exchange, "warning: x and y fill a grid; if the third column is the value of "
                                "a field, give --text rows");
    return VF_OK;
}

static void close_feed(cli_feed *feed)
{
    points_feed *self = (points_feed *)feed;
    cli_timing_close(&self->timing);
    vf_point_source_close(&self->source);
    free(self);
}

vf_status cli_points_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                               cli_feed **feed)
{
    points_feed *self = malloc(sizeof *self);
    if (!self)
        return vf_agree(exchange, vf_out_of_memory());
    *self = (points_feed){.feed = {.start = start,
                                   .make_tracker = make_tracker,
                                   .step = step,
                                   .review = review,
                                   .extend = extend,
                                   .path_of = path_of,
                                   .finish = finish,
                                   .close = close_feed},
                          .arguments = arguments,
                          .exchange = exchange};
    *feed = &self->feed;
    vf_point_source *source = &self->source;
    TRY(vf_agree(exchange, VF_OK)); /* meets a rank that had no memory */
    TRY(cli_open_points(arguments, exchange, false, source));
    self->config.dim = source->dim;
    TRY(cli_parse_method(arguments, true, &self->config));
    TRY(cli_timing_open(arguments, &source->files, &self->timing));
    self->format = source->file.format;
    self->feed.frames = source->files.frames;
    self->feed.has_ids = source->has_ids;
    self->feed.cpu_seconds =
        cpu_seconds_per_point[source->dim] * (double)source->points / (double)source->files.frames;
    add_box_columns(self);
    memcpy(self->layout, source->file.layout, sizeof self->layout);
    cli_say(exchange, "%dD points from %s: %s", source->dim, source->file.format, self->layout);
    if (source->points == 0)
        cli_say(exchange, "warning: there are no points in any frame");
    return VF_OK;
}
