/* Cuts a row of text into cells and reads a point from them. */
#include "io/points/columns.h"

#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

vf_columns vf_no_columns(char separator)
{
    vf_columns columns = {.separator = separator, .decimal = '.'};
    for (int role = 0; role < VF_ROLES; role++)
        columns.position[role] = VF_NO_COLUMN;
    return columns;
}

static const char *find_separator(const char *at, const char *end, char separator)
{
    if (separator != ' ') {
        const char *found = memchr(at, separator, (size_t)(end - at));
        return found ? found : end;
    }
    while (at < end && !vf_is_space(*at))
        at++;
    return at;
}

/* The place after the quote that closes the one at `at`. Within quotes, "" is a quote. */
static const char *skip_quoted(const char *at, const char *end)
{
    while (at < end && *at == '"') {
        const char *closing = find_separator(at + 1, end, '"');
        at = closing < end ? closing + 1 : end;
    }
    return at;
}

bool vf_next_cell(vf_span *rest, char separator, vf_span *cell)
{
    const char *begin = rest->begin;
    if (!begin)
        return false;
    while (begin < rest->end && (*begin == ' ' || (*begin == '\t' && separator != '\t')))
        begin++;
    if (begin == rest->end && separator == ' ')
        return false;
    const char *end = find_separator(skip_quoted(begin, rest->end), rest->end, separator);
    /* A separator at the very end still leaves one cell, an empty one. */
    *rest = end < rest->end ? (vf_span){end + 1, rest->end} : (vf_span){0};
    *cell = vf_trimmed((vf_span){begin, end});
    if (cell->end - cell->begin >= 2 && *cell->begin == '"' && cell->end[-1] == '"')
        *cell = vf_trimmed((vf_span){cell->begin + 1, cell->end - 1});
    return true;
}

bool vf_cell_at(vf_span row, char separator, int64_t position, vf_span *cell)
{
    for (int64_t at = 0; at <= position; at++)
        if (!vf_next_cell(&row, separator, cell))
            return false;
    return true;
}

vf_status vf_split_row(const vf_columns *columns, vf_span row, vf_span cells[VF_ROLES])
{
    memset(cells, 0, VF_ROLES * sizeof *cells);
    int64_t count = 0;
    int64_t filled = 0;
    for (vf_span cell; vf_next_cell(&row, columns->separator, &cell); count++) {
        for (int role = 0; role < VF_ROLES; role++)
            if (columns->position[role] == count)
                cells[role] = cell;
        if (!vf_is_empty(cell))
            filled = count + 1;
    }
    if (count < columns->least || filled > columns->most)
        return vf_fail(VF_ERROR_INPUT,
                       "ragged row: it has %" PRId64 " column%s where %" PRId64 " are expected",
                       count, count == 1 ? "" : "s", columns->least);
    return VF_OK;
}

static vf_status refuse_cell(const vf_columns *columns, vf_role role, vf_span cell,
                             const char *wanted)
{
    const vf_span name = columns->name[role];
    if (vf_is_empty(cell))
        return vf_fail(VF_ERROR_INPUT, "column %.*s is empty", VF_SHOWN(name));
    const bool commas = columns->decimal == ',';
    const char *reason = "";
    if (vf_span_has(cell, commas ? '.' : ','))
        reason = commas ? " (this table has decimal commas; leave out thousands separators)"
                        : " (this table has decimal points; leave out thousands separators)";
    return vf_fail(VF_ERROR_INPUT, "column %.*s holds '%.*s', which is not a %s%s", VF_SHOWN(name),
                   VF_SHOWN(cell), wanted, reason);
}

static vf_status read_cell(const vf_columns *columns, vf_role role, vf_span cell, double *value)
{
    if (!vf_parse_real(cell, columns->decimal, value))
        return refuse_cell(columns, role, cell, "number");
    return VF_OK;
}

vf_status vf_read_finite_cell(const vf_columns *columns, vf_role role, vf_span cell, double *value)
{
    TRY(read_cell(columns, role, cell, value));
    if (!isfinite(*value))
        return vf_fail(VF_ERROR_INPUT, "column %.*s holds '%.*s', which is not finite",
                       VF_SHOWN(columns->name[role]), VF_SHOWN(cell));
    return VF_OK;
}

static vf_status read_radius(const vf_columns *columns, const vf_span *cells, double *radius)
{
    const vf_role role = vf_has_role(columns, VF_ROLE_RADIUS) ? VF_ROLE_RADIUS : VF_ROLE_DIAMETER;
    TRY(read_cell(columns, role, cells[role], radius));
    if (!(*radius >= 0 && *radius < INFINITY))
        return refuse_cell(columns, role, cells[role], "size");
    *radius /= role == VF_ROLE_DIAMETER ? 2 : 1;
    return VF_OK;
}

vf_status vf_read_row(const vf_columns *columns, vf_span row, const vf_point_slot *point)
{
    vf_span cells[VF_ROLES];
    TRY(vf_split_row(columns, row, cells));
    for (int axis = 0; axis < point->dim; axis++)
        TRY(read_cell(columns, (vf_role)axis, cells[axis], &point->coordinates[axis]));
    if (point->id && !vf_parse_integer(cells[VF_ROLE_ID], columns->decimal, point->id))
        return refuse_cell(columns, VF_ROLE_ID, cells[VF_ROLE_ID], "whole number");
    return point->radius ? read_radius(columns, cells, point->radius) : VF_OK;
}

void vf_describe_columns(const vf_columns *columns, char *text, size_t bytes)
{
    static const char *const roles[VF_ROLES] = {"x", "y", "z", "id", "time", "radius", "diameter"};
    size_t used = 0;
    for (vf_role role = 0; role < VF_ROLES && used < bytes; role++) {
        if (!vf_has_role(columns, role))
            continue;
        const bool plain = vf_spans_equal(columns->name[role], vf_span_of(roles[role]));
        used += (size_t)snprintf(text + used, bytes - used, "%s%.*s%s%s", used ? ", " : "columns ",
                                 VF_SHOWN(columns->name[role]), plain ? "" : " as ",
                                 plain ? "" : roles[role]);
    }
}
