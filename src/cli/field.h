/* The field and mask that the user named, read a block of rows at a time. */
#ifndef VF_CLI_FIELD_H
#define VF_CLI_FIELD_H

#include "cli/options.h"
#include "io/series.h"

enum { CLI_MAX_FLUID_VALUES = 64 };

/* The options that cli_field_open reads, along with --dim, --periodic and --walls. */
/* clang-format off */
#define CLI_FIELD_OPTIONS \
    {.name = "dataset", .value = "NAME", .help = "the array to read, if a file holds several"}, \
    {.name = "mask", .value = "FILE", .help = "an array of a frame's shape that marks fluid sites"}, \
    {.name = "mask-dataset", .value = "NAME", .help = "the array to read from the mask's file"}, \
    {.name = "fluid-values", .value = "V,...", \
     .help = "the mask's values that are fluid (default: positive ones)"}
/* clang-format on */

typedef struct {
    const vf_exchange *exchange;
    vf_series series;
    vf_source *mask; /* or NULL */
    double fluid_values[CLI_MAX_FLUID_VALUES];
    int fluid_value_count;
    int threads;
    int64_t first_row, rows; /* of this rank's slab */
    int64_t buffer_bytes;
    void *values, *mask_values;
    uint8_t *fluid;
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

/** Opens the command's operands. `dim` is used if no option gives one, and may be 0. Close the
 *  field even after a failure. Collective. */
vf_status cli_field_open(const cli_arguments *arguments, const vf_exchange *exchange, int dim,
                         cli_field *field);
void cli_field_close(cli_field *field);

/** Sizes the buffers for the threads and moves to the first frame. Collective. */
vf_status cli_field_prepare(cli_field *field, int threads);

/** Visits this rank's slab of the current frame in order. Not collective. */
vf_status cli_field_scan(cli_field *field, int parts, cli_block_visitor *visit, void *state);

static inline int64_t cli_field_sites(const cli_field *field)
{
    return field->series.size[0] * field->series.size[1] * field->series.size[2];
}

#endif
