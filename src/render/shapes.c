/* Takes in shapes, and sorts them into a grid. */
#include "renderer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_SHAPES = 1 << 28,
    MOST_CELLS = 1 << 22,
    CELLS_FOR_EACH_ROD = 4,
    CELLS_ALONG_A_ROD = 5, /* at most, on average, which bounds the length of the lists */
    FARTHEST = 1 << 24     /* in the scene's units */
};

static bool place(const vf_renderer *renderer, const double point[3], vf_vec *placed)
{
    double at[3] = {0};
    for (int axis = 0; axis < renderer->config.dim; axis++) {
        at[axis] = (point[axis] - renderer->config.low[axis]) / renderer->unit;
        if (!(fabs(at[axis]) < FARTHEST))
            return false;
    }
    *placed = vec((float)at[0], (float)at[1], (float)at[2]);
    return true;
}

static vf_status convert(const vf_renderer *renderer, const vf_shape *shapes, int64_t count,
                         vf_rod *rods)
{
    for (int64_t i = 0; i < count; i++) {
        const vf_shape *shape = &shapes[i];
        vf_vec from, to;
        if (!place(renderer, shape->from, &from) || !place(renderer, shape->to, &to))
            return vf_fail(VF_ERROR_INPUT, "shape %" PRId64 " is nowhere near the box", i);
        if (!(shape->hole >= 0 && shape->hole <= shape->radius &&
              shape->radius / renderer->unit < FARTHEST) ||
            !vf_is_colour(shape->colour))
            return vf_fail(VF_ERROR_INPUT,
                           "shape %" PRId64 " needs 0 <= hole <= radius, and a colour from 0 to 1",
                           i);
        bool as_before = i > 0;
        for (int c = 0; c < 3 && as_before; c++)
            as_before = shape->colour[c] == shape[-1].colour[c];
        const float length = vec_length(vec_sub(to, from));
        rods[i] =
            (vf_rod){.from = from,
                     .radius = (float)(shape->radius / renderer->unit),
                     .axis = length > 1e-6F ? vec_unit(vec_sub(to, from)) : vec(1, 0, 0),
                     .length = length,
                     .colour = as_before ? rods[i - 1].colour : vf_linear_colour(shape->colour),
                     .hole = (float)(shape->hole / renderer->unit)};
    }
    return VF_OK;
}

static void enclose(vf_renderer *renderer, vf_vec centre, float radius)
{
    const vf_vec low = renderer->rod_low, high = renderer->rod_high;
    renderer->rod_low = vec(vf_minf(low.x, centre.x - radius), vf_minf(low.y, centre.y - radius),
                            vf_minf(low.z, centre.z - radius));
    renderer->rod_high = vec(vf_maxf(high.x, centre.x + radius), vf_maxf(high.y, centre.y + radius),
                             vf_maxf(high.z, centre.z + radius));
}

static void measure(vf_renderer *renderer, const vf_rod *rods, int64_t count)
{
    const int dim = renderer->config.dim;
    double room = 0;
    renderer->rod_low = vec_all(INFINITY);
    renderer->rod_high = vec_all(-INFINITY);
    for (const vf_rod *rod = rods; rod < rods + count; rod++) {
        const double size = rod->length + 2 * rod->radius;
        room += size * size * (dim == 3 ? size : 1);
        enclose(renderer, rod->from, rod->radius);
        enclose(renderer, vec_along(rod->from, rod->axis, rod->length), rod->radius);
    }
    renderer->rod_size = count ? pow(room / (double)count, 1.0 / dim) : 0;
}

vf_status vf_renderer_set_shapes(vf_renderer *renderer, const vf_shape *shapes, int64_t count)
{
    if (!renderer || count < 0 || count > MOST_SHAPES || (count > 0 && !shapes))
        return vf_fail(VF_ERROR_INPUT,
                       "vf_renderer_set_shapes needs a renderer and from 0 to %d shapes",
                       MOST_SHAPES);
    vf_rod *rods = aligned_alloc(_Alignof(vf_rod), (size_t)(count + 1) * sizeof *rods);
    if (!rods)
        return vf_fail(VF_ERROR_MEMORY, "too little memory for %" PRId64 " shapes", count);
    vf_status status = convert(renderer, shapes, count, rods);
    if (status == VF_OK) {
        vf_device *device = vf_enter(renderer->context);
        measure(renderer, rods, count);
        vf_transfer(device, VF_RESERVE(device, &renderer->buffers.rods, vf_rod, count), rods,
                    (size_t)count * sizeof *rods);
        status = vf_leave(renderer->context);
        renderer->rod_count = status == VF_OK ? count : 0;
        renderer->rods_listed = false;
    }
    free(rods);
    return status;
}

/* Returns the number of cells. In 2D their centres lie in the plane of the shapes. */
static int64_t plan_grid(const vf_renderer *renderer, vf_shape_grid *grid)
{
    const bool flat = renderer->config.dim == 2;
    const vf_vec margin = vec_all(grid->least_radius + grid->blur);
    grid->low = vec_sub(renderer->rod_low, margin);
    const vf_vec size = vec_sub(vec_add(renderer->rod_high, margin), grid->low);
    const double most =
        fmin(fmax(CELLS_FOR_EACH_ROD * (double)renderer->rod_count, 512), MOST_CELLS);
    double cell = fmax((renderer->rod_size + 2 * margin.x) / CELLS_ALONG_A_ROD, 1e-3), cells[3];
    for (;;) {
        cells[0] = floor(size.x / cell) + 1;
        cells[1] = floor(size.y / cell) + 1;
        cells[2] = flat ? 1 : floor(size.z / cell) + 1;
        if (cells[0] * cells[1] * cells[2] <= most)
            break;
        cell *= 1.125;
    }
    grid->cell = (float)cell;
    grid->low.z = flat ? -grid->cell / 2 : grid->low.z;
    for (int axis = 0; axis < 3; axis++)
        grid->cells[axis] = (int32_t)cells[axis];
    return vf_shape_cell_index(grid, 0, 0, grid->cells[2]);
}

void vf_list_shapes(vf_renderer *renderer, float pixel)
{
    vf_device *device = &renderer->context->device;
    vf_shape_grid *grid = &renderer->picture.shapes;
    const bool flat = renderer->config.dim == 2;
    const float least_radius = (flat ? 0.4F : 0.55F) * pixel;
    if (renderer->rods_listed && grid->least_radius == least_radius)
        return;
    *grid = (vf_shape_grid){.least_radius = least_radius, .blur = flat ? 0.6F * pixel : 0};
    renderer->rods_listed = false;
    if (renderer->rod_count == 0)
        return;

    grid->rods = renderer->buffers.rods.data;
    const int64_t cells = plan_grid(renderer, grid);
    const vf_range rods = vf_up_to(renderer->rod_count);
    vf_shape_args args = {.grid = *grid,
                          .offsets =
                              VF_RESERVE(device, &renderer->buffers.offsets, uint32_t, rods.bound),
                          .starts = VF_RESERVE(device, &renderer->buffers.starts, uint32_t, cells)};
    uint32_t *total = VF_RESERVE(device, &renderer->buffers.count, uint32_t, 1), pairs = 0;
    vf_count_shape_cells(device, &args, rods);
    vf_scan(device, args.offsets, rods, total);
    vf_download(device, &pairs, total, sizeof pairs);
    if (pairs > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "%" PRId64 " shapes of this size are too many to draw", rods.bound);
    args.pairs = vf_plan_sort(device, &renderer->buffers.pairs, pairs, vf_bits_for(cells));
    vf_list_shape_cells(device, &args, rods);
    vf_sort(device, &args.pairs);
    vf_start_shape_cells(device, &args, vf_up_to(cells + 1));
    grid->starts = args.starts;
    grid->members = args.pairs.sorted_values;
    renderer->rods_listed = device->status == VF_OK;
}
