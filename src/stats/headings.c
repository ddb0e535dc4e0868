/* Spells out the names and units of a statistic's columns. */
#include "stats/job.h"

#include <stdio.h>
#include <string.h>

static void append(char *text, size_t capacity, const char *piece)
{
    const size_t length = strlen(text);
    (void)snprintf(text + length, capacity - length, "%s", piece);
}

static const char *name_piece(const vf_stats_job *job, const char *letter, int axis)
{
    static const char *const axes[] = {"x", "y", "z"};
    switch (*letter) {
    case '*':
        return axes[axis];
    case '#':
        return axes[job->request.axis];
    case 'A':
        return job->dim == 2 ? "area" : "volume";
    default:
        return letter;
    }
}

static const char *unit_piece(const vf_stats_job *job, const char *letter)
{
    switch (*letter) {
    case 'L':
    case 'A':
        return job->length_unit;
    case 'T':
        return job->time_unit;
    case 'C':
        return job->request.count == VF_COUNT_EVENTS ? "events" : "links";
    default:
        return letter;
    }
}

static void add_column(vf_stats_job *job, const vfs_heading *heading, int axis)
{
    vf_stats_column *column = &job->columns[job->column_count++];
    column->type = heading->type;
    for (const char *at = heading->name; *at; at++)
        append(column->name, sizeof column->name, name_piece(job, (char[]){*at, 0}, axis));
    for (const char *at = heading->unit; *at; at++) {
        append(column->unit, sizeof column->unit, unit_piece(job, (char[]){*at, 0}));
        if (*at == 'A')
            append(column->unit, sizeof column->unit, job->dim == 2 ? "^2" : "^3");
    }
}

const char *vfs_stored_unit(const vf_stats_job *job, const char *column)
{
    static const char *const lengths[] = {"x", "y", "z", "radius"};
    static const char *const squares[] = {"xx", "xy", "xz", "yy", "yz", "zz"};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        if (strcmp(column, lengths[i]) == 0)
            return job->points ? "L" : "site";
    for (size_t i = 0; i < sizeof squares / sizeof *squares; i++)
        if (strcmp(column, squares[i]) == 0)
            return "site^2";
    if (strcmp(column, "size") != 0 && strcmp(column, "volume") != 0)
        return "";
    return job->points ? "A" : job->dim == 2 ? "site^2" : "site^3";
}

void vfs_add_columns(vf_stats_job *job, const vfs_heading *headings)
{
    for (const vfs_heading *heading = headings; heading->name; heading++)
        for (int axis = 0; axis < 3; axis++)
            if (axis == 0 || (axis < job->dim && strchr(heading->name, '*')))
                add_column(job, heading, axis);
}

vf_status vfs_begin_rows(vf_stats_job *job, const vfs_heading *headings)
{
    TRY(job->status);
    vfs_add_columns(job, headings);
    return job->sink->begin(job->sink->state, job->columns, job->column_count);
}
