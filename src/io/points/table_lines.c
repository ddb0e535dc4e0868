/* Tells what the lines of a text table are, and how their cells are spelled. */
#include "io/points/table_lines.h"

#include "io/try.h"

#include <ctype.h>

static bool is_comment(vf_span line)
{
    /* What a spreadsheet writes for a failed formula is a bad value, not a comment. */
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
    if (vf_take_prefix(&line, "sep=")) /* a hint for Excel */
        return true;
    if (vf_is_empty(line) || *line.begin != '#')
        return false;
    for (size_t at = 0; at < sizeof errors / sizeof *errors; at++)
        if (vf_take_prefix(&line, errors[at]))
            return false;
    return true;
}

bool vf_is_table_row(vf_span line)
{
    for (const char *at = line.begin; at < line.end; at++)
        if (!vf_is_space(*at) && *at != ',' && *at != ';' && *at != '"')
            return !is_comment(vf_trimmed(line));
    return false;
}

vf_span vf_without_comment_sign(vf_span line)
{
    if (!is_comment(vf_trimmed(line)))
        return line;
    line = vf_trimmed(line);
    while (vf_take_prefix(&line, "#"))
        continue;
    vf_span rest = line;
    vf_span word;
    if (vf_next_cell(&rest, ' ', &word) && !vf_is_empty(word) && word.end[-1] == ':')
        line.begin = word.end;
    return vf_trimmed(line);
}

bool vf_is_number(vf_span cell)
{
    double value;
    return vf_parse_real(cell, '.', &value) || vf_parse_real(cell, ',', &value);
}

typedef struct {
    int64_t numbers; /* cells that hold one */
    int64_t width;   /* cells up to the last that is filled */
} cell_tally;

static cell_tally tally_cells(vf_span line, char separator)
{
    cell_tally tally = {0};
    vf_span cell;
    for (int64_t at = 0; vf_next_cell(&line, separator, &cell); at++) {
        tally.numbers += vf_is_number(cell);
        tally.width = vf_is_empty(cell) ? tally.width : at + 1;
    }
    return tally;
}

int64_t vf_row_width(vf_span line, char separator)
{
    return tally_cells(line, separator).width;
}

char vf_separator_of_numbers(vf_span line)
{
    for (const char *separator = VF_SEPARATORS; *separator; separator++) {
        const cell_tally tally = tally_cells(line, *separator);
        if (tally.width >= 2 && tally.numbers == tally.width)
            return *separator;
    }
    return 0;
}

bool vf_holds_a_number(vf_span line)
{
    for (const char *separator = VF_SEPARATORS; *separator; separator++)
        if (tally_cells(line, *separator).numbers > 0)
            return true;
    return false;
}

bool vf_fit_separator(vf_span row, vf_columns *columns)
{
    vf_span cells[VF_ROLES];
    if (vf_split_row(columns, row, cells) == VF_OK)
        return true;
    vf_columns trial = *columns;
    for (const char *separator = VF_SEPARATORS; *separator; separator++) {
        trial.separator = *separator;
        if (vf_split_row(&trial, row, cells) == VF_OK) {
            *columns = trial;
            return true;
        }
    }
    return false;
}

/* Whether a comma could be grouping thousands, as in 1,234 but not 0,234 or 1,23. */
static bool may_group_thousands(vf_span cell, const char *comma)
{
    vf_take_prefix(&cell, "-");
    const ptrdiff_t before = comma - cell.begin;
    return before >= 1 && before <= 3 && *cell.begin != '0' && cell.end - comma == 4 &&
           isdigit((unsigned char)comma[2]) && isdigit((unsigned char)comma[3]);
}

vf_status vf_find_decimal_mark(vf_text *text, vf_cursor cursor, vf_columns *columns)
{
    /* Programs write semicolons because their decimal mark is the comma. */
    const bool semicolons = columns->separator == ';' && columns->most > 1;
    vf_cursor doubt = {0};
    while (vf_next_line(&cursor)) {
        vf_span cells[VF_ROLES];
        if (!vf_is_table_row(cursor.line))
            continue;
        TRY(vf_at_line(&cursor, vf_split_row(columns, cursor.line, cells)));
        vf_text_consumed(text, (size_t)(cursor.next - cursor.line.begin));
        for (int role = 0; role < VF_ROLES; role++)
            for (const char *at = cells[role].begin; at < cells[role].end; at++) {
                if (*at != '.' && *at != ',')
                    continue;
                if (*at == '.' || semicolons || !may_group_thousands(cells[role], at)) {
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
