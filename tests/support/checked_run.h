/* A tracker whose every frame is compared with the reference. It matches nearest centres; the flow
 * is tested on planted moves instead. */
#ifndef TEST_CHECKED_RUN_H
#define TEST_CHECKED_RUN_H

#include "reference/reference.h"

typedef struct {
    vf_tracker *tracker;
    bool droplets_only; /* leave out cells and all that follows, which are slow to check */
    history reference;
    results got; /* the latest frame */
} checked_run;

checked_run checked_field_run(const field *grid);
checked_run checked_point_run(int dim, double max_move);
void checked_run_free(checked_run *run);

/* Each of these finishes a frame. When a GPU is under test, some frames are in its memory. */
const results *check_field(checked_run *run, const field *grid);
const results *check_points(checked_run *run, const cloud *points);
/* `rows` goes to vf_tracker_step as it is; `grid` is what the whole frame amounts to. */
const results *check_rows(checked_run *run, const field *grid, const vf_field *rows);

/* A run of one frame. The results last until the next call. */
const results *check_lone_field(const field *grid);
const results *check_lone_cloud(const cloud *points);

#endif
