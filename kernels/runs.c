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

/* Joins a run to those that hold the row's sites from `first` to `last`, counted from its word. */
VF_INLINE void join_run(const vf_label_args *a, const vf_run *run, const row_beside *row, int first,
                        int last)
{
    const vf_sites *sites = &a->sites;
    const vf_lattice *lattice = &sites->lattice;
    const uint64_t key = lattice->starts ? vf_key_of(a, run->word.index, run->start) : 0;
    vf_segment segment;
    for (int64_t x = row->x + first;
         vf_next_segment(&sites->tiling, &x, row->x + last, &segment);) {
        const vf_word word = vf_word_in(lattice, segment.column, row->y, row->z);
        const uint64_t met = lattice->flags[word.index] & vf_segment_bits(&segment);
        uint64_t marks = met & (vf_starts_in(lattice, word.index) | 1ULL << segment.bit);
        for (; marks; marks &= marks - 1) {
            const int bit = vf_lowest_bit(marks);
            if (lattice->starts && vf_key_of(a, word.index, bit) != key)
                continue;
            const vf_image other = {vf_strand_of(lattice, sites->first_strand, word, bit),
                                    {segment.shift, row->shift[1], row->shift[2]}};
            vf_join_strands(a, vf_strand_of(lattice, sites->first_strand, run->word, run->start),
                            other);
        }
    }
}

VF_INLINE void join_runs(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const uint64_t starts = vf_starts_in(lattice, (uint32_t)index);
    if (!starts)
        return;
    const vf_word word = vf_word_at(lattice, (uint32_t)index);
    row_beside row = {word.y, word.z, 64LL * word.x, {0, 0, 0}};
    if (lattice->starts && (starts & 1)) {
        const vf_run run = vf_run_at(&a->sites, word, 0);
        join_run(a, &run, &row, -1, -1);
    }
    /* The row above, then those behind: in line, above and below. */
    const int reach = lattice->diagonal, rows = lattice->dim == 2 ? 1 : 2 + 2 * reach;
    VF_ROLLED
    for (int way = 0; way < rows; way++) {
        const int dy = way == 1 ? 0 : way == 3 ? 1 : -1, dz = way == 0 ? 0 : -1;
        if (!find_row(a, word, dy, dz, &row) || !(lattice->starts || row.shift[1] || row.shift[2]))
            continue;
        for (uint64_t left = starts; left; left &= left - 1) {
            const vf_run run = vf_run_at(&a->sites, word, vf_lowest_bit(left));
            join_run(a, &run, &row, run.start - reach, run.end + reach);
        }
    }
}
VF_KERNEL(join_runs, vf_label_args, VF_HEAVY)
