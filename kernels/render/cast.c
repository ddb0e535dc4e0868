/* Casts a ray for each pixel, and then more for the pixels on edges. */
#define VF_REGISTERS 80

#include "launch.h"
#include "trace.h"

enum { EDGE_CONTRAST = 12 }; /* of 255, between neighbours */

VF_INLINE void cast_rays(const vf_picture *picture, int64_t index)
{
    vf_pixel pixel;
    if (vf_find_pixel(picture, index, &pixel))
        vf_paint(picture, pixel, vf_trace(picture, pixel, vec(0.5F, 0.5F, 0)));
}
VF_KERNEL(cast_rays, vf_picture, VF_HEAVY)

VF_INLINE bool differs(const uint8_t *a, const uint8_t *b)
{
    bool found = false;
    VF_UNROLL
    for (int c = 0; c < 3; c++)
        found |= (unsigned)(a[c] - b[c] + EDGE_CONTRAST) > 2 * EDGE_CONTRAST;
    return found;
}

VF_INLINE void find_edges(const vf_picture *picture, int64_t index)
{
    vf_pixel pixel;
    if (!vf_find_pixel(picture, index, &pixel))
        return;
    const uint8_t *own = vf_pixel_bytes(picture, pixel);
    const int row = 3 * picture->width;
    if ((pixel.x > 0 && differs(own, own - 3)) ||
        (pixel.x + 1 < picture->width && differs(own, own + 3)) ||
        (pixel.y > 0 && differs(own, own - row)) ||
        (pixel.y + 1 < picture->height && differs(own, own + row)))
        picture->edges[vf_atomic_add(picture->edge_count, 1)] = (uint32_t)index;
}
VF_KERNEL(find_edges, vf_picture, VF_LIGHT)

/* The rays of a pixel follow each other, so those of a warp stay close together. */
VF_INLINE void cast_edge_rays(const vf_picture *picture, int64_t index)
{
    const int n = picture->antialias, edge = (int)index / (n * n), i = (int)index % (n * n);
    vf_pixel pixel;
    vf_find_pixel(picture, picture->edges[edge], &pixel);
    picture->rays[index] = vf_trace(picture, pixel, vf_within_pixel(i % n, i / n, n));
}
VF_KERNEL(cast_edge_rays, vf_picture, VF_HEAVY)

VF_INLINE void blend_edges(const vf_picture *picture, int64_t edge)
{
    const int rays = picture->antialias * picture->antialias;
    vf_pixel pixel;
    vf_find_pixel(picture, picture->edges[edge], &pixel);
    vf_vec sum = vec_all(0);
    for (int i = 0; i < rays; i++)
        sum = vec_add(sum, picture->rays[edge * rays + i]);
    vf_paint(picture, pixel, vec_scale(sum, 1 / (float)rays));
}
VF_KERNEL(blend_edges, vf_picture, VF_LIGHT)
