/* What `info` shows of points. */
#include "cli/messages.h"
#include "cli/points.h"
#include "cli/timing.h"
#include "io/decimal.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>

static void print_axis(const vf_points *points, int dim, int axis)
{
    double least = INFINITY, most = -INFINITY;
    for (int64_t row = 0; row < points->count; row++) {
        least = fmin(least, points->coordinates[row * dim + axis]);
        most = fmax(most, points->coordinates[row * dim + axis]);
    }
    const vf_box *box = &points->box;
    char space[3 * VF_DECIMAL_BYTES] = "open", range[4 * VF_DECIMAL_BYTES] = "";
    if (box->axis[axis] != VF_AXIS_OPEN)
        (void)snprintf(space, sizeof space, "%s from %s to %s",
                       box->axis[axis] == VF_AXIS_PERIODIC ? "periodic" : "walled",
                       VF_REAL_TEXT(box->low[axis]), VF_REAL_TEXT(box->high[axis]));
    if (least <= most)
        (void)snprintf(range, sizeof range, "; the first frame spans %s to %s", VF_REAL_TEXT(least),
                       VF_REAL_TEXT(most));
    cli_print_fact((const char *[]){"x", "y", "z"}[axis], "%s%s", space, range);
}

static vf_status print_points(vf_point_source *source, const cli_timing *timing)
{
    int64_t fewest = INT64_MAX, most = 0;
    for (int64_t frame = 0; frame < source->files.frames; frame++) {
        TRY(vf_point_source_seek(source, frame));
        fewest = vf_least(fewest, source->count);
        most = vf_most(most, source->count);
    }
    const double last_time = cli_time_of(timing, source->files.frames - 1, source->time);
    vf_points points;
    source->options.arrays.threads = omp_get_max_threads();
    TRY(vf_point_source_seek(source, 0));
    TRY(vf_point_source_read(source, 0, 1, &points));

    cli_print_fact("file", "%s", source->files.paths[0]);
    if (source->files.count > 1)
        cli_print_fact("files", "%d, the last being %s", source->files.count,
                       source->files.paths[source->files.count - 1]);
    cli_print_fact("format", "%s", source->file.format);
    cli_print_fact("layout", "%s", source->file.layout);
    cli_print_fact("read as", "%" PRId64 " frame%s of points %s ids, in %dD", source->files.frames,
                   source->files.frames == 1 ? "" : "s", source->has_ids ? "with" : "without",
                   source->dim);
    cli_print_fact("points", fewest == most ? "%" PRId64 : "%" PRId64 " to %" PRId64, fewest, most);
    cli_print_fact("time", "%s to %s, from the %s",
                   VF_REAL_TEXT(cli_time_of(timing, 0, source->time)), VF_REAL_TEXT(last_time),
                   cli_time_source(timing, &source->files));
    for (int axis = 0; axis < source->dim; axis++)
        print_axis(&points, source->dim, axis);
    const vf_box *box = &points.box;
    if (box->xy != 0 || box->xz != 0 || box->yz != 0)
        cli_print_fact("tilt", "xy %s, xz %s, yz %s", VF_REAL_TEXT(box->xy), VF_REAL_TEXT(box->xz),
                       VF_REAL_TEXT(box->yz));
    return VF_OK;
}

vf_status cli_print_points(const cli_arguments *arguments, const vf_exchange *exchange)
{
    vf_point_source source;
    cli_timing timing = {0};
    vf_status status = cli_open_points(arguments, exchange, false, &source);
    if (status == VF_OK)
        status = cli_timing_open(arguments, &source.files, &timing);
    if (status == VF_OK)
        status = print_points(&source, &timing);
    cli_timing_close(&timing);
    vf_point_source_close(&source);
    return status;
}
