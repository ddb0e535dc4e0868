/* What a field's mask leaves of it. */
#include "cli/field_fluid.h"

#include "cli/messages.h"
#include "io/ranks.h"
#include "io/try.h"

#include <stdlib.h>
#include <zlib.h>

typedef struct {
    cli_fluid *fluid;
    int64_t height;
} fluid_count;

static vf_status count_block(void *state, const cli_block *block)
{
    const fluid_count *count = state;
    cli_fluid *fluid = count->fluid;
    for (int64_t i = 0; i < block->rows; i++) {
        const uint8_t *restrict flags = block->fluid + i * block->width;
        const int64_t row = block->first_row + i, width = block->width;
        int64_t *restrict along_x = fluid->layers[0], in_row = 0;
        for (int64_t x = 0; x < width; x++) {
            along_x[x] += flags[x];
            in_row += flags[x];
        }
        fluid->layers[1][row % count->height] += in_row;
        fluid->layers[2][row / count->height] += in_row;
        fluid->sites += in_row;
        cli_fluid_cells_add(&fluid->cells, row, flags);
        /* A sum over the rows does not depend on how the ranks share them. */
        fluid->digest += (int64_t)crc32((uint32_t)row, flags, (uInt)width);
    }
    return VF_OK;
}

static vf_status count_slab(cli_field *field, const vf_tracker_config *config, cli_fluid *fluid)
{
    const int64_t *size = field->series.size;
    for (int axis = 0; axis < 3; axis++) {
        fluid->layers[axis] = calloc((size_t)size[axis], sizeof(int64_t));
        if (!fluid->layers[axis])
            return vf_out_of_memory();
    }
    TRY(cli_fluid_cells_start(&fluid->cells, config));
    return cli_field_scan(field, CLI_READ_FLUID, count_block, &(fluid_count){fluid, size[1]});
}

vf_status cli_measure_fluid(cli_field *field, const vf_tracker_config *config, cli_fluid *fluid)
{
    const vf_exchange *exchange = field->exchange;
    *fluid = (cli_fluid){.sites = field->has_mask ? 0 : cli_field_sites(field)};
    if (!field->has_mask)
        return VF_OK;
    TRY(vf_agree(exchange, count_slab(field, config, fluid)));
    for (int axis = 0; axis < 3; axis++)
        TRY(vf_sum_over_ranks(exchange, fluid->layers[axis], (int)field->series.size[axis], NULL));
    TRY(cli_fluid_cells_finish(&fluid->cells, exchange));
    TRY(vf_sum_over_ranks(exchange, &fluid->sites, 1, NULL));
    TRY(vf_sum_over_ranks(exchange, &fluid->digest, 1, NULL));
    fluid->digest %= INT64_C(1) << 52;
    if (fluid->sites == 0)
        return vf_fail(VF_ERROR_INPUT,
                       "the mask %s leaves no fluid; name its fluid with --fluid-values",
                       field->mask.files.paths[0]);
    cli_say(exchange, "fluid fraction %.6g", (double)fluid->sites / (double)cli_field_sites(field));
    return VF_OK;
}

void cli_fluid_close(cli_fluid *fluid)
{
    for (int axis = 0; axis < 3; axis++)
        free(fluid->layers[axis]);
    cli_fluid_cells_close(&fluid->cells);
}

void cli_describe_fluid(const cli_fluid *fluid, const vf_series *series, vf_run_header *header)
{
    for (int axis = 0; axis < series->dim; axis++) {
        header->fluid_layers[axis] = fluid->layers[axis];
        header->layers[axis] = series->size[axis];
        header->fluid_cells[axis] = fluid->cells.cuts[axis].to;
    }
    header->fluid_shares = fluid->cells.shares;
    vf_run_set_whole(header, "fluid_sites", fluid->sites);
    vf_run_set_whole(header, "mask_digest", fluid->digest);
}
