/* The camera's orbit or key frames, and the advance of the data. */
#include "cli/render/path.h"

#include "io/try.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_AZIMUTH 32.0
#define DEFAULT_ELEVATION 22.0

static vf_status read_within(const cli_arguments *arguments, const char *name, double least,
                             double most, render_list *list)
{
    TRY(render_read_list(arguments, name, RENDER_NUMBER, list));
    for (int i = 0; i < list->count; i++)
        if (!(list->knots[i].value[0] >= least && list->knots[i].value[0] <= most))
            return vf_fail(VF_ERROR_INPUT, "--%s takes %.10g to %.10g here, not %.10g", name, least,
                           most, list->knots[i].value[0]);
    return VF_OK;
}

vf_status render_path_open(const cli_arguments *arguments, int64_t pictures, int64_t first,
                           int64_t last, render_path *path)
{
    *path = (render_path){.pictures = pictures, .first_frame = first, .last_frame = last};
    TRY(read_within(arguments, "azimuth", -1e9, 1e9, &path->azimuth));
    TRY(read_within(arguments, "elevation", -1e9, 1e9, &path->elevation));
    TRY(read_within(arguments, "zoom", 0.01, 1000, &path->zoom));
    TRY(read_within(arguments, "frame", (double)first, (double)last, &path->frame));
    TRY(render_read_list(arguments, "pan", RENDER_POINT, &path->pan));
    for (int i = 0; i < path->zoom.count; i++) /* equal times then give equal factors */
        path->zoom.knots[i].value[0] = log(path->zoom.knots[i].value[0]);

    const bool keyed = path->azimuth.count > 1 || path->elevation.count > 1 ||
                       path->zoom.count > 1 || path->pan.count > 1;
    path->orbit = keyed ? 0 : 360;
    TRY(cli_real(arguments, "orbit", &path->orbit));
    double *angle = &path->fixed.angle;
    TRY(cli_real(arguments, "angle", angle));
    if (*angle != 0 && !(*angle >= 1 && *angle < 120))
        return vf_fail(VF_ERROR_INPUT, "--angle takes 0, or 1 to below 120 degrees, not %g",
                       *angle);
    path->fixed.orthographic = cli_given(arguments, "angle") && *angle == 0;
    return VF_OK;
}

void render_path_close(render_path *path)
{
    free(path->azimuth.knots);
    free(path->elevation.knots);
    free(path->zoom.knots);
    free(path->pan.knots);
    free(path->frame.knots);
}

static double value_at(const render_list *list, int component, int64_t picture, double otherwise)
{
    return list->count ? render_curved(list, component, (double)picture) : otherwise;
}

/* A whole orbit ends one step short of its start, so that the movie loops. */
vf_camera render_camera_at(const render_path *path, int64_t picture)
{
    vf_camera camera = path->fixed;
    camera.azimuth = value_at(&path->azimuth, 0, picture, DEFAULT_AZIMUTH) +
                     path->orbit * ((double)picture / (double)path->pictures);
    camera.elevation = value_at(&path->elevation, 0, picture, DEFAULT_ELEVATION);
    camera.zoom = exp(value_at(&path->zoom, 0, picture, 0));
    for (int axis = 0; axis < 3; axis++)
        camera.pan[axis] = value_at(&path->pan, axis, picture, 0);
    return camera;
}

int64_t render_frame_at(const render_path *path, int64_t picture)
{
    const int64_t frames = path->last_frame - path->first_frame + 1, pictures = path->pictures;
    if (path->frame.count)
        return llround(render_linear(&path->frame, 0, (double)picture));
    if (pictures == 1)
        return path->last_frame;
    /* Each frame stays equally long; if some must be left out, both ends are kept. */
    return path->first_frame + (pictures >= frames ? picture * frames / pictures
                                                   : picture * (frames - 1) / (pictures - 1));
}
