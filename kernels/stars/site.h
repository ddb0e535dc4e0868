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
#if VF_WEIGHTED
    const double *radii; /* of the points */
    double radius, most_lift;
#endif
} site;

/* NOLINTBEGIN(bugprone-macro-parentheses): the other case must not even be compiled. */
#if VF_WEIGHTED
#define WEIGHTED_OR_ZERO(s, member) (s)->member
#else
#define WEIGHTED_OR_ZERO(s, member) ((void)(s), 0.0)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

VF_INLINE double own_radius(const site *s)
{
    return WEIGHTED_OR_ZERO(s, radius);
}

/* Of all points, on any rank. */
VF_INLINE double most_lift(const site *s)
{
    return WEIGHTED_OR_ZERO(s, most_lift);
}

VF_INLINE double radius_of(const site *s, size_t point)
{
    (void)point;
    return WEIGHTED_OR_ZERO(s, radii[point]);
}

VF_INLINE double lift_between(double radius, double other)
{
    return (other - radius) * (other + radius);
}

VF_INLINE double lift_of(const site *s, size_t point)
{
    return lift_between(own_radius(s), radius_of(s, point));
}

/* No point below the node has more. */
VF_INLINE double lift_below(const site *s, const vf_radii *radii, uint32_t node)
{
    return VF_WEIGHTED ? lift_between(own_radius(s), radii->below_node[node].radius) : 0;
}

VF_INLINE site site_among(const vf_space *space, const double *points)
{
    site s;
    memset(&s, 0, sizeof s);
    s.space = space;
    s.points = points;
    return s;
}

VF_INLINE void load_site(site *s, const vf_star_args *a, bool by_tree, uint32_t own)
{
    vf_load_point(by_tree ? a->search.tree.cloud.at : a->search.bins.cloud.at, DIM, own, s->own);
#if VF_WEIGHTED
    s->radii = by_tree ? a->radii.in_tree : a->radii.in_bins;
    s->radius = s->radii[own];
    s->most_lift = lift_between(s->radius, vf_from_ordered_bits(a->radii.range->most));
#endif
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
    return VF_WEIGHTED ? distance2 + most_lift(s) : distance2;
}

#endif
