/* What a ray gathers where it crosses the surface of a droplet. */
#ifndef VF_RENDER_SURFACE_H
#define VF_RENDER_SURFACE_H

#include "ray.h"

/* Returns a bit for each stretch whose ends lie on different sides. */
VF_INLINE uint32_t vf_find_crossings(const vf_medium *medium, const vf_stretches *ahead)
{
    uint32_t inside = 0;
    for (int i = 0; i < VF_BATCH; i++)
        inside |= ahead->codes[i + 1] > medium->level ? 1U << i : 0;
    return (inside ^ (inside << 1 | (ahead->codes[0] > medium->level))) & ((1U << VF_BATCH) - 1);
}

/* By central differences, which are smooth from cell to cell. */
VF_INLINE vf_vec vf_surface_slope(const vf_medium *medium, vf_vec site)
{
    const float x[8] = {1, -1}, y[8] = {0, 0, 1, -1}, z[8] = {0, 0, 0, 0, 1, -1};
    vf_places star;
    float codes[VF_STAR];
    VF_LANES
    for (int i = 0; i < VF_STAR; i++)
        vf_set_place(&star, i, vec_add(site, vec(x[i], y[i], z[i])));
    vf_sample(&medium->sampler, &star, VF_STAR, true, codes);
    return vec_mul(vec(codes[0] - codes[1], codes[2] - codes[3], codes[4] - codes[5]),
                   medium->sites_per_unit);
}

/* A film hides more where the ray grazes it. */
VF_INLINE void vf_meet_surface(const vf_picture *picture, vf_ray *ray, float t, vf_vec normal,
                               vf_vec colour, float gloss)
{
    const vf_medium *medium = &picture->medium;
    const float face_on = medium->surface_opacity;
    const float slant = vf_maxf(-vec_dot(normal, ray->direction), 0.12F);
    const float opacity = face_on / (face_on + (1 - face_on) * slant);
    if (!picture->unlit)
        colour =
            vf_shade(&picture->lens, colour, normal, ray->direction,
                     vf_openness(picture, vec_along(ray->from, ray->direction, t), normal), gloss);
    ray->colour = vec_along(ray->colour, colour, ray->clear * opacity);
    ray->clear *= 1 - opacity;
}

/* The level lies between the codes `first` and `last`, at `from` and `to`. An opaque surface is
 * worth closing in on. */
VF_INLINE void vf_cross_surface(const vf_picture *picture, vf_ray *ray, float from, float to,
                                float first, float last)
{
    const vf_medium *medium = &picture->medium;
    float t;
    VF_ROLLED
    for (int rounds = medium->surface_opacity > 0.5F ? 2 : 0;; rounds--) {
        t = from + (to - from) * (medium->level - first) / (last - first);
        if (rounds == 0)
            break;
        const float code = vf_sample_ray(medium, ray, t);
        const bool before = (code > medium->level) == (first > medium->level);
        from = before ? t : from;
        first = before ? code : first;
        to = before ? to : t;
        last = before ? last : code;
    }
    const vf_vec slope = vf_surface_slope(medium, vec_along(ray->site, ray->stride, t));
    vf_meet_surface(picture, ray, t, vf_facing(vec_unit(slope), ray->direction),
                    medium->surface_colour, 0.3F);
}

#endif
