/* Pictures of rods and balls, against plain references in doubles. */
#include "support/harness.h"
#include "support/scenes.h"

#include <math.h>
#include <stdlib.h>

static void shapes_hide_and_are_hidden(void **state)
{
    scene s;
    float *values = white_ball(&s, 10);
    vf_shape rod = {{2, 0, 19.5}, {37, 0, 19.5}, 2, .colour = {1, 0, 0}};
    s.shapes = &rod;
    s.shape_count = 1;
    const double depths[] = {5, 19.5, 35}; /* before the ball, in it and behind it */
    for (int films = 0; films < 3; films++) {
        rod.from[1] = rod.to[1] = depths[films];
        s.config.surface_opacity = 1;
        const picture solid = draw(&s);
        assert_int_equal(solid.bytes[MIDDLE + 1], films ? 255 : 0);
        assert_memory_equal(solid.bytes + MIDDLE + 3 * 16, "\xff\0\0", 3);
        s.config.surface_opacity = 0.25F;
        assert_float_equal(draw(&s).bytes[MIDDLE + 1], to_level(1 - pow(0.75, films)), 1.5);
    }
    free(values);
}

static double distance_to(const vf_shape *shape, const double at[3])
{
    double along = 0, length = 1e-30, distance = 0;
    for (int k = 0; k < 3; k++) {
        along += (at[k] - shape->from[k]) * (shape->to[k] - shape->from[k]);
        length += pow(shape->to[k] - shape->from[k], 2);
    }
    along = fmin(fmax(along / length, 0), 1);
    for (int k = 0; k < 3; k++)
        distance += pow(at[k] - shape->from[k] - along * (shape->to[k] - shape->from[k]), 2);
    return sqrt(distance);
}

/* Steps along a ray by the distance to the nearest shape. Returns -1 if it meets none. */
static int first_shape(const scene *s, const double from[3], const double direction[3])
{
    double t = -50;
    while (t < 50) {
        const double at[3] = {from[0] + t * direction[0], from[1] + t * direction[1],
                              from[2] + t * direction[2]};
        double step = INFINITY;
        for (int i = 0; i < s->shape_count; i++) {
            step = fmin(step, distance_to(&s->shapes[i], at) - s->shapes[i].radius);
            if (step < 1e-4)
                return i;
        }
        t += step;
    }
    return -1;
}

/* Shape i has the red 4 (i + 1). */
static void random_shapes(scene *s, vf_shape *shapes, int most)
{
    s->shapes = shapes;
    s->shape_count = (int)random_between(1, most);
    for (int i = 0; i < s->shape_count; i++) {
        shapes[i] = (vf_shape){.radius = random_real(0.6, 3), .colour = {4 * (i + 1) / 255.0F}};
        const bool ball = random_chance(0.3);
        for (int k = 0; k < s->config.dim; k++) {
            shapes[i].from[k] = random_real(0, 40);
            shapes[i].to[k] = ball || random_chance(0.3) ? shapes[i].from[k] : random_real(0, 40);
        }
    }
}

static void the_nearest_of_many_shapes_shows(void **state)
{
    for (int round = 0; begin_round(round, 12); round++) {
        vf_shape shapes[40];
        scene s = {.config = {.dim = 3,
                              .high = {40, 40, 40},
                              .background = black,
                              .antialias = 1,
                              .unlit = true},
                   .camera = {round % 3 ? random_real(0, 360) : 90 * round, .orthographic = true}};
        random_shapes(&s, shapes, COUNT(shapes));
        const picture drawn = draw(&s);
        const double c = cos(s.camera.azimuth * M_PI / 180), n = sin(s.camera.azimuth * M_PI / 180);
        int wrong = 0;
        for (int y = 0; y < SIDE; y += 2)
            for (int x = 0; x < SIDE; x++) {
                const double right = (x + 0.5 - SIDE / 2.0) / pixels_in_a_site();
                const double up = (SIDE / 2.0 - y - 0.5) / pixels_in_a_site();
                const int first = first_shape(
                    &s, (double[]){20 + right * c, 20 + right * n, 20 + up}, (double[]){-n, c, 0});
                wrong += drawn.bytes[3 * (y * SIDE + x)] != 4 * (first + 1);
            }
        require(wrong <= 1, "%d pixels show the wrong shape", wrong); /* a ray may graze one */
    }
}

static void flat_shapes_cover_in_order(void **state)
{
    for (int round = 0; begin_round(round, 20); round++) {
        vf_shape shapes[40] = {0};
        scene s = {.config = {.dim = 2, .high = {40, 40}, .background = black}};
        random_shapes(&s, shapes, COUNT(shapes));
        shapes[0].hole = shapes[0].radius / 2;
        const picture drawn = draw(&s);
        const double pixel = 40.0 / SIDE;
        for (int i = 0; i < PIXELS; i++) {
            const int x = i % SIDE, y = i / SIDE;
            const double at[3] = {(x + 0.5) * pixel, 40 - (y + 0.5) * pixel, 0};
            int top = 0;
            for (int k = 0; k < s.shape_count; k++) {
                const double away = distance_to(&shapes[k], at);
                const double depth = fmin(shapes[k].radius - away, k ? 9 : away - shapes[0].hole);
                top = fabs(depth) < 0.61 * pixel ? -1 : depth > 0 ? k + 1 : top;
            }
            require(top < 0 || drawn.bytes[3 * i] == 4 * top, "pixel %d", i);
        }
    }
}

int run_render_shapes_tests(void)
{
    const struct CMUnitTest render_shapes[] = {
        TEST(shapes_hide_and_are_hidden),
        TEST(the_nearest_of_many_shapes_shows),
        TEST(flat_shapes_cover_in_order),
    };
    return cmocka_run_group_tests(render_shapes, NULL, NULL);
}
