/* Reads the blocking sites of the unrolled lattice, by rows. Nothing lies beyond an end. */
#ifndef VF_SIGHT_H
#define VF_SIGHT_H

#include "contact.h"

/* A row, whose x is counted from a site of the row that looks at it. */
typedef struct {
    uint32_t first_word; /* VF_NONE beyond an end */
    int64_t origin;
    int32_t shift[3];
} seen_row;

VF_INLINE seen_row row_from(const vf_contact_args *a, const int64_t from[3], int dy, int dz)
{
    int64_t at[3] = {from[0], from[1] + dy, from[2] + dz};
    seen_row row = {VF_NONE, 0, {0, 0, 0}};
    if (vf_wrap_row(&a->sites.tiling, at, row.shift)) {
        const uint32_t number = (uint32_t)(at[2] * a->sites.tiling.size[1] + at[1]);
        const vf_directory *rows = &a->blockers.rows;
        row.first_word = vf_position(rows, number) * a->sites.lattice.row_words;
    }
    row.origin = at[0];
    return row;
}

VF_INLINE uint64_t lowest_bits(int count)
{
    return vf_bits_between(0, count - 1);
}

/* From 1 to 64 sites, beginning at x. */
VF_INLINE uint64_t blocked_bits(const vf_contact_args *a, const seen_row *row, int x, int count)
{
    const vf_tiling *tiling = &a->sites.tiling;
    const int64_t first = row->origin + x;
    if (row->first_word == VF_NONE)
        return 0;
    const uint64_t *words = a->blockers.bits + row->first_word;
    if (first >= 0 && first + count <= tiling->size[0] && (first & 63) + count <= 64)
        return words[first >> 6] >> (first & 63) & lowest_bits(count);
    uint64_t bits = 0;
    int64_t done = tiling->periodic[0] ? 0 : VF_MAX(-first, 0);
    VF_ROLLED
    while (done < count) {
        int64_t at = first + done;
        int32_t shift;
        if (!vf_wrap_along(tiling, 0, &at, &shift))
            break;
        bits |= words[at >> 6] >> (at & 63) << done;
        done += VF_MIN(64 - (at & 63), tiling->size[0] - at);
    }
    return bits & lowest_bits(count);
}

/* The steps from x to the first blocked site in one direction, or more than `most` if none. */
VF_INLINE int steps_to_blocker(const vf_contact_args *a, const seen_row *row, int x, int way,
                               int most)
{
    VF_ROLLED
    for (int done = 0; done < most; done += 64) {
        const int count = VF_MIN(most - done, 64);
        const uint64_t bits =
            blocked_bits(a, row, way > 0 ? x + done + 1 : x - done - count, count);
        if (bits)
            return done + (way > 0 ? 1 + vf_lowest_bit(bits) : count - vf_highest_bit(bits));
    }
    return most + 1;
}

typedef struct {
    uint64_t owner;
    int32_t shift[3]; /* of the image of the field that the site is in */
    int extent;       /* no site of another run is blocked within this many, from the site on */
} blocker;

VF_INLINE blocker blocker_at(const vf_contact_args *a, const seen_row *row, int x)
{
    blocker found = {0, {0, row->shift[1], row->shift[2]}, 0};
    int64_t at = row->origin + x;
    vf_wrap_along(&a->sites.tiling, 0, &at, &found.shift[0]);
    const int bit = (int)(at & 63);
    const uint32_t word = row->first_word + (uint32_t)(at >> 6);
    const uint64_t starts = a->blockers.starts[word], later = starts & ~lowest_bits(bit + 1);
    found.owner = a->blockers.owners[a->blockers.first_run[word] + vf_popcount(starts ^ later) - 1];
    found.extent =
        (int)VF_MIN((later ? vf_lowest_bit(later) : 64) - bit, a->sites.tiling.size[0] - at);
    return found;
}

VF_INLINE double square(double value)
{
    return value * value;
}

/* Whether two sites are the only blocked ones in the closed ball that has them as its poles. */
VF_OUTLINE bool see_each_other(const vf_contact_args *a, int64_t x, int64_t y, int64_t z, int dx,
                               int dy, int dz)
{
    const int64_t from[3] = {x, y, z};
    const double *spacing = a->spacing;
    const double width = sqrt(square(dx) + square(dy * spacing[1]) + square(dz * spacing[2]));
    const int rows = (int)(width / spacing[1] / 2) + 1;
    const int planes = a->sites.lattice.dim == 3 ? (int)(width / spacing[2] / 2) + 1 : 0;
    for (int k = dz / 2 - planes; k <= dz / 2 + planes; k++)
        for (int j = dy / 2 - rows; j <= dy / 2 + rows; j++) {
            const double outside =
                square(spacing[1]) * (j * (j - dy)) + square(spacing[2]) * (k * (k - dz));
            const double chord2 = square(dx) - 4 * outside;
            if (chord2 < 0)
                continue;
            const seen_row row = row_from(a, from, j, k);
            const int last = (int)floor((dx + sqrt(chord2)) / 2);
            int blocked = 0;
            for (int i = dx - last; i <= last; i += 64)
                blocked += vf_popcount(blocked_bits(a, &row, i, VF_MIN(last - i + 1, 64)));
            if (blocked > (j == 0 && k == 0) + (j == dy && k == dz))
                return false;
        }
    return true;
}

#endif
