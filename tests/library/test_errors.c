/* Bad arguments, bad data and too little memory: a clear refusal, and no trace on later frames. */
#include "support/checked_run.h"
#include "support/memory_limits.h"

#include <math.h>

#define require_refused(call) require_error(call, VF_ERROR_INPUT, "")

static void bad_context_configs(void **state)
{
    const vf_context_config bad[] = {{.device = 9}, {.device = VF_DEVICE_CPU, .threads = -1}};
    vf_context *context = NULL;
    for (int i = 0; i < COUNT(bad); i++) {
        require_refused(vf_context_create(&bad[i], &context));
        assert_null(context);
    }
    require_refused(vf_context_create(&test_config, NULL));
    vf_context_destroy(NULL);
}

static void a_gpu_is_granted_exactly_when_auto_finds_one(void **state)
{
    vf_context *automatic = NULL, *gpu = NULL;
    const vf_context_config wants_gpu = {.device = VF_DEVICE_GPU};
    require_ok(vf_context_create(NULL, &automatic));
    const vf_context_info info = vf_context_describe(automatic);
    assert_true(info.rank == 0 && info.ranks == 1 && info.threads > 0);
    assert_string_equal(info.transport, "none");
    if (info.device == VF_DEVICE_GPU)
        require_ok(vf_context_create(&wants_gpu, &gpu));
    else
        require_error(vf_context_create(&wants_gpu, &gpu), VF_ERROR_DEVICE, "GPU");
    vf_context_destroy(gpu);
    vf_context_destroy(automatic);
}

static void bad_tracker_configs(void **state)
{
    const vf_tracker_config bad[] = {
        {.dim = 0, .size = {4, 4}},
        {.dim = 4, .size = {4, 4, 4}},
        {.dim = 2, .size = {4, 0}},
        {.dim = 2, .size = {-4, 4}},
        {.dim = 3, .size = {4, 4}},
        {.dim = 3, .size = {INT64_MAX, INT64_MAX, INT64_MAX}},
        {.dim = 2, .size = {4, 4}, .threshold = NAN},
        {.dim = 2, .size = {4, 4}, .spacing = {1, -1}},
        {.dim = 2, .size = {4, 4}, .spacing = {INFINITY, 1}},
        {.dim = 2, .size = {4, 4}, .spacing = {1, NAN}},
        {.dim = 2, .size = {4, 4}, .periodic = {true}, .walls = {true}},
        {.dim = 2, .size = {4, 4}, .min_size = -1},
        {.dim = 2, .size = {4, 4}, .min_size = 5, .max_size = 4},
        {.dim = 2, .size = {4, 4}, .own_slab = true, .slab_count = 3},
        {.dim = 2, .size = {4, 4}, .own_slab = true, .slab_first = 1, .slab_count = 4},
        {.dim = 2, .max_move = -1},
        {.dim = 2, .max_move = NAN}};
    vf_tracker *tracker = NULL;
    for (int i = 0; i < COUNT(bad); i++) {
        const vf_status status = vf_tracker_create(test_context, &bad[i], &tracker);
        require(status == VF_ERROR_INPUT && !tracker, "config %d gave status %d", i, status);
    }
    require_refused(vf_tracker_create(NULL, &(vf_tracker_config){.dim = 2}, &tracker));
    require_refused(vf_tracker_create(test_context, NULL, &tracker));
    require_refused(vf_tracker_create(test_context, &(vf_tracker_config){.dim = 2}, NULL));
    vf_tracker_destroy(NULL);
}

static field small_field(void)
{
    return field_make((vf_tracker_config){
        .dim = 2, .size = {20, 12}, .periodic = {true, false}, .measure_cells = true});
}

static void check_next_field(checked_run *run, field *grid)
{
    field_sprinkle(grid, 0.05);
    check_field(run, grid);
}

static void bad_fields_leave_no_trace(void **state)
{
    field grid = small_field();
    const float *values = grid.values;
    const vf_field bad[] = {{.data = NULL},
                            {.data = values, .type = 99},
                            {.data = values, .memory = 7},
                            {.data = values, .memory = VF_MEMORY_GPU},
                            {.data = values, .row_stride = 19},
                            {.data = values, .row_stride = -20},
                            {.data = values, .rows = -1},
                            {.data = values, .rows = 13},
                            {.data = values, .rows = INT64_MAX},
                            {.data = values, .first_row = 1, .rows = 11},
                            {.data = values, .first_row = -1, .rows = 12}};
    checked_run run = checked_field_run(&grid);
    for (int i = 0; i < COUNT(bad); i++) {
        /* Some machines let a GPU read all host memory. */
        if (bad[i].memory == VF_MEMORY_GPU && testing_gpu())
            continue;
        require_refused(vf_tracker_step(run.tracker, &bad[i], NULL));
        check_next_field(&run, &grid);
        require_refused(vf_tracker_put(run.tracker, &bad[i]));
        require_refused(vf_tracker_step(run.tracker, &(vf_field){.data = values}, NULL));
        check_next_field(&run, &grid);
    }
    checked_run_free(&run);
    field_free(&grid);
}

static void missing_and_repeated_rows_leave_no_trace(void **state)
{
    field grid = small_field();
    const vf_field half = {.data = grid.values, .rows = 6};
    checked_run run = checked_field_run(&grid);
    require_refused(vf_tracker_step(run.tracker, NULL, NULL));
    check_next_field(&run, &grid);
    grid.values[0] = NAN;
    require_refused(vf_tracker_step(run.tracker, &half, NULL));
    check_next_field(&run, &grid);
    require_ok(vf_tracker_put(run.tracker, &half));
    require_refused(vf_tracker_step(run.tracker, &half, NULL));
    check_next_field(&run, &grid);
    checked_run_free(&run);
    field_free(&grid);
}

static void a_mask_must_be_whole_and_come_first(void **state)
{
    field grid = small_field();
    const vf_field whole = {.data = grid.values}, half = {.data = grid.values, .rows = 6};
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_ok(vf_tracker_put_mask(tracker, &half));
    require_error(vf_tracker_step(tracker, &whole, NULL), VF_ERROR_INPUT, "mask");
    vf_tracker_destroy(tracker);

    tracker = field_tracker(test_context, &grid);
    require_ok(vf_tracker_step(tracker, &whole, NULL));
    require_error(vf_tracker_put_mask(tracker, &whole), VF_ERROR_INPUT, "mask");
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

static void calls_that_do_not_suit_the_tracker(void **state)
{
    field grid = small_field();
    const vf_field rows = {.data = grid.values};
    vf_tracker *of_fields = field_tracker(test_context, &grid);
    vf_tracker *of_points = cloud_tracker(test_context, 2, 0);
    vf_table table;
    require_refused(vf_tracker_table(of_fields, VF_TABLE_DROPLETS, &table));
    require_refused(vf_tracker_step_points(of_fields, &(vf_points){0}, NULL));
    require_refused(vf_tracker_step_points(of_points, NULL, NULL));
    require_refused(vf_tracker_step(of_points, &rows, NULL));
    require_refused(vf_tracker_step(NULL, &rows, NULL));
    require_refused(vf_tracker_step_points(NULL, &(vf_points){0}, NULL));
    require_refused(vf_tracker_put(NULL, &rows));
    require_refused(vf_tracker_put(of_points, &rows));
    require_refused(vf_tracker_put_mask(of_points, &rows));

    require_ok(vf_tracker_step(of_fields, &rows, NULL));
    require_refused(vf_tracker_table(of_fields, VF_TABLES, &table));
    require_refused(vf_tracker_table(of_fields, VF_TABLE_LINKS, NULL));
    require_refused(vf_tracker_put(of_fields, NULL));
    require_ok(vf_tracker_table(of_fields, VF_TABLE_DROPLETS, &table));
    assert_null(vf_table_column(&table, "z"));
    assert_null(vf_table_column(&table, "id"));
    vf_tracker_destroy(of_fields);
    vf_tracker_destroy(of_points);
    field_free(&grid);
}

static void bad_points_leave_no_trace(void **state)
{
    const vf_box box = {.axis = {VF_AXIS_PERIODIC, VF_AXIS_WALLED}, .high = {8, 8}};
    const double good[] = {1, 1, 2, 2};
    const int64_t ids[] = {4, 5};
    const vf_points bad[] = {
        {(double[]){1, 1, NAN, 2}, ids, true, 2, VF_MEMORY_HOST, box, NULL},
        {(double[]){INFINITY, 1, 2, 2}, ids, true, 2, VF_MEMORY_HOST, box, NULL},
        {(double[]){1, 1, 2, 8.000001}, ids, true, 2, VF_MEMORY_HOST, box, NULL},
        {(double[]){1, 1, 2, 1e60}, ids, true, 2, VF_MEMORY_HOST, {.xy = 0}, NULL},
        {(double[]){1, 1e-60, 2, 2}, ids, true, 2, VF_MEMORY_HOST, {.xy = 0}, NULL},
        {good, (int64_t[]){7, 7}, true, 2, VF_MEMORY_HOST, box, NULL},
        {NULL, ids, true, 2, VF_MEMORY_HOST, box, NULL},
        {good, NULL, true, 2, VF_MEMORY_HOST, box, NULL},
        {good, NULL, false, 2, VF_MEMORY_HOST, box, NULL},
        {good, ids, true, -1, VF_MEMORY_HOST, box, NULL},
        {good, ids, true, 2, 7, box, NULL},
        {good, ids, true, 2, VF_MEMORY_HOST, {.axis = {9}}, NULL},
        {good, ids, true, 2, VF_MEMORY_HOST, {.axis = {VF_AXIS_PERIODIC}}, NULL},
        {good, ids, true, 2, VF_MEMORY_HOST, {.axis = {VF_AXIS_WALLED}, .high = {NAN}}, NULL},
        {good,
         ids,
         true,
         2,
         VF_MEMORY_HOST,
         {.axis = {VF_AXIS_PERIODIC}, .high = {INFINITY}},
         NULL},
        {good,
         ids,
         true,
         2,
         VF_MEMORY_HOST,
         {.axis = {VF_AXIS_PERIODIC}, .high = {8}, .xy = 1},
         NULL}};
    cloud points = {.dim = 2, .box = box, .has_ids = true};
    checked_run run = checked_point_run(2, 0);
    cloud_resize(&points, 15);
    check_points(&run, &points);
    for (int i = 0; i < COUNT(bad); i++) {
        const vf_status status = vf_tracker_step_points(run.tracker, &bad[i], NULL);
        require(status == VF_ERROR_INPUT, "frame %d of the list gave status %d", i, status);
        cloud_move(&points, 0.3);
        check_points(&run, &points);
    }
    checked_run_free(&run);
    cloud_free(&points);
}

static void bad_input_to_triangulate(void **state)
{
    const double good[] = {0, 0, 1, 0, 0, 1}, bad[] = {0, 0, 1, NAN, 0, 1};
    vf_mesh mesh = {0};
    require_refused(vf_triangulate(NULL, 2, good, 3, VF_MEMORY_HOST, &mesh));
    require_refused(vf_triangulate(test_context, 1, good, 3, VF_MEMORY_HOST, &mesh));
    require_refused(vf_triangulate(test_context, 2, NULL, 3, VF_MEMORY_HOST, &mesh));
    require_refused(vf_triangulate(test_context, 2, good, -1, VF_MEMORY_HOST, &mesh));
    require_refused(vf_triangulate(test_context, 2, good, 3, VF_MEMORY_HOST, NULL));
    require_refused(vf_triangulate(test_context, 2, bad, 3, VF_MEMORY_HOST, &mesh));
    assert_null(mesh.simplices);
    vf_mesh_free(&mesh);
}

static void too_little_memory_to_track(void **state)
{
    for (int variant = 0; variant < 4; variant++)
        check_memory_limits(vf_exchange_alone(), 2 + variant % 2, variant < 2, 32);
}

static void too_little_memory_to_triangulate(void **state)
{
    cloud points = {.dim = 3, .box = cube_box(3, VF_AXIS_OPEN, -4, 4)};
    cloud_add_hub(&points, 100);
    vf_context_config config = test_config;
    vf_mesh mesh = {0};
    int refusals = 0;
    for (config.memory_limit = 1000;; config.memory_limit += config.memory_limit / 2) {
        vf_context *context = NULL;
        vf_status status = vf_context_create(&config, &context);
        if (status == VF_OK)
            status =
                vf_triangulate(context, 3, points.coordinates, points.count, VF_MEMORY_HOST, &mesh);
        vf_context_destroy(context);
        if (status == VF_OK)
            break;
        check_error(status, VF_ERROR_MEMORY, "memory", __FILE__, __LINE__);
        assert_in_range(++refusals, 1, 50);
    }
    assert_true(refusals > 0);
    require_delaunay(&points, &mesh);
    vf_mesh_free(&mesh);
    cloud_free(&points);
}

int run_errors_tests(void)
{
    const struct CMUnitTest errors[] = {TEST(bad_context_configs),
                                        TEST(a_gpu_is_granted_exactly_when_auto_finds_one),
                                        TEST(bad_tracker_configs),
                                        TEST(bad_fields_leave_no_trace),
                                        TEST(missing_and_repeated_rows_leave_no_trace),
                                        TEST(a_mask_must_be_whole_and_come_first),
                                        TEST(calls_that_do_not_suit_the_tracker),
                                        TEST(bad_points_leave_no_trace),
                                        TEST(bad_input_to_triangulate),
                                        TEST(too_little_memory_to_track),
                                        TEST(too_little_memory_to_triangulate)};
    return cmocka_run_group_tests(errors, NULL, NULL);
}
