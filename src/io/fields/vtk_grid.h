/* What the legacy and the XML formats of VTK share. */
#ifndef VF_IO_FIELDS_VTK_GRID_H
#define VF_IO_FIELDS_VTK_GRID_H

#include "io/fields/mosaic.h"

static inline int64_t vf_vtk_sites(int64_t points, bool on_cells)
{
    return points - (on_cells && points > 1);
}

/** Whether an array of the whole dataset gives its time. A cycle does if nothing else `has`. */
bool vf_vtk_names_time(const char *name, bool has);

/** Sets the source's shape and checks it and the spacing. Moves the origin to a cell's centre. */
vf_status vf_vtk_describe_grid(vf_source *source, const int64_t points[3], bool on_cells);

#endif
