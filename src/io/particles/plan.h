/* Files of particles, read as a field: the grid that all their frames are spread over. */
#ifndef VF_IO_PARTICLES_PLAN_H
#define VF_IO_PARTICLES_PLAN_H

#include "io/points/source.h"
#include "io/series.h"
#include "voroflip_grid.h"

enum { VF_MOST_TYPES = 32 };

struct vf_particle_plan {
    vf_grid_config grid; /* of the first frame; a box that changes keeps its number of sites */
    vf_point_options points;
    bool without_water, by_mass;
    int type_count; /* or 0 for all */
    double types[VF_MOST_TYPES];

    vf_axis ends[3];
    vf_particle_extent extent; /* of all frames, if an axis is open */
    vf_context *context;       /* borrowed, and may be set before any read; by default the CPU */
};

/** Fits the grid, whose kernel and spacing are set, to the files. Collective. */
vf_status vf_plan_particles(const vf_context_config *cpu, const char *const *paths, int path_count,
                            vf_particle_plan *plan);

/** All of the source's current frame, as a gridder takes it. It lasts until the next read. */
vf_status vf_read_particles(const vf_particle_plan *plan, vf_point_source *points,
                            vf_particles *particles);

/** Opens the source's file as `options.particles` says. Failures name the file. */
vf_status vf_particle_field_open(vf_source *source);

/** The grid of the current frame of a series of particles, before any crop. Not collective. */
vf_status vf_particle_frame_grid(const vf_series *series, vf_grid_config *grid);

#endif
