/* Particles to grid: spreads particles over a lattice, as a field for a tracker, a surface or a
 * picture. Sums are in fixed point, so the bits depend on neither the order of the particles, nor
 * the device, nor the number of threads or ranks. */
#ifndef VOROFLIP_GRID_H
#define VOROFLIP_GRID_H

#include "voroflip.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The first three give mass per volume, and conserve mass: what would pass an end of the grid is
 *  mirrored back. */
typedef enum {
    VF_GRID_QUADRATIC = 0, /* B-spline, over 3 sites along each axis */
    VF_GRID_LINEAR,        /* cloud in cell, over 2 */
    VF_GRID_GAUSSIAN,      /* out to 4 sigma along each axis */
    VF_GRID_ATOMS, /* sum of exp(2.3 (1 - d^2 / r^2) / smoothness); the surface is at the value 1 */
    VF_GRID_KERNELS
} vf_grid_kernel;

/** "quadratic", "linear", "gaussian" or "atoms". */
const char *vf_grid_kernel_name(vf_grid_kernel kernel);

/** Site i is at origin + i * spacing, and the grid ends half a spacing beyond its outer sites. */
typedef struct {
    int dim; /* 2 or 3 */
    int64_t size[3];
    double origin[3];
    double spacing[3]; /* default: that along x, or 1; 0.5 for atoms */
    bool periodic[3];
    /** The tilts of the periodic cell, as in vf_box. The grid stays upright, and its seams are
     *  sheared: vf_tracker_shear takes xy / spacing[0], xz / spacing[0] and yz / spacing[1]. */
    double xy, xz, yz;
    vf_grid_kernel kernel;
    double sigma;      /* of VF_GRID_GAUSSIAN, as a length; default spacing[0] */
    double smoothness; /* of VF_GRID_ATOMS; default 1. More fills the grooves between atoms */
    vf_type type;      /* of the values: VF_FLOAT32 or VF_FLOAT64 */
    bool time_kernels; /* fill vf_gridder_times, at the cost of a wait after each */
} vf_grid_config;

/** The memory is borrowed until the call returns. */
typedef struct {
    const void *coordinates; /* count * dim values, particle by particle */
    const void *masses;      /* NULL for 1 each; unused for atoms */
    const void *radii;       /* of atoms; one of radius 0 is left out */
    vf_type type;            /* of all three: VF_FLOAT32 (the default) or VF_FLOAT64 */
    vf_memory memory;
    int64_t count;
} vf_particles;

/** The space that particles take up. All zeros is that of none. */
typedef struct {
    int64_t count;
    double low[3], high[3];
    double largest_mass, largest_radius; /* in magnitude */
} vf_particle_extent;

/** Widens `extent` to hold these particles too. Not collective. */
vf_status vf_extend_by_particles(vf_context *context, int dim, const vf_particles *particles,
                                 vf_particle_extent *extent);

/** Sets the size, origin, periodic axes and tilts of `config`. A walled or periodic axis of the box
 * is cut into whole sites, for which its spacing is adjusted. An open one holds `extent` and the
 * kernel's reach. `box` may be NULL for open space, and `extent` if no axis is open. */
vf_status vf_grid_fit(const vf_box *box, const vf_particle_extent *extent, vf_grid_config *config);

/** The van der Waals radius of an element, in angstrom, by its symbol in any case; 0 if unknown. */
double vf_element_radius(const char *symbol);

enum { VF_MAX_TIMED_KERNELS = 16 };

/** Milliseconds on this rank's device, by kernel, in the order in which they first ran. */
typedef struct {
    int count;
    const char *names[VF_MAX_TIMED_KERNELS];
    double ms[VF_MAX_TIMED_KERNELS];
} vf_kernel_times;

typedef struct vf_gridder vf_gridder;

/** Not collective. */
vf_status vf_gridder_create(vf_context *context, const vf_grid_config *config,
                            vf_gridder **gridder);
void vf_gridder_destroy(vf_gridder *gridder);

/** Takes all the particles of a frame, in place of the last. One that is not finite, or lies beyond
 *  an end that is not periodic, is refused. Not collective. */
vf_status vf_gridder_load(vf_gridder *gridder, const vf_particles *particles);

/** The same for a frame of which each rank holds any share. Afterwards a rank can give the rows of
 *  its own vf_even_slab of the slowest axis. Collective. */
vf_status vf_gridder_load_shares(vf_gridder *gridder, const vf_particles *share);

/** Writes rows [first_row, first_row + rows), numbered as in vf_field, with no gaps. They are
 *  complete when the call returns. Many layers at once are fastest. Not collective. */
vf_status vf_gridder_rows(vf_gridder *gridder, int64_t first_row, int64_t rows, void *values,
                          vf_memory memory);

/** Since the latest load began. */
vf_kernel_times vf_gridder_times(const vf_gridder *gridder);

#ifdef __cplusplus
}
#endif

#endif
