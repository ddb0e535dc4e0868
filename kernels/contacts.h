/* The contacts between sites that strands leave out.
 *
 * Each site looks at its neighbours that come earlier in raster order. A contact is dropped if
 * shorter or earlier ones already join its two sites, so a smooth droplet has next to none. */
#ifndef VF_CONTACTS_H
#define VF_CONTACTS_H

#include "strands.h"

/* A contact is its site's word and bit, and the step to the other site. */
VF_INLINE uint64_t vf_contact(uint32_t word, int bit, int dx, int dy, int dz)
{
    return (uint64_t)word << 12 | (uint64_t)(bit << 6 | (dz + 1) << 4 | (dy + 1) << 2 | (dx + 1));
}

VF_INLINE int vf_contact_step(uint64_t contact, int axis)
{
    return (int)(contact >> 2 * axis & 3) - 1;
}

/* Steps along an axis. Returns false at an end, and counts a periodic seam in `shift`. */
VF_INLINE bool vf_step(const vf_lattice *lattice, int axis, uint32_t *at, int step, int *shift)
{
    *at += (uint32_t)step;
    *shift = 0;
    if (step == 0 || *at < lattice->size[axis])
        return true;
    *at = step < 0 ? lattice->size[axis] - 1 : 0;
    *shift = step;
    return lattice->wraps[axis];
}

/* Bit i of each tells about the site to the left of, in line with, or to the right of site i. */
typedef struct {
    uint64_t left, middle, right;
} vf_beside;

VF_INLINE vf_beside vf_look(const vf_lattice *lattice, vf_word word, int dy, int dz)
{
    vf_beside seen = {0, 0, 0};
    int shift;
    if (!vf_step(lattice, 1, &word.y, dy, &shift) || !vf_step(lattice, 2, &word.z, dz, &shift))
        return seen;
    const uint32_t last = lattice->row_words - 1, last_bit = (lattice->size[0] - 1) % 64;
    const uint64_t *row =
        lattice->flags + (size_t)((word.z * lattice->size[1] + word.y) * lattice->row_words);
    seen.middle = row[word.x];
    seen.left = seen.middle << 1;
    seen.right = seen.middle >> 1;
    if (word.x > 0)
        seen.left |= row[word.x - 1] >> 63;
    else if (lattice->wraps[0])
        seen.left |= row[last] >> last_bit;
    if (word.x < last)
        seen.right |= row[word.x + 1] << 63;
    else if (lattice->wraps[0])
        seen.right |= (row[0] & 1) << last_bit;
    return seen;
}

/* Counts contacts, and lists them if `list` is set. */
typedef struct {
    uint64_t *list;
    uint32_t count, word;
} vf_contact_sink;

VF_INLINE void vf_add_contacts(vf_contact_sink *sink, uint64_t bits, int dx, int dy, int dz)
{
    if (!sink->list)
        sink->count += (uint32_t)vf_popcount(bits);
    else
        for (; bits; bits &= bits - 1)
            sink->list[sink->count++] = vf_contact(sink->word, vf_lowest_bit(bits), dx, dy, dz);
}

/* The contacts across corners with the row `far`, from the sites in `alone`, which have no set
 * neighbour on the way there. `passed` holds the rows that lie on that way. */
VF_INLINE void vf_add_corners(vf_contact_sink *sink, uint64_t alone, vf_beside passed,
                              vf_beside far, int dy, int dz)
{
    vf_add_contacts(sink, alone & ~far.middle & ~passed.left & far.left, -1, dy, dz);
    vf_add_contacts(sink, alone & ~far.middle & ~passed.right & far.right, 1, dy, dz);
}

VF_INLINE void vf_add_slanted(vf_contact_sink *sink, vf_beside here, vf_beside next_row,
                              vf_beside behind, vf_beside far, int dy)
{
    const uint64_t alone = here.middle & ~next_row.middle & ~behind.middle;
    const vf_beside passed = {here.left | next_row.left | behind.left, 0,
                              here.right | next_row.right | behind.right};
    vf_add_contacts(sink, alone & far.middle, 0, dy, -1);
    vf_add_corners(sink, alone, passed, far, dy, -1);
}

/* Returns the heads of the word's strands. */
VF_INLINE uint64_t vf_add_contacts_of(const vf_lattice *lattice, vf_word word, vf_beside here,
                                      vf_beside above, vf_contact_sink *sink)
{
    const uint64_t bits = here.middle, reaching = word.y % VF_STRAND_ROWS ? above.middle : 0;
    const uint64_t joined = vf_passages(reaching, bits);
    vf_add_contacts(sink, vf_run_starts(bits & above.middle) & ~joined, 0, -1, 0);
    if (lattice->diagonal)
        vf_add_corners(sink, bits, here, above, -1, 0);

    uint64_t sideways = bits & here.left & 1;
    if (word.y > 0)
        sideways &= ~(above.middle & above.left);
    if (lattice->dim == 3) {
        const vf_beside behind = vf_look(lattice, word, 0, -1);
        const vf_beside behind_above = vf_look(lattice, word, -1, -1);
        const uint64_t shared = bits & behind.middle;
        const uint64_t known = word.y > 0 ? above.middle & behind_above.middle : 0;
        vf_add_contacts(sink,
                        vf_run_ends(shared) & ~vf_spread_up(shared, vf_first_marks(shared, known)),
                        0, 0, -1);
        if (word.z > 0)
            sideways &= ~(behind.middle & behind.left);
        if (lattice->diagonal && bits != shared) {
            vf_add_corners(sink, bits, here, behind, 0, -1);
            vf_add_slanted(sink, here, above, behind, behind_above, -1);
            vf_add_slanted(sink, here, vf_look(lattice, word, 1, 0), behind,
                           vf_look(lattice, word, 1, -1), 1);
        }
    }
    vf_add_contacts(sink, sideways, -1, 0, 0);
    return vf_heads(reaching, bits);
}

VF_INLINE void vf_find_contacts(const vf_lattice *lattice, vf_word word, vf_contact_sink *sink)
{
    vf_add_contacts_of(lattice, word, vf_look(lattice, word, 0, 0), vf_look(lattice, word, -1, 0),
                       sink);
}

#endif
