/* The sites of a frame's droplets on one rank: flags, runs, strands, and whose they are.
 *
 * An owner is vf_link(index of the droplet in the frame, shift). The droplet is VF_NONE for a
 * cluster that is no droplet. A site moved by the shift (vf_shift_site) lies where it belongs round
 * the droplet's stored centre. In labelled input runs of different droplets touch, so take runs
 * from the functions here, never from the flags. */
#ifndef VF_SITES_H
#define VF_SITES_H

#include "space.h"
#include "strands.h"
#include "tiling.h"

typedef struct {
    vf_lattice lattice; /* this rank's slab, whose words come first; then a halo */
    vf_tiling tiling;   /* of the whole field */
    int64_t origin[3];  /* of the slab */
    uint32_t own_rows, own_planes, own_words;
    vf_range strands;
    uint32_t *first_strand; /* for each word */
    uint64_t *heads;        /* for each strand: word << 6 | bit */
    uint64_t *owners;       /* for each strand */
} vf_sites;

/* The owner of a set bit. It may walk up VF_STRAND_ROWS rows; a walk down a strand needs none. */
VF_INLINE uint64_t vf_owner_at(const vf_sites *sites, vf_word word, int bit)
{
    return sites->owners[vf_strand_of(&sites->lattice, sites->first_strand, word, bit)];
}

/* Sites of one droplet in one word. */
typedef struct {
    vf_word word;
    int start, end;    /* its first and last bit */
    uint64_t bits;     /* its own */
    uint64_t flags;    /* of the whole word */
    uint32_t last_row; /* that its strand can reach */
} vf_run;

/* The run that holds a set bit. vf_starts_in gives one bit for each run of a word. */
VF_INLINE vf_run vf_run_at(const vf_sites *sites, vf_word word, int bit)
{
    const vf_lattice *lattice = &sites->lattice;
    const int start = vf_highest_bit(vf_starts_in(lattice, word.index) & vf_bits_between(0, bit));
    const int end = bit + vf_lowest_bit(vf_ends_in(lattice, word.index) >> bit);
    const uint32_t last_row =
        lattice->starts ? word.y : VF_MIN(sites->own_rows - 1, word.y | (VF_STRAND_ROWS - 1));
    const vf_run run = {
        word, start, end, vf_bits_between(start, end), lattice->flags[word.index], last_row};
    return run;
}

/* The place of a bit in the whole field. */
VF_INLINE void vf_site_at(const vf_sites *sites, vf_word word, int bit, int64_t at[3])
{
    at[0] = 64LL * word.x + bit;
    at[1] = sites->origin[1] + word.y;
    at[2] = sites->origin[2] + word.z;
}

/* These two go down a strand: for (bool more = vf_first_run(..); more; more = vf_next_run(..)).
 * They leave out the halo, which belongs to the next rank. */
VF_INLINE bool vf_first_run(const vf_sites *sites, uint32_t strand, vf_run *run)
{
    const uint64_t head = sites->heads[strand];
    *run = vf_run_at(sites, vf_word_at(&sites->lattice, (uint32_t)(head >> 6)), (int)(head & 63));
    return run->word.index < sites->own_words;
}

/* The flags so many rows below a run, or none where its strand must have ended. */
VF_INLINE uint64_t vf_flags_below(const vf_sites *sites, const vf_run *run, uint32_t rows)
{
    const vf_lattice *lattice = &sites->lattice;
    return run->word.y + rows <= run->last_row
               ? lattice->flags[run->word.index + rows * lattice->row_words]
               : 0;
}

VF_INLINE bool vf_step_down(const vf_sites *sites, vf_run *run, uint64_t below)
{
    const int start = vf_pass(run->flags, run->bits, below);
    if (start < 0)
        return false;
    run->word.y++;
    run->word.index += sites->lattice.row_words;
    run->start = start;
    run->bits = vf_run_from(below, start);
    run->end = vf_highest_bit(run->bits);
    run->flags = below;
    return true;
}

VF_INLINE bool vf_next_run(const vf_sites *sites, vf_run *run)
{
    return vf_step_down(sites, run, vf_flags_below(sites, run, 1));
}

#endif
