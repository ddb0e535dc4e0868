/* The contact rule against brute force, and on pictures whose contacts are plain to see. */
#include "support/rule_fields.h"

#include <math.h>
#include <string.h>

static void tiny_boxes(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_CONTACT, 2, 6, 80);
    check_rule_on_patterns(VF_NEIGHBOURS_CONTACT, 3, 4, 30);
}

static void ragged_clusters(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_CONTACT, 2, 24, 40);
    check_rule_on_patterns(VF_NEIGHBOURS_CONTACT, 3, 10, 20);
}

static void rows_of_several_words(void **state)
{
    check_rule_on_patterns(VF_NEIGHBOURS_CONTACT, 2, 140, 3);
}

static field contact_field(int64_t width, int64_t height, double gap)
{
    return field_make((vf_tracker_config){.dim = 2,
                                          .size = {width, height},
                                          .face_connectivity = true,
                                          .measure_cells = true,
                                          .neighbours = VF_NEIGHBOURS_CONTACT,
                                          .gap = gap});
}

/* Returns the number of links, and the area of the first. Frees the field. */
static int64_t count_links(field *grid, double *area)
{
    vf_tracker *tracker = field_tracker(test_context, grid);
    results got = step_and_read(tracker, grid);
    const int64_t links = got.frame.links;
    *area = links > 0 ? got.links[0].area : 0;
    results_free(&got);
    vf_tracker_destroy(tracker);
    field_free(grid);
    return links;
}

/* Rows end with a slash; o is the droplet phase and # is solid. */
static int64_t links_in(const char *picture, double gap)
{
    const int64_t width = strchr(picture, '/') - picture;
    field grid = contact_field(width, (int64_t)strlen(picture) / (width + 1), gap);
    grid.mask = allocate(grid.sites, 1);
    for (int64_t site = 0; site < grid.sites; site++) {
        grid.values[site] = picture[site + site / width] == 'o';
        grid.mask[site] = picture[site + site / width] != '#';
    }
    double area;
    return count_links(&grid, &area);
}

static void the_gap_counts_the_sites_of_the_film(void **state)
{
    assert_int_equal(links_in("oo...oo/", 3), 1);
    assert_int_equal(links_in("oo...oo/", 2.9), 0);
    assert_int_equal(links_in("o./.o/", 0), 0);
    assert_int_equal(links_in("o./.o/", 0.5), 1);
}

static void what_lies_between_hides_a_pair(void **state)
{
    assert_int_equal(links_in("o.o.o/o.o.o/o.o.o/", 9), 2);
    assert_int_equal(links_in("o.#.o/o.#.o/o.#.o/", 9), 0);
    assert_int_equal(links_in("o..#..o/o.#...o/o#....o/", 9), 0);
    assert_int_equal(links_in("o.#.o/o...o/o...o/o...o/", 9), 1);
}

static void cells_round_a_vertex_have_no_diagonals(void **state)
{
    assert_int_equal(links_in("oo..oo/oo..oo/....../....../oo..oo/oo..oo/", 9), 4);
    assert_int_equal(links_in("ooo.ooo/oo...oo/o.....o/......./o.....o/oo...oo/ooo.ooo/", 9), 4);
}

/* Two half planes, 80 sites apart, which takes looks of more than a word. */
static void a_wide_film(void **state)
{
    for (int gap = 79; gap <= 80; gap++) {
        field grid = contact_field(100, 3, gap);
        for (int64_t site = 0; site < grid.sites; site++)
            grid.values[site] = site % 100 < 10 || site % 100 >= 90;
        double area;
        assert_int_equal(count_links(&grid, &area), gap == 80);
        assert_true(area == (gap == 80 ? 3 : 0));
    }
}

static field slanted_film(double angle, double thickness, double gap)
{
    field grid = contact_field(200, 200, gap);
    for (int64_t site = 0, at[3]; site < grid.sites; site++) {
        site_coordinates(&grid.config, site, at);
        grid.values[site] =
            fabs((at[0] - 99.3) * cos(angle) + (at[1] - 99.6) * sin(angle)) > thickness / 2;
    }
    return grid;
}

static void a_film_is_as_thick_and_long_in_every_direction(void **state)
{
    for (int degrees = 0; degrees <= 45; degrees += 9) {
        const double angle = degrees * M_PI / 180;
        double area;
        field thick = slanted_film(angle, 8, 6.9), thin = slanted_film(angle, 8, 9);
        assert_int_equal(count_links(&thick, &area), 0);
        assert_int_equal(count_links(&thin, &area), 1);
        const double share = area / (200 / cos(angle));
        require(share > 0.87 && share < 1.01, "%g of the length at %d degrees", share, degrees);
    }
}

static void too_wide_a_gap_is_refused(void **state)
{
    field grid = contact_field(8, 8, 30);
    grid.config.spacing[0] = 1;
    grid.config.spacing[1] = 0.1;
    vf_tracker *tracker = field_tracker(test_context, &grid);
    require_error(vf_tracker_step(tracker, &(vf_field){.data = grid.values}, NULL), VF_ERROR_INPUT,
                  "300 sites along y; the limit is 250");
    vf_tracker_destroy(tracker);
    field_free(&grid);
}

int run_contact_tests(void)
{
    const struct CMUnitTest contact[] = {TEST(tiny_boxes),
                                         TEST(ragged_clusters),
                                         TEST(rows_of_several_words),
                                         TEST(the_gap_counts_the_sites_of_the_film),
                                         TEST(what_lies_between_hides_a_pair),
                                         TEST(cells_round_a_vertex_have_no_diagonals),
                                         TEST(a_wide_film),
                                         TEST(a_film_is_as_thick_and_long_in_every_direction),
                                         TEST(too_wide_a_gap_is_refused)};
    return cmocka_run_group_tests(contact, NULL, NULL);
}
