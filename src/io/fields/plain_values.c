/* Reads values that lie in a file as they would in memory. */
#include "io/fields/formats.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Small enough to be in the cache still when its bytes are swapped. */
enum { PIECE_BYTES = 128 << 10 };

typedef struct {
    int64_t offset;
    bool big_endian;
} plain_values;

bool vf_read_at(int file, int64_t offset, int64_t bytes, void *to)
{
    for (int64_t done = 0; done < bytes;) {
        const ssize_t got = pread(file, (char *)to + done, (size_t)(bytes - done), offset + done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += vf_most(got, 0);
    }
    return true;
}

vf_status vf_read_failed(void)
{
    return vf_fail(VF_ERROR_IO,
                   "reading failed; the file was cut short, or the disk gave an error");
}

vf_status vf_read_values(const vf_source *source, int64_t offset, int64_t bytes, bool big_endian,
                         void *values)
{
    const int64_t size = (int64_t)vf_type_size(source->type);
    bool failed = false;
    /* One core cannot copy out of the page cache as fast as the others can threshold. */
#pragma omp parallel for num_threads(source->options.threads) reduction(||                         \
                                                                        : failed)                  \
    schedule(dynamic) if (bytes > 2 * PIECE_BYTES)
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        const int64_t length = vf_least(PIECE_BYTES, bytes - at);
        if (!vf_read_at(source->file, offset + at, length, (char *)values + at))
            failed = true;
        else if (big_endian != VF_HOST_IS_BIG_ENDIAN)
            vf_swap_bytes((char *)values + at, (size_t)size, length / size);
    }
    return failed ? vf_read_failed() : VF_OK;
}

static vf_status read_plain(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    const plain_values *plain = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    return vf_read_values(source, plain->offset + first_row * row_bytes, rows * row_bytes,
                          plain->big_endian, values);
}

vf_status vf_use_plain_values(vf_source *source, int64_t offset, bool big_endian)
{
    TRY(vf_source_check_extent(source, offset, vf_source_bytes(source)));
    plain_values *plain = vf_source_new_state(source, sizeof *plain);
    if (!plain)
        return vf_out_of_memory();
    *plain = (plain_values){offset, big_endian};
    source->read = read_plain;
    source->is_plain = true;
    source->plain_offset = offset;
    return VF_OK;
}
