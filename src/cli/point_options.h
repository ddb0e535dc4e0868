/* The options that say how points are read, for every command that reads them. */
#ifndef VF_CLI_POINT_OPTIONS_H
#define VF_CLI_POINT_OPTIONS_H

#include "cli/options.h"
#include "io/points/source.h"

/* clang-format off */
#define CLI_OPTION_COLUMNS \
    {.name = "columns", .value = "NAME,...", \
     .help = "what a table's columns hold, in order, as in id,frame,x,y,other"}

#define CLI_POINT_OPTIONS \
    {.name = "as", .value = "field|points", \
     .help = "what an array with a last axis of 2 or 3 is (default: points if it holds floats)"}, \
    {.name = "box", .value = "X0:X1,Y0:Y1[,Z0:Z1]", \
     .help = "the box of points (default: the file's, or open space)"}, \
    CLI_OPTION_COLUMNS
/* clang-format on */

/** Whether the operands are points or a field. Refuses options that are for the other kind.
 *  Collective. */
vf_status cli_input_is_points(const cli_arguments *arguments, const vf_exchange *exchange,
                              bool *points);

/** Reads the options that cli_open_points goes by, but for the rule of links. */
vf_status cli_parse_point_options(const cli_arguments *arguments, vf_point_options *options);

/** Opens the operands as whichever of --dim, --dataset, --columns, --box, --periodic and --walls
 *  were given say. Close the source even after a failure. Collective. */
vf_status cli_open_points(const cli_arguments *arguments, const vf_exchange *exchange,
                          bool without_box, vf_point_source *source);

#endif
