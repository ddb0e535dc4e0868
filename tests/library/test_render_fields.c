/* Pictures of fields, against closed forms and themselves. */
#include "support/gpu_memory.h"
#include "support/harness.h"
#include "support/scenes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    assert_true(shown > BYTES || rounds_are_cut());
}

static double area_of(const picture *drawn)
{
    double area = 0;
    for (int i = 0; i < PIXELS; i++)
        area += to_linear(drawn->bytes[3 * i] / 255.0);
    return area;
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
    int largest_sum = 0, most_far = 0;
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
        largest_sum = sum > largest_sum ? sum : largest_sum;
        most_far = far > most_far ? far : most_far;
        free(values);
    }
    print_message("at worst, levels differ by %.3f on average, and %.3f%% by more than 4\n",
                  (double)largest_sum / BYTES, 100.0 * most_far / BYTES);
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

int run_render_fields_tests(void)
{
    const struct CMUnitTest render_fields[] = {
        TEST(a_uniform_slab_follows_beer_and_lambert),
        TEST(a_thin_layer_of_a_ramp_is_not_missed),
        TEST(leaps_change_nothing_and_early_ends_little),
        TEST(a_ball_has_the_area_of_its_disc),
        TEST(a_lone_site_peaks_as_its_filter_does),
        TEST(a_flat_field_shows_its_sites_with_y_up),
        TEST(types_strides_and_memory_do_not_matter),
        TEST(devices_agree),
        TEST(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(render_fields, NULL, NULL);
}
