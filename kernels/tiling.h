/* How the periodic images of a field tile the lattice, when its seams may be sheared. */
#ifndef VF_TILING_H
#define VF_TILING_H

#include "portable.h"

/* The periods are (size[0], 0, 0), (xy, size[1], 0) and (xz, yz, size[2]), in whole sites. */
typedef struct {
    int64_t size[3];
    int64_t xy, xz, yz;
    bool periodic[3];
} vf_tiling;

VF_INLINE bool vf_is_sheared(const vf_tiling *tiling)
{
    return (tiling->xy | tiling->xz | tiling->yz) != 0;
}

/* Moves a site by whole periods. */
VF_INLINE void vf_shift_site(const vf_tiling *tiling, const int32_t shift[3], int64_t at[3])
{
    at[0] += shift[0] * tiling->size[0] + shift[1] * tiling->xy + shift[2] * tiling->xz;
    at[1] += shift[1] * tiling->size[1] + shift[2] * tiling->yz;
    at[2] += shift[2] * tiling->size[2];
}

/* Brings a coordinate into the field, and counts the periods. Returns false beyond an end. */
VF_INLINE bool vf_wrap_along(const vf_tiling *tiling, int axis, int64_t *at, int32_t *shift)
{
    const int64_t size = tiling->size[axis];
    *shift = 0;
    if (*at >= 0 && *at < size)
        return true;
    *shift = (int32_t)((*at < 0 ? *at - size + 1 : *at) / size);
    *at -= *shift * size;
    return tiling->periodic[axis];
}

/* Replaces a site by the one whose image it is at `shift`, but leaves x unwrapped. */
VF_INLINE bool vf_wrap_row(const vf_tiling *tiling, int64_t at[3], int32_t shift[3])
{
    shift[0] = 0;
    const bool has_plane = vf_wrap_along(tiling, 2, &at[2], &shift[2]);
    at[1] -= shift[2] * tiling->yz;
    const bool has_row = vf_wrap_along(tiling, 1, &at[1], &shift[1]);
    at[0] -= shift[1] * tiling->xy + shift[2] * tiling->xz;
    return has_plane && has_row;
}

/* Replaces a site by the one of the field whose image it is at `shift`. False beyond an end. */
VF_INLINE bool vf_wrap_site(const vf_tiling *tiling, int64_t at[3], int32_t shift[3])
{
    const bool has_row = vf_wrap_row(tiling, at, shift);
    return vf_wrap_along(tiling, 0, &at[0], &shift[0]) && has_row;
}

/* Sites of a row that lie in one word. */
typedef struct {
    int64_t from; /* the first of them, unwrapped */
    uint32_t column;
    int bit, count;
    int32_t shift;
} vf_segment;

/* Takes the next segment off the unwrapped sites from *x to `last`, if any is in the field. */
VF_INLINE bool vf_next_segment(const vf_tiling *tiling, int64_t *x, int64_t last,
                               vf_segment *segment)
{
    int64_t at = segment->from = tiling->periodic[0] ? *x : VF_MAX(*x, 0);
    if (at > last || !vf_wrap_along(tiling, 0, &at, &segment->shift))
        return false;
    segment->column = (uint32_t)(at / 64);
    segment->bit = (int)(at % 64);
    const int64_t left = VF_MIN(last - segment->from + 1, tiling->size[0] - at);
    segment->count = (int)VF_MIN(left, 64 - segment->bit);
    *x = segment->from + segment->count;
    return true;
}

VF_INLINE uint64_t vf_segment_bits(const vf_segment *segment)
{
    return ~0ULL >> (64 - segment->count) << segment->bit;
}

#endif
