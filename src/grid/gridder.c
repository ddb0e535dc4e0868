/* Makes and destroys gridders, and loads them with particles. */
#include "gridder.h"

#include "tally.h"

#include <inttypes.h>
#include <stdlib.h>

/* The axis of the config that is x, row or layer; -1 for the rows of a 2D grid. */
static int axis_in_config(const vf_grid_config *c, int axis)
{
    return c->dim == 3 || axis == 0 ? axis : axis == 2 ? 1 : -1;
}

static vf_grid_args describe(const vf_grid_config *c, int ranks)
{
    vf_grid_args a = {.dim = c->dim,
                      .kernel = c->kernel,
                      .sigma = c->sigma,
                      .decay = vf_atom_decay(c),
                      .peak = exp(vf_atom_decay(c)),
                      .atom_reach = vf_kernel_reach(c, 0, 1),
                      .ranks = ranks,
                      .type = c->type};
    for (int axis = 0; axis < 3; axis++) {
        const int k = axis_in_config(c, axis);
        a.size[axis] = k < 0 ? 1 : c->size[k];
        a.origin[axis] = k < 0 ? 0 : c->origin[k];
        a.spacing[axis] = k < 0 ? 1 : c->spacing[k];
        a.periodic[axis] = k >= 0 && c->periodic[k];
        a.bins[axis] = (a.size[axis] - 1) / (axis == 0 ? VF_BIN_LENGTH : VF_BIN_EDGE) + 1;
    }
    a.xy = c->dim == 3 ? c->xy / c->spacing[0] : 0;
    a.xz = (c->dim == 3 ? c->xz : c->xy) / c->spacing[0];
    a.yz = c->dim == 3 ? c->yz / c->spacing[1] : 0;
    return a;
}

vf_status vf_gridder_create(vf_context *context, const vf_grid_config *config, vf_gridder **gridder)
{
    if (gridder)
        *gridder = NULL;
    if (!context || !config || !gridder)
        return vf_fail(VF_ERROR_INPUT, "a gridder needs a context, a config and a place to be put");
    vf_grid_config chosen = *config;
    vf_status status = vf_complete_grid_config(&chosen);
    if (status == VF_OK)
        status = vf_check_grid_layout(&chosen);
    if (status != VF_OK)
        return status;
    vf_gridder *g = calloc(1, sizeof *g);
    if (!g)
        return vf_fail(VF_ERROR_MEMORY, "too little memory for a gridder");
    g->config = chosen;
    g->context = context;
    g->device = &context->device;
    g->watch = (vf_stopwatch){.device = g->device, .on = chosen.time_kernels};
    g->args = describe(&chosen, context->exchange->size);
    bool made = vf_ranks_init(&g->ranks, context, context->exchange);
    made &= vf_router_init(&g->router, &g->ranks, &g->buffers.sorter);
    made &= vf_route_init(&g->route, g->ranks.size);
    if (!made) {
        vf_gridder_destroy(g);
        return vf_fail(VF_ERROR_MEMORY, "too little memory for a gridder");
    }
    *gridder = g;
    return VF_OK;
}

void vf_gridder_destroy(vf_gridder *g)
{
    if (!g)
        return;
    vf_device *device = vf_enter(g->context);
    vf_route_free(device, &g->route);
    vf_router_free(&g->router);
    vf_ranks_free(&g->ranks);
    vf_release_all(device, &g->buffers, sizeof g->buffers);
    vf_leave(g->context);
    free(g);
}

/* From the whole frame, so that every rank rounds alike. No sum can pass 2^62. */
static void choose_scale(vf_gridder *g, const vf_particle_extent *whole)
{
    vf_grid_args *a = &g->args;
    const bool of_atoms = a->kernel == VF_GRID_ATOMS;
    const double largest = fmax(of_atoms ? a->peak : whole->largest_mass, 0x1p-900);
    /* An atom meets its own images in a small periodic box, and adds to a site more than once. */
    double terms = (double)whole->count + 1;
    for (int k = 0; of_atoms && k < 3; k++)
        terms *= a->periodic[k] ? ceil((2.0 * (double)a->reach[k] + 1) / (double)a->size[k]) : 1;
    a->scale = ldexp(1, VF_MIN(50, 61 - ilogb(terms)) - ilogb(largest) - 1);
    a->unit = 1 / a->scale / (of_atoms ? 1 : a->spacing[0] * a->spacing[1] * a->spacing[2]);
}

static void choose_reach(vf_gridder *g, const vf_particle_extent *whole)
{
    vf_grid_args *a = &g->args;
    for (int axis = 0; axis < 3; axis++) {
        const int k = axis_in_config(&g->config, axis);
        const double reach = k < 0 ? 0 : vf_kernel_reach(&g->config, k, whole->largest_radius);
        const double sites = floor(reach / a->spacing[axis] + 0.501);
        if (sites > VF_MOST_REACH)
            VF_DEVICE_FAIL(
                g->device, VF_ERROR_INPUT,
                "the kernel reaches %g, which is %.0f sites along %c; the limit is %d, so "
                "choose a spacing of at least %.2g",
                reach, sites, "xyz"[VF_MAX(k, 0)], VF_MOST_REACH, 1.06 * reach / VF_MOST_REACH);
        a->reach[axis] = (int64_t)fmin(sites, VF_MOST_REACH);
    }
}

static void place(vf_gridder *g)
{
    vf_grid_args *a = &g->args;
    a->count = a->given.count;
    a->particles = VF_RESERVE(g->device, &g->buffers.placed, vf_placed_particle, a->count);
    vf_place_particles(g->device, a, vf_up_to(a->count));
    vf_particle_survey survey;
    vf_download(g->device, &survey, a->survey, sizeof survey);
    if (survey.outside)
        VF_DEVICE_FAIL(g->device, VF_ERROR_INPUT,
                       "the particle in row %" PRIu64 " lies beyond an end of the grid",
                       ~survey.outside);
    vf_lap(&g->watch, "place");
}

static void send_to_slabs(vf_gridder *g)
{
    vf_grid_args *a = &g->args;
    const vf_range own = vf_up_to(a->count);
    a->first_copy = VF_RESERVE(g->device, &g->buffers.first_copy, uint32_t, a->count);
    vf_count_particle_copies(g->device, a, own);
    a->sort = vf_addresses(&g->router, vf_scan_total(g->device, a->first_copy, own));
    vf_address_particle_copies(g->device, a, own);
    vf_plan_route(&g->router, &a->sort, &g->route);
    a->particles =
        vf_send(&g->router, &g->route, a->particles, sizeof *a->particles, &g->buffers.placed);
    a->count = g->route.received;
    vf_lap(&g->watch, "send");
}

/* Whether each thread of a CPU can keep all sums in its cache, and has enough to add to them. */
static bool suits_copies(const vf_gridder *g)
{
    enum { MOST_SITES = 1 << 20, MOST_SITES_PER_PARTICLE = 4 };
    const int64_t sites = g->args.size[0] * g->args.size[1] * g->args.size[2];
    return !g->device->is_gpu && sites <= MOST_SITES &&
           sites * g->device->teams <= MOST_SITES_PER_PARTICLE * g->args.count;
}

/* Particles that follow each other then add to sites that are still in the cache. */
static void sort_into_bins(vf_gridder *g)
{
    vf_grid_args *a = &g->args;
    a->sort = vf_plan_sort(g->device, &g->buffers.sorter, a->count,
                           vf_bits_for(a->bins[0] * a->bins[1] * a->bins[2] - 1));
    vf_key_particles(g->device, a, vf_up_to(a->count));
    vf_sort(g->device, &a->sort);
    a->sorted = VF_RESERVE(g->device, &g->buffers.sorted, vf_placed_particle, a->count);
    vf_order_particles(g->device, a, vf_up_to(a->count));
    vf_wait(g->device);
    vf_lap(&g->watch, "sort");
}

/* Joins the ranks' extents, and checks that their grids are one. */
static void survey_all_ranks(vf_gridder *g, vf_particle_extent *extent)
{
    const vf_grid_args *a = &g->args;
    struct terms {
        vf_particle_extent extent;
        double grid[19];
    } mine = {*extent, {a->dim, a->kernel, a->sigma, a->decay, a->xy, a->xz, a->yz}};
    for (int k = 0; k < 3; k++) {
        const double along[] = {(double)a->size[k], a->origin[k], a->spacing[k], a->periodic[k]};
        memcpy(mine.grid + 7 + 4 * k, along, sizeof along);
    }
    const struct terms *all = vf_gather(&g->ranks, &mine, sizeof mine);
    *extent = (vf_particle_extent){0};
    for (int r = 0; all && r < g->ranks.size; r++) {
        vf_join_extents(extent, &all[r].extent);
        for (size_t i = 0; i < sizeof mine.grid / sizeof *mine.grid; i++)
            if (all[r].grid[i] != all[0].grid[i])
                VF_DEVICE_FAIL(g->device, VF_ERROR_INPUT, "ranks 0 and %d have different grids", r);
    }
}

static vf_status load(vf_gridder *g, const vf_particles *particles, bool shared)
{
    if (!g)
        return vf_fail(VF_ERROR_INPUT, "particles need a gridder");
    vf_device *device = vf_enter(g->context);
    vf_grid_args *a = &g->args;
    g->watch.times = (vf_kernel_times){0};
    vf_start_lap(&g->watch);
    vf_particle_extent extent = vf_take_particles(g->context, particles, &g->buffers.intake, a);
    if (a->kernel == VF_GRID_ATOMS && a->given.count > 0 && !a->given.radii)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "atoms need radii");
    vf_lap(&g->watch, "survey");
    shared &= g->ranks.size > 1;
    if (shared)
        survey_all_ranks(g, &extent);
    choose_reach(g, &extent);
    choose_scale(g, &extent);
    place(g);
    if (shared)
        send_to_slabs(g);
    a->copies = suits_copies(g) ? device->teams : 0;
    a->sorted = a->particles;
    if (!a->copies)
        sort_into_bins(g);
    g->is_loaded = shared ? vf_all_well(&g->ranks) : device->status == VF_OK;

    int64_t first = 0, layers = a->size[2];
    if (shared)
        vf_even_slab(a->size[2], g->ranks.rank, g->ranks.size, &first, &layers);
    g->first_row = first * a->size[1];
    g->end_row = (first + layers) * a->size[1];
    return vf_leave(g->context);
}

vf_status vf_gridder_load(vf_gridder *g, const vf_particles *particles)
{
    return load(g, particles, false);
}

vf_status vf_gridder_load_shares(vf_gridder *g, const vf_particles *share)
{
    return load(g, share, true);
}

vf_kernel_times vf_gridder_times(const vf_gridder *g)
{
    return g ? g->watch.times : (vf_kernel_times){0};
}
