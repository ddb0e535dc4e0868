/* Reads the first file as a scene, and has `render` prepare it for the data in the second. */
#include "bundle.h"

#include "cli/commands.h"
#include "cli/render/files.h"
#include "cli/render/path.h"
#include "cli/render/scene.h"
#include "io/output.h"
#include "io/try.h"
#include "voroflip_commands.h"

#include <stdlib.h>
#include <string.h>

enum { PICTURES = 7, MOST_FRAME = 9 };

/* The keys that would have `render` write files or take much of the machine. */
static vf_status read_overruled_keys(const cli_arguments *arguments)
{
    static render_files files;
    char name[PATH_MAX];
    TRY(cli_context_config(arguments, vf_exchange_alone(), &(vf_context_config){0}));
    TRY(render_name_files(arguments, &files));
    return render_picture_path(&files, PICTURES, name);
}

static vf_status follow_path(const cli_arguments *arguments)
{
    render_path path;
    const vf_status status = render_path_open(arguments, PICTURES, 0, MOST_FRAME, &path);
    for (int64_t picture = 0; status == VF_OK && picture < PICTURES; picture++) {
        const int64_t frame = render_frame_at(&path, picture);
        (void)render_camera_at(&path, picture);
        if (frame < 0 || frame > MOST_FRAME)
            abort();
    }
    render_path_close(&path);
    return status;
}

/* The pictures' folder would lie within a file, so `render` stops at its last check. */
static bool prepares(const bundle *files, bool has_mask)
{
    char pictures[PATH_MAX];
    (void)vf_format_path(pictures, "%s/no/%%d.png", files->paths[0]);
    const char *const words[] = {
        "render",       files->paths[0], "--path",       pictures,
        "--movie=none", "--threads=1",   "--device=cpu", "--memory-limit=4M",
        "--input",      files->paths[1], "--mask",       files->paths[1]};
    const int count = (int)(sizeof words / sizeof *words) - (has_mask ? 0 : 2);
    if (vf_command_run(NULL, words, count) == VF_OK)
        abort();
    return strstr(vf_error_message(), "cannot make the folder") != NULL;
}

static bool use_scene(bundle *files)
{
    const cli_arguments given = {.command = &cli_render_command,
                                 .operands = (const char *[]){files->paths[0]},
                                 .operand_count = 1};
    render_scene scene;
    const cli_arguments *arguments = &scene.arguments;
    const bool read = render_scene_open(&given, &scene) == VF_OK &&
                      render_scene_blame(&scene, read_overruled_keys(arguments)) == VF_OK &&
                      render_scene_blame(&scene, follow_path(arguments)) == VF_OK &&
                      (files->count < 2 || cli_given(arguments, "run") ||
                       prepares(files, cli_given(arguments, "mask")));
    render_scene_close(&scene);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_bundle(data, size, use_scene);
    return 0;
}
