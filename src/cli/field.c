/* The field and mask that the user named. */
#include "cli/field.h"

#include "io/try.h"
#include "io/values.h"

#include <inttypes.h>
#include <stdlib.h>

/* A thread's share of a block is still in its cache when it is thresholded. */
enum { BYTES_PER_THREAD = 512 << 10, STRIP = 1024 };

static vf_status parse_dim(const cli_arguments *arguments, int *dim)
{
    int64_t given = 0;
    bool periodic[3] = {0}, walls[3] = {0};
    TRY(cli_integer(arguments, "dim", 2, 3, &given));
    TRY(cli_axes(arguments, "periodic", periodic));
    TRY(cli_axes(arguments, "walls", walls));
    if ((periodic[2] || walls[2]) && given == 2)
        return vf_fail(VF_ERROR_INPUT, "--%s names z, which --dim 2 does not have",
                       periodic[2] ? "periodic" : "walls");
    if (given || periodic[2] || walls[2])
        *dim = given ? (int)given : 3;
    return VF_OK;
}

static vf_status open_mask(const cli_arguments *arguments, cli_field *field)
{
    const char *path = cli_text(arguments, "mask");
    const vf_source_options options = {cli_text(arguments, "mask-dataset"), "--mask-dataset", 1};
    TRY(cli_reals(arguments, "fluid-values", ',', CLI_MAX_FLUID_VALUES, field->fluid_values,
                  &field->fluid_value_count));
    if (!path && (options.array || field->fluid_value_count > 0))
        return vf_fail(VF_ERROR_INPUT, "%s needs --mask",
                       options.array ? options.option : "--fluid-values");
    if (!path)
        return VF_OK;
    int64_t frames = 0;
    vf_status status = vf_source_open(path, &options, &field->mask);
    if (status == VF_OK)
        status = vf_series_count_frames(&field->series, field->mask, &frames);
    if (status != VF_OK)
        return vf_fail(status, "the mask %s", vf_error_message());
    if (frames != 1)
        return vf_fail(VF_ERROR_INPUT,
                       "the mask %s holds %" PRId64 " frames, but must have the shape of one", path,
                       frames);
    for (int i = 0; field->mask->type == VF_FLOAT32 && i < field->fluid_value_count; i++)
        field->fluid_values[i] = (float)field->fluid_values[i]; /* so that 0.1 finds 0.1f */
    return VF_OK;
}

vf_status cli_field_open(const cli_arguments *arguments, const vf_exchange *exchange, int dim,
                         cli_field *field)
{
    const vf_source_options options = {cli_text(arguments, "dataset"), "--dataset", 1};
    *field = (cli_field){.exchange = exchange};
    TRY(parse_dim(arguments, &dim));
    TRY(vf_series_open(exchange, arguments->operands, arguments->operand_count, &options, dim,
                       &field->series));
    return vf_agree(exchange, open_mask(arguments, field));
}

void cli_field_close(cli_field *field)
{
    vf_series_close(&field->series);
    vf_source_close(field->mask);
    free(field->values);
    free(field->mask_values);
    free(field->fluid);
}

vf_status cli_field_prepare(cli_field *field, int threads)
{
    vf_series *series = &field->series;
    const int64_t layer_rows = series->dim == 3 ? series->size[1] : 1;
    vf_even_slab(series->size[series->dim - 1], field->exchange->rank, field->exchange->size,
                 &field->first_row, &field->rows);
    field->first_row *= layer_rows;
    field->rows *= layer_rows;

    field->threads = series->options.threads = threads;
    field->buffer_bytes = threads * (int64_t)BYTES_PER_THREAD + series->size[0] * sizeof(double);
    field->values = malloc((size_t)field->buffer_bytes);
    if (field->mask) {
        field->mask->options.threads = threads;
        field->mask_values = malloc((size_t)field->buffer_bytes);
        field->fluid = malloc((size_t)field->buffer_bytes);
    }
    const bool allocated = field->values && (!field->mask || (field->mask_values && field->fluid));
    double time = 0;
    return vf_agree(field->exchange,
                    allocated ? vf_series_seek(series, 0, &time) : vf_out_of_memory());
}

static void mark_fluid(const cli_field *field, int64_t sites)
{
#pragma omp parallel for num_threads(field->threads)
    for (int64_t first = 0; first < sites; first += STRIP) {
        const int64_t count = vf_least(STRIP, sites - first);
        double values[STRIP];
        vf_widen(field->mask->type, field->mask_values, first, count, values);
        for (int64_t i = 0; i < count; i++) {
            bool fluid = field->fluid_value_count == 0 && values[i] > 0;
            for (int k = 0; k < field->fluid_value_count; k++)
                fluid |= values[i] == field->fluid_values[k];
            field->fluid[first + i] = fluid;
        }
    }
}

vf_status cli_field_scan(cli_field *field, int parts, cli_block_visitor *visit, void *state)
{
    const vf_source *source = field->series.source;
    const bool with_mask = field->mask && (parts & CLI_READ_FLUID);
    const int64_t row_bytes =
        vf_most(vf_source_row_bytes(source), with_mask ? vf_source_row_bytes(field->mask) : 1);
    cli_block block = {.width = field->series.size[0],
                       .type = source->type,
                       .values = parts & CLI_READ_VALUES ? field->values : NULL,
                       .fluid = with_mask ? field->fluid : NULL,
                       .threads = field->threads};
    for (int64_t done = 0; done < field->rows; done += block.rows) {
        block.first_row = field->first_row + done;
        block.rows = vf_least(field->buffer_bytes / row_bytes, field->rows - done);
        if (block.values)
            TRY(vf_series_read(&field->series, block.first_row, block.rows, field->values));
        if (with_mask) {
            TRY(vf_source_read(field->mask, block.first_row, block.rows, field->mask_values));
            mark_fluid(field, block.rows * block.width);
        }
        TRY(visit(state, &block));
    }
    return VF_OK;
}
