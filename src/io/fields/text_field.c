/* Reads a field in text: a matrix, or rows that each give a site's indices and its values. */
#include "io/fields/mosaic.h"
#include "io/fields/text_table.h"
#include "io/points/columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 32, BATCH_VALUES = 1 << 18, FEW_SITES = 16, NARROW = 4 };

/* Where the rows' first three columns lie, and in how many of them all values are whole. */
typedef struct {
    double low[3], high[3];
    int whole;
} index_bounds;

typedef struct {
    int indices; /* leading columns */
    int axis_of[3], column;
    index_bounds bounds;
    int64_t step[3]; /* in the field, of each index */
    double *values;  /* of the whole field, from the first read on */
    uint8_t *seen;
    bool loaded;
} site_rows;

typedef vf_status row_visitor(void *state, const double *row);

static vf_status visit_rows(const vf_source *source, vf_source *table, row_visitor *visit,
                            void *state)
{
    const int64_t width = vf_source_width(table), batch = BATCH_VALUES / width;
    double *values = malloc((size_t)(vf_least(batch, table->shape[0]) * width) * sizeof *values);
    vf_status status = values ? VF_OK : vf_out_of_memory();
    for (int64_t first = 0; status == VF_OK && first < table->shape[0]; first += batch) {
        const int64_t rows = vf_least(batch, table->shape[0] - first);
        status = vf_read_part(source, table, first, rows, values);
        for (int64_t row = 0; status == VF_OK && row < rows; row++)
            status = visit(state, values + row * width);
    }
    free(values);
    return status;
}

static vf_status widen_bounds(void *state, const double *row)
{
    index_bounds *bounds = state;
    for (int i = 0; i < bounds->whole; i++) {
        if (!(fabs(row[i]) <= INT32_MAX) || row[i] != floor(row[i]))
            bounds->whole = i;
        bounds->low[i] = fmin(bounds->low[i], row[i]);
        bounds->high[i] = fmax(bounds->high[i], row[i]);
    }
    return VF_OK;
}

static double sites_within(const index_bounds *bounds, int indices)
{
    double sites = indices <= bounds->whole;
    for (int i = 0; i < indices && sites > 0; i++)
        sites *= bounds->high[i] - bounds->low[i] + 1;
    return sites;
}

/* How many leading columns span a grid with as many sites as there are rows, or 0. */
static int indices_that_fit(const index_bounds *bounds, int named, int64_t rows)
{
    for (int indices = 2; indices <= 3; indices++)
        if ((!named || indices == named) && sites_within(bounds, indices) == (double)rows)
            return indices;
    return 0;
}

/* In sorted rows the first and last span the grid, so the others can wait until they are read. */
static vf_status find_indices(vf_source *table, site_rows *rows)
{
    const int64_t count = table->shape[0];
    const int named = rows->indices;
    double row[MOST_COLUMNS];
    rows->bounds = (index_bounds){{INFINITY, INFINITY, INFINITY},
                                  {-INFINITY, -INFINITY, -INFINITY},
                                  (int)vf_least(3, vf_source_width(table) - 1)};
    for (int end = 0; end < 2; end++) {
        TRY(vf_read_part(table, table, end * (count - 1), 1, row));
        TRY(widen_bounds(&rows->bounds, row));
    }
    if (!indices_that_fit(&rows->bounds, named, count) && rows->bounds.whole >= 2)
        TRY(visit_rows(table, table, widen_bounds, &rows->bounds));
    rows->indices = indices_that_fit(&rows->bounds, named, count);
    return VF_OK;
}

static int axis_named(vf_span name)
{
    static const char *const names[] = {"i",  "j",  "k",  "x",   "y",  "z",
                                        "ix", "iy", "iz", "col", "row"};
    for (int i = 0; i < (int)(sizeof names / sizeof *names); i++)
        if ((int64_t)strlen(names[i]) == name.end - name.begin &&
            strncasecmp(name.begin, names[i], strlen(names[i])) == 0)
            return i % 3;
    return -1;
}

/* Gives `names` one for each column, if the line has that many, and counts those of indices. */
static void read_names(vf_span line, char separator, int64_t width, vf_span *names, site_rows *rows)
{
    line = vf_trimmed(line);
    while (vf_take_prefix(&line, "#"))
        continue;
    int64_t count = 0;
    for (const char *trial = (const char[]){separator, ' ', ',', 0}; *trial && count != width;
         trial++) {
        vf_span rest = line, name;
        for (count = 0; vf_next_cell(&rest, *trial, &name) && !vf_is_empty(name); count++)
            names[vf_least(count, MOST_COLUMNS - 1)] = name;
    }
    if (count != width)
        memset(names, 0, MOST_COLUMNS * sizeof *names);
    int axes[3], seen = 0;
    for (int i = 0; i < vf_least(3, width - 1) && (axes[i] = axis_named(names[i])) >= 0; i++) {
        seen += 1 << 2 * axes[i];
        if (seen == (i == 1 ? 0x5 : i == 2 ? 0x15 : 0)) { /* each of the first axes once */
            rows->indices = i + 1;
            memcpy(rows->axis_of, axes, (size_t)rows->indices * sizeof *axes);
        }
    }
}

static vf_status place_row(void *state, const double *row)
{
    site_rows *rows = state;
    const index_bounds *bounds = &rows->bounds;
    int64_t site = 0;
    bool inside = true;
    for (int i = 0; inside && i < rows->indices; i++) {
        inside = row[i] >= bounds->low[i] && row[i] <= bounds->high[i] && row[i] == floor(row[i]);
        site += inside ? (int64_t)(row[i] - bounds->low[i]) * rows->step[i] : 0;
    }
    if (!inside || rows->seen[site]++)
        return vf_fail(VF_ERROR_INPUT, "the site in the row '%g %g ...' %s", row[0], row[1],
                       inside ? "is given twice" : "is off the grid of the other rows");
    rows->values[site] = row[rows->column];
    return VF_OK;
}

static vf_status read_sites(vf_source *source, int64_t first_row, int64_t count, void *values)
{
    site_rows *rows = source->state;
    if (!rows->loaded) {
        free(rows->seen);
        rows->seen = calloc((size_t)source->inner->shape[0], 1);
        if (!rows->values)
            rows->values = malloc((size_t)vf_source_bytes(source));
        if (!rows->seen || !rows->values)
            return vf_out_of_memory();
        TRY(visit_rows(source, source->inner, place_row, rows));
        rows->loaded = true;
    }
    memcpy(values, rows->values + first_row * vf_source_width(source),
           (size_t)(count * vf_source_row_bytes(source)));
    return VF_OK;
}

static void release_sites(void *state)
{
    site_rows *rows = state;
    free(rows->values);
    free(rows->seen);
}

static vf_status choose_column(vf_source *source, const vf_span *names, site_rows *rows)
{
    const int width = (int)vf_source_width(source);
    const vf_source_options *options = &source->options;
    if (vf_is_empty(names[0]) ||
        (!options->array && (options->has_channel || options->any_channel))) {
        TRY(vf_source_refuse_name(source));
        TRY(vf_choose_channel(source, width - rows->indices, VF_VECTOR));
        rows->column = rows->indices + source->channel;
        return VF_OK;
    }
    for (int column = rows->indices; column < width; column++) {
        char name[VF_NAME_BYTES];
        (void)snprintf(name, sizeof name, "%.*s", VF_SHOWN(names[column]));
        if (vf_source_offer(source, name))
            rows->column = column;
    }
    TRY(vf_source_check_choice(source));
    return vf_choose_channel(source, 1, VF_VECTOR);
}

static vf_status use_rows(vf_source *source, const vf_span *names, site_rows rows)
{
    int64_t size[3] = {1, 1, 1};
    TRY(choose_column(source, names, &rows));
    for (int i = 0; i < rows.indices; i++) {
        size[rows.axis_of[i]] = (int64_t)(rows.bounds.high[i] - rows.bounds.low[i]) + 1;
        source->origin[rows.axis_of[i]] = rows.bounds.low[i];
    }
    for (int i = 0; i < rows.indices; i++)
        rows.step[i] = (const int64_t[]){1, size[0], size[0] * size[1]}[rows.axis_of[i]];
    TRY(vf_source_wrap(source));
    if (!vf_source_new_state(source, sizeof rows))
        return vf_out_of_memory();
    *(site_rows *)source->state = rows;
    source->release = release_sites;
    source->read = read_sites;
    source->storage = rows.indices == 2 ? "rows of i, j and values" : "rows of i, j, k and values";
    vf_source_set_size(source, size);
    return vf_check_held((double)vf_source_bytes(source));
}

static vf_status refuse_rows(const vf_source *source, const index_bounds *bounds)
{
    char why[VF_NAME_BYTES] = "the first columns are not whole numbers";
    if (bounds->whole >= 2)
        (void)snprintf(
            why, sizeof why, "i runs from %.0f to %.0f and j from %.0f to %.0f in %" PRId64 " rows",
            bounds->low[0], bounds->high[0], bounds->low[1], bounds->high[1], source->shape[0]);
    return vf_fail(VF_ERROR_INPUT,
                   "rows of i j [k] value must give each site of a grid once, but %s; if this is "
                   "a matrix, give %stext matrix",
                   why, vf_option_prefix(source));
}

/* Whether the indices nearly fill a grid, as in a file that was cut short. */
static bool resembles_rows(const index_bounds *bounds, int64_t count)
{
    bool near = false;
    for (int indices = 2; indices <= 3; indices++) {
        const double ratio = sites_within(bounds, indices) / (double)count;
        near |= count > FEW_SITES && ratio >= 0.5 && ratio <= 2;
    }
    return near;
}

static vf_status use_matrix(vf_source *source)
{
    source->storage = "a matrix";
    TRY(vf_source_refuse_name(source));
    TRY(vf_choose_channel(source, 1, VF_VECTOR));
    const int64_t width = vf_source_width(source);
    if (source->options.text)
        return VF_OK;
    double *row = malloc((size_t)width * sizeof *row);
    vf_status status = row ? vf_read_part(source, source, 0, 1, row) : vf_out_of_memory();
    int64_t column = 0;
    while (status == VF_OK && column < width && row[column] == (double)column)
        column++;
    free(row);
    if (column == width && width > NARROW)
        return vf_fail(VF_ERROR_INPUT,
                       "the first row counts 0, 1, 2, as a header does; remove it, or give "
                       "%stext matrix if it is data",
                       vf_option_prefix(source));
    return status;
}

vf_status vf_text_field_open(vf_source *source)
{
    vf_span line = vf_span_of(""), names[MOST_COLUMNS] = {0};
    char separator = 0;
    TRY(vf_text_table_open(source, &line, &separator));
    const int64_t width = vf_source_width(source);
    const char *said = source->options.text;
    if (said ? strcmp(said, "matrix") == 0 : width > MOST_COLUMNS || width < 3)
        return use_matrix(source);
    if (width > MOST_COLUMNS || width < 3)
        return vf_fail(VF_ERROR_INPUT, "rows of i j value have 3 to %d columns, not %" PRId64,
                       MOST_COLUMNS, width);
    site_rows rows = {.axis_of = {0, 1, 2}};
    read_names(line, separator, width, names, &rows);
    for (int column = 0; !rows.indices && column + 1 < width; column++)
        if (axis_named(names[column]) == 0 && axis_named(names[column + 1]) == 1)
            return vf_fail(VF_ERROR_INPUT, "the columns of a site's indices must come first, and "
                                           "its values after them; a file is one frame");
    const bool sure = said || rows.indices || width <= NARROW;
    TRY(find_indices(source, &rows));
    if (rows.indices && (sure || source->shape[0] > FEW_SITES))
        return use_rows(source, names, rows);
    return sure || resembles_rows(&rows.bounds, source->shape[0])
               ? refuse_rows(source, &rows.bounds)
               : use_matrix(source);
}
