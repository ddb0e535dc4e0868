/* Several ranks give the meshes and grids of one. */
#include "ranks.h"
#include "support/harness.h"
#include "support/meshes.h"
#include "support/particles.h"

#include <math.h>
#include <stdlib.h>

static void meshes_are_those_of_one_rank(void **state)
{
    for (int round = 0; more_rounds(round, 40); round++) {
        const int dim = next_dim();
        field grid = random_surface_field(dim, round % 3 == 2 ? 4 : dim == 2 ? 50 : 16);
        vf_tracker_config *config = &grid.config;
        config->own_slab = random_chance(0.4);
        if (config->own_slab)
            random_share(world, config->size[dim - 1], &config->slab_first, &config->slab_count);
        check_surface(&run, &grid);
        field_free(&grid);
    }
}

static void shares_of_particles_make_the_grid_of_all(void **state)
{
    for (int round = 0; more_rounds(round, 30); round++) {
        const particle_case c = random_particles(next_dim(), 40);
        const int64_t layers = c.config.size[c.config.dim - 1], width = c.config.size[0];
        const int64_t layer_sites = c.sites / layers;
        int64_t first = 0, count = 0;
        random_share(world, c.count, &first, &count);
        const vf_particles share = particles_of(&c, first, count);
        vf_gridder *gridder = NULL;
        require_ok(vf_gridder_create(run.context, &c.config, &gridder));
        require_ok(vf_gridder_load_shares(gridder, &share));
        vf_even_slab(layers, world->rank, world->size, &first, &count);
        double *whole = grid_of(run.lone_context, &c), *slab = allocate(c.sites, sizeof *slab);
        require_ok(vf_gridder_rows(gridder, first * layer_sites / width,
                                   count * layer_sites / width, slab, VF_MEMORY_HOST));
        for (int64_t i = 0; i < count * layer_sites; i++)
            require(slab[i] == whole[first * layer_sites + i], "the values differ");
        vf_gridder_destroy(gridder);
        free(whole);
        free(slab);
    }
}

static void one_rank_fails_for_all(void **state)
{
    const bool last = world->rank == world->size - 1;
    const float values[4 * 30] = {0}, place[] = {1, last ? NAN : 1};
    vf_surfacer *surfacer = NULL;
    vf_gridder *gridder = NULL;
    vf_surface surface;
    require_ok(vf_surfacer_create(
        run.context, &(vf_surface_config){.field = {.dim = 2, .size = {4, 30}}}, &surfacer));
    require_error(vf_surfacer_run(surfacer, &(vf_field){.data = last ? NULL : values},
                                  VF_MEMORY_HOST, &surface),
                  VF_ERROR_INPUT, "NULL");
    require_error(vf_surfacer_run(surfacer,
                                  &(vf_field){values, .type = last ? VF_INT8 : VF_FLOAT32},
                                  VF_MEMORY_HOST, &surface),
                  VF_ERROR_INPUT, "type");
    require_ok(vf_surfacer_run(surfacer, &(vf_field){.data = values}, VF_MEMORY_HOST, &surface));
    vf_surfacer_destroy(surfacer);
    require_ok(
        vf_gridder_create(run.context, &(vf_grid_config){.dim = 2, .size = {4, 30}}, &gridder));
    require_error(vf_gridder_load_shares(gridder, &(vf_particles){place, .count = 1}),
                  VF_ERROR_INPUT, "finite");
    vf_gridder_destroy(gridder);
}

int run_surface_tests(void)
{
    const struct CMUnitTest surface[] = {TEST(meshes_are_those_of_one_rank),
                                         TEST(shares_of_particles_make_the_grid_of_all),
                                         TEST(one_rank_fails_for_all)};
    return cmocka_run_group_tests(surface, NULL, NULL);
}
