/* Copies the files of an unfinished run into one. */
#include "io/run_join.h"

#include "io/errand.h"
#include "io/run_file.h"
#include "io/run_reader.h"
#include "io/source.h"
#include "io/try.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    COPY_ROWS = 1 << 19, /* that a rank holds of one column */
    FLUSH_BYTES = 8 << 20
};

/* Has the disk take what is copied so far, so that the last flush finds little left. */
static vf_status start_flush(void *run_file)
{
    const int file = open(((const vf_run_file *)run_file)->path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(file);
    }
    return VF_OK;
}

static vf_status copy_rows(const vf_run *run, int table, vf_row_range rows, vf_run_file *file,
                           void *values)
{
    const vf_exchange *exchange = file->exchange;
    vf_row_range mine = {0};
    vf_even_slab(rows.count, exchange->rank, exchange->size, &mine.first, &mine.count);
    mine.first += rows.first;
    vf_status status = VF_OK;
    for (int column = 0; status == VF_OK && column < run->tables[table].column_count; column++) {
        status = vf_run_read(run, table, column, mine.first, mine.count, values);
        if (status == VF_OK)
            vf_run_file_write(file, table, column, &mine, 1, values);
    }
    return vf_agree(exchange, status == VF_OK ? file->status : VF_ERROR_IO);
}

/* Piece by piece, so that each is opened once. */
static vf_status copy_pieces(const vf_run *run, vf_run_file *file, void *values, vf_errand *flush)
{
    const int64_t step = (int64_t)COPY_ROWS * file->exchange->size;
    int64_t unflushed = 0;
    for (int64_t piece = 0; piece < run->chain->count; piece++) {
        const vf_chain_link begin = run->chain->links[piece], end = run->chain->links[piece + 1];
        for (int table = 0; table < VF_RUN_TABLES; table++)
            for (int64_t at = begin.first_rows[table]; at < end.first_rows[table]; at += step) {
                const vf_row_range rows = {at, vf_least(step, end.first_rows[table] - at)};
                TRY(copy_rows(run, table, rows, file, values));
                unflushed += rows.count * vf_run_row_bytes(&run->tables[table]);
                if (unflushed < FLUSH_BYTES || file->exchange->size > 1)
                    continue;
                unflushed = 0;
                (void)vf_errand_wait(flush);
                vf_errand_start(flush, start_flush, file, true);
            }
    }
    return VF_OK;
}

static vf_status copy_run(const vf_exchange *exchange, const vf_run *run,
                          const vf_run_header *header, const char *path)
{
    vf_run_layout layout;
    vf_run_file file;
    TRY(vf_run_lay_out(exchange, path, header, run->tables, &layout));
    TRY(vf_run_file_open(exchange, path, run->tables, &layout, &file));
    void *values = calloc(COPY_ROWS, sizeof(int64_t));
    vf_status status = vf_agree(exchange, values ? VF_OK : vf_out_of_memory());
    vf_errand flush = {0};
    if (status == VF_OK)
        status = copy_pieces(run, &file, values, &flush);
    (void)vf_errand_wait(&flush);
    free(values);
    return vf_run_file_close(&file, status);
}

vf_status vf_run_join(const vf_exchange *exchange, const char *folder, int64_t frames,
                      const vf_run_header *header, const char *path)
{
    vf_run run;
    vf_status status = vf_run_open(folder, &run) == VF_OK ? VF_OK : VF_ERROR_IO;
    if (status == VF_OK && run.tables[0].rows != frames)
        status =
            vf_fail(VF_ERROR_IO, "rank %d finds parts missing from %s", exchange->rank, folder);
    status = vf_agree(exchange, status);
    if (status == VF_OK)
        status = copy_run(exchange, &run, header, path);
    vf_run_close(&run);
    return status;
}
