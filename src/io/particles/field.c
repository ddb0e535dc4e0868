/* A file of particles as a source of rows. A frame is spread a few layers at a time. */
#include "io/fields/formats.h"
#include "io/particles/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In thinner windows most particles would be met twice. */
enum { WINDOW_LAYERS = 32, LEAST_WINDOW_BYTES = 8 << 20, MOST_WINDOW_BYTES = 512 << 20 };

typedef struct {
    vf_point_source points;
    vf_context *own_context;
    vf_gridder *gridder;
    vf_grid_config grid;
    int64_t frame, frame_rows; /* the loaded one, or -1 */
    int64_t window_rows, first_held, held;
    char *window;
} particle_field;

static void release(void *state)
{
    particle_field *field = state;
    vf_gridder_destroy(field->gridder);
    vf_context_destroy(field->own_context);
    vf_point_source_close(&field->points);
    free(field->window);
}

static vf_status fit_frame(const vf_particle_plan *plan, const vf_box *box, vf_grid_config *grid)
{
    *grid = plan->grid;
    for (int axis = 0; axis < grid->dim; axis++) {
        if (box->axis[axis] != plan->ends[axis])
            return vf_fail(VF_ERROR_INPUT, "the ends of %c are not those of the first frame",
                           'x' + axis);
        if (box->axis[axis] != VF_AXIS_OPEN)
            grid->spacing[axis] = (box->high[axis] - box->low[axis]) / (double)grid->size[axis];
    }
    return vf_grid_fit(box, &plan->extent, grid);
}

vf_status vf_particle_frame_grid(const vf_series *series, vf_grid_config *grid)
{
    particle_field *field = series->source->state;
    vf_point_source *points = &field->points;
    TRY(vf_point_source_seek(points, series->first_row / field->frame_rows));
    return vf_point_source_locate(points, fit_frame(series->options.particles, &points->box, grid));
}

static vf_status make_gridder(const vf_source *source, particle_field *field)
{
    const vf_particle_plan *plan = source->options.particles;
    vf_grid_config grid;
    TRY(fit_frame(plan, &field->points.box, &grid));
    bool suits = field->gridder && grid.xy == field->grid.xy && grid.xz == field->grid.xz &&
                 grid.yz == field->grid.yz;
    for (int axis = 0; axis < grid.dim; axis++)
        suits &= grid.spacing[axis] == field->grid.spacing[axis] &&
                 grid.origin[axis] == field->grid.origin[axis];
    if (suits)
        return VF_OK;
    vf_gridder_destroy(field->gridder);
    field->gridder = NULL;
    field->grid = grid;
    const vf_context_config cpu = {.device = VF_DEVICE_CPU, .threads = source->options.threads};
    if (!plan->context && !field->own_context)
        TRY(vf_context_create(&cpu, &field->own_context));
    return vf_gridder_create(plan->context ? plan->context : field->own_context, &grid,
                             &field->gridder);
}

static vf_status load_frame(const vf_source *source, particle_field *field, int64_t frame)
{
    vf_point_source *points = &field->points;
    vf_particles particles;
    field->frame = -1;
    field->held = 0;
    points->options.arrays.threads = source->options.threads;
    TRY(vf_point_source_seek(points, frame));
    TRY(vf_read_particles(source->options.particles, points, &particles));
    TRY(vf_point_source_locate(points, make_gridder(source, field)));
    TRY(vf_point_source_locate(points, vf_gridder_load(field->gridder, &particles)));
    field->frame = frame;
    return VF_OK;
}

static vf_status move_window(particle_field *field, int64_t row, int64_t row_bytes)
{
    if (!field->window && !(field->window = malloc((size_t)(field->window_rows * row_bytes))))
        return vf_out_of_memory();
    const int64_t rows = vf_least(field->window_rows, field->frame_rows - row);
    field->held = 0;
    TRY(vf_gridder_rows(field->gridder, row, rows, field->window, VF_MEMORY_HOST));
    field->first_held = row;
    field->held = rows;
    return VF_OK;
}

static vf_status read_rows(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    particle_field *field = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    for (int64_t done = 0, count = 0; done < rows; done += count) {
        const int64_t frame = (first_row + done) / field->frame_rows;
        const int64_t row = (first_row + done) % field->frame_rows;
        char *to = (char *)values + done * row_bytes;
        if (frame != field->frame)
            TRY(load_frame(source, field, frame));
        count = vf_least(rows - done, field->frame_rows - row);
        if (count >= field->window_rows) {
            TRY(vf_gridder_rows(field->gridder, row, count, to, VF_MEMORY_HOST));
            continue;
        }
        if (row < field->first_held || row >= field->first_held + field->held)
            TRY(move_window(field, row, row_bytes));
        count = vf_least(count, field->first_held + field->held - row);
        memcpy(to, field->window + (row - field->first_held) * row_bytes,
               (size_t)(count * row_bytes));
    }
    return VF_OK;
}

static vf_status list_times(vf_source *source, const vf_point_file *file)
{
    if (isnan(file->header(file, 0).time))
        return VF_OK;
    source->times = calloc((size_t)file->frames, sizeof *source->times);
    if (!source->times)
        return vf_out_of_memory();
    for (int64_t frame = 0; frame < file->frames; frame++)
        source->times[frame] = file->header(file, frame).time;
    source->has_time = true;
    source->time = source->times[0];
    return VF_OK;
}

vf_status vf_particle_field_open(vf_source *source)
{
    const vf_particle_plan *plan = source->options.particles;
    const vf_grid_config *grid = &plan->grid;
    particle_field *field = vf_source_new_state(source, sizeof *field);
    if (!field)
        return vf_out_of_memory();
    source->release = release;
    vf_point_options options = plan->points;
    options.time_origin = VF_TIME_POSITION; /* the series chooses where times come from */
    TRY(vf_point_source_open(vf_exchange_alone(), &source->path, 1, &options, &field->points));

    source->format = field->points.file.format;
    source->storage = "particles, spread over a grid";
    source->is_image = true;
    source->type = grid->type;
    source->dim = grid->dim;
    source->axes = grid->dim + 1;
    source->shape[0] = field->points.files.frames;
    for (int axis = 0; axis < grid->dim; axis++) {
        source->shape[grid->dim - axis] = grid->size[axis];
        source->spacing[axis] = grid->spacing[axis];
        source->origin[axis] = grid->origin[axis];
    }
    source->read = read_rows;
    const int64_t layer_rows = grid->dim == 3 ? grid->size[1] : 1;
    const int64_t layer_bytes = layer_rows * vf_source_row_bytes(source);
    const int64_t layers = vf_least(vf_most(WINDOW_LAYERS, LEAST_WINDOW_BYTES / layer_bytes),
                                    vf_most(1, MOST_WINDOW_BYTES / layer_bytes));
    field->frame = -1;
    field->frame_rows = layer_rows * grid->size[grid->dim - 1];
    field->window_rows = vf_least(layers * layer_rows, field->frame_rows);
    return list_times(source, &field->points.file);
}
