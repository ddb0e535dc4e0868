/* Turns a camera into the rays of a picture, and sets the lights round it. */
#include "renderer.h"

#define MARGIN 1.03
#define DEGREE (M_PI / 180)

typedef struct {
    vf_vec right, up, back;
} frame;

static vf_vec in_frame(const frame *axes, double right, double up, double back)
{
    return vec_along(vec_along(vec_scale(axes->right, (float)right), axes->up, (float)up),
                     axes->back, (float)back);
}

/* How far back the eye must be, for the cylinder that the box sweeps as it turns round z. `slope`
 * is the tangent of half the angle of view. Returns half the height of the view at the box's
 * middle. */
static double fit_box(const double extent[3], double elevation, double aspect, double slope)
{
    enum { POINTS = 180 };
    const double radius = hypot(extent[0], extent[1]) / 2;
    double most = 0;
    for (int point = 0; point < 2 * POINTS; point++) {
        const double turn = 2 * M_PI * point / POINTS,
                     z = (point < POINTS ? 0.5 : -0.5) * extent[2];
        const double x = radius * cos(turn), y = radius * sin(turn);
        const double up = z * cos(elevation) + y * sin(elevation);
        const double back = z * sin(elevation) - y * cos(elevation);
        most = fmax(most, fmax(fabs(up), fabs(x) / aspect) + back * slope);
    }
    return MARGIN * most;
}

static vf_status check(const vf_renderer *renderer, const vf_camera *camera)
{
    if (!isfinite(camera->azimuth) || !isfinite(camera->elevation))
        return vf_fail(VF_ERROR_INPUT, "the camera's azimuth and elevation must be finite");
    if (!(camera->zoom >= 1e-3 && camera->zoom <= 1e4))
        return vf_fail(VF_ERROR_INPUT, "the zoom must be from 0.001 to 10000, not %g",
                       camera->zoom);
    if (!(camera->angle >= 1 && camera->angle < 120))
        return vf_fail(VF_ERROR_INPUT, "the angle of view must be from 1 to below 120, not %g",
                       camera->angle);
    for (int axis = 0; axis < renderer->config.dim; axis++)
        if (!(fabs(camera->pan[axis]) / renderer->unit < 1e7))
            return vf_fail(VF_ERROR_INPUT, "a pan of %g leaves the box far behind",
                           camera->pan[axis]);
    return VF_OK;
}

vf_status vf_aim(const vf_renderer *renderer, const vf_camera *camera, int width, int height,
                 vf_lens *lens, float *pixel)
{
    vf_camera own = camera ? *camera : (vf_camera){0};
    own.zoom = own.zoom == 0 ? 1 : own.zoom;
    own.angle = own.angle == 0 ? 25 : own.angle;
    const vf_status status = check(renderer, &own);
    if (status != VF_OK)
        return status;

    const bool flat = renderer->config.dim == 2;
    const double *extent = renderer->extent, aspect = (double)width / height;
    const double turn = fmod(own.azimuth, 360) * DEGREE, rise = fmod(own.elevation, 360) * DEGREE;
    const double slope = flat || own.orthographic ? 0 : tan(own.angle / 2 * DEGREE);
    const frame axes = flat
                           ? (frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
                           : (frame){vec(cos(turn), sin(turn), 0),
                                     vec(-sin(turn) * sin(rise), cos(turn) * sin(rise), cos(rise)),
                                     vec(sin(turn) * cos(rise), -cos(turn) * cos(rise), sin(rise))};
    const double half_view =
        flat ? fmax(extent[1], extent[0] / aspect) / 2 : fit_box(extent, rise, aspect, slope);
    const double size = 2 * half_view / own.zoom / height;
    const vf_vec pan = vec(own.pan[0] / renderer->unit, own.pan[1] / renderer->unit,
                           flat ? 0 : own.pan[2] / renderer->unit);
    const vf_vec target = vec_along(pan, vec(extent[0], extent[1], extent[2]), 0.5F);
    const vf_vec corner = in_frame(&axes, -size * width / 2, size * height / 2, 0);

    *pixel = (float)size;
    *lens = (vf_lens){.right = in_frame(&axes, size, 0, 0),
                      .down = in_frame(&axes, 0, -size, 0),
                      .orthographic = slope == 0,
                      .key = vec_unit(in_frame(&axes, -0.5, 0.6, 0.65)),
                      .fill = vec_unit(in_frame(&axes, 0.8, -0.1, 0.5)),
                      .sky = axes.up};
    if (slope > 0) {
        const vf_vec back = in_frame(&axes, 0, 0, half_view / slope);
        lens->eye = vec_add(target, back);
        lens->forward = vec_sub(corner, back);
    } else {
        const double behind = flat ? 0 : extent[0] + extent[1] + extent[2] + vec_length(pan);
        lens->eye = vec_along(vec_add(target, corner), axes.back, (float)behind);
        lens->forward = vec_scale(axes.back, -1);
    }
    return VF_OK;
}
