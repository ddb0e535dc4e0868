/* Tells each strand which droplet it belongs to. */
#include "label.h"
#include "launch.h"

VF_INLINE void answer_for_pieces(const vf_label_args *a, int64_t index)
{
    a->answers[index] = vf_droplet_at(a, (uint32_t)a->asked[index].key);
}
VF_KERNEL(answer_for_pieces, vf_label_args, VF_LIGHT)

VF_INLINE void name_pieces(const vf_label_args *a, int64_t index)
{
    a->seams.droplets[a->pieces[index].root.node] = a->answers[index];
}
VF_KERNEL(name_pieces, vf_label_args, VF_LIGHT)

VF_INLINE uint64_t owner_of(const vf_label_args *a, uint32_t cluster)
{
    const vf_image own = {a->seams.node_of[cluster], {0, 0, 0}};
    if (own.node == VF_NONE)
        return vf_link(vf_droplet_at(a, cluster), VF_NO_SHIFT);
    const uint32_t root = vf_find_shifted(&a->seams.forest, own).node;
    const uint32_t droplet = a->seams.marks[root] & VF_ABSORBED
                                 ? a->seams.droplets[root]
                                 : vf_droplet_at(a, (uint32_t)~a->seams.first[root]);
    return vf_link(droplet, droplet == VF_NONE ? (uint32_t)VF_NO_SHIFT : a->seams.shifts[own.node]);
}

VF_INLINE void find_owners(const vf_label_args *a, int64_t strand)
{
    a->sites.owners[strand] = owner_of(a, vf_cluster_of(a, (uint32_t)strand));
}
VF_KERNEL(find_owners, vf_label_args, VF_LIGHT)
