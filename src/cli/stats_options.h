/* The options of `stats`. */
#ifndef VF_CLI_STATS_OPTIONS_H
#define VF_CLI_STATS_OPTIONS_H

#include "cli/options.h"
#include "stats/stats.h"

extern const cli_option cli_stats_options[];

/** Reads the range of --frames, unless `text` is NULL. */
vf_status cli_parse_frames(const char *text, vf_stats_request *request);

/** Sets what was given, and refuses an option that the statistic would ignore. */
vf_status cli_stats_request(const cli_arguments *arguments, const vf_statistic *statistic,
                            vf_stats_request *request);

#endif
