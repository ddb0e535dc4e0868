/* The synth command: writes a foam with planted events, or a cloud of points. */
#include "cli/commands.h"
#include "cli/synth_file.h"
#include "cli/synth_lists.h"
#include "cli/synth_options.h"
#include "io/try.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 16 << 20, MOST_FRAMES = 1000000000 };

typedef struct {
    cli_synth_input input;
    int64_t frames;
    const char *path, *list_paths[SYNTH_LISTS];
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

static vf_status read_flow(const cli_arguments *arguments, synth_job *job)
{
    if (job->input.cloud.count > 0 &&
        (cli_given(arguments, "flow") || cli_given(arguments, "move")))
        return vf_fail(VF_ERROR_INPUT, "--flow and --move do not apply to points");
    int flow = VF_FLOW_GENTLE;
    TRY(cli_choice(arguments, "flow", &flow));
    job->input.foam.flow = (vf_flow)flow;
    if (flow != VF_FLOW_GENTLE && cli_given(arguments, "swaps"))
        return vf_fail(VF_ERROR_INPUT, "only --flow gentle plants swaps; --centres lists droplets");
    return cli_positive(arguments, "move", &job->input.foam.move);
}

static vf_status read_lists(const cli_arguments *arguments, synth_job *job)
{
    static const char *const names[SYNTH_LISTS] = {"swaps", "centres"};
    for (int list = 0; list < SYNTH_LISTS; list++) {
        const char *path = job->list_paths[list] = cli_text(arguments, names[list]);
        const char *earlier = list > 0 ? job->list_paths[list - 1] : NULL;
        if (path && (job->input.cloud.count > 0 || strcmp(path, job->path) == 0 ||
                     (earlier && strcmp(path, earlier) == 0)))
            return vf_fail(VF_ERROR_INPUT, "--%s needs a foam, and a file of its own", names[list]);
    }
    return VF_OK;
}

static vf_status read_options(const cli_arguments *arguments, synth_job *job)
{
    const bool points = cli_given(arguments, "points");
    if (!points && !cli_given(arguments, "size"))
        return vf_fail(VF_ERROR_INPUT, "give --size for a foam, as in 1024x1024, or --points");
    *job = (synth_job){.input = {.foam.spacing = 32, .cloud.count = points},
                       .frames = 1,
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
    TRY(read_flow(arguments, job));
    TRY(read_lists(arguments, job));
    return plan_layout(job);
}

static vf_status write_frames(const synth_job *job, synth_file *file, char *pieces,
                              int64_t piece_rows)
{
    const size_t piece_bytes = (size_t)piece_rows * synth_row_bytes(&job->layout);
    int64_t first, count, all_rows, turn = 0;
    cli_synth_share(&job->input, vf_exchange_alone(), &first, &all_rows);
    cli_synth_share(&job->input, file->output->exchange, &first, &count);
    for (int64_t frame = 0; frame < job->frames; frame++)
        for (int64_t row = first, end; row < first + count; row = end) {
            end = row + piece_rows < first + count ? row + piece_rows : first + count;
            void *piece = pieces + turn++ % VF_WRITE_BUFFERS * piece_bytes;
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
    char *pieces = malloc(VF_WRITE_BUFFERS * piece_rows * row_bytes);
    synth_file file;
    vf_status status = synth_file_open(output, &job->layout, &file);
    if (status == VF_OK)
        status =
            pieces ? write_frames(job, &file, pieces, (int64_t)piece_rows) : vf_out_of_memory();
    status = synth_file_close(&file, status);
    free(pieces);
    return vf_agree(output->exchange, status);
}

/* The lists come first, since they are quick and may be refused. No output stays unless all do. */
static vf_status write_outputs(const synth_job *job, const vf_output *array, synth_list list)
{
    if (list == SYNTH_LISTS)
        return write_array(job, array);
    if (!job->list_paths[list])
        return write_outputs(job, array, list + 1);
    const vf_exchange *exchange = array->exchange;
    vf_output output;
    TRY(vf_output_begin(exchange, job->list_paths[list], job->overwrite, &output));
    vf_status status = VF_OK;
    if (exchange->rank == 0)
        status = synth_write_list(job->foam, job->layout.dim, job->frames, list, &output);
    status = vf_agree(exchange, status);
    return vf_output_finish(&output,
                            status == VF_OK ? write_outputs(job, array, list + 1) : status);
}

static vf_status synthesise(synth_job *job, const vf_exchange *exchange)
{
    if (!job->layout.points)
        TRY(vf_agree(exchange, vf_foam_create(job->context, &job->input.foam, &job->foam)));
    vf_output output;
    TRY(vf_output_begin(exchange, job->path, job->overwrite, &output));
    TRY(vf_output_finish(&output, write_outputs(job, &output, SYNTH_SWAPS)));
    if (job->foam && exchange->rank == 0)
        synth_print_counts(job->foam, job->input.foam.flow, job->frames);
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
    {.name = "flow",
     .value = "gentle|drift|shear|wave|rotate|vortex",
     .help = "of the foam (default gentle, with planted events)"},
    {.name = "move",
     .value = "M",
     .help = "of the fastest droplets, in spacings a frame; not if gentle (default 2)"},
    {.name = "centres", .value = "FILE", .help = "also write each droplet's id and centre, as CSV"},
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
