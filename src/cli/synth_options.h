/* The options by which synth and bench describe a foam or a cloud of points. */
#ifndef VF_CLI_SYNTH_OPTIONS_H
#define VF_CLI_SYNTH_OPTIONS_H

#include "cli/options.h"
#include "voroflip_synth.h"

/* clang-format off */
#define CLI_SYNTH_OPTIONS \
    {.name = "size", .value = "NXxNY[xNZ]", .help = "sites of a foam along each axis"}, \
    {.name = "spacing", .value = "S", .help = "one droplet in SxS[xS] sites; at least 6 (default 32)"}, \
    {.name = "points", .value = "N", .help = "number of points"}, \
    {.name = "distribution", .value = "uniform|gaussian|shell|grid|clusters", \
     .help = "of the points (default uniform)"}, \
    {.name = "seed", .value = "S", .help = "changes the input (default 0)"}
/* clang-format on */

/* Points if cloud.count > 0, and otherwise a foam. */
typedef struct {
    vf_foam_config foam;
    vf_cloud cloud;
} cli_synth_input;

/** Changes the defaults in `input` by the options, and refuses those of the other kind of input. */
vf_status cli_read_synth_input(const cli_arguments *arguments, cli_synth_input *input);

/** This rank's even share: rows of a foam, in whole planes, or points. */
void cli_synth_share(const cli_synth_input *input, const vf_exchange *exchange, int64_t *first,
                     int64_t *count);

#endif
