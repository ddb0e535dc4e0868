/* Checks particles, puts them in units of sites, and addresses them to ranks and bins. */
#include "launch.h"
#include "particles.h"

VF_INLINE double read_number(const vf_particles *given, const void *numbers, int64_t at)
{
    return given->type == VF_FLOAT64 ? ((const double *)numbers)[at] : ((const float *)numbers)[at];
}

VF_INLINE double mass_of(const vf_particles *given, int64_t particle)
{
    return given->masses ? read_number(given, given->masses, particle) : 1;
}

VF_INLINE double radius_of(const vf_particles *given, int64_t particle)
{
    return given->radii ? read_number(given, given->radii, particle) : 0;
}

VF_INLINE void survey_particles(const vf_grid_args *a, int64_t index)
{
    const vf_particles *given = &a->given;
    const int64_t first = index * VF_SURVEYED_AT_ONCE;
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    double heaviest = 0, largest = 0;
    for (int64_t i = first; i < VF_MIN(first + VF_SURVEYED_AT_ONCE, given->count); i++) {
        const double mass = fabs(mass_of(given, i)), radius = radius_of(given, i);
        bool is_sound = mass < INFINITY && radius >= 0 && radius < INFINITY;
        heaviest = vf_max(heaviest, mass);
        largest = vf_max(largest, radius);
        VF_EACH_AXIS (k, a->dim) {
            const double at = read_number(given, given->coordinates, i * a->dim + k);
            is_sound &= fabs(at) < INFINITY;
            low[k] = vf_min(low[k], at);
            high[k] = vf_max(high[k], at);
        }
        if (!is_sound)
            vf_atomic_max64(&a->survey->not_finite, ~(uint64_t)i);
    }
    VF_EACH_AXIS (k, a->dim) {
        vf_atomic_max64(&a->survey->below[k], vf_ordered_bits(-low[k]));
        vf_atomic_max64(&a->survey->above[k], vf_ordered_bits(high[k]));
    }
    vf_atomic_max64(&a->survey->mass, vf_ordered_bits(heaviest));
    vf_atomic_max64(&a->survey->radius, vf_ordered_bits(largest));
}
VF_KERNEL(survey_particles, vf_grid_args, VF_HEAVY)

VF_INLINE void place_particles(const vf_grid_args *a, int64_t index)
{
    const vf_particles *given = &a->given;
    vf_placed_particle particle = {
        {0, 0, 0}, a->kernel == VF_GRID_ATOMS ? radius_of(given, index) : mass_of(given, index)};
    /* A particle on a wall is inside, however it was rounded. */
    const double rounding = given->type == VF_FLOAT64 ? 0x1p-48 : 0x1p-23;
    double periods[3] = {0, 0, 0};
    VF_UNROLL
    for (int k = 2; k >= 0; k--) {
        if (k == 1 && a->dim == 2)
            continue;
        const double place =
            read_number(given, given->coordinates, index * a->dim + VF_MIN(k, a->dim - 1));
        const double size = (double)a->size[k];
        double at = (place - a->origin[k]) / a->spacing[k] - vf_tilt_along(a, k, periods);
        const double slack = rounding * (size + fabs(a->origin[k]) / a->spacing[k]);
        if (a->periodic[k])
            periods[k] = vf_wrap_place(a, k, &at);
        else if (at < -0.5 - slack || at > size - 0.5 + slack)
            vf_atomic_max64(&a->survey->outside, ~(uint64_t)index);
        particle.at[k] = vf_min(vf_max(at, -0.5), size - 0.5);
    }
    a->particles[index] = particle;
}
VF_KERNEL(place_particles, vf_grid_args, VF_LIGHT)

/* Returns how many ranks have layers within a particle's reach. Lists them from `place` on. */
VF_INLINE uint32_t address_copies(const vf_grid_args *a, int64_t index, bool lists, uint32_t place)
{
    const int64_t layers = a->size[2], home = vf_nearest_site(a, &a->particles[index], 2);
    const int64_t low = a->periodic[2] ? home - a->reach[2] : VF_MAX(home - a->reach[2], 0);
    const int64_t high = VF_MIN(home + a->reach[2], a->periodic[2] ? low + layers - 1 : layers - 1);
    int64_t first = -1, last = -1;
    uint32_t count = 0;
    for (int64_t at = low; at <= high; at++) {
        const int64_t rank = ((vf_fold_site(a, 2, at) + 1) * a->ranks - 1) / layers;
        if (rank == first || rank == last)
            continue;
        first = count == 0 ? rank : first;
        last = rank;
        if (lists) {
            a->sort.keys[place + count] = (uint64_t)rank;
            a->sort.values[place + count] = (uint32_t)index;
        }
        count++;
    }
    return count;
}

VF_INLINE void count_particle_copies(const vf_grid_args *a, int64_t index)
{
    a->first_copy[index] = address_copies(a, index, false, 0);
}
VF_KERNEL(count_particle_copies, vf_grid_args, VF_LIGHT)

VF_INLINE void address_particle_copies(const vf_grid_args *a, int64_t index)
{
    address_copies(a, index, true, a->first_copy[index]);
}
VF_KERNEL(address_particle_copies, vf_grid_args, VF_LIGHT)

VF_INLINE void key_particles(const vf_grid_args *a, int64_t index)
{
    const vf_placed_particle *particle = &a->particles[index];
    const int64_t line = vf_nearest_site(a, particle, 2) / VF_BIN_EDGE * a->bins[1] +
                         vf_nearest_site(a, particle, 1) / VF_BIN_EDGE;
    a->sort.keys[index] =
        (uint64_t)(line * a->bins[0] + vf_nearest_site(a, particle, 0) / VF_BIN_LENGTH);
    a->sort.values[index] = (uint32_t)index;
}
VF_KERNEL(key_particles, vf_grid_args, VF_LIGHT)

VF_INLINE void order_particles(const vf_grid_args *a, int64_t index)
{
    a->sorted[index] = a->particles[a->sort.sorted_values[index]];
}
VF_KERNEL(order_particles, vf_grid_args, VF_LIGHT)
