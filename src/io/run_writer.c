/* Collects the rows of frames until they are worth a part, which goes to the disk while the next
 * frames are tracked. */
#include "io/run_writer.h"

#include "io/errand.h"
#include "io/ranks.h"
#include "io/try.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PART_BYTES = 8 << 20,       /* a part is written when any rank holds this, or its time is up */
    MOST_TWICE_HELD = 32 << 20, /* after a larger part, rows wait for its memory */
    CAUSE_BYTES = 2048
};

/* A closed draft on its way to become a part. */
typedef struct {
    vf_errand errand;
    int64_t frames;           /* 0 if there is none */
    const vf_held_part *rows; /* that are yet to be put in it, or NULL */
    vf_run_layout layout;
} delivery;

struct vf_run_writer {
    const vf_exchange *exchange;
    const vf_run_header *header;
    vf_run_parts parts;
    bool damaged; /* by a failure of its own, so the rows that it holds cannot be written */
    bool knows_columns;
    int threads;
    double part_seconds, part_started;
    delivery sent;
    vf_held_part *next, both[2];
};

vf_status vf_run_writer_open(const vf_exchange *exchange, const char *path, vf_run_mode mode,
                             double part_seconds, const vf_run_header *header,
                             vf_run_writer **writer)
{
    vf_run_writer *made = calloc(1, sizeof *made);
    vf_status status = vf_agree(exchange, made ? VF_OK : vf_out_of_memory());
    if (made && status == VF_OK) {
        made->exchange = exchange;
        made->header = header;
        made->threads = 1;
        made->part_seconds = part_seconds;
        made->part_started = omp_get_wtime();
        made->next = made->both;
        status = vf_run_parts_open(exchange, path, mode, &made->parts);
    }
    if (status != VF_OK)
        free(made);
    *writer = status == VF_OK ? made : NULL;
    return status;
}

void vf_run_writer_use_threads(vf_run_writer *writer, int threads)
{
    writer->threads = threads;
}

const vf_run_parts *vf_run_writer_parts(const vf_run_writer *writer)
{
    return &writer->parts;
}

static int64_t held_frames(const vf_run_writer *writer)
{
    return writer->next == writer->sent.rows ? 0 : writer->next->tables[0].rows;
}

int64_t vf_run_writer_frames(const vf_run_writer *writer)
{
    return writer->parts.saved.frames + writer->sent.frames + held_frames(writer);
}

static vf_status fill_draft(const vf_run_writer *writer, const vf_held_part *part)
{
    vf_run_file file;
    TRY(vf_run_file_open(writer->exchange, writer->parts.draft, part->tables, &writer->sent.layout,
                         &file));
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        const vf_held_table *held = &part->held[table];
        for (int i = 0; part->tables[table].rows > 0 && i < part->tables[table].column_count; i++)
            vf_run_file_write(&file, table, i, held->ranges, held->range_count, held->values[i]);
    }
    return vf_run_file_close(&file, VF_OK);
}

static vf_status deliver(void *opaque)
{
    const vf_run_writer *writer = opaque;
    if (writer->sent.rows)
        TRY(fill_draft(writer, writer->sent.rows));
    return vf_run_parts_name_draft(&writer->parts);
}

static vf_status await_delivery(vf_run_writer *writer)
{
    const vf_status status = vf_errand_wait(&writer->sent.errand);
    if (writer->next == writer->sent.rows)
        vf_held_clear(writer->next);
    writer->sent.rows = NULL;
    return status;
}

static vf_status confirm_delivery(vf_run_writer *writer)
{
    const int64_t frames = writer->sent.frames;
    if (frames == 0)
        return VF_OK;
    const vf_status status = vf_agree(writer->exchange, await_delivery(writer));
    writer->sent.frames = 0;
    writer->damaged |= status != VF_OK;
    if (status == VF_OK)
        vf_run_parts_count(&writer->parts, frames);
    return status;
}

vf_held_part *vf_run_writer_held(vf_run_writer *writer)
{
    if (writer->next == writer->sent.rows)
        (void)await_delivery(writer); /* its failure is reported with the next part */
    return writer->next;
}

vf_status vf_run_writer_hold(vf_run_writer *writer, int64_t frame,
                             const vf_run_rows tables[VF_RUN_TABLES])
{
    return vf_held_add(vf_run_writer_held(writer), frame, tables, writer->threads);
}

/* HDF5 and MPI serve one thread. So several ranks write their rows at once, but one that is alone
 * leaves room for them, and fills it afterwards. */
static vf_status write_draft(vf_run_writer *writer)
{
    vf_held_part *part = writer->next;
    if (!writer->knows_columns) /* split in time, a rank may not have seen a frame yet */
        TRY(vf_share_bytes(writer->exchange, part->tables, sizeof part->tables));
    writer->knows_columns = true;
    TRY(vf_run_lay_out(writer->exchange, writer->parts.draft, writer->header, part->tables,
                       &writer->sent.layout));
    return writer->exchange->size == 1 ? VF_OK : fill_draft(writer, part);
}

static vf_status write_part(vf_run_writer *writer, bool aside)
{
    TRY(confirm_delivery(writer));
    const vf_status status = write_draft(writer);
    writer->damaged |= status != VF_OK;
    TRY(status);

    vf_held_part *part = writer->next;
    writer->sent.frames = part->tables[0].rows;
    writer->sent.rows = writer->exchange->size == 1 ? part : NULL;
    if (writer->sent.rows && aside && vf_held_bytes(part) <= MOST_TWICE_HELD)
        writer->next = &writer->both[part == writer->both];
    if (writer->next != writer->sent.rows)
        vf_held_clear(writer->next);
    if (writer->exchange->rank == 0)
        vf_errand_start(&writer->sent.errand, deliver, writer, aside);
    writer->part_started = omp_get_wtime();
    return aside ? VF_OK : confirm_delivery(writer);
}

static bool part_is_old(const vf_run_writer *writer)
{
    return omp_get_wtime() - writer->part_started >= writer->part_seconds;
}

/* Only a part that is due by its size comes often enough to be worth a thread. */
enum { DUE, LARGE, REASONS };

static void find_reasons(const vf_run_writer *writer, int64_t reasons[REASONS])
{
    reasons[LARGE] = vf_held_bytes(writer->next) >= PART_BYTES;
    reasons[DUE] = reasons[LARGE] || part_is_old(writer) || vf_held_has_many_ranges(writer->next);
}

vf_status vf_run_writer_settle(vf_run_writer *writer)
{
    int64_t reasons[REASONS];
    vf_held_drop_loose(vf_run_writer_held(writer));
    find_reasons(writer, reasons);
    TRY(vf_sum_over_ranks(writer->exchange, reasons, REASONS, NULL));
    return reasons[DUE] && held_frames(writer) > 0 ? write_part(writer, reasons[LARGE]) : VF_OK;
}

vf_status vf_run_writer_add(vf_run_writer *writer, const vf_run_rows tables[VF_RUN_TABLES])
{
    enum { SUMS = VF_RUN_TABLES + REASONS };
    int64_t sums[SUMS] = {0}, before[SUMS] = {0}, *reasons = sums + VF_RUN_TABLES;
    TRY(vf_agree(writer->exchange,
                 vf_run_writer_hold(writer, vf_run_writer_frames(writer), tables)));
    for (int table = 0; table < VF_RUN_TABLES; table++)
        sums[table] = tables[table].rows;
    find_reasons(writer, reasons);
    TRY(vf_sum_over_ranks(writer->exchange, sums, SUMS, before));
    vf_row_share shares[VF_RUN_TABLES];
    for (int table = 0; table < VF_RUN_TABLES; table++)
        shares[table] = (vf_row_share){sums[table], before[table], tables[table].rows};
    vf_held_place(writer->next, shares);
    return reasons[DUE] ? write_part(writer, reasons[LARGE]) : VF_OK;
}

vf_status vf_run_writer_save(vf_run_writer *writer, bool now)
{
    TRY(confirm_delivery(writer));
    if (held_frames(writer) == 0)
        return VF_OK;
    return now ? write_part(writer, false) : vf_run_writer_settle(writer);
}

vf_status vf_run_writer_go_back(vf_run_writer *writer, vf_run_saved saved)
{
    TRY(confirm_delivery(writer));
    vf_held_clear(writer->next);
    return vf_run_parts_go_back(&writer->parts, saved);
}

/* Saves the frames that were finished before a failure, which stays the one to report. */
static vf_status write_after_failure(vf_run_writer *writer, vf_status status)
{
    char cause[CAUSE_BYTES];
    (void)snprintf(cause, sizeof cause, "%s", vf_error_message());
    if (!writer->damaged && status != VF_ERROR_EXCHANGE)
        (void)vf_run_writer_save(writer, true);
    (void)await_delivery(writer);
    return vf_fail(status, "%s", cause);
}

vf_status vf_run_writer_close(vf_run_writer *writer, bool complete, vf_status status)
{
    status =
        status == VF_OK ? vf_run_writer_save(writer, true) : write_after_failure(writer, status);
    vf_held_free(&writer->both[0]);
    vf_held_free(&writer->both[1]);
    if (status == VF_OK && complete)
        status = vf_run_parts_publish(&writer->parts, writer->header, writer->threads);
    status = vf_run_parts_close(&writer->parts, status);
    free(writer);
    return status;
}
