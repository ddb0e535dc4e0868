/* The table of frames, boiled down: totals, the worst frames, and curves of bounded length. */
#include "io/values.h"
#include "report/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUCKETS = 400, BLOCK_FRAMES = 4096 };

static const char *const names[] = {"droplets", "links",       "lost",       "gained", "events",
                                    "t1",       "percolating", "unmatched",  "births", "deaths",
                                    "merges",   "splits",      "coincident", "nans",   "jump"};
/* From PERCOLATING on, any value but 0 is a worry. */
enum { DROPLETS, LINKS, LOST, GAINED, EVENTS, T1, PERCOLATING };
/* The last is no column. It is the change in the number of droplets, as a share of the larger. */
enum { SERIES = sizeof names / sizeof *names, JUMP = SERIES - 1, LEAST_JUMP = 5 };

typedef struct {
    double total, least, most;
    int64_t least_at, most_at, frames_with_any;
    double sums[MOST_BUCKETS], lows[MOST_BUCKETS], highs[MOST_BUCKETS];
} series;

typedef struct {
    int64_t per_bucket;
    double latest_droplets, matchable;
    series all[SERIES];
    int64_t stored[BLOCK_FRAMES];
    double values[SERIES][BLOCK_FRAMES];
} tally;

/* A column that the run lacks stays zero. */
static vf_status read_block(const vfr_job *job, int64_t frame, int64_t count, tally *self)
{
    const vf_run *run = job->request->run;
    for (int i = 0; i < JUMP; i++) {
        const int column = vf_run_find_column(run, 0, names[i]);
        if (column < 0)
            continue;
        TRY(vf_run_read(run, 0, column, frame - job->info.first_frame, count, self->stored));
        vf_widen(run->tables[0].columns[column].type, self->stored, 0, count, self->values[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        const double now = self->values[DROPLETS][i], past = self->latest_droplets;
        const bool is_step = frame + i > job->request->first;
        self->values[JUMP][i] =
            is_step && fabs(now - past) >= LEAST_JUMP ? fabs(now - past) / fmax(now, past) : 0;
        if (frame + i > job->info.first_frame)
            self->matchable += now + (is_step ? past : now);
        self->latest_droplets = now;
    }
    return VF_OK;
}

static void add_value(series *self, int64_t place, int64_t per_bucket, double value)
{
    const int64_t bucket = place / per_bucket;
    const bool opens = place % per_bucket == 0;
    self->total += value;
    self->frames_with_any += value != 0;
    if (place == 0 || value < self->least) {
        self->least = value;
        self->least_at = place;
    }
    if (place == 0 || value > self->most) {
        self->most = value;
        self->most_at = place;
    }
    self->sums[bucket] += value;
    self->lows[bucket] = opens ? value : fmin(self->lows[bucket], value);
    self->highs[bucket] = opens ? value : fmax(self->highs[bucket], value);
}

static void add_series(vfr_job *job, cJSON *to, series *self, int64_t per_bucket)
{
    const int64_t first = job->request->first, frames = job->request->end - first;
    const int buckets = (int)((frames + per_bucket - 1) / per_bucket);
    for (int i = 0; i < buckets; i++)
        self->sums[i] /= (double)vf_least(per_bucket, frames - i * per_bucket);
    vfr_add_number(job, to, "total", self->total);
    vfr_add_number(job, to, "least", self->least);
    vfr_add_number(job, to, "most", self->most);
    vfr_add_number(job, to, "leastAt", (double)(first + self->least_at));
    vfr_add_number(job, to, "mostAt", (double)(first + self->most_at));
    vfr_add_number(job, to, "frames", (double)self->frames_with_any);
    vfr_add_numbers(job, to, "means", self->sums, buckets);
    vfr_add_numbers(job, to, "lows", self->lows, buckets);
    vfr_add_numbers(job, to, "highs", self->highs, buckets);
}

static int64_t as_count(double value)
{
    return (int64_t)fmin(fmax(value, 0), 0x1p60);
}

static void note_extremes(vfr_job *job, const series *all)
{
    _Static_assert(SERIES - PERCOLATING < VFR_SUSPECTS, "each worry has a slide");
    job->fullest_frame = job->request->first + all[DROPLETS].most_at;
    job->most_droplets = as_count(all[DROPLETS].most);
    job->most_links = as_count(all[LINKS].most);
    job->lost = as_count(all[LOST].total);
    job->events = as_count(all[EVENTS].total);
    for (int i = PERCOLATING; i < SERIES; i++)
        if (all[i].most > 0)
            job->suspects[job->suspect_count++] = job->request->first + all[i].most_at;
    job->suspects[job->suspect_count++] = job->request->first + all[DROPLETS].least_at;
}

static vf_status add_counts(vfr_job *job, tally *self)
{
    const int64_t first = job->request->first, end = job->request->end;
    self->per_bucket = (end - first + MOST_BUCKETS - 1) / MOST_BUCKETS;
    for (int64_t frame = first; frame < end; frame += BLOCK_FRAMES) {
        const int64_t count = vf_least(BLOCK_FRAMES, end - frame);
        TRY(read_block(job, frame, count, self));
        for (int i = 0; i < SERIES; i++)
            for (int64_t row = 0; row < count; row++)
                add_value(&self->all[i], frame - first + row, self->per_bucket,
                          self->values[i][row]);
    }
    note_extremes(job, self->all);
    vfr_add_number(job, job->data, "perBucket", (double)self->per_bucket);
    vfr_add_number(job, job->data, "matchable", self->matchable);
    cJSON *counts = vfr_add(job, job->data, "counts", cJSON_CreateObject());
    for (int i = 0; i < SERIES; i++)
        add_series(job, vfr_add(job, counts, names[i], cJSON_CreateObject()), &self->all[i],
                   self->per_bucket);
    return VF_OK;
}

vf_status vfr_add_counts(vfr_job *job)
{
    tally *self = calloc(1, sizeof *self);
    const vf_status status = self ? add_counts(job, self) : vf_out_of_memory();
    free(self);
    return status;
}
