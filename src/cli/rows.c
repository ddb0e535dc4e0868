/* Each thread turns one strip of rows at a time into text. */
#include "cli/rows.h"

#include "io/source.h"

#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { STRIP_BYTES = 1 << 18, MAX_THREADS = 8 };

vf_status cli_print_rows(cli_put_row *put, const void *table, int64_t rows, int64_t row_bytes)
{
    const int64_t strip = STRIP_BYTES / row_bytes;
    int error = 0;
#pragma omp parallel for ordered schedule(static, 1) if (rows > strip)                             \
    num_threads(vf_least(MAX_THREADS, omp_get_max_threads()))
    for (int64_t first = 0; first < rows; first += strip) {
        char text[STRIP_BYTES], *end = text;
        for (int64_t row = first; row < vf_least(first + strip, rows); row++)
            end = put(end, table, row);
#pragma omp ordered
        if (!error && fwrite(text, (size_t)(end - text), 1, stdout) != 1)
            error = errno;
    }
    return error ? vf_fail(VF_ERROR_IO, "cannot write to standard output: %s", strerror(error))
                 : VF_OK;
}
