/* The command `stats`: a statistic of a run as CSV. */
#include "stats/stats.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/rows.h"
#include "cli/run_info.h"
#include "cli/stats_options.h"
#include "io/decimal.h"
#include "io/try.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELD_VALUES = 1 << 18 };

/* Rows are held back until there are enough to share among threads. */
typedef struct {
    const vf_exchange *exchange;
    vf_stats_type types[VF_STATS_COLUMNS];
    int64_t count, rows;
    vf_stats_value *values;
} csv;

static vf_status print_header(void *state, const vf_stats_column *columns, int count)
{
    csv *table = state;
    table->count = count;
    for (int i = 0; i < count; i++) {
        table->types[i] = columns[i].type;
        printf(*columns[i].unit ? "%s [%s]" : "%s", columns[i].name, columns[i].unit);
        putchar(i + 1 < count ? ',' : '\n');
    }
    return VF_OK;
}

static char *put_cell(char *text, vf_stats_type type, vf_stats_value value)
{
    if (type == VF_STATS_WHOLE)
        return vf_put_integer(text, value.whole);
    if (type == VF_STATS_WORD)
        return stpcpy(text, value.word);
    return isnan(value.real) ? stpcpy(text, "nan")
                             : vf_put_real(text, value.real + 0.0); /* no -0 */
}

static char *put_row(char *text, const void *state, int64_t row)
{
    const csv *table = state;
    for (int i = 0; i < table->count; i++) {
        text = put_cell(text, table->types[i], table->values[row * table->count + i]);
        *text++ = i + 1 < table->count ? ',' : '\n';
    }
    return text;
}

static vf_status print_held(csv *table)
{
    const int64_t rows = table->rows;
    table->rows = 0;
    return rows > 0 ? cli_print_rows(put_row, table, rows, table->count * VF_DECIMAL_BYTES) : VF_OK;
}

static vf_status hold_row(void *state, const vf_stats_value *values)
{
    csv *table = state;
    memcpy(table->values + table->rows++ * table->count, values, table->count * sizeof *values);
    return (table->rows + 1) * table->count > HELD_VALUES ? print_held(table) : VF_OK;
}

static void print_note(void *state, const char *text)
{
    cli_say(((const csv *)state)->exchange, "%s", text);
}

/* The rows that came before a failure are printed too. */
static vf_status print_table(const vf_run *run, const vf_statistic *statistic,
                             const vf_stats_request *request, const vf_exchange *exchange)
{
    csv table = {.exchange = exchange, .values = malloc(HELD_VALUES * sizeof *table.values)};
    if (!table.values)
        return vf_out_of_memory();
    const vf_stats_sink sink = {&table, print_header, hold_row, print_note};
    const vf_status computed = vf_stats_compute(run, statistic, request, &sink);
    const vf_status printed = print_held(&table);
    free(table.values);
    return printed != VF_OK ? printed : computed;
}

static vf_status print_statistic(const cli_arguments *arguments, const vf_exchange *exchange)
{
    const vf_statistic *statistic = NULL;
    vf_stats_request request = vf_stats_defaults();
    TRY(vf_stats_find(arguments->operand_count > 1 ? arguments->operands[1] : "", &statistic));
    TRY(cli_stats_request(arguments, statistic, &request));
    vf_run run;
    vf_status status = vf_run_open(arguments->operands[0], &run);
    if (status == VF_OK) {
        cli_note_if_unfinished(&run);
        status = print_table(&run, statistic, &request, exchange);
    }
    vf_run_close(&run);
    return status;
}

const cli_command cli_stats_command = {
    .name = "stats",
    .usage = "RUN.h5 WHAT [OPTION]...",
    .summary = "Print a statistic of a run as CSV: event rates, profiles, displacements",
    .details = "WHAT is one of these. Headers carry the units, and cut droplets are left out.\n"
               "  rate          lost links against time\n"
               "  gamma         their rate per area along an axis, bulk and boundary apart\n"
               "  map           their rate per area on a grid\n"
               "  velocity      the mean velocity along an axis\n"
               "  slip          the velocity and shear rate at each wall\n"
               "  displacement  each droplet's move, its non-affine part and D2min\n"
               "  msd           the mean squared displacement against lag\n"
               "  size          the distribution of sizes, or of any column\n"
               "  neighbours    the distribution of neighbour counts\n"
               "  texture       the texture tensor of each frame\n"
               "  orientation   the directions of lost and gained links\n"
               "  avalanches    groups of events that are close in space and time\n"
               "  lifetimes     how long each gained link lasts\n"
               "  swaps         events joined with those that undo or complete them\n"
               "  around        the mean of a column, or the moves, round events, against lag\n\n"
               "  voroflip stats run.h5 gamma --axis y --bins 20 --frames 100:",
    .options = cli_stats_options,
    .min_operands = 1,
    .max_operands = 2,
    .run = print_statistic};
