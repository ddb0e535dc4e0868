/* A list of numbers in a text table. */
#include "io/points/number_list.h"

#include "io/array_rows.h"
#include "io/host.h"
#include "io/points/column_names.h"
#include "io/points/table_lines.h"
#include "io/try.h"
#include "io/values.h"

#include <math.h>
#include <stdlib.h>

/* The numbers take the place of a point's x. */
#define NUMBER VF_ROLE_X

typedef struct {
    const char *const *names;
    vf_columns columns;
    vf_number_list *list;
    int64_t capacity;
} list_reader;

static bool is_row_of_numbers(vf_span line)
{
    return vf_is_table_row(line) && vf_holds_a_number(line);
}

/* Takes the line as the header if it names a wanted column. */
static bool take_header(list_reader *reader, vf_span line)
{
    for (const char *separator = VF_SEPARATORS; *separator; separator++) {
        vf_columns columns;
        if (vf_find_column(vf_without_comment_sign(line), *separator, reader->names, &columns)) {
            reader->columns = columns;
            return true;
        }
    }
    return false;
}

static bool holds_only_numbers(vf_span line)
{
    vf_span cell;
    return vf_separator_of_numbers(line) || (vf_next_cell(&line, ';', &cell) && vf_is_number(cell));
}

/* Taking one of these for a title would shift all later numbers by a frame. */
static bool stands_for_a_number(vf_span line)
{
    static const char *const marks[] = {"n/a", "na", "none", "null", "?"};
    line = vf_trimmed(line);
    for (size_t at = 0; at < sizeof marks / sizeof *marks; at++)
        if (vf_is_word(line, marks[at]))
            return true;
    return vf_is_table_row(line) && vf_take_prefix(&line, "#"); /* a spreadsheet's error */
}

/* A title may hold numbers too, so rows start at a line of nothing else, or under a header. */
static void find_first_row(list_reader *reader, vf_cursor *cursor)
{
    for (vf_cursor ahead = *cursor; vf_next_line(&ahead); *cursor = ahead) {
        if (stands_for_a_number(ahead.line))
            return;
        if (!is_row_of_numbers(ahead.line))
            take_header(reader, ahead.line);
        else if (vf_has_role(&reader->columns, NUMBER) || holds_only_numbers(ahead.line))
            return;
    }
}

static vf_status add_cell(list_reader *reader, vf_span cell)
{
    vf_number_list *list = reader->list;
    if (list->count == reader->capacity) {
        reader->capacity = 2 * list->count + 64;
        double *values = reallocarray(list->values, (size_t)reader->capacity, sizeof *values);
        if (!values)
            return vf_out_of_memory();
        list->values = values;
    }
    TRY(vf_read_finite_cell(&reader->columns, NUMBER, cell, &list->values[list->count]));
    list->count++;
    return VF_OK;
}

static vf_status read_only_row(list_reader *reader, vf_span row, char separator)
{
    reader->columns.decimal = separator != ',' && vf_span_has(row, ',') ? ',' : '.';
    for (vf_span cell; vf_next_cell(&row, separator, &cell);)
        if (!vf_is_empty(cell))
            TRY(add_cell(reader, cell));
    return VF_OK;
}

static vf_status read_column(list_reader *reader, vf_text *text, vf_cursor cursor)
{
    TRY(vf_find_decimal_mark(text, cursor, &reader->columns));
    while (vf_next_line(&cursor)) {
        vf_span cells[VF_ROLES];
        if (!vf_is_table_row(cursor.line))
            continue;
        TRY(vf_at_line(&cursor, vf_split_row(&reader->columns, cursor.line, cells)));
        TRY(vf_at_line(&cursor, add_cell(reader, cells[NUMBER])));
    }
    return VF_OK;
}

/* Rows such as 0,5 are one number or two, but one column is plain if any row has only one. */
static bool has_one_column(vf_cursor cursor)
{
    while (vf_next_line(&cursor))
        if (is_row_of_numbers(cursor.line) && !vf_separator_of_numbers(cursor.line) &&
            holds_only_numbers(cursor.line))
            return true;
    return false;
}

static bool next_row(vf_cursor *cursor)
{
    while (vf_next_line(cursor))
        if (vf_is_table_row(cursor->line))
            return true;
    return false;
}

static vf_status read_list(list_reader *reader, vf_text *text)
{
    vf_columns *columns = &reader->columns;
    vf_cursor cursor = vf_text_start(text);
    find_first_row(reader, &cursor);
    vf_cursor first = cursor;
    if (!next_row(&first))
        return vf_fail(VF_ERROR_INPUT, "%s has no row of numbers", text->path);
    if (vf_has_role(columns, NUMBER) && vf_fit_separator(first.line, columns))
        return read_column(reader, text, cursor);

    *columns = vf_no_columns(';');
    columns->position[NUMBER] = 0;
    columns->name[NUMBER] = vf_span_of("1");
    columns->least = columns->most = 1;
    if (has_one_column(cursor))
        return read_column(reader, text, cursor);
    const char separator = vf_separator_of_numbers(first.line);
    vf_cursor second = first;
    if (separator && !vf_is_number(vf_trimmed(first.line)) && !next_row(&second))
        return vf_at_line(&first, read_only_row(reader, first.line, separator));
    return vf_at_line(&first, vf_fail(VF_ERROR_INPUT,
                                      "'%.*s' may be several columns; put a header above the rows "
                                      "that calls the right one '%s'",
                                      VF_SHOWN(first.line), reader->names[0]));
}

static vf_status read_lent(const char *name, const vf_array *array, vf_number_list *list)
{
    if (array->axes != 1)
        return vf_fail(VF_ERROR_INPUT, "%s has %d axes, but a list has one", name, array->axes);
    const int64_t count = array->shape[0];
    void *stored = calloc((size_t)count + 1, vf_type_size(array->type));
    list->values = calloc((size_t)count + 1, sizeof *list->values);
    if (stored && list->values) {
        vf_array_read(array, 0, 1, 1, stored);
        vf_widen(array->type, stored, 0, count, list->values);
    }
    const bool read = stored && list->values;
    free(stored);
    if (!read)
        return vf_out_of_memory();
    for (; list->count < count; list->count++)
        if (!isfinite(list->values[list->count]))
            return vf_fail(VF_ERROR_INPUT, "%s holds %g", name, list->values[list->count]);
    return VF_OK;
}

vf_status vf_read_number_list(const char *path, const char *const *names, vf_number_list *list)
{
    *list = (vf_number_list){0};
    const vf_array *lent = vf_lent_array(path);
    if (lent)
        return read_lent(path, lent, list);
    list_reader reader = {.names = names, .columns = vf_no_columns(';'), .list = list};
    vf_text text;
    vf_status status = vf_text_open(path, &text);
    if (status == VF_OK)
        status = read_list(&reader, &text);
    vf_text_close(&text);
    return status;
}
