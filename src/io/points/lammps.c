/* Finds the frames of a LAMMPS text dump, with the box of each. */
#include "io/points/rows.h"

#include "io/try.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    vf_rows *rows;
    vf_cursor cursor;
    int64_t frame;
    vf_span names;    /* the columns of the first frame */
    bool mixed_kinds; /* the axes differ in being scaled or unwrapped */
} dump_reader;

static vf_status cut_off(const dump_reader *dump)
{
    return vf_fail(VF_ERROR_INPUT, "the dump is cut off in frame %" PRId64 "%s", dump->frame,
                   dump->cursor.next[-1] == dump->cursor.text->newline ? ""
                                                                       : ": this line has no end");
}

/* LAMMPS ends every line, so one without an end may have lost digits. */
static vf_status advance(dump_reader *dump)
{
    if (!vf_next_line(&dump->cursor) || dump->cursor.next[-1] != dump->cursor.text->newline)
        return cut_off(dump);
    return VF_OK;
}

static bool is(vf_span span, const char *word)
{
    return vf_spans_equal(vf_trimmed(span), vf_span_of(word));
}

static vf_status unexpected(const dump_reader *dump, const char *expected)
{
    return vf_fail(VF_ERROR_INPUT, "expected %s in frame %" PRId64 ", but found '%.*s'", expected,
                   dump->frame, VF_SHOWN(dump->cursor.line));
}

/* Moves to the next line, which must start with `item`, and gives the rest of it. */
static vf_status read_item(dump_reader *dump, const char *item, vf_span *rest)
{
    TRY(advance(dump));
    *rest = dump->cursor.line;
    return vf_take_prefix(rest, item) ? VF_OK : unexpected(dump, item);
}

static vf_status read_count(dump_reader *dump, const char *meaning, int64_t *count)
{
    TRY(advance(dump));
    if (!vf_parse_integer(vf_trimmed(dump->cursor.line), '.', count) || *count < 0)
        return unexpected(dump, meaning);
    return VF_OK;
}

static vf_status read_timestep(dump_reader *dump, double *time)
{
    TRY(advance(dump));
    while (is(dump->cursor.line, "ITEM: UNITS") || is(dump->cursor.line, "ITEM: TIME")) {
        TRY(advance(dump));
        TRY(advance(dump));
    }
    if (!is(dump->cursor.line, "ITEM: TIMESTEP"))
        return unexpected(dump, "ITEM: TIMESTEP");
    int64_t step = 0;
    TRY(read_count(dump, "a timestep", &step));
    *time = (double)step;
    return VF_OK;
}

static vf_status read_boundaries(vf_span flags, vf_point_header *header)
{
    int axis = 0;
    for (vf_span flag; axis < 3 && vf_next_cell(&flags, ' ', &flag); axis++) {
        if (flag.end - flag.begin != 2)
            return vf_fail(VF_ERROR_INPUT,
                           "cannot read a box with '%.*s' for a boundary flag; write general "
                           "triclinic boxes in their restricted form",
                           VF_SHOWN(flag));
        /* A shrink-wrapped end (s or m) follows the atoms, so it is no wall. */
        if (is(flag, "pp"))
            header->box.axis[axis] = VF_AXIS_PERIODIC;
        else if (is(flag, "ff"))
            header->box.axis[axis] = VF_AXIS_WALLED;
    }
    header->has_boundaries = axis > 0;
    return VF_OK;
}

static vf_status read_bounds(dump_reader *dump, int count, double *const values[3])
{
    TRY(advance(dump));
    vf_span rest = dump->cursor.line;
    vf_span cell;
    bool valid = true;
    for (int at = 0; valid && at < count; at++)
        valid = vf_next_cell(&rest, ' ', &cell) && vf_parse_real(cell, '.', values[at]) &&
                isfinite(*values[at]);
    if (!valid || vf_next_cell(&rest, ' ', &cell))
        return unexpected(dump, count == 2 ? "two box bounds" : "two box bounds and a tilt");
    return VF_OK;
}

static vf_status read_box(dump_reader *dump, vf_point_header *header)
{
    vf_span flags;
    TRY(read_item(dump, "ITEM: BOX BOUNDS", &flags));
    flags = vf_trimmed(flags);
    const bool tilted = vf_take_prefix(&flags, "xy xz yz");
    TRY(read_boundaries(flags, header));

    vf_box *box = &header->box;
    double *const tilts[3] = {&box->xy, &box->xz, &box->yz};
    for (int axis = 0; axis < 3; axis++)
        TRY(read_bounds(dump, tilted ? 3 : 2,
                        (double *const[]){&box->low[axis], &box->high[axis], tilts[axis]}));
    /* The bounds enclose the tilted cell; take off what the tilts add. */
    box->low[0] -= fmin(0, box->xy) + fmin(0, box->xz);
    box->high[0] -= fmax(0, box->xy) + fmax(0, box->xz);
    box->low[1] -= fmin(0, box->yz);
    box->high[1] -= fmax(0, box->yz);
    header->has_box = true;
    return VF_OK;
}

static bool assign_role(vf_columns *columns, vf_span names, vf_role role, const char *wanted)
{
    vf_span name;
    for (int64_t at = 0; vf_next_cell(&names, ' ', &name); at++)
        if (is(name, wanted)) {
            columns->position[role] = at;
            columns->name[role] = name;
            return true;
        }
    return false;
}

static vf_status choose_columns(dump_reader *dump)
{
    enum { KINDS = 4 };
    static const char *const coordinates[3][KINDS] = {
        {"x", "xu", "xs", "xsu"}, {"y", "yu", "ys", "ysu"}, {"z", "zu", "zs", "zsu"}};
    vf_columns *columns = &dump->rows->columns;
    *columns = vf_no_columns(' ');
    for (vf_span rest = dump->names, name; vf_next_cell(&rest, ' ', &name);)
        columns->least = ++columns->most;
    columns->header = dump->names;
    columns->header_separator = ' ';
    assign_role(columns, dump->names, VF_ROLE_ID, "id");
    assign_role(columns, dump->names, VF_ROLE_RADIUS, "radius");
    assign_role(columns, dump->names, VF_ROLE_DIAMETER, "diameter");

    int kinds[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        int kind = 0;
        while (kind < KINDS &&
               !assign_role(columns, dump->names, (vf_role)axis, coordinates[axis][kind]))
            kind++;
        kinds[axis] = kind;
        if (kind == KINDS && axis < 2)
            return vf_fail(VF_ERROR_INPUT, "none of the columns is %s, %s, %s or %s",
                           coordinates[axis][0], coordinates[axis][1], coordinates[axis][2],
                           coordinates[axis][3]);
        if (kind < KINDS) {
            dump->rows->scaled[axis] = coordinates[axis][kind][1] == 's';
            dump->mixed_kinds |= kind != kinds[0];
        }
    }
    return VF_OK;
}

static vf_status read_columns(dump_reader *dump, const vf_box *box)
{
    vf_span names;
    TRY(read_item(dump, "ITEM: ATOMS", &names));
    names = vf_trimmed(names);
    if (dump->frame == 0) {
        dump->names = names;
        TRY(choose_columns(dump));
    }
    if (!vf_spans_equal(names, dump->names))
        return vf_fail(VF_ERROR_INPUT, "frame %" PRId64 " has other columns than frame 0",
                       dump->frame);
    if (dump->mixed_kinds && (box->xy != 0 || box->xz != 0 || box->yz != 0))
        return vf_fail(VF_ERROR_INPUT, "in a tilted box all coordinates must be of one kind: "
                                       "wrapped, unwrapped or scaled");
    return VF_OK;
}

static vf_status read_frame(dump_reader *dump)
{
    vf_point_header header = {0};
    TRY(read_timestep(dump, &header.time));
    vf_span rest;
    TRY(read_item(dump, "ITEM: NUMBER OF ATOMS", &rest));
    TRY(read_count(dump, "the number of atoms", &header.count));
    const char *box = dump->cursor.next;
    TRY(read_box(dump, &header));
    TRY(read_columns(dump, &header.box));
    for (int64_t atom = 0; atom < header.count; atom++) {
        vf_status status = advance(dump);
        rest = dump->cursor.line;
        if (status == VF_OK && vf_take_prefix(&rest, "ITEM:"))
            status = cut_off(dump);
        if (status != VF_OK)
            return vf_fail(status, "%s (%" PRId64 " of %" PRId64 " atoms are there)",
                           vf_error_message(), atom, header.count);
        TRY(vf_rows_add(dump->rows, &dump->cursor, 0));
    }
    return vf_rows_end_frame(dump->rows, header.time, box);
}

static void read_box_again(vf_cursor cursor, vf_point_header *header)
{
    (void)read_box(&(dump_reader){.cursor = cursor}, header);
}

vf_status vf_index_lammps(vf_rows *rows, vf_point_file *file)
{
    dump_reader dump = {.rows = rows, .cursor = vf_text_start(&rows->text)};
    rows->read_box = read_box_again;
    for (; vf_more_follows(&dump.cursor); dump.frame++)
        TRY(vf_at_line(&dump.cursor, read_frame(&dump)));
    vf_rows_describe(rows, "LAMMPS dump", file);
    return VF_OK;
}
