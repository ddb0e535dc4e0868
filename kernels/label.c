/* Finds the strands of a slab and joins them into clusters, leaving seams aside. */
#include "label.h"
#include "contacts.h"
#include "launch.h"

VF_INLINE void apply_mask(const vf_label_args *a, int64_t index)
{
    a->masked[index] &= a->fluid[index];
}
VF_KERNEL(apply_mask, vf_label_args, VF_LIGHT)

VF_INLINE void count_strands(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    const uint64_t bits = lattice->flags[index];
    vf_contact_sink sink = {NULL, 0, 0};
    uint64_t heads = 0;
    if (bits) {
        const vf_word word = vf_word_at(lattice, (uint32_t)index);
        heads = vf_heads(vf_strands_above(lattice, word.index, word.y), bits);
        vf_find_contacts(lattice, word, &sink);
    }
    a->sites.first_strand[index] = (uint32_t)vf_popcount(heads);
    a->first_contact[index] = sink.count;
}
VF_KERNEL(count_strands, vf_label_args, VF_LIGHT)

VF_INLINE void count_labelled_strands(const vf_label_args *a, int64_t index)
{
    a->sites.first_strand[index] =
        (uint32_t)vf_popcount(vf_ends_in(&a->sites.lattice, (uint32_t)index));
    a->first_contact[index] = 0;
}
VF_KERNEL(count_labelled_strands, vf_label_args, VF_LIGHT)

VF_INLINE void list_strands(const vf_label_args *a, int64_t index)
{
    const vf_lattice *lattice = &a->sites.lattice;
    uint32_t strand = a->sites.first_strand[index];
    const bool has_strands = strand != a->sites.first_strand[index + 1];
    const bool has_contacts = a->first_contact[index] != a->first_contact[index + 1];
    if (!has_strands && !has_contacts)
        return;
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
VF_KERNEL(list_strands, vf_label_args, VF_LIGHT)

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
