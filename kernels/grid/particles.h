/* Kernels that spread particles over a grid.
 *
 * The axes are x, row and layer, and a 2D grid has one row in a layer. */
#ifndef VF_GRID_PARTICLES_H
#define VF_GRID_PARTICLES_H

#include "space.h"
#include "voroflip_grid.h"

/* The most sites by which a kernel may reach beyond the nearest. */
enum { VF_MOST_REACH = 64 };

/* Particles are sorted into bins of this many rows and layers, and longer along x. */
enum { VF_BIN_EDGE = 8, VF_BIN_LENGTH = 64, VF_SURVEYED_AT_ONCE = 64 };

/* An atom adds nothing where it would add less than this. */
#define VF_LEAST_DENSITY 0x1p-10

typedef struct {
    double at[3]; /* in sites, within the grid */
    double size;  /* the mass, or an atom's radius */
} vf_placed_particle;

/* Each member is raised by atomics: bounds as vf_ordered_bits, and the rows of faults as ~row. */
typedef struct {
    uint64_t below[3], above[3], mass, radius; /* `below` is of the negated coordinates */
    uint64_t not_finite, outside;
} vf_particle_survey;

/* Some rows of some layers, with the sums of their sites. */
typedef struct {
    int64_t first[3], count[3]; /* by axis; x is always whole */
    uint64_t *sums;
} vf_grid_block;

typedef struct {
    int dim;
    int64_t size[3];
    double origin[3], spacing[3];
    bool periodic[3];
    double xy, xz, yz; /* in sites, with y for the rows and z for the layers */
    vf_grid_kernel kernel;
    double sigma;
    double decay, peak, atom_reach; /* of atoms; the reach is in radii */
    int64_t reach[3];               /* in sites from the nearest */
    double scale, unit;             /* counts in a unit of mass, and the value of one count */

    vf_particles given;
    vf_particle_survey *survey;
    vf_placed_particle *particles, *sorted;
    int64_t count, bins[3];
    vf_sort_job sort;
    int ranks;
    uint32_t *first_copy; /* for each particle that is to be sent */

    /* A row of sums has margins, so that no particle is wrapped or mirrored along x. */
    int64_t row_sums;
    vf_grid_block window;
    int64_t block_edge, copies;
    int lane_bits; /* 2 to this many threads share a particle, and take sites along x in turn */
    uint32_t *next_block;
    int64_t first_row, end_row; /* that are stored */
    vf_type type;
    void *values;
} vf_grid_args;

VF_INLINE int64_t vf_nearest_site(const vf_grid_args *a, const vf_placed_particle *particle,
                                  int axis)
{
    return VF_MIN((int64_t)(particle->at[axis] + 0.5), a->size[axis] - 1);
}

/* Brings a place into the grid: round a periodic axis, or as a mirror does. Atoms are not mirrored,
 * and get -1. */
VF_INLINE int64_t vf_fold_site(const vf_grid_args *a, int axis, int64_t at)
{
    const int64_t size = a->size[axis], period = a->periodic[axis] ? size : 2 * size;
    if (at >= 0 && at < size)
        return at;
    if (a->kernel == VF_GRID_ATOMS && !a->periodic[axis])
        return -1;
    at = (at % period + period) % period;
    return at < size ? at : period - 1 - at;
}

/* Brings a place along a periodic axis into the grid, and returns the periods that it took off. */
VF_INLINE double vf_wrap_place(const vf_grid_args *a, int axis, double *at)
{
    const double size = (double)a->size[axis];
    if (*at >= -0.5 && *at < size - 0.5)
        return 0;
    const double periods = floor((*at + 0.5) / size);
    *at = vf_min(vf_max(*at - size * periods, -0.5), size - 0.5);
    return periods;
}

/* How far along `axis` a tilt takes the image that is some periods away along rows and layers. */
VF_INLINE double vf_tilt_along(const vf_grid_args *a, int axis, const double periods[3])
{
    return axis == 0 ? periods[1] * a->xy + periods[2] * a->xz : axis == 1 ? periods[2] * a->yz : 0;
}

/* place.c: for each VF_SURVEYED_AT_ONCE given particles; for each; two for each, round a scan; two
 * for each that a rank keeps, round a sort. */
VF_DECLARE_KERNEL(survey_particles, vf_grid_args)
VF_DECLARE_KERNEL(place_particles, vf_grid_args)
VF_DECLARE_KERNEL(count_particle_copies, vf_grid_args)
VF_DECLARE_KERNEL(address_particle_copies, vf_grid_args)
VF_DECLARE_KERNEL(key_particles, vf_grid_args)
VF_DECLARE_KERNEL(order_particles, vf_grid_args)

/* scatter.c. With many threads: for each lane of a particle, row of the window, and site. */
VF_DECLARE_KERNEL(scatter_particles, vf_grid_args)
VF_DECLARE_KERNEL(fold_grid_rows, vf_grid_args)
VF_DECLARE_KERNEL(store_grid_values, vf_grid_args)
/* With few: all three, for each worker. Its blocks are its own, so it needs no atomics. */
VF_DECLARE_KERNEL(fill_grid_blocks, vf_grid_args)
/* With few, for a small and crowded grid: each worker fills a copy of the window; for each row. */
VF_DECLARE_KERNEL(fill_grid_copies, vf_grid_args)
VF_DECLARE_KERNEL(join_grid_copies, vf_grid_args)

#endif
