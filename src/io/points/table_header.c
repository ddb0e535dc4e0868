/* Finds where the rows of a text table begin, and what its columns hold. */
#include "io/points/table_header.h"

#include "io/points/column_names.h"
#include "io/try.h"

#include <inttypes.h>

enum { MOST_TITLE_LINES = 200, MOST_UNIT_LINES = 3 };

typedef struct {
    vf_columns columns;
    vf_span repeated; /* a name that two columns have, if it would be used */
    int roles;        /* that have a column */
    vf_cursor place;
} table_header;

/* True if the names include x and y. */
static bool read_names(vf_span names, char separator, table_header *header)
{
    vf_columns *columns = &header->columns;
    header->repeated = vf_name_columns(names, separator, columns);
    header->roles = 0;
    for (vf_role role = 0; role < VF_ROLE_RADIUS; role++)
        header->roles += vf_has_role(columns, role);
    return vf_has_role(columns, VF_ROLE_X) && vf_has_role(columns, VF_ROLE_Y);
}

/* Replaces `header` if the cursor's line is one that names no fewer roles. */
static bool take_header(const vf_cursor *cursor, table_header *header)
{
    const vf_span names = vf_without_comment_sign(cursor->line);
    table_header candidate = {.place = *cursor};
    for (const char *separator = VF_SEPARATORS; *separator; separator++)
        if (read_names(names, *separator, &candidate) && candidate.roles >= header->roles) {
            *header = candidate;
            return true;
        }
    return false;
}

static vf_status refuse_repeats(const table_header *header)
{
    if (vf_is_empty(header->repeated))
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT, "two columns are named %.*s; name them anew with --columns",
                   VF_SHOWN(header->repeated));
}

/* Rows start at the first line under the header that holds a number. A title or a remark may also
 * speak of x and y, so a better header may yet follow. */
static vf_status follow_header(vf_cursor *cursor, table_header *header, int *skipped)
{
    bool has_rows = false;
    vf_cursor ahead = *cursor = header->place;
    for (; vf_next_line(&ahead); *cursor = ahead) {
        const bool is_row = vf_is_table_row(ahead.line);
        const bool numeric = is_row && vf_holds_a_number(ahead.line);
        if (!numeric && take_header(&ahead, header)) {
            *skipped = 0;
        } else if (numeric || (is_row && *skipped == MOST_UNIT_LINES)) {
            has_rows = true;
            break;
        } else if (is_row) {
            ++*skipped;
        }
    }
    TRY(vf_at_line(&header->place, refuse_repeats(header)));
    if (has_rows && !vf_fit_separator(ahead.line, &header->columns))
        return vf_at_line(&ahead, vf_fail(VF_ERROR_INPUT,
                                          "ragged row: it does not have the %" PRId64
                                          " columns that line %" PRId64
                                          " names; if that is no header, give --columns",
                                          header->columns.least, header->place.number));
    return VF_OK;
}

/* With the names given, rows start at the first line that holds a number. */
static vf_status follow_names(vf_cursor *cursor, const char *names, table_header *header)
{
    if (!read_names(vf_span_of(names), ',', header))
        return vf_fail(VF_ERROR_INPUT, "--columns must name x and y, as in id,frame,x,y");
    TRY(refuse_repeats(header));
    header->columns.separator = VF_SEPARATORS[0];
    for (vf_cursor ahead = *cursor; vf_next_line(&ahead); *cursor = ahead) {
        if (!vf_is_table_row(ahead.line) || !vf_holds_a_number(ahead.line))
            continue;
        if (vf_fit_separator(ahead.line, &header->columns))
            return VF_OK;
        return vf_at_line(&ahead, vf_fail(VF_ERROR_INPUT,
                                          "the row does not have the %" PRId64
                                          " columns that --columns names",
                                          header->columns.most));
    }
    return vf_fail(VF_ERROR_INPUT, "%s has no row of numbers", cursor->text->path);
}

/* A table without names has x, y and perhaps z. */
static vf_status follow_numbers(vf_cursor *cursor, table_header *header)
{
    vf_cursor ahead = *cursor;
    while (vf_next_line(&ahead) && !vf_is_table_row(ahead.line))
        *cursor = ahead;
    const char separator = vf_is_table_row(ahead.line) ? vf_separator_of_numbers(ahead.line) : 0;
    if (!separator)
        return vf_fail(VF_ERROR_INPUT,
                       "%s: unknown format, or a table with no columns named x and y (line %" PRId64
                       " is '%.*s'); name a table's columns with --columns, as in id,frame,x,y",
                       cursor->text->path, ahead.number, VF_SHOWN(ahead.line));
    const int64_t width = vf_row_width(ahead.line, separator);
    if (width > 3)
        return vf_at_line(&ahead, vf_fail(VF_ERROR_INPUT,
                                          "the table has %" PRId64 " columns and no names for "
                                          "them; give those with --columns, as in id,frame,x,y, or "
                                          "read a field with --as field",
                                          width));
    read_names(vf_span_of(width == 2 ? "x,y" : "x,y,z"), ',', header);
    header->columns.separator = separator;
    return VF_OK;
}

static bool find_header(vf_cursor cursor, table_header *header)
{
    for (int titles = 0; titles < MOST_TITLE_LINES && vf_next_line(&cursor);) {
        if (take_header(&cursor, header))
            return true;
        if (vf_is_table_row(cursor.line) && vf_separator_of_numbers(cursor.line))
            return false;
        titles += vf_is_table_row(cursor.line);
    }
    return false;
}

vf_status vf_find_table_header(vf_cursor *cursor, const char *names, vf_columns *columns,
                               int *skipped)
{
    table_header header = {0};
    *skipped = 0;
    if (names)
        TRY(follow_names(cursor, names, &header));
    else if (find_header(*cursor, &header))
        TRY(follow_header(cursor, &header, skipped));
    else
        TRY(follow_numbers(cursor, &header));
    *columns = header.columns;
    return VF_OK;
}
