/* The renderer, against closed forms, plain references in doubles, and itself. */
#include "support/gpu_memory.h"
#include "support/harness.h"
#include "voroflip_render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static picture draw_on(vf_context *context, const scene *s)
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

static picture draw(const scene *s)
{
    return draw_on(test_context, s);
}

static double to_linear(double srgb)
{
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static double to_level(double linear)
{
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static int64_t site_count(const scene *s)
{
    return s->config.size[0] * s->config.size[1] * (s->config.dim == 3 ? s->config.size[2] : 1);
}

static void site_of(const scene *s, int64_t index, double at[3])
{
    for (int axis = 0; axis < 3; index /= s->config.size[axis++])
        at[axis] = (double)(index % s->config.size[axis]);
}

/* Gives the scene a field of zeros, which the caller fills and frees. */
static float *add_field(scene *s)
{
    float *values = allocate(site_count(s), sizeof *values);
    s->field = (vf_field){.data = values};
    s->config.range[1] = 1;
    return values;
}

static void random_colour(float colour[3])
{
    for (int c = 0; c < 3; c++)
        colour[c] = (float)random_real(0, 1);
}

/* A few soft or sharp balls in a mostly empty box, in any look and from anywhere. */
static float *random_scene(scene *s)
{
    *s = (scene){.config = {.dim = 3, .step = random_real(0.4, 2), .stops = s->stops}};
    for (int axis = 0; axis < 3; axis++) {
        s->config.size[axis] = random_chance(0.1) ? random_between(1, 3) : random_between(20, 70);
        s->config.high[axis] = (double)s->config.size[axis] * random_real(1, 1.5);
    }
    float *values = add_field(s);
    const double edge = random_chance(0.5) ? 3 : 0.01;
    for (int ball = 0; ball < 5; ball++) {
        double centre[3], at[3];
        const double radius = random_real(1, 9);
        site_of(s, random_between(0, site_count(s) - 1), centre);
        for (int64_t i = 0; i < site_count(s); i++) {
            site_of(s, i, at);
            const double x = at[0] - centre[0], y = at[1] - centre[1], z = at[2] - centre[2];
            const double depth = (radius - sqrt(x * x + y * y + z * z)) / edge;
            values[i] = depth > values[i] ? (float)fmin(depth, 1) : values[i];
        }
    }
    s->config.stop_count = random_chance(0.6) ? COUNT(s->stops) : 0;
    for (int i = 0; i < COUNT(s->stops); i++) {
        s->stops[i] = (vf_stop){i / 3.0, .opacity = i ? (float)random_real(0, 0.8) : 0};
        random_colour(s->stops[i].colour);
    }
    s->config.threshold = random_real(0.2, 0.8);
    s->config.surface_opacity = RANDOM_ITEM(((float[]){0, 0.3F, 1}));
    random_colour(s->config.surface_colour);
    s->config.sampling = random_chance(0.3) ? VF_TRICUBIC : VF_TRILINEAR;
    s->config.smooth = random_chance(0.3) ? 1 : 0;
    s->camera = random_chance(0.2) ? face_on
                                   : (vf_camera){random_real(0, 360), random_real(-90, 90),
                                                 .angle = random_real(10, 90)};
    s->camera.zoom = random_real(1, 2);
    return values;
}

static void a_uniform_slab_follows_beer_and_lambert(void **state)
{
    for (int round = 0; begin_round(round, 60); round++) {
        vf_stop stop = {0.5, .opacity = (float)random_real(0.001, 0.3)};
        float background[3];
        random_colour(stop.colour);
        random_colour(background);
        scene s = {.config = {.dim = 3,
                              .size = {64, random_between(1, 12), 64},
                              .stops = &stop,
                              .stop_count = 1,
                              .background = background,
                              .step = random_real(0.05, 4),
                              .sampling = (vf_sampling)(round % 2),
                              .no_early_end = true},
                   .camera = {random_real(-50, 50), random_real(-40, 40), .orthographic = true}};
        const double spacing = random_real(1, 2), thickness = spacing * (double)s.config.size[1];
        memcpy(s.config.high, (double[]){64, thickness, 64}, sizeof s.config.high);
        float *values = add_field(&s);
        for (int64_t i = 0; i < site_count(&s); i++)
            values[i] = 0.5F;
        const double path =
            thickness / cos(s.camera.azimuth * M_PI / 180) / cos(s.camera.elevation * M_PI / 180);
        const double clear = pow(1 - stop.opacity, path);
        const picture drawn = draw(&s);
        for (int c = 0; c < 3; c++) {
            const double expected = to_level((1 - clear) * to_linear(stop.colour[c]) +
                                             clear * to_linear(background[c]));
            require(fabs(drawn.bytes[MIDDLE + c] - expected) <= 0.7, "%d is not %g",
                    drawn.bytes[MIDDLE + c], expected);
        }
        free(values);
    }
}

/* The layer is a tenth of a step thick, and is white on black. */
static void a_thin_layer_of_a_ramp_is_not_missed(void **state)
{
    const vf_stop layer[] = {{0.48, {1, 1, 1}, 0},
                             {0.48, {1, 1, 1}, 0.5F},
                             {0.52, {1, 1, 1}, 0.5F},
                             {0.52, {1, 1, 1}, 0}};
    scene s = {.config = {.dim = 3,
                          .size = {9, 11, 9},
                          .stops = layer,
                          .stop_count = 4,
                          .background = black,
                          .step = 4,
                          .unlit = true},
               .camera = face_on};
    float *values = add_field(&s);
    for (int64_t i = 0; i < site_count(&s); i++)
        values[i] = (float)(i / 9 % 11) / 10;
    for (int below = 0; below < 2; below++) {
        s.config.below = below;
        assert_float_equal(draw(&s).bytes[MIDDLE], to_level(1 - pow(0.5, 0.4)), 3);
    }
    free(values);
}

static void leaps_change_nothing_and_early_ends_little(void **state)
{
    int shown = 0;
    for (int round = 0; begin_round(round, 60); round++) {
        scene s;
        float *values = random_scene(&s);
        s.config.antialias = 1;
        const picture quick = draw(&s);
        s.config.no_skipping = true;
        const picture stepped = draw(&s);
        assert_memory_equal(quick.bytes, stepped.bytes, BYTES);
        s.config.no_early_end = true;
        const picture whole = draw(&s);
        for (int i = 0; i < BYTES; i++) {
            const int low = (int)fmin(quick.bytes[i], whole.bytes[i]);
            const int high = (int)fmax(quick.bytes[i], whole.bytes[i]);
            /* Each level is rounded, and lit colours may be a third brighter than white. */
            require(to_linear((high - 0.6) / 255) - to_linear((low + 0.6) / 255) <= 1.35 / 256,
                    "%d differs from %d", high, low);
            shown += low < 255;
        }
        free(values);
    }
    assert_true(shown > BYTES);
}

static double area_of(const picture *drawn)
{
    double area = 0;
    for (int i = 0; i < PIXELS; i++)
        area += to_linear(drawn->bytes[3 * i] / 255.0);
    return area;
}

/* In a parallel view face on, the cylinder round a cube of side 40 fills the picture but for 3%. */
static double pixels_in_a_site(void)
{
    return SIDE / (1.03 * 40 * M_SQRT2);
}

static float *white_ball(scene *s, double radius)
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

static void a_ball_has_the_area_of_its_disc(void **state)
{
    scene s;
    float *values = white_ball(&s, 16);
    const double disc = M_PI * pow(16 * pixels_in_a_site(), 2);
    for (int cubic = 0; cubic < 2; cubic++) {
        s.config.sampling = (vf_sampling)cubic;
        const picture drawn = draw(&s);
        assert_float_equal(area_of(&drawn), disc, 0.006 * disc);
    }
    s.config.cut_low[0] = 19.5;
    s.config.cut_high[0] = 99;
    const picture half = draw(&s);
    assert_float_equal(area_of(&half), disc / 2, 0.006 * disc);
    assert_int_equal(half.bytes[MIDDLE - 3 * 8], 0);
    assert_int_equal(half.bytes[MIDDLE + 3 * 8], 255);
    free(values);
}

/* A lone site of 1 peaks at 1 if it is sampled linearly, and at (2/3)^3 under a cubic B-spline. */
static void a_lone_site_peaks_as_its_filter_does(void **state)
{
    scene s = {.config = {.dim = 3,
                          .size = {5, 5, 5},
                          .surface_opacity = 1,
                          .background = black,
                          .surface_colour = {1, 1, 1},
                          .step = 0.05,
                          .unlit = true},
               .camera = {.zoom = 50, .orthographic = true}};
    float *values = add_field(&s);
    values[62] = 1;
    const double blurred = pow(1 / (1 + 2 * exp(-0.5 / 0.49) + 2 * exp(-2 / 0.49)), 3);
    const double peaks[] = {1, 8.0 / 27, blurred};
    for (int filter = 0; filter < 3; filter++)
        for (int above = 0; above < 2; above++) {
            s.config.sampling = filter == 1 ? VF_TRICUBIC : VF_TRILINEAR;
            s.config.smooth = filter == 2 ? 0.7 : 0;
            s.config.threshold = peaks[filter] * (above ? 1.01 : 0.98);
            assert_int_equal(draw(&s).bytes[MIDDLE], above ? 0 : 255);
        }
    free(values);
}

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

static void a_flat_field_shows_its_sites_with_y_up(void **state)
{
    const vf_stop greys[] = {{0, {0, 0, 0}, 0}, {1, {1, 1, 1}, 0}};
    scene s = {
        .config = {
            .dim = 2, .size = {SIDE, SIDE}, .stops = greys, .stop_count = 2, .antialias = 1}};
    float *values = add_field(&s);
    uint8_t fluid[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        values[i] = random_chance(0.05) ? NAN : (float)random_real(-0.2, 1.2);
        fluid[i] = random_chance(0.9);
    }
    picture drawn;
    vf_renderer *renderer = NULL;
    require_ok(vf_renderer_create(test_context, &s.config, &renderer));
    for (int first = 0; first < SIDE; first += 16)
        require_ok(vf_renderer_put(
            renderer, &(vf_field){values + first * SIDE, .first_row = first, .rows = 16},
            fluid + first * SIDE));
    require_ok(vf_renderer_draw(renderer, NULL, SIDE, SIDE, drawn.bytes, VF_MEMORY_HOST));
    for (int i = 0; i < PIXELS; i++) {
        const double expected =
            isnan(values[i]) || !fluid[i] ? to_level(0.25) : 255 * fmin(fmax(values[i], 0), 1);
        const int pixel = (SIDE - 1 - i / SIDE) * SIDE + i % SIDE;
        assert_float_equal(drawn.bytes[3L * pixel], expected, 1);
    }
    vf_renderer_destroy(renderer);
    free(values);
}

static void write_value(vf_type type, void *values, int64_t at, int value)
{
    static const uint16_t halves[] = {0, 0x3c00, 0x4000, 0x4200};
    if (type == VF_FLOAT32)
        ((float *)values)[at] = (float)value;
    else if (type == VF_FLOAT64)
        ((double *)values)[at] = value;
    else if (type == VF_FLOAT16 || vf_type_size(type) == 2)
        ((uint16_t *)values)[at] = type == VF_FLOAT16 ? halves[value] : (uint16_t)value;
    else if (vf_type_size(type) == 1)
        ((uint8_t *)values)[at] = (uint8_t)value;
    else if (vf_type_size(type) == 4)
        ((int32_t *)values)[at] = value;
    else
        ((int64_t *)values)[at] = value;
}

static void types_strides_and_memory_do_not_matter(void **state)
{
    enum { WIDTH = 21, STRIDE = 24, ROWS = 6 * 5 };
    scene s = {.config = {.dim = 3, .size = {WIDTH, 6, 5}, .range = {0, 3}},
               .camera = {.azimuth = 30, .elevation = 20}};
    picture first;
    for (vf_type type = VF_FLOAT32; type <= VF_UINT64; type++) {
        double values[ROWS * STRIDE] = {0};
        const int stride = type == VF_FLOAT32 ? WIDTH : STRIDE;
        for (int i = 0; i < ROWS * WIDTH; i++)
            write_value(type, values, i / WIDTH * stride + i % WIDTH, i * i / 7 % 4);
        s.field = (vf_field){values, type, .row_stride = stride};
        if (testing_gpu() && type % 2) {
            s.field.data = gpu_upload(0, values, sizeof values);
            s.field.memory = VF_MEMORY_GPU;
        }
        const picture drawn = draw(&s);
        first = type == VF_FLOAT32 ? drawn : first;
        assert_memory_equal(drawn.bytes, first.bytes, BYTES);
    }
    assert_true(first.bytes[MIDDLE] < 255);
}

/* The tolerance of docs/render.md. On the CPU, this compares one thread with several. */
static void devices_agree(void **state)
{
    vf_context *cpu = NULL;
    require_ok(vf_context_create(&(vf_context_config){VF_DEVICE_CPU, .threads = 3}, &cpu));
    for (int round = 0; begin_round(round, 40); round++) {
        scene s;
        float *values = random_scene(&s);
        const picture own = draw(&s), reference = draw_on(cpu, &s);
        int sum = 0, far = 0;
        for (int i = 0; i < BYTES; i++) {
            sum += abs(own.bytes[i] - reference.bytes[i]);
            far += abs(own.bytes[i] - reference.bytes[i]) > 4;
        }
        require(testing_gpu() ? sum <= BYTES / 4 && far <= BYTES / 100 : sum == 0,
                "levels differ by %g on average, and %d by more than 4", (double)sum / BYTES, far);
        free(values);
    }
    vf_context_destroy(cpu);
}

static void refuse_config(vf_render_config config, vf_status status, const char *words)
{
    vf_renderer *renderer = NULL;
    require_error(vf_renderer_create(test_context, &config, &renderer), status, words);
    assert_null(renderer);
}

static void bad_requests_are_refused(void **state)
{
#define CUBE(...) ((vf_render_config){.dim = 3, .size = {4, 4, 4}, __VA_ARGS__})
    const vf_stop falling[] = {{.value = 1}, {.value = 0}};
    refuse_config((vf_render_config){.dim = 4}, VF_ERROR_INPUT, "2 or 3");
    refuse_config((vf_render_config){.dim = 3}, VF_ERROR_INPUT, "box");
    refuse_config(CUBE(.range = {1, 1}), VF_ERROR_INPUT, "must rise");
    refuse_config(CUBE(.range = {0, INFINITY}), VF_ERROR_INPUT, "finite");
    refuse_config(CUBE(.range = {0, 1}, .step = NAN), VF_ERROR_INPUT, "step");
    refuse_config(CUBE(.range = {0, 1}, .stops = falling, .stop_count = 2), VF_ERROR_INPUT, "rise");
    refuse_config(CUBE(.range = {0, 1}, .cut_low = {8}, .cut_high = {9}), VF_ERROR_INPUT, "cut");
    refuse_config((vf_render_config){3, {16384, 16384, 16384}, .range = {0, 1}}, VF_ERROR_MEMORY,
                  "16384 x 16384 x 16384 sites needs");

    picture drawn;
    const float values[64] = {0};
    vf_renderer *r = NULL;
    require_ok(vf_renderer_create(test_context, &CUBE(.range = {0, 1}), &r));
    require_error(vf_renderer_draw(r, NULL, 8, 8, drawn.bytes, 0), VF_ERROR_INPUT,
                  "0 of the field's 16");
    require_error(vf_renderer_put(r, &(vf_field){values, .first_row = 3, .rows = 1}, NULL),
                  VF_ERROR_INPUT, "follow");
    require_error(vf_renderer_put(r, &(vf_field){values, .rows = 17}, NULL), VF_ERROR_INPUT,
                  "follow");
    require_error(vf_renderer_put(r, &(vf_field){0}, NULL), VF_ERROR_INPUT, "NULL");
    require_ok(vf_renderer_put(r, &(vf_field){.data = values}, NULL));
    require_error(vf_renderer_set_shapes(r, &(vf_shape){.to = {NAN}}, 1), VF_ERROR_INPUT,
                  "shape 0");
    require_error(vf_renderer_draw(r, NULL, 0, 8, drawn.bytes, 0), VF_ERROR_INPUT, "pixels a side");
    require_error(vf_renderer_draw(r, &(vf_camera){.zoom = -1}, 8, 8, drawn.bytes, 0),
                  VF_ERROR_INPUT, "zoom");
    require_ok(vf_renderer_draw(r, NULL, 7, 3, drawn.bytes, VF_MEMORY_HOST));
    vf_renderer_destroy(r);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_uniform_slab_follows_beer_and_lambert),
        TEST(a_thin_layer_of_a_ramp_is_not_missed),
        TEST(leaps_change_nothing_and_early_ends_little),
        TEST(a_ball_has_the_area_of_its_disc),
        TEST(a_lone_site_peaks_as_its_filter_does),
        TEST(shapes_hide_and_are_hidden),
        TEST(the_nearest_of_many_shapes_shows),
        TEST(flat_shapes_cover_in_order),
        TEST(a_flat_field_shows_its_sites_with_y_up),
        TEST(types_strides_and_memory_do_not_matter),
        TEST(devices_agree),
        TEST(bad_requests_are_refused),
    };
    int failures = open_test_context(argc > 1 ? argv[1] : "cpu");
    if (failures == 0)
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    close_test_context();
    return failures;
}
