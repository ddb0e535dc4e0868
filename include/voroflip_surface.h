/* Closed surfaces round the droplets of a field: marching cubes, or squares in 2D. The bits depend
 * on neither the device nor the number of threads or ranks.
 *
 * For a molecule, take the field of VF_GRID_ATOMS at the threshold 1. */
#ifndef VOROFLIP_SURFACE_H
#define VOROFLIP_SURFACE_H

#include "voroflip_grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /** The field, and what a droplet is. A tracker with this config gives the same indices. What it
     *  says of links and matching is unused. */
    vf_tracker_config field;
    double origin[3]; /* site i is at origin + i * field.spacing */
    bool without_normals;
    bool without_measures; /* leave out areas, volumes and sphericities */
    bool mesh_areas;       /* give the areas of the faces themselves, also where they are steps */
    bool time_kernels;     /* fill vf_surface.times, at the cost of a wait after each */
} vf_surface_config;

/** This rank's part of a mesh. The ranks' vertices, faces and rows, in rank order, make the whole.
 *
 *  A droplet that crosses a periodic seam is whole, round its centre. A percolating cluster is cut
 *  and closed at the ends of the box, and its vertices have the droplet -1. */
typedef struct {
    int dim;
    vf_memory memory; /* of the four arrays */
    int64_t vertex_count, face_count;
    const float *vertices;   /* dim for each vertex */
    const float *normals;    /* dim for each, of length 1 and outward; NULL if left out */
    const int32_t *droplets; /* the index of each vertex's droplet */
    /** dim vertices of the whole mesh for each face: a triangle, anticlockwise from outside, or a
     *  segment with the droplet on its left. */
    const int32_t *faces;
    int64_t first_vertex, first_face; /* of this rank, in the whole mesh */
    /** Faces may also use the first vertices of the next slab, from `first_borrowed` on. Copies of
     *  those follow this rank's own in `vertices`. */
    int64_t first_borrowed, borrowed_count;

    /** In host memory, a row for each droplet: index, size (i64), x, y[, z] (its centre, placed as
     *  the vertices are) and, unless left out, area, volume, sphericity (f64). In 2D those three
     *  are perimeter, area and circularity. */
    vf_table table;

    /* Over all ranks. */
    /** The field has just two values, or is labelled or separated. Where it jumps the mesh has
     * steps, and the areas are those of the smooth surface that they follow. */
    bool has_steps;
    int64_t total_vertices, total_faces, total_droplets, percolating, nans;
    double area, volume; /* of the whole mesh; in 2D its length, and the area within */

    vf_kernel_times times;
} vf_surface;

typedef struct vf_surfacer vf_surfacer;

/** Collective. */
vf_status vf_surfacer_create(vf_context *context, const vf_surface_config *config,
                             vf_surfacer **surfacer);
void vf_surfacer_destroy(vf_surfacer *surfacer);

/* These three are as for a tracker. */
void vf_surfacer_slab(const vf_surfacer *surfacer, int64_t *first, int64_t *count);
vf_status vf_surfacer_put_mask(vf_surfacer *surfacer, const vf_field *mask);
vf_status vf_surfacer_shear(vf_surfacer *surfacer, double xy, double xz, double yz);

/** Makes the mesh of a field, of which `field` holds all of this rank's slab. The arrays are put in
 *  `memory`; VF_MEMORY_GPU needs a context on a GPU. The surfacer holds them and the table until
 *  its next run. Collective. */
vf_status vf_surfacer_run(vf_surfacer *surfacer, const vf_field *field, vf_memory memory,
                          vf_surface *surface);

#ifdef __cplusplus
}
#endif

#endif
