/* Takes particles onto the device, checks them, and finds the space that they take up. */
#include "gridder.h"

#include <inttypes.h>

static const void *on_device(vf_context *context, const vf_particles *particles,
                             const void *numbers, int64_t count, vf_buffer *buffer)
{
    vf_device *device = &context->device;
    const size_t size = vf_type_size(particles->type);
    if ((uintptr_t)numbers % size != 0)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the particles are not aligned to their %zu-byte values", size);
    vf_accept_input(context, numbers, particles->memory);
    return device->is_gpu && particles->memory == VF_MEMORY_HOST
               ? vf_upload(device, buffer, numbers, (size_t)count * size)
               : numbers;
}

static vf_particles take(vf_context *context, const vf_particles *particles, int dim,
                         vf_particle_intake *intake)
{
    vf_device *device = &context->device;
    vf_particles p = particles ? *particles : (vf_particles){0};
    if (!particles)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "the particles are NULL");
    if (p.type != VF_FLOAT32 && p.type != VF_FLOAT64)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT, "particles are given as float32 or float64");
    if (p.count < 0 || p.count > INT32_MAX)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "a rank takes from 0 to 2^31 - 1 particles, not %" PRId64, p.count);
    if (device->status != VF_OK || p.count == 0)
        return (vf_particles){0};
    p.coordinates = on_device(context, &p, p.coordinates, p.count * dim, &intake->coordinates);
    p.masses = p.masses ? on_device(context, &p, p.masses, p.count, &intake->masses) : NULL;
    p.radii = p.radii ? on_device(context, &p, p.radii, p.count, &intake->radii) : NULL;
    return p;
}

vf_particle_extent vf_take_particles(vf_context *context, const vf_particles *particles,
                                     vf_particle_intake *intake, vf_grid_args *a)
{
    vf_device *device = &context->device;
    a->given = take(context, particles, a->dim, intake);
    a->survey = VF_RESERVE(device, &intake->survey, vf_particle_survey, 0);
    vf_fill(device, a->survey, 0, sizeof *a->survey);
    vf_survey_particles(device, a,
                        vf_up_to((a->given.count + VF_SURVEYED_AT_ONCE - 1) / VF_SURVEYED_AT_ONCE));
    vf_particle_survey survey;
    vf_download(device, &survey, a->survey, sizeof survey);
    if (survey.not_finite)
        VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                       "the particle in row %" PRIu64
                       " has a coordinate, mass or radius that is not finite, or a negative radius",
                       ~survey.not_finite);
    if (device->status != VF_OK || a->given.count == 0)
        return (vf_particle_extent){0};
    vf_particle_extent extent = {.count = a->given.count,
                                 .largest_mass = vf_from_ordered_bits(survey.mass),
                                 .largest_radius = vf_from_ordered_bits(survey.radius)};
    for (int k = 0; k < a->dim; k++) {
        extent.low[k] = 0 - vf_from_ordered_bits(survey.below[k]);
        extent.high[k] = vf_from_ordered_bits(survey.above[k]);
    }
    return extent;
}

void vf_join_extents(vf_particle_extent *extent, const vf_particle_extent *other)
{
    for (int k = 0; other->count > 0 && k < 3; k++) {
        extent->low[k] = extent->count ? fmin(extent->low[k], other->low[k]) : other->low[k];
        extent->high[k] = extent->count ? fmax(extent->high[k], other->high[k]) : other->high[k];
    }
    extent->largest_mass = fmax(extent->largest_mass, other->largest_mass);
    extent->largest_radius = fmax(extent->largest_radius, other->largest_radius);
    extent->count += other->count;
}

vf_status vf_extend_by_particles(vf_context *context, int dim, const vf_particles *particles,
                                 vf_particle_extent *extent)
{
    if (!context || !extent || (dim != 2 && dim != 3))
        return vf_fail(VF_ERROR_INPUT, "an extent needs a context, a place and a dim of 2 or 3");
    vf_device *device = vf_enter(context);
    vf_particle_intake intake = {0};
    const vf_particle_extent found =
        vf_take_particles(context, particles, &intake, &(vf_grid_args){.dim = dim});
    vf_join_extents(extent, &found);
    vf_release_all(device, &intake, sizeof intake);
    return vf_leave(context);
}
