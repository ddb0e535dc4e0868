/* The first two passes: a small cell in single precision, cut by the points in growing balls. */
#ifndef VF_QUICK_STARS_H
#define VF_QUICK_STARS_H

#include "../launch.h"
#include "plane.h"

typedef uint8_t plane_id;

typedef struct VF_ALIGNED(8 * DIM - 8) {
    float at[2 * DIM - 2];
} vertex;

#include "output.h"

enum { ROOM = DIM == 2 ? 32 : 80, MOST_POINTS_SEEN = DIM == 2 ? 600 : 4000 };

VF_INLINE bool locate(const cell *c, corner planes, place *found)
{
    plane p[3] = {{{0, 0, 0}, 0}};
    VF_EACH_AXIS (i, DIM)
        p[i] = plane_of(&c->site, c->planes[planes.of[i]]);
    return meet(p, found);
}

VF_INLINE bool locate_exactly(const cell *c, corner planes, place *found)
{
    (void)c;
    (void)planes;
    (void)found;
    return false;
}

VF_INLINE bool precise_place(const cell *c, int which, place *found)
{
    return locate(c, c->corners[which], found);
}

VF_INLINE vertex vertex_at(const place *at)
{
    vertex v = {{0}};
    VF_EACH_AXIS (k, DIM)
        v.at[k] = (float)at->at[k];
    return v;
}

VF_INLINE place place_of(const vertex *v)
{
    const place at = {{v->at[0], v->at[1], DIM == 3 ? v->at[DIM - 1] : 0}, 0};
    return at;
}

VF_INLINE int find_hits(const cell *c, const plane *p, bool *doubtful)
{
    const float normal[3] = {(float)p->normal[0], (float)p->normal[1], (float)p->normal[2]};
    const float offset = (float)p->offset;
    /* Sixteen roundings of the largest terms, and whatever may underflow. */
    const float doubt = (float)(0x1p-20 * fma(size_of(p->normal), c->radius, p->offset) + 0x1p-120);
    int hits = 0;
    for (int v = 0; v < c->vertex_count; v++) {
        const vertex at = c->vertices[v];
        float beyond = -offset;
        VF_EACH_AXIS (k, DIM)
            beyond = fmaf(normal[k], at.at[k], beyond);
        if (!(beyond < -doubt)) {
            c->hits[hits++] = (plane_id)v;
            *doubtful |= !(beyond > doubt);
        }
    }
    return hits;
}

/* Cuts by the planes that wait in `spare`. The threads of a warp look for their next cut each at
 * its own pace, and then make it together. */
VF_INLINE void cut_by_queue(cell *c, int queued)
{
    for (int next = 0; next < queued && !c->given_up;) {
        int hits = 0;
        while (next < queued && hits == 0)
            hits = test_plane(c, c->spare[next++].name);
        if (hits > 0)
            cut(c, c->spare[next - 1].name, hits);
    }
}

/* Lists the points from `inner` to `outer` away in `spare`, and returns how many there are, or
 * more than ROOM if they do not fit. */
VF_INLINE int queue_shell(const vf_search *search, bool by_tree, cell *c, uint32_t own,
                          double inner, double outer, int64_t *seen)
{
    const vf_space *space = &search->space;
    int queued = 0;
    vf_images images = vf_images_near(space, DIM, c->site.own, outer);
    do {
        const vf_view view = vf_view_from(space, DIM, c->site.own, images.now);
        const double least = vf_shell_border2(inner, &view), most = vf_shell_border2(outer, &view);
        const double reach = (outer + view.slack) * (1 + 0x1p-40);
        vf_ball ball = by_tree ? vf_ball_in_tree()
                               : vf_ball_in_bins(space, DIM, &search->bins, view.at, reach);
        vf_stretch stretch;
        while (by_tree ? vf_next_in_tree(space, DIM, &search->tree, &ball, view.at, most, false,
                                         &stretch)
                       : vf_next_in_bins(&search->bins, DIM, &ball, &stretch)) {
            *seen += 1 + (int64_t)(stretch.end - stretch.begin);
            if (*seen > MOST_POINTS_SEEN)
                return ROOM + 1;
            for (uint32_t point = stretch.begin; point < stretch.end; point++) {
                const double distance2 =
                    vf_distance2(space, DIM, c->site.points + (size_t)point * DIM, view.at);
                if (distance2 < least || distance2 >= most ||
                    (point == own && view.shift == VF_NO_SHIFT))
                    continue;
                c->given_up |= distance2 == 0;
                const plane_name name = {point, view.shift};
                c->spare[VF_MIN(queued, ROOM - 1)].name = name;
                queued++;
            }
        }
    } while (++*seen <= MOST_POINTS_SEEN && vf_next_image(&images, DIM));
    return *seen > MOST_POINTS_SEEN ? ROOM + 1 : queued;
}

VF_INLINE double power_of_two_below(double value)
{
    return vf_from_ordered_bits(vf_ordered_bits(value) >> 52 << 52);
}

/* `near` is a distance within which most neighbours are expected. Returns false to give up. */
VF_INLINE bool quick_star(const vf_star_args *a, bool by_tree, uint32_t own, double near)
{
    const vf_search *search = &a->search;
    const vf_cloud *cloud = by_tree ? &search->tree.cloud : &search->bins.cloud;
    plane_name planes[ROOM];
    name_or_key spare[ROOM];
    vertex vertices[ROOM];
    corner corners[ROOM], new_corners[ROOM];
    plane_id hits[ROOM], ranks[ROOM];

    /* A power of two keeps the vertices of lattices short enough to be exact. */
    cell c = {{&search->space, cloud->at, {0, 0, 0}, 4 * power_of_two_below(near)},
              cloud->slots,
              a->as_simplices,
              planes,
              spare,
              vertices,
              corners,
              new_corners,
              hits,
              ranks,
              NULL,
              0,
              0,
              ROOM,
              0,
              false,
              !(near > 0x1p-48 && near < 0x1p48)};
    vf_load_point(cloud->at, DIM, own, c.site.own);
    if (!vf_in_slab(&search->slab, c.site.own[DIM - 1])) {
        write_empty_star(a, cloud->slots[own], VF_NONE, VF_NONE);
        return true;
    }

    start_cell(&c);
    int64_t seen = 0;
    for (double inner = 0, outer = near; !c.given_up;) {
        const int queued = queue_shell(search, by_tree, &c, own, inner, outer, &seen);
        if (seen > MOST_POINTS_SEEN || outer > 3 * c.site.extent)
            break;
        if (queued > ROOM) {
            outer = (inner + outer) / 2;
            continue;
        }
        cut_by_queue(&c, queued);
        update_radius(&c);
        /* A point farther than twice the farthest vertex cuts nothing. */
        if (outer >= 2 * c.radius)
            return !c.given_up && write_star(a, &c, cloud->slots[own]);
        /* Near an open hull it is no use to go on, and the other threads of the warp would wait. */
        if (search->space.is_open && inner > 0 &&
            c.radius > (DIM == 2 ? 1.7 : 1.25) * vf_max(near, outer / 1.5))
            break;
        inner = outer;
        outer = vf_min(2 * c.radius, outer * (DIM == 2 ? 1.6 : 1.35));
    }
    return false;
}

VF_INLINE void star_by_bins(const vf_star_args *a, int64_t own)
{
    const vf_bins *bins = &a->search.bins;
    if (quick_star(a, false, (uint32_t)own, (DIM == 2 ? 1.6 : 1.5) * bins->spacing))
        return;
    a->lengths[bins->cloud.slots[own]] = VF_NONE;
    vf_claim(a->counts, VF_HARD_STARS, 1);
}

VF_INLINE void star_by_tree(const vf_star_args *a, int64_t hard)
{
    const uint32_t own = a->hard[hard];
    if (!quick_star(a, true, own, vf_local_spacing(&a->search, DIM, own)))
        a->leftovers[vf_claim(a->counts, VF_EXACT_STARS, 1)] = own;
}

#endif
