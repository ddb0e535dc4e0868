/* The statistics of a report, as `stats` gives them, each with the words of that command. */
#include "report/job.h"
#include "stats/stats.h"

#include <inttypes.h>
#include <math.h>

enum { COMMAND_BYTES = 256, EVENTS_PER_CELL = 2, FEWEST_CELLS = 64, MOST_CELLS = 4096 };

typedef struct {
    vfr_job *job;
    cJSON *columns, *units, *rows, *notes;
    const vf_stats_column *kinds;
    int count;
} json_table;

static vf_status take_columns(void *state, const vf_stats_column *columns, int count)
{
    json_table *table = state;
    table->kinds = columns;
    table->count = count;
    for (int i = 0; i < count; i++) {
        vfr_add_text(table->job, table->columns, NULL, columns[i].name);
        vfr_add_text(table->job, table->units, NULL, columns[i].unit);
    }
    return VF_OK;
}

/* These statistics have no words in their rows. */
static vf_status take_row(void *state, const vf_stats_value *values)
{
    const json_table *table = state;
    double row[VF_STATS_COLUMNS];
    for (int i = 0; i < table->count; i++)
        row[i] = table->kinds[i].type == VF_STATS_WHOLE ? (double)values[i].whole : values[i].real;
    vfr_add_numbers(table->job, table->rows, NULL, row, table->count);
    return VF_OK;
}

static void take_note(void *state, const char *text)
{
    const json_table *table = state;
    vfr_add_text(table->job, table->notes, NULL, text);
}

/* A statistic that does not suit the run leaves its reason on the page. */
static vf_status add_statistic(vfr_job *job, const char *name, const vf_stats_request *request,
                               const char *options)
{
    const vf_statistic *statistic = NULL;
    char command[COMMAND_BYTES];
    TRY(job->request->check_for_stop());
    TRY(vf_stats_find(name, &statistic));
    cJSON *to = vfr_add(job, job->data, name, cJSON_CreateObject());
    (void)snprintf(command, sizeof command, "%s%s --frames %" PRId64 ":%" PRId64, name, options,
                   request->first_frame, request->end_frame);
    vfr_add_text(job, to, "command", command);
    json_table table = {.job = job,
                        .columns = vfr_add(job, to, "columns", cJSON_CreateArray()),
                        .units = vfr_add(job, to, "units", cJSON_CreateArray()),
                        .rows = vfr_add(job, to, "rows", cJSON_CreateArray()),
                        .notes = vfr_add(job, to, "notes", cJSON_CreateArray())};
    const vf_stats_sink sink = {&table, take_columns, take_row, take_note};
    const vf_status status = vf_stats_compute(job->request->run, statistic, request, &sink);
    if (status != VF_ERROR_INPUT)
        return status;
    vfr_add_text(job, to, "failure", vf_error_message());
    return VF_OK;
}

static vf_stats_request of_frames(int64_t first, int64_t end)
{
    vf_stats_request request = vf_stats_defaults();
    request.first_frame = first;
    request.end_frame = end;
    return request;
}

static int64_t within(double value, double least, double most)
{
    return (int64_t)rint(fmin(fmax(value, least), most));
}

/* Fewer bins for fewer events, or the picture is all noise. Cells are about square. */
vf_status vfr_add_statistics(vfr_job *job)
{
    char options[COMMAND_BYTES / 2];
    vf_stats_request gamma = of_frames(job->request->first, job->request->end), map = gamma;
    gamma.bins[0] = within(sqrt((double)job->lost), 8, 48);
    (void)snprintf(options, sizeof options, " --bins %" PRId64, gamma.bins[0]);
    TRY(add_statistic(job, "gamma", &gamma, options));

    const double cells =
        (double)within((double)job->events / EVENTS_PER_CELL, FEWEST_CELLS, MOST_CELLS);
    map.count = VF_COUNT_EVENTS;
    map.bins[0] = within(sqrt(cells / job->aspect), 2, 128);
    map.bins[1] = within(sqrt(cells * job->aspect), 2, 128);
    map.bins[2] = job->info.dim == 3;
    (void)snprintf(options, sizeof options, " --count events --bins %" PRId64 ",%" PRId64 "%s",
                   map.bins[0], map.bins[1], map.bins[2] ? ",1" : "");
    TRY(add_statistic(job, "map", &map, options));

    const vf_stats_request fullest = of_frames(job->fullest_frame, job->fullest_frame + 1);
    return add_statistic(job, job->info.points ? "neighbours" : "size", &fullest, "");
}
