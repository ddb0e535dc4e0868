/* Settles what a droplet of a field is, from the options and the first frame. */
#ifndef VF_CLI_FIELD_DROPLETS_H
#define VF_CLI_FIELD_DROPLETS_H

#include "cli/field.h"
#include "io/run.h"

/* clang-format off */
#define CLI_DROPLET_OPTIONS \
    {"threshold", "T|auto", "a droplet site has value > T (default: Otsu's, on the first frame)", \
     .heading = "What is a droplet"}, \
    {"below", .help = "a droplet site has value < T"}, \
    {"phase", "V,...", .help = "a droplet site has the value V"}, \
    {"labels", .help = "the field is segmented: each positive value is a droplet"}, \
    {"separate", "R", .help = "part droplets at necks of a radius up to R sites"}, \
    {"connectivity", "full|face", .help = "whether diagonal sites join (default full: they do)"}, \
    {"min-size", "N", .help = "drop droplets of fewer sites (default 1)"}, \
    {"max-size", "N", .help = "drop droplets of more sites"}
/* clang-format on */

/** Reads these options, --periodic and --walls into `config`. */
vf_status cli_parse_droplets(const cli_arguments *arguments, vf_tracker_config *config);

/** Finds the threshold if it is automatic, and asks for --periodic if that seems to be missing.
 *  The first frame must be the current one. Collective. */
vf_status cli_examine_first_frame(const cli_arguments *arguments, cli_field *field,
                                  vf_tracker_config *config);

void cli_describe_droplets(const cli_arguments *arguments, const vf_tracker_config *config,
                           vf_run_header *header);

/** Warns if the first frame's droplets suggest a wrong option. Collective. */
vf_status cli_review_droplets(const cli_field *field, const vf_tracker_config *config,
                              int64_t fluid_sites, const vf_frame *frame, const vf_table *droplets);

#endif
