/* What a surfacer holds, and the stages that a field goes through. */
#ifndef VF_SURFACER_H
#define VF_SURFACER_H

#include "grid/stopwatch.h"
#include "surface/marching.h"
#include "tracker.h"
#include "voroflip_surface.h"

struct vf_surfacer {
    vf_surface_config config;
    vf_tracker *tracker; /* finds the droplets, and never links them */
    vf_device *device;
    vf_stopwatch watch;
    double reach; /* the most spacings by which a vertex is from zero */
    vf_surface_args args;
    struct {
        vf_buffer slab, halos, packed, flags, starts, fluid, first_run, owners, levels;
        vf_buffer cases, entry_of, entries, entry_vertices, lot_entries, first_face;
        vf_buffer vertices, normals, droplets, slopes, faces, measures, received;
    } buffers;
    struct {
        vf_buffer vertices, normals, droplets, faces, measures, centres, columns;
    } host;
};

/* cases.c. `joined` says whether sites that meet only at an edge or a corner are one body. */
void vf_derive_cases(int dim, bool joined, vf_cell_case cases[VF_CASES]);

/* hold.c: from the tracker's droplets to the held sites, and the values round them. Collective. */
void vf_hold_sites(vf_surfacer *s, bool any_percolate);
void vf_hold_values(vf_surfacer *s, const vf_field *field);

/* table.c. Collective. */
void vf_tabulate_surface(vf_surfacer *s, vf_surface *surface);

#endif
