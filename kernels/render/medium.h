/* A field as rays meet it: its transfer function, its surface, and maps made from the two.
 *
 * Lengths in a scene are in units of the shortest spacing, from the low corner of the box. */
#ifndef VF_RENDER_MEDIUM_H
#define VF_RENDER_MEDIUM_H

#include "texture.h"

enum {
    VF_BIN_CODES = 16, /* the transfer function has a bin round each multiple of this */
    VF_BINS = (VF_CODE_MOST + 1) / VF_BIN_CODES + 1,
    VF_BRICK = 8, /* sites along the edge of a brick */
    VF_MOST_LEAP = 16
};

/* Sums over the bins before this one. As integers, their differences are exact. */
typedef struct VF_ALIGNED(16) {
    uint32_t glow[3], density;
} vf_fog_sum;

typedef struct {
    vf_sampler sampler;
    vf_vec sites_per_unit;
    vf_vec low, high; /* of the part that is drawn */

    const vf_fog_sum *fog; /* VF_BINS + 1 of them; NULL if all is clear */
    float density_unit;    /* extinction in a unit of length */
    const vf_vec *colours; /* 2D: of each bin */

    float level, surface_opacity; /* droplets have codes above the level */
    vf_vec surface_colour;

    /* For each brick, the distance in bricks to the nearest that shows anything. May be NULL. */
    const uint8_t *leaps;
    int32_t bricks[3];

    /* How much of the space round each place the droplets fill. Its codes may be NULL. */
    vf_voxels cover;
    float cover_cell, cover_border; /* the first in units, and the second in cells */
} vf_medium;

VF_INLINE int vf_bin_of(float code)
{
    return (int)(code * (1.0F / (float)VF_BIN_CODES) + 0.5F);
}

VF_INLINE int64_t vf_brick_index(const vf_medium *medium, int x, int y, int z)
{
    return ((int64_t)z * medium->bricks[1] + y) * medium->bricks[0] + x;
}

typedef struct {
    vf_medium medium;
    const uint8_t *from; /* unused by survey_bricks */
    uint8_t *to;
    int axis;
} vf_brick_args;

VF_DECLARE_KERNEL(survey_bricks, vf_brick_args)
VF_DECLARE_KERNEL(spread_leaps, vf_brick_args)
VF_DECLARE_KERNEL(measure_cover, vf_medium)

#endif
