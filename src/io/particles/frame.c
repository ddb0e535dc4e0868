/* Reads a frame of points with what a grid needs of each: its mass, or its radius. */
#include "io/particles/plan.h"

#include "io/points/column_names.h"
#include "io/points/pdb_elements.h"
#include "io/points/rows.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>

/* Leaves the sizes in points->share.radii. */
static vf_status read_with_sizes(vf_point_source *points)
{
    vf_points all;
    points->options.with_radii = true;
    const vf_status status = vf_point_source_read(points, 0, 1, &all);
    points->options.with_radii = false; /* it would refuse the next file that has no radii */
    return status;
}

/* Reads another column of a table or a dump in the place of the sizes. */
static vf_status read_with_column(vf_point_source *points, const char *option,
                                  const char *const *names)
{
    vf_rows *rows = points->file.line_of ? points->file.state : NULL;
    vf_columns found;
    if (!rows ||
        !vf_find_column(rows->columns.header, rows->columns.header_separator, names, &found))
        return vf_fail(VF_ERROR_INPUT, "--%s needs one column named %s, and %s has none", option,
                       names[0], points->path);
    const vf_columns own = rows->columns;
    rows->columns.position[VF_ROLE_RADIUS] = found.position[VF_ROLE_X];
    rows->columns.name[VF_ROLE_RADIUS] = found.name[VF_ROLE_X];
    const vf_status status = read_with_sizes(points);
    rows->columns = own;
    return status;
}

/* Leaves 1 as the size of each particle of a wanted type, and 0 for the others. */
static vf_status read_types(const vf_particle_plan *plan, vf_point_source *points)
{
    TRY(read_with_column(points, "types", (const char *[]){"type", "typeid", "species", NULL}));
    double *types = points->share.radii;
    for (int64_t i = 0; i < points->count; i++) {
        bool wanted = false;
        for (int at = 0; at < plan->type_count; at++)
            wanted |= types[i] == plan->types[at];
        types[i] = wanted;
    }
    return VF_OK;
}

static vf_status read_sizes(const vf_particle_plan *plan, vf_point_source *points)
{
    if (plan->by_mass)
        return read_with_column(points, "by-mass", (const char *[]){"mass", "m", "weight", NULL});
    if (!points->file.has_radii && !vf_is_pdb_name(points->path))
        return vf_fail(VF_ERROR_INPUT,
                       "--kernel atoms needs a PDB file or a column named radius or diameter, and "
                       "%s has none",
                       points->path);
    TRY(read_with_sizes(points));
    double *radii = points->share.radii;
    for (int64_t i = 0; i < points->count; i++)
        radii[i] = radii[i] < 0 && plan->without_water ? 0 : fabs(radii[i]);
    return VF_OK;
}

static vf_status read_sizes_of_types(const vf_particle_plan *plan, vf_point_source *points)
{
    TRY(read_types(plan, points));
    bool *wanted = calloc((size_t)points->count + 1, sizeof *wanted);
    if (!wanted)
        return vf_out_of_memory();
    const int64_t count = points->count;
    for (int64_t i = 0; i < count; i++)
        wanted[i] = points->share.radii[i] > 0;
    const vf_status status = read_sizes(plan, points);
    for (int64_t i = 0; status == VF_OK && i < count; i++)
        points->share.radii[i] *= wanted[i];
    free(wanted);
    return status;
}

vf_status vf_read_particles(const vf_particle_plan *plan, vf_point_source *points,
                            vf_particles *particles)
{
    const bool of_atoms = plan->grid.kernel == VF_GRID_ATOMS, sized = of_atoms || plan->by_mass;
    if (plan->type_count > 0)
        TRY((sized ? read_sizes_of_types : read_types)(plan, points));
    else
        TRY(sized ? read_sizes(plan, points) : vf_point_source_read(points, 0, 1, &(vf_points){0}));
    *particles = (vf_particles){.coordinates = points->share.coordinates,
                                .masses = of_atoms ? NULL : points->share.radii,
                                .radii = of_atoms ? points->share.radii : NULL,
                                .type = VF_FLOAT64,
                                .count = points->count};
    return VF_OK;
}
