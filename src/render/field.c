/* Takes in a field, and prepares what rays need of it. */
#include "renderer.h"

#include <inttypes.h>
#include <unistd.h>

enum { UPLOAD_BYTES = 32 << 20, COVER_CELLS = 72, COVER_BORDER = 5 };

#define COVER_BLUR 1.4 /* in cells */

static int64_t spans_in_row(const vf_voxels *voxels)
{
    return (voxels->size[0] + VF_SPAN - 1) / VF_SPAN;
}

/* Returns the bytes that the codes take. The spare sites also keep rows and layers off strides of
 * a power of two, which would share a few lines of a CPU's cache. */
static size_t lay_out(vf_voxels *voxels, const int64_t size[3])
{
    *voxels = (vf_voxels){.size = {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}};
    voxels->row = (size[0] / VF_SPAN + 1) * VF_SPAN;
    const int64_t layer = voxels->row * (size[1] + 1);
    voxels->layer = size[2] > 1 ? layer : 0;
    return (size_t)(layer + size[2] * voxels->layer) * sizeof(uint16_t);
}

static bool is_smoothed(const vf_renderer *renderer)
{
    return renderer->config.dim == 3 && renderer->config.smooth > 0;
}

static int64_t brick_count(const vf_medium *medium)
{
    return vf_brick_index(medium, 0, 0, medium->bricks[2]);
}

static uint16_t *reserve_codes(vf_device *device, vf_buffer *buffer, size_t bytes)
{
    uint16_t *codes = vf_reserve_bytes(device, buffer, bytes);
    vf_fill(device, codes, 0, bytes);
    return codes;
}

static void reserve_cover(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    vf_medium *medium = &renderer->picture.medium;
    const double *extent = renderer->extent;
    const double cell = fmax(fmax(fmax(extent[0], extent[1]), extent[2]) / COVER_CELLS, 1);
    int64_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = (int64_t)ceil(extent[axis] / cell) + 2 * COVER_BORDER;
    const size_t bytes = lay_out(&medium->cover, size);
    medium->cover_cell = (float)cell;
    medium->cover_border = COVER_BORDER;
    medium->cover.codes = reserve_codes(device, &renderer->buffers.cover, bytes);
    reserve_codes(device, &renderer->buffers.spare_cover, bytes);
}

static void reserve_volume(vf_renderer *renderer, size_t bytes, size_t texture_bytes)
{
    vf_device *device = &renderer->context->device;
    vf_medium *medium = &renderer->picture.medium;
    const vf_render_config *config = &renderer->config;
    if (is_smoothed(renderer))
        reserve_codes(device, &renderer->buffers.spare_codes, bytes);
    if (!config->no_skipping) {
        for (int axis = 0; axis < 3; axis++)
            medium->bricks[axis] = (int32_t)((config->size[axis] + VF_BRICK - 1) / VF_BRICK);
        medium->leaps = VF_RESERVE(device, &renderer->buffers.leaps, uint8_t, brick_count(medium));
        VF_RESERVE(device, &renderer->buffers.spare_leaps, uint8_t, brick_count(medium));
    }
    if (config->surface_opacity == 1 && !config->no_shadow && !config->unlit)
        reserve_cover(renderer);
    if (texture_bytes == 0 || device->status != VF_OK)
        return;
    VF_IF_CUDA(vf_gpu_texture_create(device, &medium->sampler.voxels, &medium->sampler.texture);)
    renderer->texture_bytes = texture_bytes;
    device->bytes += texture_bytes;
    device->peak_bytes = VF_MAX(device->peak_bytes, device->bytes);
}

void vf_release_texture(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    if (renderer->texture_bytes == 0)
        return;
    VF_IF_CUDA(vf_gpu_texture_destroy(device, &renderer->picture.medium.sampler.texture);)
    device->bytes -= renderer->texture_bytes;
}

/* The host grants more than it has, and kills the process that then uses it. */
static double room_on(const vf_context *context)
{
    const vf_device *device = &context->device;
    const double share = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                         VF_MAX(context->exchange->node_size, 1);
    const double limit = device->memory_limit ? (double)device->memory_limit : INFINITY;
    return (device->is_gpu ? limit : fmin(limit, share)) - (double)device->bytes;
}

void vf_reserve_field(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    const int64_t *size = renderer->config.size;
    vf_voxels *voxels = &renderer->picture.medium.sampler.voxels;
    const bool volume = renderer->config.dim == 3;
    const size_t bytes = lay_out(voxels, size);
    const size_t texture_bytes =
        volume && device->is_gpu ? (size_t)(size[0] * renderer->rows) * sizeof(uint16_t) : 0;
    const double needed = (double)bytes * (1 + is_smoothed(renderer)) + (double)texture_bytes;
    const bool fits = needed <= room_on(renderer->context);
    if (fits)
        voxels->codes = reserve_codes(device, &renderer->buffers.codes, bytes);
    if (fits && volume)
        reserve_volume(renderer, bytes, texture_bytes);
    if (!fits || device->status == VF_ERROR_MEMORY)
        device->status = vf_fail(VF_ERROR_MEMORY,
                                 "a grid of %" PRId64 " x %" PRId64 " x %" PRId64
                                 " sites needs %.6g MB on each rank that draws it, which is more "
                                 "than %s has for one; crop it, or use fewer ranks on a machine",
                                 size[0], size[1], size[2], needed / 1e6, device->name);
}

/* Blurs from `spare` into `voxels`. `deviation` is in sites along each axis. */
static void blur(vf_device *device, vf_voxels voxels, uint16_t *spare, vf_vec deviation)
{
    const float deviations[3] = {deviation.x, deviation.y, deviation.z};
    vf_blur_args args = {.from = voxels, .to = voxels};
    args.from.codes = spare;
    for (args.axis = 0; args.axis < 3; args.axis++) {
        const double width = fmax(deviations[args.axis], 1e-3);
        args.reach = (int)fmin(round(2.5 * width), VF_MOST_REACH);
        double sum = 0;
        for (int away = -args.reach; away <= args.reach; away++)
            sum += exp(-0.5 * pow(away / width, 2));
        for (int away = 0; away <= args.reach; away++)
            args.weights[away] = (float)(exp(-0.5 * pow(away / width, 2)) / sum);
        vf_blur_voxels(device, &args,
                       vf_up_to(spans_in_row(&voxels) * voxels.size[1] * voxels.size[2]));
        uint16_t *written = args.to.codes;
        args.to.codes = args.from.codes;
        args.from.codes = written;
    }
}

static void map_leaps(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    uint8_t *leaps = renderer->buffers.leaps.data, *spare = renderer->buffers.spare_leaps.data;
    vf_brick_args args = {.medium = renderer->picture.medium, .to = spare};
    const vf_range bricks = vf_up_to(brick_count(&args.medium));
    vf_survey_bricks(device, &args, bricks);
    for (args.axis = 0; args.axis < 3; args.axis++) {
        args.from = args.to;
        args.to = args.to == spare ? leaps : spare;
        vf_spread_leaps(device, &args, bricks);
    }
}

static void map_cover(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    vf_medium raw = renderer->picture.medium;
    const int32_t *size = raw.cover.size;
    raw.cover.codes = renderer->buffers.spare_cover.data;
    vf_measure_cover(device, &raw, vf_up_to((int64_t)size[0] * size[1] * size[2]));
    blur(device, renderer->picture.medium.cover, raw.cover.codes, vec_all(COVER_BLUR));
}

static void prepare_volume(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    const vf_medium *medium = &renderer->picture.medium;
    if (is_smoothed(renderer))
        blur(device, medium->sampler.voxels, renderer->buffers.spare_codes.data,
             vec_scale(medium->sites_per_unit, (float)renderer->config.smooth));
    vf_clock_stage(renderer, VF_RENDER_SMOOTH);
    VF_IF_CUDA(if (renderer->texture_bytes && vf_running(device))
                   vf_gpu_texture_load(device, &medium->sampler.voxels, &medium->sampler.texture);)
    vf_clock_stage(renderer, VF_RENDER_TEXTURE);
    if (medium->leaps)
        map_leaps(renderer);
    vf_clock_stage(renderer, VF_RENDER_BRICKS);
    if (medium->cover.codes)
        map_cover(renderer);
    vf_clock_stage(renderer, VF_RENDER_SHADOW);
}

static const void *on_device(vf_device *device, vf_buffer *buffer, const void *data, size_t bytes)
{
    void *copy = vf_reserve_bytes(device, buffer, bytes);
    vf_copy(device, copy, data, bytes);
    return copy;
}

static void store(vf_renderer *renderer, const vf_field *rows, const uint8_t *fluid)
{
    vf_device *device = &renderer->context->device;
    const vf_render_config *config = &renderer->config;
    const int64_t width = config->size[0], value_bytes = (int64_t)vf_type_size(rows->type);
    const int64_t row_bytes = rows->row_stride * value_bytes;
    const bool upload = device->is_gpu && rows->memory == VF_MEMORY_HOST;
    vf_store_args args = {.to = renderer->picture.medium.sampler.voxels,
                          .from = *rows,
                          .zero = config->range[config->below],
                          .gain = VF_CODE_SPAN /
                                  (config->range[!config->below] - config->range[config->below]),
                          .mark_solid = config->dim == 2};
    if (is_smoothed(renderer))
        args.to.codes = renderer->buffers.spare_codes.data;
    for (int64_t done = 0; done < rows->rows; done += args.from.rows) {
        args.from.first_row = rows->first_row + done;
        args.from.rows =
            VF_MIN(rows->rows - done, upload ? UPLOAD_BYTES / row_bytes + 1 : INT64_MAX);
        args.from.data = (const char *)rows->data + done * row_bytes;
        args.fluid = fluid ? fluid + done * width : NULL;
        if (upload)
            args.from.data =
                on_device(device, &renderer->buffers.values, args.from.data,
                          (size_t)((args.from.rows - 1) * row_bytes + width * value_bytes));
        if (upload && fluid)
            args.fluid = on_device(device, &renderer->buffers.fluid, args.fluid,
                                   (size_t)(args.from.rows * width));
        vf_store_voxels(device, &args, vf_up_to(args.from.rows * spans_in_row(&args.to)));
    }
}

static vf_status check_rows(const vf_renderer *renderer, vf_field *rows)
{
    if (renderer->rows == 0)
        return vf_fail(VF_ERROR_INPUT, "this renderer was made without a field");
    if (rows->rows == 0) {
        rows->first_row = 0;
        rows->rows = renderer->rows;
    }
    rows->row_stride = rows->row_stride ? rows->row_stride : renderer->config.size[0];
    if (vf_type_size(rows->type) == 0)
        return vf_fail(VF_ERROR_INPUT, "%d is not a type of values", (int)rows->type);
    if (rows->row_stride < renderer->config.size[0])
        return vf_fail(VF_ERROR_INPUT, "a row_stride of %" PRId64 " is less than a row",
                       rows->row_stride);
    if ((rows->first_row != 0 && rows->first_row != renderer->rows_put) || rows->rows < 0 ||
        rows->rows > renderer->rows - rows->first_row)
        return vf_fail(VF_ERROR_INPUT,
                       "%" PRId64 " rows from row %" PRId64 " do not follow the %" PRId64
                       " so far, of %" PRId64,
                       rows->rows, rows->first_row, renderer->rows_put, renderer->rows);
    return VF_OK;
}

vf_status vf_renderer_put(vf_renderer *renderer, const vf_field *rows, const uint8_t *fluid)
{
    if (!renderer || !rows)
        return vf_fail(VF_ERROR_INPUT, "vf_renderer_put needs a renderer and rows");
    vf_field given = *rows;
    const vf_status status = check_rows(renderer, &given);
    if (status != VF_OK)
        return status;
    vf_device *device = vf_enter(renderer->context);
    vf_accept_input(renderer->context, given.data, given.memory);
    if (fluid)
        vf_accept_input(renderer->context, fluid, given.memory);
    if (device->status != VF_OK)
        return vf_leave(renderer->context);
    vf_start_clock(renderer);
    store(renderer, &given, fluid);
    vf_clock_stage(renderer, VF_RENDER_STORE);
    renderer->rows_put = given.first_row + given.rows;
    if (renderer->rows_put == renderer->rows && renderer->config.dim == 3)
        prepare_volume(renderer);
    vf_wait(device);
    if (device->status != VF_OK)
        renderer->rows_put = 0;
    return vf_leave(renderer->context);
}
