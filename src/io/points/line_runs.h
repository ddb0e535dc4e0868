/* Runs of lines in a text file, and their order. */
#ifndef VF_IO_POINTS_LINE_RUNS_H
#define VF_IO_POINTS_LINE_RUNS_H

#include "voroflip.h"

/** Lines that follow each other and belong to one frame. */
typedef struct {
    double key; /* frames are in the order of their keys */
    const char *begin;
    int64_t line;
    int32_t rows, first_row; /* the latter in its frame */
} vf_line_run;

/** Sorts by finite keys, and keeps the order of runs whose keys are equal. */
vf_status vf_sort_runs(vf_line_run *runs, int64_t count);

#endif
