/* A ray on its way through a medium. */
#ifndef VF_RENDER_RAY_H
#define VF_RENDER_RAY_H

#include "light.h"

typedef struct {
    vf_vec from, direction; /* in the scene; `from` is where it enters the medium */
    vf_vec site, stride;    /* the same two, in sites */
    vf_vec colour;          /* gathered so far */
    float clear;            /* the part of what lies ahead that will show */
} vf_ray;

VF_INLINE float vf_sample_ray(const vf_medium *medium, const vf_ray *ray, float t)
{
    vf_places place;
    float code;
    vf_set_place(&place, 0, vec_along(ray->site, ray->stride, t));
    vf_sample(&medium->sampler, &place, 1, true, &code);
    return code;
}

/* Consecutive stretches of a ray: the distances and the codes at their ends. */
typedef struct {
    float t[VF_BATCH + 1], codes[VF_BATCH + 1];
} vf_stretches;

#endif
