/* Collects the rows of frames in memory until they are worth a part. */
#include "io/run_writer.h"

#include "io/ranks.h"
#include "io/run_file.h"
#include "io/try.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A part is written when any rank reaches one of these, or its time is up. HDF5 slows with the
 * number of ranges. */
enum { PART_BYTES = 8 << 20, MAX_RANGES = 2048 };
enum { CAUSE_BYTES = 2048 };

typedef struct {
    int64_t rows, capacity;
    char *values[VF_RUN_COLUMNS];
    int range_count;
    vf_row_range ranges[MAX_RANGES]; /* where the rows go among those of the other ranks */
} held_rows;

struct vf_run_writer {
    const vf_exchange *exchange;
    const vf_run_header *header;
    vf_run_parts parts;
    bool damaged; /* by a failure of its own, so the rows that it holds cannot be written */
    int64_t held_bytes;
    double part_seconds, part_started;
    vf_run_table tables[VF_RUN_TABLES]; /* of the next part, over all ranks */
    held_rows held[VF_RUN_TABLES];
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
        made->part_seconds = part_seconds;
        made->part_started = omp_get_wtime();
        status = vf_run_parts_open(exchange, path, mode, &made->parts);
    }
    if (status != VF_OK)
        free(made);
    *writer = status == VF_OK ? made : NULL;
    return status;
}

const vf_run_parts *vf_run_writer_parts(const vf_run_writer *writer)
{
    return &writer->parts;
}

int64_t vf_run_writer_frames(const vf_run_writer *writer)
{
    return writer->parts.saved.frames + writer->tables[0].rows;
}

static void take_columns(vf_run_table *table, const vf_run_rows *rows)
{
    table->columns[0] = (vf_run_column){"frame", VF_INT32};
    table->column_count = 1 + rows->column_count;
    for (int i = 0; i < rows->column_count; i++) {
        vf_run_column *column = &table->columns[1 + i];
        (void)snprintf(column->name, sizeof column->name, "%s", rows->columns[i].name);
        column->type = rows->columns[i].type;
    }
}

static vf_status make_room(held_rows *held, const vf_run_table *table, int64_t rows)
{
    if (rows <= held->capacity)
        return VF_OK;
    const int64_t capacity = rows + rows / 2;
    for (int i = 0; i < table->column_count; i++) {
        char *values = realloc(held->values[i], capacity * vf_type_size(table->columns[i].type));
        if (!values)
            return vf_out_of_memory();
        held->values[i] = values;
    }
    held->capacity = capacity;
    return VF_OK;
}

static vf_status hold(vf_run_writer *writer, int index, const vf_run_rows *rows)
{
    vf_run_table *table = &writer->tables[index];
    held_rows *held = &writer->held[index];
    const int32_t frame = (int32_t)vf_run_writer_frames(writer);
    if (table->column_count == 0 && rows->column_count < VF_RUN_COLUMNS)
        take_columns(table, rows);
    if (1 + rows->column_count != table->column_count)
        return vf_fail(VF_ERROR_IO, "the table '%s' cannot take %d columns in frame %d",
                       vf_run_table_name(index), rows->column_count, frame);
    if (rows->rows == 0)
        return VF_OK;
    TRY(make_room(held, table, held->rows + rows->rows));
    for (int64_t row = 0; row < rows->rows; row++)
        ((int32_t *)held->values[0])[held->rows + row] = frame;
    for (int i = 1; i < table->column_count; i++) {
        const size_t size = vf_type_size(table->columns[i].type), bytes = rows->rows * size;
        memcpy(held->values[i] + held->rows * size, rows->columns[i - 1].data, bytes);
        writer->held_bytes += (int64_t)bytes;
    }
    held->rows += rows->rows;
    return VF_OK;
}

static void add_range(held_rows *held, vf_row_range range)
{
    vf_row_range *last = held->range_count > 0 ? &held->ranges[held->range_count - 1] : NULL;
    if (last && last->first + last->count == range.first)
        last->count += range.count;
    else if (range.count > 0)
        held->ranges[held->range_count++] = range;
}

static void start_part(vf_run_writer *writer)
{
    for (int table = 0; table < VF_RUN_TABLES; table++)
        writer->tables[table].rows = writer->held[table].rows = writer->held[table].range_count = 0;
    writer->held_bytes = 0;
    writer->part_started = omp_get_wtime();
}

static bool part_is_old(const vf_run_writer *writer)
{
    return omp_get_wtime() - writer->part_started >= writer->part_seconds;
}

static vf_status write_part(vf_run_writer *writer)
{
    vf_run_file file;
    TRY(vf_run_file_create(writer->exchange, writer->parts.draft, writer->header, writer->tables,
                           &file));
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        const held_rows *held = &writer->held[table];
        if (writer->tables[table].rows == 0)
            continue;
        vf_run_file_select(&file, table, held->ranges, held->range_count);
        for (int column = 0; column < writer->tables[table].column_count; column++)
            vf_run_file_write(&file, column, held->values[column]);
    }
    TRY(vf_run_file_close(&file, VF_OK));
    TRY(vf_run_parts_add(&writer->parts, writer->tables[0].rows));
    start_part(writer);
    return VF_OK;
}

static vf_status add_frame(vf_run_writer *writer, const vf_run_rows tables[VF_RUN_TABLES])
{
    enum { DUE = VF_RUN_TABLES, SUMS };
    int64_t sums[SUMS] = {0}, before[SUMS] = {0};
    vf_status status = VF_OK;
    for (int table = 0; status == VF_OK && table < VF_RUN_TABLES; table++) {
        status = hold(writer, table, &tables[table]);
        sums[table] = tables[table].rows;
        sums[DUE] |= writer->held[table].range_count + 1 == MAX_RANGES;
    }
    sums[DUE] |= writer->held_bytes >= PART_BYTES || part_is_old(writer);
    TRY(vf_agree(writer->exchange, status));
    TRY(vf_sum_over_ranks(writer->exchange, sums, SUMS, before));
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        add_range(&writer->held[table],
                  (vf_row_range){writer->tables[table].rows + before[table], tables[table].rows});
        writer->tables[table].rows += sums[table];
    }
    return sums[DUE] ? write_part(writer) : VF_OK;
}

vf_status vf_run_writer_add(vf_run_writer *writer, const vf_run_rows tables[VF_RUN_TABLES])
{
    const vf_status status = add_frame(writer, tables);
    writer->damaged |= status != VF_OK;
    return status;
}

vf_status vf_run_writer_save(vf_run_writer *writer, bool now)
{
    if (writer->tables[0].rows == 0)
        return VF_OK;
    int64_t due = now || part_is_old(writer);
    TRY(vf_sum_over_ranks(writer->exchange, &due, 1, NULL));
    const vf_status status = due ? write_part(writer) : VF_OK;
    writer->damaged |= status != VF_OK;
    return status;
}

vf_status vf_run_writer_go_back(vf_run_writer *writer, vf_run_saved saved)
{
    start_part(writer);
    return vf_run_parts_go_back(&writer->parts, saved);
}

/* Saves the frames that were finished before a failure, which stays the one to report. */
static vf_status write_after_failure(vf_run_writer *writer, vf_status status)
{
    char cause[CAUSE_BYTES];
    (void)snprintf(cause, sizeof cause, "%s", vf_error_message());
    if (!writer->damaged && status != VF_ERROR_EXCHANGE)
        (void)write_part(writer);
    return vf_fail(status, "%s", cause);
}

vf_status vf_run_writer_close(vf_run_writer *writer, bool complete, vf_status status)
{
    if (writer->tables[0].rows > 0)
        status = status == VF_OK ? write_part(writer) : write_after_failure(writer, status);
    for (int table = 0; table < VF_RUN_TABLES; table++)
        for (int column = 0; column < VF_RUN_COLUMNS; column++)
            free(writer->held[table].values[column]);
    if (status == VF_OK && complete)
        status = vf_run_parts_publish(&writer->parts, writer->header);
    status = vf_run_parts_close(&writer->parts, status);
    free(writer);
    return status;
}
