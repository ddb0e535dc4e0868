/* What `track` and `info` do with points. */
#ifndef VF_CLI_POINTS_H
#define VF_CLI_POINTS_H

#include "cli/feed.h"
#include "cli/point_options.h"

/** The feed of points. If `feed` is set, close it, even after a failure. Collective. */
vf_status cli_points_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                               cli_feed **feed);

/** Prints what the operands hold and how they are read. */
vf_status cli_print_points(const cli_arguments *arguments, const vf_exchange *exchange);

#endif
