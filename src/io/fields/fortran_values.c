/* Reads an array whose first axis is fastest, by transposing a window of its rows at a time.
 *
 * The file holds one column after another: all values with x = 0, then all with x = 1, and so on.
 * A row has the same place in every column. */
#include "io/fields/formats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LEAST_WINDOW_BYTES = 64 << 20,
    MOST_WINDOW_BYTES = 512 << 20,
    WINDOWS = 8, /* each takes a pass over the file, so a large array gets a larger one */
    MAX_WINDOW_ROWS = 1 << 20,
    HUGE_PAGE = 2 << 20,
    TILE = 16,                  /* columns transposed together, so that writes fill cache lines */
    RUN_BYTES = 16 << 10,       /* most bytes of a column in one read */
    GAP_BYTES = 2 << 10,        /* a shorter gap costs less to read through than to skip */
    RUN_STRIDE = RUN_BYTES + 64 /* not a power of two, or a tile would share one cache set */
};

typedef struct {
    int64_t place, row; /* in a column, and in the window */
} row_place;

typedef struct {
    int64_t offset;
    bool swap;
    int64_t first, rows, capacity; /* of the window */
    char *window;
    row_place *places;
} fortran_values;

static int64_t place_of_row(const vf_source *source, int64_t row)
{
    int64_t place = 0;
    for (int axis = source->axes - 2; axis >= 0; axis--) {
        place = place * source->shape[axis] + row % source->shape[axis];
        row /= source->shape[axis];
    }
    return place * source->channels + source->channel;
}

static int by_place(const void *left, const void *right)
{
    const int64_t a = ((const row_place *)left)->place, b = ((const row_place *)right)->place;
    return (a > b) - (a < b);
}

static bool fill_tile(const vf_source *source, int64_t x)
{
    char runs[TILE * RUN_STRIDE];
    const fortran_values *state = source->state;
    const row_place *places = state->places;
    const int64_t size = (int64_t)vf_type_size(source->type);
    const int64_t height = vf_source_rows(source) * source->channels;
    const int64_t width = vf_source_width(source), columns = vf_least(TILE, width - x);
    for (int64_t begin = 0, end = 1; begin < state->rows; begin = end++) {
        const int64_t start = places[begin].place;
        while (end < state->rows && (places[end].place - start + 1) * size <= RUN_BYTES &&
               (places[end].place - places[end - 1].place) * size <= GAP_BYTES)
            end++;
        for (int64_t column = 0; column < columns; column++)
            if (!vf_read_at(source->file, state->offset + ((x + column) * height + start) * size,
                            (places[end - 1].place - start + 1) * size, runs + column * RUN_STRIDE))
                return false;
        for (int64_t i = begin; i < end; i++)
            vf_pack_strided(state->window + (places[i].row * width + x) * size,
                            runs + (places[i].place - start) * size, columns, RUN_STRIDE,
                            (size_t)size);
    }
    return true;
}

/* The writes of a tile are scattered over the window, so small pages would each miss the TLB. */
static char *allocate_window(int64_t bytes)
{
    if (bytes < HUGE_PAGE)
        return malloc((size_t)bytes);
    const size_t rounded = (size_t)(bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *window = aligned_alloc(HUGE_PAGE, rounded);
    if (window)
        madvise(window, rounded, MADV_HUGEPAGE);
    return window;
}

static vf_status fill_window(const vf_source *source, int64_t first)
{
    fortran_values *state = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source), height = vf_source_rows(source);
    if (!state->capacity) {
        const int64_t bytes = vf_least(
            vf_most(LEAST_WINDOW_BYTES, vf_source_bytes(source) / WINDOWS), MOST_WINDOW_BYTES);
        state->capacity = vf_least(vf_least(height, MAX_WINDOW_ROWS), 1 + bytes / row_bytes);
        state->window = allocate_window(state->capacity * row_bytes);
        state->places = malloc((size_t)state->capacity * sizeof *state->places);
    }
    if (!state->window || !state->places)
        return vf_out_of_memory();
    state->first = first;
    state->rows = vf_least(state->capacity, height - first);
    for (int64_t row = 0; row < state->rows; row++)
        state->places[row] = (row_place){place_of_row(source, first + row), row};
    qsort(state->places, (size_t)state->rows, sizeof *state->places, by_place);

    bool failed = false;
#pragma omp parallel for num_threads(source->options.threads) reduction(|| : failed)
    for (int64_t x = 0; x < vf_source_width(source); x += TILE)
        if (!fill_tile(source, x))
            failed = true;
    if (failed)
        state->rows = 0;
    return failed ? vf_read_failed() : VF_OK;
}

static vf_status read_fortran(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const fortran_values *state = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    for (int64_t done = 0; done < rows;) {
        const int64_t row = first_row + done;
        if (row < state->first || row >= state->first + state->rows)
            TRY(fill_window(source, row));
        const int64_t count = vf_least(rows - done, state->first + state->rows - row);
        memcpy((char *)values + done * row_bytes, state->window + (row - state->first) * row_bytes,
               (size_t)(count * row_bytes));
        done += count;
    }
    if (state->swap)
        vf_swap_bytes(values, vf_type_size(source->type), rows * vf_source_width(source));
    return VF_OK;
}

static void release_fortran(void *memory)
{
    fortran_values *state = memory;
    free(state->window);
    free(state->places);
}

vf_status vf_use_fortran_values(vf_source *source, int64_t offset, bool big_endian)
{
    TRY(vf_source_check_extent(source, offset, vf_source_bytes(source) * source->channels));
    fortran_values *state = vf_source_new_state(source, sizeof *state);
    if (!state)
        return vf_out_of_memory();
    *state = (fortran_values){.offset = offset, .swap = big_endian != VF_HOST_IS_BIG_ENDIAN};
    source->read = read_fortran;
    source->release = release_fortran;
    return VF_OK;
}
