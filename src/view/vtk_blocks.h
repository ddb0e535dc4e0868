/* The frames of a view as VTKHDF data sets. docs/views.md describes the blocks. */
#ifndef VF_VIEW_VTK_BLOCKS_H
#define VF_VIEW_VTK_BLOCKS_H

#include "io/vtkhdf.h"
#include "view/view.h"

typedef enum {
    VF_BLOCK_DROPLETS = 0,
    VF_BLOCK_LINKS,
    VF_BLOCK_CHANGES,
    VF_BLOCK_EVENTS,
    VF_BLOCK_CELLS, /* in 3D their faces, since readers before VTK 9.6 crash on polyhedra */
    VF_BLOCK_BOX,
    VF_BLOCK_POLYHEDRA,
    VF_BLOCK_KINDS
} vf_block;

const char *vf_block_name(vf_block block);
vf_vtk_shape vf_block_shape(vf_block block);

/** Writes that block of the loaded frame. */
vf_status vf_view_put_block(vf_view *view, vf_block block, vf_vtk_set *set);

#endif
