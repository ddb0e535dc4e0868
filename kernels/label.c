/* Finds the strands of a slab and joins them into clusters, leaving seams aside. */
#include "label.h"
#include "contacts.h"
#include "launch.h"

VF_INLINE void apply_mask(const vf_label_args *a, int64_t index)
{
    a->masked[index] &= a->fluid[index];
}
VF_KERNEL(apply_mask, vf_label_args, VF_LIGHT)

/* Goes down a few rows, so that each look at one serves twice. */
VF_INLINE void count_strands(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const uint32_t width = lattice->row_words, band = (uint32_t)index / width;
    vf_word word =
        vf_word_at(lattice, a->first_word + (uint32_t)index + band * (a->rows_each - 1) * width);
    const uint32_t end = word.index + VF_MIN(a->rows_each * width, a->end_word - word.index);
    vf_beside above = vf_look(lattice, word, -1, 0);
    VF_ROLLED
    for (;;) {
        const vf_beside here = vf_look(lattice, word, 0, 0);
        vf_contact_sink sink = {NULL, 0, 0};
        const uint64_t heads =
            here.middle ? vf_add_contacts_of(lattice, word, here, above, &sink) : 0;
        a->sites.first_strand[word.index] = (uint32_t)vf_popcount(heads);
        a->first_contact[word.index] = sink.count;
        if (end - word.index <= width)
            return;
        word.index += width;
        above = here;
        if (++word.y == lattice->size[1]) {
            word = vf_word_in(lattice, word.x, 0, word.z + 1);
            above = vf_look(lattice, word, -1, 0);
        }
    }
}
VF_KERNEL(count_strands, vf_label_args, VF_LIGHT)

VF_INLINE void count_labelled_strands(const vf_label_args *a, int64_t index)
{
    a->sites.first_strand[index] =
        (uint32_t)vf_popcount(vf_ends_in(&a->sites.lattice, (uint32_t)index));
    a->first_contact[index] = 0;
}
VF_KERNEL(count_labelled_strands, vf_label_args, VF_LIGHT)

VF_INLINE bool has_any_to_list(const vf_label_args *a, int64_t index)
{
    return (a->sites.first_strand[index] != a->sites.first_strand[index + 1]) |
           (a->first_contact[index] != a->first_contact[index + 1]);
}

VF_INLINE void list_strands(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    uint32_t strand = a->sites.first_strand[index];
    const bool has_contacts = a->first_contact[index] != a->first_contact[index + 1];
    const vf_word word = vf_word_at(lattice, (uint32_t)index);
    uint64_t heads = lattice->starts ? vf_ends_in(lattice, word.index)
                                     : vf_heads(vf_strands_above(lattice, word.index, word.y),
                                                lattice->flags[index]);
    for (; heads; heads &= heads - 1, strand++) {
        a->sites.heads[strand] = (uint64_t)index << 6 | (uint64_t)vf_lowest_bit(heads);
        a->parents[strand] = strand;
    }
    if (has_contacts) {
        vf_contact_sink sink = {a->contacts, a->first_contact[index], word.index};
        vf_find_contacts(lattice, word, &sink);
    }
}
VF_SPARSE_KERNEL(list_strands, vf_label_args, VF_LIGHT, has_any_to_list)

VF_INLINE void join_contacts(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const uint64_t contact = a->contacts[index];
    const vf_word word = vf_word_at(lattice, (uint32_t)(contact >> 12));
    const int bit = (int)(contact >> 6 & 63);

    vf_image image;
    uint32_t at[3] = {word.x * 64 + (uint32_t)bit, word.y, word.z};
    VF_UNROLL
    for (int k = 0; k < 3; k++)
        vf_step(lattice, k, &at[k], vf_contact_step(contact, k), &image.shift[k]);
    const vf_word other = vf_word_in(lattice, at[0] / 64, at[1], at[2]);
    image.node = vf_strand_of(lattice, a->sites.first_strand, other, (int)(at[0] % 64));
    vf_join_strands(a, vf_strand_of(lattice, a->sites.first_strand, word, bit), image);
}
VF_KERNEL(join_contacts, vf_label_args, VF_LIGHT)

VF_INLINE void mark_roots(const vf_label_args *a, int64_t strand)
{
    a->cluster_at_root[strand] = a->parents[strand] == strand;
}
VF_KERNEL(mark_roots, vf_label_args, VF_LIGHT)
