/* The options that say how droplets are linked and matched, for fields and points alike. */
#ifndef VF_CLI_METHOD_H
#define VF_CLI_METHOD_H

#include "cli/options.h"
#include "io/run.h"

/** Sets the rule, gap, matching and longest move of a config that has all else. Refuses a rule
 *  that cannot apply, and lists those that can. */
vf_status cli_parse_method(const cli_arguments *arguments, bool points, vf_tracker_config *config);

void cli_describe_method(const vf_tracker_config *config, vf_run_header *header);

#endif
