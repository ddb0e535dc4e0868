/* Makes one droplet of all the parts that have one label. */
#include "centres.h"
#include "keys.h"
#include "launch.h"

/* Moves the sums so that their centre is in the field. Returns by how many periods. */
VF_INLINE vf_image bring_into_field(const vf_sites *sites, vf_moments *moments)
{
    vf_moments copy = *moments;
    vf_image by = {0, {0, 0, 0}};
    double centre[3] = {0, 0, 0};
    vf_find_centre(sites, &copy, centre, by.shift);
    VF_EACH_AXIS (k, 3)
        by.shift[k] = -by.shift[k];
    vf_shift_moments(moments, sites->lattice.dim, by.shift, &sites->tiling);
    return by;
}

VF_INLINE void list_parts(const vf_part_args *p, int64_t strand)
{
    const vf_label_args *a = &p->label;
    const uint32_t cluster = a->cluster_at_root[strand];
    if (a->parents[strand] != strand || vf_droplet_at(a, cluster) == VF_NONE)
        return;
    const uint64_t head = a->sites.heads[strand];
    vf_part part;
    part.marks = vf_whole_cluster(a, cluster, &part.moments);
    part.key = vf_scramble(vf_key_of(a, (uint32_t)(head >> 6), (int)(head & 63)));
    part.shift = VF_NO_SHIFT;
    bring_into_field(&a->sites, &part.moments);
    p->parts[a->droplet_of[cluster]] = part;
}
VF_KERNEL(list_parts, vf_part_args, VF_HEAVY)

VF_INLINE void key_parts(const vf_part_args *p, int64_t part)
{
    p->sort.keys[part] = p->parts[part].key;
    p->sort.values[part] = p->leaders[part] = (uint32_t)part;
}
VF_KERNEL(key_parts, vf_part_args, VF_LIGHT)

/* The image of a part whose centre is within half a period of the anchor's, to the site. */
VF_INLINE vf_image image_near(const vf_sites *sites, const vf_part *part, const vf_part *anchor)
{
    const vf_tiling *tiling = &sites->tiling;
    int64_t way[3] = {0, 0, 0};
    VF_EACH_AXIS (k, sites->lattice.dim)
        if (tiling->periodic[k])
            way[k] = vf_site_below_centre(&anchor->moments, k) -
                     vf_site_below_centre(&part->moments, k) + tiling->size[k] / 2;
    vf_image image = {0, {0, 0, 0}};
    vf_wrap_site(tiling, way, image.shift);
    return image;
}

/* The first of the members takes the sums of all, which lie round the largest. */
VF_INLINE void total_members(const vf_part_args *p, const uint32_t *members, int64_t count)
{
    const vf_sites *sites = &p->label.sites;
    vf_part *leader = &p->parts[members[0]];
    const vf_part *largest = leader;
    for (int64_t i = 1; i < count; i++)
        if (p->parts[members[i]].moments.term[VF_N] > largest->moments.term[VF_N])
            largest = &p->parts[members[i]];

    vf_moments total = {{0}};
    uint32_t marks = 0;
    for (int64_t i = 0; i < count; i++) {
        vf_part *part = &p->parts[members[i]];
        const vf_image image = image_near(sites, part, largest);
        vf_moments moved = part->moments;
        vf_shift_moments(&moved, sites->lattice.dim, image.shift, &sites->tiling);
        vf_add_moments(&total, &moved);
        marks |= part->marks;
        part->marks = VF_ABSORBED;
        part->shift = vf_pack_shift(image.shift);
        p->leaders[members[i]] = members[0];
    }
    const uint32_t further = vf_pack_shift(bring_into_field(sites, &total).shift) - VF_NO_SHIFT;
    for (int64_t i = 0; i < count; i++)
        p->parts[members[i]].shift += further;
    leader->moments = total;
    leader->marks = marks;
}

VF_INLINE void total_parts(const vf_part_args *p, int64_t place)
{
    const uint64_t *keys = p->sort.sorted_keys;
    if (place > 0 && keys[place - 1] == keys[place])
        return;
    int64_t end = place + 1;
    while (end < p->sort.count && keys[end] == keys[place])
        end++;
    if (end > place + 1)
        total_members(p, p->sort.sorted_values + place, end - place);
}
VF_KERNEL(total_parts, vf_part_args, VF_HEAVY)

VF_INLINE void make_clusters_of_parts(const vf_part_args *p, int64_t part)
{
    vf_store_sums(&p->label.sums, (uint32_t)part, &p->parts[part].moments);
    p->label.marks[part] = p->parts[part].marks;
    p->label.seams.node_of[part] = VF_NONE;
}
VF_KERNEL(make_clusters_of_parts, vf_part_args, VF_LIGHT)

VF_INLINE void name_leaders(const vf_part_args *p, int64_t part)
{
    p->droplets[part] = vf_droplet_at(&p->label, (uint32_t)part);
}
VF_KERNEL(name_leaders, vf_part_args, VF_LIGHT)

VF_INLINE void name_parts(const vf_part_args *p, int64_t part)
{
    p->owners[part] = vf_link(p->droplets[part], p->parts[part].shift);
}
VF_KERNEL(name_parts, vf_part_args, VF_LIGHT)

VF_INLINE void rename_strands(const vf_part_args *p, int64_t strand)
{
    uint64_t *owner = &p->label.sites.owners[strand];
    const uint64_t whole = p->owners[vf_position(&p->directory, vf_link_droplet(*owner))];
    const uint32_t droplet = vf_link_droplet(whole);
    const uint32_t shift = (uint32_t)*owner + (uint32_t)whole - VF_NO_SHIFT;
    *owner = vf_link(droplet, droplet == VF_NONE ? (uint32_t)VF_NO_SHIFT : shift);
}
VF_KERNEL(rename_strands, vf_part_args, VF_LIGHT)
