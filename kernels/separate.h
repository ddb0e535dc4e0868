/* Kernels that part touching droplets: they erode the droplet phase to cores, and grow those back.
 */
#ifndef VF_KERNELS_SEPARATE_H
#define VF_KERNELS_SEPARATE_H

#include "sites.h"

/* The rows of a slab. On several ranks they are followed by copies of the `depth` layers before it
 * and of the `depth` after it. */
typedef struct {
    vf_sites sites;
    bool split;
    int64_t layers, depth;
} vf_margins;

/* The number of the row at (y, z), which count from the slab's corner, or -1 beyond an end. A
 * sheared seam changes *x. */
VF_INLINE int64_t vf_row_near(const vf_margins *m, int64_t *x, int64_t y, int64_t z)
{
    const vf_sites *sites = &m->sites;
    const bool flat = sites->lattice.dim == 2;
    int64_t at[3] = {*x, sites->origin[1] + y, sites->origin[2] + z}, layer = flat ? y : z;
    int32_t shift[3];
    if (!vf_wrap_row(&sites->tiling, at, shift))
        return -1;
    *x = at[0];
    if (!m->split)
        layer = flat ? at[1] : at[2];
    else if (layer < 0 || layer >= m->layers)
        layer += m->depth + (layer < 0 ? m->layers : 0);
    return flat ? layer : layer * sites->tiling.size[1] + at[1];
}

/* The 64 sites of a row from x on, each xor `flip`. Those beyond an end are 0. */
VF_INLINE uint64_t vf_bits_from(const vf_sites *sites, const uint64_t *bits, int64_t row, int64_t x,
                                uint64_t flip)
{
    const uint64_t *words = bits + row * sites->lattice.row_words;
    if (x >= 0 && x + 64 <= sites->tiling.size[0]) {
        const uint64_t *word = words + x / 64;
        const int bit = (int)(x % 64);
        return (bit ? word[0] >> bit | word[1] << (64 - bit) : word[0]) ^ flip;
    }
    uint64_t window = 0;
    vf_segment s;
    for (int64_t at = x; vf_next_segment(&sites->tiling, &at, x + 63, &s);)
        window |= ((words[s.column] ^ flip) & vf_segment_bits(&s)) >> s.bit << (s.from - x);
    return window;
}

/* A row of the ball: how many words away it is in the background, and its half width in sites. */
typedef struct {
    int32_t offset, reach;
} vf_chord;

typedef struct {
    vf_margins slab;
    const uint64_t *phase;
    uint64_t *background;      /* with all that a ball can reach round the slab */
    int64_t pad[3], padded[3]; /* in words, rows and planes: that rim, and the whole */
    const vf_chord *chords;    /* the longest first */
    int64_t chord_count;
    uint64_t *cores;
} vf_erode_args;

/* erode.c: for each word of the background, and of the slab. */
VF_DECLARE_KERNEL(pad_background, vf_erode_args)
VF_DECLARE_KERNEL(erode_phase, vf_erode_args)

typedef struct {
    uint32_t queued, grew;
} vf_core_growth;

typedef struct {
    vf_margins slab;
    uint64_t *free_sites, *grown, *fresh; /* not yet reached, reached, and reached in this round */
    uint32_t *labels;                     /* for each site */
    int8_t steps[26][3];                  /* to its neighbours, in the order in which they count */
    int step_count;
    uint32_t round, *queued_in; /* for each word: the latest round that it was queued for */
    const uint32_t *queue;      /* the words that may grow in this round; NULL for all */
    uint32_t *next_queue;
    vf_core_growth *growth;
} vf_core_args;

/* grow.c: for each word, twice for each queued one, and for each of one layer. */
VF_DECLARE_KERNEL(paint_cores, vf_core_args)
VF_DECLARE_KERNEL(reach_sites, vf_core_args)
VF_DECLARE_KERNEL(settle_sites, vf_core_args)
VF_DECLARE_KERNEL(queue_outer_layers, vf_core_args)

#endif
