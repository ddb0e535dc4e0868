/* Several ranks give the samples and labels of one. */
#include "ranks.h"
#include "support/sampling.h"

static void clusters_that_span_slabs(void **state)
{
    for (int round = 0; more_rounds(round, 16); round++) {
        const int dim = next_dim(), most = round % 4 == 3 ? 4 : dim == 2 ? 100 : 14;
        field grid = field_make(random_geometry(dim, most));
        grid.config.min_size = random_between(1, 4);
        grid.config.labelled = round % 3 == 2;
        start_field(&grid);
        for (int frame = 0; frame < 2; frame++) {
            field_sprinkle(&grid, percolation_threshold(&grid.config) * random_real(0.5, 1.2));
            if (grid.config.labelled)
                field_draw_labels(&grid, 20);
            check_sites(&run, &grid);
        }
        field_free(&grid);
    }
}

static void one_rank_fails_the_sample_for_all(void **state)
{
    field grid = field_make((vf_tracker_config){.dim = 2, .size = {9, 30}});
    const bool last = world->rank == world->size - 1;
    require_ok(pair_for_field(&run, &grid));
    field_sprinkle(&grid, 0.4);
    require_ok(pair_field(&run, &grid));
    const vf_field slab = field_slab(run.tracker, &grid.config, grid.values, VF_FLOAT32);
    if (last)
        assert_int_equal(vf_tracker_put_sample(run.tracker, NULL), VF_ERROR_INPUT);
    require_error(vf_tracker_sample(run.tracker, "v", &slab), VF_ERROR_INPUT, "NULL");
    if (world->size > 1)
        require_error(vf_tracker_sample(run.tracker, last ? "u" : "v", &slab), VF_ERROR_INPUT,
                      "differently");
    require_ok(vf_tracker_sample(run.tracker, "v", &slab));
    check_sites(&run, &grid);
    field_free(&grid);
}

int run_samples_tests(void)
{
    const struct CMUnitTest samples[] = {TEST(clusters_that_span_slabs),
                                         TEST(one_rank_fails_the_sample_for_all)};
    return cmocka_run_group_tests(samples, NULL, NULL);
}
