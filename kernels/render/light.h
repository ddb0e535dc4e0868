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

/* Droplets keep light from a surface if they lie in front of it, or toward the key light. Each is
 * looked for at a few distances, in cells. A flat surface sees a little of itself. */
VF_INLINE float vf_openness(const vf_picture *picture, vf_vec at, vf_vec normal)
{
    const float out[8] = {1.5F, 4, 2, 2, 2, 2}, toward_key[8] = {0, 0, 2, 5, 10, 18};
    const vf_medium *medium = &picture->medium;
    if (!medium->cover.codes)
        return 1;
    const vf_vec cell = vec_along(vec_all(medium->cover_border), at, 1 / medium->cover_cell);
    vf_places places;
    float filled[VF_STAR];
    VF_LANES
    for (int i = 0; i < VF_STAR; i++)
        vf_set_place(&places, i,
                     vec_along(vec_along(cell, normal, out[i]), picture->lens.key, toward_key[i]));
    vf_blend_all(&medium->cover, &places, VF_STAR, filled);
    const float whole = 1.0F / (float)VF_CODE_MOST;
    const float open = vf_clampf(1.08F - (0.65F * filled[0] + 0.35F * filled[1]) * whole, 0, 1);
    const float shadow = ((filled[2] + filled[3]) + (filled[4] + filled[5])) * whole;
    return 0.07F + 0.93F * open * open * (0.45F + 0.55F / (1 + 9 * shadow * shadow));
}

#endif
