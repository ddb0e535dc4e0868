/* An index of the lines that hold each frame of a text file, and the reading of those lines. */
#include "io/points/rows.h"

#include "io/try.h"

#include <stdlib.h>

/* Short runs let a rank jump to its share of a frame, and let threads divide that share. */
enum { MOST_ROWS_IN_RUN = 1024, LEAST_ROWS_FOR_THREADS = 512, RUNS_AHEAD = 8 };

/* Makes room for one more item. Returns the list, which may have moved, or NULL. */
static void *with_room(void *items, int64_t count, int64_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    void *grown = reallocarray(items, 2 * (size_t)count + 16, item_bytes);
    if (grown)
        *capacity = 2 * count + 16;
    return grown;
}

vf_status vf_rows_add(vf_rows *rows, const vf_cursor *cursor, double key)
{
    vf_text_consumed(&rows->text, (size_t)(cursor->next - cursor->line.begin));
    if (rows->run_count > rows->framed_runs) {
        vf_line_run *last = &rows->runs[rows->run_count - 1];
        if (last->key == key && last->line + last->rows == cursor->number &&
            last->rows < MOST_ROWS_IN_RUN) {
            last->rows++;
            return VF_OK;
        }
    }
    vf_line_run *runs = with_room(rows->runs, rows->run_count, &rows->run_capacity, sizeof *runs);
    if (!runs)
        return vf_out_of_memory();
    rows->runs = runs;
    runs[rows->run_count++] =
        (vf_line_run){.key = key, .begin = cursor->line.begin, .line = cursor->number, .rows = 1};
    return VF_OK;
}

static vf_status end_frame_at(vf_rows *rows, int64_t end_run, double time, const char *box)
{
    vf_text_frame *frames =
        with_room(rows->frames, rows->frame_count, &rows->frame_capacity, sizeof *frames);
    if (!frames)
        return vf_out_of_memory();
    rows->frames = frames;
    int64_t count = 0;
    for (int64_t run = rows->framed_runs; run < end_run; run++) {
        rows->runs[run].first_row = (int32_t)count;
        count += rows->runs[run].rows;
        if (count > INT32_MAX)
            return vf_fail(VF_ERROR_INPUT, "a frame has more points than it can hold");
    }
    frames[rows->frame_count++] = (vf_text_frame){time, box, rows->framed_runs};
    rows->framed_runs = end_run;
    return VF_OK;
}

vf_status vf_rows_end_frame(vf_rows *rows, double time, const char *box)
{
    return end_frame_at(rows, rows->run_count, time, box);
}

static int64_t runs_of(const vf_rows *rows, int64_t frame)
{
    const int64_t end =
        frame + 1 < rows->frame_count ? rows->frames[frame + 1].first_run : rows->framed_runs;
    return end - rows->frames[frame].first_run;
}

int64_t vf_rows_count(const vf_rows *rows, int64_t frame)
{
    const int64_t runs = runs_of(rows, frame);
    const vf_line_run *last = runs ? &rows->runs[rows->frames[frame].first_run + runs - 1] : NULL;
    return last ? last->first_row + last->rows : 0;
}

vf_point_header vf_rows_header(const vf_rows *rows, int64_t frame)
{
    const vf_text_frame *entry = &rows->frames[frame];
    vf_point_header header = {.time = entry->time, .count = vf_rows_count(rows, frame)};
    if (entry->box)
        rows->read_box((vf_cursor){.text = &rows->text, .next = entry->box}, &header);
    return header;
}

vf_status vf_rows_group_by_key(vf_rows *rows)
{
    TRY(vf_sort_runs(rows->runs, rows->run_count));
    for (int64_t run = 0; run < rows->run_count; run++) {
        const double key = rows->runs[run].key;
        if (run + 1 == rows->run_count || rows->runs[run + 1].key != key)
            TRY(end_frame_at(rows, run + 1, key, NULL));
    }
    return VF_OK;
}

static void unscale(const bool scaled[3], const vf_box *box, int dim, double *point)
{
    const double z = dim == 3 ? point[2] : 0;
    const double shear[3] = {point[1] * box->xy + z * box->xz, z * box->yz, 0};
    for (int axis = 0; axis < 3; axis++)
        if (axis < dim && scaled[axis])
            point[axis] =
                box->low[axis] + point[axis] * (box->high[axis] - box->low[axis]) + shear[axis];
}

/* Reads the rows of a run that lie in the share, and adds the bytes passed to `bytes`. */
static vf_status read_run(const vf_rows *rows, const vf_line_run *run, const vf_box *box,
                          const vf_point_share *share, size_t *bytes)
{
    const int64_t first = run->first_row - share->first;
    const bool any_scaled = rows->scaled[0] || rows->scaled[1] || rows->scaled[2];
    vf_cursor cursor = {.text = &rows->text, .next = run->begin, .number = run->line - 1};
    for (int64_t at = first; at < first + run->rows && at < share->count; at++) {
        vf_next_line(&cursor);
        if (at < 0)
            continue;
        const vf_point_slot point = {share->dim, share->coordinates + at * share->dim,
                                     share->ids && !rows->numbered ? &share->ids[at] : NULL,
                                     share->radii ? &share->radii[at] : NULL};
        const vf_status status = rows->read_line ? rows->read_line(cursor.line, &point)
                                                 : vf_read_row(&rows->columns, cursor.line, &point);
        if (status != VF_OK)
            return vf_at_line(&cursor, status);
        if (share->ids && rows->numbered)
            share->ids[at] = share->first + at + 1;
        if (any_scaled)
            unscale(rows->scaled, box, share->dim, point.coordinates);
    }
    *bytes += (size_t)(cursor.next - run->begin);
    return VF_OK;
}

static int row_against_run(const void *key, const void *item)
{
    const int64_t row = *(const int64_t *)key;
    const vf_line_run *run = item;
    return (row >= run->first_row + run->rows) - (row < run->first_row);
}

/* The run that holds a row, which must exist. */
static int64_t find_run(const vf_rows *rows, int64_t frame, int64_t row)
{
    const vf_text_frame *entry = &rows->frames[frame];
    const vf_line_run *run = bsearch(&row, rows->runs + entry->first_run,
                                     (size_t)runs_of(rows, frame), sizeof *run, row_against_run);
    return run - rows->runs;
}

vf_status vf_rows_read(vf_rows *rows, int64_t frame, const vf_point_share *share)
{
    if (share->count == 0)
        return VF_OK;
    const vf_point_header header = vf_rows_header(rows, frame);
    const vf_box *box = &header.box;
    const int64_t begin = find_run(rows, frame, share->first);
    const int64_t end = find_run(rows, frame, share->first + share->count - 1) + 1;
    int64_t first_bad = end;
    size_t bytes = 0;
    const bool worth_threads = end - begin > 1 && share->count >= LEAST_ROWS_FOR_THREADS;
#pragma omp parallel for if (worth_threads) num_threads(share->threads) schedule(static) \
    reduction(min : first_bad) reduction(+ : bytes)
    for (int64_t run = begin; run < end; run++) {
        /* In a table sorted by id, each row of a frame lies somewhere else. */
        __builtin_prefetch(rows->runs[vf_least(run + RUNS_AHEAD, end - 1)].begin);
        if (run < first_bad && read_run(rows, &rows->runs[run], box, share, &bytes) != VF_OK)
            first_bad = run;
    }
    vf_text_consumed(&rows->text, bytes);
    if (first_bad == end)
        return VF_OK;
    /* A message stays with the thread that failed, so fail again on this one. */
    return read_run(rows, &rows->runs[first_bad], box, share, &bytes);
}

int64_t vf_rows_line_of(const vf_rows *rows, int64_t frame, int64_t row)
{
    const vf_line_run *run = &rows->runs[find_run(rows, frame, row)];
    return run->line + row - run->first_row;
}

void vf_rows_describe(const vf_rows *rows, const char *format, vf_point_file *file)
{
    file->format = format;
    file->dim = vf_has_role(&rows->columns, VF_ROLE_Z) ? 3 : 2;
    file->has_ids = vf_has_role(&rows->columns, VF_ROLE_ID);
    file->has_radii = vf_has_sizes(&rows->columns);
    vf_describe_columns(&rows->columns, file->layout, sizeof file->layout);
}

void vf_rows_free(vf_rows *rows)
{
    vf_text_close(&rows->text);
    free(rows->runs);
    free(rows->frames);
}
