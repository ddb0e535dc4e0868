/* A tracker whose every frame must equal, bit for bit, that of a lone tracker on the CPU. */
#ifndef TEST_PAIRED_RUN_H
#define TEST_PAIRED_RUN_H

#include "fields.h"
#include "results.h"

typedef struct {
    const vf_exchange *exchange;
    vf_context *context, *lone_context;
    vf_tracker *tracker, *lone;
    vf_frame frame; /* the latest that succeeded */
} paired_run;

/* Makes both contexts, the first on the device under test. `config.exchange` may be NULL. */
vf_status paired_run_open(paired_run *run, vf_context_config config);
void paired_run_close(paired_run *run);

/* Each replaces both trackers. */
vf_status pair_for_field(paired_run *run, const field *grid);
vf_status pair_for_points(paired_run *run, int dim);

/* Every rank gives the whole frame, and keeps a share. The lone tracker never sees a frame that
 * fails, so the next frame shows whether that one left a trace. */
vf_status pair_field(paired_run *run, const field *grid);
vf_status pair_points(paired_run *run, const cloud *points);

/* This rank's part of `length` items, cut at random; ranks often get none. */
void random_share(const vf_exchange *exchange, int64_t length, int64_t *first, int64_t *count);

#endif
