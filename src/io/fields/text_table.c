/* Reads a table of numbers. One pass finds where blocks of rows start, and all threads parse. */
#include "io/fields/text_table.h"

#include "io/fields/block_window.h"
#include "io/points/table_header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_VALUES = 8192, MOST_TITLE_LINES = 200 };

typedef struct {
    vf_text text;
    char separator, decimal;
    bool labelled; /* each row starts with its number, as pandas and R write it */
    int64_t width, rows, block_rows;
    vf_cursor *starts; /* the first row of each block */
    vf_block_window window;
} text_table;

typedef struct {
    int64_t numbers, width; /* the second counts cells up to the last that is filled */
    bool starts_empty;
} tally;

static bool next_row(vf_cursor *cursor)
{
    while (vf_next_line(cursor))
        if (vf_is_table_row(cursor->line))
            return true;
    return false;
}

static tally tally_cells(vf_span line, char separator)
{
    tally found = {0};
    vf_span cell;
    double value;
    for (int64_t at = 0; vf_next_cell(&line, separator, &cell); at++) {
        found.numbers += vf_parse_real(cell, '.', &value) || vf_parse_real(cell, ',', &value);
        found.width = vf_is_empty(cell) ? found.width : at + 1;
        found.starts_empty |= at == 0 && vf_is_empty(cell);
    }
    return found;
}

/* Tries each separator. A line that is mostly numbers is a row, so that a bad value in the first
 * is refused instead of making it a title. */
static bool is_numeric(vf_span line, char *separator, tally *best)
{
    *best = (tally){0};
    for (const char *trial = ";\t, "; *trial; trial++) {
        const tally found = tally_cells(line, *trial);
        if (found.numbers >= 2 &&
            (!best->numbers || found.numbers * best->width > best->numbers * found.width)) {
            *best = found;
            *separator = *trial;
        }
    }
    return 2 * best->numbers > best->width;
}

static bool counts_from_zero(vf_span line, char separator)
{
    vf_span cell;
    double value = 0;
    vf_next_cell(&line, separator, &cell);
    for (int64_t at = 0; vf_next_cell(&line, separator, &cell); at++)
        if (!vf_parse_real(cell, '.', &value) || value != (double)at)
            return false;
    return true;
}

/* Whether a header leaves the first column without a name. Then that is taken off it. */
static bool names_label(vf_span *names, char separator, int64_t width)
{
    const tally found = tally_cells(*names, separator);
    vf_span rest = *names, cell;
    if (found.starts_empty && found.width == width)
        return vf_next_cell(names, separator, &cell);
    return found.width == width - 1 && vf_take_prefix(&rest, "\"V1\"");
}

/* Leaves the cursor on the first row. */
static vf_status pass_titles(const vf_source *source, text_table *table, vf_cursor *cursor,
                             vf_span *names)
{
    for (int titles = 0; titles < MOST_TITLE_LINES && vf_next_line(cursor);) {
        tally found = {0};
        const bool is_row = vf_is_table_row(cursor->line);
        if (is_row && is_numeric(cursor->line, &table->separator, &found)) {
            const bool is_header =
                found.starts_empty && counts_from_zero(cursor->line, table->separator);
            table->labelled = is_header || names_label(names, table->separator, found.width);
            table->width = found.width - table->labelled;
            if (!is_header || next_row(cursor))
                return VF_OK;
        }
        titles += is_row;
        if (is_row ||
            memchr(cursor->line.begin, '#', (size_t)(cursor->line.end - cursor->line.begin)))
            *names = cursor->line;
    }
    return vf_fail(VF_ERROR_INPUT,
                   "unknown format, or text with no row of two or more numbers; bare binary needs "
                   "%sraw, as in 64x64x32,float32,x-fastest",
                   vf_option_prefix(source));
}

static bool has_decimal_comma(const text_table *table, vf_span line)
{
    if (!memchr(line.begin, table->separator == ',' ? '"' : ',', (size_t)(line.end - line.begin)))
        return false;
    for (vf_span cell; vf_next_cell(&line, table->separator, &cell);)
        if (memchr(cell.begin, ',', (size_t)(cell.end - cell.begin)))
            return true;
    return false;
}

static vf_status index_rows(text_table *table, vf_cursor cursor)
{
    table->block_rows = 1 + BLOCK_VALUES / table->width;
    table->decimal = '.';
    int64_t left = 0; /* rows of the block */
    do {
        if (left-- == 0) {
            vf_cursor *starts =
                vf_grow_list(table->starts, table->window.block_count, sizeof cursor);
            if (!starts)
                return vf_out_of_memory();
            table->starts = starts;
            starts[table->window.block_count++] = cursor;
            left = table->block_rows - 1;
        }
        if (table->decimal == '.' && has_decimal_comma(table, cursor.line))
            table->decimal = ',';
        if (cursor.line.end - cursor.line.begin < 2 * table->width - 1)
            return vf_fail(VF_ERROR_INPUT,
                           "line %" PRId64 ": ragged row: it is too short for %" PRId64 " values",
                           cursor.number, table->width);
        vf_text_consumed(&table->text, (size_t)(cursor.next - cursor.line.begin));
        table->rows++;
    } while (next_row(&cursor));
    return VF_OK;
}

static vf_status parse_row(const text_table *table, const vf_cursor *cursor, double *values)
{
    vf_span rest = cursor->line, cell;
    int64_t column = 0;
    if (table->labelled)
        vf_next_cell(&rest, table->separator, &cell);
    for (; column < table->width && vf_next_cell(&rest, table->separator, &cell); column++)
        if (!vf_parse_real(cell, table->decimal, &values[column]))
            return vf_fail(VF_ERROR_INPUT,
                           "line %" PRId64 ": value %" PRId64 " is '%.*s', which is not a number%s",
                           cursor->number, column + 1, VF_SHOWN(cell),
                           table->decimal == ',' ? " with a decimal comma, as others here have"
                                                 : "");
    while (vf_next_cell(&rest, table->separator, &cell))
        column += !vf_is_empty(cell);
    if (column != table->width)
        return vf_fail(VF_ERROR_INPUT,
                       "line %" PRId64 ": ragged row: it has %" PRId64
                       " values, but the first has %" PRId64,
                       cursor->number, column, table->width);
    return VF_OK;
}

static vf_status parse_block(void *owner, int64_t block, int thread, char *to)
{
    const text_table *table = owner;
    vf_cursor cursor = table->starts[block];
    (void)thread;
    for (int64_t row = 0; row < table->block_rows && (row == 0 || next_row(&cursor)); row++)
        TRY(parse_row(table, &cursor, (double *)to + row * table->width));
    return VF_OK;
}

static vf_status read_table(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    text_table *table = source->state;
    const int64_t row_bytes = vf_source_row_bytes(source);
    vf_text_consumed(&table->text, (size_t)(rows * (source->file_bytes / table->rows)));
    return vf_window_read(&table->window, first_row * row_bytes, rows * row_bytes,
                          source->options.threads, values);
}

static void release_table(void *state)
{
    text_table *table = state;
    vf_text_close(&table->text);
    free(table->starts);
    free(table->window.bytes);
}

vf_status vf_text_table_open(vf_source *source, vf_span *names, char *separator)
{
    text_table *table = vf_source_new_state(source, sizeof *table);
    if (!table)
        return vf_out_of_memory();
    source->release = release_table;
    source->read = read_table;
    TRY(vf_text_open(source->path, &table->text));
    vf_cursor cursor = vf_text_start(&table->text);
    TRY(pass_titles(source, table, &cursor, names));
    TRY(index_rows(table, cursor));
    table->window.decode = parse_block;
    table->window.owner = table;
    table->window.block_bytes = table->block_rows * table->width * (int64_t)sizeof(double);
    *separator = table->separator;
    source->is_image = true;
    source->type = VF_FLOAT64;
    source->dim = source->axes = 2;
    source->shape[0] = table->rows;
    source->shape[1] = table->width;
    return vf_source_check_shape(source);
}
