/* Follows one ray through a medium, front to back, as far as the first rod that it meets. */
#ifndef VF_RENDER_RAY_H
#define VF_RENDER_RAY_H

#include "light.h"

typedef struct {
    vf_vec from, direction; /* in the scene; `from` is where it enters the medium */
    vf_vec site, stride;    /* the same two, in sites */
    vf_vec colour;          /* gathered so far */
    float clear;            /* the part of what lies ahead that will show */
} vf_ray;

VF_INLINE void vf_gather(vf_ray *ray, vf_vec colour, float opacity)
{
    ray->colour = vec_along(ray->colour, colour, ray->clear * opacity);
    ray->clear *= 1 - opacity;
}

VF_INLINE float vf_sample_ray(const vf_medium *medium, const vf_ray *ray, float t)
{
    return vf_sample(&medium->sampler, vec_along(ray->site, ray->stride, t));
}

VF_INLINE vf_vec vf_facing(vf_vec normal, vf_vec direction)
{
    return vec_scale(normal, vec_dot(normal, direction) > 0 ? -1.0F : 1.0F);
}

/* By central differences, which are smooth from cell to cell. */
VF_INLINE vf_vec vf_surface_slope(const vf_medium *medium, vf_vec site)
{
    vf_vec slope = vec_all(0);
    VF_ROLLED
    for (int axis = 0; axis < 3; axis++) {
        const vf_vec unit = vec(axis == 0, axis == 1, axis == 2);
        slope = vec_along(slope, unit,
                          vf_sample(&medium->sampler, vec_add(site, unit)) -
                              vf_sample(&medium->sampler, vec_sub(site, unit)));
    }
    return vec_mul(slope, medium->sites_per_unit);
}

/* From the corners of a tetrahedron: fog needs a slope at every step, and hides a rougher one. */
VF_INLINE vf_vec vf_fog_slope(const vf_medium *medium, vf_vec site)
{
    vf_vec slope = vec_all(0);
    VF_UNROLL
    for (int i = 0; i < 4; i++) {
        const vf_vec corner =
            vec(i & 1 ? 0.5F : -0.5F, i & 2 ? 0.5F : -0.5F, i == 1 || i == 2 ? -0.5F : 0.5F);
        slope =
            vec_along(slope, corner, vf_trilinear(&medium->sampler, vec_add(site, corner), true));
    }
    return vec_mul(slope, medium->sites_per_unit);
}

/* A film hides more where the ray grazes it. */
VF_INLINE void vf_meet_surface(const vf_picture *picture, vf_ray *ray, float t, vf_vec normal,
                               vf_vec colour, float gloss)
{
    const vf_medium *medium = &picture->medium;
    const float opacity = medium->surface_opacity;
    const float slant = vf_maxf(-vec_dot(normal, ray->direction), 0.12F);
    const float openness = vf_openness(medium, vec_along(ray->from, ray->direction, t), normal);
    vf_gather(ray, vf_shade(picture, colour, normal, ray->direction, openness, gloss),
              opacity / (opacity + (1 - opacity) * slant));
}

/* A stretch of a ray, with the codes at its ends. */
typedef struct {
    float from, to, first, last;
} vf_stretch;

VF_INLINE void vf_cross_surface(const vf_picture *picture, vf_ray *ray, vf_stretch stretch)
{
    const vf_medium *medium = &picture->medium;
    float t;
    VF_ROLLED
    for (int round = 0;; round++) {
        t = stretch.from + (stretch.to - stretch.from) * (medium->level - stretch.first) /
                               (stretch.last - stretch.first);
        if (round == 2)
            break;
        const float code = vf_sample_ray(medium, ray, t);
        if ((code > medium->level) == (stretch.first > medium->level)) {
            stretch.from = t;
            stretch.first = code;
        } else {
            stretch.to = t;
            stretch.last = code;
        }
    }
    const vf_vec slope = vf_surface_slope(medium, vec_along(ray->site, ray->stride, t));
    vf_meet_surface(picture, ray, t, vf_facing(vec_unit(slope), ray->direction),
                    medium->surface_colour, 0.3F);
}

/* exp(-depth) to within 0.0002, by operations that round alike on every device. */
VF_INLINE float vf_transmitted(float depth)
{
    const float x = depth / 4;
    const float root = 1 / (1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 20)))));
    return (root * root) * (root * root);
}

/* Takes the mean of the transfer function between the two codes, so no thin layer is missed. */
VF_INLINE void vf_cross_fog(const vf_picture *picture, vf_ray *ray, vf_stretch stretch)
{
    const vf_medium *medium = &picture->medium;
    const int first = vf_bin_of(vf_minf(stretch.first, stretch.last));
    const int end = vf_bin_of(vf_maxf(stretch.first, stretch.last)) + 1;
    const vf_fog_sum low = medium->fog[first], high = medium->fog[end];
    if (high.density == low.density)
        return;
    const float density = (float)(high.density - low.density);
    const float opacity = 1 - vf_transmitted(density * medium->density_unit *
                                             (stretch.to - stretch.from) / (float)(end - first));
    vf_vec colour =
        vec_scale(vec((float)(high.glow[0] - low.glow[0]), (float)(high.glow[1] - low.glow[1]),
                      (float)(high.glow[2] - low.glow[2])),
                  1 / density);
    if (!picture->unlit) {
        const vf_vec slope = vf_fog_slope(
            medium, vec_along(ray->site, ray->stride, (stretch.from + stretch.to) / 2));
        /* Where the field is level there is no surface to light. */
        const float steepness = vec_length(slope) + 1e-6F, gentle = (float)VF_CODE_SPAN / 200;
        const vf_vec normal = vf_facing(vec_scale(slope, 1 / steepness), ray->direction);
        colour = vec_mix(colour, vf_shade(picture, colour, normal, ray->direction, 1, 0.2F),
                         steepness / (steepness + gentle));
    }
    vf_gather(ray, colour, opacity);
}

/* How far the ray is sure to meet nothing, which is `t` if its brick there shows anything. */
VF_INLINE float vf_clear_until(const vf_medium *medium, const vf_ray *ray, vf_vec inverse, float t)
{
    const vf_vec at = vec_scale(vec_along(ray->site, ray->stride, t), 1.0F / (float)VF_BRICK);
    const int x = VF_MIN((int)at.x, medium->bricks[0] - 1),
              y = VF_MIN((int)at.y, medium->bricks[1] - 1),
              z = VF_MIN((int)at.z, medium->bricks[2] - 1);
    const int leap = medium->leaps[vf_brick_index(medium, x, y, z)];
    if (leap == 0)
        return t;
    const vf_vec face = vec((float)(inverse.x > 0 ? x + leap : x + 1 - leap),
                            (float)(inverse.y > 0 ? y + leap : y + 1 - leap),
                            (float)(inverse.z > 0 ? z + leap : z + 1 - leap));
    return vec_least(vec_mul(vec_sub(vec_scale(face, VF_BRICK), ray->site), inverse));
}

/* Samples lie at whole steps from the entry, also after a leap, so leaps change no pixel. */
VF_INLINE void vf_march(const vf_picture *picture, vf_ray *ray, float code, float length)
{
    const vf_medium *medium = &picture->medium;
    const vf_vec inverse = vec_inverse(ray->stride);
    const float steps_per_unit = 1 / picture->step;
    vf_stretch stretch = {0, 0, code, code};
    for (int steps = 0; stretch.to < length && ray->clear > picture->faint;) {
        stretch.from = stretch.to;
        stretch.first = stretch.last;
        steps++;
        if (medium->leaps) {
            const float until = vf_minf(vf_clear_until(medium, ray, inverse, stretch.from), length);
            steps = VF_MAX(steps, (int)(until * steps_per_unit));
        }
        stretch.to = vf_minf((float)steps * picture->step, length);
        stretch.last = vf_sample_ray(medium, ray, stretch.to);
        if (medium->fog)
            vf_cross_fog(picture, ray, stretch);
        if (medium->surface_opacity > 0 &&
            (stretch.first > medium->level) != (stretch.last > medium->level))
            vf_cross_surface(picture, ray, stretch);
    }
}

/* Where the box cuts a droplet, the cut is a paler face. */
VF_INLINE void vf_cross_medium(const vf_picture *picture, vf_ray *ray, float limit)
{
    const vf_medium *medium = &picture->medium;
    const vf_passage box =
        vf_pass_box(ray->from, vec_inverse(ray->direction), medium->low, medium->high);
    const float entry = vf_maxf(vec_most(box.in), 0);
    const float length = vf_minf(vec_least(box.out), limit) - entry;
    if (!(length > 0))
        return;
    ray->from = vec_along(ray->from, ray->direction, entry);
    ray->site = vec_mul(ray->from, medium->sites_per_unit);
    ray->stride = vec_mul(ray->direction, medium->sites_per_unit);
    const float code = vf_sample_ray(medium, ray, 0);
    if (medium->surface_opacity > 0 && code > medium->level && entry > 0) {
        const vf_vec face = box.in.x == entry   ? vec(1, 0, 0)
                            : box.in.y == entry ? vec(0, 1, 0)
                                                : vec(0, 0, 1);
        vf_meet_surface(picture, ray, 0, vf_facing(face, ray->direction),
                        vec_mix(medium->surface_colour, vec_all(1), 0.42F), 0);
    }
    vf_march(picture, ray, code, length);
}

/* The linear colour of one point of a pixel. */
VF_INLINE vf_vec vf_trace(const vf_picture *picture, vf_pixel pixel, vf_vec within)
{
    const vf_lens *lens = &picture->lens;
    const vf_vec moved =
        vf_across_lens(lens, lens->orthographic ? lens->eye : lens->forward, pixel, within);
    const vf_vec from = lens->orthographic ? moved : lens->eye, none = vec_all(0);
    vf_ray ray = {from, lens->orthographic ? lens->forward : vec_unit(moved), none, none, none, 1};
    const vf_hit hit = vf_first_rod(&picture->shapes, from, ray.direction);
    if (picture->medium.sampler.voxels.codes)
        vf_cross_medium(picture, &ray, hit.t);
    if (!(ray.clear > picture->faint))
        return vec_scale(ray.colour, 1 / (1 - ray.clear));
    if (hit.rod == VF_NONE)
        return vec_along(ray.colour, picture->background, ray.clear);
    const vf_rod *rod = &picture->shapes.rods[hit.rod];
    const vf_vec normal = vec_unit(vf_off_axis(rod, vec_along(from, ray.direction, hit.t)));
    return vec_along(ray.colour, vf_shade(picture, rod->colour, normal, ray.direction, 1, 0.3F),
                     ray.clear);
}

#endif
