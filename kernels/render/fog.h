/* What a ray gathers from the transfer function. Each stretch takes the function's mean between the
 * codes at its ends, so no thin layer is missed. */
#ifndef VF_RENDER_FOG_H
#define VF_RENDER_FOG_H

#include "ray.h"

/* exp(-depth) to within 0.0002, by operations that round alike on every device. */
VF_INLINE float vf_transmitted(float depth)
{
    const float x = depth / 4;
    const float root = 1 / (1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 20)))));
    return (root * root) * (root * root);
}

/* Of each stretch in a batch. */
typedef struct {
    int first[VF_BATCH], end[VF_BATCH]; /* its bins */
    int density[VF_BATCH];              /* their sum */
    float transmitted[VF_BATCH];
} vf_fog;

/* Returns a bit for each stretch that is not clear. */
VF_INLINE uint32_t vf_weigh_fog(const vf_medium *medium, const vf_stretches *ahead, vf_fog *fog)
{
    VF_LANES
    for (int i = 0; i < VF_BATCH; i++) {
        fog->first[i] = vf_bin_of(vf_minf(ahead->codes[i], ahead->codes[i + 1]));
        fog->end[i] = vf_bin_of(vf_maxf(ahead->codes[i], ahead->codes[i + 1])) + 1;
    }
    uint32_t foggy = 0;
    for (int i = VF_BATCH - 1; i >= 0; i--) {
        fog->density[i] =
            (int)(medium->fog[fog->end[i]].density - medium->fog[fog->first[i]].density);
        foggy = foggy << 1 | (fog->density[i] > 0);
    }
    if (!foggy)
        return 0;
    VF_LANES
    for (int i = 0; i < VF_BATCH; i++)
        fog->transmitted[i] =
            vf_transmitted((float)fog->density[i] * medium->density_unit *
                           (ahead->t[i + 1] - ahead->t[i]) / (float)(fog->end[i] - fog->first[i]));
    return foggy;
}

/* Stretches that show, and wait to be lit together. */
typedef struct {
    int count;
    float t[VF_BATCH], weight[VF_BATCH];
    vf_fog_sum sums[VF_BATCH];
} vf_wisps;

/* From the corners of a tetrahedron: fog needs a slope at every step, and hides a rougher one. */
VF_INLINE void vf_fog_slopes(const vf_medium *medium, const vf_ray *ray, const float *t, int lanes,
                             vf_places *slopes)
{
    float codes[4][VF_BATCH];
    for (int corner = 0; corner < 4; corner++) {
        const vf_vec from = vec_add(ray->site, vf_tetrahedron(corner));
        vf_places places;
        VF_LANES
        for (int i = 0; i < lanes; i++)
            vf_set_place(&places, i, vec_along(from, ray->stride, t[i]));
        vf_trilinear(&medium->sampler, &places, lanes, true, codes[corner]);
    }
    VF_LANES
    for (int i = 0; i < lanes; i++) {
        const float a = codes[0][i], b = codes[1][i], c = codes[2][i], d = codes[3][i];
        vf_set_place(slopes, i,
                     vec_mul(vec((b + d) - (a + c), (c + d) - (a + b), (a + d) - (b + c)),
                             vec_scale(medium->sites_per_unit, 0.5F)));
    }
}

/* Where the field is level there is no surface to light. */
VF_INLINE void vf_light_fog(const vf_picture *picture, const vf_ray *ray, const float *t, int lanes,
                            vf_places *colours)
{
    const float gentle = (float)VF_CODE_SPAN / 200;
    vf_places slopes;
    vf_fog_slopes(&picture->medium, ray, t, lanes, &slopes);
    VF_LANES
    for (int i = 0; i < lanes; i++) {
        const vf_vec slope = vf_place(&slopes, i), colour = vf_place(colours, i);
        const float steepness = vec_length(slope) + 1e-6F;
        const vf_vec normal = vf_facing(vec_scale(slope, 1 / steepness), ray->direction);
        vf_set_place(colours, i,
                     vec_mix(colour,
                             vf_shade(&picture->lens, colour, normal, ray->direction, 1, 0.2F),
                             steepness / (steepness + gentle)));
    }
}

/* `lanes` is a constant, and at least their count. */
VF_INLINE void vf_gather_wisps(const vf_picture *picture, vf_ray *ray, vf_wisps *wisps, int lanes)
{
    vf_places colours;
    for (int i = wisps->count; i < lanes; i++) {
        wisps->t[i] = wisps->t[0];
        wisps->sums[i] = wisps->sums[0];
    }
    VF_LANES
    for (int i = 0; i < lanes; i++) {
        const vf_fog_sum *sum = &wisps->sums[i];
        vf_set_place(&colours, i,
                     vec_scale(vec((float)(int)sum->glow[0], (float)(int)sum->glow[1],
                                   (float)(int)sum->glow[2]),
                               1 / (float)(int)sum->density));
    }
    if (!picture->unlit)
        vf_light_fog(picture, ray, wisps->t, lanes, &colours);
    for (int i = 0; i < lanes && i < wisps->count; i++)
        ray->colour = vec_along(ray->colour, vf_place(&colours, i), wisps->weight[i]);
    wisps->count = 0;
}

/* The caller gathers the wisps when they are full. */
VF_INLINE void vf_cross_fog(const vf_medium *medium, vf_ray *ray, const vf_stretches *ahead,
                            const vf_fog *fog, int i, vf_wisps *wisps)
{
    const vf_fog_sum low = medium->fog[fog->first[i]], high = medium->fog[fog->end[i]];
    const unsigned at = (unsigned)wisps->count++ % VF_BATCH;
    const float clear = ray->clear * fog->transmitted[i];
    wisps->t[at] = (ahead->t[i] + ahead->t[i + 1]) / 2;
    wisps->weight[at] = ray->clear - clear;
    VF_UNROLL
    for (int c = 0; c < 3; c++)
        wisps->sums[at].glow[c] = high.glow[c] - low.glow[c];
    wisps->sums[at].density = high.density - low.density;
    ray->clear = clear;
}

#endif
