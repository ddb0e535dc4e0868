/* The coarse maps of a medium: where rays may leap, and where droplets keep the light out. */
#include "launch.h"
#include "medium.h"

typedef struct {
    int x, y, z;
} place;

VF_INLINE place place_of(const int32_t size[3], int64_t index)
{
    const int64_t row = index / size[0];
    const place found = {(int)(index - row * size[0]), (int)(row % size[1]), (int)(row / size[1])};
    return found;
}

/* A sample is a mean of sites, give or take its rounding. */
VF_INLINE bool shows_anything(const vf_medium *medium, int least, int most)
{
    const float low = (float)least - 0.25F, high = (float)most + 0.25F;
    if (medium->surface_opacity > 0 && low <= medium->level && high > medium->level)
        return true;
    return medium->fog &&
           medium->fog[vf_bin_of(high) + 1].density != medium->fog[vf_bin_of(low)].density;
}

/* Looks at every site that a sample in the brick can touch. */
VF_INLINE void survey_bricks(const vf_brick_args *a, int64_t index)
{
    const vf_voxels *voxels = &a->medium.sampler.voxels;
    const place brick = place_of(a->medium.bricks, index);
    const int apron = a->medium.sampler.cubic ? 2 : 1, beyond = VF_BRICK + apron;
    const int x = VF_MAX(brick.x * VF_BRICK - apron, 0);
    const int width = VF_MIN(brick.x * VF_BRICK + beyond, voxels->size[0]) - x;
    uint16_t lows[VF_SPAN], highs[VF_SPAN] = {0};
    for (int i = 0; i < VF_SPAN; i++)
        lows[i] = VF_CODE_MOST;
    for (int z = VF_MAX(brick.z * VF_BRICK - apron, 0);
         z < VF_MIN(brick.z * VF_BRICK + beyond, voxels->size[2]); z++)
        for (int y = VF_MAX(brick.y * VF_BRICK - apron, 0);
             y < VF_MIN(brick.y * VF_BRICK + beyond, voxels->size[1]); y++) {
            const uint16_t *row = vf_voxel_row(voxels, y, z) + x;
            VF_LANES
            for (int i = 0; i < VF_SPAN; i++) {
                lows[i] = VF_MIN(lows[i], row[i]);
                highs[i] = VF_MAX(highs[i], row[i]);
            }
        }
    int least = VF_CODE_MOST, most = 0;
    for (int i = 0; i < VF_SPAN; i++) {
        least = i < width ? VF_MIN(least, lows[i]) : least;
        most = i < width ? VF_MAX(most, highs[i]) : most;
    }
    a->to[index] = shows_anything(&a->medium, least, most) ? 0 : VF_MOST_LEAP;
}
VF_KERNEL(survey_bricks, vf_brick_args, VF_HEAVY)

/* After a pass along each axis, a distance is the largest of its three parts. */
VF_INLINE void spread_leaps(const vf_brick_args *a, int64_t index)
{
    const place brick = place_of(a->medium.bricks, index);
    const int at = a->axis == 0 ? brick.x : a->axis == 1 ? brick.y : brick.z;
    const int64_t stride = vf_brick_index(&a->medium, a->axis == 0, a->axis == 1, a->axis == 2);
    int leap = a->from[index];
    for (int away = 1; away < leap; away++) {
        if (at >= away)
            leap = VF_MIN(leap, VF_MAX(away, a->from[index - away * stride]));
        if (at + away < a->medium.bricks[a->axis])
            leap = VF_MIN(leap, VF_MAX(away, a->from[index + away * stride]));
    }
    a->to[index] = (uint8_t)leap;
}
VF_KERNEL(spread_leaps, vf_brick_args, VF_LIGHT)

VF_INLINE void measure_cover(const vf_medium *medium, int64_t index)
{
    const place cell = place_of(medium->cover.size, index);
    const vf_vec corner =
        vec_sub(vec((float)cell.x, (float)cell.y, (float)cell.z), vec_all(medium->cover_border));
    int filled = 0;
    for (int i = 0; i < 4; i++) {
        const vf_vec within = vec_along(vec_all(0.5F), vf_tetrahedron(i), 0.5F);
        const vf_vec at = vec_scale(vec_add(corner, within), medium->cover_cell);
        if (vec_least(vec_sub(at, medium->low)) >= 0 && vec_least(vec_sub(medium->high, at)) >= 0)
            filled += vf_blend(&medium->sampler.voxels, vec_mul(at, medium->sites_per_unit)) >
                      medium->level;
    }
    vf_voxel_row(&medium->cover, cell.y, cell.z)[cell.x] = (uint16_t)(filled * (VF_CODE_MOST / 4));
}
VF_KERNEL(measure_cover, vf_medium, VF_HEAVY)
