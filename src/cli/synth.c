/* The synth command: writes a foam with planted events, or a cloud of points. */
#include "cli/commands.h"
#include "cli/synth_file.h"
#include "cli/synth_options.h"
#include "io/try.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 64 << 20, MOST_FRAMES = 1000000000 };

typedef struct {
    cli_synth_input input;
    int64_t frames;
    const char *path, *swaps_path;
    bool overwrite;
    synth_layout layout;
    vf_context *context;
    vf_foam *foam; /* NULL for points */
} synth_job;

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

/* A single frame of points has no axis of time, so that `triangulate` reads it. */
static vf_status plan_layout(synth_job *job)
{
    const cli_synth_input *input = &job->input;
    synth_layout *layout = &job->layout;
    layout->npy = has_suffix(job->path, ".npy");
    layout->points = input->cloud.count > 0;
    layout->dim = layout->points ? input->cloud.dim : input->foam.dim;
    if (!layout->npy &&
        (layout->points || !(has_suffix(job->path, ".h5") || has_suffix(job->path, ".hdf5"))))
        return vf_fail(VF_ERROR_INPUT, "the name %s must end in %s", job->path,
                       layout->points ? ".npy to hold points" : ".h5 or .npy");
    if (!layout->points || job->frames > 1)
        layout->shape[layout->axes++] = (hsize_t)job->frames;
    if (layout->points) {
        layout->shape[layout->axes++] = (hsize_t)input->cloud.count;
        layout->shape[layout->axes++] = (hsize_t)layout->dim;
    }
    for (int a = layout->dim - 1; a >= 0 && !layout->points; a--)
        layout->shape[layout->axes++] = (hsize_t)input->foam.size[a];
    return VF_OK;
}

static vf_status read_options(const cli_arguments *arguments, synth_job *job)
{
    const bool points = cli_given(arguments, "points");
    if (!points && !cli_given(arguments, "size"))
        return vf_fail(VF_ERROR_INPUT, "give --size for a foam, as in 1024x1024, or --points");
    *job = (synth_job){.input = {.foam.spacing = 32, .cloud.count = points},
                       .frames = 1,
                       .swaps_path = cli_text(arguments, "swaps"),
                       .overwrite = cli_given(arguments, "overwrite")};
    TRY(cli_required(arguments, "output", &job->path));
    TRY(cli_read_synth_input(arguments, &job->input));
    TRY(cli_integer(arguments, "frames", 1, MOST_FRAMES, &job->frames));
    int64_t dim = points ? 2 : job->input.foam.dim;
    TRY(cli_integer(arguments, "dim", 2, 3, &dim));
    job->input.cloud.dim = (int)dim;
    if (!points && dim != job->input.foam.dim)
        return vf_fail(VF_ERROR_INPUT, "--size has %d axes, but --dim is %d", job->input.foam.dim,
                       (int)dim);
    if (job->swaps_path && (points || strcmp(job->swaps_path, job->path) == 0))
        return vf_fail(VF_ERROR_INPUT, "--swaps needs a foam, and a file of its own");
    return plan_layout(job);
}

static vf_status write_frames(const synth_job *job, const synth_file *file, void *piece,
                              int64_t piece_rows)
{
    int64_t first, count, all_rows;
    cli_synth_share(&job->input, vf_exchange_alone(), &first, &all_rows);
    cli_synth_share(&job->input, file->output->exchange, &first, &count);
    /* A piece holds whole planes, or stops at the end of one. */
    const int64_t plane = job->foam && job->layout.dim == 3 ? job->input.foam.size[1] : 1;
    for (int64_t frame = 0; frame < job->frames; frame++)
        for (int64_t row = first, end; row < first + count; row = end) {
            end = row + piece_rows < first + count ? row + piece_rows : first + count;
            if (end / plane > row / plane)
                end -= end % plane;
            TRY(job->foam ? vf_foam_render(job->foam, frame, row, end - row, piece, VF_MEMORY_HOST)
                          : vf_cloud_render(job->context, &job->input.cloud, frame, row, end - row,
                                            piece, NULL, VF_MEMORY_HOST));
            TRY(synth_file_write(file, frame * all_rows + row, end - row, piece));
        }
    return VF_OK;
}

static vf_status write_array(const synth_job *job, const vf_output *output)
{
    const size_t row_bytes = synth_row_bytes(&job->layout);
    const size_t piece_rows = (PIECE_BYTES + row_bytes - 1) / row_bytes;
    void *piece = malloc(piece_rows * row_bytes);
    synth_file file;
    vf_status status = synth_file_open(output, &job->layout, &file);
    if (status == VF_OK)
        status = piece ? write_frames(job, &file, piece, (int64_t)piece_rows) : vf_out_of_memory();
    free(piece);
    return synth_file_close(&file, vf_agree(output->exchange, status));
}

static vf_status print_swaps(const synth_job *job, int64_t frame, FILE *file)
{
    const int64_t count = vf_foam_counts(job->foam, frame).events;
    vf_foam_swap *swaps = calloc((size_t)count + 1, sizeof *swaps);
    if (!swaps)
        return vf_out_of_memory();
    vf_foam_swaps(job->foam, frame, swaps);
    for (const vf_foam_swap *swap = swaps; swap < swaps + count; swap++) {
        const double *const points[] = {swap->place, swap->lost[0], swap->lost[1], swap->gained[0],
                                        swap->gained[1]};
        fprintf(file, "%" PRId64, frame);
        for (size_t p = 0; p < sizeof points / sizeof *points; p++)
            for (int a = 0; a < job->layout.dim; a++)
                fprintf(file, ",%.17g", points[p][a]);
        fprintf(file, "\n");
    }
    free(swaps);
    return VF_OK;
}

static vf_status write_swaps(const synth_job *job, const vf_output *output)
{
    static const char *const points[] = {"", "lost_a_", "lost_b_", "gained_a_", "gained_b_"};
    FILE *file = fopen(output->temporary, "w");
    vf_status status = VF_OK;
    if (file) {
        fprintf(file, "frame");
        for (size_t p = 0; p < sizeof points / sizeof *points; p++)
            for (int a = 0; a < job->layout.dim; a++)
                fprintf(file, ",%s%c", points[p], "xyz"[a]);
        fprintf(file, "\n");
        for (int64_t frame = 1; frame < job->frames && status == VF_OK; frame++)
            status = print_swaps(job, frame, file);
        const bool failed = ferror(file);
        if (fclose(file) == 0 && !failed)
            return status;
    }
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", output->path, strerror(errno));
}

/* The swaps come first, since they are quick and may be refused. */
static vf_status write_outputs(const synth_job *job, const vf_output *array)
{
    if (!job->swaps_path)
        return write_array(job, array);
    const vf_exchange *exchange = array->exchange;
    vf_output swaps;
    TRY(vf_output_begin(exchange, job->swaps_path, job->overwrite, &swaps));
    const vf_status status =
        vf_agree(exchange, exchange->rank == 0 ? write_swaps(job, &swaps) : VF_OK);
    return vf_output_finish(&swaps, status == VF_OK ? write_array(job, array) : status);
}

static void print_counts(const synth_job *job)
{
    printf("frame,droplets,links,lost,gained\n");
    for (int64_t frame = 0; frame < job->frames; frame++) {
        const vf_frame counts = vf_foam_counts(job->foam, frame);
        printf("%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", frame,
               counts.droplets, counts.links, counts.lost, counts.gained);
    }
}

static vf_status synthesise(synth_job *job, const vf_exchange *exchange)
{
    if (!job->layout.points)
        TRY(vf_agree(exchange, vf_foam_create(job->context, &job->input.foam, &job->foam)));
    vf_output output;
    TRY(vf_output_begin(exchange, job->path, job->overwrite, &output));
    TRY(vf_output_finish(&output, write_outputs(job, &output)));
    if (job->foam && exchange->rank == 0)
        print_counts(job);
    return VF_OK;
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    synth_job job = {0};
    vf_context_config config;
    TRY(read_options(arguments, &job));
    TRY(cli_context_config(arguments, exchange, &config));
    config.device = VF_DEVICE_CPU; /* the values are bound for a file */
    TRY(vf_context_create(&config, &job.context));
    const vf_status status = synthesise(&job, exchange);
    vf_foam_destroy(job.foam);
    vf_context_destroy(job.context);
    return status;
}

static const cli_option options[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "an .h5 or .npy file"},
    {.name = "frames", .value = "N", .help = "frames to write (default 1)"},
    CLI_SYNTH_OPTIONS,
    {.name = "dim", .value = "2|3", .help = "of the points (default 2)"},
    {.name = "swaps", .value = "FILE", .help = "also write the foam's planted events, as CSV"},
    CLI_OPTION_THREADS,
    CLI_OPTION_OVERWRITE,
    {0},
};

const cli_command cli_synth_command = {
    .name = "synth",
    .usage = "-o FILE --size NXxNY[xNZ]",
    .summary = "Write a flowing periodic foam with known events, or points",
    .details = "Droplets are the sites with value > 0. The planted counts of each frame go to\n"
               "standard output. With --points in place of --size, writes points as .npy.",
    .options = options,
    .collective = true,
    .run = run,
};
