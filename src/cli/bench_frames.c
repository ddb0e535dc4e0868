/* Times whole frames of a foam or of points, and checks what they find. */
#include "cli/bench.h"

#include "io/ranks.h"
#include "io/try.h"

#include <inttypes.h>
#include <omp.h>
#include <string.h>

enum { STAGE_FRAMES = 3 };

/* Times are those of the slowest rank. */
typedef struct {
    double ms[BENCH_WARM_FRAMES + BENCH_MOST_FRAMES];
    double stage_ms[VF_STAGES][STAGE_FRAMES]; /* of the last frames */
    double peak_bytes;
    double counters[BENCH_COUNTERS];
    vf_frame last;
} timings;

/* Renders and gives all parts of a foam but the last, and adds the time that the tracker takes. */
static vf_status put_early_parts(const bench_job *job, vf_tracker *tracker, int64_t frame,
                                 double *ms)
{
    for (int64_t part = 0; part + 1 < job->parts; part++) {
        const vf_field rows = bench_part(job, part);
        TRY(vf_foam_render(job->foam, frame, rows.first_row, rows.rows, job->values.data,
                           rows.memory));
        const double start = omp_get_wtime();
        TRY(vf_tracker_put(tracker, &rows));
        *ms += 1e3 * (omp_get_wtime() - start);
    }
    return VF_OK;
}

static vf_status step(const bench_job *job, vf_tracker *tracker, vf_frame *frame)
{
    if (job->foam) {
        const vf_field field = bench_part(job, job->parts - 1);
        return vf_tracker_step(tracker, job->count > 0 ? &field : NULL, frame);
    }
    const vf_points points = {.coordinates = job->values.data,
                              .ids = job->ids.data,
                              .has_ids = true,
                              .count = job->count,
                              .memory = job->values.memory};
    return vf_tracker_step_points(tracker, &points, frame);
}

/* Links are planted for the default rule alone. Under any other, each droplet must keep its track.
 */
static vf_status check_foam(const bench_job *job, const vf_frame *frame, const vf_table *events)
{
    if (job->method.neighbours != VF_NEIGHBOURS_DELAUNAY) {
        const int64_t planted = vf_foam_counts(job->foam, frame->frame).droplets;
        return frame->droplets == planted && frame->tracks == planted
                   ? VF_OK
                   : BENCH_WRONG("%" PRId64 " droplets have %" PRId64 " tracks", planted,
                                 frame->tracks);
    }
    return vf_foam_check(job->foam, frame, events) == VF_OK ? VF_OK
                                                            : BENCH_WRONG("%s", vf_error_message());
}

/* No point comes or goes, so the changes account for the links. */
static vf_status check_balance(const bench_job *job, const vf_frame *past, const vf_frame *now)
{
    if (now->droplets != job->input.cloud.count)
        return BENCH_WRONG("frame %" PRId64 " has %" PRId64 " points, not %" PRId64, now->frame,
                           now->droplets, job->input.cloud.count);
    if (now->frame > 0 && now->links != past->links + now->gained - now->lost)
        return BENCH_WRONG("the changes of frame %" PRId64 " do not lead from %" PRId64
                           " links to %" PRId64,
                           now->frame, past->links, now->links);
    return VF_OK;
}

/* The links of points in general position are the edges of a triangulation. */
static vf_status check_graph(const bench_job *job, const vf_frame *frame, const vf_table *droplets)
{
    enum { LINK_ENDS, ON_HULL, LOOSE, SUMS };
    const int dim = job->input.cloud.dim;
    const int32_t *neighbours = vf_table_column(droplets, "neighbours");
    const uint8_t *touches = vf_table_column(droplets, "touches");
    int64_t sums[SUMS] = {0};
    for (int64_t row = 0; row < droplets->rows; row++) {
        sums[LINK_ENDS] += neighbours[row];
        sums[ON_HULL] += touches[row] != 0;
        sums[LOOSE] += neighbours[row] < dim + (touches[row] == 0);
    }
    TRY(vf_sum_over_ranks(job->exchange, sums, SUMS, NULL));
    if (sums[LOOSE] != frame->coincident)
        return BENCH_WRONG("%" PRId64 " points have too few neighbours", sums[LOOSE]);
    if (sums[LINK_ENDS] != 2 * frame->links)
        return BENCH_WRONG("%" PRId64 " links have %" PRId64 " ends", frame->links,
                           sums[LINK_ENDS]);
    const int64_t by_euler = 3 * (frame->droplets - frame->coincident) - 3 - sums[ON_HULL];
    if (dim == 2 && frame->links != by_euler)
        return BENCH_WRONG("there are %" PRId64 " links, but Euler's relation asks for %" PRId64,
                           frame->links, by_euler);
    return VF_OK;
}

static vf_status check_tables(const bench_job *job, vf_tracker *tracker, const vf_frame *frame)
{
    vf_table table;
    const vf_table_kind kind = job->foam ? VF_TABLE_EVENTS : VF_TABLE_DROPLETS;
    TRY(vf_agree(job->exchange, vf_tracker_table(tracker, kind, &table)));
    return vf_agree(job->exchange,
                    job->foam ? check_foam(job, frame, &table) : check_graph(job, frame, &table));
}

/* Tables are fetched only at the end, as their buffers would disturb the steady state. */
static vf_status run_frames(const bench_job *job, vf_tracker *tracker, int64_t frames,
                            timings *taken)
{
    for (int64_t number = 0; number < frames; number++) {
        vf_frame frame;
        double early_ms = 0;
        TRY(vf_agree(job->exchange, put_early_parts(job, tracker, number, &early_ms)));
        TRY(bench_render(job, number));
        memset(job->traffic->counters, 0, sizeof taken->counters);
        const double start = omp_get_wtime();
        TRY(step(job, tracker, &frame));
        taken->ms[number] = early_ms + 1e3 * (omp_get_wtime() - start);
        frame.stage_ms[VF_STAGE_FLAG] += early_ms;
        memcpy(taken->counters, job->traffic->counters, sizeof taken->counters);
        TRY(vf_max_over_ranks(job->exchange, &taken->ms[number]));
        TRY(vf_agree(job->exchange, job->foam ? check_foam(job, &frame, NULL)
                                              : check_balance(job, &taken->last, &frame)));
        for (int stage = 0; stage < VF_STAGES; stage++)
            taken->stage_ms[stage][number % STAGE_FRAMES] = frame.stage_ms[stage];
        taken->last = frame;
    }
    TRY(bench_peak_bytes(job, &taken->peak_bytes));
    return check_tables(job, tracker, &taken->last);
}

static vf_status run_tracker(const bench_job *job, bool time_stages, int64_t frames, timings *taken)
{
    vf_tracker_config config = job->method;
    config.time_stages = time_stages;
    for (int a = 0; job->foam && a < config.dim; a++) {
        config.size[a] = job->input.foam.size[a];
        config.periodic[a] = true;
    }
    vf_tracker *tracker = NULL;
    TRY(vf_tracker_create(job->context, &config, &tracker));
    const vf_status status = run_frames(job, tracker, frames, taken);
    vf_tracker_destroy(tracker);
    return status;
}

vf_status bench_frames(const bench_job *job, bench_result *result)
{
    timings whole = {0}, staged = {0};
    /* Timing the stages slows a GPU's frames, so there it takes a run of its own. */
    const bool on_gpu = vf_context_describe(job->context).device == VF_DEVICE_GPU;
    const int64_t warm = on_gpu ? BENCH_WARM_FRAMES : 2; /* a CPU has no recordings to make */
    TRY(run_tracker(job, !on_gpu, warm + job->frames, &whole));
    if (on_gpu)
        TRY(run_tracker(job, true, warm + STAGE_FRAMES, &staged));
    else
        staged = whole;
    *result = (bench_result){.droplets = whole.last.droplets,
                             .links = whole.last.links,
                             .events = whole.last.events,
                             .first_ms = whole.ms[0],
                             .frame_ms = bench_median(whole.ms + warm, job->frames),
                             .peak_bytes = whole.peak_bytes};
    for (int stage = 0; stage < VF_STAGES; stage++) {
        result->stage_ms[stage] = bench_median(staged.stage_ms[stage], STAGE_FRAMES);
        TRY(vf_max_over_ranks(job->exchange, &result->stage_ms[stage]));
    }
    for (int counter = 0; counter < BENCH_COUNTERS; counter++) {
        result->counters[counter] = whole.counters[counter];
        TRY(vf_max_over_ranks(job->exchange, &result->counters[counter]));
    }
    return VF_OK;
}
