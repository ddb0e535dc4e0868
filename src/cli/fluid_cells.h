/* The share of fluid in each cell of a coarse grid over the box, from which maps take their areas.
 */
#ifndef VF_CLI_FLUID_CELLS_H
#define VF_CLI_FLUID_CELLS_H

#include "io/recut.h"

enum { CLI_MOST_FLUID_CELLS = 480 }; /* along an axis */

typedef struct {
    vf_recut cuts[3]; /* from sites to cells */
    /* Where each cell begins along x, and the last ends. */
    struct {
        int64_t site, into;
    } edges[CLI_MOST_FLUID_CELLS + 1];
    int64_t count, *sums; /* whole numbers, which do not depend on how the ranks share the rows */
    double *shares;
} cli_fluid_cells;

/** Close the cells even after a failure. */
vf_status cli_fluid_cells_start(cli_fluid_cells *cells, const vf_tracker_config *config);
void cli_fluid_cells_add(cli_fluid_cells *cells, int64_t row, const uint8_t *fluid);

/** Sets `shares`. Collective. */
vf_status cli_fluid_cells_finish(cli_fluid_cells *cells, const vf_exchange *exchange);
void cli_fluid_cells_close(cli_fluid_cells *cells);

#endif
