/* Measures each droplet's surface, and makes the table of droplets. */
#include "surfacer.h"

/* What one count of a sum stands for. A term has at most 60 bits. */
typedef struct {
    double area, volume;
} units;

static units choose_units(vf_surfacer *s)
{
    vf_surface_args *a = &s->args;
    const double *spacing = s->config.field.spacing;
    const bool solid = s->config.field.dim == 3;
    const double longest = fmax(spacing[0], fmax(spacing[1], solid ? spacing[2] : 0));
    const double cell = spacing[0] * spacing[1] * (solid ? spacing[2] : 1);
    a->area_scale = ldexp(1, 57 - ilogb(solid ? longest * longest : longest));
    a->volume_scale = ldexp(1, 56 - ilogb(cell * s->reach));
    return (units){1 / a->area_scale / (solid ? 2 : 1), 1 / a->volume_scale / (solid ? 6 : 2)};
}

/* Returns the sums of this rank's droplets in host memory, and then those of the unowned faces. */
static const vf_measures *measure(vf_surfacer *s)
{
    vf_tracker *t = s->tracker;
    vf_device *device = s->device;
    vf_surface_args *a = &s->args;
    vf_ghosts *ghosts = &t->now->ghosts;
    const size_t own = (size_t)t->now->own.bound, size = sizeof(vf_measures);
    a->directory = ghosts->directory;
    a->unowned = (uint32_t)own + a->directory.ghost_count;
    a->measures = VF_RESERVE(device, &s->buffers.measures, vf_measures, a->unowned);
    vf_fill(device, a->measures, 0, ((size_t)a->unowned + 1) * size);
    a->faces_at_once = device->is_gpu ? 512 : 4096;
    const int64_t teams = (a->face_count + a->faces_at_once - 1) / a->faces_at_once;
    vf_measure_mesh_faces(device, a, vf_up_to(teams));
    if (vf_is_split(t)) {
        a->received = vf_send(&t->router, &ghosts->route, a->measures ? a->measures + own : NULL,
                              size, &s->buffers.received);
        a->received_for = ghosts->buffers.asked.data;
        vf_add_received_measures(device, a, vf_up_to(ghosts->route.received));
    }
    vf_measures *sums = vf_reserve_host(&t->ranks, &s->host.measures, (own + 1) * size);
    if (sums) {
        vf_copy(device, sums, a->measures, own * size);
        vf_transfer(device, sums + own, a->measures + a->unowned, size);
    }
    vf_lap(&s->watch, "measure");
    return device->status == VF_OK ? sums : NULL;
}

static vf_int128 total_of(vf_wide_sum sum)
{
    return (vf_int128)(int64_t)sum.high * ((vf_int128)1 << 32) + sum.low;
}

static void add_up(vf_surfacer *s, const vf_measures *sums, units unit, vf_surface *surface)
{
    vf_ranks *ranks = &s->tracker->ranks;
    vf_int128 mine[2] = {0, 0}, whole[2] = {0, 0};
    for (int64_t i = 0; sums && i <= s->tracker->now->own.bound; i++) {
        mine[0] += total_of(sums[i].area);
        mine[1] += total_of(sums[i].volume);
    }
    const vf_int128 *all = vf_gather(ranks, mine, sizeof mine);
    for (int i = 0; all && i < 2 * ranks->size; i++)
        whole[i % 2] += all[i];
    surface->area = (double)whole[0] * unit.area;
    surface->volume = (double)whole[1] * unit.volume;
}

/* Each column has 8-byte values, and follows the last in `memory`. */
static void *add_column(vf_table *table, double *memory, const char *name, vf_type type)
{
    double *values = memory + table->column_count * table->rows;
    table->columns[table->column_count++] = (vf_column){name, type, values};
    return values;
}

static void list_droplets(vf_surfacer *s, double *memory, vf_table *table)
{
    const vf_state *now = s->tracker->now;
    const int dim = s->config.field.dim;
    const size_t rows = (size_t)table->rows, centre_bytes = rows * (size_t)dim * sizeof(double);
    int64_t *indices = add_column(table, memory, "index", VF_INT64);
    for (int64_t i = 0; i < table->rows; i++)
        indices[i] = now->first + i;
    vf_copy(s->device, add_column(table, memory, "size", VF_INT64), now->buffers.sizes.data,
            rows * sizeof(int64_t));
    double *centres = vf_reserve_host(&s->tracker->ranks, &s->host.centres, centre_bytes);
    vf_download(s->device, centres, now->buffers.centres.data, centre_bytes);
    for (int k = 0; centres && k < VF_MIN(dim, 3); k++) {
        double *places = add_column(table, memory, (const char *[]){"x", "y", "z"}[k], VF_FLOAT64);
        for (int64_t i = 0; i < table->rows; i++)
            places[i] = s->config.origin[k] + s->config.field.spacing[k] * centres[i * dim + k];
    }
}

typedef struct {
    const vf_measures *sums;
    units unit;
    bool solid;
    double *outer, *inner, *round;
} measure_columns;

static void fill_measures(const void *columns, int64_t begin, int64_t end)
{
    const measure_columns *c = columns;
    for (int64_t i = begin; i < end; i++) {
        const double inner = (double)total_of(c->sums[i].volume) * c->unit.volume;
        /* Leaving out the steps of a speck may go too far, but nothing has less than a ball. */
        const double of_ball =
            c->solid ? cbrt(36 * M_PI * inner * inner) : sqrt(4 * M_PI * fabs(inner));
        const double outer = fmax((double)total_of(c->sums[i].area) * c->unit.area, of_ball);
        const double ratio = of_ball / outer;
        c->outer[i] = outer;
        c->inner[i] = inner;
        c->round[i] = c->solid ? ratio : ratio * ratio;
    }
}

static void list_measures(vf_surfacer *s, const vf_measures *sums, units unit, double *memory,
                          vf_table *table)
{
    enum { ROWS_AT_ONCE = 2048 };
    const bool solid = s->config.field.dim == 3;
    measure_columns c = {.sums = sums, .unit = unit, .solid = solid};
    c.outer = add_column(table, memory, solid ? "area" : "perimeter", VF_FLOAT64);
    c.inner = add_column(table, memory, solid ? "volume" : "area", VF_FLOAT64);
    c.round = add_column(table, memory, solid ? "sphericity" : "circularity", VF_FLOAT64);
    vf_cpu_run(&s->tracker->context->host, fill_measures, &c, table->rows, ROWS_AT_ONCE);
}

void vf_tabulate_surface(vf_surfacer *s, vf_surface *surface)
{
    enum { MOST_COLUMNS = 8 };
    vf_tracker *t = s->tracker;
    const units unit = choose_units(s);
    const vf_measures *sums = NULL;
    if (!s->config.without_measures) {
        sums = measure(s);
        add_up(s, sums, unit, surface);
    }
    surface->table = (vf_table){.rows = t->now->own.bound};
    double *memory = vf_reserve_host(&t->ranks, &s->host.columns,
                                     (size_t)surface->table.rows * MOST_COLUMNS * sizeof(double));
    if (memory)
        list_droplets(s, memory, &surface->table);
    if (memory && sums)
        list_measures(s, sums, unit, memory, &surface->table);
    vf_lap(&s->watch, "table");
}
