/* `export` with an output: the frames of a run as the time steps of a VTKHDF file. */
#ifndef VF_CLI_EXPORT_VTK_H
#define VF_CLI_EXPORT_VTK_H

#include "cli/options.h"

vf_status cli_export_vtk(const cli_arguments *arguments);

#endif
