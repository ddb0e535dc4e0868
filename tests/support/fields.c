/* Fields for tests: their geometry and what they hold. */
#include "fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

field field_make(vf_tracker_config config)
{
    if (config.dim == 2)
        config.size[2] = 1;
    config.threshold = 0.5;
    const int64_t sites = config.size[0] * config.size[1] * config.size[2];
    return (field){.config = config, .sites = sites, .values = allocate(sites, sizeof(float))};
}

void field_free(field *grid)
{
    free(grid->values);
    free(grid->mask);
}

vf_tracker_config random_geometry(int dim, int64_t most)
{
    static const double spacings[] = {1, 0.5, 2, 1.5, 0.7, 3.1};
    vf_tracker_config config = {.dim = dim, .measure_cells = true};
    config.face_connectivity = random_chance(0.5);
    const bool stretched = random_chance(0.25);
    for (int k = 0; k < dim; k++) {
        config.size[k] = random_between((most + 1) / 2, most);
        config.periodic[k] = random_chance(0.6);
        config.walls[k] = !config.periodic[k] && random_chance(0.5);
        config.spacing[k] = stretched ? RANDOM_ITEM(spacings) : 0;
    }
    return config;
}

int64_t site_number(const vf_tracker_config *config, const int64_t site[3])
{
    int64_t number = 0;
    for (int k = 2; k >= 0; k--) {
        const int64_t size = config->size[k];
        const int64_t at = config->periodic[k] ? (site[k] % size + size) % size : site[k];
        if (at < 0 || at >= size)
            return -1;
        number = number * size + at;
    }
    return number;
}

int64_t field_wrap(const field *grid, int64_t site[3])
{
    const int64_t *size = grid->config.size;
    const int64_t cell[3][3] = {{size[0]},
                                {llrint(grid->shear[0]), size[1]},
                                {llrint(grid->shear[1]), llrint(grid->shear[2]), size[2]}};
    for (int k = 2; k >= 0; k--)
        while (grid->config.periodic[k] && (site[k] < 0 || site[k] >= size[k])) {
            const int way = site[k] < 0 ? 1 : -1;
            for (int j = 0; j <= k; j++)
                site[j] += way * cell[k][j];
        }
    return site_number(&grid->config, site);
}

void site_coordinates(const vf_tracker_config *config, int64_t number, int64_t site[3])
{
    for (int k = 0; k < 3; k++) {
        site[k] = number % config->size[k];
        number /= config->size[k];
    }
}

void field_set(field *grid, int64_t x, int64_t y, int64_t z, float value)
{
    const int64_t number = field_wrap(grid, (int64_t[3]){x, y, z});
    if (number >= 0)
        grid->values[number] = value;
}

vf_box field_box(const vf_tracker_config *config)
{
    vf_box box = {0};
    for (int k = 0; k < config->dim; k++) {
        box.axis[k] = config->periodic[k] ? VF_AXIS_PERIODIC : VF_AXIS_WALLED;
        box.low[k] = config->periodic[k] ? 0 : -0.5;
        box.high[k] = box.low[k] + config->size[k];
    }
    return box;
}

vf_box sheared_box(const field *grid)
{
    vf_box box = field_box(&grid->config);
    box.xy = grid->shear[0];
    box.xz = grid->shear[1];
    box.yz = grid->shear[2];
    return box;
}

void field_shear_at_random(field *grid)
{
    static const int axes[3][2] = {{0, 1}, {0, 2}, {1, 2}};
    const vf_tracker_config *c = &grid->config;
    for (int i = 0; i < 3; i++) {
        const bool possible = c->periodic[axes[i][0]] && c->periodic[axes[i][1]];
        const double offset = random_real(-0.5, 0.5) * c->size[axes[i][0]];
        grid->shear[i] = possible && random_chance(0.7) ? offset : 0;
    }
}

void field_give_shear(const field *grid, vf_tracker *tracker)
{
    require_ok(vf_tracker_shear(tracker, grid->shear[0], grid->shear[1], grid->shear[2]));
}

void field_clear(field *grid)
{
    memset(grid->values, 0, grid->sites * sizeof *grid->values);
}

void field_sprinkle(field *grid, double probability)
{
    for (int64_t site = 0; site < grid->sites; site++)
        grid->values[site] = random_chance(probability);
}

double percolation_threshold(const vf_tracker_config *config)
{
    if (config->dim == 2)
        return config->face_connectivity ? 0.593 : 0.407;
    return config->face_connectivity ? 0.312 : 0.098;
}

void field_draw_balls(field *grid, const cloud *centres, double radius)
{
    const int dim = grid->config.dim;
    const int64_t reach = (int64_t)ceil(radius), width = 2 * reach + 1;
    field_clear(grid);
    for (int64_t ball = 0; ball < centres->count; ball++)
        for (int64_t place = 0; place < width * width * (dim == 3 ? width : 1); place++) {
            const double *centre = cloud_point(centres, ball);
            int64_t site[3] = {0}, rest = place;
            double squared = 0;
            for (int k = 0; k < dim; k++, rest /= width) {
                site[k] = llround(centre[k]) + rest % width - reach;
                squared += (site[k] - centre[k]) * (site[k] - centre[k]);
            }
            if (squared <= radius * radius)
                field_set(grid, site[0], site[1], site[2], 1);
        }
}

void field_draw_labels(field *grid, int most)
{
    const uint64_t salt = random_bits() | 1;
    const double noise = random_chance(0.5) ? 0 : 0.05;
    int64_t side[3], offset[3], site[3];
    for (int k = 0; k < 3; k++) {
        side[k] = random_between(1, (grid->config.size[k] + 1) / 2);
        offset[k] = random_between(0, side[k]);
    }
    for (int64_t number = 0; number < grid->sites; number++) {
        uint64_t block = 0;
        site_coordinates(&grid->config, number, site);
        for (int k = 0; k < 3; k++)
            block =
                (block + 1 + (site[k] + offset[k]) % grid->config.size[k] / side[k]) * salt >> 9;
        grid->values[number] =
            random_chance(noise) ? random_between(-1, most) : (int64_t)(block % (most + 1));
    }
}

void field_draw_lumps(field *grid, double radius)
{
    const int dim = grid->config.dim;
    cloud centres = {.dim = dim, .box = cube_box(dim, VF_AXIS_OPEN, 0, 1)};
    const double count = random_real(0.3, 1.5) * grid->sites / pow(2 * radius, dim);
    while (centres.count < count) {
        double centre[3];
        for (int k = 0; k < 3; k++)
            centre[k] = random_real(0, grid->config.size[k]);
        cloud_add(&centres, centre);
    }
    field_draw_balls(grid, &centres, radius);
    for (int64_t holes = random_between(0, centres.count); holes > 0; holes--)
        grid->values[random_between(0, grid->sites - 1)] = 0;
    cloud_free(&centres);
}

void field_draw_helix(field *grid, int axis, int64_t length)
{
    int64_t site[3], pitch[3] = {0};
    site_coordinates(&grid->config, random_between(0, grid->sites - 1), site);
    if (!grid->config.periodic[axis])
        site[axis] = 0;
    for (int k = 0; k < grid->config.dim; k++)
        pitch[k] = k == axis ? 1 : grid->config.periodic[k] * random_between(-3, 3);
    for (int64_t step = 0; step < length; step++)
        for (int k = 0; k < 3; k++)
            for (int64_t moved = 0; moved < llabs(pitch[k]); moved++) {
                field_set(grid, site[0], site[1], site[2], 1);
                site[k] += pitch[k] > 0 ? 1 : -1;
            }
}

void field_add_obstacles(field *grid)
{
    grid->mask = allocate(grid->sites, 1);
    const double speckle = random_chance(0.5) ? 0 : random_real(0, 0.3);
    for (int64_t site = 0; site < grid->sites; site++)
        grid->mask[site] = !random_chance(speckle);
    for (int64_t blocks = random_between(1, 3); blocks > 0; blocks--) {
        vf_tracker_config block = {0};
        int64_t corner[3], site[3];
        site_coordinates(&grid->config, random_between(0, grid->sites - 1), corner);
        for (int k = 0; k < 3; k++)
            block.size[k] = random_between(1, (2 * grid->config.size[k] + 2) / 3);
        for (int64_t place = 0; place < block.size[0] * block.size[1] * block.size[2]; place++) {
            site_coordinates(&block, place, site);
            for (int k = 0; k < 3; k++)
                site[k] += corner[k];
            const int64_t number = site_number(&grid->config, site);
            if (number >= 0)
                grid->mask[number] = 0;
        }
    }
}

vf_field field_slab(const vf_tracker *tracker, const vf_tracker_config *config, const void *values,
                    vf_type type)
{
    int64_t first = 0, count = 0;
    vf_tracker_slab(tracker, &first, &count);
    const int64_t rows_in_layer = config->dim == 3 ? config->size[1] : 1;
    const int64_t skipped = first * rows_in_layer * config->size[0];
    return (vf_field){.data = (const char *)values + skipped * vf_type_size(type),
                      .type = type,
                      .first_row = first * rows_in_layer,
                      .rows = count * rows_in_layer};
}

vf_tracker *field_tracker(vf_context *context, const field *grid)
{
    vf_tracker *tracker = NULL;
    require_ok(vf_tracker_create(context, &grid->config, &tracker));
    if (grid->mask) {
        const vf_field mask = field_slab(tracker, &grid->config, grid->mask, VF_UINT8);
        require_ok(vf_tracker_put_mask(tracker, &mask));
    }
    return tracker;
}
