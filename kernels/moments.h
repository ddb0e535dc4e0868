/* Exact integer sums of a cluster's coordinates and of their products. */
#ifndef VF_MOMENTS_H
#define VF_MOMENTS_H

#include "tiling.h"

/* The terms of 2D come first. */
enum { VF_N, VF_X, VF_Y, VF_XX, VF_XY, VF_YY, VF_Z, VF_XZ, VF_YZ, VF_ZZ, VF_TERMS };

typedef struct {
    vf_int128 term[VF_TERMS];
} vf_moments;

VF_INLINE int vf_term_count(int dim)
{
    return dim == 2 ? VF_Z : VF_TERMS;
}

VF_INLINE int vf_first_moment(int axis)
{
    return axis == 2 ? VF_Z : VF_X + axis;
}

/* For j <= k. */
VF_INLINE int vf_second_moment(int j, int k)
{
    return k == 2 ? VF_XZ + j : VF_XX + j + k;
}

VF_INLINE void vf_add_moments(vf_moments *total, const vf_moments *more)
{
    VF_UNROLL
    for (int t = 0; t < VF_TERMS; t++)
        total->term[t] += more->term[t];
}

/* Adds `by` to every coordinate that was summed. */
VF_INLINE void vf_move_moments(vf_moments *m, int dim, const int64_t by[3])
{
    vf_int128 before[3];
    VF_UNROLL
    for (int k = 0; k < 3; k++) {
        if (k == dim)
            break;
        before[k] = m->term[vf_first_moment(k)];
        m->term[vf_first_moment(k)] += (vf_int128)(int64_t)m->term[VF_N] * by[k];
        VF_UNROLL
        for (int j = 0; j <= k; j++)
            m->term[vf_second_moment(j, k)] +=
                before[j] * by[k] + m->term[vf_first_moment(k)] * by[j];
    }
}

/* The same, by whole periods. */
VF_INLINE void vf_shift_moments(vf_moments *m, int dim, const int32_t shift[3],
                                const vf_tiling *tiling)
{
    int64_t by[3] = {0, 0, 0};
    vf_shift_site(tiling, shift, by);
    vf_move_moments(m, dim, by);
}

/* The moments of many clusters. `high` is NULL where every sum is known to fit 63 bits. */
typedef struct {
    uint64_t *low, *high;
    int terms;
} vf_sums;

VF_INLINE vf_moments vf_load_sums(const vf_sums *sums, uint32_t which)
{
    const size_t at = (size_t)which * (size_t)sums->terms;
    vf_moments m = {{0}};
    VF_UNROLL
    for (int t = 0; t < VF_TERMS; t++)
        if (t < sums->terms)
            m.term[t] = (vf_int128)((vf_uint128)(sums->high ? sums->high[at + t] : 0) << 64 |
                                    sums->low[at + t]);
    return m;
}

VF_INLINE void vf_store_sums(const vf_sums *sums, uint32_t which, const vf_moments *m)
{
    const size_t at = (size_t)which * (size_t)sums->terms;
    VF_UNROLL
    for (int t = 0; t < VF_TERMS; t++)
        if (t < sums->terms) {
            sums->low[at + t] = (uint64_t)m->term[t];
            if (sums->high)
                sums->high[at + t] = (uint64_t)((vf_uint128)m->term[t] >> 64);
        }
}

/* All the strands of a percolating cluster add to one place, so a warp pools what it can. */
VF_INLINE void vf_add_sums(const vf_sums *sums, uint32_t which, const vf_moments *m)
{
    const size_t at = (size_t)which * (size_t)sums->terms;
    if (!sums->high) {
        const uint32_t peers = vf_peers(which);
        VF_UNROLL
        for (int t = 0; t < VF_TERMS; t++) {
            if (t >= sums->terms)
                break;
            const uint64_t own = (uint64_t)m->term[t], low = peers ? vf_pool(peers, own) : own;
            if (low)
                vf_atomic_add64(&sums->low[at + t], low);
        }
        return;
    }
    /* No carry is asked for until all the low adds are on their way. */
    uint64_t before[VF_TERMS];
    VF_UNROLL
    for (int t = 0; t < VF_TERMS; t++)
        before[t] = t < sums->terms ? vf_atomic_add64(&sums->low[at + t], (uint64_t)m->term[t]) : 0;
    VF_UNROLL
    for (int t = 0; t < VF_TERMS; t++) {
        const uint64_t high = (uint64_t)(((vf_uint128)m->term[t] + before[t]) >> 64);
        if (t < sums->terms && high)
            vf_atomic_add64(&sums->high[at + t], high);
    }
}

#endif
