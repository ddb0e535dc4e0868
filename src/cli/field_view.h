/* The options that say how arrays are taken as the frames of a field. */
#ifndef VF_CLI_FIELD_VIEW_H
#define VF_CLI_FIELD_VIEW_H

#include "cli/options.h"
#include "io/run.h"
#include "io/series.h"

/** Reads --dim, --crop, --voxel and the origin of times. A z in --periodic, --walls or --crop means
 *  3D. The view's `dim` is 0 if no option settles it. */
vf_status cli_parse_view(const cli_arguments *arguments, vf_series_view *view);

/** Refuses the options that do not suit the opened series. */
vf_status cli_check_view(const cli_arguments *arguments, const vf_series *series);

/** Records the grid, and how the field and its mask are read. */
void cli_describe_view(const cli_arguments *arguments, const vf_series *series,
                       vf_run_header *header);

#endif
