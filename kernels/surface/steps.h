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

/* The flags of an inner window, whose first site is `bit` bits into a word. In 2D its rows are the
 * same one. */
VF_INLINE uint64_t vf_inner_flags(const vf_held_sites *held, int64_t word, int bit, int side)
{
    const int64_t row = held->lattice.dim == 3 ? held->lattice.row_words : 0;
    const uint8_t *first = (const uint8_t *)(held->lattice.flags + word) + (bit >> 3);
    const uint64_t width = side < 2 ? 0x000f000f000f000fULL : 0x0007000700070007ULL;
    uint64_t window = 0;
    VF_UNROLL
    for (int y = 0; y < 4; y++) {
        uint64_t layers = 0;
        VF_UNROLL
        for (int z = 0; z < 4; z++) {
            uint16_t sites = 0;
            if ((y < 3 || side / 2 == 1) && (z < 3 || side / 2 == 2))
                memcpy(&sites, first + 8 * (z * held->layer_words + y * row), sizeof sites);
            layers |= (uint64_t)sites << 16 * z;
        }
        window |= (layers >> (bit & 7) & width) << 4 * y;
    }
    return window;
}

/* The flags of any window, in a field with no shear. */
VF_INLINE uint64_t vf_any_flags(const vf_held_sites *held, const vf_held_site *first,
                                const int size[3])
{
    const int layers = (int)VF_MIN(size[2], held->layers + VF_HALO_LAYERS - first->layer);
    uint64_t window = 0;
    int32_t shift;
    VF_ROLLED
    for (int y = 0; y < size[1]; y++) {
        vf_held_site site = *first;
        site.y += y;
        if (!vf_wrap_along(&held->tiling, 1, &site.y, &shift))
            continue;
        VF_ROLLED
        for (int x = 0; x < size[0]; x++) {
            site.x = first->x + x;
            if (!vf_wrap_along(&held->tiling, 0, &site.x, &shift))
                continue;
            const uint64_t *flags = held->lattice.flags + vf_word_of(held, &site);
            uint64_t column = 0;
            VF_UNROLL
            for (int z = 0; z < 4; z++)
                if (z < layers)
                    column |= (flags[z * held->layer_words] >> (site.x & 63) & 1) << 16 * z;
            window |= column << (4 * y + x);
        }
    }
    return held->lattice.dim == 2 ? window * 0x111 : window;
}

/* Those of the flags that are among the sites, or meet one. */
VF_INLINE uint64_t vf_flags_near(uint64_t flags, uint64_t sites)
{
    sites |= (sites & 0x7777777777777777ULL) << 1 | (sites >> 1 & 0x7777777777777777ULL);
    sites |= (sites & 0x0fff0fff0fff0fffULL) << 4 | (sites >> 4 & 0x0fff0fff0fff0fffULL);
    return flags & (sites | sites << 16 | sites >> 16);
}

/* Those that are not within two steps of the edge's own end, and so may be of another body. */
VF_INLINE uint64_t vf_doubtful_flags(uint64_t flags, int side)
{
    return flags & ~vf_flags_near(flags, flags & 0x077707770777ULL << (side % 2 << side / 2 * 2));
}

/* Where flags that meet are of one body, one site tells for all those near it. */
VF_OUTLINE uint64_t vf_without_other_bodies(const vf_held_sites *held, int32_t x, int32_t y,
                                            int32_t layer, int side, uint64_t flags, uint64_t body)
{
    for (uint64_t doubtful = vf_doubtful_flags(flags, side); doubtful;) {
        const int at = vf_lowest_bit(doubtful);
        const int across = held->lattice.dim == 3 ? (at >> 2 & 3) - 1 - (side == 3) : 0;
        vf_held_site other;
        vf_find_site(held, x + (at & 3) - 1 - (side == 1), y + across, layer,
                     (at >> 4) - 1 - (side == 5), &other);
        const uint64_t piece = vf_flags_near(flags, vf_flags_near(flags, 1ULL << at));
        flags &= vf_body_of(held, &other) == body ? ~0ULL : ~piece;
        doubtful &= ~piece;
    }
    return flags;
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
    const uint64_t body = vf_body_of(held, site);
    if (held->flags_join && !held->seams_may_part)
        return vf_without_other_bodies(held, (int32_t)site->x, (int32_t)site->y,
                                       (int32_t)site->layer, side, vf_any_flags(held, &first, size),
                                       body);
    const uint64_t window = is_inner ? vf_inner_window(held, &first, size, body)
                                     : vf_any_window(held, site, from, size, body);
    return held->lattice.dim == 2 ? window * 0x111 : window;
}

/* The same, more quickly, where flags join and the window is inner. */
VF_INLINE uint64_t vf_plain_window(const vf_held_sites *held, vf_word_place at, int64_t word,
                                   int bit, int side, uint64_t body)
{
    const int64_t row = held->lattice.dim == 3 ? held->lattice.row_words : 0;
    const int64_t first = word - (1 + (side == 3)) * row - (1 + (side == 5)) * held->layer_words;
    const uint64_t flags = vf_inner_flags(held, first - 1, 63 + bit - (side == 1), side);
    return vf_doubtful_flags(flags, side)
               ? vf_without_other_bodies(held, 64 * (int32_t)at.column + bit, (int32_t)at.y,
                                         (int32_t)at.layer, side, flags, body)
               : flags;
}

/* It always leads out along the edge. */
VF_INLINE vf_step_slope vf_slope_of_step(uint64_t lower, int side)
{
    const uint64_t upper = lower >> (1 << side / 2 * 2);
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
