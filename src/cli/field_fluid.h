/* What a field's mask leaves of it. */
#ifndef VF_CLI_FIELD_FLUID_H
#define VF_CLI_FIELD_FLUID_H

#include "cli/field.h"
#include "cli/fluid_cells.h"
#include "io/run.h"

typedef struct {
    int64_t sites;
    int64_t digest;     /* tells masks apart; exact as a double, and 0 with no mask */
    int64_t *layers[3]; /* the fluid sites in each layer along an axis; NULL with no mask */
    cli_fluid_cells cells;
} cli_fluid;

/** Prints the fluid fraction, and refuses a mask without fluid. Close `fluid` even after a failure.
 *  Collective. */
vf_status cli_measure_fluid(cli_field *field, const vf_tracker_config *config, cli_fluid *fluid);
void cli_fluid_close(cli_fluid *fluid);

void cli_describe_fluid(const cli_fluid *fluid, const vf_series *series, vf_run_header *header);

#endif
