/* The way that a surface faces where the values jump, and so do not tell it. It is taken from the
 * shape of the body: from which of the 3 x 3 x 3 sites round each end of an edge are its own. */
#ifndef VF_SURFACE_STEPS_H
#define VF_SURFACE_STEPS_H

#include "marching.h"

/* What a flat surface gives along its normal. */
enum { VF_FULL_SLOPE = 18 };

/* A window holds the sites round both ends. Its bit 16 z + 4 y + x is the site that far from its
 * first. This one meets no end or seam. */
VF_INLINE uint64_t vf_inner_window(const vf_held_sites *held, const vf_held_site *first,
                                   const int size[3], uint64_t body)
{
    const int bit = (int)(first->x & 63);
    const uint64_t width = (1ULL << size[0]) - 1, spill = bit > 60 ? width >> (64 - bit) : 0;
    uint64_t window = 0;
    VF_ROLLED
    for (int z = 0; z < size[2]; z++) {
        int64_t word = vf_word_of(held, first) + z * held->layer_words;
        VF_ROLLED
        for (int y = 0; y < size[1]; y++, word += held->lattice.row_words) {
            uint64_t row = vf_sites_of_body(held, word, width << bit, body) >> bit;
            if (spill)
                row |= vf_sites_of_body(held, word + 1, spill, body) << (64 - bit);
            window |= row << (16 * z + 4 * y);
        }
    }
    return window;
}

/* The flags of an inner window that lies within one word of each row. */
VF_INLINE uint64_t vf_flags_in_window(const vf_held_sites *held, const vf_held_site *first,
                                      const int size[3])
{
    const uint64_t *flags = held->lattice.flags + vf_word_of(held, first);
    const uint64_t width = (1ULL << size[0]) - 1;
    uint64_t window = 0;
    VF_UNROLL
    for (int z = 0; z < 4; z++) {
        VF_UNROLL
        for (int y = 0; y < 4; y++)
            if (z < size[2] && y < size[1])
                window |= (flags[z * held->layer_words + y * (int64_t)held->lattice.row_words] >>
                               (first->x & 63) &
                           width)
                          << (16 * z + 4 * y);
    }
    return window;
}

/* Whether each site of a window is next to the edge's own end, or to a site that is. */
VF_INLINE bool vf_hangs_together(uint64_t window, int side)
{
    uint64_t near = window & 0x077707770777ULL << (side % 2 << side / 2 * 2);
    near |= (near & 0x7777777777777777ULL) << 1 | (near >> 1 & 0x7777777777777777ULL);
    near |= (near & 0x0fff0fff0fff0fffULL) << 4 | (near >> 4 & 0x0fff0fff0fff0fffULL);
    return !(window & ~(near | near << 16 | near >> 16));
}

/* Of any window, which begins `from` the site. */
VF_INLINE uint64_t vf_any_window(const vf_held_sites *held, const vf_held_site *site,
                                 const int from[3], const int size[3], uint64_t body)
{
    uint64_t window = 0;
    VF_ROLLED
    for (int at = 0; at < 16 * size[2]; at++) {
        const int x = at & 3, y = at >> 2 & 3, up = from[2] + (at >> 4);
        vf_held_site other;
        if (x < size[0] && y < size[1] && site->layer + up < held->layers + VF_HALO_LAYERS &&
            vf_find_site(held, site->x + from[0] + x, site->y + from[1] + y, site->layer, up,
                         &other))
            window |= (uint64_t)(vf_body_of(held, &other) == body) << at;
    }
    return window;
}

VF_INLINE uint64_t vf_window_round(const vf_held_sites *held, const vf_held_site *site, int side)
{
    const int64_t at[3] = {site->x, site->y, vf_layer_in_field(held, site->layer)};
    int from[3], size[3];
    bool is_inner = site->layer < held->layers;
    VF_EACH_AXIS (k, 3) {
        const bool is_flat = k == 1 && held->lattice.dim == 2;
        from[k] = is_flat ? 0 : -1 - (side == 2 * k + 1);
        size[k] = is_flat ? 1 : 3 + (side / 2 == k);
        is_inner &= at[k] + from[k] >= 0 && at[k] + from[k] + size[k] <= held->tiling.size[k];
    }
    const vf_held_site first = {
        site->x + from[0], site->y + from[1], site->layer + from[2], {0, 0, 0}};
    if (held->flags_join && held->lattice.dim == 3 && is_inner && (first.x & 63) + size[0] <= 64) {
        const uint64_t flags = vf_flags_in_window(held, &first, size);
        if (vf_hangs_together(flags, side))
            return flags;
    }
    const uint64_t body = vf_body_of(held, site);
    const uint64_t window = is_inner ? vf_inner_window(held, &first, size, body)
                                     : vf_any_window(held, site, from, size, body);
    return held->lattice.dim == 2 ? window * 0x111 : window;
}

/* It always leads out along the edge. */
VF_INLINE vf_step_slope vf_slope_of_step(const vf_held_sites *held, const vf_held_site *site,
                                         int side)
{
    const uint64_t lower = vf_window_round(held, site, side), upper = lower >> (1 << side / 2 * 2);
    vf_step_slope slope = {{0, 0, 0}, true};
    VF_EACH_AXIS (k, 3) {
        const int across = 2 << 2 * k, step = vf_step_along(side, k);
        const uint64_t behind = k == 0 ? 0x011101110111ULL : k == 1 ? 0x000700070007ULL : 0x777;
        const int fall = vf_popcount(lower & behind) - vf_popcount(lower & behind << across) +
                         vf_popcount(upper & behind) - vf_popcount(upper & behind << across);
        slope.along[k] = (int8_t)(step == 0 || fall * step > 0 ? fall : step);
    }
    return slope;
}

#endif
