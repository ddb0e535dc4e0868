/* The last pass: a cell of any size, exact at any tie, cut by whatever the tree cannot rule out. */
#ifndef VF_EXACT_STARS_H
#define VF_EXACT_STARS_H

#include "../launch.h"

#include "plane.h"

typedef uint32_t plane_id;
typedef place vertex;

#include "output.h"

#include <assert.h>

static_assert(sizeof(reckoning) <= VF_EXACT_STAR_BYTES(0), "the numbers fit their scratch");
static_assert(sizeof(vertex) + 2 * sizeof(corner) + sizeof(plane_name) + sizeof(name_or_key) +
                      2 * sizeof(plane_id) <=
                  VF_EXACT_BYTES_PER_VERTEX,
              "a cell fits its scratch");

/* Coordinate k is what the predicate gives for the plane x_k <= 0, over the last minor. */
VF_OUTLINE place exact_place(cell c, corner planes)
{
    reckoning *r = c.reckoning;
    plane_name names[DIM + 1];
    for (int row = 0; row < DIM; row++) {
        names[row] = c.planes[planes.of[row]];
        exact_normal(&c.site, names[row], row, r);
    }
    const unsigned far = rows_at_infinity(names);
    place found = {{0, 0, 0}, 0};
    int powers[3] = {0, 0, 0}, highest = INT32_MIN;
    for (int k = 0; k < DIM; k++) {
        const plane_name axis = {VF_NONE, (uint32_t)(2 * k + 1 + AT_INFINITY)};
        names[DIM] = axis;
        exact_normal(&c.site, axis, DIM, r);
        exact_minors(r);
        int power;
        found.at[k] =
            leading_part(far ? weigh_rows(r, far) : weigh_offsets(&c.site, names, r), &powers[k]);
        found.at[k] /= 2 * leading_part(&r->minor[DIM], &power);
        powers[k] -= power;
        if (found.at[k] != 0)
            highest = VF_MAX(highest, powers[k] + ilogb(found.at[k]));
    }
    /* Of a vertex that far off, only the direction matters. */
    const int scale = far || highest > ilogb(FAR_AWAY) ? ilogb(FAR_AWAY) - highest : 0;
    for (int k = 0; k < DIM; k++)
        found.at[k] = ldexp(found.at[k], powers[k] + scale);
    found.error = ROUNDING * size_of(found.at);
    return found;
}

/* Two points that are close together and far away give planes that are nearly alike. The bisector
 * between the two serves as well as the second of them, and loses no digits. */
VF_INLINE void subtract_like_planes(const cell *c, corner planes, bool direction, plane p[3],
                                    double bulks[3])
{
    VF_UNROLL
    for (int i = DIM - 1; i > 0; i--) {
        const plane_name name = c->planes[planes.of[i]];
        const plane whole = p[i];
        VF_EACH_AXIS (j, i) {
            const plane_name like = c->planes[planes.of[j]];
            if (name.point == VF_NONE || like.point == VF_NONE || name.code != like.code ||
                isnan(whole.offset + p[j].offset))
                continue;
            double gap[3] = {0, 0, 0}, middle[3] = {0, 0, 0};
            VF_EACH_AXIS (k, DIM) {
                gap[k] = (c->site.points[(size_t)name.point * DIM + k] -
                          c->site.points[(size_t)like.point * DIM + k]) *
                         c->site.space->spacing[k];
                middle[k] = (whole.normal[k] + p[j].normal[k]) / 2;
            }
            if (4 * size_of(gap) >= size_of(p[i].normal))
                continue;
            const plane between = {{gap[0], gap[1], gap[2]}, direction ? 0 : dot(gap, middle)};
            p[i] = between;
            bulks[i] = direction ? 0 : size_of(gap) * size_of(middle);
        }
    }
}

VF_INLINE bool locate(const cell *c, corner planes, place *found)
{
    plane p[3] = {{{0, 0, 0}, 0}};
    unsigned far = 0, far_axes = 0, leaning = 0;
    VF_EACH_AXIS (i, DIM) {
        const plane_name name = c->planes[planes.of[i]];
        p[i] = plane_of(&c->site, name);
        far |= (unsigned)is_side(name, AT_INFINITY) << i;
        VF_EACH_AXIS (k, DIM)
            *(far >> i ? &far_axes : &leaning) |= (unsigned)(p[i].normal[k] != 0) << k;
    }
    /* A vertex that goes off along axes keeps its other coordinates, which tell points on a flat
     * side of the hull apart. Any other vertex at infinity is a mere direction. */
    const bool direction = far_axes & leaning;
    VF_EACH_AXIS (i, DIM)
        if (direction && !isnan(p[i].offset))
            p[i].offset = far >> i & 1;
    double bulks[3] = {p[0].offset, p[1].offset, p[2].offset};
    if (!meet(p, bulks, found)) {
        subtract_like_planes(c, planes, direction, p, bulks);
        if (!meet(p, bulks, found))
            return false;
    }
    found->error *= direction ? FAR_AWAY : 1;
    VF_EACH_AXIS (k, DIM) {
        found->at[k] *= direction ? FAR_AWAY : 1;
        VF_EACH_AXIS (i, DIM)
            if (!direction && far >> i & 1 && p[i].normal[k] != 0)
                found->at[k] = p[i].normal[k] * FAR_AWAY;
    }
    return true;
}

VF_INLINE bool locate_exactly(const cell *c, corner planes, place *found)
{
    *found = exact_place(*c, planes);
    return true;
}

VF_INLINE bool precise_place(const cell *c, int which, place *found)
{
    *found = c->vertices[which];
    return true;
}

VF_INLINE vertex vertex_at(const place *at)
{
    return *at;
}

VF_INLINE place place_of(const vertex *v)
{
    return *v;
}

VF_INLINE int find_hits(const cell *c, const plane *p, bool *doubtful)
{
    int hits = 0;
    SHARE_ROUNDS (v, c->vertex_count) {
        const int side = v < c->vertex_count ? likely_side(p, &c->vertices[v]) : -1;
        const int at = team_append(&hits, side > 0);
        if (side > 0)
            c->hits[at] = (plane_id)v;
        *doubtful |= side == UNDECIDED;
    }
    return hits;
}

/* Bit i is set if the edge that leaves plane i of the corner ends at the other corner. */
VF_INLINE unsigned edges_between(corner own, corner other)
{
    unsigned shared = 0;
    VF_EACH_AXIS (i, DIM)
        shared |= (unsigned)has_plane(other, own.of[i]) << i;
    const unsigned left = ~shared & ((1U << DIM) - 1);
    return left & (left - 1) ? 0 : left;
}

VF_INLINE int list_new_corners(const cell *c, plane_id id, int hits)
{
    int made = 0;
    SHARE_ROUNDS (h, hits) {
        const corner own = c->corners[c->hits[VF_MIN(h, hits - 1)]];
        unsigned inner = h < hits ? 0 : ~0U;
        for (int other = 0; other < hits; other++)
            inner |= edges_between(own, c->corners[c->hits[other]]);
        VF_EACH_AXIS (i, DIM) {
            const int at = team_append(&made, !(inner >> i & 1));
            corner changed = own;
            changed.of[i] = id;
            if (!(inner >> i & 1) && at < c->room)
                c->new_corners[at] = changed;
        }
    }
    return made;
}

/* A node's box as the cell's point sees it, and the squares of its least and greatest distance. */
typedef struct {
    double low[3], high[3], largest[3];
    double least2, most2;
} seen_box;

VF_INLINE seen_box see_box(const cell *c, const vf_node *node, const vf_view *view)
{
    seen_box box = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0, 0};
    VF_EACH_AXIS (k, DIM) {
        box.low[k] = (node->low[k] - view->at[k]) * c->site.space->spacing[k] - view->slack;
        box.high[k] = (node->high[k] - view->at[k]) * c->site.space->spacing[k] + view->slack;
        box.largest[k] = vf_max(-box.low[k], box.high[k]);
        const double gap = vf_max(0, vf_max(box.low[k], -box.high[k]));
        box.least2 = fma(gap, gap, box.least2);
        box.most2 = fma(box.largest[k], box.largest[k], box.most2);
    }
    return box;
}

/* Whether the box reaches into the ball that has its centre at some vertex and passes through the
 * cell's point. Its place nearest to that centre is tried as if it were a point. */
VF_INLINE bool may_cut(const cell *c, const seen_box *box)
{
    if (box->least2 == 0 || box->least2 > 4 * c->radius * c->radius)
        return box->least2 == 0;
    SHARE_ROUNDS (v, c->vertex_count) {
        const place at = c->vertices[VF_MIN(v, c->vertex_count - 1)];
        plane p = {{0, 0, 0}, 0};
        VF_EACH_AXIS (k, DIM)
            p.normal[k] = vf_max(box->low[k], vf_min(at.at[k], box->high[k]));
        p.offset = dot(p.normal, p.normal) / 2 * (1 - ROUNDING) - at.error * size_of(box->largest);
        if (team_vote(likely_side(&p, &at) > 0))
            return true;
    }
    return false;
}

/* The points from `inner` to `outer` away. `next2` falls to the square of the least distance of
 * whatever lies beyond them and may still cut. */
typedef struct {
    double inner, outer, next2;
} shell;

VF_INLINE void cut_by_leaf(cell *c, vf_stretch leaf, const vf_view *view, shell *s)
{
    const double least2 = vf_shell_border2(s->inner, view),
                 most2 = vf_shell_border2(s->outer, view);
    for (uint32_t point = leaf.begin; point < leaf.end && !c->given_up; point++) {
        const double distance2 =
            vf_distance2(c->site.space, DIM, c->site.points + (size_t)point * DIM, view->at);
        if (distance2 < least2 || distance2 > vf_shell_border2(2 * c->radius, view) ||
            (distance2 == 0 && view->shift == VF_NO_SHIFT))
            continue;
        if (distance2 >= most2) {
            s->next2 = vf_min(s->next2, distance2);
            continue;
        }
        if (c->plane_count == c->room)
            sort_faces(c);
        const plane_name name = {point, view->shift};
        const int hits = test_plane(c, name);
        if (hits > 0) {
            cut(c, name, hits);
            update_radius(c);
        }
    }
}

VF_INLINE void cut_by_image(const vf_tree *tree, cell *c, uint32_t own, const int periods[3],
                            shell *s)
{
    const vf_view view = vf_view_from(c->site.space, DIM, c->site.own, periods);
    for (vf_walk walk = {1, 0}; walk.node && !c->given_up;) {
        const vf_node *node = &tree->nodes[walk.node];
        const seen_box box = see_box(c, node, &view);
        const bool beyond = box.least2 >= vf_shell_border2(s->outer, &view);
        /* Once the next shell is sure to follow at the usual step, nothing beyond need be tried. */
        const bool matters = node->first_slot != VF_NONE &&
                             box.most2 >= vf_shell_border2(s->inner, &view) &&
                             !(beyond && s->next2 <= 4 * s->outer * s->outer) && may_cut(c, &box);
        if (matters && beyond) {
            s->next2 = vf_min(s->next2, box.least2);
        } else if (matters && walk.node >= tree->leaves) {
            cut_by_leaf(c, vf_leaf_stretch(tree, walk.node), &view, s);
        } else if (matters) {
            /* Points that are near along the curve are near in space. */
            const int height = vf_highest_bit(tree->leaves) - vf_highest_bit(walk.node);
            vf_descend(&walk,
                       (tree->leaves + own / VF_LEAF_POINTS) >> (height - 1) > 2 * walk.node);
            continue;
        }
        vf_pass_over(&walk);
    }
}

/* Near points go first. In the order of the tree alone, far ones would make cuts that are undone.
 */
VF_INLINE void cut_by_shells(const vf_star_args *a, cell *c, uint32_t own, double near)
{
    const vf_space *space = c->site.space;
    for (shell s = {0, near, INFINITY}; !c->given_up;) {
        const double reach = vf_min(s.outer, vf_min(2 * c->radius, space->extent));
        vf_images images = vf_images_near(space, DIM, c->site.own, reach);
        VF_EACH_AXIS (k, DIM)
            if (VF_MAX(-images.first[k], images.last[k]) == VF_MAX_SHIFT)
                a->counts->too_thin = 1;
        const bool more_images = space->rounding > 0 && s.outer < space->extent;
        s.next2 = more_images ? 0x1p-40 * space->extent * space->extent : INFINITY;
        do
            cut_by_image(&a->search.tree, c, own, images.now, &s);
        while (vf_next_image(&images, DIM));
        if (s.outer >= 2 * c->radius || s.next2 == INFINITY)
            return;
        s.inner = s.outer;
        s.outer = vf_max(3 * s.outer, 2 * sqrt(s.next2));
    }
}

/* The lowest slot of the points at this place. */
VF_INLINE uint32_t first_twin(const vf_search *search, const double at[3], uint32_t first)
{
    const vf_tree *tree = &search->tree;
    for (vf_walk walk = {1, 0}; walk.node;) {
        const vf_node *node = &tree->nodes[walk.node];
        if (node->first_slot >= first || vf_node_distance2(&search->space, DIM, node, at) > 0) {
            vf_pass_over(&walk);
        } else if (walk.node < tree->leaves) {
            vf_descend(&walk, tree->nodes[2 * (size_t)walk.node].first_slot != node->first_slot);
        } else {
            const vf_stretch leaf = vf_leaf_stretch(tree, walk.node);
            for (size_t point = leaf.begin; point < leaf.end; point++)
                if (vf_distance2(&search->space, DIM, tree->cloud.at + point * DIM, at) == 0)
                    first = VF_MIN(first, tree->cloud.slots[point]);
            vf_pass_over(&walk);
        }
    }
    return first;
}

VF_INLINE void *carve(char **scratch, size_t bytes)
{
    *scratch += bytes;
    return *scratch - bytes;
}

VF_INLINE cell cell_of_team(const vf_star_args *a, int64_t team)
{
    const size_t room = a->cell_room;
    char *scratch = a->scratch + (size_t)team * VF_EXACT_STAR_BYTES(room);
    cell c;
    memset(&c, 0, sizeof c);
    c.site.space = &a->search.space;
    c.site.points = a->search.tree.cloud.at;
    c.site.extent = a->search.space.extent;
    c.slots = a->search.tree.cloud.slots;
    c.break_ties = a->as_simplices;
    c.room = (int)room;
    c.reckoning = (reckoning *)carve(&scratch, VF_EXACT_STAR_BYTES(0));
    c.vertices = (vertex *)carve(&scratch, room * sizeof(vertex));
    c.corners = (corner *)carve(&scratch, room * sizeof(corner));
    c.new_corners = (corner *)carve(&scratch, room * sizeof(corner));
    c.planes = (plane_name *)carve(&scratch, room * sizeof(plane_name));
    c.spare = (name_or_key *)carve(&scratch, room * sizeof(name_or_key));
    c.hits = (plane_id *)carve(&scratch, room * sizeof(plane_id));
    c.ranks = (plane_id *)carve(&scratch, room * sizeof(plane_id));
    return c;
}

/* Returns false if the cell needs more room. */
VF_INLINE bool exact_star(const vf_star_args *a, cell c, uint32_t own)
{
    const uint32_t slot = c.slots[own];
    vf_load_point(c.site.points, DIM, own, c.site.own);
    const uint32_t twin = first_twin(&a->search, c.site.own, slot);
    if (twin != slot) {
        write_empty_star(a, slot, twin, 0);
        return true;
    }
    start_cell(&c);
    const double near = vf_local_spacing(&a->search, DIM, own); /* 0 among twins */
    cut_by_shells(a, &c, own, vf_max(1.5 * vf_min(near, a->search.bins.spacing), 0x1p-300));
    return !c.given_up && write_star(a, &c, slot);
}

VF_INLINE void exact_stars(const vf_star_args *a, int64_t thread)
{
    const cell empty = cell_of_team(a, thread / TEAM);
    for (;;) {
        const uint32_t next = (uint32_t)from_leader(
            member() == 0 ? (int)vf_atomic_add(&a->counts->hard_taken, 1) : 0);
        if (next >= a->counts->tally[VF_EXACT_STARS])
            return;
        if (!exact_star(a, empty, a->leftovers[next]) && member() == 0)
            a->crowded[vf_claim(a->counts, VF_CROWDED_CELLS, 1)] = a->leftovers[next];
    }
}

#endif
