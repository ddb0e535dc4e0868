/* The planes that bound a cell, and the vertices where they meet, in doubles with error bounds.
 * Places are lengths from the cell's own point. */
#ifndef VF_PLANE_H
#define VF_PLANE_H

#include "site.h"

/* Besides -1, 0 and 1, a sign may be this. */
enum { UNDECIDED = 2 };

/* The bisector towards an image of a point of the cloud, or else a side of the starting box. */
typedef struct VF_ALIGNED(8) {
    uint32_t point; /* VF_NONE for a side */
    uint32_t code;  /* the shift; for a side, 2 * axis + (1 if upper) + its kind */
} plane_name;

enum {
    SIDE_BITS = 7,
    WALL = 0,
    PROVISIONAL = 8, /* at `extent`; a finished cell has none */
    AT_INFINITY = 16 /* in open space; farther than any number */
};

/* Stands for infinity in the place of a vertex: a filter that is sure here is sure there. */
#define FAR_AWAY 0x1p600

/* The cell lies where normal . x <= offset. The normal is off by a few roundings of its whole
 * length, and the offset by a few of its bulk. */
typedef struct {
    double normal[3], offset;
#if VF_WEIGHTED
    double cancelled; /* what the bulk has more than the offset */
#endif
} plane;

VF_INLINE plane blank_plane(double offset)
{
    plane p;
    memset(&p, 0, sizeof p);
    p.offset = offset;
    return p;
}

VF_INLINE double bulk_of(const plane *p)
{
    return VF_WEIGHTED ? p->offset + WEIGHTED_OR_ZERO(p, cancelled) : p->offset;
}

VF_INLINE void lift_plane(plane *p, double lift)
{
    p->offset -= lift / 2;
#if VF_WEIGHTED
    p->cancelled += vf_max(lift, 0);
#endif
}

VF_INLINE int side_axis(plane_name name)
{
    return (int)(name.code & SIDE_BITS) / 2;
}

VF_INLINE bool is_side(plane_name name, uint32_t kind)
{
    return name.point == VF_NONE && (name.code & ~(uint32_t)SIDE_BITS) == kind;
}

/* A cloud is the library's own memory, so a point in 2D is aligned for one load. */
VF_INLINE void load_own_point(const double *points, size_t which, double at[3])
{
    vf_load_point((const double *)__builtin_assume_aligned(points + which * DIM, DIM == 2 ? 16 : 8),
                  DIM, 0, at);
}

/* Returns the rounded sum, and adds what was rounded away to `error`. */
VF_INLINE double sum_and_error(double a, double b, double *error)
{
    const double sum = a + b, b_part = sum - a;
    *error += (a - (sum - b_part)) + (b - b_part);
    return sum;
}

/* The way to an image across a seam, where most digits cancel. */
VF_INLINE double shifted_gap(const vf_space *space, double from, double to, uint32_t shift, int k)
{
    double error = 0, gap = sum_and_error(to, -from, &error);
    VF_EACH_AXIS (j, DIM)
        if (j == k || (j > k && space->tilted)) {
            const double periods = vf_shift_along(shift, j), length = periods * space->cell[j][k];
            error += fma(periods, space->cell[j][k], -length);
            gap = sum_and_error(gap, length, &error);
        }
    return gap + error;
}

VF_INLINE plane side_plane(const site *s, plane_name name)
{
    const bool upper = name.code & 1;
    plane p = blank_plane(is_side(name, PROVISIONAL) ? s->extent : 0);
    VF_EACH_AXIS (k, DIM)
        if (k == side_axis(name)) {
            p.normal[k] = upper ? 1 : -1;
            if (is_side(name, WALL))
                p.offset = s->space->spacing[k] *
                           (upper ? s->space->high[k] - s->own[k] : s->own[k] - s->space->low[k]);
        }
    return p;
}

/* The offset is NaN if the normal cannot be trusted, and 0 for a side at infinity. */
VF_INLINE plane plane_of(const site *s, plane_name name)
{
    if (name.point == VF_NONE)
        return side_plane(s, name);
    plane p = blank_plane(0);
    double other[3];
    load_own_point(s->points, name.point, other);
    if (name.code == VF_NO_SHIFT) {
        VF_EACH_AXIS (k, DIM)
            p.normal[k] = other[k] - s->own[k];
    } else {
        VF_EACH_AXIS (k, DIM)
            p.normal[k] = shifted_gap(s->space, s->own[k], other[k], name.code, k);
    }
    VF_EACH_AXIS (k, DIM) {
        p.normal[k] *= s->space->spacing[k];
        p.offset = fma(p.normal[k], p.normal[k], p.offset);
    }
    const double least = 0x1p12 * s->space->rounding;
    p.offset = name.code != VF_NO_SHIFT && p.offset < least * least ? NAN : p.offset / 2;
    lift_plane(&p, lift_of(s, name.point));
    return p;
}

VF_INLINE double size_of(const double vector[3])
{
    return DIM == 2 ? fabs(vector[0]) + fabs(vector[1])
                    : fabs(vector[0]) + fabs(vector[1]) + fabs(vector[2]);
}

VF_INLINE double dot(const double a[3], const double b[3])
{
    const double flat = fma(a[0], b[0], a[1] * b[1]);
    return DIM == 2 ? flat : fma(a[2], b[2], flat);
}

VF_INLINE void cross(const double a[3], const double b[3], double product[3])
{
    VF_EACH_AXIS (k, 3)
        product[k] = fma(a[(k + 1) % 3], b[(k + 2) % 3], -a[(k + 2) % 3] * b[(k + 1) % 3]);
}

/* No coordinate is off by more than `error`. */
typedef struct {
    double at[3], error;
} place;

/* Covers the roundings in the planes and in one determinant of them, twice over. */
#define ROUNDING 0x1p-47

/* Where planes with positively oriented normals meet. Returns false if under 30 bits are sure.
 * `bulks` are the sizes of the terms that each offset was summed from. */
VF_INLINE bool meet(const plane p[3], const double bulks[3], place *found)
{
    double across[3][3] = {
        {p[1].normal[1], -p[1].normal[0], 0}, {-p[0].normal[1], p[0].normal[0], 0}, {0, 0, 0}};
    double sizes[3] = {1, 1, 1};
    VF_EACH_AXIS (i, DIM) {
        sizes[i] = size_of(p[i].normal);
        if (DIM == 3)
            cross(p[(i + 1) % 3].normal, p[(i + 2) % 3].normal, across[i]);
    }
    const double scale = 1 / dot(p[0].normal, across[0]);
    double bound = 0;
    found->at[0] = found->at[1] = found->at[2] = 0;
    VF_EACH_AXIS (i, DIM) {
        bound = fma(bulks[i], sizes[(i + 1) % 3] * sizes[(i + 2) % 3], bound);
        VF_EACH_AXIS (k, DIM)
            found->at[k] = fma(p[i].offset, across[i][k], found->at[k]);
    }
    VF_EACH_AXIS (k, DIM)
        found->at[k] *= scale;
    const double size = size_of(found->at);
    found->error = ROUNDING * scale * fma(size, sizes[0] * sizes[1] * sizes[2], bound);
    return scale > 0 && size < 0x1p200 && found->error <= 0x1p-30 * size;
}

/* How far a place is beyond a plane, and a bound on the error of that. */
VF_INLINE double way_beyond(const plane *p, const place *v, double *doubt)
{
    double terms = bulk_of(p);
    VF_EACH_AXIS (k, DIM)
        terms += fabs(p->normal[k] * v->at[k]);
    const double beyond = dot(p->normal, v->at) - p->offset;
    *doubt = fma(v->error, size_of(p->normal), ROUNDING * terms);
    return beyond;
}

/* 1 if the place is surely beyond the plane, -1 if surely within, or UNDECIDED. */
VF_INLINE int likely_side(const plane *p, const place *v)
{
    double doubt;
    const double beyond = way_beyond(p, v, &doubt);
    return beyond > doubt ? 1 : beyond < -doubt ? -1 : (int)UNDECIDED;
}

#endif
