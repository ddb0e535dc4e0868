/* A rule of the user's own: what it is given, and what becomes of its answer. */
#include "support/own_rules.h"
#include "support/rule_fields.h"

#include <math.h>
#include <stdlib.h>

/* Droplets of 1, 2 and 3 sites at x = 1, 5.5 and 11, in a periodic row of 16. */
static field three_in_a_row(void)
{
    field grid = field_make((vf_tracker_config){
        .dim = 2, .size = {16, 3}, .periodic = {true, false}, .measure_cells = true});
    const int columns[] = {1, 5, 6, 10, 11, 12};
    for (int i = 0; i < COUNT(columns); i++)
        field_set(&grid, columns[i], 1, 0, 1);
    return grid;
}

static void a_rule_that_changes_nothing(void **state)
{
    static const vf_neighbours rules[] = {VF_NEIGHBOURS_DELAUNAY, VF_NEIGHBOURS_CONTACT};
    for (int round = 0; begin_round(round, 16); round++) {
        field grid = random_rule_field(rules[round / 2 % 2], 2 + round % 2, round % 2 ? 8 : 30);
        vf_tracker *plain = field_tracker(test_context, &grid);
        vf_tracker *ruled = field_tracker(test_context, &grid);
        for (int frame = 0; frame < 7; frame++) {
            require_ok(
                vf_tracker_set_rule(ruled, frame == 3 || frame == 4 ? give_one_link : NULL, NULL));
            draw_hard_pattern(&grid);
            results got = step_and_read(ruled, &grid), expected = step_and_read(plain, &grid);
            require_same_table(VF_TABLE_DROPLETS, &got, &expected);
            require_same_table(VF_TABLE_LINKS, &got, &expected);
            require_same_table(VF_TABLE_EVENTS, &got, &expected);
            results_free(&got);
            results_free(&expected);
        }
        vf_tracker_destroy(plain);
        vf_tracker_destroy(ruled);
        field_free(&grid);
    }
}

static void a_rule_that_adds_links(void **state)
{
    field grid = three_in_a_row();
    vf_rule_link *links = NULL;
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_ok(vf_tracker_set_rule(tracker, link_second_neighbours, &links));
    results got = step_and_read(tracker, &grid);
    const link_row expected[] = {
        {{0, 1, {-1}}, 11.5 + 3}, {{0, 2, {0}}, 10 + 4}, {{1, 2, {-1}}, 10.5 + 5}};
    assert_int_equal(got.rows[VF_TABLE_LINKS], COUNT(expected));
    assert_memory_equal(got.links, expected, sizeof expected);
    results_free(&got);
    free(links);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

static vf_status refuse(void *state, vf_neighbourhood *n)
{
    return vf_fail(VF_ERROR_IO, "no room for frame %d of %d", (int)n->frame, (int)n->total);
}

static vf_status lose_the_array(void *state, vf_neighbourhood *n)
{
    n->links = NULL;
    return VF_OK;
}

static void bad_answers_fail_the_frame_alone(void **state)
{
    struct {
        vf_rule_link link;
        const char *words;
    } cases[] = {{{.b = 3}, "link 0-3 with shift (0, 0, 0) among 3 droplets, but the frame has no"},
                 {{.a = -1}, "no such droplet"},
                 {{.a = 1, .b = 1}, "to itself"},
                 {{.b = 1, .shift = {0, 1}}, "periodic axis"},
                 {{.b = 1, .shift = {0, 0, 1}}, "periodic axis"},
                 {{.b = 1, .shift = {INT32_MIN}}, "at most 400"},
                 {{.b = 1, .area = NAN}, "area"}};
    field grid = three_in_a_row();
    const vf_field values = {.data = grid.values};
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_ok(vf_tracker_step(tracker, &values, NULL));
    for (int i = 0; i < COUNT(cases); i++) {
        require_ok(vf_tracker_set_rule(tracker, give_one_link, &cases[i].link));
        require_error(vf_tracker_step(tracker, &values, NULL), VF_ERROR_INPUT, cases[i].words);
    }
    require_ok(vf_tracker_set_rule(tracker, lose_the_array, NULL));
    require_error(vf_tracker_step(tracker, &values, NULL), VF_ERROR_INPUT, "6 links at NULL");
    require_ok(vf_tracker_set_rule(tracker, refuse, NULL));
    require_error(vf_tracker_step(tracker, &values, NULL), VF_ERROR_IO, "no room for frame 1 of 3");

    vf_frame frame;
    require_ok(vf_tracker_set_rule(tracker, give_one_link, &(vf_rule_link){.a = 1}));
    require_ok(vf_tracker_step(tracker, &values, &frame));
    assert_true(frame.frame == 1 && frame.links == 1 && frame.lost == 2 && frame.gained == 0);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

int run_own_rule_tests(void)
{
    const struct CMUnitTest own_rule[] = {TEST(a_rule_that_changes_nothing),
                                          TEST(a_rule_that_adds_links),
                                          TEST(bad_answers_fail_the_frame_alone)};
    return cmocka_run_group_tests(own_rule, NULL, NULL);
}
