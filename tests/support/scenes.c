#include "scenes.h"

#include "harness.h"

#include <math.h>

picture draw_on(vf_context *context, const scene *s)
{
    picture drawn;
    vf_renderer *renderer = NULL;
    require_ok(vf_renderer_create(context, &s->config, &renderer));
    if (s->field.data)
        require_ok(vf_renderer_put(renderer, &s->field, NULL));
    require_ok(vf_renderer_set_shapes(renderer, s->shapes, s->shape_count));
    require_ok(vf_renderer_draw(renderer, &s->camera, SIDE, SIDE, drawn.bytes, VF_MEMORY_HOST));
    vf_renderer_destroy(renderer);
    return drawn;
}

picture draw(const scene *s)
{
    return draw_on(test_context, s);
}

double to_linear(double srgb)
{
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

double to_level(double linear)
{
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

int64_t site_count(const scene *s)
{
    return s->config.size[0] * s->config.size[1] * (s->config.dim == 3 ? s->config.size[2] : 1);
}

void site_of(const scene *s, int64_t index, double at[3])
{
    for (int axis = 0; axis < 3; index /= s->config.size[axis++])
        at[axis] = (double)(index % s->config.size[axis]);
}

float *add_field(scene *s)
{
    float *values = allocate(site_count(s), sizeof *values);
    s->field = (vf_field){.data = values};
    s->config.range[1] = 1;
    return values;
}

double pixels_in_a_site(void)
{
    return SIDE / (1.03 * 40 * M_SQRT2);
}

float *white_ball(scene *s, double radius)
{
    *s = (scene){.config = {.dim = 3,
                            .size = {40, 40, 40},
                            .threshold = 0.5,
                            .surface_opacity = 1,
                            .surface_colour = {1, 1, 1},
                            .background = black,
                            .antialias = 4,
                            .unlit = true},
                 .camera = face_on};
    float *values = add_field(s);
    for (int64_t i = 0; i < site_count(s); i++) {
        double at[3];
        site_of(s, i, at);
        values[i] =
            (float)(0.5 + (radius - hypot(hypot(at[0] - 19.5, at[1] - 19.5), at[2] - 19.5)) / 8);
    }
    return values;
}
