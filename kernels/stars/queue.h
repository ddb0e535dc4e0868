/* Finds the points round a cell. They are first marked, stretch by stretch, and then taken out one
 * by one, so that all threads of a warp write the same place of their lists at once. */
#ifndef VF_QUEUE_H
#define VF_QUEUE_H

#include "small_cell.h"

enum { QUEUE_ROOM = DIM == 2 ? 56 : 128, MOST_POINTS_SEEN = DIM == 2 ? 600 : 4000 };

/* A waiting point is one word that sorts by distance: the leading bits of its square as a float,
 * three bits of shift for each axis, and the point. */
enum { SHIFT_BITS = 9, MOST_PERIODS = 3 };

VF_INLINE uint64_t with_distance(uint64_t word, float distance2)
{
    uint32_t bits;
    memcpy(&bits, &distance2, sizeof bits);
    return word | vf_link(bits >> SHIFT_BITS << SHIFT_BITS, 0);
}

/* Never more than the square of the distance to the point. */
VF_INLINE float least_distance2(uint64_t word)
{
    const uint32_t bits = (uint32_t)(word >> 32);
    float rough;
    memcpy(&rough, &bits, sizeof rough);
    return rough * (1 - 0x1p-12F);
}

VF_INLINE plane_name name_of(uint64_t word)
{
    plane_name name = {(uint32_t)word, VF_NO_SHIFT};
    if (word >> 32 & ((1 << SHIFT_BITS) - 1)) {
        int periods[3] = {0, 0, 0};
        VF_EACH_AXIS (k, DIM)
            periods[k] = (int)((word >> (32 + 3 * k) & 7) ^ 4) - 4;
        name.code = vf_pack_shift(periods);
    }
    return name;
}

/* The points that appear from `inner` to `outer` away, and lie in a box round the cell's point. */
typedef struct {
    double inner, outer;
    double low[3], high[3];
} shell;

/* Each stretch is a word: a bit for each of its points, then its shift and its first point. */
enum { STRETCH_POINTS = 32 - SHIFT_BITS, STRETCH_ROOM = DIM == 2 ? 32 : 96 };

typedef struct {
    uint64_t *stretches;
    uint64_t current;
    int stretch_count, count;
} finds;

VF_INLINE double border2(double apparent, double lift, const vf_view *view)
{
    return vf_shell_border2(true_distance(apparent, lift), view);
}

/* The next leaf that may hold a point which appears within `outer`. */
VF_INLINE bool next_leaf(const vf_star_args *a, const site *own, vf_ball *ball, const vf_view *view,
                         double outer, vf_stretch *stretch)
{
    const vf_tree *tree = &a->search.tree;
#if VF_WEIGHTED
    for (vf_walk *walk = &ball->walk; walk->node;) {
        if (vf_node_distance2(own->space, DIM, &tree->nodes[walk->node], view->at) >
            border2(outer, lift_below(own, &a->radii, walk->node), view)) {
            vf_pass_over(walk);
        } else if (walk->node < tree->leaves) {
            vf_descend(walk, false);
        } else {
            *stretch = vf_leaf_stretch(tree, walk->node);
            vf_pass_over(walk);
            return true;
        }
    }
    return false;
#else
    return vf_next_in_tree(own->space, DIM, tree, ball, view->at, border2(outer, 0, view), false,
                           stretch);
#endif
}

VF_INLINE void mark_stretch(const cell *c, vf_stretch stretch, const vf_view *view, const shell *s,
                            uint32_t periods, uint32_t own, finds *found)
{
#if !VF_WEIGHTED
    const double least = border2(s->inner, 0, view), most = border2(s->outer, 0, view);
#endif
    VF_ROLLED
    for (uint32_t begin = stretch.begin; begin < stretch.end; begin += STRETCH_POINTS) {
        const double *points = c->site.points + (size_t)begin * DIM;
        uint32_t marks = 0;
        VF_BY_FOURS
        for (int i = (int)VF_MIN(stretch.end - begin, (uint32_t)STRETCH_POINTS) - 1; i >= 0; i--) {
            double at[3];
            load_own_point(points, (size_t)i, at);
            const double distance2 = vf_distance2(c->site.space, DIM, at, view->at);
#if VF_WEIGHTED
            const double lift = lift_of(&c->site, begin + (size_t)i);
            const double least = border2(s->inner, lift, view),
                         most = border2(s->outer, lift, view);
#endif
            marks += marks + ((distance2 >= least) & (distance2 < most));
        }
        if (periods == 0 && own - begin < STRETCH_POINTS)
            marks &= ~(1U << (own - begin));
        if (marks)
            found->stretches[VF_MIN(found->stretch_count, STRETCH_ROOM - 1)] =
                vf_link(marks << SHIFT_BITS | periods, begin);
        found->stretch_count += marks != 0;
        found->count += vf_popcount(marks);
    }
}

/* Marks the shell's points. */
VF_INLINE void find_shell(const vf_star_args *a, bool by_tree, cell *c, uint32_t own,
                          const shell *s, int *seen, finds *found)
{
    const vf_search *search = &a->search;
    const vf_space *space = &search->space;
    const double reach = true_distance(s->outer, most_lift(&c->site));
    vf_images images =
        vf_images_near(space, DIM, c->site.own, VF_WEIGHTED ? vf_min(reach, space->extent) : reach);
    do {
        const vf_view view = vf_view_from(space, DIM, c->site.own, images.now);
        uint32_t periods = 0;
        VF_EACH_AXIS (k, DIM) {
            periods |= (uint32_t)(images.now[k] & 7) << 3 * k;
            c->given_up |= images.now[k] > MOST_PERIODS || images.now[k] < -MOST_PERIODS;
        }
        vf_ball ball = by_tree ? vf_ball_in_tree()
                               : vf_box_in_bins(space, DIM, &search->bins, &view, s->low, s->high);
        vf_stretch stretch;
        while (*seen <= MOST_POINTS_SEEN &&
               (by_tree ? next_leaf(a, &c->site, &ball, &view, s->outer, &stretch)
                        : vf_next_in_bins(&search->bins, DIM, &ball, &stretch))) {
            *seen += 1 + (int)VF_MIN(stretch.end - stretch.begin, (uint32_t)MOST_POINTS_SEEN);
            if (*seen <= MOST_POINTS_SEEN)
                mark_stretch(c, stretch, &view, s, periods, own, found);
        }
    } while (!c->given_up && vf_next_image(&images, DIM));
    c->given_up |= *seen > MOST_POINTS_SEEN;
}

VF_INLINE bool fits(const finds *found)
{
    return found->count <= QUEUE_ROOM && found->stretch_count <= STRETCH_ROOM;
}

/* The next point found, as a waiting word with no distance yet. */
VF_INLINE uint64_t take_find(finds *found)
{
    const int first_mark = 32 + SHIFT_BITS;
    if (found->current >> first_mark == 0 && found->stretch_count > 0)
        found->current = found->stretches[--found->stretch_count];
    const int point = vf_lowest_bit(found->current >> first_mark);
    found->current ^= 1ULL << (first_mark + point);
    return (found->current & ((1ULL << first_mark) - 1)) + (uint64_t)point;
}

/* Lays a cell over arrays that it declares. */
#define DECLARE_SMALL_CELL(c, a, cloud)                                                            \
    plane_name planes[ROOM];                                                                       \
    name_or_key spare[QUEUE_ROOM];                                                                 \
    vertex vertices[ROOM];                                                                         \
    corner corners[ROOM], new_corners[ROOM + 1];                                                   \
    plane_id hits[ROOM], ranks[ROOM];                                                              \
    uint64_t plane_sets[DIM == 3 ? MOST_HITS : 1];                                                 \
    cell c = {site_among(&(a)->search.space, (cloud)->at),                                         \
              (cloud)->slots,                                                                      \
              (a)->as_simplices,                                                                   \
              planes,                                                                              \
              spare,                                                                               \
              vertices,                                                                            \
              corners,                                                                             \
              new_corners,                                                                         \
              hits,                                                                                \
              ranks,                                                                               \
              plane_sets,                                                                          \
              NULL,                                                                                \
              0,                                                                                   \
              0,                                                                                   \
              ROOM,                                                                                \
              0,                                                                                   \
              false,                                                                               \
              false,                                                                               \
              0}

/* Beyond this, the squares of distances leave the range of floats. */
VF_INLINE bool suits_floats(double distance)
{
    return distance > 0x1p-48 && distance < 0x1p48;
}

#endif
