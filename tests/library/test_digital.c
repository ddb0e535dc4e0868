/* The digital rule against a brute-force colouring. */
#include "support/rule_fields.h"

static void tiny_boxes(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_DIGITAL, 2, 7, 100);
}

static void ties_and_thin_cells(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_DIGITAL, 2, 30, 60);
}

static void rows_of_several_words(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_DIGITAL, 2, 80, 2);
}

/* The exact rule gives no diagonals. Here four colours meet at each corner, and the tie
 * goes to the lower left centre. */
static void a_square_lattice_gets_its_rising_diagonals(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2,
                                                .size = {9, 9},
                                                .periodic = {true, true},
                                                .measure_cells = true,
                                                .neighbours = VF_NEIGHBOURS_DIGITAL});
    for (int i = 0; i < 9; i++)
        field_set(&grid, 1 + i % 3 * 3, 1 + i / 3 * 3, 0, 1);
    vf_tracker *tracker = field_tracker(test_context, &grid);
    results got = step_and_read(tracker, &grid);
    assert_int_equal(got.frame.links, 27);
    assert_true(find_link(&got, (link_key){0, 1, {0}})->area == 3);
    assert_true(find_link(&got, (link_key){0, 4, {0}})->area == 0);
    assert_null(find_link(&got, (link_key){1, 3, {0}}));
    results_free(&got);
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

int run_digital_tests(void)
{
    const struct CMUnitTest digital[] = {TEST(tiny_boxes), TEST(ties_and_thin_cells),
                                         TEST(rows_of_several_words),
                                         TEST(a_square_lattice_gets_its_rising_diagonals)};
    return cmocka_run_group_tests(digital, NULL, NULL);
}
