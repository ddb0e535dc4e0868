/* What the legacy and the XML formats of VTK share. */
#include "io/fields/vtk_grid.h"

#include <strings.h>

bool vf_vtk_names_time(const char *name, bool has)
{
    return strcasecmp(name, "TIME") == 0 || strcasecmp(name, "TimeValue") == 0 ||
           (strcasecmp(name, "CYCLE") == 0 && !has);
}

vf_status vf_vtk_describe_grid(vf_source *source, const int64_t points[3], bool on_cells)
{
    int64_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = vf_vtk_sites(points[axis], on_cells);
    if (size[2] < 1)
        return vf_fail(VF_ERROR_INPUT, "the grid is empty");
    source->is_image = true;
    vf_source_set_size(source, size);
    if (source->dim == 2)
        source->spacing[2] = 1;
    for (int axis = 0; axis < source->dim; axis++) {
        if (source->spacing[axis] <= 0)
            return vf_fail(VF_ERROR_INPUT, "the spacing along %c is %g, but it must be positive",
                           'x' + axis, source->spacing[axis]);
        if (on_cells && points[axis] > 1)
            source->origin[axis] += source->spacing[axis] / 2;
    }
    return vf_source_check_shape(source);
}
