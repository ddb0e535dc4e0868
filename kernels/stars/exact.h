/* The last pass: a team cuts its cell by whatever the tree cannot rule out, exactly at any tie. */
#ifndef VF_EXACT_STARS_H
#define VF_EXACT_STARS_H

#include "../launch.h"
#include "large_cell.h"

/* A team goes down several levels of the tree in one step, a descendant for each member. The
 * points count as its last levels. */
enum { STEP_LEVELS = TEAM > 1 ? 5 : 3, POINT_LEVELS = 3, MOST_STEPS = 32 / STEP_LEVELS + 1 };

enum { STEPS_PER_POINT = 2, STEPS_PER_DOUBT = 6 }; /* what they cost */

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

/* A box as the cell's point sees it, and the squares of bounds on its apparent distance. */
typedef struct {
    double low[3], high[3], size, lift;
    double least2, most2;
} seen_box;

VF_INLINE seen_box see_box(const cell *c, const double *low, const double *high, double lift,
                           const vf_view *view)
{
    seen_box box = {{0, 0, 0}, {0, 0, 0}, 0, lift, 0, 0};
    VF_EACH_AXIS (k, DIM) {
        box.low[k] = (low[k] - view->at[k]) * c->site.space->spacing[k] - view->slack;
        box.high[k] = (high[k] - view->at[k]) * c->site.space->spacing[k] + view->slack;
        const double gap = vf_max(0, vf_max(box.low[k], -box.high[k]));
        const double largest = vf_max(-box.low[k], box.high[k]);
        box.size += largest;
        box.least2 = fma(gap, gap, box.least2);
        box.most2 = fma(largest, largest, box.most2);
    }
    box.least2 = least_apparent2(box.least2, lift);
    return box;
}

/* Whether the box reaches into the ball round some vertex within which a point cuts it off.
 * Its place nearest to that centre is tried as if it were a point. */
VF_INLINE bool may_cut(const cell *c, const seen_box *box, int far)
{
    enum { AT_ONCE = TEAM > 1 ? 4 : 1 }; /* a lone warp has nothing else to hide its waits behind */
    bool cuts = !VF_WEIGHTED && box->least2 == 0;
    VF_ROLLED
    for (int first = 0; first < far && !cuts; first += AT_ONCE) {
        VF_UNROLL
        for (int v = first; v < first + AT_ONCE; v++) {
            const place at = c->vertices[c->ranks[VF_MIN(v, far - 1)]].near;
            plane p = blank_plane(0);
            VF_EACH_AXIS (k, DIM)
                p.normal[k] = vf_max(box->low[k], vf_min(at.at[k], box->high[k]));
            p.offset = dot(p.normal, p.normal) / 2 * (1 - ROUNDING) - at.error * box->size;
            lift_plane(&p, box->lift);
            cuts |= likely_side(&p, &at) > 0;
        }
    }
    return cuts;
}

/* Whether a node, or a point below the leaves, is in the shell and may cut. */
VF_INLINE bool matters(const vf_star_args *a, const cell *c, uint32_t node, const vf_view *view,
                       shell *s)
{
    const vf_tree *tree = &a->search.tree;
    const uint32_t point = node - (tree->leaves << POINT_LEVELS);
    const bool is_point = node >= 2 * tree->leaves;
    if (is_point ? point >= vf_count_of(tree->points) : tree->nodes[node].first_slot == VF_NONE)
        return false;
    const double *low = is_point ? c->site.points + (size_t)point * DIM : tree->nodes[node].low;
    const double lift = is_point ? lift_of(&c->site, point) : lift_below(&c->site, &a->radii, node);
    const seen_box box = see_box(c, low, is_point ? low : tree->nodes[node].high, lift, view);
    const bool beyond = box.least2 >= s->outer * s->outer;
    /* Once the next shell is sure to follow at the usual step, nothing beyond need be tried. */
    if (box.most2 == 0 || (is_point ? box.least2 : box.most2) < s->inner * s->inner ||
        box.least2 > 4 * c->radius * c->radius || (beyond && s->next2 <= 4 * s->outer * s->outer) ||
        !may_cut(c, &box, s->far))
        return false;
    s->next2 = beyond ? vf_min(s->next2, box.least2) : s->next2;
    return !beyond;
}

/* A bit for each of `count` consecutive nodes that matters. */
VF_INLINE uint32_t try_nodes(const vf_star_args *a, const cell *c, uint32_t first, int count,
                             const vf_view *view, shell *s)
{
    uint32_t found = 0;
    s->effort++;
    SHARE_ROUNDS (i, count)
        found |= team_vote(i < count && matters(a, c, first + (uint32_t)i, view, s))
                 << (i - member());
    return found;
}

VF_INLINE void cut_by_point(cell *c, plane_name name, shell *s)
{
    c->doubts = 0;
    const int hits = test_plane(c, name);
    /* Ties among near points would be met by any method. */
    s->effort += STEPS_PER_POINT + (s->inner > 0 ? (uint64_t)STEPS_PER_DOUBT * c->doubts : 0);
    if (hits > 0)
        cut(c, name, hits);
    if (hits > 0 && c->plane_count == c->room && !c->given_up)
        sort_faces(c);
    if (hits > 0)
        list_far_vertices(c, s);
}

VF_INLINE void cut_by_image(const vf_star_args *a, cell *c, const int periods[3], shell *s)
{
    const vf_tree *tree = &a->search.tree;
    const vf_view view = vf_view_from(c->site.space, DIM, c->site.own, periods);
    const int levels = vf_highest_bit(tree->leaves) + POINT_LEVELS;
    const int last = (levels - 1) / STEP_LEVELS;
    uint32_t pending[MOST_STEPS] = {0}, first = 1U << (levels - last * STEP_LEVELS);
    int step = 0, count = (int)first;
    while (step >= 0 && !c->given_up && !is_empty(c)) {
        if (count > 0)
            pending[step] = try_nodes(a, c, first, count, &view, s);
        count = 0;
        if (!pending[step]) {
            first >>= STEP_LEVELS;
            first &= --step > 0 ? ~0U << STEP_LEVELS : 1U << (levels - last * STEP_LEVELS);
            continue;
        }
        const uint32_t node = first + (uint32_t)vf_lowest_bit(pending[step]);
        pending[step] &= pending[step] - 1;
        if (step == last) {
            const plane_name name = {node - (tree->leaves << POINT_LEVELS), view.shift};
            cut_by_point(c, name, s);
        } else {
            step++;
            first = node << STEP_LEVELS;
            count = 1 << STEP_LEVELS;
        }
    }
}

/* Near points go first. In the order of the tree alone, far ones would make cuts that are undone.
 */
VF_INLINE void cut_by_shells(const vf_star_args *a, cell *c, double near)
{
    const vf_space *space = c->site.space;
    shell s = {0, near, INFINITY, 0, 0};
    while (!c->given_up) {
        list_far_vertices(c, &s);
        const double apparent = vf_min(s.outer + 0x1p4 * space->rounding, 2 * c->radius);
        const double reach = vf_min(true_distance(apparent, most_lift(&c->site)), space->extent);
        vf_images images = vf_images_near(space, DIM, c->site.own, reach);
        VF_EACH_AXIS (k, DIM)
            if (VF_MAX(-images.first[k], images.last[k]) == VF_MAX_SHIFT)
                a->counts->too_thin = 1;
        const bool more_images = space->rounding > 0 && s.outer < space->extent;
        s.next2 = more_images ? 0x1p-40 * space->extent * space->extent : INFINITY;
        do
            cut_by_image(a, c, images.now, &s);
        while (vf_next_image(&images, DIM));
        const double next2 = -team_max(-s.next2);
        if (s.outer >= 2 * c->radius || next2 == INFINITY)
            break;
        s.inner = s.outer;
        s.outer = vf_max(2.5 * s.outer, 1.25 * sqrt(next2));
    }
    if (member() == 0)
        vf_atomic_add64(&a->counts->effort, s.effort);
}

/* Returns false if the cell needs more room. */
VF_INLINE bool exact_star(const vf_star_args *a, cell c, uint32_t own)
{
    start_large_cell(a, &c, own);
    if (write_if_twin(a, &c, own))
        return true;
    const double near = vf_local_spacing(&a->search, DIM, own); /* 0 among twins */
    cut_by_shells(a, &c, vf_max(1.5 * vf_min(near, a->search.bins.spacing), 0x1p-300));
    return !c.given_up && write_star(a, &c, c.slots[own]);
}

/* Once the tree has cost too much in all, the remaining stars are handed back untried. */
VF_INLINE void exact_stars(const vf_star_args *a, int64_t thread)
{
    const cell empty = cell_of_team(a, thread / TEAM);
    for (uint32_t next; (next = take_ticket(a)) < a->counts->tally[VF_EXACT_STARS];) {
        const bool worthwhile =
            from_leader(member() == 0 && vf_atomic_add64(&a->counts->effort, 0) <= a->most_effort);
        if (!(worthwhile && exact_star(a, empty, a->leftovers[next])) && member() == 0)
            a->unfinished[vf_claim(a->counts, VF_CROWDED_CELLS, 1)] = a->leftovers[next];
    }
}

#endif
