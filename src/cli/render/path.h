/* Where the camera is in each picture, and which frame of the data it sees. */
#ifndef VF_CLI_RENDER_PATH_H
#define VF_CLI_RENDER_PATH_H

#include "cli/render/lists.h"
#include "voroflip_render.h"

typedef struct {
    int64_t pictures, first_frame, last_frame;
    render_list azimuth, elevation, zoom, pan, frame;
    double orbit;
    vf_camera fixed;
} render_path;

/** The data has frames `first` to `last`. Close the path even after a failure. */
vf_status render_path_open(const cli_arguments *arguments, int64_t pictures, int64_t first,
                           int64_t last, render_path *path);
void render_path_close(render_path *path);

vf_camera render_camera_at(const render_path *path, int64_t picture);
int64_t render_frame_at(const render_path *path, int64_t picture);

#endif
