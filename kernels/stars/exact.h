/* The last pass: a cell of any size, exact at any tie, cut by whatever the tree cannot rule out. */
#ifndef VF_EXACT_STARS_H
#define VF_EXACT_STARS_H

#include "../launch.h"
#include "long_number.h"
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
    if (!meet(p, found)) {
        *found = exact_place(*c, planes);
        return true;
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
    for (int v = 0; v < c->vertex_count; v++) {
        const int side = likely_side(p, &c->vertices[v]);
        if (side > 0)
            c->hits[hits++] = (plane_id)v;
        *doubtful |= side == UNDECIDED;
    }
    return hits;
}

/* Whether the node reaches into the ball that has its centre at some vertex and passes through the
 * cell's point. Its place nearest to that centre is tried as if it were a point. */
VF_INLINE bool may_cut(const cell *c, const vf_node *node, const vf_view *view)
{
    double low[3] = {0, 0, 0}, high[3] = {0, 0, 0}, largest[3] = {0, 0, 0}, distance2 = 0;
    VF_EACH_AXIS (k, DIM) {
        low[k] = (node->low[k] - view->at[k]) * c->site.space->spacing[k] - view->slack;
        high[k] = (node->high[k] - view->at[k]) * c->site.space->spacing[k] + view->slack;
        largest[k] = vf_max(-low[k], high[k]);
        const double gap = vf_max(0, vf_max(low[k], -high[k]));
        distance2 = fma(gap, gap, distance2);
    }
    if (node->first_slot == VF_NONE || distance2 > 4 * c->radius * c->radius)
        return false;
    for (int v = 0; v < c->vertex_count; v++) {
        const place at = c->vertices[v];
        plane p = {{0, 0, 0}, 0};
        VF_EACH_AXIS (k, DIM)
            p.normal[k] = vf_max(low[k], vf_min(at.at[k], high[k]));
        p.offset = dot(p.normal, p.normal) / 2 * (1 - ROUNDING) - at.error * size_of(largest);
        if (likely_side(&p, &at) > 0)
            return true;
    }
    return false;
}

VF_INLINE void cut_by_image(const vf_tree *tree, cell *c, const int periods[3])
{
    const vf_view view = vf_view_from(c->site.space, DIM, c->site.own, periods);
    for (vf_walk walk = {1, 0}; walk.node && !c->given_up;) {
        if (!may_cut(c, &tree->nodes[walk.node], &view)) {
            vf_pass_over(&walk);
            continue;
        }
        if (walk.node < tree->leaves) {
            vf_descend_towards(c->site.space, DIM, tree, &walk, view.at);
            continue;
        }
        const vf_stretch leaf = vf_leaf_stretch(tree, walk.node);
        for (uint32_t point = leaf.begin; point < leaf.end && !c->given_up; point++) {
            const double distance2 =
                vf_distance2(c->site.space, DIM, c->site.points + (size_t)point * DIM, view.at);
            const double reach = 2 * c->radius + view.slack;
            if (distance2 > reach * reach || (distance2 == 0 && view.shift == VF_NO_SHIFT))
                continue;
            if (c->plane_count == c->room)
                sort_faces(c);
            const plane_name name = {point, view.shift};
            const int hits = test_plane(c, name);
            if (hits > 0) {
                cut(c, name, hits);
                update_radius(c);
            }
        }
        vf_pass_over(&walk);
    }
}

/* The cell's own image first, then those next to it, and only a tilted box has more. */
VF_INLINE void cut_by_all_images(const vf_star_args *a, cell *c)
{
    const vf_space *space = c->site.space;
    for (int ring = 0; ring <= 1 + space->tilted; ring++) {
        vf_images images =
            vf_images_near(space, DIM, c->site.own, vf_min(2 * c->radius, space->extent));
        const int most = ring < 2 ? ring : (int)VF_MAX_SHIFT;
        VF_EACH_AXIS (k, DIM) {
            images.now[k] = images.first[k] = VF_MAX(images.first[k], -most);
            images.last[k] = VF_MIN(images.last[k], most);
            if (VF_MAX(-images.first[k], images.last[k]) == VF_MAX_SHIFT)
                a->counts->too_thin = 1;
        }
        do {
            int farthest = 0;
            VF_EACH_AXIS (k, DIM)
                farthest = VF_MAX(farthest, VF_MAX(images.now[k], -images.now[k]));
            if (farthest >= ring)
                cut_by_image(&a->search.tree, c, images.now);
        } while (vf_next_image(&images, DIM));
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

VF_INLINE cell cell_of_worker(const vf_star_args *a, int64_t worker)
{
    const size_t room = a->cell_room;
    char *scratch = a->scratch + (size_t)worker * VF_EXACT_STAR_BYTES(room);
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
    start_cell(&c, true);
    cut_by_all_images(a, &c);
    return !c.given_up && write_star(a, &c, true, slot);
}

VF_INLINE void exact_stars(const vf_star_args *a, int64_t worker)
{
    const cell empty = cell_of_worker(a, worker);
    uint32_t next;
    while ((next = vf_atomic_add(&a->counts->hard_taken, 1)) < a->counts->tally[VF_EXACT_STARS])
        if (!exact_star(a, empty, a->leftovers[next]))
            a->crowded[vf_claim(a->counts, VF_CROWDED_CELLS, 1)] = a->leftovers[next];
}

#endif
