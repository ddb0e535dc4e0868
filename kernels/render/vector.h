/* Points, directions and linear colours, as three floats. */
#ifndef VF_RENDER_VECTOR_H
#define VF_RENDER_VECTOR_H

#include "portable.h"

typedef struct {
    float x, y, z;
} vf_vec;

VF_INLINE vf_vec vec(float x, float y, float z)
{
    const vf_vec v = {x, y, z};
    return v;
}

VF_INLINE vf_vec vec_all(float value)
{
    return vec(value, value, value);
}

VF_INLINE vf_vec vec_add(vf_vec a, vf_vec b)
{
    return vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

VF_INLINE vf_vec vec_sub(vf_vec a, vf_vec b)
{
    return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

VF_INLINE vf_vec vec_mul(vf_vec a, vf_vec b)
{
    return vec(a.x * b.x, a.y * b.y, a.z * b.z);
}

VF_INLINE vf_vec vec_scale(vf_vec a, float factor)
{
    return vec(a.x * factor, a.y * factor, a.z * factor);
}

VF_INLINE vf_vec vec_along(vf_vec from, vf_vec direction, float t)
{
    return vec_add(from, vec_scale(direction, t));
}

VF_INLINE vf_vec vec_mix(vf_vec a, vf_vec b, float part_of_b)
{
    return vec_along(a, vec_sub(b, a), part_of_b);
}

VF_INLINE float vec_dot(vf_vec a, vf_vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

VF_INLINE float vec_length(vf_vec a)
{
    return sqrtf(vec_dot(a, a));
}

/* Zero stays zero. */
VF_INLINE vf_vec vec_unit(vf_vec a)
{
    return vec_scale(a, 1 / sqrtf(vec_dot(a, a) + 1e-30F));
}

VF_INLINE float vf_minf(float a, float b)
{
    return VF_MIN(a, b);
}

VF_INLINE float vf_maxf(float a, float b)
{
    return VF_MAX(a, b);
}

/* NaN gives `low`. */
VF_INLINE float vf_clampf(float value, float low, float high)
{
    return vf_minf(vf_maxf(value, low), high);
}

VF_INLINE int vf_clamp(int value, int low, int high)
{
    return VF_MIN(VF_MAX(value, low), high);
}

VF_INLINE float vec_least(vf_vec a)
{
    return vf_minf(vf_minf(a.x, a.y), a.z);
}

VF_INLINE float vec_most(vf_vec a)
{
    return vf_maxf(vf_maxf(a.x, a.y), a.z);
}

/* Every other corner of a cube of side 1 round the origin. */
VF_INLINE vf_vec vf_tetrahedron(int corner)
{
    return vec(corner & 1 ? 0.5F : -0.5F, corner & 2 ? 0.5F : -0.5F,
               corner == 1 || corner == 2 ? -0.5F : 0.5F);
}

/* Finite, so that a ray parallel to a face needs no case of its own. */
VF_INLINE float vf_inverse(float value)
{
    return fabsf(value) > 1e-12F ? 1 / value : 1e12F;
}

VF_INLINE vf_vec vec_inverse(vf_vec a)
{
    return vec(vf_inverse(a.x), vf_inverse(a.y), vf_inverse(a.z));
}

/* Where a ray comes between each pair of a box's faces, and where it leaves them. */
typedef struct {
    vf_vec in, out;
} vf_passage;

VF_INLINE vf_passage vf_pass_box(vf_vec from, vf_vec inverse, vf_vec low, vf_vec high)
{
    const vf_vec a = vec_mul(vec_sub(low, from), inverse),
                 b = vec_mul(vec_sub(high, from), inverse);
    const vf_passage passage = {vec(vf_minf(a.x, b.x), vf_minf(a.y, b.y), vf_minf(a.z, b.z)),
                                vec(vf_maxf(a.x, b.x), vf_maxf(a.y, b.y), vf_maxf(a.z, b.z))};
    return passage;
}

#endif
