/* Transposes values that can only be read in order, by way of a file in memory. */
#include "io/fields/formats.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20 };

static vf_status copy_rows(const vf_source *source, int to)
{
    vf_source *stream = source->inner;
    const int64_t row_bytes = vf_source_row_bytes(stream), all_rows = vf_source_rows(stream);
    const int64_t piece = 1 + PIECE_BYTES / row_bytes;
    char *values = malloc((size_t)(piece * row_bytes));
    vf_status status = values ? VF_OK : vf_out_of_memory();
    for (int64_t row = 0; status == VF_OK && row < all_rows; row += piece) {
        const int64_t rows = vf_least(piece, all_rows - row);
        status = vf_read_part(source, stream, row, rows, values);
        if (status == VF_OK && write(to, values, (size_t)(rows * row_bytes)) != rows * row_bytes)
            status = vf_out_of_memory();
    }
    free(values);
    return status;
}

static vf_status read_first(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const int copy = memfd_create("voroflip", MFD_CLOEXEC);
    if (copy < 0)
        return vf_out_of_memory();
    const vf_status status = copy_rows(source, copy);
    if (status != VF_OK) {
        close(copy);
        return status;
    }
    vf_source_replace_file(source, copy, vf_source_bytes(source->inner));
    TRY(vf_use_fortran_values(source, 0, VF_HOST_IS_BIG_ENDIAN));
    return source->read(source, first_row, rows, values);
}

vf_status vf_use_fortran_stream(vf_source *source)
{
    source->read = read_first;
    return vf_check_held((double)vf_source_bytes(source->inner));
}
