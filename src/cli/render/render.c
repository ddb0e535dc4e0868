/* The render command: its keys, and how its pictures are dealt out to the ranks. */
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/point_options.h"
#include "cli/render/files.h"
#include "cli/render/look.h"
#include "cli/render/marks.h"
#include "cli/render/path.h"
#include "io/host.h"
#include "io/png_writer.h"
#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PICTURES = 1000000,
    USUAL_WIDTH = 1920,
    USUAL_HEIGHT = 1080,
    ROUNDS_BETWEEN_CHECKS = 16, /* for a failure on another rank */
    QUICK_LEVEL = 1,
    THOROUGH_LEVEL = 9
};

/* A field of more sites is tried for room before it is read. */
#define MANY_SITES 1e9

typedef struct {
    const vf_exchange *exchange;
    render_scene scene;
    vf_context *context;
    render_data data;
    render_files files;
    render_path path;
    render_look look;
    render_marks marks;
    int width, height;
    vf_renderer *renderer;
    int64_t loaded; /* the frame that the renderer holds */
} render_job;

/* A flat picture takes the shape of its box, unless both sides are given. */
static vf_status choose_size(render_job *job)
{
    const char *text = cli_text(&job->scene.arguments, "size"), *rest = text;
    const vf_render_config *config = &job->look.config;
    const double aspect =
        config->dim == 3 ? (double)USUAL_WIDTH / USUAL_HEIGHT
                         : (config->high[0] - config->low[0]) / (config->high[1] - config->low[1]);
    double sides[2] = {2 * ceil(fmin(USUAL_WIDTH, USUAL_HEIGHT * aspect) / 2), 0};
    const int count = text ? render_take_numbers(&rest, "xX*,×", 2, sides) : 1;
    if (count == 1)
        sides[1] = fmin(fmax(2 * round(sides[0] / aspect / 2), 2), VF_RENDER_MAX_SIDE);
    for (int side = 0; text && side < 2; side++)
        if (count == 0 || *rest || *text == '0' /* 0x50 would be hexadecimal */ ||
            sides[side] != floor(sides[side]) || sides[side] < 1 ||
            sides[side] > VF_RENDER_MAX_SIDE)
            return vf_fail(VF_ERROR_INPUT, "--size takes WIDTH[xHEIGHT], up to %d each, not '%s'",
                           VF_RENDER_MAX_SIDE, text);
    job->width = (int)sides[0];
    job->height = (int)sides[1];
    return VF_OK;
}

/* In the units of the box. The closest key frame counts. */
static double pixel_size(const render_job *job)
{
    const vf_render_config *config = &job->look.config;
    const double x = config->high[0] - config->low[0], y = config->high[1] - config->low[1];
    const double z = config->high[2] - config->low[2];
    double zoom = render_camera_at(&job->path, 0).zoom;
    for (int i = 0; i < job->path.zoom.count; i++)
        zoom = fmax(zoom, exp(job->path.zoom.knots[i].value[0]));
    return (config->dim == 2
                ? fmax(x / job->width, y / job->height)
                : fmax(hypot(x, y) / job->width, (z + hypot(x, y) / 2) / job->height)) /
           zoom;
}

/* `ends` gets the frames of the first and the last picture. */
static vf_status plan(render_job *job, int64_t ends[2])
{
    const cli_arguments *arguments = &job->scene.arguments;
    render_data *data = &job->data;
    render_files *files = &job->files;
    const char *frame = cli_text(arguments, "frame");
    const bool still = !files->numbered || (frame && !strchr(frame, ':'));
    files->frames = still ? 1 : data->last_frame - data->first_frame + 1;
    TRY(cli_integer(arguments, "frames", 1, MOST_PICTURES, &files->frames));
    TRY(render_path_open(arguments, files->frames, data->first_frame, data->last_frame,
                         &job->path));
    ends[0] = render_frame_at(&job->path, 0);
    ends[1] = render_frame_at(&job->path, files->frames - 1);
    TRY(render_data_measure(data, ends, &job->look.config));
    TRY(choose_size(job));
    return render_marks_open(arguments, &job->look.config, data->view, ends[1], pixel_size(job),
                             &job->marks);
}

/* A grid that is too large is a fault of the input. */
static vf_status create_renderer(render_job *job, const vf_render_config *config)
{
    vf_renderer_destroy(job->renderer);
    const vf_status status = vf_renderer_create(job->context, config, &job->renderer);
    return vf_agree(job->exchange, status == VF_ERROR_MEMORY ? VF_ERROR_INPUT : status);
}

static vf_status prepare(render_job *job)
{
    const cli_arguments *arguments = &job->scene.arguments;
    const vf_exchange *exchange = job->exchange;
    vf_context_config config;
    int64_t ends[2];
    TRY(render_name_files(arguments, &job->files));
    TRY(cli_context_config(arguments, exchange, &config));
    TRY(vf_context_create(&config, &job->context));
    TRY(render_data_open(&job->scene, exchange, job->context, &job->data));
    TRY(vf_agree(exchange, plan(job, ends)));
    if (job->data.has_field && (double)cli_field_sites(&job->data.field) > MANY_SITES) {
        vf_render_config trial = job->look.config;
        trial.range[1] = 1;
        TRY(create_renderer(job, &trial));
    }
    TRY(vf_agree(exchange,
                 render_choose_look(arguments, &job->data, ends, job->marks.droplets, &job->look)));
    TRY(create_renderer(job, &job->look.config));
    TRY(vf_agree(exchange,
                 exchange->rank == 0 ? render_clear_the_way(arguments, &job->files) : VF_OK));
    return VF_OK;
}

static vf_status draw(render_job *job, int64_t picture, vf_png_writer *writer)
{
    const int64_t frame = render_frame_at(&job->path, picture);
    const vf_camera camera = render_camera_at(&job->path, picture);
    char path[PATH_MAX];
    uint8_t *pixels = NULL;
    TRY(vf_host_allows_more());
    if (frame != job->loaded && job->data.has_field)
        TRY(render_data_load(&job->data, frame, job->renderer));
    if (frame != job->loaded)
        TRY(render_marks_load(&job->marks, frame, job->renderer));
    job->loaded = frame;
    TRY(render_picture_path(&job->files, picture, path));
    TRY(vf_png_writer_borrow(writer, &pixels));
    TRY(vf_renderer_draw(job->renderer, &camera, job->width, job->height, pixels, VF_MEMORY_HOST));
    return vf_png_writer_save(writer, path);
}

/* A rank takes consecutive pictures, so that it reads as few frames of the data as can be. */
static vf_status draw_share(render_job *job)
{
    const vf_exchange *exchange = job->exchange;
    const int64_t pictures = job->files.frames, rounds = (pictures - 1) / exchange->size + 1;
    const vf_png_config config = {
        job->width, job->height, vf_context_describe(job->context).threads,
        pictures > 1 ? QUICK_LEVEL : THOROUGH_LEVEL, job->files.overwrite};
    int64_t first = 0, count = 0;
    vf_even_slab(pictures, exchange->rank, exchange->size, &first, &count);
    vf_png_writer *writer = NULL;
    vf_status status = vf_png_writer_open(&config, &writer);
    for (int64_t round = 0; round < rounds; round++) {
        cli_progress(exchange, round * exchange->size, pictures);
        if (status == VF_OK && round < count)
            status = draw(job, first + round, writer);
        if (round % ROUNDS_BETWEEN_CHECKS == 0 && (status = vf_agree(exchange, status)) != VF_OK)
            break;
    }
    status = vf_agree(exchange, vf_png_writer_close(writer, status));
    cli_progress_clear();
    return status;
}

static vf_status finish(render_job *job)
{
    render_files *files = &job->files;
    char first[PATH_MAX], last[PATH_MAX];
    TRY(render_picture_path(files, 0, first));
    TRY(render_picture_path(files, files->frames - 1, last));
    if (*files->movie)
        TRY(render_make_movie(files, job->exchange));
    cli_print_fact("pictures", "%" PRId64, files->frames);
    cli_print_fact("size", "%d x %d", job->width, job->height);
    cli_print_fact("first", "%s", first);
    cli_print_fact("last", "%s", last);
    if (*files->movie)
        cli_print_fact("movie", "%s", files->movie);
    return VF_OK;
}

static vf_status run_job(const cli_arguments *arguments, render_job *job)
{
    TRY(vf_agree(job->exchange, render_scene_open(arguments, &job->scene)));
    TRY(render_scene_blame(&job->scene, prepare(job)));
    TRY(draw_share(job));
    return job->exchange->rank == 0 ? finish(job) : VF_OK;
}

static vf_status run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    render_job job = {.exchange = exchange, .loaded = -1};
    const vf_status status = run_job(arguments, &job);
    vf_renderer_destroy(job.renderer);
    render_marks_close(&job.marks);
    render_look_close(&job.look);
    render_path_close(&job.path);
    render_data_close(&job.data);
    vf_context_destroy(job.context);
    render_scene_close(&job.scene);
    return status;
}

static const cli_option options[] = {
    {"input", "FILE", "a field, or a pattern such as 'rho*.vtk' for its frames", .heading = "Data"},
    {"run", "RUN.h5", .help = "a run to draw in; the input is then read as the run read it"},
    {"frame", "K", .help = "the frame of the data, or key frames (default: all in turn)"},
    {"dim", "2|3", .help = "whether three axes are 2D frames or a volume"},
    {"threshold", "T|auto", .help = "where the surface is (default: the run's, or Otsu's)"},
    {"below", .help = "the droplets hold the low values"},
    {"phase", "V,...", .help = "the droplets hold these values"},
    {"labels", .help = "the droplets hold the positive values"},
    CLI_FIELD_OPTIONS,
    CLI_GRID_OPTIONS,
    {"box", "X0:X1,Y0:Y1[,Z0:Z1]", .help = "the box of particles (default: the file's)"},
    CLI_OPTION_COLUMNS,
    {"periodic", "AXES", .help = "the periodic axes of particles"},
    {"surface", "OPACITY", "of the droplets' surface, from 0 to 1", .heading = "Look"},
    {"surface-colour", "COLOUR", .help = "#rrggbb, a name such as orange, or R G B from 0 to 1"},
    {"colours", "MAP",
     .help = "blues, sand, greys, viridis, magma, or a list 'VALUE: COLOUR, ...'"},
    {"opacity", "LIST", .help = "of one site of the volume, as in '0: 0, 1: 0.1'"},
    {"range", "LOW:HIGH", .help = "the values that a map spans (default: all but outliers)"},
    {"cut", "X0:X1,Y0:Y1[,Z0:Z1]", .help = "draw the field only in these parts of 0:1"},
    {"show", "LIST", .help = "none, or some of box, cells, links, centres, changes and events"},
    {"weight", "W", .help = "multiply the thickness of those by W"},
    {"background", "COLOUR", .help = "default white"},
    {"shading", "full|plain|none", .help = "with or without shadows in hollows, or no lights"},
    {"sampling", "trilinear|tricubic", .help = "default: cubic in 2D and up to 64 sites a side"},
    {"smooth", "SITES", .help = "blur a volume (default: a little, if its edges are sharp)"},
    {"step", "SITES", .help = "between the samples on a ray (default 0.4 to 1, by the size)"},
    {"antialias", "N", .help = "a pixel on an edge takes N x N rays (default 2)"},
    {"azimuth", "DEGREES", "round z, or key frames as in '0: 30, 60: 120' (default 32)",
     .heading = "Camera"},
    {"elevation", "DEGREES", .help = "above the xy plane, or key frames (default 22)"},
    {"zoom", "Z", .help = "or key frames (default 1, at which the box fits)"},
    {"pan", "X,Y[,Z]", .help = "look this far from the middle of the box, or key frames"},
    {"orbit", "DEGREES", .help = "turn so far in all (default 360, or 0 with key frames)"},
    {"angle", "DEGREES", .help = "of view; 0 is a parallel projection (default 25)"},
    {"path", "OUT/%04d.png", "the pictures, numbered from 0", 'o', .heading = "Output"},
    {"frames", "N", .help = "how many pictures (default: one for each frame of the data)"},
    {"size", "WIDTH[xHEIGHT]", .help = "default 1920x1080, or in 2D the box's shape within that"},
    {"movie", "FILE.mp4", .help = "or none; needs ffmpeg (default: beside the pictures)"},
    {"fps", "RATE", .help = "the movie's frames in a second (default 30)"},
    CLI_OPTION_OVERWRITE,
    CLI_OPTION_DEVICE,
    CLI_OPTION_THREADS,
    CLI_OPTION_MEMORY_LIMIT,
    {0},
};

const cli_command cli_render_command = {
    .name = "render",
    .usage = "[SCENE.ini]",
    .summary = "Draw pictures and movies of a field and its run",
    .details =
        "Each option is also a key of the scene, in the section [data], [look], [camera] or\n"
        "[output], and the command line overrides the file. This is a whole scene:\n\n"
        "  [data]\n  input = foam.npy\n  dim = 3\n"
        "  [output]\n  path = out/%04d.png\n  frames = 120\n  size = 1920x1080",
    .options = options,
    .max_operands = 1,
    .collective = true,
    .run = run,
};
