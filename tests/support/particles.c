/* Particles for tests of grids. */
#include "particles.h"

#include "harness.h"

#include <math.h>

static double random_place(const vf_grid_config *config, int axis)
{
    const double size = (double)config->size[axis];
    double at = random_real(-0.5, size - 0.5);
    if (random_chance(0.2))
        at = round(2 * at) / 2;
    if (config->periodic[axis])
        at += size * (double)random_between(-2, 2);
    return config->origin[axis] + at * config->spacing[axis];
}

static double random_tilt(bool allowed)
{
    return allowed && random_chance(0.6) ? random_real(-30, 30) : 0;
}

particle_case random_particles(int dim, int64_t most)
{
    particle_case c = {.config = {.dim = dim,
                                  .size = {1, 1, 1},
                                  .kernel = (vf_grid_kernel)random_between(0, VF_GRID_KERNELS - 1),
                                  .sigma = random_real(0.05, 1),
                                  .smoothness = random_real(0.5, 2),
                                  .type = VF_FLOAT64},
                       .sites = 1,
                       .count = random_between(0, MOST_PARTICLES)};
    const bool of_atoms = c.config.kernel == VF_GRID_ATOMS;
    for (int k = 0; k < dim; k++) {
        c.sites *= c.config.size[k] = random_between(1, random_chance(0.3) ? 4 : most);
        c.config.origin[k] = random_real(-5, 5);
        c.config.spacing[k] = random_real(0.5, 2);
        c.config.periodic[k] = random_chance(0.6);
    }
    const bool *wraps = c.config.periodic;
    c.config.xy = random_tilt(wraps[0] && wraps[1]);
    c.config.xz = random_tilt(wraps[0] && wraps[2]);
    c.config.yz = random_tilt(wraps[1] && wraps[2]);
    for (int64_t i = 0; i < c.count; i++) {
        for (int k = 0; k < dim; k++)
            c.coordinates[i * dim + k] = random_place(&c.config, k);
        c.sizes[i] = random_chance(0.05) ? 0 : random_real(of_atoms ? 0.2 : -1, 2);
    }
    return c;
}

vf_particles particles_of(const particle_case *c, int64_t first, int64_t count)
{
    const bool of_atoms = c->config.kernel == VF_GRID_ATOMS;
    return (vf_particles){.coordinates = c->coordinates + first * c->config.dim,
                          .masses = of_atoms ? NULL : c->sizes + first,
                          .radii = of_atoms ? c->sizes + first : NULL,
                          .type = VF_FLOAT64,
                          .count = count};
}

double *grid_of(vf_context *context, const particle_case *c)
{
    double *values = allocate(c->sites, sizeof *values);
    const vf_particles particles = particles_of(c, 0, c->count);
    vf_gridder *gridder = NULL;
    require_ok(vf_gridder_create(context, &c->config, &gridder));
    require_ok(vf_gridder_load(gridder, &particles));
    require_ok(vf_gridder_rows(gridder, 0, c->sites / c->config.size[0], values, VF_MEMORY_HOST));
    vf_gridder_destroy(gridder);
    return values;
}
