/* The cell of the last pass: of any size, with vertices in doubles, some perhaps at infinity. */
#ifndef VF_LARGE_CELL_H
#define VF_LARGE_CELL_H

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

#endif
