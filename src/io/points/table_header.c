/* Finds where the rows of a text table begin, and what its columns hold. */
#include "io/points/table_header.h"

#include "io/try.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { NAME_BYTES = 32, MOST_ALIASES = 10, MOST_TITLE_LINES = 200, MOST_UNIT_LINES = 3 };

static const char SEPARATORS[] = ";\t, ";

/* Where a table has several names for a role, the earliest here wins. */
static const char *const ALIASES[VF_ROLES][MOST_ALIASES] = {
    [VF_ROLE_X] = {"x", "positionx", "posx", "xpos"},
    [VF_ROLE_Y] = {"y", "positiony", "posy", "ypos"},
    [VF_ROLE_Z] = {"z", "positionz", "posz", "zpos"},
    [VF_ROLE_ID] = {"trackid", "particle", "particleid", "id", "track"},
    [VF_ROLE_TIME] = {"frame", "frameid", "frameno", "framenumber", "step", "timestep", "time",
                      "t"}};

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

static bool starts_unit(char letter)
{
    return letter == '/' || letter == '(' || letter == '[';
}

/* Whether the end of a name is a unit, as in "x/cm", "x (cm)" or "x_cm". */
static bool is_unit(vf_span end)
{
    static const char *const units[] = {"m", "cm", "mm", "um", "nm", "px", "s"};
    if (starts_unit(*end.begin))
        return true;
    if (vf_take_prefix(&end, "_"))
        for (size_t at = 0; at < sizeof units / sizeof *units; at++)
            if (vf_spans_equal(end, vf_span_of(units[at])))
                return true;
    return false;
}

/* A name in lower case, without its unit and punctuation: "Position X (um)" gives "positionx". */
static void simplify(vf_span name, char simple[NAME_BYTES])
{
    size_t length = 0;
    for (const char *at = name.begin; at < name.end && !is_unit((vf_span){at, name.end}); at++)
        if (length + 1 < NAME_BYTES && !strchr(" _-.'", *at))
            simple[length++] = (char)tolower((unsigned char)*at);
    simple[length] = 0;
}

/* The place of a name among the aliases of a role, or MOST_ALIASES. */
static int alias_rank(const char *simple, vf_role role)
{
    for (int rank = 0; ALIASES[role][rank]; rank++)
        if (strcmp(simple, ALIASES[role][rank]) == 0)
            return rank;
    return MOST_ALIASES;
}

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
    *columns = vf_no_columns(separator);
    int ranks[VF_ROLES] = {0};
    bool repeated[VF_ROLES] = {0};
    for (vf_span name; vf_next_cell(&names, separator, &name);) {
        if (separator == ' ' && !vf_is_empty(name) && starts_unit(*name.begin))
            continue;
        char simple[NAME_BYTES];
        simplify(name, simple);
        for (vf_role role = 0; role < VF_ROLES; role++) {
            const int rank = alias_rank(simple, role);
            if (rank == MOST_ALIASES || (vf_has_role(columns, role) && rank > ranks[role]))
                continue;
            repeated[role] = vf_has_role(columns, role) && rank == ranks[role];
            ranks[role] = rank;
            columns->position[role] = columns->most;
            columns->name[role] = name;
        }
        columns->most++;
        if (!vf_is_empty(name))
            columns->least = columns->most;
    }
    header->repeated = (vf_span){0};
    header->roles = 0;
    for (vf_role role = 0; role < VF_ROLES; role++) {
        header->roles += vf_has_role(columns, role);
        if (repeated[role])
            header->repeated = columns->name[role];
    }
    return vf_has_role(columns, VF_ROLE_X) && vf_has_role(columns, VF_ROLE_Y);
}

/* A comment without its signs, and without a label such as "columns:". */
static vf_span comment_text(vf_span line)
{
    while (vf_take_prefix(&line, "#"))
        continue;
    vf_span rest = line;
    vf_span word;
    if (vf_next_cell(&rest, ' ', &word) && !vf_is_empty(word) && word.end[-1] == ':')
        line.begin = word.end;
    return vf_trimmed(line);
}

/* Replaces `header` if the cursor's line is one that names no fewer roles. */
static bool take_header(const vf_cursor *cursor, table_header *header)
{
    const vf_span trimmed = vf_trimmed(cursor->line);
    const vf_span names = is_comment(trimmed) ? comment_text(trimmed) : cursor->line;
    table_header candidate = {.place = *cursor};
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (read_names(names, *separator, &candidate) && candidate.roles >= header->roles) {
            *header = candidate;
            return true;
        }
    return false;
}

static bool is_number(vf_span cell)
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
        tally.numbers += is_number(cell);
        tally.width = vf_is_empty(cell) ? tally.width : at + 1;
    }
    return tally;
}

/* The first separator that cuts the line into two or more numbers and nothing else, or 0. */
static char separator_of_numbers(vf_span line)
{
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const cell_tally tally = tally_cells(line, *separator);
        if (tally.width >= 2 && tally.numbers == tally.width)
            return *separator;
    }
    return 0;
}

static bool holds_a_number(vf_span line)
{
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (tally_cells(line, *separator).numbers > 0)
            return true;
    return false;
}

/* Finds the first separator that gives the row its number of columns, trying the header's own
 * first: names in a comment are often set apart otherwise than the numbers. */
static bool fit_separator(vf_span row, vf_columns *columns)
{
    vf_span cells[VF_ROLES];
    if (vf_split_row(columns, row, cells) == VF_OK)
        return true;
    vf_columns trial = *columns;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        trial.separator = *separator;
        if (vf_split_row(&trial, row, cells) == VF_OK) {
            *columns = trial;
            return true;
        }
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
        const bool numeric = is_row && holds_a_number(ahead.line);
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
    if (has_rows && !fit_separator(ahead.line, &header->columns))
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
    header->columns.separator = SEPARATORS[0];
    for (vf_cursor ahead = *cursor; vf_next_line(&ahead); *cursor = ahead) {
        if (!vf_is_table_row(ahead.line) || !holds_a_number(ahead.line))
            continue;
        if (fit_separator(ahead.line, &header->columns))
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
    const char separator = vf_is_table_row(ahead.line) ? separator_of_numbers(ahead.line) : 0;
    if (!separator)
        return vf_fail(VF_ERROR_INPUT,
                       "%s: unknown format, or a table with no columns named x and y (line %" PRId64
                       " is '%.*s'); name a table's columns with --columns, as in id,frame,x,y",
                       cursor->text->path, ahead.number, VF_SHOWN(ahead.line));
    const int64_t width = tally_cells(ahead.line, separator).width;
    if (width > 3)
        return vf_at_line(&ahead, vf_fail(VF_ERROR_INPUT,
                                          "the table has %" PRId64 " columns and no names for "
                                          "them; give those with --columns, as in id,frame,x,y",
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
        if (vf_is_table_row(cursor.line) && separator_of_numbers(cursor.line))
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
