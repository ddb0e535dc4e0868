/* Finds the frames of an XYZ file, plain or extended. */
#include "io/points/rows.h"
#include "io/points/table_lines.h"
#include "io/points/xyz_comment.h"

#include "io/try.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

typedef struct {
    vf_rows *rows;
    vf_cursor cursor;
    vf_span properties; /* of the first frame; empty in a plain file */
    bool has_columns;
} xyz_reader;

bool vf_is_xyz(const vf_text *text)
{
    vf_cursor cursor = vf_text_start(text);
    int64_t count = 0;
    vf_span value;
    if (!vf_next_line(&cursor) || !vf_parse_integer(vf_trimmed(cursor.line), '.', &count))
        return false;
    return fnmatch("*.?(ext)xyz", text->path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
           (vf_next_line(&cursor) && (vf_xyz_value(cursor.line, "lattice", &value) ||
                                      vf_xyz_value(cursor.line, "properties", &value)));
}

static void place_coordinates(vf_columns *columns, int64_t first, int64_t dim)
{
    for (int axis = 0; axis < dim; axis++) {
        columns->position[axis] = first + axis;
        columns->name[axis] = vf_span_of((const char *[]){"x", "y", "z"}[axis]);
    }
}

static void place_property(vf_columns *columns, vf_span name, int64_t width)
{
    static const struct {
        const char *name;
        vf_role role;
    } known[] = {{"id", VF_ROLE_ID},
                 {"ids", VF_ROLE_ID},
                 {"radius", VF_ROLE_RADIUS},
                 {"radii", VF_ROLE_RADIUS},
                 {"diameter", VF_ROLE_DIAMETER}};
    if ((vf_is_word(name, "pos") || vf_is_word(name, "positions")) && (width == 2 || width == 3))
        place_coordinates(columns, columns->most, width);
    for (size_t at = 0; width == 1 && at < sizeof known / sizeof *known; at++)
        if (vf_is_word(name, known[at].name)) {
            columns->position[known[at].role] = columns->most;
            columns->name[known[at].role] = name;
        }
    columns->least = columns->most += width;
}

static vf_status read_properties(vf_span properties, vf_columns *columns)
{
    vf_span rest = properties;
    for (vf_span name, type, count; vf_next_cell(&rest, ':', &name);) {
        int64_t width = 0;
        if (!vf_next_cell(&rest, ':', &type) || !vf_next_cell(&rest, ':', &count) ||
            !vf_parse_integer(count, '.', &width) || width < 1 || width > INT16_MAX)
            return vf_fail(VF_ERROR_INPUT,
                           "Properties should list NAME:TYPE:COLUMNS, but is '%.*s'",
                           VF_SHOWN(properties));
        place_property(columns, name, width);
    }
    if (!vf_has_role(columns, VF_ROLE_X))
        return vf_fail(VF_ERROR_INPUT, "Properties has no pos:R:3");
    return VF_OK;
}

/* A plain row has a species, which may be left out, then x, y and z, and perhaps more. */
static void place_plain_columns(vf_span row, vf_columns *columns)
{
    const bool bare = vf_row_width(row, ' ') == 3 && vf_separator_of_numbers(row);
    place_coordinates(columns, !bare, 3);
    columns->least = bare ? 3 : 4;
    columns->most = bare ? 3 : INT64_MAX;
}

static vf_status read_comment(xyz_reader *xyz, vf_point_header *header)
{
    const vf_span comment = xyz->cursor.line;
    vf_span properties;
    if (!vf_xyz_value(comment, "properties", &properties))
        properties = (vf_span){0};
    if (xyz->rows->frame_count == 0 && !vf_is_empty(properties)) {
        xyz->properties = properties;
        xyz->has_columns = true;
        TRY(read_properties(properties, &xyz->rows->columns));
    }
    if (!vf_spans_equal(properties, xyz->properties))
        return vf_fail(VF_ERROR_INPUT, "frame %" PRId64 " has other Properties than frame 0",
                       xyz->rows->frame_count);
    header->time = vf_xyz_time(comment);
    return vf_xyz_box(comment, header);
}

static vf_status read_frame(xyz_reader *xyz)
{
    vf_rows *rows = xyz->rows;
    vf_cursor *cursor = &xyz->cursor;
    vf_point_header header = {0};
    vf_next_line(cursor);
    if (!vf_parse_integer(vf_trimmed(cursor->line), '.', &header.count) || header.count < 0)
        return vf_fail(VF_ERROR_INPUT,
                       "expected the number of atoms of frame %" PRId64 ", but found '%.*s'",
                       rows->frame_count, VF_SHOWN(cursor->line));
    const char *comment = cursor->next;
    if (!vf_next_line(cursor))
        return vf_fail(VF_ERROR_INPUT, "the file is cut off in frame %" PRId64, rows->frame_count);
    TRY(read_comment(xyz, &header));
    for (int64_t atom = 0; atom < header.count; atom++) {
        if (!vf_next_line(cursor))
            return vf_fail(VF_ERROR_INPUT,
                           "the file is cut off in frame %" PRId64 " (%" PRId64 " of %" PRId64
                           " atoms are there)",
                           rows->frame_count, atom, header.count);
        if (!xyz->has_columns)
            place_plain_columns(cursor->line, &rows->columns);
        xyz->has_columns = true;
        TRY(vf_rows_add(rows, cursor, 0));
    }
    return vf_rows_end_frame(rows, header.time, comment);
}

static void read_box_again(vf_cursor cursor, vf_point_header *header)
{
    vf_next_line(&cursor);
    (void)vf_xyz_box(cursor.line, header);
}

/* A comment is free text, so its number is a time only if each frame has a new one. */
static void keep_only_real_times(vf_rows *rows)
{
    bool real = true;
    for (int64_t frame = 0; frame < rows->frame_count; frame++) {
        const double time = rows->frames[frame].time;
        real &= !isnan(time) && (frame != 1 || time != rows->frames[0].time);
    }
    for (int64_t frame = 0; !real && frame < rows->frame_count; frame++)
        rows->frames[frame].time = NAN;
}

vf_status vf_index_xyz(vf_rows *rows, vf_point_file *file)
{
    xyz_reader xyz = {.rows = rows, .cursor = vf_text_start(&rows->text)};
    rows->columns = vf_no_columns(' ');
    rows->read_box = read_box_again;
    while (vf_more_follows(&xyz.cursor))
        TRY(vf_at_line(&xyz.cursor, read_frame(&xyz)));
    if (!xyz.has_columns)
        place_plain_columns(vf_span_of(""), &rows->columns);
    keep_only_real_times(rows);
    vf_rows_describe(rows, vf_is_empty(xyz.properties) ? "XYZ" : "extended XYZ", file);
    return VF_OK;
}
