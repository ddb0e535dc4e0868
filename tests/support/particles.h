/* Particles for tests of grids. */
#ifndef TEST_PARTICLES_H
#define TEST_PARTICLES_H

#include "voroflip_grid.h"

enum { MOST_PARTICLES = 120 };

typedef struct {
    vf_grid_config config; /* size[2] is 1 in 2D */
    int64_t sites, count;
    double coordinates[3 * MOST_PARTICLES], sizes[MOST_PARTICLES]; /* masses, or radii */
} particle_case;

/* Any kernel and ends, on up to `most` sites along an axis. Some particles lie on sites or ends,
 * and some outside a periodic box. */
particle_case random_particles(int dim, int64_t most);
vf_particles particles_of(const particle_case *c, int64_t first, int64_t count);

/* The whole grid, in doubles. Release with free. */
double *grid_of(vf_context *context, const particle_case *c);

#endif
