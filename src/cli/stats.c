/* The command `stats`: a statistic of a run as CSV. */
#include "stats/stats.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/run_info.h"
#include "cli/stats_options.h"
#include "io/decimal.h"
#include "io/try.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const vf_exchange *exchange;
    const vf_stats_column *columns;
    int count;
} csv;

static vf_status print_header(void *state, const vf_stats_column *columns, int count)
{
    csv *table = state;
    table->columns = columns;
    table->count = count;
    for (int i = 0; i < count; i++) {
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

static vf_status print_row(void *state, const vf_stats_value *values)
{
    const csv *table = state;
    char text[VF_STATS_COLUMNS * VF_DECIMAL_BYTES], *end = text;
    for (int i = 0; i < table->count; i++) {
        end = put_cell(end, table->columns[i].type, values[i]);
        *end++ = i + 1 < table->count ? ',' : '\n';
    }
    if (fwrite_unlocked(text, (size_t)(end - text), 1, stdout) == 1)
        return VF_OK;
    return vf_fail(VF_ERROR_IO, "cannot write to standard output: %s", strerror(errno));
}

static void print_note(void *state, const char *text)
{
    cli_say(((const csv *)state)->exchange, "%s", text);
}

static vf_status print_statistic(const cli_arguments *arguments, const vf_exchange *exchange)
{
    const vf_statistic *statistic = NULL;
    vf_stats_request request = vf_stats_defaults();
    TRY(vf_stats_find(arguments->operand_count > 1 ? arguments->operands[1] : "", &statistic));
    TRY(cli_stats_request(arguments, statistic, &request));
    const vf_stats_sink sink = {&(csv){.exchange = exchange}, print_header, print_row, print_note};
    vf_run run;
    vf_status status = vf_run_open(arguments->operands[0], &run);
    if (status == VF_OK) {
        cli_note_if_unfinished(&run);
        status = vf_stats_compute(&run, statistic, &request, &sink);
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
               "  around        the mean of a column round events, against lag\n\n"
               "  voroflip stats run.h5 gamma --axis y --bins 20 --frames 100:",
    .options = cli_stats_options,
    .min_operands = 1,
    .max_operands = 2,
    .run = print_statistic};
