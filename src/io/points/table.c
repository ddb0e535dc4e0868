/* Finds the frames of a text table, whose rows may come in any order. */
#include "io/points/rows.h"
#include "io/points/table_header.h"

#include "io/try.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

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
    return vf_read_finite_cell(columns, VF_ROLE_TIME, *cell, time);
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
                                        : vf_rows_end_frame(rows, NAN, NULL);
}

vf_status vf_index_table(vf_rows *rows, const char *names, vf_point_file *file)
{
    vf_cursor cursor = vf_text_start(&rows->text);
    int skipped = 0;
    TRY(vf_find_table_header(&cursor, names, &rows->columns, &skipped));
    TRY(vf_find_decimal_mark(&rows->text, cursor, &rows->columns));
    TRY(index_frames(cursor, rows));

    vf_rows_describe(rows, VF_TABLE_FORMAT, file);
    const size_t used = strlen(file->layout);
    (void)snprintf(file->layout + used, sizeof file->layout - used, "%s%s",
                   rows->columns.decimal == ',' ? "; decimal commas" : "",
                   skipped ? "; text under the header skipped" : "");
    return VF_OK;
}
