/* Links as a rule finds them, in any order and any number of times, and the kernels that make a
 * graph of them. */
#ifndef VF_LINK_SET_H
#define VF_LINK_SET_H

#include "../space.h"

/* What is known of a link, as `own` sees it. The first two words are its key for routing. */
typedef struct {
    uint32_t other, own, shift; /* each is 0 in an empty slot, and 1 more in a full one */
    uint32_t linked;            /* or else only measured */
    uint64_t lines[3];          /* of the lattice that cross the face, along each axis */
} vf_link_end;

/* A hash table. Its order depends on races, and its contents do not. */
typedef struct {
    vf_link_end *slots;
    uint32_t room;
    uint32_t *full; /* set if a link found no slot */
} vf_link_set;

VF_INLINE vf_link_end vf_other_end(vf_link_end end)
{
    const uint32_t own = end.own;
    end.own = end.other;
    end.other = own;
    end.shift = vf_opposite_shift(end.shift);
    return end;
}

VF_INLINE bool vf_claim_word(uint32_t *word, uint32_t value)
{
    uint32_t old = vf_atomic_load(word);
    if (old == 0)
        old = vf_atomic_swap_if(word, 0, value + 1);
    return old == 0 || old == value + 1;
}

/* A key is claimed word by word, with no lock. Whoever sets the last has matched the others.
 * Returns whether the link is known to be `linked` by now. */
VF_INLINE bool vf_add_link(const vf_link_set *set, vf_link_end end)
{
    enum { MOST_PROBES = 128 };
    if (!vf_link_is_listed(end.own, vf_link(end.other, end.shift)))
        end = vf_other_end(end);
    const uint64_t hash = vf_scramble(vf_scramble(vf_link(end.own, end.other)) + end.shift);
    uint32_t at = (uint32_t)((hash >> 32) * set->room >> 32);
    VF_ROLLED
    for (int probe = 0; probe < MOST_PROBES; probe++) {
        vf_link_end *slot = &set->slots[at];
        if (vf_claim_word(&slot->own, end.own) && vf_claim_word(&slot->other, end.other) &&
            vf_claim_word(&slot->shift, end.shift)) {
            if (end.linked)
                vf_atomic_store(&slot->linked, 1);
            VF_EACH_AXIS (k, 3)
                if (end.lines[k])
                    vf_atomic_add64(&slot->lines[k], end.lines[k]);
            return vf_atomic_load(&slot->linked);
        }
        at = at + 1 < set->room ? at + 1 : 0;
    }
    vf_atomic_store(set->full, 1);
    return true;
}

typedef struct {
    vf_link_set set;
    vf_link_end *ends;
    uint32_t *marks; /* for each slot, and then for each sorted end */
    vf_sort_job sort;
    uint32_t first; /* of this rank's droplets */
    int index_bits;
    double line_area[3];
    bool areas_given; /* as ordered bits: in lines[0] from the listed end, or else in lines[1] */

    uint32_t *offsets;
    uint64_t *links;
    double *areas; /* or NULL */
} vf_graph_args;

/* link_set.c: twice for each slot, round a scan; for each end, before each of two sorts; twice for
 * each sorted end, round a scan; for each droplet and one more. */
VF_DECLARE_KERNEL(count_link_ends, vf_graph_args)
VF_DECLARE_KERNEL(list_link_ends, vf_graph_args)
VF_DECLARE_KERNEL(key_ends_by_shift, vf_graph_args)
VF_DECLARE_KERNEL(key_ends_by_droplets, vf_graph_args)
VF_DECLARE_KERNEL(mark_linked_ends, vf_graph_args)
VF_DECLARE_KERNEL(write_linked_ends, vf_graph_args)
VF_DECLARE_KERNEL(find_row_starts, vf_graph_args)

#endif
