/* The counts of a vf_frame, as columns of the table `frames`. */
#include "cli/frame_counts.h"

#include "io/source.h"
#include "io/try.h"

#include <string.h>

#define COUNT(member)                                                                              \
    {                                                                                              \
#member, offsetof(vf_frame, member)                                                        \
    }
#define KIND(name, kind)                                                                           \
    {                                                                                              \
        name, offsetof(vf_frame, events_of_kind[VF_EVENT_##kind])                                  \
    }

/* clang-format off */
static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    COUNT(droplets), COUNT(links), COUNT(lost), COUNT(gained), KIND("unmatched", UNMATCHED),
    COUNT(percolating), KIND("births", BIRTH), KIND("deaths", DEATH), COUNT(events),
    KIND("t1", T1), KIND("complex", COMPLEX), KIND("boundary", BOUNDARY), KIND("half", HALF),
    KIND("flip23", FLIP23), KIND("flip32", FLIP32), COUNT(coincident), KIND("merges", MERGE),
    KIND("splits", SPLIT), COUNT(tracks)};
/* clang-format on */

enum { COUNTS = sizeof counts / sizeof *counts, BLOCK_FRAMES = 512 };

int cli_list_counts(const cli_feed *feed, const vf_frame *frame, const double *time,
                    vf_column columns[VF_RUN_COLUMNS])
{
    columns[0] = (vf_column){"time", VF_FLOAT64, time};
    for (int i = 0; i < COUNTS; i++)
        columns[1 + i] =
            (vf_column){counts[i].name, VF_INT64, (const char *)frame + counts[i].offset};
    memcpy(columns + 1 + COUNTS, feed->columns, feed->column_count * sizeof *columns);
    return 1 + COUNTS + feed->column_count;
}

bool cli_is_count(const char *name)
{
    for (int i = 0; i < COUNTS; i++)
        if (strcmp(counts[i].name, name) == 0)
            return true;
    return false;
}

/* A count that the run lacks stays 0. */
static vf_status read_count(const vf_run *run, const char *name, size_t offset, int64_t first,
                            int64_t rows, vf_frame *frames)
{
    int64_t values[BLOCK_FRAMES];
    const int column = vf_run_find_column(run, 0, name);
    if (column < 0 || run->tables[0].columns[column].type != VF_INT64)
        return VF_OK;
    TRY(vf_run_read(run, 0, column, first, rows, values));
    for (int64_t row = 0; row < rows; row++)
        memcpy((char *)&frames[row] + offset, &values[row], sizeof *values);
    return VF_OK;
}

vf_status cli_tally_run(const vf_run *run, cli_tally *tally)
{
    *tally = (cli_tally){0};
    for (int64_t first = 0, rows = 0; first < run->tables[0].rows; first += rows) {
        vf_frame frames[BLOCK_FRAMES];
        rows = vf_least(BLOCK_FRAMES, vf_run_stretch(run, 0, first));
        for (int64_t row = 0; row < rows; row++)
            frames[row] = (vf_frame){.frame = first + row, .coincident_pair = {-1, -1}};
        for (int i = 0; i < COUNTS; i++)
            TRY(read_count(run, counts[i].name, counts[i].offset, first, rows, frames));
        TRY(read_count(run, "nans", offsetof(vf_frame, nans), first, rows, frames));
        for (int64_t row = 0; row < rows; row++)
            cli_tally_add(tally, &frames[row]);
    }
    return VF_OK;
}
