/* Kernels that check a frame of points and put it in order. */
#ifndef VF_KERNELS_POINTS_H
#define VF_KERNELS_POINTS_H

#include "space.h"

/* A coordinate is 0 or lies between these. That bounds the length of exact numbers. */
#define VF_LEAST_COORDINATE 1e-45
#define VF_GREATEST_COORDINATE 1e45

typedef enum { VF_POINT_FINE, VF_POINT_NOT_FINITE, VF_POINT_EXTREME, VF_POINT_OUTSIDE } vf_fault;

/* In a fault, the radius stands as one more axis. It is outside if it is negative. */
enum { VF_RADIUS_AXIS = 3 };

VF_INLINE vf_fault vf_fault_of(double coordinate)
{
    const double size = fabs(coordinate);
    if (!isfinite(coordinate))
        return VF_POINT_NOT_FINITE;
    return size > VF_GREATEST_COORDINATE || (size < VF_LEAST_COORDINATE && size != 0)
               ? VF_POINT_EXTREME
               : VF_POINT_FINE;
}

/* All are found as maxima, so they start at zero. */
typedef struct {
    uint64_t low[3], high[3]; /* ordered bits of the bounds; those of `low` are inverted */
    uint64_t fault;           /* ~(row << 4 | axis << 2 | fault) of the first bad point */
    uint64_t disorder;        /* ~ the first place whose id is not above the one before */
} vf_survey;

typedef struct {
    vf_space space;
    const double *given, *given_radii;
    const int64_t *given_ids;
    double *centres, *radii;
    uint64_t *ids;
    vf_survey *survey;
    vf_sort_job sort;
} vf_point_args;

/* For each point. */
VF_DECLARE_KERNEL(take_points, vf_point_args)
VF_DECLARE_KERNEL(check_ids, vf_point_args)
VF_DECLARE_KERNEL(key_by_id, vf_point_args)

#endif
