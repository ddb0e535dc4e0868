/* What the parts of the bench command share. */
#ifndef VF_CLI_BENCH_H
#define VF_CLI_BENCH_H

#include "cli/bench_traffic.h"
#include "cli/synth_options.h"

enum { BENCH_WARM_FRAMES = 4, BENCH_MOST_FRAMES = 1000 };

/* A case on one rank, with its share of the input on the device. */
typedef struct {
    cli_synth_input input;
    vf_tracker_config method;
    int64_t frames; /* that are timed */
    const vf_exchange *exchange;
    bench_traffic *traffic; /* the context's exchange */
    vf_context *context;
    vf_context *drawing;  /* lets a CPU draw the foam on more threads than are timed */
    vf_foam *foam;        /* NULL for points */
    int64_t first, count; /* rows or points */
    int64_t parts;        /* in which a foam streams through `values`; 0 chooses */
    int64_t part_rows;
    vf_resident values, ids;
    size_t input_bytes; /* device memory that making and holding the input takes */
} bench_job;

typedef struct {
    int64_t droplets, links, events, simplices; /* of the last frame */
    double first_ms, frame_ms, read_ms;
    double stage_ms[VF_STAGES];
    double peak_bytes;
    double counters[BENCH_COUNTERS]; /* of the last frame, on the busiest rank */
} bench_result;

/* bench_input.c. All are collective but the last three. */

/** Reserves the input and renders frame 0. Call bench_close_input even if it fails. */
vf_status bench_open_input(bench_job *job);
/** Renders the points, or the last part of a foam. */
vf_status bench_render(const bench_job *job, int64_t frame);
vf_status bench_time_read(const bench_job *job, double *ms);
/** The most device memory that any rank has held so far, beside its input. */
vf_status bench_peak_bytes(const bench_job *job, double *bytes);
void bench_close_input(bench_job *job);
/** The rows of a foam's part, as they lie in `values`. The last part may be the only one. */
vf_field bench_part(const bench_job *job, int64_t part);
/** Sorts the values. */
double bench_median(double *values, int64_t count);

/* bench_frames.c and bench_mesh.c. Both are collective. */

vf_status bench_frames(const bench_job *job, bench_result *result);
vf_status bench_mesh(const bench_job *job, bench_result *result);

/* A wrong result is no fault of the input, so the tool exits with 1. */
#define BENCH_WRONG(...) vf_fail(VF_ERROR_DEVICE, "wrong result: " __VA_ARGS__)

#endif
