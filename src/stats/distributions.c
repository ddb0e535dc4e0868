/* Histograms over droplets: `size` and `neighbours`. */
#include "io/values.h"
#include "stats/bins.h"

#include <stdio.h>

enum { USUAL_BINS = 32 };

typedef struct {
    const char *column;
    double scale; /* from the column's values to those that are binned */
    double low, high, total;
    int64_t bins, *counts; /* NULL while the ends are sought */
} histogram;

static inline void add_value(histogram *self, double value, double per_width)
{
    if (!self->counts) {
        self->low = value < self->low ? value : self->low;
        self->high = value > self->high ? value : self->high;
    } else if (value >= self->low && value <= self->high) {
        const double place = (value - self->low) * per_width;
        self->counts[place < (double)self->bins ? (int64_t)place : self->bins - 1]++;
    }
    self->total++;
}

static vf_status add_values(vf_stats_job *job, histogram *self)
{
    const double per_width = (double)self->bins / (self->high - self->low);
    self->total = 0;
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);) {
        const double *values = vfs_values(&cursor, VFS_DROPLETS, self->column, VF_FLOAT64);
        const uint8_t *cut = vfs_values(&cursor, VFS_DROPLETS, "cut", VF_UINT8);
        TRY(job->status);
        histogram own = *self; /* which stays in registers */
        for (int64_t row = 0; row < cursor.now.rows[VFS_DROPLETS]; row++)
            if (!cut[row] && isfinite(values[row]))
                add_value(&own, values[row] * own.scale, per_width);
        *self = own;
    }
    return job->status;
}

/* Bins of whole numbers each take equally many, or the histogram would show stripes. */
static vf_status find_ends(vf_stats_job *job, histogram *self)
{
    const int column = vf_run_find_column(job->run, VFS_DROPLETS, self->column);
    self->low = INFINITY;
    self->high = -INFINITY;
    TRY(add_values(job, self));
    if (self->total == 0) {
        self->bins = 0;
    } else if (vf_type_kind(job->run->tables[VFS_DROPLETS].columns[column].type) != 'f') {
        const double span = rint((self->high - self->low) / self->scale) + 1;
        const double width = ceil(span / (double)self->bins);
        self->bins = (int64_t)ceil(span / width);
        self->low -= self->scale / 2;
        self->high = self->low + (double)self->bins * width * self->scale;
    } else if (self->low == self->high) {
        self->bins = 1;
        self->low -= 0.5;
        self->high += 0.5;
    }
    return VF_OK;
}

vf_status vf_stats_size(vf_stats_job *job)
{
    const vf_stats_request *request = &job->request;
    TRY(vfs_settle_bins(job, 0, USUAL_BINS));
    histogram self = {.column = request->column,
                      .scale = 1,
                      .low = request->range[0],
                      .high = request->range[1],
                      .bins = request->bins[0]};
    if (!self.column) {
        self.column = job->points ? "volume" : "size";
        self.scale = job->points ? pow(job->spacing[0], job->dim) : job->site_volume;
    }
    if (vf_run_find_column(job->run, VFS_DROPLETS, self.column) < 0)
        return vfs_refuse_column(job, VFS_DROPLETS, self.column, "");
    if (!request->has_range)
        TRY(find_ends(job, &self));
    TRY(VFS_ROOM(job, self.counts, self.bins));
    if (self.bins > 0)
        TRY(add_values(job, &self));
    const char *unit = request->column ? vfs_stored_unit(job, request->column) : "A";
    char per_unit[VF_STATS_UNIT_BYTES] = "";
    if (*unit)
        (void)snprintf(per_unit, sizeof per_unit, "1/%s", unit);
    TRY(vfs_begin_rows(job, (vfs_heading[]){VFS_REAL("low", unit),
                                            VFS_REAL("high", unit),
                                            VFS_WHOLE("count"),
                                            VFS_REAL("density", per_unit),
                                            {0}}));
    const double width = (self.high - self.low) / (double)self.bins;
    for (int64_t bin = 0; bin < self.bins; bin++) {
        vfs_out_real(job, self.low + width * (double)bin);
        vfs_out_real(job, self.low + width * (double)(bin + 1));
        vfs_out_whole(job, self.counts[bin]);
        vfs_out_real(job, (double)self.counts[bin] / (self.total * width));
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}

enum { INNER, OUTER, CUT, PLACES };

typedef struct {
    int64_t end; /* of the numbers of neighbours that there is room for */
    int64_t (*counts)[PLACES];
} neighbour_counts;

static vf_status count_neighbours(vfs_cursor *cursor, neighbour_counts *self)
{
    const int64_t rows = cursor->now.rows[VFS_DROPLETS];
    const int32_t *neighbours = vfs_values(cursor, VFS_DROPLETS, "neighbours", VF_INT32);
    const uint8_t *touches = vfs_values(cursor, VFS_DROPLETS, "touches", VF_UINT8);
    const uint8_t *cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    TRY(cursor->job->status);
    uint32_t bits = 0; /* at least the greatest number, and under twice that */
    for (int64_t row = 0; row < rows; row++)
        bits |= (uint32_t)neighbours[row];
    if (bits > INT32_MAX || bits > 4 * cursor->now.rows[VFS_LINKS])
        return vfs_fail_damaged(cursor, VFS_DROPLETS);
    self->end = vf_most(self->end, (int64_t)bits + 1);
    TRY(VFS_ROOM(cursor->job, self->counts, self->end));
    int64_t(*counts)[PLACES] = self->counts;
    for (int64_t row = 0; row < rows; row++)
        counts[neighbours[row]][cut[row] ? CUT : touches[row] ? OUTER : INNER]++;
    return VF_OK;
}

vf_status vf_stats_neighbours(vf_stats_job *job)
{
    static const vfs_heading headings[] = {VFS_WHOLE("neighbours"),        VFS_WHOLE("count"),
                                           VFS_REAL("fraction", ""),       VFS_WHOLE("inner"),
                                           VFS_REAL("inner_fraction", ""), {0}};
    neighbour_counts self = {0};
    int64_t total = 0, inner = 0;
    for (vfs_cursor cursor = {.job = job}; vfs_next_frame(&cursor);)
        TRY(count_neighbours(&cursor, &self));
    TRY(vfs_begin_rows(job, headings));
    for (int64_t number = 0; number < self.end; number++) {
        total += self.counts[number][INNER] + self.counts[number][OUTER];
        inner += self.counts[number][INNER];
    }
    for (int64_t number = 0, passed = 0; number < self.end && passed < total; number++) {
        const int64_t *counts = self.counts[number], count = counts[INNER] + counts[OUTER];
        passed += count;
        if (passed == 0)
            continue;
        vfs_out_whole(job, number);
        vfs_out_whole(job, count);
        vfs_out_real(job, (double)count / (double)total);
        vfs_out_whole(job, counts[INNER]);
        vfs_out_real(job, (double)counts[INNER] / (double)inner);
        TRY(vfs_end_row(job));
    }
    return VF_OK;
}
