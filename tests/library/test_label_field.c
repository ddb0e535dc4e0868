/* vf_label against the labels of a tracker, which takes another way to them. */
#include "support/harness.h"
#include "voroflip_label.h"

#include <stdlib.h>

static uint8_t *random_sites(int64_t sites, double filled, double persistence)
{
    uint8_t *values = allocate(sites, 1);
    for (int64_t i = 0; i < sites; i++)
        values[i] = i > 0 && random_chance(persistence) ? values[i - 1] : random_chance(filled);
    return values;
}

static void compare(const vf_tracker_config *config, const vf_field *field, const vf_field *mask)
{
    const int64_t rows = config->size[1] * config->size[2], sites = rows * config->size[0];
    int32_t *expected = allocate(sites, sizeof *expected), *found = allocate(sites, sizeof *found);
    vf_tracker *tracker = NULL;
    vf_frame frame;
    int64_t droplets = -1;
    require_ok(vf_tracker_create(test_context, config, &tracker));
    if (mask)
        require_ok(vf_tracker_put_mask(tracker, mask));
    require_ok(vf_tracker_step(tracker, field, &frame));
    require_ok(vf_tracker_labels(tracker, 0, rows, expected, VF_MEMORY_HOST));
    require_ok(vf_label(test_context, config, field, mask, found, VF_MEMORY_HOST, &droplets));
    assert_int_equal(droplets, frame.droplets);
    assert_memory_equal(found, expected, sites * sizeof *found);
    vf_tracker_destroy(tracker);
    free(expected);
    free(found);
}

static void labels_are_a_trackers(void **state)
{
    for (int round = 0; begin_round(round, 80); round++) {
        const bool flat = round % 2;
        const vf_tracker_config config = {.dim = flat ? 2 : 3,
                                          .size = {random_between(1, 140),
                                                   random_between(1, flat ? 140 : 12),
                                                   flat ? 1 : random_between(1, 6)},
                                          .periodic = {random_chance(0.15)},
                                          .min_size = random_chance(0.15) ? 3 : 0,
                                          .face_connectivity = random_chance(0.5)};
        const int64_t sites = config.size[0] * config.size[1] * config.size[2];
        uint8_t *values = random_sites(sites, random_real(0, 0.7), random_real(-0.5, 1));
        uint8_t *fluid = random_sites(sites, 0.9, 0.8);
        compare(&config, &(vf_field){.data = values, .type = VF_UINT8},
                random_chance(0.3) ? &(vf_field){.data = fluid, .type = VF_UINT8} : NULL);
        free(values);
        free(fluid);
    }
}

/* Each site of a chequerboard touches as many others as any can. */
static void chequerboards(void **state)
{
    enum { WIDTH = 192, SIDE = 4 };
    for (int pattern = 1; pattern < 8; pattern += 2) {
        uint8_t values[SIDE][SIDE][WIDTH];
        for (int z = 0; z < SIDE; z++)
            for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < WIDTH; x++)
                    values[z][y][x] = (x + (pattern & 2 ? y : 0) + (pattern & 4 ? z : 0)) % 2;
        compare(&(vf_tracker_config){.dim = 3, .size = {WIDTH, SIDE, SIDE}},
                &(vf_field){.data = values, .type = VF_UINT8}, NULL);
    }
}

static void bad_arguments(void **state)
{
    const vf_tracker_config config = {.dim = 2, .size = {2, 2}};
    const vf_field field = {.data = (float[4]){0}}, half = {.data = field.data, .rows = 1};
    int32_t labels[4];
    int64_t droplets = 0;
    require_error(vf_label(test_context, &config, &field, NULL, NULL, VF_MEMORY_HOST, &droplets),
                  VF_ERROR_INPUT, "NULL");
    require_error(vf_label(test_context, &config, &half, NULL, labels, VF_MEMORY_HOST, &droplets),
                  VF_ERROR_INPUT, "1 of its 2 rows");
    require_error(vf_label(test_context, &config, NULL, NULL, labels, VF_MEMORY_HOST, &droplets),
                  VF_ERROR_INPUT, "need a field");
}

int run_label_field_tests(void)
{
    const struct CMUnitTest label_field[] = {TEST(labels_are_a_trackers), TEST(chequerboards),
                                             TEST(bad_arguments)};
    return cmocka_run_group_tests(label_field, NULL, NULL);
}
