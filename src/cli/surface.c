/* The command `surface`: the mesh round the droplets of one frame, or round a molecule. */
#include "cli/commands.h"
#include "cli/feed.h"
#include "cli/field_fluid.h"
#include "cli/input_options.h"
#include "cli/messages.h"
#include "cli/surface_slab.h"
#include "io/host.h"
#include "io/mesh/mesh_file.h"
#include "io/output.h"
#include "io/points/pdb_elements.h"
#include "io/try.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A CPU is done with fewer sites than this for each rank before a GPU has started. */
static const double least_sites_for_a_gpu = 2e8;

typedef struct {
    const cli_arguments *arguments;
    const vf_exchange *exchange;
    const char *output, *table;
    bool overwrite;
    int64_t frame;
    cli_field field;
    cli_timing timing;
    cli_shear shear;
    cli_slab slab;
    vf_surface_config config;
    vf_context *context;
    vf_surfacer *surfacer;
} surface_job;

static vf_status check_outputs(const surface_job *job)
{
    TRY(vf_check_mesh_name(job->output, 3));
    TRY(cli_check_output(job->arguments, job->output, job->overwrite));
    if (!job->table)
        return VF_OK;
    if (strcmp(basename(job->table), basename(job->output)) == 0 &&
        vf_in_same_folder(job->table, job->output))
        return vf_fail(VF_ERROR_INPUT, "--table and --output name the same file");
    return cli_check_output(job->arguments, job->table, job->overwrite);
}

static vf_status refuse_bare_points(const surface_job *job)
{
    const char *path = job->arguments->operands[0];
    bool points = false;
    if (!vf_is_pdb_name(path))
        TRY(cli_input_is_points(job->arguments, job->exchange, &points));
    if (points)
        return vf_fail(VF_ERROR_INPUT,
                       "%s is read as points, which have no surface; --grid H spreads them over a "
                       "grid of spacing H",
                       path);
    return VF_OK;
}

/* A box of particles may change from frame to frame, and its grid with it. */
static vf_status place_lattice(surface_job *job)
{
    vf_series *series = &job->field.series;
    vf_grid_config grid;
    const double *spacing = series->spacing;
    TRY(vf_series_seek(series, job->frame, NULL));
    if (series->options.particles) {
        TRY(vf_particle_frame_grid(series, &grid));
        spacing = grid.spacing;
    }
    const bool on_lattice = cli_given(job->arguments, "lattice");
    for (int axis = 0; axis < series->dim; axis++) {
        const double origin = series->options.particles
                                  ? grid.origin[axis] + (double)series->corner[axis] * spacing[axis]
                                  : series->origin[axis];
        job->config.field.size[axis] = series->size[axis];
        job->config.field.spacing[axis] = spacing[axis] / (on_lattice ? spacing[0] : 1);
        job->config.origin[axis] = on_lattice ? 0 : origin;
    }
    return VF_OK;
}

static vf_status open_input(surface_job *job)
{
    const cli_arguments *arguments = job->arguments;
    const vf_series *series = &job->field.series;
    vf_tracker_config *config = &job->config.field;
    TRY(refuse_bare_points(job));
    TRY(cli_parse_droplets(arguments, config));
    TRY(cli_field_open(arguments, job->exchange, 0, &job->field));
    TRY(vf_check_mesh_name(job->output, series->dim));
    config->dim = series->dim;
    job->config.mesh_areas = cli_given(arguments, "mesh-areas");
    job->config.without_normals =
        cli_given(arguments, "no-normals") || !vf_mesh_has_normals(job->output);
    TRY(cli_integer(arguments, "frame", 0, series->files.frames - 1, &job->frame));
    if (series->files.frames > 1 && !cli_given(arguments, "frame"))
        cli_say(job->exchange, "taking the first of %" PRId64 " frames; --frame picks another",
                series->files.frames);
    TRY(vf_agree(job->exchange, place_lattice(job)));
    TRY(cli_parse_shear(arguments, config, &job->shear));
    TRY(cli_timing_open(arguments, &series->files, &job->timing));
    return cli_frame_list_cover(&job->shear.offsets, job->exchange, series->files.frames);
}

static vf_status put_mask(void *surfacer, const cli_block *block)
{
    const vf_field rows = cli_block_rows(block);
    return vf_surfacer_put_mask(surfacer, &rows);
}

static vf_status read_frame(surface_job *job)
{
    double time = 0, offsets[3];
    if (job->field.has_mask)
        TRY(cli_field_scan(&job->field, CLI_READ_FLUID, put_mask, job->surfacer));
    TRY(vf_series_seek(&job->field.series, job->frame, &time));
    TRY(cli_shear_offsets(&job->shear, &job->field.series, job->frame,
                          cli_time_of(&job->timing, job->frame, time), offsets));
    TRY(vf_surfacer_shear(job->surfacer, offsets[0], offsets[1], offsets[2]));
    return cli_read_slab(&job->field, &job->slab);
}

static vf_status make_surface(surface_job *job, vf_surface *surface)
{
    cli_field *field = &job->field;
    vf_context_config config;
    TRY(cli_context_config(job->arguments, job->exchange, &config));
    if (config.device == VF_DEVICE_AUTO &&
        (double)cli_field_sites(field) / job->exchange->size < least_sites_for_a_gpu)
        config.device = VF_DEVICE_CPU;
    TRY(vf_context_create(&config, &job->context));
    field->particles.context = job->context;
    TRY(cli_field_prepare(field, vf_context_describe(job->context).threads));
    TRY(vf_agree(job->exchange, cli_check_slab_fits(field)));
    cli_fluid fluid;
    const vf_status status = cli_measure_fluid(field, &job->config.field, &fluid);
    cli_fluid_close(&fluid);
    TRY(status);
    TRY(cli_examine_first_frame(job->arguments, field, &job->config.field));
    TRY(vf_surfacer_create(job->context, &job->config, &job->surfacer));
    TRY(vf_agree(job->exchange, read_frame(job)));
    TRY(vf_surfacer_run(job->surfacer, &job->slab.rows, VF_MEMORY_HOST, surface));
    return vf_agree(job->exchange, vf_host_allows_more());
}

static vf_status write_table(const surface_job *job, const vf_table *table)
{
    if (!job->table)
        return vf_write_surface_table(job->exchange, stdout, table);
    vf_output output;
    TRY(vf_output_begin(job->exchange, job->table, job->overwrite, &output));
    const bool writes = job->exchange->rank == 0;
    FILE *file = writes ? fopen(output.temporary, "we") : NULL;
    bool failed = writes && !file;
    vf_status status = vf_agree(job->exchange, failed ? VF_ERROR_IO : VF_OK);
    if (status == VF_OK)
        status = vf_write_surface_table(job->exchange, file, table);
    if (file) {
        failed = ferror(file);
        failed |= fclose(file) != 0;
    }
    if (failed)
        status = vf_fail(VF_ERROR_IO, "cannot write %s: %s", job->table, strerror(errno));
    return vf_output_finish(&output, status);
}

static void report(const surface_job *job, const vf_surface *surface)
{
    const vf_exchange *exchange = job->exchange;
    const vf_source *source = job->field.series.source;
    const bool solid = surface->dim == 3;
    (void)fflush(stdout); /* or a shared pipe gets these lines in the middle of a row */
    if (source->note)
        cli_say(exchange, "%s: %s", source->path, source->note);
    if (surface->nans > 0)
        cli_say(exchange, "warning: %" PRId64 " site%s NaN, which is background", surface->nans,
                surface->nans == 1 ? " holds" : "s hold");
    if (surface->percolating > 0)
        cli_say(exchange,
                "%" PRId64 " percolating cluster%s, closed at the box, with the droplet -1",
                surface->percolating, surface->percolating == 1 ? "" : "s");
    if (surface->has_steps && surface->total_vertices > 0 && !job->config.mesh_areas)
        cli_say(exchange,
                "where the field jumps the mesh has steps, which the %s leave out; "
                "--mesh-areas counts them",
                solid ? "areas" : "perimeters");
    if (surface->total_vertices == 0)
        cli_say(exchange, "warning: the frame has no droplets, so the mesh is empty; 'voroflip "
                          "info' shows its range and suggests a threshold");
    cli_say(exchange,
            "%s: %" PRId64 " vertices and %" PRId64 " %s round %" PRId64
            " droplet%s, with %s %.8g and %s %.8g, on %s",
            job->output, surface->total_vertices, surface->total_faces,
            solid ? "triangles" : "segments", surface->total_droplets,
            surface->total_droplets == 1 ? "" : "s", solid ? "area" : "length", surface->area,
            solid ? "volume" : "area", surface->volume,
            vf_context_describe(job->context).device_name);
}

static vf_status run_job(surface_job *job)
{
    const vf_exchange *exchange = job->exchange;
    TRY(cli_required(job->arguments, "output", &job->output));
    TRY(vf_agree(exchange, exchange->rank == 0 ? check_outputs(job) : VF_OK));
    TRY(open_input(job));
    vf_surface surface;
    TRY(make_surface(job, &surface));
    TRY(vf_write_mesh(exchange, job->output, job->overwrite, job->field.threads, &surface));
    TRY(write_table(job, &surface.table));
    report(job, &surface);
    return VF_OK;
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    surface_job job = {.arguments = arguments,
                       .exchange = exchange,
                       .table = cli_text(arguments, "table"),
                       .overwrite = cli_given(arguments, "overwrite")};
    const vf_status status = run_job(&job);
    free(job.slab.memory);
    cli_frame_list_close(&job.shear.offsets);
    cli_timing_close(&job.timing);
    cli_field_close(&job.field);
    vf_surfacer_destroy(job.surfacer);
    vf_context_destroy(job.context);
    return status;
}

static const cli_option options[] = {
    {"output", "MESH.ply", "the mesh to write: .ply, .obj, .stl or .vtkhdf", 'o',
     .heading = "Output"},
    {"table", "FILE", .help = "write the table of droplets there, not to stdout"},
    CLI_OPTION_OVERWRITE,
    {"no-normals", .help = "leave out the normals of the vertices"},
    {"mesh-areas", .help = "count the steps of a binary or labelled field in the areas"},
    {"lattice", .help = "put site 0 at zero, and take the spacing along x as the unit of length"},
    CLI_DROPLET_OPTIONS,
    CLI_READING_OPTIONS,
    CLI_SHEAR_OPTIONS,
    CLI_TIMING_OPTIONS,
    {"frame", "K", .help = "which frame, from 0 (default 0)"},
    {"device", "auto|cpu|gpu", "where to compute (default auto)", .heading = "Running"},
    CLI_OPTION_THREADS,
    CLI_OPTION_MEMORY_LIMIT,
    {0}};

const cli_command cli_surface_command = {
    .name = "surface",
    .usage = "INPUT... -o MESH.ply [OPTION]...",
    .summary = "Make closed surfaces round droplets or molecules, and measure them",
    .details =
        "INPUT is a field as track reads it, a PDB file, or particles with --grid. Droplets\n"
        "have the indices that track gives them. Their areas, volumes and sphericities are\n"
        "printed as CSV. In 2D the mesh is their outlines.",
    .options = options,
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .collective = true,
    .run = run};
