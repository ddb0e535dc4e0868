/* Threads turn strips of rows into text, and whichever is free writes the next that is ready. */
#include "cli/rows.h"

#include "io/source.h"
#include "io/try.h"

#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STRIP_BYTES = 1 << 18, MAX_THREADS = 16, STRIPS_PER_THREAD = 4 };

typedef struct {
    size_t length;
    char text[STRIP_BYTES];
} strip;

static void fill_strip(strip *to, cli_put_row *put, const void *table, int64_t first, int64_t end)
{
    char *at = to->text;
    for (int64_t row = first; row < end; row++)
        at = put(at, table, row);
    to->length = (size_t)(at - to->text);
}

vf_status cli_print_rows(cli_put_row *put, const void *table, int64_t rows, int64_t row_bytes)
{
    const int64_t each = STRIP_BYTES / row_bytes;
    const int threads = rows > each ? (int)vf_least(MAX_THREADS, omp_get_max_threads()) : 1;
    const int ring = threads > 1 ? threads * STRIPS_PER_THREAD : 1;
    strip *strips = malloc((size_t)ring * sizeof *strips);
    if (!strips)
        return vf_out_of_memory();
    int error = 0;
    /* libgomp can leak the table of dependences if another thread than the first makes the tasks.
     */
#pragma omp parallel num_threads(threads)
#pragma omp master
    for (int64_t first = 0; first < rows; first += each) {
        strip *own = &strips[first / each % ring];
#pragma omp task depend(out : own[0])
        fill_strip(own, put, table, first, vf_least(first + each, rows));
#pragma omp task depend(in : own[0]) depend(inout : error)
        if (!error && fwrite(own->text, own->length, 1, stdout) != 1)
            error = errno;
    }
    free(strips);
    return error ? vf_fail(VF_ERROR_IO, "cannot write to standard output: %s", strerror(error))
                 : VF_OK;
}
