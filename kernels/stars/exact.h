/* The last pass: a team cuts its cell by whatever the tree cannot rule out, exactly at any tie. */
#ifndef VF_EXACT_STARS_H
#define VF_EXACT_STARS_H

#include "../launch.h"
#include "pruning.h"

/* A team goes down several levels of the tree in one step, a descendant for each member. */
enum { STEP_LEVELS = TEAM > 1 ? 5 : 3, MOST_STEPS = 32 / STEP_LEVELS + 1 };

enum { STEPS_PER_POINT = 2, STEPS_PER_DOUBT = 6 }; /* what they cost */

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
