/* The point whose cell is being built, and how radii bear on its search. The file that includes
 * this sets VF_DIM, VF_EXACT for the last pass, and VF_WEIGHTED for Laguerre cells.
 *
 * The lift of another point is the square of its radius less that of the site's. At distance d its
 * plane lies where that of an unweighted point at d - lift / d would. That is its apparent
 * distance, by which shells and queues go: a point can only cut off vertices that are at least half
 * as far away as it appears. */
#ifndef VF_SITE_H
#define VF_SITE_H

#include "../stars.h"

#ifndef VF_WEIGHTED
#define VF_WEIGHTED 0
#endif

enum { DIM = VF_DIM };

/* What planes are made from. */
typedef struct {
    const vf_space *space;
    const double *points;
    double own[3];
    double extent;
    const double *radii; /* of the points */
    double radius, most_lift;
} site;

VF_INLINE double lift_between(double radius, double other)
{
    return VF_WEIGHTED ? (other - radius) * (other + radius) : 0;
}

VF_INLINE double radius_of(const site *s, size_t point)
{
    return VF_WEIGHTED ? s->radii[point] : 0;
}

VF_INLINE double lift_of(const site *s, size_t point)
{
    return lift_between(s->radius, radius_of(s, point));
}

/* No point below the node has more. */
VF_INLINE double lift_below(const site *s, const vf_radii *radii, uint32_t node)
{
    return VF_WEIGHTED ? lift_between(s->radius, radii->below_node[node].radius) : 0;
}

VF_INLINE void load_site(site *s, const vf_radii *radii, bool by_tree, uint32_t own)
{
    vf_load_point(s->points, DIM, own, s->own);
    if (VF_WEIGHTED) {
        s->radii = by_tree ? radii->in_tree : radii->in_bins;
        s->radius = s->radii[own];
        s->most_lift = lift_between(s->radius, vf_from_ordered_bits(radii->range->most));
    }
}

/* A point with this lift that appears nearer than `apparent` is nearer than the result, which grows
 * with both, even as rounded. */
VF_INLINE double true_distance(double apparent, double lift)
{
    if (!VF_WEIGHTED || apparent == 0)
        return apparent;
    return (apparent / 2 + sqrt(vf_max(apparent * apparent / 4 + lift, 0))) * (1 + 0x1p-40);
}

/* The square of a distance that is neither more than the true one nor than the apparent one. */
VF_INLINE double least_apparent2(double distance2, double lift)
{
    if (!VF_WEIGHTED || lift <= 0)
        return distance2;
    const double share = 1 - 0x1p-40 - lift / distance2;
    return share > 0 ? share * share * distance2 : 0;
}

/* The square of the radius round a vertex within which points may cut it off. */
VF_INLINE double vertex_reach2(const site *s, double distance2)
{
    return VF_WEIGHTED ? distance2 + s->most_lift : distance2;
}

#endif
