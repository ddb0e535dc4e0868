/* The field and mask that the user named, read a block of rows at a time. */
#ifndef VF_CLI_FIELD_H
#define VF_CLI_FIELD_H

#include "cli/format_options.h"
#include "cli/grid_options.h"
#include "cli/value_set.h"
#include "io/series.h"

/* The options that cli_field_open reads, along with --dim, --periodic, --walls and --phase. */
/* clang-format off */
#define CLI_FIELD_OPTIONS \
    CLI_FORMAT_OPTIONS, \
    {.name = "crop", .value = "X0:X1,Y0:Y1[,Z0:Z1]", \
     .help = "read only these sites, from 0 and without the ends"}, \
    {.name = "voxel", .value = "DX[,DY[,DZ]]", .help = "the spacing of sites (default: the file's)"}, \
    {.name = "mask", .value = "FILE", .help = "an array of a frame's shape that marks fluid sites"}, \
    {.name = "fluid-values", .value = "V,...", \
     .help = "the mask's values that are fluid (default: positive ones)"}, \
    CLI_MASK_FORMAT_OPTIONS
/* clang-format on */

typedef struct {
    const vf_exchange *exchange;
    vf_series series;
    vf_particle_plan particles; /* if the series' options point to it */
    bool has_mask;
    vf_series mask;
    cli_value_set fluid_values;
    cli_value_set phase; /* unless empty, the field is read as 1 at these values and 0 elsewhere */
    int64_t phase_nans;  /* that this hid from the latest scan, on this rank */
    int threads;
    int64_t first_row, rows; /* of this rank's slab */
    int64_t buffer_bytes;
    void *values, *mask_values;
    uint8_t *fluid, *in_phase;
} cli_field;

/** Rows of the current frame. */
typedef struct {
    int64_t first_row, rows, width;
    vf_type type;
    const void *values;   /* NULL if not asked for */
    const uint8_t *fluid; /* 1 or 0 for each site; NULL if not asked for, or with no mask */
    int threads;
} cli_block;

typedef vf_status cli_block_visitor(void *state, const cli_block *block);

enum { CLI_READ_VALUES = 1, CLI_READ_FLUID = 2 };

/** Opens the command's operands. `dim` is used if no option gives one, and may be 0. The field must
 *  not move. Close it even after a failure. Collective. */
vf_status cli_field_open(const cli_arguments *arguments, const vf_exchange *exchange, int dim,
                         cli_field *field);
void cli_field_close(cli_field *field);

/** Sizes the buffers for the threads and moves to the first frame. Collective. */
vf_status cli_field_prepare(cli_field *field, int threads);

/** Visits this rank's slab of the current frame in order. Not collective. */
vf_status cli_field_scan(cli_field *field, int parts, cli_block_visitor *visit, void *state);

/** The same for the values of another series on the field's grid. */
vf_status cli_field_scan_other(cli_field *field, vf_series *other, cli_block_visitor *visit,
                               void *state);

/** The block's values, or else its flags of fluid, as the library takes them. */
vf_field cli_block_rows(const cli_block *block);

static inline int64_t cli_field_sites(const cli_field *field)
{
    return field->series.size[0] * field->series.size[1] * field->series.size[2];
}

#endif
