/* How a surface looks under three lights that move with the camera. */
#ifndef VF_RENDER_LIGHT_H
#define VF_RENDER_LIGHT_H

#include "picture.h"

VF_INLINE vf_vec vf_facing(vf_vec normal, vf_vec direction)
{
    return vec_scale(normal, vec_dot(normal, direction) > 0 ? -1.0F : 1.0F);
}

/* `normal` has length 1 and faces the ray. `openness` is 1 in the open, and less in a hollow. */
VF_INLINE vf_vec vf_shade(const vf_lens *lens, vf_vec colour, vf_vec normal, vf_vec direction,
                          float openness, float gloss)
{
    const float key = vf_maxf(vec_dot(normal, lens->key) + 0.15F, 0);
    const float fill = vf_maxf(vec_dot(normal, lens->fill), 0);
    const float sky = 0.33F + 0.11F * vec_dot(normal, lens->sky);
    float glint = vf_maxf(vec_dot(normal, vec_unit(vec_sub(lens->key, direction))), 0.5F);
    VF_UNROLL
    for (int squarings = 0; squarings < 6; squarings++)
        glint *= glint;
    const float light = (0.72F * key + 0.27F * fill + sky) * openness;
    return vec_add(vec_scale(colour, light), vec_all(gloss * glint * openness));
}

/* Droplets in front of a surface keep light from it. A flat one sees a little of itself. */
VF_INLINE float vf_openness(const vf_medium *medium, vf_vec at, vf_vec normal)
{
    if (!medium->cover.codes)
        return 1;
    const vf_vec cell = vec_along(vec_all(medium->cover_border), at, 1 / medium->cover_cell);
    const float close = vf_blend(&medium->cover, vec_along(cell, normal, 1.5F));
    const float distant = vf_blend(&medium->cover, vec_along(cell, normal, 4));
    const float filled = (0.65F * close + 0.35F * distant) * (1.0F / (float)VF_CODE_MOST);
    const float open = vf_clampf(1.08F - filled, 0, 1);
    return 0.08F + 0.92F * open * open;
}

#endif
