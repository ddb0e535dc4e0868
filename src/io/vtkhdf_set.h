/* One data set of a VTKHDF file: its geometry, arrays and steps. */
#ifndef VF_IO_VTKHDF_SET_H
#define VF_IO_VTKHDF_SET_H

#include "io/hdf5_stream.h"
#include "io/vtkhdf.h"

enum { VF_VTK_ARRAYS = 80 };

/* What a step counts. */
enum { VF_VTK_POINTS, VF_VTK_CELLS, VF_VTK_INDICES, VF_VTK_FACES, VF_VTK_CORNERS, VF_VTK_COUNTS };

enum {
    VF_VTK_POINT_STREAM,
    VF_VTK_OFFSET_STREAM,
    VF_VTK_INDEX_STREAM,
    VF_VTK_TYPE_STREAM, /* this and the next four are for polyhedra */
    VF_VTK_FIRST_FACE_STREAM,
    VF_VTK_FACE_STREAM,
    VF_VTK_FIRST_CORNER_STREAM,
    VF_VTK_CORNER_STREAM,
    VF_VTK_ARRAY_STREAMS
};

typedef struct {
    double time;
    int64_t counts[VF_VTK_COUNTS];
} vf_vtk_step;

struct vf_vtk_set {
    const char *shown;
    int descriptor;       /* of the file */
    int64_t unsent_cells; /* since it was last told to write back */
    hid_t group;
    vf_vtk_shape shape;
    bool has_piece;
    int array_count;
    bool of_cells[VF_VTK_ARRAYS];
    vf_hdf5_stream streams[VF_VTK_ARRAY_STREAMS + VF_VTK_ARRAYS];
    vf_vtk_step now, *steps;
    int64_t step_count, step_room;
};

/** The group of PolyData that holds the set's cells, with a slash; empty for polyhedra. */
const char *vf_vtk_cell_folder(vf_vtk_shape shape);

/** Names the streams of the geometry. */
void vf_vtk_start_set(vf_vtk_set *set);

/** Opens the offsets of a partition, each of which begins with a zero. */
vf_status vf_vtk_start_partition(vf_vtk_set *set);

/** Writes the sizes of the partitions, and the group Steps if `timed`. */
vf_status vf_vtk_write_steps(vf_vtk_set *set, bool timed);

/** Writes an attribute of `count` integers, or a single one if that is 0. */
vf_status vf_vtk_write_integers(hid_t group, const char *name, const int64_t *values, int count);

static inline bool vf_vtk_has_stream(const vf_vtk_set *set, int stream)
{
    if (stream >= VF_VTK_ARRAY_STREAMS)
        return stream < VF_VTK_ARRAY_STREAMS + set->array_count;
    return stream < VF_VTK_TYPE_STREAM || set->shape == VF_VTK_POLYHEDRA;
}

#endif
