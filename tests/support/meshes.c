/* Checks surfaces: against what any mesh must be, against a tracker, and against a lone CPU. */
#include "meshes.h"

#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double origin[3] = {-3, 10, 0.25};

static void add_noise(field *grid)
{
    const bool with_ties = random_chance(0.5), with_nans = random_chance(0.3);
    for (int64_t i = 0; i < grid->sites; i++) {
        float *value = &grid->values[i];
        *value = (float)(*value > 0.5 ? random_real(0.501, 1) : random_real(0, 0.5));
        if (with_ties && random_chance(0.3))
            *value = *value > 0.5 ? nextafterf(0.5F, 1) : 0.5F;
        if (with_nans && random_chance(0.05))
            *value = RANDOM_ITEM(((float[]){NAN, INFINITY, -INFINITY}));
    }
}

field random_surface_field(int dim, int64_t most)
{
    vf_tracker_config config = random_geometry(dim, most);
    if (random_chance(0.3))
        config.size[0] = RANDOM_ITEM(((int64_t[]){63, 64, 65, 128, 131}));
    field grid = field_make(config);
    const int64_t kind = random_between(0, 7);
    if (kind == 0)
        field_draw_labels(&grid, 12);
    else if (kind <= 2)
        field_draw_lumps(&grid, random_real(1.5, 4));
    else
        field_sprinkle(&grid, kind == 3
                                  ? random_real(0.4, 1.1)
                                  : percolation_threshold(&grid.config) * random_real(0.3, 1.3));
    grid.config.labelled = kind == 0;
    grid.config.separate = kind == 1 ? 1.5 : 0;
    if (kind > 0 && random_chance(0.8))
        add_noise(&grid);
    grid.config.below = kind > 1 && random_chance(0.2);
    grid.config.min_size = random_chance(0.3) ? 3 : 1;
    if (random_chance(0.2))
        field_add_obstacles(&grid);
    else if (kind != 1 && random_chance(0.3))
        field_shear_at_random(&grid);
    return grid;
}

static vf_surfacer *make_surface(vf_context *context, const field *grid, bool mesh_areas,
                                 vf_surface *surface)
{
    vf_surface_config config = {.field = grid->config, .mesh_areas = mesh_areas};
    memcpy(config.origin, origin, sizeof origin);
    config.field.own_slab &= vf_context_describe(context).ranks > 1;
    vf_surfacer *surfacer = NULL;
    require_ok(vf_surfacer_create(context, &config, &surfacer));
    int64_t first = 0, count = 0;
    vf_surfacer_slab(surfacer, &first, &count);
    first *= grid->sites / grid->config.size[grid->config.dim - 1];
    if (grid->mask && count > 0)
        require_ok(vf_surfacer_put_mask(surfacer,
                                        &(vf_field){.data = grid->mask + first, .type = VF_UINT8}));
    require_ok(vf_surfacer_shear(surfacer, grid->shear[0], grid->shear[1], grid->shear[2]));
    require_ok(vf_surfacer_run(surfacer, &(vf_field){.data = grid->values + first}, VF_MEMORY_HOST,
                               surface));
    return surfacer;
}

static void require_same(const void *part, const void *whole, int64_t first, int64_t count,
                         int64_t item_bytes, const char *what)
{
    require(count == 0 || memcmp(part, (const char *)whole + first * item_bytes,
                                 (size_t)(count * item_bytes)) == 0,
            "the %s differ from those of a lone CPU", what);
}

static void require_part_of(const vf_surface *part, const vf_surface *whole)
{
    const int64_t vector = 4LL * whole->dim;
    assert_int_equal(part->total_vertices, whole->vertex_count);
    assert_int_equal(part->total_faces, whole->face_count);
    assert_int_equal(part->total_droplets, whole->table.rows);
    assert_int_equal(part->percolating, whole->percolating);
    assert_int_equal(part->nans, whole->nans);
    require(part->area == whole->area && part->volume == whole->volume, "the totals differ");
    require_same(part->vertices, whole->vertices, part->first_vertex, part->vertex_count, vector,
                 "vertices");
    require_same(part->vertices + part->vertex_count * part->dim, whole->vertices,
                 part->first_borrowed, part->borrowed_count, vector, "borrowed vertices");
    require_same(part->normals, whole->normals, part->first_vertex, part->vertex_count, vector,
                 "normals");
    require_same(part->droplets, whole->droplets, part->first_vertex, part->vertex_count, 4,
                 "droplets");
    require_same(part->faces, whole->faces, part->first_face, part->face_count, vector, "faces");
    const int64_t *indices = vf_table_column(&part->table, "index");
    for (int i = 0; part->table.rows > 0 && i < whole->table.column_count; i++)
        require_same(part->table.columns[i].data, whole->table.columns[i].data, indices[0],
                     part->table.rows, 8, "tables");
}

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Each edge is passed once each way. In 2D each vertex begins one segment and ends one. */
static void require_closed(const vf_surface *s)
{
    const int64_t count = s->dim == 3 ? 3 * s->face_count : s->face_count;
    int64_t *forth = allocate(count + 1, sizeof *forth), *back = allocate(count + 1, sizeof *back);
    for (int64_t i = 0; i < count; i++) {
        const int64_t from = s->faces[s->dim == 3 ? i : 2 * i];
        const int64_t to = s->faces[s->dim == 3 ? i - i % 3 + (i + 1) % 3 : 2 * i + 1];
        require(from != to && from >= 0 && from < s->vertex_count, "face %" PRId64 " is bad",
                i / 3);
        require(s->droplets[from] == s->droplets[to], "a face joins two droplets");
        forth[i] = from << 32 | (s->dim == 3 ? to : 0);
        back[i] = to << 32 | (s->dim == 3 ? from : 0);
    }
    qsort(forth, (size_t)count, sizeof *forth, ascending);
    qsort(back, (size_t)count, sizeof *back, ascending);
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        require(forth[i] == back[i] && (i == 0 || forth[i] != forth[i - 1]),
                "the mesh is not closed");
        used += i == 0 || forth[i] >> 32 != forth[i - 1] >> 32;
    }
    assert_int_equal(used, s->vertex_count);
    free(forth);
    free(back);
}

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, 3 * sizeof(float));
}

static void require_distinct_vertices(const vf_surface *s)
{
    float(*places)[3] = allocate(s->vertex_count + 1, sizeof *places);
    for (int64_t i = 0; i < s->vertex_count; i++)
        memcpy(places[i], s->vertices + i * s->dim, (size_t)s->dim * sizeof(float));
    qsort(places, (size_t)s->vertex_count, sizeof *places, by_bytes);
    for (int64_t i = 1; i < s->vertex_count; i++)
        require(by_bytes(places[i], places[i - 1]) != 0, "two vertices meet");
    free(places);
}

static double spacing_of(const field *grid, int axis)
{
    const double *spacing = grid->config.spacing;
    return spacing[axis] ? spacing[axis] : spacing[0] ? spacing[0] : 1;
}

static double in_sites(const field *grid, const vf_surface *s, int64_t vertex, int axis)
{
    return (s->vertices[vertex * s->dim + axis] - origin[axis % 3]) / spacing_of(grid, axis);
}

static bool jumps(const field *grid)
{
    float levels[2] = {NAN, NAN};
    for (int64_t i = 0; !grid->config.labelled && i < grid->sites; i++) {
        const float value = grid->values[i];
        float *level = &levels[grid->config.below ? value < 0.5 : value > 0.5];
        if (!isfinite(value) || (grid->mask && !grid->mask[i]))
            continue;
        if (!isnan(*level) && *level != value)
            return false;
        *level = value;
    }
    return true;
}

/* A vertex lies on an edge that leaves its droplet, where the values cross the threshold, and its
 * normal leads out along that edge. */
static void require_on_edge(const field *grid, const vf_surface *s, const int32_t *labels,
                            int64_t vertex)
{
    int64_t ends[2][3] = {{0}};
    int axis = 0;
    double way = 0, farthest = 0, squared = 0;
    for (int k = 0; k < s->dim; k++) {
        const double at = in_sites(grid, s, vertex, k), off = fabs(at - round(at));
        ends[0][k] = ends[1][k] = llround(at);
        axis = off > farthest ? k : axis;
        farthest = fmax(off, farthest);
        squared += pow(s->normals[vertex * s->dim + k], 2);
    }
    const bool up = s->normals[vertex * s->dim + axis] > 0;
    const double at = in_sites(grid, s, vertex, axis);
    ends[0][axis] = (int64_t)floor(at) + !up;
    ends[1][axis] = (int64_t)floor(at) + up;
    way = fabs(at - (double)ends[0][axis]);
    const int64_t inside = field_wrap(grid, ends[0]), outside = field_wrap(grid, ends[1]);
    require(fabs(squared - 1) < 1e-5, "a normal has the length %g", sqrt(squared));
    require(inside >= 0 && labels[inside] == s->droplets[vertex] + 1,
            "vertex %" PRId64 " does not lead out of droplet %d", vertex, s->droplets[vertex]);
    if (s->droplets[vertex] < 0 || grid->config.separate > 0)
        return;
    const double crossing =
        outside < 0 || s->has_steps || (grid->mask && !grid->mask[outside]) ||
                isinf(grid->values[outside])
            ? NAN
            : (0.5 - grid->values[inside]) / ((double)grid->values[outside] - grid->values[inside]);
    require(fabs(way - (isnan(crossing) ? 0.5 : crossing)) < 1e-3,
            "vertex %" PRId64 " is at %g, not %g", vertex, way, crossing);
}

static int32_t root_of(int32_t *parents, int32_t vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* The face's area, and the volume of its cone to `apex`. */
static void measure_face(const field *grid, const vf_surface *s, const int32_t *face, int32_t apex,
                         double *area, double *volume)
{
    double p[3][3] = {{0}};
    for (int c = 0; c < s->dim; c++)
        for (int k = 0; k < s->dim; k++) {
            p[c][k] = (double)s->vertices[face[c] * s->dim + k] - s->vertices[apex * s->dim + k];
            require(fabs(p[c][k] - p[0][k]) < 1.001 * spacing_of(grid, k), "a face spans a seam");
        }
    if (s->dim == 2) {
        *area += hypot(p[1][0] - p[0][0], p[1][1] - p[0][1]);
        *volume += (p[0][0] * p[1][1] - p[0][1] * p[1][0]) / 2;
        return;
    }
    double squared = 0;
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        const double normal =
            (p[1][i] - p[0][i]) * (p[2][j] - p[0][j]) - (p[1][j] - p[0][j]) * (p[2][i] - p[0][i]);
        squared += normal * normal;
        *volume += normal * p[0][k] / 6;
    }
    require(squared > 0, "a triangle has no area");
    *area += sqrt(squared) / 2;
}

/* A droplet is one shell that faces outwards, and perhaps some round cavities. */
static void require_shells(const field *grid, const vf_surface *s)
{
    typedef struct {
        double area, volume;
        int outer;
    } sums;
    int32_t *parents = allocate(s->vertex_count + 1, sizeof *parents);
    sums *shells = allocate(s->vertex_count + 1, sizeof *shells);
    sums *droplets = allocate(s->table.rows + 1, sizeof *droplets), whole = {0};
    for (int32_t i = 0; i < s->vertex_count; i++)
        parents[i] = i;
    for (int64_t i = 0; i < s->face_count * s->dim; i++)
        parents[root_of(parents, s->faces[i])] = root_of(parents, s->faces[i - i % s->dim]);
    for (int64_t i = 0; i < s->face_count; i++) {
        const int32_t *face = s->faces + i * s->dim, root = root_of(parents, face[0]);
        measure_face(grid, s, face, root, &shells[root].area, &shells[root].volume);
    }
    for (int64_t i = 0; i < s->vertex_count; i++) {
        sums *droplet = &droplets[s->droplets[i] + 1];
        droplet->area += shells[i].area;
        droplet->volume += shells[i].volume;
        droplet->outer += shells[i].volume > 0;
        whole.area += shells[i].area;
        whole.volume += shells[i].volume;
    }
    const double *areas = vf_table_column(&s->table, s->dim == 3 ? "area" : "perimeter");
    const double *volumes = vf_table_column(&s->table, s->dim == 3 ? "volume" : "area");
    for (int64_t i = 0; i < s->table.rows; i++) {
        const sums *own = &droplets[i + 1];
        require(own->outer == 1 || (own->outer > 1 && grid->config.labelled),
                "droplet %" PRId64 " has %d outer shells", i, own->outer);
        require(fabs(areas[i] / own->area - 1) < 1e-6 && fabs(volumes[i] / own->volume - 1) < 1e-3,
                "droplet %" PRId64 " measures %g and %g, not %g and %g", i, areas[i], volumes[i],
                own->area, own->volume);
    }
    require(fabs(s->area - whole.area) <= 1e-6 * whole.area &&
                fabs(s->volume - whole.volume) <= 1e-6 * whole.volume + 1e-12,
            "the totals are wrong");
    const bool shows_percolating = !grid->config.labelled || grid->config.min_size <= 1;
    require((droplets[0].volume > 0) == (s->percolating > 0 && shows_percolating),
            "percolating clusters are shown wrongly");
    free(parents);
    free(shells);
    free(droplets);
}

static void require_as_tracked(vf_context *context, const field *grid, const vf_surface *s)
{
    field lone = *grid;
    lone.config.own_slab = false;
    vf_tracker *tracker = field_tracker(context, &lone);
    vf_frame frame;
    vf_table table;
    field_give_shear(grid, tracker);
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid->values}, &frame));
    require_ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, &table));
    assert_int_equal(s->table.rows, frame.droplets);
    assert_int_equal(s->percolating, frame.percolating);
    assert_int_equal(s->nans, frame.nans);
    require_same(vf_table_column(&s->table, "size"), vf_table_column(&table, "size"), 0, table.rows,
                 8, "sizes");
    int32_t *labels = allocate(grid->sites, sizeof *labels);
    require_ok(
        vf_tracker_labels(tracker, 0, grid->sites / grid->config.size[0], labels, VF_MEMORY_HOST));
    for (int64_t vertex = 0; vertex < s->vertex_count; vertex++)
        require_on_edge(grid, s, labels, vertex);
    free(labels);
    vf_tracker_destroy(tracker);
}

void check_surface(paired_run *run, const field *grid)
{
    vf_surface part, whole;
    vf_surfacer *own = make_surface(run->context, grid, false, &part);
    vf_surfacer *lone = make_surface(run->lone_context, grid, false, &whole);
    require_part_of(&part, &whole);
    assert_int_equal(part.has_steps, jumps(grid) || grid->config.separate > 0);
    const double *roundness = whole.table.columns[whole.table.column_count - 1].data;
    for (int64_t i = 0; i < whole.table.rows; i++)
        require(roundness[i] > 0 && roundness[i] <= 1, "a sphericity is %g", roundness[i]);
    if (whole.has_steps) {
        vf_surfacer_destroy(lone);
        lone = make_surface(run->lone_context, grid, true, &whole);
        require(part.area <= whole.area * (1 + 1e-9) && part.volume == whole.volume,
                "leaving out steps adds area, or changes the volume");
    }
    if (vf_context_describe(run->context).rank == 0) {
        require_closed(&whole);
        require_distinct_vertices(&whole);
        require_shells(grid, &whole);
        require_as_tracked(run->lone_context, grid, &whole);
    }
    vf_surfacer_destroy(own);
    vf_surfacer_destroy(lone);
}
