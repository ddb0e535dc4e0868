/* The flags of a slab, seen as strands.
 *
 * A run is a stretch of set bits within one word. A strand is a stack of runs, one in each row,
 * that a thread can follow with a few bit operations. A droplet is only a few strands, so the
 * union-find and the moments never see single sites or runs.
 *
 * In labelled input a run also ends where the label changes, and each run is a strand. */
#ifndef VF_STRANDS_H
#define VF_STRANDS_H

#include "lanes.h"

/* Strands end every so many rows, which bounds both a walk and its sums. */
enum { VF_STRAND_ROWS = 64 };

typedef struct {
    const uint64_t *flags;
    const uint64_t *starts; /* of labelled input, where a label begins; otherwise NULL */
    uint32_t size[3];
    uint32_t row_words;
    bool wraps[3];
    bool diagonal;
    int dim;
} vf_lattice;

/* A word, by its index and by its column, row and plane. */
typedef struct {
    uint32_t index, x, y, z;
} vf_word;

VF_INLINE vf_word vf_word_at(const vf_lattice *lattice, uint32_t index)
{
    const uint32_t row = index / lattice->row_words;
    const uint32_t z = lattice->dim == 3 ? row / lattice->size[1] : 0;
    const vf_word word = {index, index - row * lattice->row_words, row - z * lattice->size[1], z};
    return word;
}

VF_INLINE vf_word vf_word_in(const vf_lattice *lattice, uint32_t x, uint32_t y, uint32_t z)
{
    const vf_word word = {(z * lattice->size[1] + y) * lattice->row_words + x, x, y, z};
    return word;
}

VF_INLINE uint64_t vf_run_starts(uint64_t bits)
{
    return bits & ~(bits << 1);
}

VF_INLINE uint64_t vf_run_ends(uint64_t bits)
{
    return bits & ~(bits >> 1);
}

/* The first bit of each run of a word. */
VF_INLINE uint64_t vf_starts_in(const vf_lattice *lattice, uint32_t index)
{
    const uint64_t bits = lattice->flags[index];
    return vf_run_starts(bits) | (lattice->starts ? lattice->starts[index] & bits : 0);
}

VF_INLINE uint64_t vf_ends_in(const vf_lattice *lattice, uint32_t index)
{
    const uint64_t bits = lattice->flags[index];
    return vf_run_ends(bits) | (lattice->starts ? lattice->starts[index] >> 1 & bits : 0);
}

/* In each run, the lowest bit that is also in `marks`. A carry ripples up to it. */
VF_INLINE uint64_t vf_first_marks(uint64_t runs, uint64_t marks)
{
    return ((runs & ~marks) + vf_run_starts(runs)) & runs & marks;
}

/* Spreads at most one mark in each run up to the run's end. */
VF_INLINE uint64_t vf_spread_up(uint64_t runs, uint64_t marks)
{
    return ((runs + marks) ^ runs) & runs;
}

VF_INLINE int vf_run_end(uint64_t runs, int bit)
{
    return vf_highest_bit(vf_spread_up(runs, 1ULL << bit));
}

VF_INLINE int vf_run_start(uint64_t runs, int bit)
{
    const uint64_t gaps = ~runs & ((1ULL << bit) - 1);
    return gaps ? vf_highest_bit(gaps) + 1 : 0;
}

VF_INLINE uint64_t vf_bits_between(int start, int end)
{
    return (2ULL << end) - (1ULL << start);
}

/* Where strands pass from one row to the next: between two runs that are each other's leftmost
 * overlap. One bit marks each such pair. */
VF_INLINE uint64_t vf_passages(uint64_t above, uint64_t bits)
{
    return vf_first_marks(above, bits) & vf_first_marks(bits, above);
}

VF_INLINE uint64_t vf_run_from(uint64_t runs, int start)
{
    return vf_spread_up(runs, 1ULL << start);
}

/* Takes one run of the word `from` through its passage, up or down, into the word `to`. Returns the
 * start of the run there, or -1 if there is no passage. */
VF_INLINE int vf_pass(uint64_t from, uint64_t run, uint64_t to)
{
    const uint64_t overlap = run & to, before = ~overlap & (overlap - 1), gaps = ~to & before;
    const int start = gaps ? vf_highest_bit(gaps) + 1 : 0;
    return overlap && !((from & before) >> start) ? start : -1;
}

/* Rows that a walk loads at once, as it would otherwise wait for memory at each. */
enum { VF_ROWS_AHEAD = VF_ON_GPU(8) };

/* The last bit of each run that begins a strand. */
VF_INLINE uint64_t vf_heads(uint64_t above, uint64_t bits)
{
    return vf_run_ends(bits) & ~vf_spread_up(bits, vf_passages(above, bits));
}

/* The word from which strands may come down into this one. */
VF_INLINE uint64_t vf_strands_above(const vf_lattice *lattice, uint32_t index, uint32_t y)
{
    return y % VF_STRAND_ROWS ? lattice->flags[index - lattice->row_words] : 0;
}

/* The strand of a set bit. Strands are numbered in the raster order of their heads. */
VF_INLINE uint32_t vf_strand_of(const vf_lattice *lattice, const uint32_t *first_strand,
                                vf_word word, int bit)
{
    if (lattice->starts)
        return first_strand[word.index] +
               (uint32_t)vf_popcount(vf_ends_in(lattice, word.index) & ((1ULL << bit) - 1));
    uint64_t bits = lattice->flags[word.index], above = 0;
    int start = vf_run_start(bits, bit);
    for (bool passed = true; passed;) {
        uint64_t ahead[VF_ROWS_AHEAD];
        VF_UNROLL
        for (uint32_t up = 1; up <= VF_ROWS_AHEAD; up++)
            ahead[up - 1] = up <= word.y % VF_STRAND_ROWS
                                ? lattice->flags[word.index - up * lattice->row_words]
                                : 0;
        VF_UNROLL
        for (int row = 0; row < VF_ROWS_AHEAD; row++) {
            above = ahead[row];
            const int higher = vf_pass(bits, vf_run_from(bits, start), above);
            if (!(passed = higher >= 0))
                break;
            start = higher;
            bits = above;
            word.index -= lattice->row_words;
            word.y--;
        }
    }
    return first_strand[word.index] +
           (uint32_t)vf_popcount(vf_heads(above, bits) & ((1ULL << start) - 1));
}

#endif
