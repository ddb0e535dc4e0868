/* Exchanges of a program's own: ones that fail, that overlap nothing, and that count their calls.
 */
#include "ranks.h"

static int swaps_until_failure;
static bool fails_on_one_rank;

static vf_status failing_swap(void *state, const vf_swap *job)
{
    const bool fails = swaps_until_failure > 0 && --swaps_until_failure == 0;
    const vf_status status = fails && !fails_on_one_rank ? VF_OK : world->swap(state, job);
    if (fails && (!fails_on_one_rank || world->rank == world->size - 1))
        return vf_fail(VF_ERROR_EXCHANGE, "the swap was lost");
    return status;
}

/* The box moves on by its own height, so matching must widen Past's bands in every frame. */
static void check_failure_at_each_swap(void)
{
    vf_exchange faulty = *world;
    faulty.swap = failing_swap;
    paired_run shaky;
    cloud points = {.dim = 2, .box = {.axis = {VF_AXIS_PERIODIC, VF_AXIS_WALLED}, .high = {8, 64}}};
    swaps_until_failure = 0;
    require_ok(paired_run_open(&shaky, (vf_context_config){.exchange = &faulty}));
    require_ok(pair_for_points(&shaky, 2));
    cloud_resize(&points, 200);
    require_ok(pair_points(&shaky, &points));
    for (int round = 0; more_rounds(round, 30); round++) {
        points.box.low[1] += 64;
        points.box.high[1] += 64;
        for (int64_t row = 0; row < points.count; row++)
            cloud_point(&points, row)[1] += 64;
        swaps_until_failure = round + 1;
        const vf_status status = pair_points(&shaky, &points);
        if (swaps_until_failure > 0) {
            require_ok(status);
            require(round >= 8, "the frame made only %d swaps", round);
            break;
        }
        check_error(status, VF_ERROR_EXCHANGE, "lost", __FILE__, __LINE__);
        require_ok(pair_points(&shaky, &points));
    }
    paired_run_close(&shaky);
    cloud_free(&points);
}

static void a_frame_that_fails_at_any_swap_leaves_no_trace(void **state)
{
    fails_on_one_rank = false;
    check_failure_at_each_swap();
}

static void a_swap_that_fails_on_one_rank_fails_the_frame_on_all(void **state)
{
    fails_on_one_rank = true;
    check_failure_at_each_swap();
}

static vf_status swap_without_overlap(void *state, const vf_swap *job)
{
    vf_swap plain = *job;
    plain.meanwhile = NULL;
    return world->swap(state, &plain);
}

/* The empty frames last long enough for the ranks to give up the room for their messages. */
static void traffic_comes_and_goes_on_an_exchange_that_overlaps_nothing(void **state)
{
    vf_exchange plain = *world;
    plain.swap = swap_without_overlap;
    paired_run other;
    require_ok(paired_run_open(&other, (vf_context_config){.exchange = &plain}));
    for (int round = 0; more_rounds(round, 2); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, dim == 2 ? 90 : 16));
        require_ok(pair_for_field(&other, &grid));
        for (int frame = 0; frame < 12; frame++) {
            field_sprinkle(&grid, frame % 10 < 2 ? 0.05 : 0);
            require_ok(pair_field(&other, &grid));
        }
        field_free(&grid);
    }
    paired_run_close(&other);
}

static int swaps, collectives;

static vf_status counted_gather(void *state, const void *mine, size_t bytes, void *all)
{
    collectives++;
    return world->gather(state, mine, bytes, all);
}

static vf_status counted_transpose(void *state, const int64_t *send, int64_t *receive)
{
    collectives++;
    return world->transpose(state, send, receive);
}

static vf_status counted_swap(void *state, const vf_swap *job)
{
    swaps++;
    return world->swap(state, job);
}

static void a_steady_frame_makes_few_exchanges(void **state)
{
    vf_exchange counting = *world;
    counting.gather = counted_gather;
    counting.transpose = counted_transpose;
    counting.swap = counted_swap;
    vf_context *context = NULL;
    vf_tracker *tracker = NULL;
    vf_context_config config = test_config;
    config.exchange = &counting;
    field grid = field_make(
        (vf_tracker_config){.dim = 2, .size = {48, 48LL * world->size}, .periodic = {true, true}});
    cloud centres = {.dim = 2, .box = field_box(&grid.config)};
    seed_random(1);
    cloud_resize(&centres, 40LL * world->size);
    field_draw_balls(&grid, &centres, 1.6);
    require_ok(vf_context_create(&config, &context));
    require_ok(vf_tracker_create(context, &grid.config, &tracker));
    const vf_field slab = {
        .data = grid.values + 48LL * 48 * world->rank, .first_row = 48LL * world->rank, .rows = 48};
    for (int frame = 0; frame < 12; frame++) {
        swaps = collectives = 0;
        require_ok(vf_tracker_step(tracker, &slab, NULL));
        require(frame < 3 || (swaps > 0 && swaps <= 14 && collectives <= 25),
                "frame %d made %d swaps and %d collectives", frame, swaps, collectives);
    }
    vf_tracker_destroy(tracker);
    vf_context_destroy(context);
    cloud_free(&centres);
    field_free(&grid);
}

int run_swaps_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_frame_that_fails_at_any_swap_leaves_no_trace),
        TEST(a_swap_that_fails_on_one_rank_fails_the_frame_on_all),
        TEST(traffic_comes_and_goes_on_an_exchange_that_overlaps_nothing),
        TEST(a_steady_frame_makes_few_exchanges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
