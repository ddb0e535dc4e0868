/* The field and mask that the user named. */
#include "cli/field.h"

#include "cli/field_view.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A block stays in the cache between its reading and its use. Several threads meet twice for each,
 * so they take more at once. */
enum { BYTES_OF_ONE_THREAD = 512 << 10, BYTES_PER_THREAD = 2 << 20 };

static bool is_an_input(const vf_series *series, const char *path)
{
    struct stat own, input;
    if (stat(path, &own) != 0)
        return false;
    for (int file = 0; file < series->files.count; file++)
        if (stat(series->files.paths[file], &input) == 0 && input.st_dev == own.st_dev &&
            input.st_ino == own.st_ino)
            return true;
    return false;
}

/* A field of phases may code its solid too. It is then its own mask, by its first frame. */
static vf_status open_mask(const cli_arguments *arguments, const char *path, cli_field *field)
{
    const vf_series *series = &field->series;
    const bool own = is_an_input(series, path);
    vf_source_options options;
    TRY(cli_format_options(arguments, CLI_FOR_MASK, &options));
    TRY(cli_parse_value_set(arguments, "fluid-values", &field->fluid_values));
    if (own && !options.raw && !options.text) {
        options.raw = series->options.raw;
        options.text = series->options.text;
    }
    field->has_mask = true;
    const vf_status status = vf_series_open(field->exchange, &path, 1, &options,
                                            &(vf_series_view){.like = series}, &field->mask);
    if (status != VF_OK)
        return vf_fail(status, "the mask %s", vf_error_message());
    if (field->mask.files.frames != 1 && !own)
        return vf_fail(VF_ERROR_INPUT,
                       "the mask %s holds %" PRId64 " frames, but must have the shape of one", path,
                       field->mask.files.frames);
    return VF_OK;
}

vf_status cli_field_open(const cli_arguments *arguments, const vf_exchange *exchange, int dim,
                         cli_field *field)
{
    static const char *const for_masks[] = {"fluid-values", "mask-dataset", "mask-channel",
                                            "mask-raw",     "mask-text",    NULL};
    *field = (cli_field){.exchange = exchange};
    vf_source_options options;
    vf_series_view view;
    TRY(cli_format_options(arguments, CLI_FOR_FIELD, &options));
    TRY(cli_parse_view(arguments, &view));
    TRY(cli_parse_value_set(arguments, "phase", &field->phase));
    TRY(cli_plan_particles(arguments, exchange, &field->particles, &options));
    view.dim = view.dim ? view.dim : dim;
    TRY(vf_series_open(exchange, arguments->operands, arguments->operand_count, &options, &view,
                       &field->series));
    TRY(cli_check_view(arguments, &field->series));
    const char *mask = cli_text(arguments, "mask"), *stray = cli_first_given(arguments, for_masks);
    if (mask)
        return vf_agree(exchange, open_mask(arguments, mask, field));
    return stray ? vf_fail(VF_ERROR_INPUT, "--%s needs --mask", stray) : VF_OK;
}

void cli_field_close(cli_field *field)
{
    vf_series_close(&field->series);
    vf_series_close(&field->mask);
    free(field->values);
    free(field->mask_values);
    free(field->fluid);
    free(field->in_phase);
}

static vf_status prepare_buffers(cli_field *field)
{
    const size_t bytes = (size_t)field->buffer_bytes;
    field->values = malloc(bytes);
    field->in_phase = field->phase.count ? malloc(bytes) : NULL;
    if (!field->values || (field->phase.count && !field->in_phase))
        return vf_out_of_memory();
    TRY(vf_series_seek(&field->series, 0, NULL));
    if (!field->has_mask)
        return VF_OK;
    field->mask_values = malloc(bytes);
    field->fluid = malloc(bytes);
    return field->mask_values && field->fluid ? vf_series_seek(&field->mask, 0, NULL)
                                              : vf_out_of_memory();
}

vf_status cli_field_prepare(cli_field *field, int threads)
{
    vf_series *series = &field->series;
    const int64_t layer_rows = series->dim == 3 ? series->size[1] : 1;
    vf_even_slab(series->size[series->dim - 1], field->exchange->rank, field->exchange->size,
                 &field->first_row, &field->rows);
    field->first_row *= layer_rows;
    field->rows *= layer_rows;

    field->threads = series->options.threads = field->mask.options.threads = threads;
    const int64_t bytes = threads > 1 ? threads * (int64_t)BYTES_PER_THREAD : BYTES_OF_ONE_THREAD;
    field->buffer_bytes = bytes + series->size[0] * sizeof(double);
    return vf_agree(field->exchange, prepare_buffers(field));
}

static vf_status read_values(cli_field *field, vf_series *series, cli_block *block)
{
    TRY(vf_series_read(series, block->first_row, block->rows, field->values));
    block->type = series->source->type;
    block->values = field->values;
    if (series != &field->series || field->phase.count == 0)
        return VF_OK;
    field->phase_nans +=
        cli_flag_values(&field->phase, block->type, field->values, block->rows * block->width,
                        field->threads, field->in_phase);
    block->type = VF_UINT8;
    block->values = field->in_phase;
    return VF_OK;
}

static vf_status read_fluid(cli_field *field, cli_block *block)
{
    TRY(vf_series_read(&field->mask, block->first_row, block->rows, field->mask_values));
    cli_flag_values(&field->fluid_values, field->mask.source->type, field->mask_values,
                    block->rows * block->width, field->threads, field->fluid);
    block->fluid = field->fluid;
    return VF_OK;
}

static int64_t value_bytes(const vf_series *series)
{
    return (int64_t)vf_type_size(series->source->type);
}

/* `series` is NULL if no values are wanted. */
static vf_status scan(cli_field *field, vf_series *series, bool with_mask, cli_block_visitor *visit,
                      void *state)
{
    cli_block block = {.width = field->series.size[0], .threads = field->threads};
    const int64_t row_bytes = block.width * vf_most(series ? value_bytes(series) : 1,
                                                    with_mask ? value_bytes(&field->mask) : 1);
    for (int64_t done = 0; done < field->rows; done += block.rows) {
        block.first_row = field->first_row + done;
        block.rows = vf_least(field->buffer_bytes / row_bytes, field->rows - done);
        if (series)
            TRY(read_values(field, series, &block));
        if (with_mask)
            TRY(read_fluid(field, &block));
        TRY(visit(state, &block));
    }
    return VF_OK;
}

vf_status cli_field_scan(cli_field *field, int parts, cli_block_visitor *visit, void *state)
{
    field->phase_nans = 0;
    return scan(field, parts & CLI_READ_VALUES ? &field->series : NULL,
                field->has_mask && (parts & CLI_READ_FLUID), visit, state);
}

vf_status cli_field_scan_other(cli_field *field, vf_series *other, cli_block_visitor *visit,
                               void *state)
{
    return scan(field, other, false, visit, state);
}

vf_field cli_block_rows(const cli_block *block)
{
    return (vf_field){.data = block->values ? block->values : block->fluid,
                      .type = block->values ? block->type : VF_UINT8,
                      .first_row = block->first_row,
                      .rows = block->rows};
}
