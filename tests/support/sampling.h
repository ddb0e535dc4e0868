/* Checks the samples and labels of a frame, on one rank or several. */
#ifndef TEST_SAMPLING_H
#define TEST_SAMPLING_H

#include "paired_run.h"

/* A column of the latest frame's droplets, which lasts until the next is asked for. */
const double *sampled_column(vf_tracker *tracker, const char *name);

/* Runs `grid` as a frame, and samples random fields in random chunks. The labels must be those of
 * a flood fill, and the means near the true ones and the same bits as the lone tracker's. */
void check_sites(paired_run *run, const field *grid);

#endif
