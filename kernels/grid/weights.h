/* What a particle gives the sites along one axis. Every kernel is a product of three such. */
#ifndef VF_GRID_WEIGHTS_H
#define VF_GRID_WEIGHTS_H

#include "particles.h"

/* Sites are taken in whole groups, which a CPU does as vectors. */
enum { VF_SITE_GROUP = 4 };

/* Adding this rounds a smaller number to a whole one, which its low bits then hold. */
#define VF_ROUNDER 0x1.8p52

VF_INLINE uint64_t vf_bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* exp(x) for x <= 0. The libraries' own differ from device to device. */
VF_INLINE double vf_decay(double x)
{
    x = vf_max(x, -700);
    const double shifted = x * M_LOG2E + VF_ROUNDER, halvings = shifted - VF_ROUNDER;
    const double rest = x - halvings * 0x1.62e42fefp-1 - halvings * 0x1.473de6af278edp-34;
    double sum = 1;
    VF_UNROLL
    for (int term = 11; term > 1; term--)
        sum = 1 + sum * (rest * (1.0 / term));
    const uint64_t bits = (vf_bits_of(shifted) + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return (1 + sum * rest) * power;
}

/* For an atom, weights[i] is the factor of site first + i. For mass it is the share of all sites
 * before that one, so that rounding loses nothing. */
typedef struct {
    int64_t first;
    int count;
    double weights[2 * VF_MOST_REACH + 2 * VF_SITE_GROUP];
} vf_footprint;

/* Sets weights[i] to exp(floor - rate * distance^2) for the sites within `reach`. */
VF_INLINE void vf_weigh_bell(double at, double reach, double rate, double floor_term,
                             double *weights, vf_footprint *print)
{
    print->first = (int64_t)ceil(at - reach);
    print->count = (int)((int64_t)floor(at + reach) - print->first + 1);
    const double offset = (double)print->first - at, lanes[VF_SITE_GROUP] = {0, 1, 2, 3};
    for (int group = 0; group < print->count; group += VF_SITE_GROUP) {
        VF_VECTOR_LOOP(simdlen(VF_SITE_GROUP))
        for (int lane = 0; lane < VF_SITE_GROUP; lane++) {
            const double way = offset + (group + lanes[lane]);
            weights[group + lane] = vf_decay(floor_term - rate * (way * way));
        }
    }
}

VF_INLINE void vf_share_gaussian(double at, double sigma, vf_footprint *print)
{
    /* Against the nearest site, so that a narrow bell does not vanish between two. */
    const double rate = vf_min(0.5 / (sigma * sigma), 1e12), nearest = at - floor(at + 0.5);
    double *shares = print->weights;
    vf_weigh_bell(at, vf_max(4 * sigma, 0.5), rate, rate * (nearest * nearest), shares + 1, print);
    shares[0] = 0;
    for (int i = 1; i < print->count; i++)
        shares[i + 1] += shares[i];
    const double per_total = 1 / shares[print->count];
    for (int i = 1; i < print->count; i++)
        shares[i] *= per_total;
}

VF_INLINE void vf_find_footprint(const vf_grid_args *a, vf_grid_kernel kernel,
                                 const vf_placed_particle *particle, int axis, double at,
                                 vf_footprint *print)
{
    double *weights = print->weights;
    weights[0] = kernel == VF_GRID_ATOMS;
    if (axis == 1 && a->dim == 2) {
        print->first = 0;
        print->count = 1;
    } else if (kernel == VF_GRID_LINEAR) {
        print->first = (int64_t)floor(at);
        print->count = 2;
        weights[1] = 1 - (at - floor(at));
    } else if (kernel == VF_GRID_QUADRATIC) {
        const double nearest = floor(at + 0.5), way = at - nearest;
        print->first = (int64_t)nearest - 1;
        print->count = 3;
        weights[1] = 0.5 * (0.5 - way) * (0.5 - way);
        weights[2] = 1 - 0.5 * (0.5 + way) * (0.5 + way);
    } else if (kernel == VF_GRID_GAUSSIAN) {
        vf_share_gaussian(at, a->sigma / a->spacing[axis], print);
    } else {
        const double radius = particle->size / a->spacing[axis];
        vf_weigh_bell(at, radius * a->atom_reach, vf_min(a->decay / (radius * radius), 1e300), 0,
                      weights, print);
    }
    VF_UNROLL
    for (int lane = 0; lane < VF_SITE_GROUP; lane++)
        weights[print->count + lane] = kernel != VF_GRID_ATOMS;
}

#endif
