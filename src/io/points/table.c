/* Finds the frames of a text table, whose rows may come in any order. */
#include "io/points/rows.h"
#include "io/points/table_header.h"

#include "io/try.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Whether a comma could be grouping thousands, as in 1,234 but not 0,234 or 1,23. */
static bool may_group_thousands(vf_span cell, const char *comma)
{
    vf_take_prefix(&cell, "-");
    const ptrdiff_t before = comma - cell.begin;
    return before >= 1 && before <= 3 && *cell.begin != '0' && cell.end - comma == 4 &&
           isdigit((unsigned char)comma[2]) && isdigit((unsigned char)comma[3]);
}

/* The first cell that leaves no doubt gives the decimal mark of the whole table. */
static vf_status find_decimal_mark(vf_cursor cursor, vf_rows *rows)
{
    vf_columns *columns = &rows->columns;
    vf_cursor doubt = {0};
    while (vf_next_line(&cursor)) {
        vf_span cells[VF_ROLES];
        if (!vf_is_table_row(cursor.line))
            continue;
        TRY(vf_at_line(&cursor, vf_split_row(columns, cursor.line, cells)));
        vf_text_consumed(&rows->text, (size_t)(cursor.next - cursor.line.begin));
        for (int role = 0; role < VF_ROLES; role++)
            for (const char *at = cells[role].begin; at < cells[role].end; at++) {
                if (*at != '.' && *at != ',')
                    continue;
                /* Programs write semicolons because their decimal mark is the comma. */
                if (*at == '.' || columns->separator == ';' ||
                    !may_group_thousands(cells[role], at)) {
                    columns->decimal = *at;
                    return VF_OK;
                }
                if (!doubt.text)
                    doubt = (vf_cursor){cursor.text, .line = cells[role], .number = cursor.number};
            }
    }
    if (!doubt.text)
        return VF_OK;
    return vf_at_line(&doubt, vf_fail(VF_ERROR_INPUT,
                                      "the comma in '%.*s' may be a decimal mark or group "
                                      "thousands; save the table with decimal points, or with "
                                      "semicolons between the columns",
                                      VF_SHOWN(doubt.line)));
}

/* `known` is the text of `time`, which spares reading it again on each row of a frame. */
static vf_status read_time(const vf_columns *columns, vf_span row, vf_span *known, double *time)
{
    vf_span cells[VF_ROLES];
    vf_span *cell = &cells[VF_ROLE_TIME];
    if (!vf_cell_at(row, columns->separator, columns->position[VF_ROLE_TIME], cell))
        TRY(vf_split_row(columns, row, cells));
    if (known->begin && vf_spans_equal(*cell, *known))
        return VF_OK;
    *known = *cell;
    TRY(vf_read_cell(columns, VF_ROLE_TIME, *cell, time));
    if (!isfinite(*time))
        return vf_fail(VF_ERROR_INPUT, "column %.*s holds '%.*s', which is not finite",
                       VF_SHOWN(columns->name[VF_ROLE_TIME]), VF_SHOWN(*cell));
    return VF_OK;
}

static vf_status index_frames(vf_cursor cursor, vf_rows *rows)
{
    const bool timed = vf_has_role(&rows->columns, VF_ROLE_TIME);
    vf_span known = {0};
    double time = 0;
    while (vf_next_line(&cursor)) {
        if (!vf_is_table_row(cursor.line))
            continue;
        if (timed)
            TRY(vf_at_line(&cursor, read_time(&rows->columns, cursor.line, &known, &time)));
        TRY(vf_rows_add(rows, &cursor, time));
    }
    return timed && rows->run_count > 0 ? vf_rows_group_by_key(rows)
                                        : vf_rows_end_frame(rows, (vf_point_header){.time = NAN});
}

vf_status vf_index_table(vf_rows *rows, const char *names, vf_point_file *file)
{
    vf_cursor cursor = vf_text_start(&rows->text);
    int skipped = 0;
    TRY(vf_find_table_header(&cursor, names, &rows->columns, &skipped));
    TRY(find_decimal_mark(cursor, rows));
    TRY(index_frames(cursor, rows));

    file->format = VF_TABLE_FORMAT;
    file->dim = vf_has_role(&rows->columns, VF_ROLE_Z) ? 3 : 2;
    file->has_ids = vf_has_role(&rows->columns, VF_ROLE_ID);
    vf_describe_columns(&rows->columns, file->layout, sizeof file->layout);
    const size_t used = strlen(file->layout);
    (void)snprintf(file->layout + used, sizeof file->layout - used, "%s%s",
                   rows->columns.decimal == ',' ? "; decimal commas" : "",
                   skipped ? "; text under the header skipped" : "");
    return VF_OK;
}
