/* Synthetic input: the tracker finds what was planted, and the bits are the same everywhere. */
#include "support/harness.h"
#include "voroflip_synth.h"

#include <math.h>
#include <stdlib.h>

enum { FRAMES = 10 };

/* A foam, and room for one frame of it on the device under test. */
typedef struct {
    vf_foam_config config;
    vf_foam *foam;
    int64_t rows;
    vf_resident values;
} sample;

static sample open_sample(vf_foam_config config)
{
    sample made = {.config = config};
    made.rows = config.size[1] * (config.dim == 3 ? config.size[2] : 1);
    require_ok(vf_foam_create(test_context, &config, &made.foam));
    require_ok(
        vf_resident_create(test_context, made.rows * config.size[0] * sizeof(float), &made.values));
    return made;
}

static void close_sample(sample *used)
{
    vf_resident_destroy(test_context, &used->values);
    vf_foam_destroy(used->foam);
}

/* Fine foams and small, uneven boxes leave the least room for error. */
static sample random_sample(int dim, vf_flow flow)
{
    static const double spacings[] = {6, 6, 6.5, 7, 8, 11, 16, 32};
    vf_foam_config config = {.dim = dim, .spacing = RANDOM_ITEM(spacings), .seed = random_bits()};
    const double fewest = dim == 2 ? 4 : fmax(3, 72 / config.spacing);
    const double most = dim == 2 ? 60 : fewest + 5;
    for (int a = 0; a < dim; a++)
        config.size[a] = (int64_t)(config.spacing * random_real(fewest, most));
    config.flow = flow;
    config.move = flow == VF_FLOW_GENTLE ? 0 : random_real(0.1, 0.7);
    return open_sample(config);
}

static vf_tracker *new_tracker(const vf_foam_config *foam, bool face_connectivity)
{
    vf_tracker_config config = {.dim = foam->dim, .face_connectivity = face_connectivity};
    for (int a = 0; a < foam->dim; a++) {
        config.size[a] = foam->size[a];
        config.periodic[a] = true;
    }
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(test_context, &config, &tracker));
    return tracker;
}

static vf_frame track_frame(const sample *input, vf_tracker *tracker, int64_t number,
                            vf_table *events)
{
    const vf_field field = {.data = input->values.data, .memory = input->values.memory};
    vf_frame frame;
    require_ok(
        vf_foam_render(input->foam, number, 0, input->rows, input->values.data, field.memory));
    require_ok(vf_tracker_step(tracker, &field, &frame));
    require_ok(vf_tracker_table(tracker, VF_TABLE_EVENTS, events));
    return frame;
}

static void track_random_foams(int dim, int rounds)
{
    for (int round = 0; begin_round(round, rounds); round++) {
        sample input = random_sample(dim, VF_FLOW_GENTLE);
        vf_tracker *tracker = new_tracker(&input.config, random_chance(0.5));
        int64_t swaps = 0;
        for (int64_t number = 0; number < FRAMES; number++) {
            vf_table events;
            const vf_frame frame = track_frame(&input, tracker, number, &events);
            require_ok(vf_foam_check(input.foam, &frame, &events));
            swaps += events.rows;
        }
        assert_true(swaps > 0);
        vf_tracker_destroy(tracker);
        close_sample(&input);
    }
}

static void the_tracker_finds_what_was_planted_in_2d(void **state)
{
    track_random_foams(2, 60);
}

static void the_tracker_finds_what_was_planted_in_3d(void **state)
{
    track_random_foams(3, 16);
}

static void a_wrong_count_or_place_is_named(void **state)
{
    sample input =
        open_sample((vf_foam_config){.dim = 2, .size = {400, 300}, .spacing = 10, .seed = 1});
    vf_frame frame = vf_foam_counts(input.foam, 3);
    vf_foam_swap *swaps = allocate(frame.events, sizeof *swaps);
    vf_foam_swaps(input.foam, 3, swaps);
    const vf_table events = {
        1, 2, {{"x", VF_FLOAT64, &swaps->place[0]}, {"y", VF_FLOAT64, &swaps->place[1]}}};
    require_ok(vf_foam_check(input.foam, &frame, &events));
    swaps->place[1] += 2 * VF_FOAM_BLUR;
    require_error(vf_foam_check(input.foam, &frame, &events), VF_ERROR_INPUT, "none was planted");
    frame.gained++;
    require_error(vf_foam_check(input.foam, &frame, NULL), VF_ERROR_INPUT, "gained links");
    free(swaps);
    close_sample(&input);
}

static void require_on_device(const vf_resident *resident, const void *expected)
{
    void *fetched = allocate((int64_t)resident->bytes, 1);
    require_ok(vf_resident_fetch(test_context, resident, fetched));
    assert_memory_equal(fetched, expected, resident->bytes);
    free(fetched);
}

static void rows_on_the_host_equal_the_whole_foam_on_the_device(void **state)
{
    for (int round = 0; begin_round(round, 24); round++) {
        sample input = random_sample(2 + round % 2, (vf_flow)(round / 2 % (VF_FLOW_VORTEX + 1)));
        const int64_t width = input.config.size[0], frame = random_between(0, 100000);
        float *values = allocate(input.rows * width, sizeof *values);
        for (int64_t row = 0, rows; row < input.rows; row += rows) {
            rows = random_between(1, 1 + (input.rows - row) / 2);
            require_ok(
                vf_foam_render(input.foam, frame, row, rows, values + row * width, VF_MEMORY_HOST));
        }
        require_ok(vf_foam_render(input.foam, frame, 0, input.rows, input.values.data,
                                  input.values.memory));
        require_on_device(&input.values, values);
        free(values);
        close_sample(&input);
    }
}

static void parts_on_the_host_equal_the_whole_cloud_on_the_device(void **state)
{
    enum { POINTS = 9000, SPLIT = 1234, FRAME = 3 };
    static double points[3 * POINTS];
    static int64_t ids[POINTS];
    for (int choice = 0; choice < 2 * (VF_CLOUD_CLUSTERS + 1); choice++) {
        const vf_cloud cloud = {2 + choice % 2, POINTS, (vf_cloud_kind)(choice / 2), 7};
        require_ok(
            vf_cloud_render(test_context, &cloud, FRAME, 0, SPLIT, points, ids, VF_MEMORY_HOST));
        require_ok(vf_cloud_render(test_context, &cloud, FRAME, SPLIT, POINTS - SPLIT,
                                   points + SPLIT * cloud.dim, ids + SPLIT, VF_MEMORY_HOST));
        vf_resident whole;
        require_ok(vf_resident_create(test_context, sizeof(double) * POINTS * cloud.dim, &whole));
        require_ok(vf_cloud_render(test_context, &cloud, FRAME, 0, POINTS, whole.data, NULL,
                                   whole.memory));
        require_on_device(&whole, points);
        vf_resident_destroy(test_context, &whole);
        for (int i = 0; i < POINTS; i++)
            assert_int_equal(ids[i], i);
    }
}

static void the_benchmark_foams_have_their_droplets(void **state)
{
    const struct {
        vf_foam_config config;
        int64_t least, most;
    } foams[] = {
        {{.dim = 2, .size = {6144, 6144}, .spacing = 6}, 1000000, 1060000},
        {{.dim = 2, .size = {16384, 16384}, .spacing = 32}, 262000, 264000},
        {{.dim = 3, .size = {1024, 1024, 1024}, .spacing = 32}, 32000, 36000},
    };
    for (int i = 0; i < COUNT(foams); i++) {
        vf_foam *foam = NULL;
        require_ok(vf_foam_create(test_context, &foams[i].config, &foam));
        assert_in_range(vf_foam_counts(foam, 0).droplets, foams[i].least, foams[i].most);
        vf_foam_destroy(foam);
    }
}

static void bad_requests_are_refused(void **state)
{
    vf_foam *foam = NULL;
    const vf_foam_config line = {.dim = 1, .size = {64}, .spacing = 8},
                         unspaced = {.dim = 2, .size = {64, 64}, .spacing = 0};
    require_error(vf_foam_create(test_context, &line, &foam), VF_ERROR_INPUT, "2 or 3");
    require_error(vf_foam_create(test_context, &unspaced, &foam), VF_ERROR_INPUT, "at least 6");

    sample input = open_sample((vf_foam_config){.dim = 2, .size = {64, 64}, .spacing = 8});
    float row[64];
    require_error(vf_foam_render(input.foam, 0, 64, 1, row, VF_MEMORY_HOST), VF_ERROR_INPUT,
                  "not among");
    require_error(vf_foam_render(input.foam, -1, 0, 1, row, VF_MEMORY_HOST), VF_ERROR_INPUT,
                  "frame");
    require_error(vf_foam_render(input.foam, 0, 0, 1, NULL, VF_MEMORY_HOST), VF_ERROR_INPUT,
                  "NULL");
    require_error(vf_foam_render(input.foam, 0, 0, 1, row, VF_MEMORY_GPU), VF_ERROR_INPUT, "GPU");
    close_sample(&input);

    const vf_cloud cloud = {2, 10, VF_CLOUD_GRID, 0};
    double point[2];
    require_error(vf_cloud_render(test_context, &cloud, 0, 10, 1, point, NULL, VF_MEMORY_HOST),
                  VF_ERROR_INPUT, "not among");
}

int run_synth_tests(void)
{
    const struct CMUnitTest synth[] = {
        TEST(the_tracker_finds_what_was_planted_in_2d),
        TEST(the_tracker_finds_what_was_planted_in_3d),
        TEST(a_wrong_count_or_place_is_named),
        TEST(rows_on_the_host_equal_the_whole_foam_on_the_device),
        TEST(parts_on_the_host_equal_the_whole_cloud_on_the_device),
        TEST(the_benchmark_foams_have_their_droplets),
        TEST(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(synth, NULL, NULL);
}
