/* Sets of points for tests: their boxes, patterns and motion. */
#include "clouds.h"

#include "gpu_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

vf_box cube_box(int dim, vf_axis axis, double low, double high)
{
    vf_box box = {0};
    for (int k = 0; k < dim; k++) {
        box.axis[k] = axis;
        box.low[k] = low;
        box.high[k] = high;
    }
    return box;
}

static double random_tilt(const vf_box *box, int along, int across)
{
    static const double slopes[] = {0, 0.25, -0.5, 0.5, 0.3, -0.9, 1.25};
    if (box->axis[along] != VF_AXIS_PERIODIC || box->axis[across] != VF_AXIS_PERIODIC)
        return 0;
    return RANDOM_ITEM(slopes) * (box->high[along] - box->low[along]);
}

vf_box random_box(int dim)
{
    static const double lows[] = {0, 0, -0.5, -4, 1000}, lengths[] = {8, 8, 12, 6, 10, 7.3};
    static const vf_axis axes[] = {VF_AXIS_OPEN, VF_AXIS_WALLED, VF_AXIS_PERIODIC,
                                   VF_AXIS_PERIODIC};
    vf_box box = cube_box(dim, RANDOM_ITEM(axes), 0, 0);
    const bool mixed = random_chance(0.4);
    for (int k = 0; k < dim; k++) {
        if (mixed)
            box.axis[k] = RANDOM_ITEM(axes);
        box.low[k] = RANDOM_ITEM(lows);
        box.high[k] = box.low[k] + RANDOM_ITEM(lengths);
    }
    if (random_chance(0.4)) {
        box.xy = random_tilt(&box, 0, 1);
        box.xz = random_tilt(&box, 0, 2);
        box.yz = random_tilt(&box, 1, 2);
    }
    return box;
}

void cloud_free(cloud *points)
{
    free(points->coordinates);
    free(points->radii);
    free(points->ids);
}

double *cloud_point(const cloud *points, int64_t row)
{
    return points->coordinates + row * points->dim;
}

static bool beyond_wall(const vf_box *box, int k, double x)
{
    return box->axis[k] == VF_AXIS_WALLED && (x < box->low[k] || x > box->high[k]);
}

static void *enlarged(void *old, int64_t count, int64_t capacity, size_t item_bytes)
{
    void *memory = allocate(capacity, item_bytes);
    if (old)
        memcpy(memory, old, count * item_bytes);
    free(old);
    return memory;
}

void cloud_add(cloud *points, const double *point)
{
    const size_t point_bytes = points->dim * sizeof *point;
    for (int k = 0; k < points->dim; k++)
        if (beyond_wall(&points->box, k, point[k]))
            return;
    if (points->count == points->capacity) {
        points->capacity = 2 * points->capacity + 16;
        points->coordinates =
            enlarged(points->coordinates, points->count, points->capacity, point_bytes);
        points->ids = enlarged(points->ids, points->count, points->capacity, sizeof(int64_t));
        points->radii = enlarged(points->radii, points->count, points->capacity, sizeof(double));
    }
    points->radii[points->count] = 0;
    memcpy(cloud_point(points, points->count), point, point_bytes);
    /* An odd factor permutes the integers: the ids are distinct, wide and in no order. */
    points->ids[points->count++] = (int64_t)(++points->next_id * 0x9e3779b97f4a7c15U & INT64_MAX);
}

static void random_place(const cloud *points, double place[3])
{
    for (int k = 0; k < 3; k++)
        place[k] = random_real(points->box.low[k], points->box.high[k]);
}

/* Adds the point that lies `offset` from the middle of the box. */
static void add_from_middle(cloud *points, const double offset[3], double scale)
{
    double point[3];
    for (int k = 0; k < 3; k++)
        point[k] = (points->box.low[k] + points->box.high[k]) / 2 + scale * offset[k];
    cloud_add(points, point);
}

static void add_lattice(cloud *points, int64_t count, bool exact)
{
    const int64_t side = (int64_t)ceil(pow(count, 1.0 / points->dim));
    const double vacancies = random_chance(0.5) ? 0 : 0.3, start = random_between(0, 1) / 2.0;
    const double stagger = random_chance(0.25) / 2.0;
    for (int64_t place = 0; place < side * side * (points->dim == 3 ? side : 1); place++) {
        const double site[3] = {place % side + stagger * (int)(place / side % 2),
                                (int)(place / side % side), (int)(place / side / side)};
        double point[3];
        for (int k = 0; k < 3; k++) {
            const double step = (points->box.high[k] - points->box.low[k]) / side;
            point[k] = points->box.low[k] +
                       (site[k] + start) * (exact ? floor(step * 16) / 16 : step * (1 - 0x1p-52));
        }
        if (!random_chance(vacancies))
            cloud_add(points, point);
    }
}

/* 32 integer points lie on the circle and 120 on the sphere. */
static void add_cospherical(cloud *points, int64_t count)
{
    const int radius_squared = points->dim == 2 ? 1105 : 74, reach = points->dim == 2 ? 0 : 8;
    const double share = count / (points->dim == 2 ? 32.0 : 120.0);
    for (int z = -reach; z <= reach; z++)
        for (int y = -33; y <= 33; y++)
            for (int x = -33; x <= 33; x++)
                if (x * x + y * y + z * z == radius_squared && random_chance(share))
                    add_from_middle(points, (double[3]){x, y, z}, reach ? 0.25 : 0.0625);
}

static void add_rounded_sphere(cloud *points, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const double z = points->dim == 2 ? 0 : (2 * i + 1.0) / count - 1;
        const double angle = i * (points->dim == 2 ? 2 * M_PI / count : M_PI * (3 - sqrt(5)));
        const double ring = sqrt(1 - z * z);
        add_from_middle(points, (double[3]){ring * cos(angle), ring * sin(angle), z}, 2.5);
    }
}

void cloud_add_hub(cloud *points, int64_t count)
{
    add_from_middle(points, (double[3]){0}, 0);
    add_rounded_sphere(points, count);
}

/* Points on a line or a plane, exactly or within rounding. */
static void add_flat(cloud *points, int64_t count, int flat_dim)
{
    double directions[2][3];
    for (int k = 0; k < 6; k++)
        directions[k / 3][k % 3] = (double)random_between(-2, 2);
    const double step = random_chance(0.7) ? 0.0625 : 0.05;
    for (int64_t i = 0; i < count; i++) {
        double offset[3] = {0};
        for (int j = 0; j < flat_dim; j++) {
            const int64_t along = random_between(-20, 20) / flat_dim;
            for (int k = 0; k < 3; k++)
                offset[k] += along * directions[j][k];
        }
        add_from_middle(points, offset, step);
    }
}

/* Each point lies within `spread` of an earlier one, or starts a new cluster. */
static void add_clusters(cloud *points, int64_t count, double spread, double new_cluster)
{
    double point[3] = {0};
    for (int64_t i = 0; i < count; i++) {
        if (points->count == 0 || random_chance(new_cluster)) {
            random_place(points, point);
        } else {
            const double *earlier = cloud_point(points, random_between(0, points->count - 1));
            for (int k = 0; k < points->dim; k++)
                point[k] = earlier[k] + random_real(-spread, spread);
        }
        cloud_add(points, point);
    }
}

void cloud_scatter(cloud *points, pattern kind, int64_t count)
{
    static const double spreads[] = {1e-2, 1e-5, 1e-9, 1e-13};
    switch (kind) {
    case PATTERN_LATTICE:
    case PATTERN_ROUNDED_LATTICE:
        add_lattice(points, count, kind == PATTERN_LATTICE);
        break;
    case PATTERN_COSPHERICAL:
        add_cospherical(points, count);
        break;
    case PATTERN_ROUNDED_SPHERE:
        add_rounded_sphere(points, count);
        break;
    case PATTERN_COLLINEAR:
    case PATTERN_COPLANAR:
        add_flat(points, count, kind == PATTERN_COLLINEAR ? 1 : 2);
        break;
    case PATTERN_COINCIDENT:
        add_clusters(points, count, 0, 0.6);
        break;
    case PATTERN_CLUSTERS:
        add_clusters(points, count, RANDOM_ITEM(spreads), 0.15);
        break;
    default:
        add_clusters(points, count, 0, 1);
    }
}

void cloud_move(cloud *points, double step)
{
    for (int k = 0; k < points->dim; k++) {
        const double drift = points->box.axis[k] == VF_AXIS_PERIODIC ? random_real(-step, step) : 0;
        for (int64_t row = 0; row < points->count; row++) {
            double *x = cloud_point(points, row) + k;
            const double moved = *x + drift + random_real(-step, step);
            if (!beyond_wall(&points->box, k, moved))
                *x = moved;
        }
    }
}

static void swap_rows(cloud *points, int64_t i, int64_t j)
{
    const int64_t id = points->ids[i];
    points->ids[i] = points->ids[j];
    points->ids[j] = id;
    const double radius = points->radii[i];
    points->radii[i] = points->radii[j];
    points->radii[j] = radius;
    for (int k = 0; k < points->dim; k++) {
        const double x = cloud_point(points, i)[k];
        cloud_point(points, i)[k] = cloud_point(points, j)[k];
        cloud_point(points, j)[k] = x;
    }
}

void cloud_resize(cloud *points, int64_t count)
{
    for (; points->count > count && points->count > 0; points->count--)
        swap_rows(points, random_between(0, points->count - 1), points->count - 1);
    cloud_scatter(points, PATTERN_UNIFORM, count - points->count);
}

void cloud_shuffle(cloud *points)
{
    for (int64_t row = 1; row < points->count; row++)
        swap_rows(points, row, random_between(0, row));
}

void cloud_draw_radii(cloud *points)
{
    static const double scales[] = {1e-9, 0.1, 0.5, 0.5, 1, 1, 5}, steps[] = {0.0625, 0.25, 0.5, 1};
    const double width = points->box.high[0] - points->box.low[0], step = RANDOM_ITEM(steps);
    const double typical = RANDOM_ITEM(scales) * width / pow(points->count, 1.0 / points->dim);
    const bool stepped = random_chance(0.4), giants = random_chance(0.3);
    const double common = random_chance(0.15) ? 1000 * typical : 0;
    for (int64_t row = 0; row < points->count; row++) {
        const double radius = stepped ? step * random_between(0, 3) : typical * random_real(0.1, 1);
        points->radii[row] = hypot(common, radius);
        if (giants && random_chance(2.0 / points->count))
            points->radii[row] = width * random_real(0.1, 0.5);
    }
}

vf_points cloud_rows(const cloud *points, int64_t first, int64_t count, vf_memory memory)
{
    vf_points rows = {
        .has_ids = points->has_ids, .count = count, .memory = memory, .box = points->box};
    if (count == 0)
        return rows;
    rows.coordinates = cloud_point(points, first);
    rows.ids = points->has_ids ? points->ids + first : NULL;
    rows.radii = points->radii ? points->radii + first : NULL;
    if (memory == VF_MEMORY_GPU) {
        rows.radii = rows.radii ? gpu_upload(2, rows.radii, count * sizeof(double)) : NULL;
        rows.coordinates = gpu_upload(0, rows.coordinates, count * points->dim * sizeof(double));
        rows.ids = rows.ids ? gpu_upload(1, rows.ids, count * sizeof(int64_t)) : NULL;
    }
    return rows;
}

vf_tracker *cloud_tracker(vf_context *context, int dim, double max_move)
{
    const vf_tracker_config config = {.dim = dim, .max_move = max_move, .measure_cells = true};
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(context, &config, &tracker));
    return tracker;
}

vf_tracker *laguerre_tracker(vf_context *context, int dim)
{
    const vf_tracker_config config = {
        .dim = dim, .measure_cells = true, .neighbours = VF_NEIGHBOURS_LAGUERRE};
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(context, &config, &tracker));
    return tracker;
}
