/* Pairs droplets that are each other's first choice: the nearest, or the one with the same id. */
#include "match.h"
#include "launch.h"
#include "sweep.h"

/* The distance is rounded alike from either end, and whichever way the point was found. */
VF_INLINE void consider(const vf_space *space, int dim, const double *point, uint32_t place,
                        const double own[3], uint32_t shift, vf_choice *best)
{
    const double distance2 = vf_way_to(space, dim, own, point, place, shift).distance2;
    if (distance2 > best->distance2)
        return;
    const bool tied = distance2 == best->distance2 && best->index != VF_NONE;
    const vf_choice found = {distance2, place, tied ? (uint32_t)VF_CHOICE_TIED : shift};
    *best = found;
}

/* How far a walk of the tree must still look. Once tied, only a nearer point changes anything. */
VF_INLINE double still_to_search(const vf_choice *best, const vf_view *view)
{
    const bool tied = best->shift == VF_CHOICE_TIED;
    if (tied && best->distance2 == 0)
        return -1;
    if (view->shift == VF_NO_SHIFT)
        return vf_from_ordered_bits(vf_ordered_bits(best->distance2) - tied);
    const double reach = (sqrt(best->distance2) + view->slack) * (1 + 0x1p-40);
    return reach * reach;
}

enum { MOST_POINTS_SEEN = 1000 };

/* The nearest point within `radius`, among the images that lie within `image_radius`. */
VF_INLINE vf_choice nearest_within(const vf_search *search, int dim, bool by_tree,
                                   const double own[3], double radius, double image_radius,
                                   int64_t *seen)
{
    const vf_space *space = &search->space;
    const double *points = by_tree ? search->tree.cloud.at : search->bins.cloud.at;
    vf_choice best = {radius * radius, VF_NONE, VF_NO_SHIFT};
    const double low[3] = {-radius, -radius, -radius}, high[3] = {radius, radius, radius};
    vf_images images = vf_images_near(space, dim, own, image_radius);
    do {
        const vf_view view = vf_view_from(space, dim, own, images.now);
        vf_ball ball = by_tree ? vf_ball_in_tree()
                               : vf_box_in_bins(space, dim, &search->bins, &view, low, high);
        vf_stretch stretch;
        while (by_tree ? vf_next_in_tree(space, dim, &search->tree, &ball, view.at,
                                         still_to_search(&best, &view), true, &stretch)
                       : vf_next_in_bins(&search->bins, dim, &ball, &stretch)) {
            *seen += 1 + (int64_t)(stretch.end - stretch.begin);
            if (!by_tree && *seen > MOST_POINTS_SEEN)
                return best;
            for (uint32_t place = stretch.begin; place < stretch.end; place++)
                consider(space, dim, points + (size_t)place * dim, place, own, view.shift, &best);
        }
    } while (vf_next_image(&images, dim));
    return best;
}

VF_INLINE void write_choice(const vf_choose_args *a, const vf_cloud *cloud, const double own[3],
                            int64_t asker, vf_choice choice)
{
    if (a->other.slab.split)
        vf_depend_on_ball(&a->other, a->counts, own, sqrt(choice.distance2));
    if (choice.index != VF_NONE) {
        const uint32_t slot = cloud->slots[choice.index];
        choice.index = a->other_indices ? (uint32_t)a->other_indices[slot] : slot;
    }
    if (choice.shift == VF_CHOICE_TIED)
        choice.index = VF_NONE;
    a->choices[a->askers.slots[asker]] = choice;
}

VF_INLINE void choose_by_bins(const vf_choose_args *a, int dim, int64_t asker)
{
    double own[3];
    vf_load_point(a->askers.at, dim, (size_t)asker, own);
    vf_choice choice = {0, VF_NONE, VF_NO_SHIFT};
    if (!vf_in_slab(&a->askers_slab, own[dim - 1]) || vf_count_of(a->other_count) == 0) {
        a->choices[a->askers.slots[asker]] = choice;
        return;
    }
    int64_t seen = 0;
    double radius = 0.3 * a->other.bins.spacing;
    for (bool done = false; !done;) {
        radius = vf_min(radius, a->max_move);
        choice = nearest_within(&a->other, dim, false, own, radius, radius, &seen);
        done = choice.index != VF_NONE || radius == a->max_move;
        if (seen > MOST_POINTS_SEEN) {
            a->choices[a->askers.slots[asker]].shift = VF_CHOICE_PENDING;
            vf_claim(a->counts, a->hard, 1);
            return;
        }
        radius *= 2;
    }
    write_choice(a, &a->other.bins.cloud, own, asker, choice);
}

VF_INLINE void choose_by_bins2(const vf_choose_args *a, int64_t asker)
{
    choose_by_bins(a, 2, asker);
}
VF_KERNEL(choose_by_bins2, vf_choose_args, VF_HEAVY)

VF_INLINE void choose_by_bins3(const vf_choose_args *a, int64_t asker)
{
    choose_by_bins(a, 3, asker);
}
VF_KERNEL(choose_by_bins3, vf_choose_args, VF_HEAVY)

VF_INLINE void choose_by_tree(const vf_choose_args *a, int64_t asker)
{
    if (a->choices[a->askers.slots[asker]].shift != VF_CHOICE_PENDING)
        return;
    const int dim = a->other.space.dim;
    double own[3];
    vf_load_point(a->askers.at, dim, (size_t)asker, own);
    /* The nearest in one image tells which other images could hold a nearer one. */
    int64_t seen = 0;
    vf_choice choice = nearest_within(&a->other, dim, true, own, a->max_move, 0, &seen);
    const double radius = vf_min(sqrt(choice.distance2) * (1 + 0x1p-40), a->max_move);
    if (a->other.space.rounding > 0)
        choice = nearest_within(&a->other, dim, true, own, radius,
                                vf_min(radius, a->other.space.extent), &seen);
    write_choice(a, &a->other.tree.cloud, own, asker, choice);
}
VF_KERNEL(choose_by_tree, vf_choose_args, VF_HEAVY)

VF_INLINE void in_periods(const vf_space *space, const double *points, size_t which, double at[3])
{
    double offset[3];
    vf_load_point(points, space->dim, which, offset);
    VF_EACH_AXIS (k, 3)
        offset[k] -= space->low[k];
    VF_EACH_AXIS (k, 3)
        at[k] = vf_in_periods(space, 3, offset, k);
}

/* The asker is first carried along with its box, which may breathe or shear between the frames. */
VF_INLINE void choose_by_id(const vf_choose_args *a, int64_t asker)
{
    const uint64_t id = a->askers_ids[asker];
    const int64_t count = a->other_count.bound;
    int64_t found = asker;
    if (found >= count || a->other_ids[found] != id)
        found = vf_count_below(a->other_ids, count, id);
    vf_choice choice = {0, VF_NONE, VF_NO_SHIFT};
    if (found < count && a->other_ids[found] == id)
        choice.index = a->other_first + (uint32_t)found;
    if (choice.index != VF_NONE && a->other.space.rounding > 0) {
        double own[3], other[3], way[3] = {0, 0, 0};
        in_periods(&a->askers_space, a->askers.at, (size_t)asker, own);
        in_periods(&a->other.space, a->other.points, (size_t)found, other);
        VF_EACH_AXIS (k, 3) {
            double periods = other[k] - own[k];
            VF_EACH_AXIS (j, 3)
                periods -= a->change.lean[j][k] * own[j];
            VF_EACH_AXIS (j, k + 1)
                way[j] += periods * a->other.space.cell[k][j];
        }
        choice.shift = vf_shorten_way(&a->other.space, way);
    }
    a->choices[asker] = choice;
}
VF_KERNEL(choose_by_id, vf_choose_args, VF_LIGHT)

/* Enters a droplet in the lists that follow from its fate. */
VF_INLINE void enlist(const vf_pair_args *a, int64_t own, vf_fate fate)
{
    if (fate.partner == VF_NONE && !(fate.shift & VF_KIN_BIT))
        a->lone[vf_claim(a->counts, VF_LONE, 1)] =
            (uint32_t)own | (a->own_is_past ? VF_PAST_BIT : 0);
    if (!a->own_is_past) {
        a->new_before[own] = fate.partner == VF_NONE;
    } else if (a->settled) {
        const bool settled =
            fate.partner == a->own.directory.first + own && fate.shift == VF_NO_SHIFT;
        a->settled[own] = settled;
        if (!settled && !vf_atomic_load(&a->counts->unsettled))
            vf_atomic_store(&a->counts->unsettled, 1);
    }
}

/* A crystal that moves by a whole spacing seems to lie still, but its droplets are then no more
 * like their partners than like their neighbours. About a thousand droplets are asked. */
VF_INLINE void compare_sizes(const vf_pair_args *a, int64_t own, uint32_t partner)
{
    const uint32_t index = a->own.directory.first + (uint32_t)own;
    const uint32_t skipped =
        (1U << vf_highest_bit((uint64_t)vf_count_of(a->past_total) / 1024 | 1)) - 1;
    if (index & skipped || a->past_offsets[own] == a->past_offsets[own + 1])
        return;
    const uint32_t neighbour = vf_link_droplet(a->past_links[a->past_offsets[own]]);
    const int64_t size = a->own.sizes[own];
    const double after =
        vf_mismatch2(a->dim, size, a->other.sizes[vf_position(&a->other.directory, partner)]);
    const double beside =
        vf_mismatch2(a->dim, size, a->own.sizes[vf_position(&a->own.directory, neighbour)]);
    vf_atomic_add(&a->counts->signs.asked, 1);
    if (beside > 4)
        vf_atomic_add(&a->counts->signs.distinct, 1);
    if (vf_max(after, beside) > 4)
        vf_atomic_add(after < beside ? &a->counts->signs.alike : &a->counts->signs.unlike, 1);
}

VF_INLINE void pair_droplets(const vf_pair_args *a, int64_t own)
{
    const vf_choice choice = a->own.choices[own];
    vf_fate fate = {VF_NONE, (uint32_t)(a->own_is_past ? VF_EVENT_DEATH : VF_EVENT_BIRTH)};
    if (choice.shift == VF_CHOICE_TIED) {
        fate.shift = VF_EVENT_UNMATCHED;
    } else if (choice.index != VF_NONE) {
        const vf_choice back = a->other.choices[vf_position(&a->other.directory, choice.index)];
        if (back.index == a->own.directory.first + own) {
            fate.partner = choice.index;
            fate.shift = choice.shift;
        } else if (back.shift == VF_CHOICE_TIED && back.distance2 == choice.distance2) {
            fate.shift = VF_EVENT_UNMATCHED;
        }
    }
    a->own.fates[own] = fate;
    enlist(a, own, fate);
    if (!a->own_is_past || !a->seeks_doubts)
        return;
    if (vf_is_in_doubt(a, own))
        vf_atomic_store(&a->counts->signs.doubts, 1);
    if (fate.partner != VF_NONE && a->own.sizes)
        compare_sizes(a, own, fate.partner);
}
VF_KERNEL(pair_droplets, vf_pair_args, VF_LIGHT)

VF_INLINE void enlist_again(const vf_pair_args *a, int64_t own)
{
    enlist(a, own, a->own.fates[own]);
}
VF_KERNEL(enlist_again, vf_pair_args, VF_LIGHT)

/* The first frame has no fates, and all its tracks are new. */
VF_INLINE void number_tracks(const vf_pair_args *a, int64_t own)
{
    const uint32_t index = a->own.directory.first + (uint32_t)own;
    vf_star star = a->own.stars[own];
    int64_t track = index;
    if (a->own.fates && a->own.fates[own].partner == VF_NONE) {
        track = a->past_counts->tracks + a->new_on_earlier_ranks + a->new_before[own];
    } else if (a->own.fates) {
        const uint32_t partner = vf_position(&a->other.directory, a->own.fates[own].partner);
        track = a->other.tracks[partner];
        star.touches |= a->other.stars[partner].touches;
    }
    a->own.tracks[own] = a->ids ? (int64_t)VF_ID_KEY(a->ids[own]) : track;
    a->bordering[own] = star.touches != 0;
    if (star.twin != VF_NONE) {
        vf_atomic_add64(&a->counts->coincident, 1);
        vf_atomic_max64(&a->counts->first_twins, ~vf_link(index, star.twin));
    }
}
VF_KERNEL(number_tracks, vf_pair_args, VF_LIGHT)

VF_INLINE void count_tracks(const vf_pair_args *a, int64_t once)
{
    (void)once;
    a->counts->tracks = a->past_counts->tracks + a->new_on_other_ranks +
                        (a->own.fates ? a->counts->new_tracks : a->counts->tally[VF_DROPLETS]);
}
VF_KERNEL(count_tracks, vf_pair_args, VF_LIGHT)
