/* Fits one grid to all frames of particles. */
#include "io/particles/plan.h"

#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static vf_status survey_own_frames(vf_context *context, vf_point_source *points,
                                   vf_particle_plan *plan)
{
    const vf_context_info info = vf_context_describe(context);
    int64_t first = 0, count = 0;
    vf_even_slab(points->files.frames, info.rank, info.ranks, &first, &count);
    points->options.arrays.threads = info.threads;
    for (int64_t frame = first; frame < first + count; frame++) {
        vf_particles particles;
        TRY(vf_point_source_seek(points, frame));
        TRY(vf_read_particles(plan, points, &particles));
        TRY(vf_point_source_locate(
            points, vf_extend_by_particles(context, points->dim, &particles, &plan->extent)));
    }
    return VF_OK;
}

/* The corners of each rank's extent stand for its particles. */
static vf_status join_extents(vf_context *context, const vf_exchange *exchange, int dim,
                              vf_particle_extent *extent)
{
    vf_particle_extent *all = calloc((size_t)exchange->size, sizeof *all);
    vf_status status = vf_agree(exchange, all ? VF_OK : vf_out_of_memory());
    if (status == VF_OK)
        status = exchange->gather(exchange->state, extent, sizeof *extent, all);
    for (int r = 0; all && status == VF_OK && r < exchange->size; r++)
        for (int end = 0; status == VF_OK && all[r].count > 0 && end < 2; end++)
            status = vf_extend_by_particles(
                context, dim,
                &(vf_particles){.coordinates = end ? all[r].high : all[r].low,
                                .radii = &all[r].largest_radius,
                                .type = VF_FLOAT64,
                                .count = 1},
                extent);
    free(all);
    return vf_agree(exchange, status);
}

static vf_status survey(const vf_context_config *cpu, vf_point_source *points,
                        vf_particle_plan *plan)
{
    vf_context *context = NULL;
    TRY(vf_context_create(cpu, &context));
    vf_status status = vf_agree(cpu->exchange, survey_own_frames(context, points, plan));
    if (status == VF_OK)
        status = join_extents(context, cpu->exchange, points->dim, &plan->extent);
    vf_context_destroy(context);
    return status;
}

/* Whatever reads the field holds at least a bit for each site. */
static vf_status check_memory(const vf_grid_config *grid, int ranks)
{
    const double sites = (double)grid->size[0] * (double)grid->size[1] * (double)grid->size[2];
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (sites / 8 / ranks <= memory)
        return VF_OK;
    return vf_fail(VF_ERROR_INPUT,
                   "a grid of %" PRId64 " x %" PRId64 " x %" PRId64
                   " sites needs %.3g GB, but this "
                   "machine has %.3g GB; choose a wider spacing",
                   grid->size[0], grid->size[1], grid->size[2],
                   sites * (double)vf_type_size(grid->type) / 1e9, memory / 1e9);
}

static vf_status fit(const vf_context_config *cpu, vf_point_source *points, vf_particle_plan *plan)
{
    const vf_box box = points->box;
    bool any_open = false;
    plan->grid.dim = plan->points.dim = points->dim;
    for (int axis = 0; axis < points->dim; axis++) {
        plan->ends[axis] = box.axis[axis];
        any_open |= box.axis[axis] == VF_AXIS_OPEN;
    }
    if (any_open)
        TRY(survey(cpu, points, plan));
    vf_status status = vf_grid_fit(&box, &plan->extent, &plan->grid);
    if (status == VF_OK)
        status = check_memory(&plan->grid, cpu->exchange->size);
    if (status != VF_OK)
        status = vf_fail(status, "%s: %s", points->files.paths[0], vf_error_message());
    return vf_agree(cpu->exchange, status);
}

vf_status vf_plan_particles(const vf_context_config *cpu, const char *const *paths, int path_count,
                            vf_particle_plan *plan)
{
    vf_point_source points;
    vf_status status =
        vf_point_source_open(cpu->exchange, paths, path_count, &plan->points, &points);
    if (status == VF_OK)
        status = fit(cpu, &points, plan);
    vf_point_source_close(&points);
    return status;
}
