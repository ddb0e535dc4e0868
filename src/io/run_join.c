/* Copies the files of an unfinished run into one. */
#include "io/run_join.h"

#include "io/run_file.h"
#include "io/run_reader.h"
#include "io/source.h"
#include "io/try.h"

#include <stdlib.h>

enum {
    COPY_ROWS = 1 << 19, /* that a rank holds of one column */
    BUFFER_BYTES = COPY_ROWS * sizeof(int64_t)
};

typedef struct {
    const vf_run *run;
    vf_run_file file;
    char *buffers;
    size_t turn;
} copier;

static vf_status copy_rows(copier *self, int table, vf_row_range rows)
{
    vf_run_file *file = &self->file;
    const vf_exchange *exchange = file->exchange;
    vf_row_range mine = {0};
    vf_even_slab(rows.count, exchange->rank, exchange->size, &mine.first, &mine.count);
    mine.first += rows.first;
    vf_status status = VF_OK;
    for (int column = 0;
         status == VF_OK && file->status == VF_OK && column < file->tables[table].column_count;
         column++) {
        char *values = self->buffers + self->turn * BUFFER_BYTES;
        self->turn = file->shared ? 0 : (self->turn + 1) % VF_WRITE_BUFFERS;
        status = vf_run_read(self->run, table, column, mine.first, mine.count, values);
        if (status == VF_OK)
            vf_run_file_write(file, table, column, &mine, 1, values);
    }
    return vf_agree(exchange, status == VF_OK ? file->status : VF_ERROR_IO);
}

/* Piece by piece, so that each is opened once. */
static vf_status copy_pieces(copier *self)
{
    const vf_run_chain *chain = self->run->chain;
    const int64_t step = (int64_t)COPY_ROWS * self->file.exchange->size;
    for (int64_t piece = 0; piece < chain->count; piece++) {
        const vf_chain_link begin = chain->links[piece], end = chain->links[piece + 1];
        for (int table = 0; table < VF_RUN_TABLES; table++)
            for (int64_t at = begin.first_rows[table]; at < end.first_rows[table]; at += step)
                TRY(copy_rows(self, table,
                              (vf_row_range){at, vf_least(step, end.first_rows[table] - at)}));
    }
    return VF_OK;
}

static vf_status copy_run(const vf_exchange *exchange, const vf_run *run,
                          const vf_run_header *header, const char *path)
{
    vf_run_layout layout;
    copier self = {.run = run};
    TRY(vf_run_lay_out(exchange, path, header, run->tables, &layout));
    TRY(vf_run_file_open(exchange, path, run->tables, &layout, &self.file));
    self.buffers = malloc((size_t)VF_WRITE_BUFFERS * BUFFER_BYTES);
    vf_status status = vf_agree(exchange, self.buffers ? VF_OK : vf_out_of_memory());
    if (status == VF_OK)
        status = copy_pieces(&self);
    status = vf_run_file_close(&self.file, status);
    free(self.buffers);
    return status;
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
