/* Reads the rows of a series that its crop keeps. */
#include "io/series.h"

#include "io/try.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDE_BYTES_PER_THREAD = 512 << 10 };

static vf_status reserve_wide_rows(vf_series *series, int64_t bytes)
{
    if (bytes <= series->wide_bytes)
        return VF_OK;
    free(series->wide_rows);
    series->wide_rows = malloc((size_t)bytes);
    series->wide_bytes = series->wide_rows ? bytes : 0;
    return series->wide_rows ? VF_OK : vf_out_of_memory();
}

/* Reads rows that follow each other in the file, and keeps the crop's part of each. */
static vf_status read_narrowed(vf_series *series, int64_t first_row, int64_t rows, char *values)
{
    vf_source *source = series->source;
    if (series->size[0] == series->whole[0])
        return vf_source_read(source, first_row, rows, values);
    const int64_t value_bytes = (int64_t)vf_type_size(source->type);
    const int64_t wide = vf_source_row_bytes(source), narrow = series->size[0] * value_bytes;
    const int64_t at_once = series->options.threads * (int64_t)WIDE_BYTES_PER_THREAD / wide + 1;
    TRY(reserve_wide_rows(series, at_once * wide));
    const char *kept = (const char *)series->wide_rows + series->corner[0] * value_bytes;
    for (int64_t done = 0; done < rows; done += at_once) {
        const int64_t count = vf_least(at_once, rows - done);
        TRY(vf_source_read(source, first_row + done, count, series->wide_rows));
#pragma omp parallel for num_threads(series->options.threads) if (count == at_once)
        for (int64_t row = 0; row < count; row++)
            memcpy(values + (done + row) * narrow, kept + row * wide, (size_t)narrow);
    }
    return VF_OK;
}

vf_status vf_series_read(vf_series *series, int64_t first_row, int64_t rows, void *values)
{
    const int64_t height = series->size[1], *corner = series->corner;
    const int64_t row_bytes = series->size[0] * (int64_t)vf_type_size(series->source->type);
    for (int64_t done = 0, count = 0; done < rows; done += count) {
        const int64_t y = (first_row + done) % height, z = (first_row + done) / height;
        count = height == series->whole[1] ? rows : vf_least(height - y, rows - done);
        const int64_t in_frame = (corner[2] + z) * series->whole[1] + corner[1] + y;
        TRY(read_narrowed(series, series->first_row + in_frame, count,
                          (char *)values + done * row_bytes));
    }
    return VF_OK;
}

/* Another file is taken to be laid out like the open one. */
void vf_series_expect(vf_series *series, int64_t frame, int64_t first_row, int64_t rows)
{
    const vf_source *source = series->source;
    if (frame >= series->files.frames || !source->is_plain ||
        memcmp(series->size, series->whole, sizeof series->size) != 0)
        return;
    const vf_file_place place = vf_file_list_find(&series->files, frame);
    const int64_t row = place.frame * series->whole[1] * series->whole[2] + first_row;
    const int64_t row_bytes = vf_source_row_bytes(source);
    const int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    vf_read_ahead_start(&series->ahead, place.path, source->plain_offset + row * row_bytes,
                        vf_least(rows * row_bytes, memory / 8 / series->files.exchange->node_size));
}
