/* Grows cores over the droplet phase by one step a round. A round reads only what earlier ones have
 * settled, so the order of its work cannot matter, and it visits only words that may grow. */
#include "launch.h"
#include "separate.h"

VF_INLINE uint32_t *labels_of(const vf_core_args *a, vf_word word)
{
    const vf_lattice *lattice = &a->slab.sites.lattice;
    return a->labels + ((int64_t)word.z * lattice->size[1] + word.y) * lattice->size[0] +
           64LL * word.x;
}

VF_INLINE void paint_cores(const vf_core_args *a, int64_t index)
{
    const vf_sites *cores = &a->slab.sites;
    const vf_word word = vf_word_at(&cores->lattice, (uint32_t)index);
    uint32_t *labels = labels_of(a, word);
    uint64_t kept = 0;
    for (uint64_t starts = vf_starts_in(&cores->lattice, word.index); starts;
         starts &= starts - 1) {
        const vf_run run = vf_run_at(cores, word, vf_lowest_bit(starts));
        const uint32_t core = vf_link_droplet(vf_owner_at(cores, word, run.start));
        if (core == VF_NONE)
            continue;
        kept |= run.bits;
        for (int bit = run.start; bit <= run.end; bit++)
            labels[bit] = core + 1;
    }
    a->fresh[index] = kept;
    a->free_sites[index] &= ~kept;
}
VF_KERNEL(paint_cores, vf_core_args, VF_HEAVY)

/* Each free site takes the label of its first neighbour that has one. */
VF_INLINE void reach_sites(const vf_core_args *a, int64_t place)
{
    const vf_sites *sites = &a->slab.sites;
    const vf_word word = vf_word_at(&sites->lattice, a->queue[place]);
    uint32_t *labels = labels_of(a, word);
    uint64_t left = a->free_sites[word.index];
    for (int i = 0; left && i < a->step_count; i++) {
        const int8_t *step = a->steps[i];
        int64_t x = 64LL * word.x + step[0];
        const int64_t row =
            vf_row_near(&a->slab, &x, (int64_t)word.y + step[1], (int64_t)word.z + step[2]);
        uint64_t reached = row < 0 ? 0 : left & vf_bits_from(sites, a->grown, row, x, 0);
        for (left &= ~reached; reached; reached &= reached - 1) {
            const int bit = vf_lowest_bit(reached);
            int64_t from = x + bit;
            int32_t shift;
            vf_wrap_along(&sites->tiling, 0, &from, &shift);
            labels[bit] = a->labels[row * sites->tiling.size[0] + from];
        }
    }
    a->fresh[word.index] = a->free_sites[word.index] & ~left;
    a->free_sites[word.index] = left;
}
VF_KERNEL(reach_sites, vf_core_args, VF_HEAVY)

VF_INLINE void queue_word(const vf_core_args *a, int64_t word, uint64_t bits)
{
    if (word >= a->slab.sites.own_words || !(a->free_sites[word] & bits))
        return;
    const uint32_t last = vf_atomic_load(&a->queued_in[word]);
    if (last != a->round && vf_atomic_swap_if(&a->queued_in[word], last, a->round) == last)
        a->next_queue[vf_atomic_add(&a->growth->queued, 1)] = (uint32_t)word;
}

/* Queues the words of a row that have free sites within `reach` of the fresh ones. */
VF_INLINE void queue_row(const vf_core_args *a, vf_word word, uint64_t fresh, int dy, int dz,
                         int reach)
{
    const vf_sites *sites = &a->slab.sites;
    int64_t first = 64LL * word.x;
    const int64_t row = vf_row_near(&a->slab, &first, (int64_t)word.y + dy, (int64_t)word.z + dz);
    const int64_t last = first + vf_highest_bit(fresh) + reach;
    vf_segment s;
    for (int64_t x = first + vf_lowest_bit(fresh) - reach;
         row >= 0 && vf_next_segment(&sites->tiling, &x, last, &s);)
        queue_word(a, row * sites->lattice.row_words + s.column, vf_segment_bits(&s));
}

VF_INLINE void settle_sites(const vf_core_args *a, int64_t place)
{
    const vf_lattice *lattice = &a->slab.sites.lattice;
    const uint32_t index = a->queue ? a->queue[place] : (uint32_t)place;
    const uint64_t fresh = a->fresh[index];
    if (!fresh)
        return;
    a->grown[index] |= fresh;
    if (!vf_atomic_load(&a->growth->grew))
        vf_atomic_store(&a->growth->grew, 1);
    const vf_word word = vf_word_at(lattice, index);
    queue_row(a, word, fresh, 0, 0, 1);
    for (int i = 0; i < a->step_count; i++)
        if (a->steps[i][0] == 0)
            queue_row(a, word, fresh, a->steps[i][1], a->steps[i][2], lattice->diagonal);
}
VF_KERNEL(settle_sites, vf_core_args, VF_HEAVY)

/* What has grown on other ranks may reach these. */
VF_INLINE void queue_outer_layers(const vf_core_args *a, int64_t index)
{
    queue_word(a, index, ~0ULL);
    queue_word(a, a->slab.sites.own_words - 1 - index, ~0ULL);
}
VF_KERNEL(queue_outer_layers, vf_core_args, VF_LIGHT)
