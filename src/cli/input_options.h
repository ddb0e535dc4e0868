/* The options of `track` that its feeds read: all that say what the input is and what to find. */
#ifndef VF_CLI_INPUT_OPTIONS_H
#define VF_CLI_INPUT_OPTIONS_H

#include "cli/field_droplets.h"
#include "cli/field_labels.h"
#include "cli/field_shear.h"
#include "cli/point_options.h"
#include "cli/sample_requests.h"
#include "cli/timing.h"

/* clang-format off */
/* How the input is read, which `info` takes too. */
#define CLI_READING_OPTIONS \
    {"dim", "2|3", "whether three axes are 2D frames or a volume; 2 drops the z of points", \
     .heading = "Input"}, \
    {"periodic", "AXES", .help = "the periodic axes: none, x, xy, xyz and so on"}, \
    {"walls", "AXES", .help = "axes that end at real walls; droplets at other ends are cut"}, \
    CLI_FIELD_OPTIONS, \
    CLI_POINT_OPTIONS, \
    CLI_GRID_OPTIONS

#define CLI_METHOD_OPTIONS \
    {"neighbours", "delaunay|digital|laguerre|contact", "the rule for links (default delaunay)", \
     .heading = "Method"}, \
    {"gap", "G", .help = "the thickest film that contact links across, in sites along x"}, \
    {"match", "flow|nearest", \
     .help = "match droplets by their neighbours' moves (default), or to the nearest"}, \
    {"max-move", "D", .help = "never match droplets that are farther apart"}

/* It ends in the section "Frames", which the command may add to. */
#define CLI_INPUT_OPTIONS \
    CLI_DROPLET_OPTIONS, \
    CLI_READING_OPTIONS, \
    CLI_SHEAR_OPTIONS, \
    CLI_METHOD_OPTIONS, \
    CLI_OPTION_SAMPLE, \
    CLI_OPTION_SAVE_LABELS, \
    CLI_TIMING_OPTIONS

#define CLI_INPUT_DETAILS \
    "Fields are HDF5, NPY, NPZ, TIFF, PNG, VTK images (.vtk, .vti, .pvti, .pvd), Ludwig's output,\n" \
    "text or raw binary. An array's last axis is x, and an extra leading axis is time. Points are\n" \
    "text tables, arrays of shape ([T,] N, 2 or 3), LAMMPS dumps, or XYZ or PDB files. Several\n" \
    "inputs are frames, in natural order (2 before 10).\n"
/* clang-format on */

#endif
