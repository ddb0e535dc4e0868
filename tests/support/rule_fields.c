/* Fields that are hard for the digital and contact rules. */
#include "rule_fields.h"

#include <math.h>

field random_rule_field(vf_neighbours rule, int dim, int64_t most)
{
    vf_tracker_config config = random_geometry(dim, most);
    config.neighbours = rule;
    config.measure_cells = random_chance(0.8);
    if (random_chance(0.15))
        config.size[random_between(0, dim - 1)] = random_between(1, 3);
    if (rule == VF_NEIGHBOURS_DIGITAL && random_chance(0.2)) { /* a step passes many cells */
        config.spacing[0] = 1;
        config.spacing[1] = random_chance(0.5) ? 0.04 : 30;
    }
    static const double gaps[] = {0, 0.5, 1, 1, 2, 2.1, 3, 4.5};
    config.gap = rule == VF_NEIGHBOURS_CONTACT ? RANDOM_ITEM(gaps) / (dim - 1) : 0;
    config.min_size = random_chance(0.2) ? 2 : 0;
    config.labelled = random_chance(0.3);
    if (!config.labelled && rule == VF_NEIGHBOURS_CONTACT && random_chance(0.2))
        config.separate = 1;
    field grid = field_make(config);
    if (random_chance(0.3))
        field_add_obstacles(&grid);
    else if (random_chance(0.6))
        field_shear_at_random(&grid);
    if (random_chance(0.3)) /* which keeps ties */
        grid.shear[0] = trunc(2 * grid.shear[0]) / 2;
    return grid;
}

static void draw_lattice(field *grid)
{
    const int64_t pitch[3] = {random_between(2, 6), random_between(2, 6), random_between(2, 6)};
    const int64_t width = random_between(1, 2), stagger = random_between(0, 1) * pitch[0] / 2;
    for (int64_t site = 0, at[3]; site < grid->sites; site++) {
        site_coordinates(&grid->config, site, at);
        grid->values[site] = (at[0] + at[1] / pitch[1] * stagger) % pitch[0] < width &&
                             at[1] % pitch[1] == 0 && at[2] % pitch[2] == 0 && random_chance(0.9);
    }
}

/* Centres that nearly coincide make cells that are thinner than a site. */
static void draw_nested_frames(field *grid)
{
    const int64_t *size = grid->config.size;
    field_sprinkle(grid, 2.0 / (double)grid->sites);
    for (int64_t inset = 1; 2 * inset + 2 < size[0] && 2 * inset + 2 < size[1]; inset += 2)
        for (int64_t y = inset; y < size[1] - inset; y++)
            for (int64_t x = inset; x < size[0] - inset; x++)
                if (x == inset || y == inset || x == size[0] - inset - 1 ||
                    y == size[1] - inset - 1)
                    field_set(grid, x, y, 0, random_chance(0.99));
}

static void draw_chain(field *grid)
{
    const double angle = random_real(0, 3.2), bend = random_real(-0.02, 0.02);
    const int64_t *size = grid->config.size;
    field_sprinkle(grid, 1.0 / (double)grid->sites);
    for (int step = -12; step <= 12; step++)
        field_set(grid, size[0] / 2 + llround(2.3 * step * cos(angle + bend * step)),
                  size[1] / 2 + llround(2.3 * step * sin(angle + bend * step)), size[2] / 2, 1);
}

void draw_hard_pattern(field *grid)
{
    const int64_t kind = random_between(0, 4);
    if (grid->config.labelled)
        field_draw_labels(grid, (int)random_between(1, 40));
    else if (grid->config.separate > 0)
        field_draw_lumps(grid, 2.5);
    else if (kind == 0)
        field_sprinkle(grid, random_real(1, 12) / (double)grid->sites);
    else if (kind == 1)
        field_sprinkle(grid, percolation_threshold(&grid->config) * random_real(0.2, 1.1));
    else if (kind == 2)
        draw_lattice(grid);
    else if (kind == 3)
        draw_nested_frames(grid);
    else
        draw_chain(grid);
}

results step_and_read(vf_tracker *tracker, const field *grid)
{
    results got = {0};
    field_give_shear(grid, tracker);
    require_ok(vf_tracker_step(tracker, &(vf_field){.data = grid->values}, &got.frame));
    require_ok(results_read(tracker, &got));
    return got;
}

void check_rule_on_patterns(vf_neighbours rule, int dim, int64_t most, int rounds)
{
    for (int round = 0; begin_round(round, rounds); round++) {
        field grid = random_rule_field(rule, dim, most);
        vf_tracker *tracker = field_tracker(test_context, &grid);
        for (int frame = 0; frame < 4; frame++) {
            draw_hard_pattern(&grid);
            results got = step_and_read(tracker, &grid);
            (rule == VF_NEIGHBOURS_DIGITAL ? require_digital_links : require_contact_links)(&grid,
                                                                                            &got);
            results_free(&got);
        }
        vf_tracker_destroy(tracker);
        field_free(&grid);
    }
}
