/* Writes VTKHDF files, for ParaView, on this rank alone.
 *
 * A file holds one data set, or several as named blocks. A data set, or each of its time steps, is
 * written in any number of pieces, which are joined. Every piece must have the same arrays in the
 * same order. Of a piece without cells, only the names and types of those count. */
#ifndef VF_IO_VTKHDF_H
#define VF_IO_VTKHDF_H

#include "voroflip.h"

typedef enum {
    VF_VTK_VERTICES = 0, /* PolyData: each point is a cell, so a piece needs only points */
    VF_VTK_LINES,        /* PolyData */
    VF_VTK_POLYGONS,     /* PolyData */
    VF_VTK_POLYHEDRA     /* UnstructuredGrid; VTKHDF 2.5 */
} vf_vtk_shape;

typedef struct {
    const char *name; /* without / or . ; the Normals of points are what shades them */
    vf_type type;
    int components; /* default 1 */
    bool of_cells;  /* or else of points */
    const void *values;
} vf_vtk_array;

/** Points are numbered within the piece. */
typedef struct {
    int64_t point_count, cell_count;
    vf_type point_type; /* VF_FLOAT32 or VF_FLOAT64 */
    const void *points; /* three coordinates each */

    int cell_size;          /* points in every cell, if there are no offsets */
    const int64_t *offsets; /* where each cell starts in `indices`, and the last ends */
    vf_type index_type;     /* any integer type */
    const void *indices;    /* NULL stands for 0, 1, 2 and so on */

    /* Polyhedra: where each starts among the faces, and each face among the corners. */
    const int64_t *first_face, *first_corner, *corners;

    int array_count;
    const vf_vtk_array *arrays;
} vf_vtk_piece;

typedef struct vf_vtk_file vf_vtk_file;
typedef struct vf_vtk_set vf_vtk_set;

/** Replaces `path`, which should be the temporary file of a vf_output. `shown` is the name for
 *  messages, and is borrowed. Close the file even after a failure. */
vf_status vf_vtk_create(const char *path, const char *shown, vf_vtk_file **file);

/** Adds a block, or with a NULL `name` the file's only data set. The file owns it. */
vf_status vf_vtk_add_set(vf_vtk_file *file, const char *name, vf_vtk_shape shape, vf_vtk_set **set);

vf_status vf_vtk_put_piece(vf_vtk_set *set, const vf_vtk_piece *piece);

/** Makes the pieces since the last call a time step. Times must rise. A set on which this is never
 *  called has no time. */
vf_status vf_vtk_end_step(vf_vtk_set *set, double time);

/** Finishes the file if `status` is VF_OK, releases it, and returns the first failure. */
vf_status vf_vtk_close(vf_vtk_file *file, vf_status status);

#endif
