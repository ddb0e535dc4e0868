/* Paints a 2D field in the colours of its transfer function, and its shapes over it. */
#include "launch.h"
#include "picture.h"

#define SOLID_GREY 0.25F

enum { POINTS = 4 }; /* of a pixel, that are sampled at once */

VF_INLINE vf_vec field_colour(const vf_picture *picture, vf_vec at, vf_vec site, float code)
{
    const vf_medium *medium = &picture->medium;
    const vf_voxels *voxels = &medium->sampler.voxels;
    if (!(at.x >= medium->low.x && at.x < medium->high.x && at.y >= medium->low.y &&
          at.y < medium->high.y))
        return picture->background;
    const int x = VF_MIN((int)site.x, voxels->size[0] - 1),
              y = VF_MIN((int)site.y, voxels->size[1] - 1);
    return vf_voxel_row(voxels, y, 0)[x] & VF_SOLID_BIT ? vec_all(SOLID_GREY)
                                                        : medium->colours[vf_bin_of(code)];
}

VF_INLINE vf_vec mean_field_colour(const vf_picture *picture, vf_pixel pixel)
{
    const vf_medium *medium = &picture->medium;
    const int n = picture->antialias;
    vf_vec sum = vec_all(0);
    for (int first = 0; first < n * n; first += POINTS) {
        vf_vec at[POINTS];
        vf_places sites;
        float codes[POINTS];
        VF_UNROLL
        for (int i = 0; i < POINTS; i++) {
            at[i] = vf_across_lens(&picture->lens, picture->lens.eye, pixel,
                                   vf_within_pixel((first + i) % n, (first + i) / n, n));
            const vf_vec within = vec(vf_clampf(at[i].x, 0, medium->high.x),
                                      vf_clampf(at[i].y, 0, medium->high.y), 0);
            vf_set_place(&sites, i, vec_mul(within, medium->sites_per_unit));
        }
        vf_sample(&medium->sampler, &sites, POINTS, false, codes);
        VF_UNROLL
        for (int i = 0; i < POINTS; i++)
            if (first + i < n * n)
                sum = vec_add(
                    sum, field_colour(picture, at[i], vec(sites.x[i], sites.y[i], 0), codes[i]));
    }
    return vec_scale(sum, 1 / (float)(n * n));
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
    vf_pixel pixel;
    if (!vf_find_pixel(picture, index, &pixel))
        return;
    vf_vec colour = picture->medium.sampler.voxels.codes ? mean_field_colour(picture, pixel)
                                                         : picture->background;
    if (picture->shapes.rods)
        colour = cover_with_shapes(
            &picture->shapes, vf_across_lens(lens, lens->eye, pixel, vec(0.5F, 0.5F, 0)), colour);
    vf_paint(picture, pixel, colour);
}
VF_KERNEL(paint_flat, vf_picture, VF_HEAVY)
