/* Hands the latest frame's results out as tables in host memory. */
#include "tables.h"
#include "tracker.h"

enum { COLUMN_ALIGNMENT = 16 };

/* A table is laid out twice: once to learn its size, and once in a block of that size. */
typedef struct {
    vf_tracker *t;
    vf_table *table;
    char *block; /* on the device; NULL the first time */
    size_t bytes;
    size_t offsets[VF_MAX_COLUMNS];
} layout;

static void *add_column(layout *l, const char *name, vf_type type)
{
    const size_t offset = l->bytes, bytes = (size_t)l->table->rows * vf_type_size(type);
    l->offsets[l->table->column_count] = offset;
    l->table->columns[l->table->column_count++] = (vf_column){name, type, NULL};
    l->bytes += (bytes / COLUMN_ALIGNMENT + 1) * COLUMN_ALIGNMENT;
    return l->block ? l->block + offset : NULL;
}

/* A column whose values lie `offset` bytes into items of `stride` bytes. */
static void copy_column(layout *l, const char *name, vf_type type, const vf_buffer *items,
                        size_t offset, size_t stride)
{
    vf_column_args args = {NULL, stride, vf_type_size(type), add_column(l, name, type)};
    if (!l->block || l->table->rows == 0)
        return;
    args.from = (const char *)items->data + offset;
    vf_copy_column(l->t->device, &args, vf_up_to(l->table->rows));
}

#define COPY_MEMBER(l, name, type, items, item, member)                                            \
    copy_column(l, name, type, items, offsetof(item, member), sizeof(item))

static void copy_array(layout *l, const char *name, vf_type type, const vf_buffer *values)
{
    copy_column(l, name, type, values, 0, vf_type_size(type));
}

static void add_zeros(layout *l, const char *name, vf_type type)
{
    void *column = add_column(l, name, type);
    if (column)
        vf_fill(l->t->device, column, 0, (size_t)l->table->rows * vf_type_size(type));
}

static void copy_place(layout *l, const vf_buffer *items, size_t stride)
{
    static const char *const names[] = {"x", "y", "z"};
    for (int k = 0; k < VF_MIN(l->t->config.dim, 3); k++)
        copy_column(l, names[k], VF_FLOAT64, items, (size_t)k * sizeof(double), stride);
}

static void lay_out_droplets(layout *l, vf_table_args *a)
{
    static const char *const shape[] = {"xx", "xy", "yy", "xz", "yz", "zz"};
    vf_tracker *t = l->t;
    const vf_state *state = t->past;
    const size_t dim = (size_t)a->dim, shapes = dim == 2 ? 3 : 6;
    a->a = add_column(l, "index", VF_INT32);
    copy_array(l, "track", VF_INT64, &state->buffers.tracks);
    copy_place(l, &state->buffers.centres, dim * sizeof(double));
    if (t->of_points) {
        add_zeros(l, "size", VF_INT64);
        add_zeros(l, "cut", VF_UINT8);
    } else {
        copy_array(l, "size", VF_INT64, &state->buffers.sizes);
        copy_array(l, "cut", VF_UINT8, &t->field.buffers.cut);
        for (size_t i = 0; i < shapes; i++)
            copy_column(l, shape[i], VF_FLOAT64, &t->field.buffers.shape, i * sizeof(double),
                        shapes * sizeof(double));
    }
    if (t->has_ids)
        copy_array(l, "id", VF_INT64, &state->buffers.tracks);
    a->b = add_column(l, "neighbours", VF_INT32);
    COPY_MEMBER(l, "touches", VF_UINT8, &state->graph.stars, vf_star, touches);
    COPY_MEMBER(l, "twin", VF_INT32, &state->graph.stars, vf_star, twin);
    if (t->config.measure_cells)
        copy_array(l, "volume", VF_FLOAT64, &state->graph.volumes);
    if (t->config.neighbours == VF_NEIGHBOURS_LAGUERRE)
        copy_array(l, "radius", VF_FLOAT64, &state->buffers.radii);
    for (int i = 0; i < t->samples.count; i++)
        copy_array(l, t->samples.names[i], VF_FLOAT64, &t->samples.buffers.means[i]);
    if (l->block)
        vf_tabulate_droplets(t->device, a, state->own);
}

static void add_link_columns(layout *l, vf_table_args *a)
{
    static const char *const names[] = {"sx", "sy", "sz"};
    a->a = add_column(l, "a", VF_INT32);
    a->b = add_column(l, "b", VF_INT32);
    for (int k = 0; k < VF_MIN(a->dim, 3); k++)
        a->shift[k] = add_column(l, names[k], VF_INT16);
}

static void lay_out_links(layout *l, vf_table_args *a)
{
    add_link_columns(l, a);
    if (l->t->config.measure_cells)
        a->area = add_column(l, "area", VF_FLOAT64);
    if (l->block)
        vf_tabulate_links(l->t->device, a, l->t->past->own);
}

static vf_range records_of(const vf_tracker *t)
{
    return vf_up_to(t->host_counts->tally[VF_RECORDS]);
}

static void lay_out_changes(layout *l, vf_table_args *a)
{
    a->event = add_column(l, "event", VF_INT64);
    a->change = add_column(l, "change", VF_UINT8);
    add_link_columns(l, a);
    if (l->block)
        vf_tabulate_changes(l->t->device, a, records_of(l->t));
}

static void lay_out_events(layout *l, vf_table_args *a)
{
    const vf_buffer *events = &l->t->buffers.events;
    a->event = add_column(l, "event", VF_INT64);
    COPY_MEMBER(l, "kind", VF_UINT8, events, vf_event, kind);
    copy_place(l, events, sizeof(vf_event));
    COPY_MEMBER(l, "droplet", VF_INT32, events, vf_event, droplet);
    COPY_MEMBER(l, "track", VF_INT64, events, vf_event, track);
    COPY_MEMBER(l, "lost", VF_INT32, events, vf_event, lost);
    COPY_MEMBER(l, "gained", VF_INT32, events, vf_event, gained);
    if (l->block)
        vf_tabulate_events(l->t->device, a, vf_up_to(l->table->rows));
}

static void lay_out_lineage(layout *l, vf_table_args *a)
{
    a->event = add_column(l, "event", VF_INT64);
    a->parent = add_column(l, "parent", VF_INT64);
    a->child = add_column(l, "child", VF_INT64);
    if (l->block && l->table->rows > 0)
        vf_tabulate_lineage(l->t->device, a, records_of(l->t));
}

static int64_t count_rows(vf_tracker *t, vf_table_kind kind, vf_table_args *a)
{
    if (kind == VF_TABLE_DROPLETS)
        return t->past->own.bound;
    if (kind == VF_TABLE_LINEAGE && !t->has_kin)
        return 0;
    if (kind == VF_TABLE_EVENTS)
        return t->host_counts->tally[VF_EVENTS];
    const vf_range items = kind == VF_TABLE_LINKS ? t->past->own : records_of(t);
    a->roles =
        kind == VF_TABLE_LINEAGE ? 1 << VF_ROLE_KIN : 1 << VF_ROLE_LOST | 1 << VF_ROLE_GAINED;
    a->row_of = VF_RESERVE(t->device, &t->buffers.numbers, uint32_t, items.bound);
    (kind == VF_TABLE_LINKS ? vf_count_listed_links : vf_mark_records)(t->device, a, items);
    return vf_scan_total(t->device, a->row_of, items);
}

vf_status vf_tracker_table(vf_tracker *t, vf_table_kind kind, vf_table *table)
{
    static void (*const lay_out[VF_TABLES])(layout *, vf_table_args *) = {
        lay_out_droplets, lay_out_links, lay_out_changes, lay_out_events, lay_out_lineage};
    if (!t || !table || (unsigned)kind >= VF_TABLES)
        return vf_fail(VF_ERROR_INPUT, "a table needs a tracker, a known kind and a place");
    *table = (vf_table){0};
    if (!t->has_results)
        return vf_fail(VF_ERROR_INPUT, "there are no tables: no frame was run, or the last failed");
    vf_device *device = vf_enter(t->context);
    const vf_graph *graph = &t->past->graph;
    vf_table_args args = {.dim = t->config.dim,
                          .first = (uint32_t)t->past->first,
                          .first_event = t->first_event,
                          .offsets = graph->offsets.data,
                          .links = graph->links.data,
                          .areas = graph->areas.data,
                          .records = t->buffers.records.data,
                          .order = t->sorter.sorted_values.data,
                          .event_of = t->buffers.event_of.data,
                          .events = t->buffers.events.data};
    table->rows = count_rows(t, kind, &args);
    layout l = {.t = t, .table = table};
    lay_out[kind](&l, &args);

    const size_t bytes = l.bytes;
    char *host = vf_reserve_host(&t->ranks, &t->host.tables[kind], bytes);
    l.block = device->is_gpu ? vf_reserve_bytes(device, &t->buffers.table, bytes) : host;
    l.bytes = 0;
    table->column_count = 0;
    if (device->status == VF_OK)
        lay_out[kind](&l, &args);
    vf_bring_to_host(t->context, host, l.block, device->is_gpu ? bytes : 0);
    for (int c = 0; c < table->column_count; c++)
        table->columns[c].data = host + l.offsets[c];
    if (device->status != VF_OK)
        *table = (vf_table){0};
    return vf_leave(t->context);
}

const void *vf_table_column(const vf_table *table, const char *name)
{
    for (int c = 0; table && name && c < table->column_count; c++)
        if (strcmp(table->columns[c].name, name) == 0)
            return table->columns[c].data;
    return NULL;
}
