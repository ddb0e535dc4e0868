/* Shares the fluid sites out among the cells that they overlap. */
#include "cli/fluid_cells.h"

#include "io/ranks.h"
#include "io/try.h"

#include <stdlib.h>

/* Multiples of a map's usual 32 bins, and about 2^18 cells in all. */
static const int64_t most_cells[] = {[2] = CLI_MOST_FLUID_CELLS, [3] = 64};

vf_status cli_fluid_cells_start(cli_fluid_cells *cells, const vf_tracker_config *config)
{
    cells->count = 1;
    for (int k = 0; k < 3; k++) {
        const bool periodic = k < config->dim && config->periodic[k];
        const int64_t sites = k < config->dim ? config->size[k] : 1;
        /* A periodic box begins in the middle of a site, so half sites are all fluid or solid. */
        cells->cuts[k] =
            (vf_recut){sites, vf_least(sites << periodic, most_cells[config->dim]), periodic};
        cells->count *= cells->cuts[k].to;
    }
    const vf_recut *x = &cells->cuts[0];
    for (int64_t cell = 0; cell <= x->to; cell++) {
        const int64_t place = 2 * x->from * cell + x->shifted * x->to;
        cells->edges[cell].site = place / (2 * x->to);
        cells->edges[cell].into = place % (2 * x->to);
    }
    cells->sums = calloc((size_t)vf_most(cells->count, 1), sizeof *cells->sums);
    cells->shares = calloc((size_t)vf_most(cells->count, 1), sizeof *cells->shares);
    return cells->sums && cells->shares ? VF_OK : vf_out_of_memory();
}

static void sum_along_row(const cli_fluid_cells *cells, const uint8_t *fluid, int64_t *sums)
{
    const vf_recut *x = &cells->cuts[0];
    int64_t before = cells->edges[0].into * fluid[0];
    for (int64_t cell = 0; cell < x->to; cell++) {
        const int64_t end = cells->edges[cell + 1].site;
        const int64_t beyond = cells->edges[cell + 1].into * fluid[end < x->from ? end : 0];
        int64_t whole = 0;
        for (int64_t site = cells->edges[cell].site; site < end; site++)
            whole += fluid[site];
        sums[cell] = 2 * x->to * whole - before + beyond;
        before = beyond;
    }
}

void cli_fluid_cells_add(cli_fluid_cells *cells, int64_t row, const uint8_t *fluid)
{
    const vf_recut *y = &cells->cuts[1], *z = &cells->cuts[2];
    const int64_t width = cells->cuts[0].to, at_y = row % y->from, at_z = row / y->from;
    int64_t along[CLI_MOST_FLUID_CELLS];
    sum_along_row(cells, fluid, along);
    for (int64_t k = vf_recut_first(z, at_z); vf_recut_overlap(z, at_z, k) > 0; k++)
        for (int64_t j = vf_recut_first(y, at_y); vf_recut_overlap(y, at_y, j) > 0; j++) {
            const int64_t weight = vf_recut_overlap(z, at_z, k) * vf_recut_overlap(y, at_y, j);
            int64_t *sums =
                cells->sums + ((k + z->to) % z->to * y->to + (j + y->to) % y->to) * width;
            for (int64_t i = 0; i < width; i++)
                sums[i] += weight * along[i];
        }
}

vf_status cli_fluid_cells_finish(cli_fluid_cells *cells, const vf_exchange *exchange)
{
    const int64_t full = 8 * cells->cuts[0].from * cells->cuts[1].from * cells->cuts[2].from;
    TRY(vf_sum_over_ranks(exchange, cells->sums, (int)cells->count, NULL));
    for (int64_t cell = 0; cell < cells->count; cell++)
        cells->shares[cell] = (double)cells->sums[cell] / (double)full;
    return VF_OK;
}

void cli_fluid_cells_close(cli_fluid_cells *cells)
{
    free(cells->sums);
    free(cells->shares);
}
