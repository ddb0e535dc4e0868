/* The sums of a whole cluster, and its centre in the field. */
#ifndef VF_CENTRES_H
#define VF_CENTRES_H

#include "label.h"

/* The moments and marks of a cluster together with all that seams join to it. */
VF_INLINE uint32_t vf_whole_cluster(const vf_label_args *a, uint32_t cluster, vf_moments *moments)
{
    const vf_image own = {a->seams.node_of[cluster], {0, 0, 0}};
    if (own.node == VF_NONE) {
        *moments = vf_load_sums(&a->sums, cluster);
        return a->marks[cluster];
    }
    const uint32_t root = vf_find_shifted(&a->seams.forest, own).node;
    *moments = vf_load_sums(&a->seams.sums, root);
    return ~a->seams.first[root] == cluster ? a->seams.marks[root] : (uint32_t)VF_ABSORBED;
}

/* Long division is rare, and kept out of the instruction cache's way. */
VF_OUTLINE int64_t vf_floor_of_quotient(vf_int128 sum, int64_t n)
{
    return (int64_t)((sum < 0 ? sum - (n - 1) : sum) / n);
}

/* Keeps 62 bits, the last of which tells whether anything was left over. */
VF_OUTLINE double vf_long_quotient(int64_t whole, int64_t rest, int64_t n)
{
    const int places = 61 - vf_highest_bit((uint64_t)whole);
    const vf_int128 scaled = (vf_int128)rest << places;
    return ldexp((double)(whole << places | (int64_t)(scaled / n) | (scaled % n != 0)), -places);
}

VF_INLINE int64_t vf_site_below_centre(const vf_moments *m, int axis)
{
    const vf_int128 sum = m->term[vf_first_moment(axis)];
    const int64_t n = (int64_t)m->term[VF_N];
    if (sum <= INT64_MIN / 2 || sum > INT64_MAX)
        return vf_floor_of_quotient(sum, n);
    return ((int64_t)sum - (sum < 0 ? n - 1 : 0)) / n;
}

/* whole + rest / n, rounded once. */
VF_INLINE double vf_rounded_once(int64_t whole, int64_t rest, int64_t n)
{
    if ((vf_int128)whole * n + rest < (vf_int128)1 << 53)
        return (double)(whole * n + rest) / (double)n;
    return vf_long_quotient(whole, rest, n);
}

/* Puts the centre into the field. Returns in `shift` how far outside it lay, and leaves
 * `m` about the site below it. */
VF_INLINE void vf_find_centre(const vf_sites *sites, vf_moments *m, double centre[3],
                              int32_t shift[3])
{
    const vf_tiling *tiling = &sites->tiling;
    const int dim = sites->lattice.dim;
    const int64_t n = (int64_t)m->term[VF_N];
    int64_t whole[3] = {0, 0, 0};
    VF_EACH_AXIS (k, dim)
        whole[k] = vf_site_below_centre(m, k);
    /* About the site below the centre, the sums are small and alike in every periodic frame. */
    const int64_t back[3] = {-whole[0], -whole[1], -whole[2]};
    vf_move_moments(m, dim, back);
    vf_wrap_site(tiling, whole, shift);
    VF_EACH_AXIS (k, dim) {
        const double at = vf_rounded_once(whole[k], (int64_t)m->term[vf_first_moment(k)], n);
        const double size = (double)tiling->size[k];
        /* Only an upright seam leads from `size` to 0 with nothing else changed. */
        const bool wraps = at == size && (k == 0 || !vf_is_sheared(tiling));
        shift[k] += wraps;
        centre[k] = wraps ? 0 : vf_min(at, size * (1 - 0x1p-53));
    }
}

#endif
