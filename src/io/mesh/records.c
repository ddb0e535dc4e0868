/* Lets every thread of every rank write its own records into one file. */
#include "io/mesh/formats.h"

#include "io/output.h"
#include "io/ranks.h"
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH_BYTES = 1 << 19 };

/* These return 0 or an errno. */
static int write_at(int file, const char *data, int64_t bytes, int64_t offset)
{
    if (!vf_write_at(file, data, (size_t)bytes, offset))
        return errno;
    /* The disk then works while the next records are made, not only at the final flush. */
    (void)sync_file_range(file, offset, bytes, SYNC_FILE_RANGE_WRITE);
    return 0;
}

/* Moves `offset` past the records. Without a file it only measures them. */
static int write_records(const vf_records *records, int threads, int file, int64_t *offset)
{
    const int64_t batch = BATCH_BYTES / (int64_t)records->most_bytes;
    int error = 0;
#pragma omp parallel num_threads(threads) if (records->count > batch) reduction(max : error)
    {
        char *buffer = malloc(BATCH_BYTES);
        error = buffer ? 0 : ENOMEM;
#pragma omp for ordered schedule(dynamic)
        for (int64_t first = 0; first < records->count; first += batch) {
            char *end = buffer;
            for (int64_t i = first; !error && i < vf_least(first + batch, records->count); i++)
                end = records->write(records->from, i, end);
            int64_t start = 0;
#pragma omp ordered
            {
                start = *offset;
                *offset += end - buffer;
            }
            if (!error && file >= 0)
                error = write_at(file, buffer, end - buffer, start);
        }
        free(buffer);
    }
    return error;
}

static vf_status report(const vf_mesh_writer *writer, int error)
{
    return vf_agree(writer->output->exchange, error ? vf_fail(VF_ERROR_IO, "cannot write %s: %s",
                                                              writer->output->path, strerror(error))
                                                    : VF_OK);
}

/* Each rank flushes for itself, since it may be on a machine of its own. */
static int close_file(const vf_mesh_writer *writer, int file, int error)
{
    if (!error && writer->output->exchange->rank > 0 && fsync(file) != 0)
        error = errno;
    return file >= 0 && close(file) != 0 && !error ? errno : error;
}

vf_status vf_append_records(vf_mesh_writer *writer, vf_records records)
{
    const vf_exchange *exchange = writer->output->exchange;
    int64_t bytes = records.count * (int64_t)records.exact_bytes, before = 0;
    const bool is_last = exchange->rank == exchange->size - 1;
    TRY(report(writer, records.exact_bytes || is_last
                           ? 0
                           : write_records(&records, writer->threads, -1, &bytes)));
    TRY(vf_sum_over_ranks(exchange, &bytes, 1, &before));

    int64_t offset = writer->written + before;
    const int file = open(writer->output->temporary, O_WRONLY | O_CLOEXEC);
    const int error = file < 0 ? errno : write_records(&records, writer->threads, file, &offset);
    TRY(report(writer, close_file(writer, file, error)));
    writer->written = is_last ? offset : 0;
    return vf_sum_over_ranks(exchange, &writer->written, 1, NULL);
}

static char *write_byte(const void *from, int64_t index, char *to)
{
    *to = ((const char *)from)[index];
    return to + 1;
}

vf_status vf_append_header(vf_mesh_writer *writer, const void *header, size_t bytes)
{
    const int64_t count = writer->output->exchange->rank == 0 ? (int64_t)bytes : 0;
    return vf_append_records(writer, (vf_records){write_byte, header, count, 1, 1});
}

vf_status vf_bring_to_first(const vf_exchange *exchange, int from, const void *data, size_t *bytes,
                            void **brought)
{
    const bool sends = exchange->rank == from, receives = exchange->rank == 0;
    int64_t size = sends ? (int64_t)*bytes : 0;
    *brought = NULL;
    TRY(vf_sum_over_ranks(exchange, &size, 1, NULL));
    *bytes = (size_t)size;
    *brought = malloc(receives ? *bytes + 1 : 1);
    TRY(vf_agree(exchange, *brought ? VF_OK : vf_out_of_memory()));
    int64_t sent[exchange->size + 1], received[exchange->size + 1];
    for (int r = 0; r <= exchange->size; r++) {
        sent[r] = sends && r > 0 ? size : 0;
        received[r] = receives && r > from ? size : 0;
    }
    return exchange->swap(exchange->state,
                          &(vf_swap){data, sent, *brought, received, .memory = VF_MEMORY_HOST});
}
