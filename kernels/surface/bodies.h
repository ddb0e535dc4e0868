/* The sites of a slab and its halos, with the body that each belongs to.
 *
 * The axes are x, row and layer, and a 2D field has one row in a layer. A body is one periodic
 * image of a droplet. A percolating cluster has no images that fit together, so each period of it
 * is a body of its own, and a surface closes at the seam. */
#ifndef VF_SURFACE_BODIES_H
#define VF_SURFACE_BODIES_H

#include "label.h"

/* Layers held on each side of the slab. */
enum { VF_HALO_LAYERS = 2 };

typedef struct {
    vf_lattice lattice; /* only its flags, starts, row_words and dim */
    vf_tiling tiling;
    int64_t first_layer, layers;
    int64_t layer_words;
    int64_t empty_row; /* the first word of a row with no flags, after all the layers */
    bool sheared;
    bool flags_join;     /* flags that meet, even at a corner, are of one body, but for seams */
    bool seams_may_part; /* flags that meet across a seam may be of two bodies */
    uint32_t *first_run; /* for each word */
    uint64_t *owners;    /* for each run; see sites.h */
} vf_held_sites;

/* A site as it is held, and how many periods from there it was asked for. */
typedef struct {
    int64_t x, y, layer;
    int32_t shift[3];
} vf_held_site;

VF_INLINE int64_t vf_row_start(const vf_held_sites *held, int64_t y, int64_t layer)
{
    return (layer + VF_HALO_LAYERS) * held->layer_words + y * held->lattice.row_words;
}

VF_INLINE int64_t vf_word_of(const vf_held_sites *held, const vf_held_site *site)
{
    return vf_row_start(held, site->y, site->layer) + (site->x >> 6);
}

/* The same for a row that may lie one beyond an end. It is off by the shear, if there is any. */
VF_INLINE int64_t vf_row_beside(const vf_held_sites *held, int64_t y, int64_t layer)
{
    const int64_t rows = held->tiling.size[1];
    if (y >= 0 && y < rows)
        return vf_row_start(held, y, layer);
    return held->tiling.periodic[1] ? vf_row_start(held, y < 0 ? rows - 1 : 0, layer)
                                    : held->empty_row;
}

/* The place in the whole field of a layer of the slab, or of the one after it. */
VF_INLINE int64_t vf_layer_in_field(const vf_held_sites *held, int64_t layer)
{
    const int64_t z = held->first_layer + layer;
    return z == held->tiling.size[2] ? 0 : z;
}

/* Finds the site at (x, y), `up` layers from `layer`. False beyond an end. */
VF_INLINE bool vf_find_site(const vf_held_sites *held, int64_t x, int64_t y, int64_t layer, int up,
                            vf_held_site *site)
{
    int64_t at[3] = {x, y, vf_layer_in_field(held, layer) + up};
    const bool found = vf_wrap_site(&held->tiling, at, site->shift);
    site->x = at[0];
    site->y = at[1];
    site->layer = layer + up;
    return found;
}

VF_INLINE bool vf_bit_at(const uint64_t *bits, const vf_held_sites *held, const vf_held_site *site)
{
    return bits[vf_word_of(held, site)] >> (site->x & 63) & 1;
}

VF_INLINE uint32_t vf_run_of(const vf_held_sites *held, int64_t word, int bit)
{
    const uint64_t starts = vf_starts_in(&held->lattice, (uint32_t)word);
    return held->first_run[word] + (uint32_t)vf_popcount(starts << (63 - bit)) - 1;
}

/* A number for the body of a site, or 0 if it has no flag. */
VF_INLINE uint64_t vf_body_of(const vf_held_sites *held, const vf_held_site *site)
{
    if (!vf_bit_at(held->lattice.flags, held, site))
        return 0;
    const uint64_t owner =
        held->owners[vf_run_of(held, vf_word_of(held, site), (int)(site->x & 63))];
    return owner + VF_NO_SHIFT - vf_pack_shift(site->shift);
}

/* The sites of a body among a stretch of one word. */
VF_INLINE uint64_t vf_sites_of_body(const vf_held_sites *held, int64_t word, uint64_t among,
                                    uint64_t body)
{
    uint64_t sites = held->lattice.flags[word] & among;
    if (!sites)
        return 0;
    const uint64_t starts = vf_starts_in(&held->lattice, (uint32_t)word);
    const uint64_t first = sites & (0 - sites), before = 2 * first - 1;
    const uint64_t *owner = held->owners + held->first_run[word] + vf_popcount(starts & before) - 1;
    uint64_t own = *owner == body ? sites : 0;
    for (uint64_t breaks = starts & sites & ~before; breaks; breaks &= breaks - 1) {
        const uint64_t onward = sites & (breaks | (0 - breaks));
        own = *++owner == body ? own | onward : own & ~onward;
    }
    return own;
}

/* A word of flags, by its place. */
typedef struct {
    int64_t column, y, layer;
} vf_word_place;

/* Of words that are numbered through `rows` rows in each layer. */
VF_INLINE vf_word_place vf_place_word(const vf_held_sites *held, uint32_t index, uint32_t rows)
{
    const uint32_t row = index / held->lattice.row_words, layer = row / rows;
    const vf_word_place place = {index - row * held->lattice.row_words, row - layer * rows, layer};
    return place;
}

VF_INLINE bool vf_ends_row(const vf_held_sites *held, int64_t column)
{
    return column + 1 == held->lattice.row_words;
}

VF_INLINE int vf_last_bit(const vf_held_sites *held, int64_t column)
{
    return vf_ends_row(held, column) ? (int)((held->tiling.size[0] - 1) & 63) : 63;
}

/* The word that follows along x, round a periodic seam too. */
VF_INLINE int64_t vf_next_word(const vf_held_sites *held, int64_t row, int64_t column)
{
    if (!vf_ends_row(held, column))
        return row + column + 1;
    return held->tiling.periodic[0] ? row : held->empty_row;
}

typedef struct {
    vf_held_sites held;
    vf_label_args found; /* by the tracker's stages */
    uint64_t *flags;     /* those of `held` */
    bool knows_clusters, keeps_unowned;
} vf_body_args;

/* For each strand, for each held word, and for each strand. */
VF_DECLARE_KERNEL(drop_refused_strands, vf_body_args)
VF_DECLARE_KERNEL(count_held_runs, vf_body_args)
VF_DECLARE_KERNEL(name_held_runs, vf_body_args)

#endif
