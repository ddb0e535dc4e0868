/* Small scenes for the renderer, and their pictures. */
#ifndef TEST_SCENES_H
#define TEST_SCENES_H

#include "voroflip_render.h"

enum { SIDE = 64, PIXELS = SIDE * SIDE, BYTES = 3 * PIXELS, MIDDLE = 3 * (PIXELS + SIDE) / 2 };

static const float black[3] = {0, 0, 0};
static const vf_camera face_on = {.orthographic = true};

typedef struct {
    vf_render_config config;
    vf_camera camera;
    vf_field field;
    const vf_shape *shapes;
    int shape_count;
    vf_stop stops[4];
} scene;

typedef struct {
    uint8_t bytes[BYTES];
} picture;

picture draw_on(vf_context *context, const scene *s);
picture draw(const scene *s);
double to_linear(double srgb);
double to_level(double linear);
int64_t site_count(const scene *s);
void site_of(const scene *s, int64_t index, double at[3]);

/* Gives the scene a field of zeros, which the caller fills and frees. */
float *add_field(scene *s);

/* In a parallel view face on, the cylinder round a cube of side 40 fills the picture but for 3%. */
double pixels_in_a_site(void);
float *white_ball(scene *s, double radius);

#endif
