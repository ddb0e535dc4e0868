/* Tells which nodes of the tree may hold a point that cuts a large cell. */
#ifndef VF_PRUNING_H
#define VF_PRUNING_H

#include "large_cell.h"

/* The points count as the last levels of the tree. */
enum { POINT_LEVELS = 3 };
static_assert(1 << POINT_LEVELS == VF_LEAF_POINTS, "the points fill whole levels");

/* The points from `inner` to `outer` away. */
typedef struct {
    double inner, outer;
    double next2;    /* the square of the least distance, beyond those, of what may still cut */
    int far;         /* how many vertices are far enough to be cut; `ranks` lists them */
    uint64_t effort; /* in steps down the tree */
} shell;

VF_INLINE void list_far_vertices(cell *c, shell *s)
{
    update_radius(c);
    s->far = 0;
    SHARE_ROUNDS (v, c->vertex_count) {
        const place at = c->vertices[VF_MIN(v, c->vertex_count - 1)].near;
        const bool far = v < c->vertex_count && 4.001 * dot(at.at, at.at) >= s->inner * s->inner;
        const int listed = team_append(&s->far, far);
        if (far)
            c->ranks[listed] = (plane_id)v;
    }
    team_meet();
}

/* Boxes as the cell's point sees them. A member of a warp has one, and a CPU tries several in the
 * lanes of its vectors. */
enum { BOXES = VF_GPU_OR_CPU(1, 4) };
typedef struct {
    double low[DIM][BOXES], high[DIM][BOXES], size[BOXES], lift[BOXES];
    double least2[BOXES]; /* the square of a bound on the apparent distance */
    int sibling[BOXES], count;
} boxes;

/* Puts a box in place i, and returns the square of the distance to its farthest corner. */
VF_INLINE double see_box(const cell *c, const double *low, const double *high, double lift,
                         const vf_view *view, boxes *b, int i)
{
    double size = 0, least2 = 0, most2 = 0;
    VF_EACH_AXIS (k, DIM) {
        const double from = (low[k] - view->at[k]) * c->site.space->spacing[k] - view->slack;
        const double to = (high[k] - view->at[k]) * c->site.space->spacing[k] + view->slack;
        const double gap = vf_max(0, vf_max(from, -to)), largest = vf_max(-from, to);
        b->low[k][i] = from;
        b->high[k][i] = to;
        size += largest;
        least2 = fma(gap, gap, least2);
        most2 = fma(largest, largest, most2);
    }
    b->size[i] = size;
    b->lift[i] = lift;
    b->least2[i] = least_apparent2(least2, lift);
    return most2;
}

/* Lists the box of a node, or of a point below the leaves, unless its distance rules it out. */
VF_INLINE void add_box(const vf_star_args *a, const cell *c, uint32_t first, int sibling,
                       const vf_view *view, const shell *s, boxes *b)
{
    const vf_tree *tree = &a->search.tree;
    const uint32_t node = first + (uint32_t)sibling, point = node - (tree->leaves << POINT_LEVELS);
    const bool is_point = node >= 2 * tree->leaves;
    if (is_point ? point >= vf_count_of(tree->points) : tree->nodes[node].first_slot == VF_NONE)
        return;
    const double *low = is_point ? c->site.points + (size_t)point * DIM : tree->nodes[node].low;
    const double lift = is_point ? lift_of(&c->site, point) : lift_below(&c->site, &a->radii, node);
    const int i = BOXES > 1 ? b->count : 0;
    const double most2 = see_box(c, low, is_point ? low : tree->nodes[node].high, lift, view, b, i);
    const double least2 = b->least2[i], outer2 = s->outer * s->outer;
    const bool is_near = (most2 == 0) | ((is_point ? least2 : most2) < s->inner * s->inner);
    /* Once the next shell is sure to follow at the usual step, nothing beyond need be tried. */
    const bool is_far =
        (least2 > 4 * c->radius * c->radius) | ((least2 >= outer2) & (s->next2 <= 4 * outer2));
    b->sibling[i] = sibling;
    b->count += !(is_near | is_far);
}

/* Whether a box reaches into the ball round a vertex within which a point cuts it off. Its place
 * nearest to that centre is tried as if it were a point. */
VF_INLINE bool reaches(const boxes *b, int i, const place *at)
{
    plane p = blank_plane(0);
    VF_EACH_AXIS (k, DIM)
        p.normal[k] = vf_max(b->low[k][i], vf_min(at->at[k], b->high[k][i]));
    p.offset = dot(p.normal, p.normal) / 2 * (1 - ROUNDING) - at->error * b->size[i];
    lift_plane(&p, b->lift[i]);
    /* This is likely_side > 0 without its branches, which slow the vector loop round it. */
    double doubt;
    const double beyond = way_beyond(&p, at, &doubt);
    return (beyond > doubt) | !(beyond < -doubt);
}

/* As wide as the doubles that it is found from, where those are a vector. */
typedef __typeof__(VF_GPU_OR_CPU((bool)0, (int64_t)0)) verdict;

VF_INLINE bool all_of(const verdict yes[BOXES])
{
    verdict all = 1;
    for (int i = 0; i < BOXES; i++)
        all &= yes[i];
    return all;
}

/* Empties the list. Returns a bit for each sibling that is in the shell and may cut. */
VF_INLINE uint32_t try_boxes(const cell *c, boxes *b, shell *s)
{
    enum { AT_ONCE = 4 }; /* a lone warp has nothing else to hide its waits behind */
    verdict cuts[BOXES];
    for (int i = 0; i < BOXES; i++)
        cuts[i] = i >= b->count || (!VF_WEIGHTED && b->least2[i] == 0);
    VF_ROLLED
    for (int first = 0; first < s->far && !all_of(cuts); first += AT_ONCE) {
        VF_UNROLL
        for (int v = first; v < first + AT_ONCE; v++) {
            const place at = c->vertices[c->ranks[VF_MIN(v, s->far - 1)]].near;
            VF_VECTOR_LOOP(simdlen(BOXES))
            for (int i = 0; i < BOXES; i++)
                cuts[i] |= reaches(b, i, &at);
        }
    }
    uint32_t found = 0;
    for (int i = 0; i < BOXES; i++) {
        const bool may_cut = i < b->count && cuts[i], beyond = b->least2[i] >= s->outer * s->outer;
        s->next2 = may_cut && beyond ? vf_min(s->next2, b->least2[i]) : s->next2;
        found |= (uint32_t)(may_cut && !beyond) << b->sibling[i];
    }
    b->count = 0;
    return found;
}

/* A bit for each of `count` consecutive nodes that is in the shell and may cut. A warp has a member
 * for each. */
VF_INLINE uint32_t try_nodes(const vf_star_args *a, const cell *c, uint32_t first, int count,
                             const vf_view *view, shell *s)
{
    uint32_t found = 0;
    boxes b;
    memset(&b, 0, sizeof b);
    s->effort++;
    SHARE_ROUNDS (i, TEAM > 1 ? TEAM : count) {
        if (i < count)
            add_box(a, c, first, i, view, s, &b);
        if (b.count == BOXES || (b.count > 0 && i + 1 == count))
            found |= try_boxes(c, &b, s);
    }
    return TEAM > 1 ? team_vote(found != 0) : found;
}

#endif
