/* What a gridder holds. */
#ifndef VF_GRIDDER_H
#define VF_GRIDDER_H

#include "grid/particles.h"
#include "routes.h"
#include "stopwatch.h"

typedef struct {
    vf_buffer coordinates, masses, radii, survey;
} vf_particle_intake;

struct vf_gridder {
    vf_grid_config config;
    vf_context *context;
    vf_device *device;
    vf_stopwatch watch;
    vf_ranks ranks;
    vf_router router;
    vf_route route;
    vf_grid_args args;
    bool is_loaded;
    int64_t first_row, end_row; /* that the loaded particles make */
    struct {
        vf_particle_intake intake;
        vf_sorter sorter;
        vf_buffer placed, sorted, first_copy, sums, next_block, staged;
    } buffers;
};

/* config.c. Checks all but the size, origin and tilts, and fills in the defaults. */
vf_status vf_complete_grid_config(vf_grid_config *config);
vf_status vf_check_grid_layout(const vf_grid_config *config);
/* How far a particle is spread along an axis, as a length. */
double vf_kernel_reach(const vf_grid_config *config, int axis, double radius);
double vf_atom_decay(const vf_grid_config *config);

/* survey.c. Sets args->given, on the device, and args->survey. Reads args->dim. */
vf_particle_extent vf_take_particles(vf_context *context, const vf_particles *particles,
                                     vf_particle_intake *intake, vf_grid_args *args);
void vf_join_extents(vf_particle_extent *extent, const vf_particle_extent *other);

#endif
