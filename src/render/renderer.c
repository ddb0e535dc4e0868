/* A renderer's life, and the order in which it draws a picture. */
#include "renderer.h"

#include <inttypes.h>
#include <stdlib.h>

const char *vf_render_stage_name(vf_render_stage stage)
{
    static const char *const names[VF_RENDER_STAGES] = {"store",  "smooth", "texture", "bricks",
                                                        "shadow", "shapes", "cast",    "edges",
                                                        "refine", "copy"};
    return (unsigned)stage < VF_RENDER_STAGES ? names[stage] : "unknown";
}

void vf_start_clock(vf_renderer *renderer)
{
    vf_device *device = &renderer->context->device;
    if (renderer->config.time_kernels && vf_running(device))
        device->backend->mark(device, 0);
}

void vf_clock_stage(vf_renderer *renderer, vf_render_stage stage)
{
    vf_device *device = &renderer->context->device;
    if (!renderer->config.time_kernels || !vf_running(device))
        return;
    device->backend->mark(device, 1);
    renderer->ms[stage] += device->backend->between(device, 0, 1);
    vf_start_clock(renderer);
}

void vf_renderer_times(vf_renderer *renderer, double ms[VF_RENDER_STAGES])
{
    if (!renderer || !ms)
        return;
    memcpy(ms, renderer->ms, sizeof renderer->ms);
    memset(renderer->ms, 0, sizeof renderer->ms);
}

vf_status vf_renderer_create(vf_context *context, const vf_render_config *config,
                             vf_renderer **renderer)
{
    if (!context || !config || !renderer)
        return vf_fail(VF_ERROR_INPUT, "vf_renderer_create needs a context, a config and a result");
    vf_renderer *made = *renderer = calloc(1, sizeof *made);
    if (!made)
        return vf_fail(VF_ERROR_MEMORY, "too little memory for a renderer");
    made->context = context;
    vf_status status = vf_configure_renderer(made, config);
    if (status == VF_OK) {
        vf_enter(context);
        if (made->rows)
            vf_reserve_field(made);
        vf_load_colours(made, config->stops, config->stop_count);
        status = vf_leave(context);
    }
    if (status != VF_OK) {
        vf_renderer_destroy(made);
        *renderer = NULL;
    }
    return status;
}

void vf_renderer_destroy(vf_renderer *renderer)
{
    if (!renderer)
        return;
    vf_device *device = vf_enter(renderer->context);
    vf_release_texture(renderer);
    vf_release_all(device, &renderer->buffers, sizeof renderer->buffers);
    vf_leave(renderer->context);
    free(renderer);
}

static void refine(vf_renderer *renderer, int64_t edges)
{
    enum { RAYS_AT_ONCE = 1 << 22 };
    if (edges == 0)
        return;
    vf_device *device = &renderer->context->device;
    vf_picture picture = renderer->picture;
    const int64_t rays = (int64_t)picture.antialias * picture.antialias;
    const int64_t most = VF_MIN(RAYS_AT_ONCE / rays, (int64_t)picture.width * picture.height);
    picture.rays = VF_RESERVE(device, &renderer->buffers.rays, vf_vec, most * rays);
    for (int64_t first = 0; first < edges; first += most) {
        const int64_t count = VF_MIN(edges - first, most);
        picture.edges = renderer->picture.edges + first;
        vf_cast_edge_rays(device, &picture, vf_up_to(count * rays));
        vf_blend_edges(device, &picture, vf_up_to(count));
    }
}

static void cast(vf_renderer *renderer, vf_range pixels)
{
    vf_device *device = &renderer->context->device;
    vf_picture *picture = &renderer->picture;
    picture->antialias = renderer->config.antialias;
    vf_cast_rays(device, picture, pixels);
    vf_clock_stage(renderer, VF_RENDER_CAST);
    if (picture->antialias == 1)
        return;

    uint32_t edges = 0;
    picture->edges = VF_RESERVE(device, &renderer->buffers.edges, uint32_t, pixels.bound);
    picture->edge_count = VF_RESERVE(device, &renderer->buffers.count, uint32_t, 1);
    vf_fill(device, picture->edge_count, 0, sizeof edges);
    vf_find_edges(device, picture, pixels);
    vf_download(device, &edges, picture->edge_count, sizeof edges);
    vf_clock_stage(renderer, VF_RENDER_EDGES);
    refine(renderer, edges);
    vf_clock_stage(renderer, VF_RENDER_REFINE);
}

/* A pixel that spans several sites takes a sample of each, up to a limit. */
static void paint(vf_renderer *renderer, vf_range pixels, float pixel)
{
    const int least = renderer->config.antialias;
    renderer->picture.antialias =
        least == 1 ? 1 : (int)vf_clampf(ceilf(pixel), (float)least, VF_RENDER_MAX_ANTIALIAS);
    vf_paint_flat(&renderer->context->device, &renderer->picture, pixels);
    vf_clock_stage(renderer, VF_RENDER_CAST);
}

static int64_t round_up(int count, int multiple)
{
    return (int64_t)(count + multiple - 1) / multiple * multiple;
}

vf_status vf_renderer_draw(vf_renderer *renderer, const vf_camera *camera, int width, int height,
                           uint8_t *pixels, vf_memory memory)
{
    if (!renderer || !pixels)
        return vf_fail(VF_ERROR_INPUT, "vf_renderer_draw needs a renderer and room for pixels");
    if (width < 1 || height < 1 || width > VF_RENDER_MAX_SIDE || height > VF_RENDER_MAX_SIDE)
        return vf_fail(VF_ERROR_INPUT, "a picture has 1 to %d pixels a side, not %d x %d",
                       VF_RENDER_MAX_SIDE, width, height);
    if (renderer->rows_put < renderer->rows)
        return vf_fail(VF_ERROR_INPUT,
                       "the renderer has %" PRId64 " of the field's %" PRId64 " rows",
                       renderer->rows_put, renderer->rows);
    vf_picture *picture = &renderer->picture;
    float pixel = 0;
    const vf_status status = vf_aim(renderer, camera, width, height, &picture->lens, &pixel);
    if (status != VF_OK)
        return status;

    vf_device *device = vf_enter(renderer->context);
    vf_accept_input(renderer->context, pixels, memory);
    const size_t bytes = 3 * (size_t)width * (size_t)height;
    const bool staged = device->is_gpu && memory == VF_MEMORY_HOST;
    const vf_range tiled =
        vf_up_to(round_up(width, VF_TILE_WIDTH) * round_up(height, VF_TILE_HEIGHT));
    picture->width = width;
    picture->height = height;
    picture->pixels = staged ? vf_reserve_bytes(device, &renderer->buffers.pixels, bytes) : pixels;
    vf_start_clock(renderer);
    vf_list_shapes(renderer, pixel);
    vf_clock_stage(renderer, VF_RENDER_SHAPES);
    if (renderer->config.dim == 3)
        cast(renderer, tiled);
    else
        paint(renderer, tiled, pixel);
    if (staged)
        vf_bring_to_host(renderer->context, pixels, picture->pixels, bytes);
    vf_clock_stage(renderer, VF_RENDER_COPY);
    vf_wait(device);
    return vf_leave(renderer->context);
}
