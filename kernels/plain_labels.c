/* Joins runs by the passages of strands.h and the contacts of contacts.h, and paints them. */
#include "plain_labels.h"
#include "contacts.h"
#include "forest.h"
#include "launch.h"

/* A word has up to 32 runs, which meet each of four rows in at most 64 places. */
enum { MOST_RUNS = 32, MOST_CONTACTS = 4 * 64 + 1, FEW_RUNS = 4 };

VF_INLINE uint32_t runs_up_to(uint64_t bits, int bit)
{
    return (uint32_t)vf_popcount(vf_run_starts(bits) << (63 - bit));
}

VF_INLINE uint32_t run_at(const vf_plain_label_args *a, uint32_t word, int bit)
{
    return a->first_run[word] + runs_up_to(a->lattice.flags[word], bit) - 1;
}

/* Most paths are this short, and steps cost less than a branch that is hard to predict. */
VF_INLINE uint32_t near_root(const vf_plain_label_args *a, uint32_t run)
{
    uint32_t node = run;
    for (int step = 0; step < 3; step++)
        node = vf_atomic_load(&a->parents[node]);
    return node;
}

VF_INLINE void count_plain_runs(const vf_plain_label_args *a, int64_t index)
{
    a->first_run[index] = (uint32_t)vf_popcount(vf_run_starts(a->lattice.flags[index]));
}
VF_KERNEL(count_plain_runs, vf_plain_label_args, VF_LIGHT)

VF_INLINE void plant_plain_runs(const vf_plain_label_args *a, int64_t run)
{
    a->parents[run] = (uint32_t)run;
}
VF_KERNEL(plant_plain_runs, vf_plain_label_args, VF_LIGHT)

/* A run has one passage upwards at most, so no two threads set one parent. */
VF_INLINE void stack_plain_runs(const vf_plain_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->lattice;
    const uint64_t bits = lattice->flags[index];
    if (!bits)
        return;
    const vf_word word = vf_word_at(lattice, (uint32_t)index);
    const uint32_t first = a->first_run[index];
    const uint64_t above = vf_strands_above(lattice, word.index, word.y);
    const uint32_t first_above = above ? a->first_run[word.index - lattice->row_words] : 0;
    for (uint64_t left = vf_passages(above, bits); left; left &= left - 1) {
        const int bit = vf_lowest_bit(left);
        const uint32_t higher = first_above + runs_up_to(above, bit) - 1;
        vf_atomic_store(&a->parents[first + runs_up_to(bits, bit) - 1],
                        vf_atomic_load(&a->parents[higher]));
    }
}
VF_KERNEL(stack_plain_runs, vf_plain_label_args, VF_LIGHT)

VF_INLINE void join_plain_runs(const vf_plain_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->lattice;
    if (!lattice->flags[index])
        return;
    uint64_t contacts[MOST_CONTACTS];
    vf_contact_sink sink = {contacts, 0, 0};
    vf_find_contacts(lattice, vf_word_at(lattice, (uint32_t)index), &sink);
    for (uint32_t i = 0; i < sink.count; i++) {
        const int bit = (int)(contacts[i] >> 6);
        const int64_t rows = vf_contact_step(contacts[i], 1) +
                             vf_contact_step(contacts[i], 2) * (int64_t)lattice->size[1];
        const int64_t other =
            64 * (index + rows * lattice->row_words) + bit + vf_contact_step(contacts[i], 0);
        vf_unite(a->parents, near_root(a, run_at(a, (uint32_t)index, bit)),
                 near_root(a, run_at(a, (uint32_t)(other >> 6), (int)(other & 63))));
    }
}
VF_KERNEL(join_plain_runs, vf_plain_label_args, VF_LIGHT)

VF_INLINE int32_t label_of(const vf_plain_label_args *a, uint32_t run)
{
    uint32_t root = near_root(a, run);
    if (vf_atomic_load(&a->parents[root]) != root)
        root = vf_find(a->parents, root);
    vf_atomic_store(&a->parents[run], root);
    return (int32_t)a->roots_before[root] + 1;
}

/* Neither way has a loop as long as a run, whose end would be hard to predict. */
VF_INLINE void paint_word(const vf_plain_label_args *a, uint32_t word, int width, int32_t *labels)
{
    const uint64_t bits = a->lattice.flags[word];
    const uint32_t first = a->first_run[word], runs = a->first_run[word + 1] - first;
    if (runs <= FEW_RUNS) {
        int32_t of_run[FEW_RUNS] = {0}, start[FEW_RUNS] = {0}, end[FEW_RUNS] = {0};
        uint64_t starts = vf_run_starts(bits), ends = vf_run_ends(bits);
        for (uint32_t run = 0; run < runs; run++, starts &= starts - 1, ends &= ends - 1) {
            of_run[run] = label_of(a, first + run);
            start[run] = vf_lowest_bit(starts);
            end[run] = vf_lowest_bit(ends);
        }
        for (int x = 0; x < width; x++) {
            int32_t label = 0;
            for (int run = 0; run < FEW_RUNS; run++)
                label |= of_run[run] & -((x >= start[run]) & (x <= end[run]));
            labels[x] = label;
        }
        return;
    }
    int32_t of_run[MOST_RUNS];
    for (uint32_t run = 0; run < runs; run++)
        of_run[run] = label_of(a, first + run);
    for (int x = 0; x < width; x++)
        labels[x] = 0;
    for (uint64_t left = bits; left; left &= left - 1)
        labels[vf_lowest_bit(left)] = of_run[runs_up_to(bits, vf_lowest_bit(left)) - 1];
}

VF_INLINE void paint_plain_runs(const vf_plain_label_args *a, int64_t index)
{
    const uint32_t row = (uint32_t)index / a->lattice.row_words;
    const uint32_t x = 64 * ((uint32_t)index - row * a->lattice.row_words);
    const uint32_t word = a->first_word + (uint32_t)index, left = a->lattice.size[0] - x;
    int32_t *labels = a->labels + (size_t)row * a->lattice.size[0] + x;
    if (left >= 64)
        paint_word(a, word, 64, labels);
    else
        paint_word(a, word, (int)left, labels);
}
VF_KERNEL(paint_plain_runs, vf_plain_label_args, VF_LIGHT)
