/* The input of a benchmark, which is made on the device and stays there. */
#include "cli/bench.h"

#include "io/ranks.h"
#include "io/try.h"

#include <math.h>
#include <stdlib.h>

/* A larger slab streams through in parts. */
static const double most_resident_bytes = 0x1p32, part_bytes = 0x1p30;

static void plan_parts(bench_job *job)
{
    const double bytes = (double)job->count * (double)job->input.foam.size[0] * sizeof(float);
    if (job->parts == 0)
        job->parts = bytes > most_resident_bytes ? (int64_t)ceil(bytes / part_bytes) : 1;
    job->part_rows = (job->count + job->parts - 1) / job->parts;
    job->parts = job->count > 0 ? (job->count + job->part_rows - 1) / job->part_rows : 1;
}

vf_field bench_part(const bench_job *job, int64_t part)
{
    const int64_t before = part * job->part_rows;
    return (vf_field){.data = job->values.data,
                      .memory = job->values.memory,
                      .first_row = job->first + before,
                      .rows = part + 1 < job->parts ? job->part_rows : job->count - before};
}

static vf_status reserve(bench_job *job)
{
    const cli_synth_input *input = &job->input;
    cli_synth_share(input, job->exchange, &job->first, &job->count);
    const size_t count = (size_t)job->count;
    if (input->cloud.count > 0) {
        TRY(vf_resident_create(job->context, count * sizeof(int64_t), &job->ids));
        return vf_resident_create(job->context, count * input->cloud.dim * sizeof(double),
                                  &job->values);
    }
    TRY(vf_foam_create(job->drawing ? job->drawing : job->context, &input->foam, &job->foam));
    plan_parts(job);
    const size_t sites = (size_t)(job->part_rows * input->foam.size[0]);
    return vf_resident_create(job->context, sites * sizeof(float), &job->values);
}

vf_status bench_open_input(bench_job *job)
{
    const vf_context_config on_cpu = {.device = VF_DEVICE_CPU, .exchange = job->exchange};
    if (vf_context_describe(job->context).device == VF_DEVICE_CPU)
        TRY(vf_context_create(&on_cpu, &job->drawing));
    TRY(vf_agree(job->exchange, reserve(job)));
    TRY(bench_render(job, 0));
    job->input_bytes = vf_context_describe(job->context).peak_bytes;
    return VF_OK;
}

void bench_close_input(bench_job *job)
{
    vf_resident_destroy(job->context, &job->values);
    vf_resident_destroy(job->context, &job->ids);
    vf_foam_destroy(job->foam);
    vf_context_destroy(job->drawing);
}

/* Agreeing also makes the ranks start the timed call together. */
vf_status bench_render(const bench_job *job, int64_t frame)
{
    const vf_resident *values = &job->values;
    const vf_field last = bench_part(job, job->parts - 1);
    return vf_agree(
        job->exchange,
        job->foam
            ? vf_foam_render(job->foam, frame, last.first_row, last.rows, values->data, last.memory)
            : vf_cloud_render(job->context, &job->input.cloud, frame, job->first, job->count,
                              values->data, job->ids.data, values->memory));
}

vf_status bench_time_read(const bench_job *job, double *ms)
{
    enum { READS = 5 };
    double times[READS];
    for (int i = 0; i < READS; i++)
        TRY(vf_agree(job->exchange, vf_resident_time_read(job->context, &job->values, &times[i])));
    *ms = bench_median(times, READS);
    if (job->parts > 1)
        *ms *= (double)job->count / (double)job->part_rows;
    return vf_max_over_ranks(job->exchange, ms);
}

vf_status bench_peak_bytes(const bench_job *job, double *bytes)
{
    *bytes = (double)(vf_context_describe(job->context).peak_bytes - job->input_bytes);
    return vf_max_over_ranks(job->exchange, bytes);
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
