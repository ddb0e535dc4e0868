/* Times each kernel of the renderer on a foam, and checks that its leaps change no pixel. */
#include "cli/render/bench.h"

#include "cli/bench.h"
#include "io/try.h"
#include "voroflip_render.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1920, HEIGHT = 1080, CHECKED_WIDTH = 160, CHECKED_HEIGHT = 90, ORBIT_FRAMES = 7 };

typedef struct {
    bench_job input;
    vf_render_config config;
    vf_renderer *renderer;
    uint8_t *pixels;
    double field_ms, frame_ms, read_ms, stage_ms[VF_RENDER_STAGES];
} picture_job;

bool bench_is_picture(const char *name)
{
    return strcmp(name, "render") == 0 || strcmp(name, "render-fog") == 0;
}

static vf_status load(picture_job *job)
{
    const vf_field field = bench_part(&job->input, 0);
    vf_renderer_destroy(job->renderer);
    TRY(vf_renderer_create(job->input.context, &job->config, &job->renderer));
    const double start = omp_get_wtime();
    TRY(vf_renderer_put(job->renderer, &field, NULL));
    job->field_ms = 1e3 * (omp_get_wtime() - start);
    return VF_OK;
}

static vf_status draw(picture_job *job, double turns, int width, int height, uint8_t *pixels)
{
    const vf_camera camera = {.azimuth = 32 + 360 * turns, .elevation = 22};
    return vf_renderer_draw(job->renderer, &camera, width, height, pixels, VF_MEMORY_HOST);
}

/* The stages of the field run once, and the others for each picture. */
static vf_status time_orbit(picture_job *job)
{
    const int64_t frames = job->input.frames;
    double ms[BENCH_MOST_FRAMES], drawing[VF_RENDER_STAGES];
    TRY(load(job));
    TRY(draw(job, 0, WIDTH, HEIGHT, job->pixels));
    vf_renderer_times(job->renderer, job->stage_ms);
    for (int64_t frame = 0; frame < frames; frame++) {
        const double start = omp_get_wtime();
        TRY(draw(job, (double)frame / (double)frames, WIDTH, HEIGHT, job->pixels));
        ms[frame] = 1e3 * (omp_get_wtime() - start);
    }
    job->frame_ms = bench_median(ms, frames);
    vf_renderer_times(job->renderer, drawing);
    for (int stage = VF_RENDER_CAST; stage < VF_RENDER_STAGES; stage++)
        job->stage_ms[stage] = drawing[stage] / (double)frames;
    return VF_OK;
}

static vf_status check(picture_job job)
{
    const size_t bytes = (size_t)3 * CHECKED_WIDTH * CHECKED_HEIGHT;
    vf_status status = draw(&job, 0, CHECKED_WIDTH, CHECKED_HEIGHT, job.pixels);
    job.renderer = NULL;
    job.config.no_skipping = true;
    if (status == VF_OK)
        status = load(&job);
    if (status == VF_OK)
        status = draw(&job, 0, CHECKED_WIDTH, CHECKED_HEIGHT, job.pixels + bytes);
    vf_renderer_destroy(job.renderer);
    TRY(status);
    if (memcmp(job.pixels, job.pixels + 1, bytes - 1) == 0)
        return BENCH_WRONG("the picture is blank");
    if (memcmp(job.pixels, job.pixels + bytes, bytes) != 0)
        return BENCH_WRONG("skipping empty space changed the picture");
    return VF_OK;
}

static void report(const cli_arguments *arguments, const picture_job *job)
{
    const vf_context_info info = vf_context_describe(job->input.context);
    const char *name = arguments->operands[0];
    if (!cli_given(arguments, "json")) {
        printf("%s on %s, %d thread(s), %d x %d pixels\n", name, info.device_name, info.threads,
               WIDTH, HEIGHT);
        for (int stage = 0; stage < VF_RENDER_STAGES; stage++) {
            if (stage == 0 || stage == VF_RENDER_CAST)
                printf("%-12s %10.3f ms\n", stage ? "frame" : "new field",
                       stage ? job->frame_ms : job->field_ms);
            printf("  %-10s %10.3f ms\n", vf_render_stage_name((vf_render_stage)stage),
                   job->stage_ms[stage]);
        }
        return;
    }
    printf("{\"case\": \"%s\", \"device\": \"%s\", \"device_name\": \"%s\", \"ranks\": 1, "
           "\"threads\": %d, \"droplets\": %" PRId64 ", \"frame_ms\": %.6g, \"field_ms\": %.6g, "
           "\"read_ms\": %.6g, \"stages\": {",
           name, info.device == VF_DEVICE_GPU ? "gpu" : "cpu", info.device_name, info.threads,
           vf_foam_counts(job->input.foam, 0).droplets, job->frame_ms, job->field_ms, job->read_ms);
    for (int stage = 0; stage < VF_RENDER_STAGES; stage++)
        printf("%s\"%s\": %.6g", stage ? ", " : "", vf_render_stage_name((vf_render_stage)stage),
               job->stage_ms[stage]);
    printf("}}\n");
}

static vf_status measure(const cli_arguments *arguments, picture_job *job)
{
    static const vf_stop fog[] = {{-0.5, {0, 0.45F, 0.7F}, 0}, {1, {0.9F, 0.6F, 0}, 0.1F}};
    const vf_foam_config *foam = &job->input.input.foam;
    const bool foggy = strcmp(arguments->operands[0], "render-fog") == 0;
    job->config = (vf_render_config){.dim = foam->dim,
                                     .range = {-1, 1},
                                     .smooth = 0.7,
                                     .stops = fog,
                                     .stop_count = foggy ? 2 : 0,
                                     .time_kernels = true};
    memcpy(job->config.size, foam->size, sizeof foam->size);
    job->pixels = malloc((size_t)3 * WIDTH * HEIGHT);
    if (!job->pixels)
        return vf_out_of_memory();
    TRY(bench_open_input(&job->input));
    TRY(time_orbit(job));
    TRY(check(*job));
    TRY(bench_time_read(&job->input, &job->read_ms));
    report(arguments, job);
    return VF_OK;
}

vf_status bench_pictures(const cli_arguments *arguments)
{
    picture_job job = {.input = {.input.foam = {.dim = 3, .size = {512, 512, 512}, .spacing = 32},
                                 .frames = ORBIT_FRAMES,
                                 .parts = 1,
                                 .exchange = vf_exchange_alone()}};
    vf_context_config config;
    TRY(cli_read_synth_input(arguments, &job.input.input));
    if (job.input.input.cloud.count > 0)
        return vf_fail(VF_ERROR_INPUT, "%s draws a foam, not points", arguments->operands[0]);
    TRY(cli_integer(arguments, "frames", 1, BENCH_MOST_FRAMES, &job.input.frames));
    TRY(cli_context_config(arguments, job.input.exchange, &config));
    TRY(vf_context_create(&config, &job.input.context));
    const vf_status status = measure(arguments, &job);
    free(job.pixels);
    vf_renderer_destroy(job.renderer);
    bench_close_input(&job.input);
    vf_context_destroy(job.input.context);
    return status;
}
