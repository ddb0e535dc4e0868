/* Surfaces on one rank. */
#include "support/gpu_memory.h"
#include "support/harness.h"
#include "support/meshes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static paired_run run;

static vf_surfacer *surface_of(vf_surface_config config, vf_field values, vf_surface *surface)
{
    vf_surfacer *surfacer = NULL;
    require_ok(vf_surfacer_create(test_context, &config, &surfacer));
    require_ok(vf_surfacer_run(surfacer, &values, VF_MEMORY_HOST, surface));
    return surfacer;
}

static void every_case_of_a_cell_is_closed_and_connected_as_labelled(void **state)
{
    for (int face = 0; face < 2; face++) {
        field grid = field_make(
            (vf_tracker_config){.dim = 3, .size = {48, 48, 2}, .face_connectivity = face});
        for (int inside = 0; inside < 256; inside++)
            for (int corner = 0; corner < 8; corner++)
                field_set(&grid, inside % 16 * 3 + corner % 2, inside / 16 * 3 + corner / 2 % 2,
                          corner / 4, (float)(inside >> corner & 1));
        check_surface(&run, &grid);
        field_free(&grid);
    }
}

static void random_fields_give_sound_meshes(void **state)
{
    for (int round = 0; begin_round(round, 240); round++) {
        const int dim = 2 + round % 2;
        field grid = random_surface_field(dim, round % 8 < 2 ? 3 : dim == 2 ? 60 : 14);
        check_surface(&run, &grid);
        field_free(&grid);
    }
}

static void a_tie_breaks_as_the_labels_do(void **state)
{
    const uint8_t values[3][3][5] = {[1][1] = {0, 2, 1, 2, 0}};
    for (int shells = 1; shells <= 2; shells++) {
        vf_surface s;
        const vf_tracker_config config = {
            .dim = 3, .size = {5, 3, 3}, .threshold = shells == 2 ? 1 : 0.999};
        vf_surfacer *surfacer = surface_of((vf_surface_config){.field = config},
                                           (vf_field){.data = values, .type = VF_UINT8}, &s);
        assert_int_equal(s.total_droplets, shells);
        assert_int_equal(s.vertex_count - s.face_count * 3 / 2 + s.face_count, 2 * shells);
        vf_surfacer_destroy(surfacer);
    }
}

/* Round a corner of a periodic box, so that it crosses every seam. */
static void a_ball_has_its_area_volume_and_normals(void **state)
{
    const double radius = 25, centre[3] = {0.3, 62.4, 1.7};
    for (int dim = 2; dim <= 3; dim++) {
        field grid = field_make((vf_tracker_config){
            .dim = dim, .size = {64, 64, 64}, .periodic = {true, true, dim == 3}});
        for (int64_t i = 0; i < grid.sites; i++) {
            int64_t site[3];
            double squared = 0;
            site_coordinates(&grid.config, i, site);
            for (int k = 0; k < dim; k++)
                squared += pow(remainder((double)site[k] - centre[k], 64), 2);
            grid.values[i] = (float)(0.5 + radius - sqrt(squared));
        }
        vf_surface s;
        vf_surfacer *surfacer = surface_of((vf_surface_config){.field = grid.config},
                                           (vf_field){.data = grid.values}, &s);
        const double area = dim == 3 ? 4 * M_PI * radius * radius : 2 * M_PI * radius;
        assert_int_equal(s.table.rows, 1);
        assert_float_equal(s.area / area, 1, 0.001);
        assert_float_equal(s.volume / (area * radius / dim), 1, 0.0015);
        assert_float_equal(*(const double *)s.table.columns[s.table.column_count - 1].data, 1,
                           0.001);
        for (int64_t i = 0; i < s.vertex_count * dim; i++)
            assert_float_equal(s.normals[i], (s.vertices[i] - centre[i % dim]) / radius, 0.04);
        vf_surfacer_destroy(surfacer);
        field_free(&grid);
    }
}

/* `level` is from 0 to 7. */
static void store_level(void *values, vf_type type, int64_t at, int level, double unit)
{
    static const uint16_t halves[] = {0, 0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700};
    const size_t size = vf_type_size(type);
    const float single = (float)level;
    const double wide = level * unit;
    const uint64_t whole = (uint64_t)level;
    memcpy((char *)values + (size_t)at * size,
           type == VF_FLOAT32   ? (const void *)&single
           : type == VF_FLOAT64 ? (const void *)&wide
           : type == VF_FLOAT16 ? (const void *)&halves[level]
                                : &whole,
           size);
}

static void every_type_stride_and_scale_gives_the_same_mesh(void **state)
{
    enum { WIDTH = 9, ROWS = 8 * 7, STRIDE = 12 };
    vf_surface_config config = {
        .field = {
            .dim = 3, .size = {WIDTH, 8, 7}, .periodic = {false, false, true}, .threshold = 5}};
    float plain[ROWS * WIDTH];
    uint64_t typed[ROWS * STRIDE] = {0};
    seed_random(1);
    for (int i = 0; i < COUNT(plain); i++)
        plain[i] = (float)random_between(0, 7);
    vf_surface expected, found;
    vf_surfacer *first = surface_of(config, (vf_field){.data = plain}, &expected);
    for (int turn = 0; turn <= VF_UINT64 + 2; turn++) {
        const vf_type type = turn > VF_UINT64 ? VF_FLOAT64 : (vf_type)turn;
        const double unit = turn <= VF_UINT64 ? 1 : turn % 2 ? 0x1p-900 : 0x1p900;
        for (int i = 0; i < COUNT(plain); i++)
            store_level(typed, type, i / WIDTH * STRIDE + i % WIDTH, (int)plain[i], unit);
        vf_field values = {.data = typed, .type = type, .row_stride = STRIDE};
        if (testing_gpu() && turn % 2) {
            values.data = gpu_upload(0, typed, sizeof typed);
            values.memory = VF_MEMORY_GPU;
        }
        config.field.threshold = 5 * unit;
        vf_surfacer *surfacer = surface_of(config, values, &found);
        assert_int_equal(found.face_count, expected.face_count);
        assert_memory_equal(found.faces, expected.faces, (size_t)found.face_count * 12);
        for (int64_t i = 0; i < 3 * found.vertex_count; i++)
            require(fabsf(found.vertices[i] - expected.vertices[i]) < 2e-6F &&
                        fabsf(found.normals[i] - expected.normals[i]) < 2e-6F,
                    "turn %d differs", turn);
        vf_surfacer_destroy(surfacer);
    }
    vf_surfacer_destroy(first);
}

static void threads_and_reuse_change_nothing(void **state)
{
    paired_run threaded;
    require_ok(paired_run_open(&threaded, (vf_context_config){.threads = 3}));
    field grid = field_make(
        (vf_tracker_config){.dim = 3, .size = {70, 90, 60}, .periodic = {true, true, true}});
    seed_random(2);
    field_sprinkle(&grid, 0.03);
    check_surface(&threaded, &grid);
    paired_run_close(&threaded);

    vf_surface s;
    const vf_surface_config bare = {
        .field = grid.config, .without_normals = true, .without_measures = true};
    vf_surfacer *surfacer = surface_of(bare, (vf_field){.data = grid.values}, &s);
    field_clear(&grid);
    field_set(&grid, 69, 0, 59, 1);
    require_ok(vf_surfacer_run(surfacer, &(vf_field){.data = grid.values}, VF_MEMORY_HOST, &s));
    assert_true(s.vertex_count == 6 && s.face_count == 8 && !s.normals &&
                !vf_table_column(&s.table, "area"));
    vf_surfacer_destroy(surfacer);
    field_free(&grid);
}

static void bad_calls_are_refused_and_leave_no_trace(void **state)
{
    vf_surfacer *surfacer = NULL;
    vf_surface s;
    vf_surface_config config = {.field = {.dim = 2}};
    require_error(vf_surfacer_create(test_context, &config, &surfacer), VF_ERROR_INPUT, "size");
    config = (vf_surface_config){.field = {.dim = 2, .size = {2, 2}}, .origin = {1e7}};
    require_error(vf_surfacer_create(test_context, &config, &surfacer), VF_ERROR_INPUT,
                  "single precision");
    config.origin[0] = 0;
    require_ok(vf_surfacer_create(test_context, &config, &surfacer));
    const float values[] = {1, 0, 0, 0};
    require_error(vf_surfacer_run(surfacer, NULL, VF_MEMORY_HOST, &s), VF_ERROR_INPUT, "field");
    require_error(vf_surfacer_run(surfacer, &(vf_field){0}, VF_MEMORY_HOST, &s), VF_ERROR_INPUT,
                  "NULL");
    require_error(vf_surfacer_run(surfacer, &(vf_field){values, .rows = 1}, VF_MEMORY_HOST, &s),
                  VF_ERROR_INPUT, "1 of its 2 rows");
    require_ok(vf_surfacer_run(surfacer, &(vf_field){.data = values}, VF_MEMORY_HOST, &s));
    assert_int_equal(s.face_count, 4);
    vf_surfacer_destroy(surfacer);
}

static void any_lack_of_memory_is_a_clean_failure(void **state)
{
    field grid = field_make(
        (vf_tracker_config){.dim = 3, .size = {20, 20, 20}, .periodic = {true, true, true}});
    seed_random(3);
    field_sprinkle(&grid, 0.05);
    vf_context_config limited = test_config;
    vf_status status = VF_ERROR_MEMORY;
    for (limited.memory_limit = 1000; status != VF_OK;
         limited.memory_limit += limited.memory_limit / (testing_gpu() ? 1 : 12)) {
        vf_context *context = NULL;
        vf_surfacer *surfacer = NULL;
        vf_surface s;
        require_ok(vf_context_create(&limited, &context));
        status = vf_surfacer_create(context, &(vf_surface_config){.field = grid.config}, &surfacer);
        if (status == VF_OK)
            status =
                vf_surfacer_run(surfacer, &(vf_field){.data = grid.values}, VF_MEMORY_HOST, &s);
        require(status == VF_OK || (status == VF_ERROR_MEMORY && strstr(vf_error_message(), "MB")),
                "%s", vf_error_message());
        vf_surfacer_destroy(surfacer);
        vf_context_destroy(context);
    }
    field_free(&grid);
}

int run_surface_tests(void)
{
    const struct CMUnitTest surface[] = {
        TEST(every_case_of_a_cell_is_closed_and_connected_as_labelled),
        TEST(random_fields_give_sound_meshes),
        TEST(a_tie_breaks_as_the_labels_do),
        TEST(a_ball_has_its_area_volume_and_normals),
        TEST(every_type_stride_and_scale_gives_the_same_mesh),
        TEST(threads_and_reuse_change_nothing),
        TEST(bad_calls_are_refused_and_leave_no_trace),
        TEST(any_lack_of_memory_is_a_clean_failure)};
    if (paired_run_open(&run, (vf_context_config){0}) != VF_OK)
        return 1;
    const int failures = cmocka_run_group_tests(surface, NULL, NULL);
    paired_run_close(&run);
    return failures;
}
