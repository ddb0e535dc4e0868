/* Keeps the sites that have no background within a ball, 64 at a time. */
#include "launch.h"
#include "separate.h"

VF_INLINE void pad_background(const vf_erode_args *a, int64_t index)
{
    const uint32_t padded_row = (uint32_t)index / (uint32_t)a->padded[0];
    const int64_t plane = padded_row / (uint32_t)a->padded[1];
    int64_t x = 64 * (index - padded_row * a->padded[0] - a->pad[0]);
    const int64_t row =
        vf_row_near(&a->slab, &x, padded_row - plane * a->padded[1] - a->pad[1], plane - a->pad[2]);
    a->background[index] = row < 0 ? 0 : vf_bits_from(&a->slab.sites, a->phase, row, x, ~0ULL);
}
VF_KERNEL(pad_background, vf_erode_args, VF_LIGHT)

/* The sites of a word that are within `reach` of the bits of the word `away` words along. */
VF_INLINE uint64_t within_reach(uint64_t bits, int away, int reach)
{
    if (!bits)
        return 0;
    if (away == 0) {
        for (int done = 0, step; done < VF_MIN(reach, 63); done += step) {
            step = VF_MIN(done + 1, reach - done);
            bits |= bits << step | bits >> step;
        }
        return bits;
    }
    const int count = away < 0 ? 64 * away + vf_highest_bit(bits) + reach + 1
                               : 64 - (64 * away + vf_lowest_bit(bits) - reach);
    if (count <= 0 || count >= 64)
        return count <= 0 ? 0 : ~0ULL;
    return away < 0 ? ~0ULL >> (64 - count) : ~0ULL << (64 - count);
}

/* Chords of one length are merged before they are spread along x. */
VF_INLINE void erode_phase(const vf_erode_args *a, int64_t index)
{
    const vf_word word = vf_word_at(&a->slab.sites.lattice, (uint32_t)index);
    const uint64_t *middle =
        a->background + ((word.z + a->pad[2]) * a->padded[1] + word.y + a->pad[1]) * a->padded[0] +
        word.x + a->pad[0];
    uint64_t core = a->phase[index];
    for (int64_t first = 0, end = 0; core && first < a->chord_count; first = end) {
        const int reach = a->chords[first].reach, words = (reach + 63) / 64;
        for (int away = -words; away <= words; away++) {
            uint64_t merged = 0;
            for (end = first; end < a->chord_count && a->chords[end].reach == reach; end++)
                merged |= middle[(int64_t)a->chords[end].offset + away];
            core &= ~within_reach(merged, away, reach);
        }
    }
    a->cores[index] = core;
}
VF_KERNEL(erode_phase, vf_erode_args, VF_HEAVY)
