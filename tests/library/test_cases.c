/* Small inputs on which tools of this kind go wrong, with answers known in advance. The reference
 * checks them too, so these answers also test the reference. */
#include "support/checked_run.h"

#include <math.h>
#include <stdlib.h>

typedef double triple[3];

#define LIST(type, ...) (type[]){__VA_ARGS__}, COUNT(((type[]){__VA_ARGS__}))
#define POINTS(...) LIST(triple, __VA_ARGS__)
#define LINKS(...) LIST(link_row, __VA_ARGS__)
#define LINK(first, second, sx, sy, measure)                                                       \
    {                                                                                              \
        {first, second, {sx, sy, 0}}, measure                                                      \
    }

static vf_box walled(int dim, double sites)
{
    return cube_box(dim, VF_AXIS_WALLED, -0.5, sites - 0.5);
}

static vf_box periodic(double width, double height)
{
    return (vf_box){.axis = {VF_AXIS_PERIODIC, VF_AXIS_PERIODIC}, .high = {width, height}};
}

/* With no run, the frame stands alone. */
static const results *step_points(checked_run *run, vf_box box, triple *list, int count)
{
    cloud points = {.dim = box.axis[2] == VF_AXIS_OPEN ? 2 : 3, .box = box};
    for (int i = 0; i < count; i++)
        cloud_add(&points, list[i]);
    assert_int_equal(points.count, count);
    const results *frame = run ? check_points(run, &points) : check_lone_cloud(&points);
    cloud_free(&points);
    return frame;
}

static field field_of(vf_tracker_config config, triple *sites, int count)
{
    config.dim = config.size[2] > 0 ? 3 : 2;
    config.measure_cells = true;
    field grid = field_make(config);
    for (int i = 0; i < count; i++)
        field_set(&grid, (int64_t)sites[i][0], (int64_t)sites[i][1], (int64_t)sites[i][2], 1);
    return grid;
}

static const results *step_sites(vf_tracker_config config, triple *sites, int count)
{
    field grid = field_of(config, sites, count);
    const results *frame = check_lone_field(&grid);
    field_free(&grid);
    return frame;
}

/* An area of 0 is not checked. */
static void expect_links(const results *frame, const link_row *links, int count)
{
    assert_int_equal(frame->frame.links, count);
    for (int i = 0; i < count; i++) {
        const link_row *found = find_link(frame, links[i].key);
        require(found, "link %d of the list is missing", i);
        require(links[i].area == 0 || fabs(found->area - links[i].area) < 5e-5,
                "link %d of the list measures %g", i, found->area);
    }
}

static void expect_centres(const results *frame, triple *centres, int count)
{
    assert_int_equal(frame->frame.droplets, count);
    for (int i = 0; i < count; i++)
        assert_memory_equal(frame->droplets[i].centre, centres[i], sizeof(triple));
}

static void lattices_have_no_diagonal_links(void **state)
{
    triple lattice[27];
    for (int i = 0; i < 27; i++)
        for (int k = 0, place = i; k < 3; k++, place /= 3)
            lattice[i][k] = 1 + 4 * (place % 3);
    assert_int_equal(step_points(NULL, walled(2, 12), lattice, 9)->frame.links, 12);
    for (int dim = 2; dim <= 3; dim++) {
        const int count = dim == 2 ? 9 : 27;
        const results *frame =
            step_points(NULL, cube_box(dim, VF_AXIS_PERIODIC, 0, 12), lattice, count);
        assert_int_equal(frame->frame.links, dim * count);
        for (int i = 0; i < dim * count; i++)
            assert_true(fabs(frame->links[i].area - (dim == 2 ? 4 : 16)) < 1e-12);
    }
}

static void a_swap_counts_once_even_through_a_tie(void **state)
{
    for (int stride = 1; stride <= 2; stride++) {
        checked_run run = checked_point_run(2, 0);
        int64_t lost = 0, gained = 0, t1 = 0;
        for (int a = 2; a <= 4; a += stride) {
            const results *frame = step_points(
                &run, walled(2, 21), POINTS({10 - a, 10}, {10 + a, 10}, {10, 7}, {10, 13}));
            const link_row links[] = {
                LINK(0, 2, 0, 0, 0), LINK(0, 3, 0, 0, 0), LINK(1, 2, 0, 0, 0), LINK(1, 3, 0, 0, 0),
                a == 2 ? (link_row)LINK(0, 1, 0, 0, 1.6667) : (link_row)LINK(2, 3, 0, 0, 1.75)};
            expect_links(frame, links, a == 3 ? 4 : 5);
            lost += frame->frame.lost;
            gained += frame->frame.gained;
            t1 += frame->frame.events_of_kind[VF_EVENT_T1];
        }
        assert_int_equal(lost, 1);
        assert_int_equal(gained, 1);
        assert_int_equal(t1, stride == 2);
        checked_run_free(&run);
    }
}

static void expect_twin(const results *frame, int64_t twin)
{
    assert_int_equal(frame->frame.coincident, 1);
    assert_int_equal(frame->frame.coincident_pair[0], 0);
    assert_int_equal(frame->frame.coincident_pair[1], twin);
    assert_int_equal(frame->droplets[twin].twin, 0);
    assert_int_equal(frame->droplets[twin].neighbours, 0);
}

static void the_first_of_coincident_centres_keeps_the_cell(void **state)
{
    expect_twin(step_points(NULL, periodic(10, 10), POINTS({2, 3}, {7, 4}, {5, 8}, {12, 3})), 3);

    field ring = field_of((vf_tracker_config){.size = {7, 7}}, POINTS({3, 3}));
    for (int site = 0; site < 49; site++)
        if (fmax(abs(site % 7 - 3), abs(site / 7 - 3)) == 2)
            ring.values[site] = 1;
    const results *frame = check_lone_field(&ring);
    expect_centres(frame, POINTS({3, 3}, {3, 3}));
    assert_int_equal(frame->droplets[0].size, 16);
    expect_twin(frame, 1);
    field_free(&ring);

    expect_links(step_points(NULL, walled(2, 10), POINTS({2, 3}, {2.000000001, 3}, {7, 3})),
                 LINKS(LINK(0, 1, 0, 0, 10), LINK(1, 2, 0, 0, 10)));
}

static void flat_or_few_points_are_no_error(void **state)
{
    triple line[] = {{1, 1}, {3, 3}, {4, 4}, {8, 8}};
    const link_row links[] = {LINK(0, 1, 0, 0, 7.0711), LINK(1, 2, 0, 0, 11.3137),
                              LINK(2, 3, 0, 0, 9.8995)};
    for (int count = 1; count <= 4; count++)
        expect_links(step_points(NULL, walled(2, 10), line, count), links, count - 1);
    expect_links(
        step_points(NULL, walled(3, 10), POINTS({2, 2, 5}, {7, 2, 5}, {2, 7, 5}, {7, 7, 5})),
        LINKS(LINK(0, 1, 0, 0, 50), LINK(0, 2, 0, 0, 50), LINK(1, 3, 0, 0, 50),
              LINK(2, 3, 0, 0, 50)));
}

static void a_small_box_repeats_neighbours(void **state)
{
    expect_links(step_points(NULL, periodic(8, 6), POINTS({1, 1})),
                 LINKS(LINK(0, 0, 1, 0, 6), LINK(0, 0, 0, 1, 8)));
    expect_links(step_points(NULL, periodic(8, 6), POINTS({1, 1}, {4, 3})),
                 LINKS(LINK(0, 1, 0, 0, 4.8074), LINK(0, 1, -1, 0, 4.3081),
                       LINK(0, 1, 0, -1, 3.3333), LINK(0, 1, -1, -1, 2.5612),
                       LINK(0, 0, 0, 1, 1.8667), LINK(1, 1, 0, 1, 1.8667)));
}

static void points_on_the_edge_of_the_box(void **state)
{
    expect_centres(
        step_points(NULL, periodic(10, 10), POINTS({10, 1}, {23, 2}, {-0.25, 3}, {-1e-17, 4})),
        POINTS({0, 1}, {3, 2}, {9.75, 3}, {0, 4}));
    expect_links(step_points(NULL, walled(2, 10), POINTS({-0.5, 4}, {4, 4}, {9.5, 4})),
                 LINKS(LINK(0, 1, 0, 0, 10), LINK(1, 2, 0, 0, 10)));

    vf_tracker *tracker = cloud_tracker(test_context, 2, 0);
    const vf_points beyond = {
        .coordinates = (double[]){-0.5, 4, 4, 4, 9.6, 4}, .count = 3, .box = walled(2, 10)};
    require_error(vf_tracker_step_points(tracker, &beyond, NULL), VF_ERROR_INPUT, "outside");
    vf_tracker_destroy(tracker);
}

static void a_droplet_joined_across_a_periodic_corner(void **state)
{
    triple corners[2][2] = {{{0, 0}, {5, 4}}, {{5, 0}, {0, 4}}};
    for (int i = 0; i < 2; i++) {
        vf_tracker_config config = {.size = {6, 5}, .periodic = {true, true}};
        expect_centres(step_sites(config, corners[i], 2), POINTS({5.5, 4.5}));
        config.face_connectivity = true;
        expect_centres(step_sites(config, corners[i], 2), corners[i], 2);
        config.face_connectivity = config.periodic[1] = false;
        expect_centres(step_sites(config, corners[i], 2), corners[i], 2);
    }
    const vf_tracker_config volume = {.size = {4, 5, 6}, .periodic = {true, true, true}};
    expect_centres(step_sites(volume, POINTS({0, 0, 0}, {3, 4, 5})), POINTS({3.5, 4.5, 5.5}));
}

static void a_long_droplet_across_the_seam(void **state)
{
    const vf_tracker_config config = {.size = {10, 8}, .periodic = {true, true}};
    triple sites[10];
    for (int roll = 0; roll < 10; roll++) {
        for (int i = 0; i < 10; i++) {
            sites[i][0] = roll + 6 + (i < 8 ? i : 0);
            sites[i][1] = i < 8 ? 2 : i - 5;
            sites[i][2] = 0;
        }
        expect_centres(step_sites(config, sites, 10), POINTS({(88 + 10 * roll) % 100 / 10.0, 2.3}));
    }
    for (int i = 0; i < 10; i++) {
        sites[i][0] = i;
        sites[i][1] = floor(i / 2.0);
    }
    expect_centres(step_sites(config, sites, 10), POINTS({4.5, 2}));
}

static void clusters_that_meet_their_image_percolate(void **state)
{
    triple row[10] = {0}, diagonal[10] = {0};
    for (int i = 0; i < 10; i++) {
        row[i][0] = diagonal[i][0] = diagonal[i][1] = i;
        row[i][1] = 2;
    }
    vf_tracker_config config = {.size = {10, 8}, .periodic = {true, true}};
    const results *frame = step_sites(config, row, 10);
    assert_true(frame->frame.percolating == 1 && frame->frame.droplets == 0);
    config.size[0] = config.size[1] = 6;
    frame = step_sites(config, diagonal, 6);
    assert_true(frame->frame.percolating == 1 && frame->frame.droplets == 0);
    config.face_connectivity = true;
    expect_centres(step_sites(config, diagonal, 6), diagonal, 6);
}

static void more_droplets_than_16_bits_count(void **state)
{
    field grid =
        field_of((vf_tracker_config){.size = {600, 600}, .periodic = {true, true}}, NULL, 0);
    for (int64_t site = 0; site < grid.sites; site++)
        grid.values[site] = site % 2 == 0 && site / 600 % 2 == 0;
    checked_run run = checked_field_run(&grid);
    run.droplets_only = true;
    const results *frame = check_field(&run, &grid);
    assert_int_equal(frame->frame.droplets, 90000);
    assert_int_equal(frame->frame.links, 180000);
    assert_non_null(find_link(frame, (link_key){89998, 89999, {0}}));
    checked_run_free(&run);
    field_free(&grid);
}

static void more_sites_than_32_bits_count(void **state)
{
    const int64_t side = 65600, rows = 400;
    uint8_t *band = allocate(side * rows, 1);
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(test_context, &(vf_tracker_config){.dim = 2, .size = {side, side}},
                                 &tracker));
    for (int64_t first = 0; first < side; first += rows) {
        band[0] = first == 0;
        band[side * rows - 1] = band[side * (rows - 1) - 1] = first + rows == side;
        require_ok(vf_tracker_put(
            tracker,
            &(vf_field){.data = band, .type = VF_UINT8, .first_row = first, .rows = rows}));
    }
    results frame = {0};
    require_ok(vf_tracker_step(tracker, NULL, &frame.frame));
    require_ok(results_read(tracker, &frame));
    expect_centres(&frame, POINTS({0, 0}, {65599, 65598.5}));
    assert_int_equal(frame.droplets[1].size, 2);
    results_free(&frame);
    vf_tracker_destroy(tracker);
    free(band);
}

static void nan_is_background_on_either_side(void **state)
{
    static const float row[] = {0, 1, NAN, 1, 0, INFINITY, -INFINITY};
    for (int sign = -1; sign <= 1; sign += 2) {
        field grid = field_of((vf_tracker_config){.size = {7, 3}, .below = sign < 0}, NULL, 0);
        grid.config.threshold *= sign;
        for (int x = 0; x < 7; x++)
            field_set(&grid, x, 1, 0, row[x] * sign);
        const results *frame = check_lone_field(&grid);
        expect_centres(frame, POINTS({1, 1}, {3, 1}, {5, 1}));
        assert_int_equal(frame->frame.nans, 1);
        field_free(&grid);
    }
}

static void an_empty_frame_ends_tracks(void **state)
{
    const vf_tracker_config config = {.size = {8, 8}};
    field pair = field_of(config, POINTS({2, 2}, {5, 5})), empty = field_of(config, NULL, 0);
    checked_run run = checked_field_run(&pair);
    for (int number = 0; number < 3; number++) {
        const results *frame = check_field(&run, number == 1 ? &empty : &pair);
        assert_int_equal(frame->frame.droplets, number == 1 ? 0 : 2);
        assert_int_equal(frame->frame.links, number != 1);
        assert_int_equal(frame->frame.events_of_kind[VF_EVENT_T1], 0);
    }
    assert_true(run.got.droplets[0].track == 2 && run.got.droplets[1].track == 3);
    checked_run_free(&run);
    field_free(&pair);
    field_free(&empty);
}

static void two_droplets_in_a_box_of_twenty_sites(void **state)
{
    const results *frame = step_sites((vf_tracker_config){.size = {5, 4}, .periodic = {true, true}},
                                      POINTS({4, 0}, {0, 0}, {0, 1}, {2, 2}));
    expect_centres(frame, POINTS({14 / 3.0, 1 / 3.0}, {2, 2}));
    expect_links(frame, LINKS(LINK(0, 1, 0, 0, 0), LINK(0, 1, 1, 0, 0), LINK(0, 1, 0, -1, 0),
                              LINK(0, 1, 1, -1, 0), LINK(0, 0, 0, 1, 0), LINK(1, 1, 0, 1, 0)));
}

int run_cases_tests(void)
{
    const struct CMUnitTest cases[] = {TEST(lattices_have_no_diagonal_links),
                                       TEST(a_swap_counts_once_even_through_a_tie),
                                       TEST(the_first_of_coincident_centres_keeps_the_cell),
                                       TEST(flat_or_few_points_are_no_error),
                                       TEST(a_small_box_repeats_neighbours),
                                       TEST(points_on_the_edge_of_the_box),
                                       TEST(a_droplet_joined_across_a_periodic_corner),
                                       TEST(a_long_droplet_across_the_seam),
                                       TEST(clusters_that_meet_their_image_percolate),
                                       TEST(more_droplets_than_16_bits_count),
                                       TEST(more_sites_than_32_bits_count),
                                       TEST(nan_is_background_on_either_side),
                                       TEST(an_empty_frame_ends_tracks),
                                       TEST(two_droplets_in_a_box_of_twenty_sites)};
    return cmocka_run_group_tests(cases, NULL, NULL);
}
