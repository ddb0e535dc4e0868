/* The bench command: its cases, options and report. */
#include "cli/bench.h"

#include "cli/bench_surface.h"
#include "cli/commands.h"
#include "cli/input_options.h"
#include "cli/method.h"
#include "cli/render/bench.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    cli_synth_input input;
    int64_t frames;
    bool mesh;
} bench_case;

static const bench_case cases[] = {
    {"small", {.foam = {.dim = 2, .size = {1024, 1024}, .spacing = 32}}, .frames = 51},
    {"big", {.foam = {.dim = 2, .size = {16384, 16384}, .spacing = 32}}, .frames = 11},
    {"fine", {.foam = {.dim = 2, .size = {16384, 16384}, .spacing = 8}}, .frames = 7},
    {"volume", {.foam = {.dim = 3, .size = {1024, 1024, 1024}, .spacing = 32}}, .frames = 5},
    {"huge2", {.foam = {.dim = 2, .size = {131072, 131072}, .spacing = 32}}, .frames = 3},
    {"huge3", {.foam = {.dim = 3, .size = {4096, 4096, 4096}, .spacing = 32}}, .frames = 3},
    {"many", {.foam = {.dim = 2, .size = {80128, 80128}, .spacing = 8}}, .frames = 3},
    {"points2", {.cloud = {.dim = 2, .count = 10000000}}, .frames = 5},
    {"points3", {.cloud = {.dim = 3, .count = 1000000}}, .frames = 5},
    {"triangulate2", {.cloud = {.dim = 2, .count = 1000000}}, .frames = 3, .mesh = true},
    {"triangulate3", {.cloud = {.dim = 3, .count = 1000000}}, .frames = 3, .mesh = true},
};

/* The options that make synth write the same input, for a peer to read. */
static void print_synth_options(const cli_arguments *arguments, const cli_synth_input *input)
{
    const char *distribution = cli_text(arguments, "distribution");
    printf("--seed %" PRIu64, input->foam.seed);
    if (input->cloud.count > 0) {
        printf(" --points %" PRId64 " --dim %d --distribution %s", input->cloud.count,
               input->cloud.dim, distribution ? distribution : "uniform");
        return;
    }
    printf(" --spacing %.17g --size ", input->foam.spacing);
    for (int a = 0; a < input->foam.dim; a++)
        printf("%s%" PRId64, a ? "x" : "", input->foam.size[a]);
}

static void print_json(const cli_arguments *arguments, const bench_case *chosen,
                       const vf_context_info *info, const bench_result *result)
{
    printf("{\"case\": \"%s\", \"device\": \"%s\", \"device_name\": \"%s\", \"ranks\": %d, "
           "\"threads\": %d, \"droplets\": %" PRId64 ", ",
           chosen->name, info->device == VF_DEVICE_GPU ? "gpu" : "cpu", info->device_name,
           info->ranks, info->threads, result->droplets);
    if (chosen->mesh)
        printf("\"simplices\": %" PRId64, result->simplices);
    else
        printf("\"links\": %" PRId64 ", \"events\": %" PRId64, result->links, result->events);
    printf(", \"frame_ms\": %.6g, \"first_ms\": %.6g, \"read_ms\": %.6g, \"peak_bytes\": %.0f, "
           "\"stages\": {",
           result->frame_ms, result->first_ms, result->read_ms, result->peak_bytes);
    for (int stage = 0; !chosen->mesh && stage < VF_STAGES; stage++)
        printf("%s\"%s\": %.6g", stage ? ", " : "", vf_stage_name((vf_stage)stage),
               result->stage_ms[stage]);
    printf("}, \"traffic\": {");
    for (int counter = 0; !chosen->mesh && counter < BENCH_COUNTERS; counter++)
        printf("%s\"%s\": %.0f", counter ? ", " : "", bench_counter_names[counter],
               result->counters[counter]);
    printf("}, \"synth\": \"");
    print_synth_options(arguments, &chosen->input);
    printf("\"}\n");
}

static void print_text(const bench_case *chosen, const vf_context_info *info,
                       const bench_result *result)
{
    printf("%s on %s, %d rank(s) of %d thread(s)\n", chosen->name, info->device_name, info->ranks,
           info->threads);
    if (chosen->mesh)
        printf("%" PRId64 " points, %" PRId64 " simplices\n", result->droplets, result->simplices);
    else
        printf("%" PRId64 " droplets, %" PRId64 " links, %" PRId64 " events in the last frame\n",
               result->droplets, result->links, result->events);
    printf("%-12s %10.3f ms\n", "frame", result->frame_ms);
    for (int stage = 0; !chosen->mesh && stage < VF_STAGES; stage++)
        printf("  %-10s %10.3f ms\n", vf_stage_name((vf_stage)stage), result->stage_ms[stage]);
    printf("%-12s %10.3f ms\n%-12s %10.3f ms\n%-12s %10.1f MB\n", "first frame", result->first_ms,
           "bare read", result->read_ms, "peak memory", result->peak_bytes / 1e6);
    for (int counter = 0; info->ranks > 1 && counter < BENCH_COUNTERS; counter++)
        printf("%-15s %7.0f\n", bench_counter_names[counter], result->counters[counter]);
}

static vf_status measure(bench_job *job, bool mesh, bench_result *result)
{
    TRY(bench_open_input(job));
    TRY(mesh ? bench_mesh(job, result) : bench_frames(job, result));
    return bench_time_read(job, &result->read_ms);
}

static vf_status run_case(bench_case chosen, const cli_arguments *arguments,
                          const vf_exchange *exchange)
{
    TRY(cli_read_synth_input(arguments, &chosen.input));
    bench_traffic traffic;
    bench_count_traffic(&traffic, exchange);
    bench_job job = {
        .input = chosen.input, .frames = chosen.frames, .exchange = exchange, .traffic = &traffic};
    vf_context_config config;
    TRY(cli_integer(arguments, "frames", 1, BENCH_MOST_FRAMES, &job.frames));
    const bool points = job.input.cloud.count > 0;
    if (points && cli_given(arguments, "parts"))
        return vf_fail(VF_ERROR_INPUT, "--parts does not apply to points");
    TRY(cli_integer(arguments, "parts", 1, INT32_MAX, &job.parts));
    job.method.dim = points ? job.input.cloud.dim : job.input.foam.dim;
    TRY(cli_parse_method(arguments, points, &job.method));
    TRY(cli_context_config(arguments, &traffic.exchange, &config));
    TRY(vf_context_create(&config, &job.context));
    bench_result result = {0};
    const vf_status status = measure(&job, chosen.mesh, &result);
    const vf_context_info info = vf_context_describe(job.context);
    if (status == VF_OK && exchange->rank == 0) {
        if (cli_given(arguments, "json"))
            print_json(arguments, &chosen, &info, &result);
        else
            print_text(&chosen, &info, &result);
    }
    bench_close_input(&job);
    vf_context_destroy(job.context);
    return status;
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    if (bench_is_surface(arguments->operands[0]))
        return bench_surfaces(arguments, exchange);
    if (bench_is_picture(arguments->operands[0]))
        return exchange->rank == 0 ? bench_pictures(arguments) : VF_OK;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments->operands[0], cases[i].name) != 0)
            continue;
        if (!cases[i].mesh)
            return run_case(cases[i], arguments, exchange);
        /* A triangulation is the work of one rank. */
        return exchange->rank == 0 ? run_case(cases[i], arguments, vf_exchange_alone()) : VF_OK;
    }
    return vf_fail(VF_ERROR_INPUT, "there is no case '%s'; see 'voroflip bench --help'",
                   arguments->operands[0]);
}

static const cli_option options[] = {
    {.name = "json", .help = "print one JSON object"},
    {.name = "frames", .value = "N", .help = "frames to time, after those that warm up"},
    {.name = "parts",
     .value = "N",
     .help = "stream a slab in N parts (default: past 4 GiB, 1 GiB each)"},
    CLI_SYNTH_OPTIONS,
    BENCH_GRID_OPTIONS,
    CLI_OPTION_DEVICE,
    CLI_OPTION_THREADS,
    CLI_OPTION_MEMORY_LIMIT,
    CLI_METHOD_OPTIONS,
    {0},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .usage = "CASE",
    .summary = "Time the pipeline on synthetic input, and check its results",
    .details = "Cases, which the options may change:\n"
               "  small                       1024x1024, spacing 32\n"
               "  big                         16384x16384, spacing 32\n"
               "  fine                        16384x16384, spacing 8\n"
               "  volume                      1024x1024x1024, spacing 32\n"
               "  huge2, huge3                131072x131072 and 4096x4096x4096, spacing 32\n"
               "  many                        80128x80128, spacing 8: 10^8 droplets\n"
               "  points2, points3            10^7 moving points in 2D, 10^6 in 3D\n"
               "  surface                     the mesh of a 1024x1024x1024 foam, spacing 32\n"
               "  atoms                       the surface of 10^6 atoms, at 0.5 angstrom\n"
               "  grid                        10^7 points to a 3D grid, 8 for each site\n"
               "  render, render-fog          1920x1080 pictures of a 512x512x512 foam\n"
               "  triangulate2, triangulate3  the Delaunay mesh of 10^6 points",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .collective = true,
    .run = run,
};
