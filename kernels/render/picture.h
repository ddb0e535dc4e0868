/* What the kernels that draw a picture are given, and how they find and write their pixels. */
#ifndef VF_RENDER_PICTURE_H
#define VF_RENDER_PICTURE_H

#include "medium.h"
#include "shapes.h"

enum {
    VF_TILE_WIDTH = 8, /* a tile is a warp, whose rays stay close together */
    VF_TILE_HEIGHT = 4,
    VF_TONES = 2048
};

typedef struct {
    vf_vec eye, forward; /* through the top left corner of the picture */
    vf_vec right, down;  /* what a pixel adds: to `eye` if orthographic, and else to `forward` */
    bool orthographic;
    vf_vec key, fill, sky; /* toward the lights */
} vf_lens;

typedef struct {
    vf_medium medium; /* its voxels have no codes if there is no field */
    vf_shape_grid shapes;
    vf_lens lens;
    vf_vec background;
    float step;
    float faint; /* a ray ends when less than this part of what lies behind would show */
    bool unlit;
    int antialias;
    int width, height;
    const uint8_t *tones; /* sRGB, for even steps of the square root of a linear value */
    uint8_t *pixels;
    uint32_t *edges, *edge_count; /* pixels that need more rays, in no order */
    vf_vec *rays;                 /* the colours of those rays, pixel by pixel */
} vf_picture;

typedef struct {
    int x, y;
} vf_pixel;

/* The tiles at the right and the bottom may reach beyond the picture. */
VF_INLINE bool vf_find_pixel(const vf_picture *picture, int64_t index, vf_pixel *pixel)
{
    const uint32_t across = ((uint32_t)picture->width + VF_TILE_WIDTH - 1) / VF_TILE_WIDTH;
    const uint32_t tile = (uint32_t)index / (VF_TILE_WIDTH * VF_TILE_HEIGHT);
    const uint32_t within = (uint32_t)index % (VF_TILE_WIDTH * VF_TILE_HEIGHT);
    pixel->x = (int)(tile % across * VF_TILE_WIDTH + within % VF_TILE_WIDTH);
    pixel->y = (int)(tile / across * VF_TILE_HEIGHT + within / VF_TILE_WIDTH);
    return pixel->x < picture->width && pixel->y < picture->height;
}

VF_INLINE uint8_t *vf_pixel_bytes(const vf_picture *picture, vf_pixel pixel)
{
    return picture->pixels + 3 * ((int64_t)pixel.y * picture->width + pixel.x);
}

VF_INLINE uint8_t vf_tone(const vf_picture *picture, float linear)
{
    return picture->tones[(int)(sqrtf(vf_clampf(linear, 0, 1)) * (VF_TONES - 1) + 0.5F)];
}

VF_INLINE void vf_paint(const vf_picture *picture, vf_pixel pixel, vf_vec colour)
{
    uint8_t *bytes = vf_pixel_bytes(picture, pixel);
    bytes[0] = vf_tone(picture, colour.x);
    bytes[1] = vf_tone(picture, colour.y);
    bytes[2] = vf_tone(picture, colour.z);
}

/* How far point (i, j) of a grid of n by n is from the corner of its pixel. The grid is turned, so
 * that no two points share a row or a column. */
VF_INLINE vf_vec vf_within_pixel(int i, int j, int n)
{
    return vec_scale(vec((float)(i * n + j) + 0.5F, (float)(j * n + n - 1 - i) + 0.5F, 0),
                     1 / (float)(n * n));
}

VF_INLINE vf_vec vf_across_lens(const vf_lens *lens, vf_vec corner, vf_pixel pixel, vf_vec within)
{
    return vec_along(vec_along(corner, lens->right, (float)pixel.x + within.x), lens->down,
                     (float)pixel.y + within.y);
}

VF_DECLARE_KERNEL(cast_rays, vf_picture)
VF_DECLARE_KERNEL(find_edges, vf_picture)
VF_DECLARE_KERNEL(cast_edge_rays, vf_picture)
VF_DECLARE_KERNEL(blend_edges, vf_picture)
VF_DECLARE_KERNEL(paint_flat, vf_picture)

#endif
