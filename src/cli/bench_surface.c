/* Times each kernel of surfaces and of particles to grid, and checks their results. */
#include "cli/bench_surface.h"

#include "cli/bench.h"
#include "io/ranks.h"
#include "io/try.h"
#include "voroflip_surface.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TIMES = 2 * VF_MAX_TIMED_KERNELS, POINTS_PER_SITE = 8 };

/* As the heavy atoms of a protein, in angstrom. */
static const double atoms_per_volume = 0.06, atom_radius = 1.7, atom_spacing = 0.5;

typedef struct {
    const char *name;
    bench_job job;
    vf_grid_config grid;
    vf_particles particles;
    double *atoms; /* in host memory: coordinates, and then radii */
    vf_gridder *gridder;
    vf_resident gridded;
    int64_t first_row, rows;
    vf_surfacer *surfacer;
    vf_surface surface;
    int kernels;
    const char *names[MOST_TIMES];
    double (*ms)[1 + BENCH_MOST_FRAMES]; /* for each kernel, and then for the whole frame */
} surface_bench;

static bool is_case(const surface_bench *b, const char *name)
{
    return strcmp(b->name, name) == 0;
}

bool bench_is_surface(const char *name)
{
    return strcmp(name, "surface") == 0 || strcmp(name, "atoms") == 0 || strcmp(name, "grid") == 0;
}

static vf_status open_foam(surface_bench *b)
{
    const vf_foam_config *foam = &b->job.input.foam;
    vf_surface_config config = {.field = {.dim = foam->dim, .periodic = {true, true, true}},
                                .time_kernels = true};
    memcpy(config.field.size, foam->size, sizeof foam->size);
    TRY(bench_open_input(&b->job));
    return vf_surfacer_create(b->job.context, &config, &b->surfacer);
}

/* A cloud fills the unit cube, so lengths are shrunk to suit it. */
static vf_status make_atoms(surface_bench *b)
{
    const vf_cloud *cloud = &b->job.input.cloud;
    const double edge = cbrt((double)cloud->count / atoms_per_volume);
    int64_t first = 0, count = 0;
    cli_synth_share(&b->job.input, b->job.exchange, &first, &count);
    b->atoms = calloc(4 * (size_t)count + 1, sizeof *b->atoms);
    if (!b->atoms)
        return vf_out_of_memory();
    for (int64_t i = 0; i < count; i++)
        b->atoms[3 * count + i] = atom_radius / edge;
    b->particles = (vf_particles){
        .coordinates = b->atoms, .radii = b->atoms + 3 * count, .type = VF_FLOAT64, .count = count};
    b->grid.kernel = VF_GRID_ATOMS;
    b->grid.spacing[0] = atom_spacing / edge;
    TRY(vf_cloud_render(b->job.context, cloud, 0, first, count, b->atoms, NULL, VF_MEMORY_HOST));
    const vf_particle_extent cube = {1, {0, 0, 0}, {1, 1, 1}, 1, atom_radius / edge};
    return vf_grid_fit(NULL, &cube, &b->grid);
}

static vf_status make_points(surface_bench *b)
{
    TRY(bench_open_input(&b->job));
    b->particles = (vf_particles){.coordinates = b->job.values.data,
                                  .type = VF_FLOAT64,
                                  .memory = b->job.values.memory,
                                  .count = b->job.count};
    b->grid.spacing[0] = cbrt(POINTS_PER_SITE / (double)b->job.input.cloud.count);
    const vf_box box = {{VF_AXIS_PERIODIC, VF_AXIS_PERIODIC, VF_AXIS_PERIODIC}, .high = {1, 1, 1}};
    return vf_grid_fit(&box, NULL, &b->grid);
}

static vf_status make_gridder(surface_bench *b)
{
    const int64_t *size = b->grid.size;
    vf_even_slab(size[2], b->job.exchange->rank, b->job.exchange->size, &b->first_row, &b->rows);
    b->first_row *= size[1];
    b->rows *= size[1];
    TRY(vf_gridder_create(b->job.context, &b->grid, &b->gridder));
    return vf_resident_create(
        b->job.context, (size_t)(b->rows * size[0]) * vf_type_size(b->grid.type), &b->gridded);
}

static vf_status open_particles(surface_bench *b, const cli_arguments *arguments)
{
    const vf_exchange *exchange = b->job.exchange;
    int kernel = VF_GRID_QUADRATIC, is_double = false;
    TRY(cli_choice(arguments, "kernel", &kernel));
    TRY(cli_choice(arguments, "precision", &is_double));
    b->grid = (vf_grid_config){.dim = 3,
                               .kernel = (vf_grid_kernel)kernel,
                               .type = is_double ? VF_FLOAT64 : VF_FLOAT32,
                               .time_kernels = true};
    TRY(vf_agree(exchange, is_case(b, "atoms") ? make_atoms(b) : make_points(b)));
    TRY(vf_agree(exchange, make_gridder(b)));
    vf_surface_config config = {.field = {.dim = 3, .threshold = 1}, .time_kernels = true};
    memcpy(config.field.size, b->grid.size, sizeof b->grid.size);
    return is_case(b, "atoms") ? vf_surfacer_create(b->job.context, &config, &b->surfacer) : VF_OK;
}

static void note_times(surface_bench *b, int64_t frame, vf_kernel_times times)
{
    for (int i = 0; i < times.count; i++, b->kernels++) {
        b->names[b->kernels] = times.names[i];
        b->ms[b->kernels][frame] = times.ms[i];
    }
}

static vf_status run_frame(surface_bench *b, int64_t frame)
{
    const vf_resident *values = b->gridder ? &b->gridded : &b->job.values;
    TRY(b->job.foam ? bench_render(&b->job, frame) : vf_agree(b->job.exchange, VF_OK));
    const double start = omp_get_wtime();
    b->kernels = 0;
    if (b->gridder) {
        TRY(vf_gridder_load_shares(b->gridder, &b->particles));
        TRY(vf_agree(b->job.exchange, vf_gridder_rows(b->gridder, b->first_row, b->rows,
                                                      values->data, values->memory)));
        note_times(b, frame, vf_gridder_times(b->gridder));
    }
    if (b->surfacer) {
        const vf_field field = {
            .data = values->data, .type = b->grid.type, .memory = values->memory};
        TRY(vf_surfacer_run(b->surfacer, &field, values->memory, &b->surface));
        note_times(b, frame, b->surface.times);
    }
    b->ms[MOST_TIMES][frame] = 1e3 * (omp_get_wtime() - start);
    return vf_max_over_ranks(b->job.exchange, &b->ms[MOST_TIMES][frame]);
}

static vf_status check_mass(const surface_bench *b)
{
    enum { PARTS = 1024 };
    const vf_grid_config *grid = &b->grid;
    void *values = malloc(b->gridded.bytes + 1);
    const vf_status status =
        values ? vf_resident_fetch(b->job.context, &b->gridded, values) : vf_out_of_memory();
    double sum = 0;
    for (int64_t i = 0; status == VF_OK && i < b->rows * grid->size[0]; i++)
        sum += grid->type == VF_FLOAT64 ? ((double *)values)[i] : ((float *)values)[i];
    free(values);
    TRY(vf_agree(b->job.exchange, status));
    int64_t parts = llrint(PARTS * sum * grid->spacing[0] * grid->spacing[1] * grid->spacing[2]);
    TRY(vf_sum_over_ranks(b->job.exchange, &parts, 1, NULL));
    const double mass = (double)parts / PARTS, count = (double)b->job.input.cloud.count;
    return fabs(mass - count) <= 1e-6 * count + (double)b->job.exchange->size / PARTS
               ? VF_OK
               : BENCH_WRONG("%.0f points left a mass of %.3f", count, mass);
}

/* Each droplet of a foam is a sphere or a circle, and any closed surface has an even Euler number.
 */
static vf_status check_mesh(const surface_bench *b)
{
    const vf_surface *s = &b->surface;
    const int64_t twice_euler = 2 * s->total_vertices - s->total_faces * (s->dim == 3 ? 1 : 2);
    const int64_t planted = b->job.foam ? vf_foam_counts(b->job.foam, b->job.frames).droplets : 0;
    if (b->job.foam && s->total_droplets != planted)
        return BENCH_WRONG("%" PRId64 " of %" PRId64 " droplets were found", s->total_droplets,
                           planted);
    if (!(s->volume > 0) ||
        (b->job.foam ? twice_euler != (s->dim == 3 ? 4 * planted : 0) : twice_euler % 4 != 0))
        return BENCH_WRONG("the mesh breaks Euler's relation, or holds no volume");
    return VF_OK;
}

static void print_result(surface_bench *b, bool as_json, double read_ms)
{
    const vf_context_info info = vf_context_describe(b->job.context);
    const vf_surface *s = &b->surface;
    const int64_t frames = b->job.frames;
    double *whole = b->ms[MOST_TIMES];
    if (as_json)
        printf("{\"case\": \"%s\", \"device\": \"%s\", \"device_name\": \"%s\", \"ranks\": %d, "
               "\"threads\": %d, \"particles\": %" PRId64 ", \"droplets\": %" PRId64
               ", \"vertices\": %" PRId64 ", \"faces\": %" PRId64 ", \"frame_ms\": %.6g, "
               "\"first_ms\": %.6g, \"read_ms\": %.6g, \"peak_bytes\": %zu, \"stages\": {",
               b->name, info.device == VF_DEVICE_GPU ? "gpu" : "cpu", info.device_name, info.ranks,
               info.threads, b->job.input.cloud.count, s->total_droplets, s->total_vertices,
               s->total_faces, bench_median(whole + 1, frames), whole[0], read_ms, info.peak_bytes);
    else
        printf("%s on %s, %d rank(s) of %d thread(s)\n%" PRId64 " particles, %" PRId64
               " droplets, %" PRId64 " vertices, %" PRId64 " faces\n%-12s %10.3f ms\n",
               b->name, info.device_name, info.ranks, info.threads, b->job.input.cloud.count,
               s->total_droplets, s->total_vertices, s->total_faces, "frame",
               bench_median(whole + 1, frames));
    for (int i = 0; i < b->kernels; i++) {
        const double ms = bench_median(b->ms[i] + 1, frames);
        if (as_json)
            printf("%s\"%s\": %.6g", i ? ", " : "", b->names[i], ms);
        else
            printf("  %-10s %10.3f ms\n", b->names[i], ms);
    }
    if (as_json)
        printf("}}\n");
    else
        printf("%-12s %10.3f ms\n%-12s %10.3f ms\n%-12s %10.1f MB\n", "first frame", whole[0],
               "bare read", read_ms, "peak memory", (double)info.peak_bytes / 1e6);
}

static vf_status measure(surface_bench *b, const cli_arguments *arguments)
{
    bench_job *job = &b->job;
    if (is_case(b, "surface"))
        job->input.foam = (vf_foam_config){.dim = 3, .size = {1024, 1024, 1024}, .spacing = 32};
    else
        job->input.cloud = (vf_cloud){.dim = 3, .count = is_case(b, "atoms") ? 1000000 : 10000000};
    const char *misfit = cli_first_given(
        arguments,
        is_case(b, "grid") ? CLI_NAMES("parts") : CLI_NAMES("parts", "kernel", "distribution"));
    if (misfit)
        return vf_fail(VF_ERROR_INPUT, "--%s does not apply to the case %s", misfit, b->name);
    vf_context_config config;
    TRY(cli_read_synth_input(arguments, &job->input));
    TRY(cli_integer(arguments, "frames", 1, BENCH_MOST_FRAMES, &job->frames));
    TRY(cli_context_config(arguments, job->exchange, &config));
    TRY(vf_context_create(&config, &job->context));
    TRY(is_case(b, "surface") ? open_foam(b) : open_particles(b, arguments));
    for (int64_t frame = 0; frame <= job->frames; frame++)
        TRY(run_frame(b, frame));
    TRY(b->surfacer ? check_mesh(b) : check_mass(b));
    bench_job reading = *job;
    reading.values = b->atoms ? b->gridded : job->values;
    double read_ms = 0;
    TRY(bench_time_read(&reading, &read_ms));
    if (job->exchange->rank == 0)
        print_result(b, cli_given(arguments, "json"), read_ms);
    return VF_OK;
}

vf_status bench_surfaces(const cli_arguments *arguments, const vf_exchange *exchange)
{
    surface_bench b = {.name = arguments->operands[0],
                       .job = {.frames = 3, .exchange = exchange, .parts = 1},
                       .ms = calloc(MOST_TIMES + 1, sizeof *b.ms)};
    vf_status status = vf_agree(exchange, b.ms ? VF_OK : vf_out_of_memory());
    if (b.ms && status == VF_OK)
        status = measure(&b, arguments);
    vf_surfacer_destroy(b.surfacer);
    vf_gridder_destroy(b.gridder);
    if (b.job.context) {
        vf_resident_destroy(b.job.context, &b.gridded);
        bench_close_input(&b.job);
    }
    vf_context_destroy(b.job.context);
    free(b.atoms);
    free(b.ms);
    return status;
}
