/* The space that points lie in: its ends, its periodic images, and the part that a rank owns. */
#ifndef VF_SPACE_H
#define VF_SPACE_H

#include "counts.h"

/* Loops over the axes with constant indices, so that small arrays stay in registers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): k is declared here */
#define VF_EACH_AXIS(k, dim)                                                                       \
    VF_UNROLL                                                                                      \
    for (int k = 0; k < 3; k++)                                                                    \
        if (k < (dim))
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    int dim;
    vf_axis axis[3];
    double low[3], high[3];
    double cell[3][3];    /* the period along each axis, as a vector; zero if there is none */
    double inverse[3][3]; /* row k takes an offset to a number of periods along k */
    double periods_per_length[3];
    double spacing[3], per_spacing[3]; /* the length of one unit along each axis; its inverse */
    double rounding; /* bounds the error in the place of an image, for each period moved */
    double extent;   /* no cell is this wide, except along open axes */
    bool tilted, is_open;
    bool sheared; /* the cell is tilted, but points stay in the upright box, as a field's do */
} vf_space;

/* A shift is three signed numbers of periods, packed so that it sorts by x, then y, then z. */
enum { VF_MAX_SHIFT = 400, VF_NO_SHIFT = 512 << 20 | 512 << 10 | 512 };

VF_INLINE uint32_t vf_pack_shift(const int periods[3])
{
    return (uint32_t)(VF_NO_SHIFT + periods[0] * (1 << 20) + periods[1] * (1 << 10) + periods[2]);
}

VF_INLINE int vf_shift_along(uint32_t shift, int axis)
{
    return (int)(shift >> (20 - 10 * axis) & 1023) - 512;
}

VF_INLINE uint32_t vf_opposite_shift(uint32_t shift)
{
    return 2U * VF_NO_SHIFT - shift;
}

/* One end of a link, as it stands in the other's row. Rows are sorted by it. */
VF_INLINE uint64_t vf_link(uint32_t droplet, uint32_t shift)
{
    return (uint64_t)droplet << 32 | shift;
}

VF_INLINE uint32_t vf_link_droplet(uint64_t link)
{
    return (uint32_t)(link >> 32);
}

/* Each link stands in two rows. True for the one that tables list. */
VF_INLINE bool vf_link_is_listed(uint32_t own, uint64_t link)
{
    return link > vf_link(own, VF_NO_SHIFT);
}

/* The rounded vector of a shift, along one axis. */
VF_INLINE double vf_shift_length(const vf_space *space, uint32_t shift, int axis)
{
    double length = 0;
    VF_EACH_AXIS (j, 3)
        if (j >= axis)
            length += vf_shift_along(shift, j) * space->cell[j][axis];
    return length;
}

VF_INLINE double vf_in_periods(const vf_space *space, int dim, const double offset[3], int axis)
{
    double periods = 0;
    VF_EACH_AXIS (j, dim)
        periods += space->inverse[axis][j] * offset[j];
    return periods;
}

/* Moves a point by whole periods into the cell. A point inside is left exactly as it is. */
VF_INLINE void vf_wrap(const vf_space *space, int dim, double at[3])
{
    enum { MOST_STEPS = 8 }; /* each removes some 50 bits of a far point's distance */
    VF_UNROLL
    for (int k = 2; k >= 0; k--) {
        if (k >= dim || space->axis[k] != VF_AXIS_PERIODIC)
            continue;
        double lean = 0; /* of the cell's lower face, at this point */
        VF_EACH_AXIS (j, dim)
            if (j > k && !space->sheared)
                lean -= space->inverse[k][j] * (at[j] - space->low[j]) * space->cell[k][k];
        const double low = space->low[k] + lean, high = space->high[k] + lean;
        for (int step = 0; step < MOST_STEPS && (at[k] < low || at[k] >= high); step++) {
            const double periods = floor((at[k] - low) / space->cell[k][k]);
            VF_EACH_AXIS (j, k + 1)
                at[j] = fma(-periods, space->cell[k][j], at[j]);
        }
        if (at[k] < low || at[k] >= high)
            at[k] = low;
    }
}

/* Goes through the images of the whole set of points that a ball may meet. */
typedef struct {
    int first[3], last[3], now[3];
} vf_images;

/* Images of an upright box lie like bricks: each row of them that is met adds its own offset. */
VF_INLINE vf_images vf_bricks_near(const vf_space *space, int dim, const double offset[3],
                                   double radius)
{
    vf_images images = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    VF_UNROLL
    for (int k = 2; k >= 0; k--) {
        if (k >= dim || space->axis[k] != VF_AXIS_PERIODIC)
            continue;
        const double reach = (radius + space->rounding) * space->per_spacing[k] * (1 + 0x1p-30);
        double low = offset[k] - reach, high = offset[k] + reach;
        VF_EACH_AXIS (j, dim)
            if (j > k) {
                const double tilt = space->cell[j][k];
                low -= vf_max(images.first[j] * tilt, images.last[j] * tilt);
                high -= vf_min(images.first[j] * tilt, images.last[j] * tilt);
            }
        images.now[k] = images.first[k] =
            (int)floor(vf_max(low * space->inverse[k][k], -VF_MAX_SHIFT));
        images.last[k] = (int)vf_min(high * space->inverse[k][k], VF_MAX_SHIFT);
    }
    return images;
}

VF_INLINE vf_images vf_images_near(const vf_space *space, int dim, const double centre[3],
                                   double radius)
{
    vf_images images = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    double offset[3] = {0, 0, 0};
    VF_EACH_AXIS (k, dim)
        offset[k] = centre[k] - space->low[k];
    if (space->sheared)
        return vf_bricks_near(space, dim, offset, radius);
    /* In an upright cell, neither a neighbour nor a nearest point is ever farther off. */
    const double most = space->tilted ? VF_MAX_SHIFT : 1;
    VF_EACH_AXIS (k, dim)
        if (space->axis[k] == VF_AXIS_PERIODIC) {
            const double at = vf_in_periods(space, dim, offset, k);
            const double reach = (radius + space->rounding) * space->periods_per_length[k];
            if (at - reach < 0)
                images.now[k] = images.first[k] = (int)floor(VF_MAX(at - reach, -most));
            if (at + reach >= 1)
                images.last[k] = (int)VF_MIN(at + reach, most);
        }
    return images;
}

VF_INLINE bool vf_next_image(vf_images *images, int dim)
{
    VF_EACH_AXIS (k, dim) {
        if (images->now[k]++ < images->last[k])
            return true;
        images->now[k] = images->first[k];
    }
    return false;
}

/* Rounds a way off along each axis, from the last, and then goes `extra` periods farther. Returns
 * the square of the length that is left along periodic axes. */
VF_INLINE double vf_round_way(const vf_space *space, const int extra[3], double way[3],
                              int periods[3])
{
    double length2 = 0;
    VF_UNROLL
    for (int k = 2; k >= 0; k--) {
        periods[k] = extra[k] - (int)rint(way[k] * space->inverse[k][k]);
        VF_EACH_AXIS (j, k + 1)
            way[j] += periods[k] * space->cell[k][j];
        const double left = space->cell[k][k] > 0 ? way[k] * space->spacing[k] : 0;
        length2 = fma(left, left, length2);
    }
    return length2;
}

/* Turns the way to a point into the way to its nearest image, and returns that image's shift. */
VF_INLINE uint32_t vf_shorten_way(const vf_space *space, double way[3])
{
    const double direct[3] = {way[0], way[1], way[2]};
    vf_images extra = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    int periods[3];
    double shortest2 = vf_round_way(space, extra.now, way, periods);
    uint32_t shift = vf_pack_shift(periods);
    if (!space->tilted)
        return shift;

    /* Tilted rows of images are staggered, so a farther row may hold a nearer image. */
    const double length = sqrt(shortest2);
    VF_UNROLL
    for (int k = 1; k < 3; k++) {
        const double rows = length * space->per_spacing[k] * space->inverse[k][k] + 0.5;
        extra.last[k] = (int)vf_min(rows, VF_MAX_SHIFT);
        extra.now[k] = extra.first[k] = -extra.last[k];
    }
    do {
        double other[3] = {direct[0], direct[1], direct[2]};
        const double length2 = vf_round_way(space, extra.now, other, periods);
        if (length2 < shortest2) {
            shortest2 = length2;
            shift = vf_pack_shift(periods);
            VF_EACH_AXIS (k, 3)
                way[k] = other[k];
        }
    } while (vf_next_image(&extra, 3));
    return shift;
}

/* A point as the unshifted set sees it when that set stands for one of its images. */
typedef struct {
    double at[3];
    double slack; /* bounds the rounding of `at`, as a length */
    uint32_t shift;
} vf_view;

VF_INLINE vf_view vf_view_from(const vf_space *space, int dim, const double at[3],
                               const int periods[3])
{
    vf_view view = {{at[0], at[1], at[2]}, 0, vf_pack_shift(periods)};
    if (view.shift != VF_NO_SHIFT)
        VF_EACH_AXIS (k, dim) {
            view.at[k] -= vf_shift_length(space, view.shift, k);
            view.slack += space->rounding * (1 + fabs((double)periods[k]));
        }
    return view;
}

/* The square of a radius as a view sees it. Shells that share a border share its rounding too. */
VF_INLINE double vf_shell_border2(double radius, const vf_view *view)
{
    return radius > 0 ? (radius + view->slack) * (radius + view->slack) : 0;
}

VF_INLINE double vf_distance2(const vf_space *space, int dim, const double *a, const double *b)
{
    double sum = 0;
    VF_EACH_AXIS (k, dim) {
        const double gap = (a[k] - b[k]) * space->spacing[k];
        sum = fma(gap, gap, sum);
    }
    return sum;
}

VF_INLINE void vf_load_point(const double *points, int dim, size_t which, double at[3])
{
    const double *point = points + which * (size_t)dim;
    at[0] = point[0];
    at[1] = point[1];
    at[2] = dim == 3 ? point[2] : 0;
}

VF_INLINE void vf_store_point(double *points, int dim, size_t which, const double at[3])
{
    VF_EACH_AXIS (k, dim)
        points[which * (size_t)dim + (size_t)k] = at[k];
}

/* The stretch of the last axis whose points a rank works on. It also holds those within `band`. */
typedef struct {
    double low, high, band;
    double floor, ceiling; /* nothing lies beyond these */
    bool split;
} vf_slab;

VF_INLINE bool vf_in_slab(const vf_slab *slab, double at)
{
    return !slab->split || (at >= slab->low && at < slab->high);
}

/* Notes that a result depends on all points from `low` to `high`. Returns whether they are here. */
VF_INLINE bool vf_depend_on(const vf_slab *slab, vf_counts *counts, double low, double high)
{
    const double reach =
        VF_MAX(slab->low - VF_MAX(low, slab->floor), VF_MIN(high, slab->ceiling) - slab->high);
    if (reach > 0)
        vf_atomic_max64(&counts->reach, vf_ordered_bits(reach));
    return reach <= slab->band;
}

#endif
