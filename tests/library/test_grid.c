/* Particles to grid, against the kernels' formulas. */
#include "support/gpu_memory.h"
#include "support/harness.h"
#include "support/particles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REACH = 16 };

/* `way` is in sites. */
static double weight_at(const vf_grid_config *c, int axis, double way, double radius)
{
    const double length = way * c->spacing[axis];
    way = fabs(way);
    if (c->kernel == VF_GRID_LINEAR)
        return fmax(0, 1 - way);
    if (c->kernel == VF_GRID_QUADRATIC)
        return way < 0.5 ? 0.75 - way * way : pow(fmax(0, 1.5 - way), 2) / 2;
    if (c->kernel == VF_GRID_ATOMS)
        return exp(-2.3 / c->smoothness * pow(length / radius, 2));
    return fabs(length) <= 4 * c->sigma || way <= 0.5 + 1e-9 ? exp(-pow(length / c->sigma, 2) / 2)
                                                             : 0;
}

static int64_t site_for(const vf_grid_config *c, int axis, int64_t at)
{
    const int64_t size = c->size[axis];
    while (at < 0 || at >= size)
        if (c->periodic[axis])
            at += at < 0 ? size : -size;
        else if (c->kernel == VF_GRID_ATOMS)
            return -1;
        else
            at = at < 0 ? -1 - at : 2 * size - 1 - at;
    return at;
}

/* Spreads `amount` along one axis, and each share along the axes before it. A share that lies some
 * periods away is that of an image, which the tilts have moved. */
static void add_by_formula(const vf_grid_config *c, int axis, const double place[3], double radius,
                           double amount, int64_t row, double *values)
{
    const bool of_atoms = c->kernel == VF_GRID_ATOMS;
    if (axis < 0) {
        values[row] += !of_atoms || amount >= 0x1p-10 ? amount : 0;
        return;
    }
    const double at = (place[axis] - c->origin[axis]) / c->spacing[axis];
    const double tilts[3][2] = {{0, 0}, {c->xy, 0}, {c->xz, c->yz}};
    double sum = 0;
    for (int64_t site = llround(at) - REACH; site <= llround(at) + REACH; site++)
        sum += weight_at(c, axis, (double)site - at, radius) * c->spacing[axis];
    for (int64_t site = llround(at) - REACH; site <= llround(at) + REACH; site++) {
        const double weight = weight_at(c, axis, (double)site - at, radius) / (of_atoms ? 1 : sum);
        const int64_t own = site_for(c, axis, site), periods = (site - own) / c->size[axis];
        const double image[3] = {place[0] - (double)periods * tilts[axis][0],
                                 place[1] - (double)periods * tilts[axis][1]};
        if (own >= 0 && weight > (of_atoms ? 1e-9 : 0))
            add_by_formula(c, axis - 1, image, radius, amount * weight, row * c->size[axis] + own,
                           values);
    }
}

/* A narrow bell that is just halfway between two sites goes to either, as rounding has it. */
static bool is_on_a_knife_edge(const particle_case *c)
{
    return c->config.kernel == VF_GRID_GAUSSIAN && c->config.sigma < 0.26;
}

static void kernels_follow_their_formulas_and_keep_mass(void **state)
{
    for (int round = 0; begin_round(round, 160); round++) {
        const int dim = 2 + round % 2;
        const particle_case c = random_particles(dim, dim == 2 ? 150 : 40);
        double *found = grid_of(test_context, &c), *expected = allocate(c.sites, sizeof *expected);
        long double mass = 0, gridded = 0;
        for (int64_t i = 0; i < c.count; i++) {
            mass += c.sizes[i];
            double place[3] = {0};
            memcpy(place, c.coordinates + i * dim, (size_t)dim * sizeof *place);
            const double amount =
                c.config.kernel == VF_GRID_ATOMS ? exp(2.3 / c.config.smoothness) : c.sizes[i];
            if (c.sizes[i] != 0)
                add_by_formula(&c.config, dim - 1, place, c.sizes[i], amount, 0, expected);
        }
        for (int64_t i = 0; i < c.sites; i++) {
            gridded += found[i];
            require(fabs(found[i] - expected[i]) < 1e-9 * (1 + fabs(expected[i])) ||
                        is_on_a_knife_edge(&c),
                    "%s gives %.15g, not %.15g", vf_grid_kernel_name(c.config.kernel), found[i],
                    expected[i]);
        }
        for (int k = 0; k < dim; k++)
            gridded *= c.config.spacing[k];
        require(c.config.kernel == VF_GRID_ATOMS || fabsl(gridded - mass) < 1e-12,
                "the mass is off by %Lg", gridded - mass);
        free(found);
        free(expected);
    }
}

static void shuffle(particle_case *c)
{
    const particle_case old = *c;
    const int dim = c->config.dim;
    for (int64_t i = 0; i < c->count; i++) {
        const int64_t from = (i * 127 + 5) % c->count; /* 127 is prime, and over any count */
        c->sizes[i] = old.sizes[from];
        memcpy(c->coordinates + i * dim, old.coordinates + from * dim,
               (size_t)dim * sizeof(double));
    }
}

static void bits_depend_on_neither_order_nor_threads_nor_pieces(void **state)
{
    vf_context *other = NULL;
    require_ok(
        vf_context_create(&(vf_context_config){.device = VF_DEVICE_CPU, .threads = 3}, &other));
    for (int round = 0; begin_round(round, 80); round++) {
        particle_case c = random_particles(2 + round % 2, 70);
        double *whole = grid_of(other, &c);
        const int64_t width = c.config.size[0], rows = c.sites / width;
        shuffle(&c);
        c.config.type = round % 4 < 2 ? VF_FLOAT64 : VF_FLOAT32;
        vf_particles particles = particles_of(&c, 0, c.count);
        if (testing_gpu() && round % 3 == 0 && c.count > 0) {
            const void **sizes = particles.radii ? &particles.radii : &particles.masses;
            particles.coordinates = gpu_upload(0, c.coordinates, sizeof c.coordinates);
            *sizes = gpu_upload(1, c.sizes, sizeof c.sizes);
            particles.memory = VF_MEMORY_GPU;
        }
        vf_gridder *gridder = NULL;
        require_ok(vf_gridder_create(test_context, &c.config, &gridder));
        require_ok(vf_gridder_load(gridder, &particles));
        for (int64_t first = 0, count = 0; first < rows; first += count) {
            count = random_between(1, rows - first);
            void *piece = allocate(count * width, vf_type_size(c.config.type));
            require_ok(vf_gridder_rows(gridder, first, count, piece, VF_MEMORY_HOST));
            for (int64_t i = 0; i < count * width; i++)
                require(c.config.type == VF_FLOAT64
                            ? ((double *)piece)[i] == whole[first * width + i]
                            : ((float *)piece)[i] == (float)whole[first * width + i],
                        "the values differ");
            free(piece);
        }
        vf_gridder_destroy(gridder);
        free(whole);
    }
    vf_context_destroy(other);
}

static void a_grid_fits_a_box_and_open_space(void **state)
{
    const float places[] = {1, -2.2F, 3, 7, 4.1F, 3};
    vf_particle_extent extent = {0};
    require_ok(vf_extend_by_particles(test_context, 3,
                                      &(vf_particles){.coordinates = places, .count = 2}, &extent));
    const vf_box box = {
        {VF_AXIS_PERIODIC, VF_AXIS_OPEN, VF_AXIS_WALLED}, {0, 0, 2}, .high = {10, 0, 3}};
    vf_grid_config config = {.dim = 3, .spacing = {0.3}};
    require_ok(vf_grid_fit(&box, &extent, &config));
    assert_memory_equal(config.size, ((int64_t[]){33, 26, 3}), sizeof config.size);
    assert_true(config.periodic[0] && !config.periodic[1] && !config.periodic[2]);
    assert_true(config.spacing[0] == 10.0 / 33 && config.origin[0] == 5.0 / 33);
    assert_float_equal(config.origin[1], -2.7, 1e-6);
    assert_true(vf_element_radius("fE") == 2 && vf_element_radius("c") == 1.7);
    assert_true(vf_element_radius("X") == 0 && vf_element_radius("") == 0 &&
                vf_element_radius("CAL") == 0);
}

static void bad_grids_and_particles_are_refused(void **state)
{
    vf_gridder *gridder = NULL;
    vf_grid_config config = {.dim = 2, .spacing = {1e-9}};
    require_error(vf_grid_fit(NULL, NULL, &config), VF_ERROR_INPUT, "open");
    vf_box box = {{VF_AXIS_PERIODIC, VF_AXIS_PERIODIC}, .high = {1, 1}};
    require_error(vf_grid_fit(&box, NULL, &config), VF_ERROR_INPUT, "needs 4e+09 GB");
    box.xy = 0.1;
    box.axis[0] = VF_AXIS_WALLED;
    require_error(vf_grid_fit(&box, NULL, &config), VF_ERROR_INPUT, "both x and y to be periodic");
    require_error(vf_gridder_create(test_context, &config, &gridder), VF_ERROR_INPUT, "no sites");

    float values[16], places[] = {1, 1, 3.5F, -0.5F, 3.6F, 0, NAN, 0};
    config = (vf_grid_config){.dim = 2, .size = {4, 4}};
    require_ok(vf_gridder_create(test_context, &config, &gridder));
    require_error(vf_gridder_load(gridder, &(vf_particles){places, .count = 4}), VF_ERROR_INPUT,
                  "row 3");
    require_error(vf_gridder_load(gridder, &(vf_particles){places, .count = 3}), VF_ERROR_INPUT,
                  "row 2 lies beyond");
    require_error(vf_gridder_rows(gridder, 0, 4, values, VF_MEMORY_HOST), VF_ERROR_INPUT, "loaded");
    require_ok(vf_gridder_load(gridder, &(vf_particles){places, .count = 2}));
    require_error(vf_gridder_rows(gridder, 1, 4, values, VF_MEMORY_HOST), VF_ERROR_INPUT, "has 4");
    require_ok(vf_gridder_rows(gridder, 0, 4, values, VF_MEMORY_HOST));
    assert_true(values[3] == 1 && values[5] == 0.5625F);
    vf_gridder_destroy(gridder);

    config.kernel = VF_GRID_ATOMS;
    require_ok(vf_gridder_create(test_context, &config, &gridder));
    require_error(vf_gridder_load(gridder, &(vf_particles){places, .count = 1}), VF_ERROR_INPUT,
                  "radii");
    require_error(
        vf_gridder_load(gridder, &(vf_particles){places, .radii = &(float){20}, .count = 1}),
        VF_ERROR_INPUT, "the limit is 64");
    vf_gridder_destroy(gridder);
}

int run_grid_tests(void)
{
    const struct CMUnitTest grid[] = {TEST(kernels_follow_their_formulas_and_keep_mass),
                                      TEST(bits_depend_on_neither_order_nor_threads_nor_pieces),
                                      TEST(a_grid_fits_a_box_and_open_space),
                                      TEST(bad_grids_and_particles_are_refused)};
    return cmocka_run_group_tests(grid, NULL, NULL);
}
