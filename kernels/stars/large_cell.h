/* The cell of the last pass: of any size, with vertices in doubles, some perhaps at infinity. */
#ifndef VF_LARGE_CELL_H
#define VF_LARGE_CELL_H

#include "plane.h"

typedef uint32_t plane_id;
/* Where a place leaves a doubt, `rest` is found: about as many digits again. */
typedef struct {
    place near;
    place rest; /* its error is 0 until then, and infinite if it cannot be had */
} vertex;

#include "output.h"

#include <assert.h>

static_assert(VF_RECKONERS * sizeof(reckoning) <= VF_EXACT_STAR_BYTES(0),
              "the numbers fit their scratch");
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
            p[i] = blank_plane(direction ? 0 : dot(gap, middle));
            memcpy(p[i].normal, gap, sizeof gap);
            bulks[i] = direction ? 0 : size_of(gap) * size_of(middle);
            if (VF_WEIGHTED && !direction) {
                const double lift =
                    lift_between(radius_of(&c->site, like.point), radius_of(&c->site, name.point));
                lift_plane(&p[i], lift);
                bulks[i] += fabs(lift);
            }
        }
    }
}

VF_INLINE bool locate(const cell *c, corner planes, place *found)
{
    plane p[3] = {blank_plane(0), blank_plane(0), blank_plane(0)};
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
        if (direction && !isnan(p[i].offset)) {
            const plane whole = p[i];
            p[i] = blank_plane(far >> i & 1);
            memcpy(p[i].normal, whole.normal, sizeof whole.normal);
        }
    double bulks[3] = {bulk_of(&p[0]), bulk_of(&p[1]), bulk_of(&p[2])};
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
    *found = c->vertices[which].near;
    return true;
}

VF_INLINE vertex vertex_at(const place *at)
{
    const vertex v = {*at, {{0, 0, 0}, 0}};
    return v;
}

VF_INLINE place place_of(const vertex *v)
{
    return v->near;
}

/* How far beyond a bisector a place and its rest are, to within 2^-100 of `bulk`. It is NaN for
 * sides, images and unequal spacings. */
VF_INLINE double finely_beyond(const site *s, plane_name name, const double at[3],
                               const double rest[3], double *bulk)
{
    double sum = 0, error = 0, length = 0;
    *bulk = 0;
    if (name.point == VF_NONE || name.code != VF_NO_SHIFT)
        return NAN;
    VF_EACH_AXIS (k, DIM) {
        double gap_rest = 0, way_rest = rest[k];
        const double gap =
            sum_and_error(s->points[(size_t)name.point * DIM + k], -s->own[k], &gap_rest);
        const double way = sum_and_error(at[k], -gap / 2, &way_rest), product = gap * way;
        error += fma(gap, way, -product) + fma(gap, way_rest - gap_rest / 2, gap_rest * way);
        sum = sum_and_error(sum, s->space->spacing[k] == 1 ? product : NAN, &error);
        length += fabs(gap);
    }
    *bulk = length * (length + size_of(at));
    for (int own = 0; own < 2 && lift_of(s, name.point) != 0; own++) {
        const double radius = own ? own_radius(s) : radius_of(s, name.point);
        const double half = own ? -radius / 2 : radius / 2, product = radius * half;
        error += fma(radius, half, -product);
        sum = sum_and_error(sum, product, &error);
        *bulk += radius * radius;
    }
    return sum + error;
}

/* One step of Newton's method. */
VF_INLINE void find_rest(const cell *c, corner planes, vertex *v)
{
    plane p[3] = {blank_plane(0), blank_plane(0), blank_plane(0)};
    double bulks[3] = {0, 0, 0};
    VF_EACH_AXIS (i, DIM) {
        const plane_name name = c->planes[planes.of[i]];
        p[i] = plane_of(&c->site, name);
        p[i].offset = -finely_beyond(&c->site, name, v->near.at, v->rest.at, &bulks[i]);
        bulks[i] = fabs(p[i].offset) + 0x1p-50 * bulks[i];
    }
    place step;
    meet(p, bulks, &step);
    const bool sure = step.error > 0 && step.error <= 0x1p-70 * size_of(v->near.at);
    v->rest.error = sure ? step.error : INFINITY;
    VF_EACH_AXIS (k, DIM)
        if (sure)
            v->near.at[k] = sum_and_error(v->near.at[k], step.at[k], &v->rest.at[k]);
    if (sure)
        v->near.error = ROUNDING * size_of(v->near.at);
}

/* Settles most of what rounding leaves in doubt among points that are nearly on one sphere. */
VF_INLINE int finer_side(const cell *c, int which, plane_name name, const plane *p)
{
    vertex *v = &c->vertices[which];
    if (v->rest.error == 0)
        find_rest(c, c->corners[which], v);
    double bulk;
    const double beyond = finely_beyond(&c->site, name, v->near.at, v->rest.at, &bulk);
    const double doubt = fma(2 * v->rest.error, size_of(p->normal), 0x1p-97 * bulk);
    return beyond > doubt ? 1 : beyond < -doubt ? -1 : (int)UNDECIDED;
}

VF_INLINE int find_hits(const cell *c, plane_name name, const plane *p, bool *doubtful)
{
    int hits = 0;
    SHARE_ROUNDS (v, c->vertex_count) {
        int side = v < c->vertex_count ? likely_side(p, &c->vertices[v].near) : -1;
        if (side == UNDECIDED)
            side = finer_side(c, v, name, p);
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

VF_INLINE void start_large_cell(const vf_star_args *a, cell *c, uint32_t own)
{
    load_site(&c->site, a, true, own);
    start_cell(c);
}

/* Teams take their cells one at a time, as those differ widely in cost. */
VF_INLINE uint32_t take_ticket(const vf_star_args *a)
{
    return (uint32_t)from_leader(member() == 0 ? (int)vf_atomic_add(&a->counts->hard_taken, 1) : 0);
}

/* A point in the place of an earlier one, or of a larger, gets no cell. */
VF_INLINE bool write_if_twin(const vf_star_args *a, const cell *c, uint32_t own)
{
    const uint32_t twin = VF_WEIGHTED ? vf_largest_twin(&a->search, &a->radii, DIM, own)
                                      : vf_first_twin(&a->search, DIM, own);
    if (twin != c->slots[own])
        write_empty_star(a, c->slots[own], twin, 0);
    return twin != c->slots[own];
}

#endif
