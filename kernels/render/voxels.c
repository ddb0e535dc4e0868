/* Turns the values of a field into codes, and blurs them. */
#include "voxels.h"

#include "field_types.h"
#include "launch.h"
#include "vector.h"

typedef struct {
    int x, y, z;
    int64_t row; /* counted from the first that the launch covers */
} span;

/* A GPU moves these whole, where it would move single codes one by one. */
typedef struct VF_ALIGNED(16) {
    uint16_t of[VF_SPAN];
} span_codes;

VF_INLINE span span_at(const vf_voxels *voxels, int64_t first_row, int64_t index)
{
    const int64_t across = (voxels->size[0] + VF_SPAN - 1) / VF_SPAN, row = index / across;
    const int64_t z = (first_row + row) / voxels->size[1];
    const span found = {(int)(index - row * across) * VF_SPAN,
                        (int)(first_row + row - z * voxels->size[1]), (int)z, row};
    return found;
}

VF_INLINE double from_half(uint32_t half)
{
    const uint32_t top = (half & VF_HALF_INFINITY) == VF_HALF_INFINITY ? 0x7f800000U : 0;
    const uint32_t bits = (half & 0x8000U) << 16 | (half & 0x7fffU) << 13 | top;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

VF_INLINE uint16_t code_of(const vf_store_args *a, double value)
{
    const float code = (float)((value - a->zero) * a->gain) + (VF_CODE_LOW + 0.5F);
    const int solid_bit = a->mark_solid ? VF_SOLID_BIT : 0;
    const int whole = (int)vf_clampf(code, 0, VF_CODE_MOST) & ~solid_bit;
    return (uint16_t)(VF_UNEQUAL_TO_ITSELF(code) ? VF_CODE_LOW | solid_bit : whole);
}

enum { STORE_LANES = VF_ON_GPU(4) };

#define STORE_TYPE(tag, stored, compared, convert, is_nan)                                         \
    case tag:                                                                                      \
        VF_VECTOR_LOOP(simdlen(8))                                                                 \
        for (int i = vf_lane(STORE_LANES); i < count; i += STORE_LANES) {                          \
            const stored value = ((const stored *)a->from.data)[first + i];                        \
            codes[i] =                                                                             \
                code_of(a, (tag) == VF_FLOAT16 ? from_half((uint32_t)value) : (double)value);      \
        }                                                                                          \
        break;

VF_INLINE void store_voxels(const vf_store_args *a, int64_t index)
{
    const span at = span_at(&a->to, a->from.first_row, index);
    const int count = VF_MIN(VF_SPAN, a->to.size[0] - at.x);
    const int64_t first = at.row * a->from.row_stride + at.x;
    uint16_t *codes = vf_voxel_row(&a->to, at.y, at.z) + at.x;
    switch (a->from.type) {
        VF_FIELD_TYPES(STORE_TYPE) /* NOLINT(bugprone-branch-clone): their types differ */
    }
    if (!a->fluid)
        return;
    for (int i = vf_lane(STORE_LANES); i < count; i += STORE_LANES)
        if (!a->fluid[at.row * a->to.size[0] + at.x + i])
            codes[i] = code_of(a, NAN);
}
VF_KERNEL_IN_LANES(store_voxels, vf_store_args, VF_LIGHT, STORE_LANES)

VF_INLINE span_codes read_span(const uint16_t *codes, bool is_aligned)
{
    if (is_aligned)
        return *(const span_codes *)codes;
    span_codes read;
    VF_LANES
    for (int i = 0; i < VF_SPAN; i++)
        read.of[i] = codes[i];
    return read;
}

VF_INLINE void blur_span(const vf_blur_args *a, const uint16_t *own, int64_t stride, int along,
                         int last, bool is_aligned, uint16_t *to)
{
    span_codes codes = read_span(own, true);
    float sums[VF_SPAN];
    VF_LANES
    for (int i = 0; i < VF_SPAN; i++)
        sums[i] = 0.5F + a->weights[0] * (float)codes.of[i];
    for (int away = 1; away <= a->reach; away++) {
        const span_codes before = read_span(own - VF_MIN(away, along) * stride, is_aligned);
        const span_codes after = read_span(own + VF_MIN(away, last - along) * stride, is_aligned);
        const float weight = a->weights[away];
        VF_LANES
        for (int i = 0; i < VF_SPAN; i++)
            sums[i] += weight * (float)(before.of[i] + after.of[i]);
    }
    VF_LANES
    for (int i = 0; i < VF_SPAN; i++)
        codes.of[i] = (uint16_t)(int)sums[i];
    *(span_codes *)to = codes;
}

/* The ends of the box repeat their last sites. */
VF_INLINE void blur_voxels(const vf_blur_args *a, int64_t index)
{
    const vf_voxels *from = &a->from;
    const span at = span_at(from, 0, index);
    const int along = a->axis == 0   ? at.x
                      : a->axis == 1 ? at.y
                                     : at.z,
              last = from->size[a->axis] - 1;
    const uint16_t *own = vf_voxel_row(from, at.y, at.z) + at.x;
    uint16_t *to = vf_voxel_row(&a->to, at.y, at.z) + at.x;
    if (a->axis == 0 && (at.x < a->reach || at.x + VF_SPAN - 1 + a->reach > last)) {
        for (int i = 0; i < VF_SPAN; i++) {
            float sum = 0.5F;
            for (int away = -a->reach; away <= a->reach; away++)
                sum += a->weights[away < 0 ? -away : away] *
                       (float)own[vf_clamp(along + i + away, 0, last) - along];
            to[i] = (uint16_t)(int)sum;
        }
        return;
    }
    if (a->axis == 0)
        blur_span(a, own, 1, along, last, false, to);
    else
        blur_span(a, own, a->axis == 1 ? from->row : from->layer, along, last, true, to);
}
VF_KERNEL(blur_voxels, vf_blur_args, VF_LIGHT)
