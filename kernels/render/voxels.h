/* A field as the renderer keeps it, in 16-bit codes, and the kernels that fill it. */
#ifndef VF_RENDER_VOXELS_H
#define VF_RENDER_VOXELS_H

#include "device.h"
#include "voroflip_render.h"

enum {
    /* The range of values takes the middle quarter of the codes, with the droplets' end on top.
     * Values beyond it still pull on their neighbours when they are interpolated. */
    VF_CODE_LOW = 24576,
    VF_CODE_SPAN = 16384,
    VF_CODE_MOST = 65535,
    VF_SOLID_BIT = 1, /* of a code, in 2D */
    VF_SPAN = 16,     /* the sites along x that one thread writes */
    VF_MOST_REACH = 3 * VF_RENDER_MAX_SMOOTH
};

/* Goes before a loop of a constant length: it is vectors on a CPU, and registers on a GPU. */
#ifdef __CUDACC__
#define VF_LANES VF_UNROLL
#else
#define VF_LANES VF_VECTOR_LOOP()
#endif

/* Site i has its centre at i + 0.5, as in a texture. One more site can be read along each axis,
 * and a whole span from any site. */
typedef struct {
    uint16_t *codes;
    int32_t size[3];
    int64_t row, layer; /* codes from one to the next; `layer` is 0 if there is just one */
} vf_voxels;

VF_INLINE uint16_t *vf_voxel_row(const vf_voxels *voxels, int y, int z)
{
    return voxels->codes + z * voxels->layer + y * voxels->row;
}

/* An index of these two kernels is VF_SPAN sites of a row. */

typedef struct {
    vf_voxels to;
    vf_field from;
    const uint8_t *fluid;
    double zero, gain; /* code = VF_CODE_LOW + (value - zero) * gain */
    bool mark_solid;
} vf_store_args;

typedef struct {
    vf_voxels from, to;
    int axis, reach;
    float weights[VF_MOST_REACH + 1]; /* by distance */
} vf_blur_args;

VF_DECLARE_KERNEL(store_voxels, vf_store_args)
VF_DECLARE_KERNEL(blur_voxels, vf_blur_args)

#endif
