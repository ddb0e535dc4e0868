/* Joins each run to the earlier ones that it touches, wherever those are and if they have its
 * label. That is slower than contacts.h, so an unlabelled field needs it only on its sheared seams.
 */
#include "label.h"
#include "launch.h"

/* A row that may touch a word: its place in the slab, and where its image lies. */
typedef struct {
    uint32_t y, z;
    int64_t x; /* of the word's first site, as that row counts */
    int32_t shift[3];
} row_beside;

VF_INLINE bool find_row(const vf_label_args *a, vf_word word, int dy, int dz, row_beside *row)
{
    const vf_sites *sites = &a->sites;
    const bool flat = sites->lattice.dim == 2;
    const uint32_t layer = flat ? word.y : word.z;
    const uint32_t layers = flat ? sites->own_rows : sites->own_planes;
    const int step = flat ? dy : dz;
    int64_t at[3];
    vf_site_at(sites, word, 0, at);
    if (layer >= layers) {
        /* The halo is a copy of the next layer, which may be the field's first. */
        at[1] = flat ? (sites->origin[1] + layers) % sites->tiling.size[1] : at[1];
        at[2] = flat ? 0 : (sites->origin[2] + layers) % sites->tiling.size[2];
    }
    at[1] += dy;
    at[2] += dz;
    if (!vf_wrap_row(&sites->tiling, at, row->shift) || (a->split && step < 0 && layer == 0))
        return false;
    row->x = at[0];
    row->y = flat && step == 0 ? layer : (uint32_t)(at[1] - sites->origin[1]);
    row->z = !flat && step == 0 ? layer : (uint32_t)(at[2] - sites->origin[2]);
    return true;
}

/* Joins each wanted site of a word to the site of the row that is `dx` farther along, if that has
 * its label. Returns those that were joined. */
VF_INLINE uint64_t join_sites(const vf_label_args *a, vf_word word, uint64_t wanted,
                              const row_beside *row, int dx)
{
    const vf_sites *sites = &a->sites;
    const vf_lattice *lattice = &sites->lattice;
    const int64_t from = row->x + dx;
    uint64_t joined = 0;
    if (!wanted)
        return 0;
    vf_segment s;
    for (int64_t x = from + vf_lowest_bit(wanted);
         vf_next_segment(&sites->tiling, &x, from + vf_highest_bit(wanted), &s);) {
        const vf_word other = vf_word_in(lattice, s.column, row->y, row->z);
        const int at = (int)(s.from - from);
        const uint64_t met =
            wanted & (lattice->flags[other.index] & vf_segment_bits(&s)) >> s.bit << at;
        /* One mark for each stretch in which neither side passes to another run. */
        uint64_t marks = met & (vf_run_starts(met) | vf_starts_in(lattice, word.index) |
                                vf_starts_in(lattice, other.index) >> s.bit << at);
        while (marks) {
            const int bit = vf_lowest_bit(marks), other_bit = bit - at + s.bit;
            marks &= marks - 1;
            if (lattice->starts &&
                vf_key_of(a, word.index, bit) != vf_key_of(a, other.index, other_bit))
                continue;
            const vf_image image = {vf_strand_of(lattice, sites->first_strand, other, other_bit),
                                    {s.shift, row->shift[1], row->shift[2]}};
            vf_join_strands(a, vf_strand_of(lattice, sites->first_strand, word, bit), image);
            joined |= met & ((marks & -marks) - (1ULL << bit));
        }
    }
    return joined;
}

/* A diagonal step is needless where two shorter ones lead the same way. So only sites that found
 * nothing straight ahead take one, and along x only those at the end of a run. */
VF_INLINE void join_word(const vf_label_args *a, uint32_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const uint64_t flags = lattice->flags[index];
    const vf_word word = vf_word_at(lattice, index);
    row_beside row = {word.y, word.z, 64LL * word.x, {0, 0, 0}};
    if (lattice->starts)
        join_sites(a, word, flags & 1, &row, -1);
    /* The row above, then those behind: in line, above and below. */
    const int rows = lattice->dim == 2 ? 1 : lattice->diagonal ? 4 : 2;
    uint64_t above = 0, behind = 0;
    VF_ROLLED
    for (int way = 0; way < rows; way++) {
        const int dy = way == 1 ? 0 : way == 3 ? 1 : -1, dz = way == 0 ? 0 : -1;
        const uint64_t wanted = flags & ~behind & ~(way == 2 ? above : 0);
        if (!wanted || !find_row(a, word, dy, dz, &row) ||
            !(lattice->starts || row.shift[1] || row.shift[2]))
            continue;
        const uint64_t joined = join_sites(a, word, wanted, &row, 0);
        above = way == 0 ? joined : above;
        behind = way == 1 ? joined : behind;
        VF_ROLLED
        for (int dx = -1; lattice->diagonal && dx <= 1; dx += 2) {
            const uint64_t ends =
                dx < 0 ? vf_starts_in(lattice, index) : vf_ends_in(lattice, index);
            join_sites(a, word, wanted & ~joined & ends, &row, dx);
        }
    }
}

VF_INLINE void join_runs(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    if (!lattice->flags[index])
        return;
    /* NOLINTNEXTLINE(*-branch-clone) */
    VF_CASE(lattice->starts && lattice->dim == 2, join_word(a, (uint32_t)index))
    VF_CASE(lattice->starts && lattice->dim == 3, join_word(a, (uint32_t)index))
    join_word(a, (uint32_t)index);
}
VF_KERNEL(join_runs, vf_label_args, VF_HEAVY)
