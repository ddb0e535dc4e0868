/* Each rank gives its slab by strides, and one wrong slab fails the frame for all. */
#include "ranks.h"
#include "voroflip_strided.h"

static void slabs_by_strides(void **state)
{
    for (int round = 0; more_rounds(round, 6); round++) {
        const int dim = next_dim();
        field grid = field_make(random_geometry(dim, round % 3 ? 20 : 3));
        start_field(&grid);
        field_sprinkle(&grid, 0.5 * percolation_threshold(&grid.config));
        require_ok(pair_field(&run, &grid));

        const int64_t *size = grid.config.size, bytes = sizeof *grid.values;
        vf_strided slab = {.size = {size[0], size[1], size[2]},
                           .stride = {bytes, bytes * size[0], bytes * size[0] * size[1]}};
        int64_t first = 0;
        vf_tracker_slab(run.tracker, &first, &slab.size[dim - 1]);
        slab.data = (const char *)grid.values + first * slab.stride[dim - 1];
        vf_strided wrong = slab;
        wrong.size[0] += first + slab.size[dim - 1] == size[dim - 1];
        require_error(vf_tracker_sample_strided(run.tracker, "v", &wrong), VF_ERROR_INPUT, "sites");
        require_error(vf_tracker_step_strided(run.tracker, &wrong, NULL), VF_ERROR_INPUT, "sites");

        vf_frame frame;
        require_ok(vf_tracker_step_strided(run.tracker, &slab, &frame));
        assert_int_equal(frame.droplets, run.frame.droplets);
        assert_int_equal(frame.links, run.frame.links);
        assert_int_equal(frame.lost + frame.gained, 0);
        field_free(&grid);
    }
}

int run_strided_tests(void)
{
    const struct CMUnitTest tests[] = {TEST(slabs_by_strides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
