/* Samples voxels between their centres. Only the trilinear lookup differs between the devices. */
#ifndef VF_RENDER_TEXTURE_H
#define VF_RENDER_TEXTURE_H

#include "vector.h"
#include "voxels.h"

/* A GPU's copy of the voxels of a 3D field. */
typedef struct {
    void *array;
    unsigned long long object;
} vf_texture;

VF_BEGIN_C
void vf_gpu_texture_create(vf_device *device, const vf_voxels *voxels, vf_texture *texture);
void vf_gpu_texture_load(vf_device *device, const vf_voxels *voxels, const vf_texture *texture);
void vf_gpu_texture_destroy(vf_device *device, vf_texture *texture);
VF_END_C

typedef struct {
    vf_voxels voxels;
    vf_texture texture;
    bool cubic;
} vf_sampler;

/* `steps` is 0, or the number of steps that weights are rounded to. */
VF_INLINE float vf_blend_in_steps(const vf_voxels *voxels, vf_vec at, float steps)
{
    const float x = vf_clampf(at.x - 0.5F, 0, (float)(voxels->size[0] - 1)),
                y = vf_clampf(at.y - 0.5F, 0, (float)(voxels->size[1] - 1)),
                z = vf_clampf(at.z - 0.5F, 0, (float)(voxels->size[2] - 1));
    const int i = (int)x, j = (int)y, k = (int)z;
    vf_vec part = vec(x - (float)i, y - (float)j, z - (float)k);
    if (steps > 0)
        part = vec_scale(vec(rintf(part.x * steps), rintf(part.y * steps), rintf(part.z * steps)),
                         1 / steps);
    const uint16_t *corner = vf_voxel_row(voxels, j, k) + i;
    float rows[4];
    VF_UNROLL
    for (int r = 0; r < 4; r++) {
        const uint16_t *pair = corner + (r & 1) * voxels->row + (r >> 1) * voxels->layer;
        rows[r] = (float)pair[0] + part.x * (float)(pair[1] - pair[0]);
    }
    const float below = rows[0] + part.y * (rows[1] - rows[0]);
    const float above = rows[2] + part.y * (rows[3] - rows[2]);
    return below + part.z * (above - below);
}

VF_INLINE float vf_blend(const vf_voxels *voxels, vf_vec at)
{
    return vf_blend_in_steps(voxels, at, 0);
}

/* A texture unit keeps 8 bits of each weight. VF_TEXTURE_FRACTIONS makes C code do the same. */
VF_INLINE float vf_trilinear(const vf_sampler *sampler, vf_vec at, bool textured)
{
    if (!textured)
        return vf_blend(&sampler->voxels, at);
#if defined(__CUDACC__)
    return (float)VF_CODE_MOST * tex3D<float>(sampler->texture.object, at.x, at.y, at.z);
#elif defined(VF_TEXTURE_FRACTIONS)
    return vf_blend_in_steps(&sampler->voxels, at, 256);
#else
    return vf_blend(&sampler->voxels, at);
#endif
}

/* The four weights of a cubic B-spline are positive, so two linear lookups can stand for them. */
typedef struct {
    float low, high, part_of_high;
} vf_taps;

VF_INLINE vf_taps vf_spline_taps(float at)
{
    const float centre = (float)(int)(at + 3.5F) - 3.5F; /* the last one not above `at` */
    const float f = at - centre, g = 1 - f;
    const float w0 = g * g * g, w3 = f * f * f, w1 = 4 + 3 * w3 - 6 * f * f;
    const float upper = 6 - w0 - w1;
    const vf_taps taps = {centre - w0 / (w0 + w1), centre + 1 + w3 / upper, upper * (1.0F / 6)};
    return taps;
}

VF_INLINE float vf_tricubic(const vf_sampler *sampler, vf_vec at, bool textured)
{
    const vf_taps x = vf_spline_taps(at.x), y = vf_spline_taps(at.y), z = vf_spline_taps(at.z);
    float values[8];
    VF_UNROLL
    for (int i = 0; i < 8; i++)
        values[i] = vf_trilinear(
            sampler, vec(i & 4 ? x.high : x.low, i & 2 ? y.high : y.low, i & 1 ? z.high : z.low),
            textured);
    VF_UNROLL
    for (int i = 0; i < 4; i++)
        values[i] += x.part_of_high * (values[i + 4] - values[i]);
    VF_UNROLL
    for (int i = 0; i < 2; i++)
        values[i] += y.part_of_high * (values[i + 2] - values[i]);
    return values[0] + z.part_of_high * (values[1] - values[0]);
}

VF_OUTLINE float vf_textured_tricubic(const vf_sampler *sampler, float x, float y, float z)
{
    return vf_tricubic(sampler, vec(x, y, z), true);
}

/* The code of a 3D field at a place that is counted in sites. */
VF_INLINE float vf_sample(const vf_sampler *sampler, vf_vec at)
{
    return sampler->cubic ? vf_textured_tricubic(sampler, at.x, at.y, at.z)
                          : vf_trilinear(sampler, at, true);
}

#endif
