/* Paints a 2D field in the colours of its transfer function, and its shapes over it. */
#include "launch.h"
#include "picture.h"

#define SOLID_GREY 0.25F

VF_INLINE vf_vec field_colour(const vf_picture *picture, vf_vec at)
{
    const vf_medium *medium = &picture->medium;
    const vf_sampler *sampler = &medium->sampler;
    if (!(at.x >= medium->low.x && at.x < medium->high.x && at.y >= medium->low.y &&
          at.y < medium->high.y))
        return picture->background;
    const vf_vec site = vec(at.x * medium->sites_per_unit.x, at.y * medium->sites_per_unit.y, 0.5F);
    const int x = VF_MIN((int)site.x, sampler->voxels.size[0] - 1);
    const int y = VF_MIN((int)site.y, sampler->voxels.size[1] - 1);
    if (vf_voxel_row(&sampler->voxels, y, 0)[x] & VF_SOLID_BIT)
        return vec_all(SOLID_GREY);
    return medium->colours[vf_bin_of(sampler->cubic ? vf_tricubic(sampler, site, false)
                                                    : vf_trilinear(sampler, site, false))];
}

/* The part of a pixel that lies within `radius` of an axis `away` from its centre. */
VF_INLINE float covered(float radius, float away, float blur)
{
    return (vf_clampf(away + radius, -blur, blur) - vf_clampf(away - radius, -blur, blur)) /
           (2 * blur);
}

VF_INLINE vf_vec cover_with_shapes(const vf_shape_grid *grid, vf_vec at, vf_vec colour)
{
    const int cell = vf_shape_cell_index(grid, vf_shape_cell(grid, 0, at.x - grid->low.x),
                                         vf_shape_cell(grid, 1, at.y - grid->low.y), 0);
    for (uint32_t member = grid->starts[cell]; member < grid->starts[cell + 1]; member++) {
        const vf_rod rod = grid->rods[grid->members[member]];
        const float radius = vf_maxf(rod.radius, grid->least_radius);
        const float away = vec_length(vf_off_axis(&rod, at));
        if (away < radius + grid->blur)
            colour =
                vec_mix(colour, rod.colour,
                        covered(radius, away, grid->blur) - covered(rod.hole, away, grid->blur));
    }
    return colour;
}

VF_INLINE void paint_flat(const vf_picture *picture, int64_t index)
{
    const vf_lens *lens = &picture->lens;
    const int n = picture->antialias;
    vf_pixel pixel;
    if (!vf_find_pixel(picture, index, &pixel))
        return;
    vf_vec colour = picture->background;
    if (picture->medium.sampler.voxels.codes) {
        vf_vec sum = vec_all(0);
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                sum = vec_add(sum, field_colour(picture, vf_across_lens(lens, lens->eye, pixel,
                                                                        vf_within_pixel(i, j, n))));
        colour = vec_scale(sum, 1 / (float)(n * n));
    }
    if (picture->shapes.rods)
        colour = cover_with_shapes(
            &picture->shapes, vf_across_lens(lens, lens->eye, pixel, vec(0.5F, 0.5F, 0)), colour);
    vf_paint(picture, pixel, colour);
}
VF_KERNEL(paint_flat, vf_picture, VF_HEAVY)
