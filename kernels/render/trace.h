/* Follows one ray through a medium, front to back, as far as the first rod that it meets. */
#ifndef VF_RENDER_TRACE_H
#define VF_RENDER_TRACE_H

#include "fog.h"
#include "surface.h"

/* How far the ray is sure to meet nothing, or -1 if its brick at `t` shows anything. */
VF_INLINE float vf_clear_until(const vf_medium *medium, const vf_ray *ray, vf_vec inverse, float t)
{
    const vf_vec at = vec_scale(vec_along(ray->site, ray->stride, t), 1.0F / (float)VF_BRICK);
    const int x = VF_MIN((int)at.x, medium->bricks[0] - 1),
              y = VF_MIN((int)at.y, medium->bricks[1] - 1),
              z = VF_MIN((int)at.z, medium->bricks[2] - 1);
    const int leap = medium->leaps[vf_brick_index(medium, x, y, z)];
    if (leap == 0)
        return -1;
    const vf_vec face = vec((float)(inverse.x > 0 ? x + leap : x + 1 - leap),
                            (float)(inverse.y > 0 ? y + leap : y + 1 - leap),
                            (float)(inverse.z > 0 ? z + leap : z + 1 - leap));
    return vec_least(vec_mul(vec_sub(vec_scale(face, VF_BRICK), ray->site), inverse));
}

/* The next sample that is needed after number `taken`. All between lie in empty bricks, whose
 * sites overlap, so the one long stretch to it is empty too. Returns -1 if none is needed. */
VF_INLINE int vf_next_sample(const vf_picture *picture, const vf_ray *ray, vf_vec inverse,
                             int taken, float length)
{
    int next = taken + 1;
    for (int probe = taken; picture->medium.leaps && (float)probe * picture->step < length;
         probe++) {
        const float until =
            vf_clear_until(&picture->medium, ray, inverse, (float)probe * picture->step);
        if (until < 0)
            break;
        if (until >= length)
            return -1;
        probe = VF_MAX(probe, (int)(until / picture->step));
        next = VF_MAX(next, probe);
    }
    return next;
}

/* Samples lie at whole steps from the entry, also after a leap, so leaps change no pixel. */
VF_INLINE void vf_march(const vf_picture *picture, vf_ray *ray, float code, float length)
{
    const vf_medium *medium = &picture->medium;
    const vf_vec inverse = vec_inverse(ray->stride);
    vf_stretches ahead;
    vf_fog fog;
    vf_wisps wisps;
    wisps.count = 0;
    float t = 0;
    for (int taken = 0; t < length && ray->clear > picture->faint; taken += VF_BATCH - 1) {
        taken = vf_next_sample(picture, ray, inverse, taken, length);
        if (taken < 0)
            break;
        vf_places places;
        ahead.t[0] = t;
        ahead.codes[0] = code;
        VF_LANES
        for (int i = 0; i < VF_BATCH; i++) {
            ahead.t[i + 1] = vf_minf((float)(taken + i) * picture->step, length);
            vf_set_place(&places, i, vec_along(ray->site, ray->stride, ahead.t[i + 1]));
        }
        vf_sample(&medium->sampler, &places, VF_BATCH, true, ahead.codes + 1);
        const uint32_t foggy = medium->fog ? vf_weigh_fog(medium, &ahead, &fog) : 0;
        const uint32_t crossed =
            medium->surface_opacity > 0 ? vf_find_crossings(medium, &ahead) : 0;
        for (uint32_t left = foggy | crossed; left && ray->clear > picture->faint;
             left &= left - 1) {
            const int i = VF_BATCH > 1 ? vf_lowest_bit(left) : 0;
            if (foggy >> i & 1)
                vf_cross_fog(medium, ray, &ahead, &fog, i, &wisps);
            if (wisps.count == VF_BATCH)
                vf_gather_wisps(picture, ray, &wisps, VF_BATCH);
            if (crossed >> i & 1)
                vf_cross_surface(picture, ray, ahead.t[i], ahead.t[i + 1], ahead.codes[i],
                                 ahead.codes[i + 1]);
        }
        t = ahead.t[VF_BATCH];
        code = ahead.codes[VF_BATCH];
    }
    if (VF_BATCH > 1 && wisps.count > VF_BATCH / 4)
        vf_gather_wisps(picture, ray, &wisps, VF_BATCH);
    else if (VF_BATCH > 1 && wisps.count > 0)
        vf_gather_wisps(picture, ray, &wisps, VF_BATCH / 4);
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
    const vf_vec lit = vf_shade(lens, rod->colour, normal, ray.direction, 1, 0.3F);
    return vec_along(ray.colour, picture->unlit ? rod->colour : lit, ray.clear);
}

#endif
