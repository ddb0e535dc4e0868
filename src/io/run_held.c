/* One rank's rows of the next part, in memory. */
#include "io/run_held.h"

#include "io/source.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STRIP_ROWS = 1 << 13 }; /* that a thread copies at a time */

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

static vf_status make_room(vf_held_table *held, const vf_run_table *table, int64_t rows)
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

static void copy_strip(vf_held_table *held, int32_t frame, const vf_run_rows *rows, int64_t first)
{
    const int64_t count = vf_least(STRIP_ROWS, rows->rows - first), at = held->rows + first;
    int32_t *frames = (int32_t *)held->values[0] + at;
    for (int64_t row = 0; row < count; row++)
        frames[row] = frame;
    for (int i = 0; i < rows->column_count; i++) {
        const size_t size = vf_type_size(rows->columns[i].type);
        memcpy(held->values[1 + i] + at * size, (const char *)rows->columns[i].data + first * size,
               count * size);
    }
}

static void copy_rows(vf_held_table *held, int32_t frame, const vf_run_rows *rows, int threads)
{
    if (rows->rows > STRIP_ROWS) {
#pragma omp parallel for num_threads(threads)
        for (int64_t first = 0; first < rows->rows; first += STRIP_ROWS)
            copy_strip(held, frame, rows, first);
    } else if (rows->rows > 0) {
        copy_strip(held, frame, rows, 0);
    }
    held->rows += rows->rows;
}

vf_status vf_held_add(vf_held_part *part, int64_t frame, const vf_run_rows tables[VF_RUN_TABLES],
                      int threads)
{
    for (int index = 0; index < VF_RUN_TABLES; index++) {
        const vf_run_rows *rows = &tables[index];
        vf_run_table *table = &part->tables[index];
        vf_held_table *held = &part->held[index];
        if (table->column_count == 0 && rows->column_count < VF_RUN_COLUMNS)
            take_columns(table, rows);
        if (1 + rows->column_count != table->column_count)
            return vf_fail(VF_ERROR_IO, "the table '%s' cannot take %d columns in frame %" PRId64,
                           vf_run_table_name(index), rows->column_count, frame);
        TRY(make_room(held, table, held->rows + rows->rows));
        copy_rows(held, (int32_t)frame, rows, threads);
    }
    return VF_OK;
}

void *vf_held_loose(vf_held_part *part, int table, const char *column, int64_t *rows)
{
    const vf_held_table *held = &part->held[table];
    const vf_run_column *columns = part->tables[table].columns;
    *rows = 0;
    for (int i = 0; held->rows > held->placed && i < part->tables[table].column_count; i++)
        if (strcmp(columns[i].name, column) == 0) {
            *rows = held->rows - held->placed;
            return held->values[i] + held->placed * vf_type_size(columns[i].type);
        }
    return NULL;
}

static void add_range(vf_held_table *held, vf_row_range range)
{
    vf_row_range *last = held->range_count > 0 ? &held->ranges[held->range_count - 1] : NULL;
    if (last && last->first + last->count == range.first)
        last->count += range.count;
    else if (range.count > 0)
        held->ranges[held->range_count++] = range;
    held->placed += range.count;
}

void vf_held_place(vf_held_part *part, const vf_row_share shares[VF_RUN_TABLES])
{
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        int64_t *rows = &part->tables[table].rows;
        add_range(&part->held[table],
                  (vf_row_range){*rows + shares[table].before, shares[table].mine});
        *rows += shares[table].total;
    }
}

void vf_held_drop_loose(vf_held_part *part)
{
    for (int table = 0; table < VF_RUN_TABLES; table++)
        part->held[table].rows = part->held[table].placed;
}

int64_t vf_held_bytes(const vf_held_part *part)
{
    int64_t bytes = 0;
    for (int table = 0; table < VF_RUN_TABLES; table++)
        bytes += part->held[table].rows * vf_run_row_bytes(&part->tables[table]);
    return bytes;
}

bool vf_held_has_many_ranges(const vf_held_part *part)
{
    bool many = false;
    for (int table = 0; table < VF_RUN_TABLES; table++)
        many |= part->held[table].range_count >= VF_RANGES_OF_A_PART;
    return many;
}

void vf_held_clear(vf_held_part *part)
{
    for (int table = 0; table < VF_RUN_TABLES; table++) {
        vf_held_table *held = &part->held[table];
        part->tables[table].rows = held->rows = held->placed = held->range_count = 0;
    }
}

void vf_held_free(vf_held_part *part)
{
    for (int table = 0; table < VF_RUN_TABLES; table++)
        for (int column = 0; column < VF_RUN_COLUMNS; column++)
            free(part->held[table].values[column]);
}
