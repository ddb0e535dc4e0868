/* Measures a finished cell, and drops the links that a mask hides.
 *
 * Every sum runs in an order that the cell's neighbours fix, not the search that found them, so the
 * results are the same bits in every pass, on every device and on any number of ranks. */
#ifndef VF_FACES_H
#define VF_FACES_H

#include "obstacles.h"

/* Where more than three planes meet, the corners depend on the order of the cuts. Their number
 * does not. Returns false to give up. */
VF_OUTLINE bool cut_again_in_order(cell c)
{
    const int faces = c.plane_count; /* sort_faces left a copy of them in `spare` */
    start_cell(&c);
    for (int f = 0; f < faces && !c.given_up; f++) {
        const plane_name name = c.spare[f].name;
        const int hits = name.point == VF_NONE ? 0 : test_plane(&c, name);
        if (hits > 0)
            cut(&c, name, hits);
    }
    if (!c.given_up)
        sort_faces(&c);
    return !c.given_up;
}

/* Lists the vertices of a face in `hits`, going round it, and returns how many there are. */
VF_INLINE int go_round(const cell *c, plane_id face)
{
    int count = 0;
    for (int v = 0; v < c->vertex_count; v++) {
        const bool on_face = has_plane(c->corners[v], face);
        if (VF_GPU_OR_CPU(on_face, true))
            c->hits[count] = (plane_id)v;
        count += on_face;
    }
    plane_id wanted = 0;
    for (int i = 0; i < count; i++) {
        /* The first is the one with the lowest plane; each later one follows by its edge. */
        int best = i;
        plane_id lowest = (plane_id)-1;
        for (int j = i; j < count; j++) {
            const plane_id next = turned_to(c->corners[c->hits[j]], face).of[1];
            if (i == 0 ? next < lowest : next == wanted) {
                best = j;
                lowest = next;
            }
        }
        const plane_id chosen = c->hits[best];
        c->hits[best] = c->hits[i];
        c->hits[i] = chosen;
        wanted = turned_to(c->corners[chosen], face).of[DIM - 1];
    }
    return count;
}

VF_INLINE bool locate_corner(const cell *c, corner planes, place *found)
{
    return locate(c, planes, found) || locate_exactly(c, planes, found);
}

/* Whether the face that go_round listed, less its border, passes over a fluid site. It shrinks
 * towards its centroid, which its two cells share though they cut it into different triangles. */
VF_INLINE bool meets_fluid(const vf_star_args *a, const cell *c, int count,
                           const double centroid[3])
{
    patch simplex = {{{0}}, DIM};
    for (int i = 0; i < count; i++) {
        place from;
        locate_corner(c, lowest_first(c->corners[c->hits[i]]), &from);
        VF_EACH_AXIS (k, DIM)
            from.at[k] += (centroid[k] - from.at[k]) * 0x1p-14;
        to_lattice(c, from.at, simplex.at[i == 0 ? 0 : 1 + i % (DIM - 1)]);
        if (i >= DIM - 1 && passes_fluid(a, simplex))
            return true;
    }
    return false;
}

/* Returns the length or area of a face, and tells whether a mask leaves any of it open. `known` has
 * the places of the corners, or is NULL. */
VF_INLINE double survey_face(const vf_star_args *a, cell *c, const place *known, plane_id face,
                             bool masked, bool *open)
{
    const int count = go_round(c, face);
    place first = {{0, 0, 0}, 0}, previous = first, latest = first;
    double sum[3] = {0, 0, 0}, centroid[3] = {0, 0, 0}, weights = 0;
    *open = !masked || c->planes[face].point == VF_NONE;
    for (int i = 0; i < count; i++, previous = latest) {
        const corner planes = lowest_first(c->corners[c->hits[i]]);
        if (known)
            latest = known[c->hits[i]];
        else if (has_side(c, planes, AT_INFINITY))
            return INFINITY;
        else
            c->given_up |= !locate_corner(c, planes, &latest);
        if (i == 0)
            first = latest;
        if (i < DIM - 1 || c->given_up)
            continue;
        double edge[3], diagonal[3], part[3];
        VF_EACH_AXIS (k, 3) {
            edge[k] = previous.at[k] - first.at[k];
            part[k] = diagonal[k] = latest.at[k] - first.at[k];
        }
        if (DIM == 3)
            cross(edge, diagonal, part);
        VF_EACH_AXIS (k, 3)
            sum[k] += part[k];
        if (!*open) {
            const double weight = size_of(part);
            weights += weight;
            VF_EACH_AXIS (k, DIM)
                centroid[k] += weight * (edge[k] + diagonal[k]) / DIM;
        }
    }
    if (!*open && !c->given_up) {
        VF_EACH_AXIS (k, DIM)
            centroid[k] = first.at[k] + (weights > 0 ? centroid[k] / weights : 0);
        *open = meets_fluid(a, c, count, centroid);
    }
    return sqrt(dot(sum, sum)) / (DIM - 1);
}

/* How far the site is within a plane. */
VF_INLINE double height_of(const site *s, plane_name name)
{
    const plane p = plane_of(s, name);
    if (name.point == VF_NONE)
        return p.offset;
    const double distance = sqrt(dot(p.normal, p.normal));
    return (VF_WEIGHTED ? distance - lift_of(s, name.point) / distance : distance) / 2;
}

/* Writes the open faces to the row at `at`. Returns their number, or -1 to give up. */
VF_OUTLINE int survey_cell(const vf_star_args *a, cell c, uint32_t slot, size_t at, bool masked)
{
    double volume = 0;
    int links = 0;
    bool obstructed = false;
    /* A CPU has room to place each corner once, where faces would each place it again. Sides sort
     * first, and their corners may be at infinity. */
    place places[VF_GPU_OR_CPU(1, 64)];
    const bool places_first = VF_GPU_OR_CPU(false, true) && c.planes[0].point != VF_NONE &&
                              c.vertex_count <= (int)(sizeof places / sizeof *places);
    for (int v = 0; places_first && v < c.vertex_count; v++)
        c.given_up |= !locate_corner(&c, lowest_first(c.corners[v]), &places[v]);
    for (int f = 0; f < c.plane_count && !c.given_up; f++) {
        const plane_name name = c.planes[f];
        bool open;
        const double area =
            survey_face(a, &c, places_first ? places : NULL, (plane_id)f, masked, &open);
        volume += area == INFINITY ? area : area * height_of(&c.site, name);
        obstructed |= !open;
        if (name.point == VF_NONE || !(open || a->keeps_hidden_faces))
            continue;
        a->rows[at + links] = vf_link(c.slots[name.point], name.code);
        if (a->areas)
            a->areas[at + links] = area;
        links++;
    }
    if (c.given_up)
        return -1;
    if (a->volumes)
        a->volumes[slot] = (VF_WEIGHTED ? vf_max(volume, 0) : volume) / DIM;
    if (masked && (obstructed || holds_solid(a, &c)))
        a->stars[slot].touches |= VF_TOUCH_OBSTACLE;
    return links;
}

#endif
