/* Goes through the points within a ball, in every image, by the bins or else by the tree. Both find
 * the same points at the same distances, though in another order. */
#ifndef VF_SWEEP_H
#define VF_SWEEP_H

#include "search.h"

/* A point's image, and the way to it as lengths. */
typedef struct {
    double way[3], distance2;
    uint32_t slot, shift;
} vf_found;

typedef struct {
    const vf_search *search;
    double centre[3];
    double radius; /* may shrink on the way */
    vf_images images;
    vf_view view;
    vf_ball ball;
    vf_stretch stretch;
} vf_sweep;

VF_INLINE vf_found vf_way_to(const vf_space *space, int dim, const double from[3],
                             const double *point, uint32_t slot, uint32_t shift)
{
    vf_found found = {{0, 0, 0}, 0, slot, shift};
    VF_EACH_AXIS (k, dim) {
        double gap = point[k] - from[k];
        if (shift != VF_NO_SHIFT)
            gap += vf_shift_length(space, shift, k);
        found.way[k] = gap * space->spacing[k];
        found.distance2 = fma(found.way[k], found.way[k], found.distance2);
    }
    return found;
}

/* `link` names a slot and a shift. */
VF_INLINE vf_found vf_way_to_link(const vf_search *search, const double from[3], uint64_t link)
{
    const uint32_t slot = vf_link_droplet(link);
    return vf_way_to(&search->space, search->space.dim, from,
                     search->points + (size_t)slot * search->space.dim, slot, (uint32_t)link);
}

VF_INLINE void vf_enter_image(vf_sweep *s)
{
    const vf_space *space = &s->search->space;
    const double low[3] = {-s->radius, -s->radius, -s->radius};
    const double high[3] = {s->radius, s->radius, s->radius};
    s->view = vf_view_from(space, space->dim, s->centre, s->images.now);
    s->ball = s->search->bins.crowded
                  ? vf_ball_in_tree()
                  : vf_box_in_bins(space, space->dim, &s->search->bins, &s->view, low, high);
    s->stretch.begin = s->stretch.end = 0;
}

/* Where bins are crowded, the tree must have been built. */
VF_INLINE void vf_start_sweep(vf_sweep *s, const vf_search *search, const double centre[3],
                              double radius)
{
    const vf_space *space = &search->space;
    s->search = search;
    VF_EACH_AXIS (k, 3)
        s->centre[k] = centre[k];
    s->radius = radius;
    s->images = vf_images_near(space, space->dim, centre, vf_min(radius, space->extent));
    vf_enter_image(s);
}

VF_INLINE bool vf_next_stretch(vf_sweep *s)
{
    const vf_search *search = s->search;
    const int dim = search->space.dim;
    const double reach = (s->radius + s->view.slack) * (1 + 0x1p-40);
    if (search->bins.crowded ? vf_next_in_tree(&search->space, dim, &search->tree, &s->ball,
                                               s->view.at, reach * reach, true, &s->stretch)
                             : vf_next_in_bins(&search->bins, dim, &s->ball, &s->stretch))
        return true;
    if (!vf_next_image(&s->images, dim))
        return false;
    vf_enter_image(s);
    return true;
}

VF_INLINE bool vf_next_found(vf_sweep *s, vf_found *found)
{
    const vf_search *search = s->search;
    const vf_cloud *cloud = search->bins.crowded ? &search->tree.cloud : &search->bins.cloud;
    do
        while (s->stretch.begin < s->stretch.end) {
            const size_t place = s->stretch.begin++;
            *found = vf_way_to(&search->space, search->space.dim, s->centre,
                               cloud->at + place * search->space.dim, cloud->slots[place],
                               s->view.shift);
            if (found->distance2 <= s->radius * s->radius)
                return true;
        }
    while (vf_next_stretch(s));
    return false;
}

/* Notes that a result depends on all points in the ball. */
VF_INLINE void vf_depend_on_ball(const vf_search *search, vf_counts *counts, const double centre[3],
                                 double radius)
{
    if (!search->slab.split)
        return;
    const int dim = search->space.dim;
    const double height = dim == 2 ? centre[1] : centre[2];
    const double reach = radius * search->space.per_spacing[dim - 1] * (1 + 0x1p-40);
    vf_depend_on(&search->slab, counts, height - reach, height + reach);
}

typedef struct {
    double distance2;
    uint64_t link; /* the slot and the shift, which also break ties */
} vf_near;

/* Which points count. Without sizes, any size does. */
typedef struct {
    double farthest;
    uint32_t left_out; /* a slot */
    const int64_t *sizes;
    int64_t least_size;
} vf_filter;

/* Lists the `wanted` nearest points that count, in order. Returns how many there are. */
VF_INLINE int vf_nearest_few(const vf_search *search, vf_counts *counts, const double centre[3],
                             vf_filter filter, int wanted, vf_near *nearest)
{
    vf_sweep sweep;
    vf_found found;
    int count = 0;
    double radius = (search->space.dim == 2 ? 0.7 * sqrt((double)wanted) : 1.5 + wanted / 45.0) *
                    search->bins.spacing;
    for (;;) {
        count = 0;
        vf_start_sweep(&sweep, search, centre, vf_min(radius, filter.farthest));
        while (vf_next_found(&sweep, &found)) {
            const vf_near near = {found.distance2, vf_link(found.slot, found.shift)};
            if (found.slot == filter.left_out ||
                (filter.sizes && filter.sizes[found.slot] < filter.least_size))
                continue;
            int at = count;
            for (; at > 0 && (nearest[at - 1].distance2 != near.distance2
                                  ? nearest[at - 1].distance2 > near.distance2
                                  : nearest[at - 1].link > near.link);
                 at--)
                if (at < wanted)
                    nearest[at] = nearest[at - 1];
            if (at < wanted)
                nearest[at] = near;
            count += count < wanted;
            if (count == wanted)
                sweep.radius =
                    vf_min(sweep.radius, sqrt(nearest[count - 1].distance2) * (1 + 0x1p-40));
        }
        if (count == wanted || radius >= filter.farthest)
            break;
        radius *= 2;
    }
    vf_depend_on_ball(search, counts, centre, sweep.radius);
    return count;
}

#endif
