/* The command `export`: one table of a run as CSV, or its frames as VTKHDF. */
#include "cli/commands.h"
#include "cli/export_vtk.h"
#include "cli/rows.h"
#include "cli/run_info.h"
#include "cli/run_output.h"
#include "io/decimal.h"
#include "io/source.h"
#include "io/try.h"
#include "io/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 1 << 17 };

typedef struct {
    vf_run run;
    int table;
    char code_names[VF_RUN_COLUMNS][VF_RUN_CODES][VF_RUN_NAME_BYTES];
    int64_t values[VF_RUN_COLUMNS][BLOCK_ROWS]; /* each column in its own type */
} export_job;

static char *put_cell(char *text, const export_job *job, int column, int64_t row)
{
    const vf_type type = job->run.tables[job->table].columns[column].type;
    const void *values = job->values[column];
    if (type == VF_INT64) /* ids need all of their bits */
        return vf_put_integer(text, job->values[column][row]);
    if (type == VF_INT32)
        return vf_put_integer(text, ((const int32_t *)values)[row]);
    if (type == VF_INT16)
        return vf_put_integer(text, ((const int16_t *)values)[row]);
    if (type == VF_FLOAT64)
        return vf_put_real(text, ((const double *)values)[row]);
    if (type == VF_UINT8) {
        const char *name = job->code_names[column][((const uint8_t *)values)[row]];
        if (*name)
            return stpcpy(text, name);
    }
    double value = 0;
    vf_widen(type, values, row, 1, &value);
    return vf_put_real(text, value);
}

static char *put_row(char *text, const void *state, int64_t row)
{
    const export_job *job = state;
    const int columns = job->run.tables[job->table].column_count;
    for (int column = 0; column < columns; column++) {
        text = put_cell(text, job, column, row);
        *text++ = column + 1 < columns ? ',' : '\n';
    }
    return text;
}

static vf_status choose_rows(const export_job *job, int64_t frame, int64_t *first, int64_t *end)
{
    const vf_run *run = &job->run;
    *first = 0;
    *end = run->tables[job->table].rows;
    if (frame < 0)
        return VF_OK;
    TRY(vf_run_find_frame(run, 0, frame, first));
    TRY(vf_run_find_frame(run, 0, frame + 1, end));
    if (*first == *end)
        return vf_fail(VF_ERROR_INPUT,
                       "%s has no frame %" PRId64 "; it holds %" PRId64 ", counted from 0",
                       run->path, frame, run->tables[0].rows);
    TRY(vf_run_find_frame(run, job->table, frame, first));
    return vf_run_find_frame(run, job->table, frame + 1, end);
}

static vf_status print_table(export_job *job, const cli_arguments *arguments)
{
    int64_t frame = -1, first = 0, end = 0;
    TRY(cli_integer(arguments, "frame", 0, INT32_MAX, &frame));
    while (strcmp(arguments->operands[1], vf_run_table_name(job->table)) != 0)
        if (++job->table == VF_RUN_TABLES)
            return vf_fail(VF_ERROR_INPUT,
                           "there is no table '%s'; a run has frames, droplets, links, changes, "
                           "events and lineage",
                           arguments->operands[1]);
    TRY(vf_run_open(arguments->operands[0], &job->run));
    cli_note_if_unfinished(&job->run);
    TRY(choose_rows(job, frame, &first, &end));

    const vf_run_table *table = &job->run.tables[job->table];
    for (int column = 0; column < table->column_count; column++)
        TRY(vf_run_code_names(&job->run, job->table, column, job->code_names[column]));
    for (int column = 0; column < table->column_count; column++)
        printf("%s%c", table->columns[column].name, column + 1 < table->column_count ? ',' : '\n');
    for (int64_t rows = 0; first < end; first += rows) {
        rows = vf_least(vf_least(BLOCK_ROWS, end - first),
                        vf_run_stretch(&job->run, job->table, first));
        for (int column = 0; column < table->column_count; column++)
            TRY(vf_run_read(&job->run, job->table, column, first, rows, job->values[column]));
        TRY(cli_print_rows(put_row, job, rows, (int64_t)table->column_count * VF_DECIMAL_BYTES));
    }
    return VF_OK;
}

static vf_status export_run(const cli_arguments *arguments, const vf_exchange *exchange)
{
    (void)exchange;
    if (cli_given(arguments, "output"))
        return cli_export_vtk(arguments);
    const char *stray = cli_first_given(arguments, CLI_NAMES("frames", "every", "overwrite"));
    if (stray)
        return vf_fail(VF_ERROR_INPUT, "--%s needs -o FILE.vtkhdf", stray);
    if (arguments->operand_count < 2)
        return vf_fail(VF_ERROR_INPUT, "usage: voroflip export %s", arguments->command->usage);
    export_job *job = calloc(1, sizeof *job);
    if (!job)
        return vf_out_of_memory();
    const vf_status status = print_table(job, arguments);
    vf_run_close(&job->run);
    free(job);
    return status;
}

static const cli_option options[] = {
    {"frame", "K", .help = "only frame K, counted from 0"},
    {"output", "FILE.vtkhdf", "write time steps for ParaView", .letter = 'o', .heading = "VTKHDF"},
    CLI_OPTION_FRAMES,
    {"every", "N", .help = "only every Nth frame"},
    CLI_OPTION_OVERWRITE,
    {0}};

const cli_command cli_export_command = {
    .name = "export",
    .usage = "RUN.h5 TABLE [--frame K], or RUN.h5 [BLOCK,...] -o FILE.vtkhdf",
    .summary = "Print a table of a run as CSV, or write its frames for ParaView",
    .details = "TABLE is frames, droplets, links, changes, events or lineage.\n"
               "Numbers read back exactly.\n\n"
               "BLOCK is droplets, links, changes, events, cells or box (default: all these),\n"
               "or polyhedra: solid 3D cells, which need VTK 9.6 or later.",
    .options = options,
    .min_operands = 1,
    .max_operands = 2,
    .run = export_run};
