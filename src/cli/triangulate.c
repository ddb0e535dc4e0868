/* The command `triangulate`: the Delaunay simplices of one frame of points, as CSV. */
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/point_options.h"
#include "io/decimal.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_TWINS_SHOWN = 10, BLOCK_BYTES = 1 << 16, MOST_ROW_BYTES = 8 * VF_DECIMAL_BYTES };

static char *write_numbers(char *text, const int32_t *numbers, int count)
{
    for (int at = 0; at < count; at++) {
        text = vf_put_integer(text, numbers[at]);
        *text++ = ',';
    }
    return text;
}

static void print_mesh(const vf_mesh *mesh, int dim, bool adjacency)
{
    printf("a,b,c%s", dim == 3 ? ",d" : "");
    if (adjacency)
        printf(",opposite_a,opposite_b,opposite_c%s", dim == 3 ? ",opposite_d" : "");
    printf("\n");
    const int corners = dim + 1;
    char block[BLOCK_BYTES];
    for (int64_t simplex = 0; simplex < mesh->simplex_count && !ferror(stdout);) {
        char *end = block;
        for (; simplex < mesh->simplex_count && end - block < BLOCK_BYTES - MOST_ROW_BYTES;
             simplex++) {
            end = write_numbers(end, mesh->simplices + simplex * corners, corners);
            if (adjacency)
                end = write_numbers(end, mesh->neighbours + simplex * corners, corners);
            end[-1] = '\n';
        }
        (void)fwrite(block, 1, (size_t)(end - block), stdout);
    }
}

static void report_twins(const vf_exchange *exchange, const vf_mesh *mesh, int64_t count)
{
    char list[MOST_TWINS_SHOWN * 2 * VF_DECIMAL_BYTES] = "", *end = list;
    int shown = 0;
    for (int64_t row = 0; row < count && shown < MOST_TWINS_SHOWN; row++)
        if (mesh->twins[row] >= 0)
            end += sprintf(end, "%srow %" PRId64 " into %" PRId32, shown++ ? ", " : "", row,
                           mesh->twins[row]);
    cli_say(exchange, "warning: merged %" PRId64 " point%s into an equal, earlier one: %s%s",
            mesh->merged, mesh->merged == 1 ? "" : "s", list, mesh->merged > shown ? ", ..." : "");
}

static void report(const vf_exchange *exchange, const vf_mesh *mesh, const vf_point_source *source,
                   const char *device)
{
    if (mesh->merged > 0)
        report_twins(exchange, mesh, source->count);
    if (mesh->simplex_count == 0 && source->count - mesh->merged > source->dim)
        cli_say(exchange, "warning: the points lie %s",
                source->dim == 2 ? "on one line" : "in one plane; --dim 2 drops z");
    cli_say(exchange, "%" PRId64 " %s of %" PRId64 " points (%s), on %s", mesh->simplex_count,
            source->dim == 2 ? "triangles" : "tetrahedra", source->count, source->file.layout,
            device);
}

static vf_status triangulate(const cli_arguments *arguments, const vf_exchange *exchange,
                             vf_point_source *source, vf_context *context)
{
    int64_t frame = 0;
    TRY(cli_integer(arguments, "frame", 0, source->files.frames - 1, &frame));
    if (source->files.frames > 1 && !cli_given(arguments, "frame"))
        cli_say(exchange, "taking the first of %" PRId64 " frames; --frame picks another",
                source->files.frames);
    const vf_context_info device = vf_context_describe(context);
    source->options.arrays.threads = device.threads;
    vf_points points;
    TRY(vf_point_source_seek(source, frame));
    TRY(vf_point_source_read(source, 0, 1, &points));

    vf_mesh mesh = {0};
    TRY(vf_point_source_locate(source, vf_triangulate(context, source->dim, points.coordinates,
                                                      points.count, VF_MEMORY_HOST, &mesh)));
    print_mesh(&mesh, source->dim, cli_given(arguments, "adjacency"));
    report(exchange, &mesh, source, device.device_name);
    vf_mesh_free(&mesh);
    return VF_OK;
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    vf_context_config config;
    TRY(cli_context_config(arguments, exchange, &config));
    vf_point_source source;
    vf_context *context = NULL;
    vf_status status = cli_open_points(arguments, exchange, true, &source);
    if (status == VF_OK)
        status = vf_context_create(&config, &context);
    if (status == VF_OK) {
        status = triangulate(arguments, exchange, &source, context);
        vf_context_destroy(context);
    }
    vf_point_source_close(&source);
    return status;
}

static const cli_option options[] = {
    {.name = "dim", .value = "2|3", .help = "2 drops z (default: as the file has it)"},
    {.name = "frame", .value = "K", .help = "which frame, from 0 (default 0)"},
    CLI_OPTION_COLUMNS,
    {.name = "dataset", .value = "NAME", .help = "the array to read, if a file holds several"},
    {.name = "adjacency",
     .help = "add the simplex opposite each corner, as a row of the output, or -1"},
    CLI_OPTION_DEVICE,
    CLI_OPTION_THREADS,
    CLI_OPTION_MEMORY_LIMIT,
    {0}};

const cli_command cli_triangulate_command = {
    .name = "triangulate",
    .usage = "POINTS [OPTION]...",
    .summary = "Print the Delaunay triangles or tetrahedra of points as CSV",
    .details = "POINTS is a text table, an array, a LAMMPS dump, or an XYZ or PDB file. Space is\n"
               "open, whatever box the file has. Corners are rows of the frame, counted from 0.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
