/* One frame's counts and tables as rows, from a tracker or from the reference. */
#include "results.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    vf_type type;
} column;

/* Each list follows the members of its row, and ends with an empty entry. */
static const column droplet_columns[] = {
    {"index", VF_INT32}, {"track", VF_INT64},      {"id", VF_INT64},       {"size", VF_INT64},
    {"cut", VF_UINT8},   {"neighbours", VF_INT32}, {"touches", VF_UINT8},  {"twin", VF_INT32},
    {"x", VF_FLOAT64},   {"y", VF_FLOAT64},        {"z", VF_FLOAT64},      {"xx", VF_FLOAT64},
    {"xy", VF_FLOAT64},  {"yy", VF_FLOAT64},       {"xz", VF_FLOAT64},     {"yz", VF_FLOAT64},
    {"zz", VF_FLOAT64},  {"volume", VF_FLOAT64},   {"radius", VF_FLOAT64}, {0}};
static const column link_columns[] = {{"a", VF_INT32},
                                      {"b", VF_INT32},
                                      {"sx", VF_INT16},
                                      {"sy", VF_INT16},
                                      {"sz", VF_INT16},
                                      {"area", VF_FLOAT64},
                                      {0}};
static const column change_columns[] = {
    {"event", VF_INT64}, {"change", VF_UINT8}, {"a", VF_INT32},  {"b", VF_INT32},
    {"sx", VF_INT16},    {"sy", VF_INT16},     {"sz", VF_INT16}, {0}};
static const column event_columns[] = {{"event", VF_INT64},   {"kind", VF_UINT8},
                                       {"droplet", VF_INT32}, {"track", VF_INT64},
                                       {"lost", VF_INT32},    {"gained", VF_INT32},
                                       {"x", VF_FLOAT64},     {"y", VF_FLOAT64},
                                       {"z", VF_FLOAT64},     {0}};
static const column lineage_columns[] = {
    {"event", VF_INT64}, {"parent", VF_INT64}, {"child", VF_INT64}, {0}};

static const struct {
    const column *columns;
    size_t row_bytes;
} layouts[VF_TABLES] = {{droplet_columns, sizeof(droplet_row)},
                        {link_columns, sizeof(link_row)},
                        {change_columns, sizeof(change_row)},
                        {event_columns, sizeof(event_row)},
                        {lineage_columns, sizeof(lineage_row)}};

typedef union {
    int64_t integer;
    double real;
} value;

static value value_at(const vf_column *source, int64_t row)
{
    switch (source->type) {
    case VF_UINT8:
        return (value){.integer = ((const uint8_t *)source->data)[row]};
    case VF_INT16:
        return (value){.integer = ((const int16_t *)source->data)[row]};
    case VF_INT32:
        return (value){.integer = ((const int32_t *)source->data)[row]};
    case VF_INT64:
        return (value){.integer = ((const int64_t *)source->data)[row]};
    default:
        return (value){.real = ((const double *)source->data)[row]};
    }
}

static void *read_table(vf_tracker *tracker, vf_table_kind kind, results *out, vf_status *status)
{
    vf_table table;
    if (*status != VF_OK || (*status = vf_tracker_table(tracker, kind, &table)) != VF_OK)
        return NULL;
    const column *known = layouts[kind].columns;
    char *rows = allocate(table.rows, layouts[kind].row_bytes);
    for (const vf_column *source = table.columns; source < table.columns + table.column_count;
         source++) {
        size_t member = 0;
        while (known[member].name && strcmp(known[member].name, source->name) != 0)
            member++;
        require(known[member].name && known[member].type == source->type,
                "the tests know no column %s of type %d in %s", source->name, source->type,
                vf_table_name(kind));
        assert_ptr_equal(vf_table_column(&table, source->name), source->data);
        for (int64_t row = 0; row < table.rows; row++) {
            const value read = value_at(source, row);
            memcpy(rows + row * layouts[kind].row_bytes + member * sizeof read, &read, sizeof read);
        }
    }
    out->rows[kind] = table.rows;
    return rows;
}

vf_status results_read(vf_tracker *tracker, results *out)
{
    vf_status status = VF_OK;
    out->droplets = read_table(tracker, VF_TABLE_DROPLETS, out, &status);
    out->links = read_table(tracker, VF_TABLE_LINKS, out, &status);
    out->changes = read_table(tracker, VF_TABLE_CHANGES, out, &status);
    out->events = read_table(tracker, VF_TABLE_EVENTS, out, &status);
    out->lineage = read_table(tracker, VF_TABLE_LINEAGE, out, &status);
    return status;
}

void results_free(results *frame)
{
    free(frame->droplets);
    free(frame->links);
    free(frame->changes);
    free(frame->events);
    free(frame->lineage);
    free(frame->labels);
    *frame = (results){0};
}

static const char *row_at(const results *frame, vf_table_kind kind, int64_t row)
{
    const void *tables[VF_TABLES] = {frame->droplets, frame->links, frame->changes, frame->events,
                                     frame->lineage};
    return row < frame->rows[kind] ? (const char *)tables[kind] + row * layouts[kind].row_bytes
                                   : NULL;
}

static void print_row(const char *title, vf_table_kind kind, const char *row)
{
    print_error("%-9s%s", title, row ? "" : " no row");
    for (const column *each = layouts[kind].columns; row && each->name; each++) {
        value stored;
        memcpy(&stored, row + (each - layouts[kind].columns) * sizeof stored, sizeof stored);
        if (each->type == VF_FLOAT64)
            print_error(" %s=%.17g", each->name, stored.real);
        else
            print_error(" %s=%" PRId64, each->name, stored.integer);
    }
    print_error("\n");
}

static void require_same_row(vf_table_kind kind, const results *got, int64_t got_row,
                             const results *expected, int64_t row)
{
    const char *left = row_at(got, kind, got_row), *right = row_at(expected, kind, row);
    if (left && right && memcmp(left, right, layouts[kind].row_bytes) == 0)
        return;
    print_row("got", kind, left);
    print_row("expected", kind, right);
    stop_test(__FILE__, __LINE__,
              "frame %" PRId64 " (%" PRId64 " droplets): row %" PRId64 " of %s differs",
              got->frame.frame, got->frame.droplets, row, vf_table_name(kind));
}

void require_same_rows(vf_table_kind kind, const results *part, const results *whole, int64_t first)
{
    for (int64_t row = 0; row < part->rows[kind]; row++)
        require_same_row(kind, part, row, whole, first + row);
}

void require_same_table(vf_table_kind kind, const results *got, const results *expected)
{
    require_same_rows(kind, got, expected, 0);
    if (got->rows[kind] < expected->rows[kind])
        require_same_row(kind, got, got->rows[kind], expected, got->rows[kind]);
}

void require_same_counts(const vf_frame *got, const vf_frame *expected)
{
    assert_int_equal(got->frame, expected->frame);
    assert_int_equal(got->droplets, expected->droplets);
    assert_int_equal(got->links, expected->links);
    assert_int_equal(got->lost, expected->lost);
    assert_int_equal(got->gained, expected->gained);
    assert_int_equal(got->percolating, expected->percolating);
    assert_int_equal(got->events, expected->events);
    assert_memory_equal(got->events_of_kind, expected->events_of_kind, sizeof got->events_of_kind);
    assert_int_equal(got->nans, expected->nans);
    assert_int_equal(got->coincident, expected->coincident);
    if (expected->coincident > 0)
        assert_memory_equal(got->coincident_pair, expected->coincident_pair,
                            sizeof got->coincident_pair);
}

void require_same_results(const results *got, const results *expected)
{
    for (vf_table_kind kind = 0; kind < VF_TABLES; kind++)
        require_same_table(kind, got, expected);
    require_same_counts(&got->frame, &expected->frame);
}

int compare_links(const void *left, const void *right)
{
    const link_key *p = left, *q = right;
    const int64_t differences[] = {p->a - q->a, p->b - q->b, p->shift[0] - q->shift[0],
                                   p->shift[1] - q->shift[1], p->shift[2] - q->shift[2]};
    for (int k = 0; k < COUNT(differences); k++)
        if (differences[k] != 0)
            return differences[k] < 0 ? -1 : 1;
    return 0;
}

link_key canonical_link(link_key link)
{
    const link_key reversed = {link.b, link.a, {-link.shift[0], -link.shift[1], -link.shift[2]}};
    const bool keep = link.a == link.b ? compare_links(&link, &reversed) > 0 : link.a < link.b;
    return keep ? link : reversed;
}

const link_row *find_link(const results *frame, link_key link)
{
    link = canonical_link(link);
    return bsearch(&link, frame->links, (size_t)frame->rows[VF_TABLE_LINKS], sizeof(link_row),
                   compare_links);
}
