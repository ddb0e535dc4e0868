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

/* A CPU takes samples in batches, as vectors. A GPU's warp does that by itself. */
#ifdef __CUDACC__
enum { VF_BATCH = 1, VF_STAR = 6, VF_MOST_PLACES = VF_STAR };
#else
enum { VF_BATCH = 16, VF_STAR = 8, VF_MOST_PLACES = VF_BATCH }; /* a star fills a vector */
#endif

/* Counted in sites. Functions of these take a `count` that is a constant. */
typedef struct {
    float x[VF_MOST_PLACES], y[VF_MOST_PLACES], z[VF_MOST_PLACES];
} vf_places;

VF_INLINE void vf_set_place(vf_places *places, int i, vf_vec at)
{
    places->x[i] = at.x;
    places->y[i] = at.y;
    places->z[i] = at.z;
}

VF_INLINE vf_vec vf_place(const vf_places *places, int i)
{
    return vec(places->x[i], places->y[i], places->z[i]);
}

/* Returns the site before `at`. */
VF_INLINE int vf_split(float at, int32_t size, float *part)
{
    const float within = vf_clampf(at - 0.5F, 0, (float)(size - 1));
    const int site = (int)within;
    *part = within - (float)site;
    return site;
}

VF_INLINE float vf_blend_pair(uint32_t pair, float part)
{
    const int low = (int)(pair & 0xffff), high = (int)(pair >> 16);
    return (float)low + part * (float)(high - low);
}

/* Only the loop that fetches is scalar. */
VF_INLINE void vf_blend_all(const vf_voxels *voxels, const vf_places *at, int count, float *codes)
{
    int x[VF_MOST_PLACES], y[VF_MOST_PLACES], z[VF_MOST_PLACES];
    uint32_t pairs[4][VF_MOST_PLACES];
    vf_places part;
    VF_LANES
    for (int i = 0; i < count; i++) {
        x[i] = vf_split(at->x[i], voxels->size[0], &part.x[i]);
        y[i] = vf_split(at->y[i], voxels->size[1], &part.y[i]);
        z[i] = vf_split(at->z[i], voxels->size[2], &part.z[i]);
    }
    for (int i = 0; i < count; i++) {
        const uint16_t *corner = vf_voxel_row(voxels, y[i], z[i]) + x[i];
        VF_UNROLL
        for (int r = 0; r < 4; r++) {
            const uint16_t *pair = corner + (r & 1) * voxels->row + (r >> 1) * voxels->layer;
            pairs[r][i] = pair[0] | (uint32_t)pair[1] << 16;
        }
    }
    VF_LANES
    for (int i = 0; i < count; i++) {
        const float a = vf_blend_pair(pairs[0][i], part.x[i]),
                    b = vf_blend_pair(pairs[1][i], part.x[i]),
                    c = vf_blend_pair(pairs[2][i], part.x[i]),
                    d = vf_blend_pair(pairs[3][i], part.x[i]);
        const float below = a + part.y[i] * (b - a), above = c + part.y[i] * (d - c);
        codes[i] = below + part.z[i] * (above - below);
    }
}

VF_INLINE float vf_blend(const vf_voxels *voxels, vf_vec at)
{
    vf_places place;
    float code;
    vf_set_place(&place, 0, at);
    vf_blend_all(voxels, &place, 1, &code);
    return code;
}

/* A texture unit keeps 8 bits of each weight. */
VF_INLINE void vf_trilinear(const vf_sampler *sampler, const vf_places *at, int count,
                            bool textured, float *codes)
{
#ifdef __CUDACC__
    VF_LANES
    for (int i = 0; i < count && textured; i++)
        codes[i] = (float)VF_CODE_MOST *
                   tex3D<float>(sampler->texture.object, at->x[i], at->y[i], at->z[i]);
    if (!textured)
        vf_blend_all(&sampler->voxels, at, count, codes);
#else
    (void)textured;
    vf_blend_all(&sampler->voxels, at, count, codes);
#endif
}

/* The four weights of a cubic B-spline are positive, so two linear lookups can stand for them.
 * Returns the weight of the higher one. */
VF_INLINE float vf_spline_taps(float at, float *low, float *high)
{
    const float centre = (float)(int)(at + 3.5F) - 3.5F; /* the last one not above `at` */
    const float f = at - centre, g = 1 - f;
    const float w0 = g * g * g, w3 = f * f * f, w1 = 4 + 3 * w3 - 6 * f * f;
    const float upper = 6 - w0 - w1;
    *low = centre - w0 / (w0 + w1);
    *high = centre + 1 + w3 / upper;
    return upper * (1.0F / 6);
}

/* A flat field needs four lookups. The mean is taken from the first, so a level field stays so. */
VF_INLINE void vf_tricubic(const vf_sampler *sampler, const vf_places *at, int count, bool textured,
                           float *codes)
{
    vf_places low, high, part, tap;
    float first[VF_MOST_PLACES], sums[VF_MOST_PLACES];
    VF_LANES
    for (int i = 0; i < count; i++) {
        part.x[i] = vf_spline_taps(at->x[i], &low.x[i], &high.x[i]);
        part.y[i] = vf_spline_taps(at->y[i], &low.y[i], &high.y[i]);
        part.z[i] = textured * vf_spline_taps(at->z[i], &low.z[i], &high.z[i]);
        first[i] = sums[i] = 0;
    }
    VF_ROLLED
    for (int corner = 0; corner < (textured ? 8 : 4); corner++) {
        const vf_vec side =
            vec((float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2));
        const vf_vec other = vec_sub(vec_all(1), side), sign = vec_sub(side, other);
        VF_LANES
        for (int i = 0; i < count; i++)
            vf_set_place(
                &tap, i,
                vec_add(vec_mul(other, vf_place(&low, i)), vec_mul(side, vf_place(&high, i))));
        vf_trilinear(sampler, &tap, count, textured, codes);
        const float is_first = corner == 0;
        VF_LANES
        for (int i = 0; i < count; i++) {
            const vf_vec weight = vec_add(other, vec_mul(sign, vf_place(&part, i)));
            first[i] += is_first * codes[i];
            sums[i] += weight.x * weight.y * weight.z * (codes[i] - first[i]);
        }
    }
    VF_LANES
    for (int i = 0; i < count; i++)
        codes[i] = first[i] + sums[i];
}

/* Inlined at every place, the filter would double the registers of a GPU's thread. */
VF_OUTLINE float vf_tricubic_at(const vf_sampler *sampler, float x, float y, float z)
{
    vf_places place;
    float code;
    vf_set_place(&place, 0, vec(x, y, z));
    vf_tricubic(sampler, &place, 1, true, &code);
    return code;
}

/* A 3D field is `textured`, and a flat one is not. */
VF_INLINE void vf_sample(const vf_sampler *sampler, const vf_places *at, int count, bool textured,
                         float *codes)
{
    if (!sampler->cubic) {
        vf_trilinear(sampler, at, count, textured, codes);
    } else if (VF_BATCH > 1 || !textured) {
        vf_tricubic(sampler, at, count, textured, codes);
    } else {
        VF_UNROLL
        for (int i = 0; i < count; i++)
            codes[i] = vf_tricubic_at(sampler, at->x[i], at->y[i], at->z[i]);
    }
}

#endif
