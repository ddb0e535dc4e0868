/* Packs rows of an array in memory, whatever its strides. */
#include "io/array_rows.h"

#include "io/source.h"
#include "io/values.h"

#include <string.h>

/* In a transposed array, the rows of a band share their cache lines. */
enum { BAND_ROWS = 16, TILE_WIDTH = 64, PARALLEL_BYTES = 256 << 10 };

static const char *row_start(const vf_array *array, int64_t row)
{
    const char *start = array->data;
    for (int axis = array->axes - 2; axis >= 0; axis--) {
        start += row % array->shape[axis] * array->strides[axis];
        row /= array->shape[axis];
    }
    return start;
}

static void read_band(const vf_array *array, int64_t first_row, int64_t rows, char *values)
{
    const int64_t size = (int64_t)vf_type_size(array->type);
    const int64_t width = array->shape[array->axes - 1], step = array->strides[array->axes - 1];
    const char *starts[BAND_ROWS];
    for (int64_t row = 0; row < rows; row++) {
        starts[row] = row_start(array, first_row + row);
        if (step == size)
            memcpy(values + row * width * size, starts[row], (size_t)(width * size));
    }
    for (int64_t x = 0; step != size && x < width; x += TILE_WIDTH)
        for (int64_t row = 0; row < rows; row++)
            vf_pack_strided(values + (row * width + x) * size, starts[row] + x * step,
                            vf_least(TILE_WIDTH, width - x), step, (size_t)size);
    if (array->swapped)
        vf_swap_bytes(values, (size_t)size, rows * width);
}

void vf_array_read(const vf_array *array, int64_t first_row, int64_t rows, int threads,
                   void *values)
{
    const int64_t row_bytes = array->shape[array->axes - 1] * (int64_t)vf_type_size(array->type);
#pragma omp parallel for num_threads(threads) if (rows * row_bytes > PARALLEL_BYTES)
    for (int64_t done = 0; done < rows; done += BAND_ROWS)
        read_band(array, first_row + done, vf_least(BAND_ROWS, rows - done),
                  (char *)values + done * row_bytes);
}
