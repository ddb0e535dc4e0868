/* A convex cell as a list of vertices, each named by the planes that meet there, and its clipping.
 *
 * A plane that cuts anything off also takes the vertices that lie on it. So every face that is left
 * has a positive area, and a tie never needs a special case.
 *
 * The file that includes this gives the types `plane_id` and `vertex`, and defines the
 * functions declared below. */
#ifndef VF_CELL_H
#define VF_CELL_H

#include "predicate.h"
#include "team.h"

/* Positively oriented. The fourth is padding. */
typedef struct VF_ALIGNED(sizeof(plane_id) * (2 * DIM - 2)) {
    plane_id of[2 * DIM - 2];
} corner;

typedef union {
    plane_name name;
    uint64_t key;
} name_or_key;

typedef struct {
    site site;
    const uint32_t *slots;
    bool break_ties;
    plane_name *planes;
    name_or_key *spare;
    vertex *vertices;
    corner *corners, *new_corners;
    plane_id *hits, *ranks;
    uint64_t *plane_sets; /* for the first passes: the planes of each hit, as bits */
    reckoning *reckoning; /* for the last pass, whose numbers are too long for a stack */
    int plane_count, vertex_count, room; /* the room of each array */
    double radius;                       /* no vertex is farther away */
    bool tied, given_up;
    uint32_t doubts; /* hits that went on to exact arithmetic, at most */
} cell;

/* Where the planes meet, in doubles, and then exactly if those fail. False means no answer. */
VF_INLINE bool locate(const cell *c, corner planes, place *found);
VF_INLINE bool locate_exactly(const cell *c, corner planes, place *found);
/* The place of a vertex to the precision of doubles. */
VF_INLINE bool precise_place(const cell *c, int which, place *found);
VF_INLINE vertex vertex_at(const place *at);
VF_INLINE place place_of(const vertex *v);
/* Lists in `hits` the vertices that are not surely within the plane, and returns how many. */
VF_INLINE int find_hits(const cell *c, plane_name name, const plane *p, bool *doubtful);

/* Lists a corner on each edge that leads from a hit to the rest, and returns how many. */
VF_INLINE int list_new_corners(const cell *c, plane_id id, int hits);

/* Members that have no vertex to place pass a negative `which`. */
VF_INLINE void place_vertex(cell *c, int which, corner planes)
{
    place at = {{0, 0, 0}, 0};
    const bool doubtful = which >= 0 && !locate(c, planes, &at);
    /* Not every member has a set of long numbers, so they take turns with the first. */
    VF_ROLLED
    for (uint32_t waiting = team_vote(doubtful); waiting; waiting &= waiting - 1) {
        if (vf_lowest_bit(waiting) == member())
            c->given_up |= !locate_exactly(c, planes, &at);
        team_meet();
    }
    if (which >= 0) {
        c->corners[which] = planes;
        c->vertices[which] = vertex_at(&at);
    }
}

VF_INLINE void update_radius(cell *c)
{
    double largest = 0;
    SHARE_OUT (v, c->vertex_count) {
        const place at = place_of(&c->vertices[v]);
        largest = vf_max(largest, dot(at.at, at.at));
    }
    c->radius = sqrt(team_max(largest)) * (1 + 0x1p-16);
}

/* Starts from the box between the walls. Other sides, and far walls, lie at the site's extent. */
VF_INLINE void start_cell(cell *c)
{
    team_meet();
    double offsets[3][2];
    VF_EACH_AXIS (k, DIM) {
        VF_UNROLL
        for (int upper = 0; upper < 2; upper++) {
            const vf_axis axis = c->site.space->axis[k];
            plane_name name = {VF_NONE, (uint32_t)(2 * k + upper + WALL)};
            if (axis == VF_AXIS_OPEN && VF_EXACT)
                name.code += AT_INFINITY;
            else if (axis != VF_AXIS_WALLED || side_plane(&c->site, name).offset > c->site.extent)
                name.code += PROVISIONAL;
            c->planes[2 * k + upper] = name;
            offsets[k][upper] =
                is_side(name, AT_INFINITY) ? FAR_AWAY : side_plane(&c->site, name).offset;
        }
    }
    c->plane_count = 2 * DIM;
    c->vertex_count = 1 << DIM;
    VF_UNROLL
    for (int v = 0; v < 1 << DIM; v++) {
        const bool mirrored = (DIM - (v & 1) - (v >> 1 & 1) - (v >> 2)) % 2;
        place at = {{0, 0, 0}, 0};
        corner planes = {{0}};
        VF_EACH_AXIS (k, DIM) {
            const int upper = v >> k & 1;
            planes.of[mirrored && k < 2 ? 1 - k : k] = (plane_id)(2 * k + upper);
            at.at[k] = upper ? offsets[k][1] : -offsets[k][0];
            at.error += offsets[k][upper] < FAR_AWAY ? ROUNDING * offsets[k][upper] : 0;
        }
        c->corners[v] = planes;
        c->vertices[v] = vertex_at(&at);
    }
    c->radius = VF_EXACT ? INFINITY : 1.75 * c->site.extent;
    team_meet();
}

/* If a face already stands for a point in the same place, lets the first of the two have it. */
VF_INLINE bool merge_twins(const cell *c, corner planes, plane_name name)
{
    const double *point = c->site.points + (size_t)name.point * DIM;
    for (int i = 0; i < DIM; i++) {
        plane_name *face = &c->planes[planes.of[i]];
        if (face->point == VF_NONE || face->code != name.code ||
            radius_of(&c->site, face->point) != radius_of(&c->site, name.point))
            continue;
        const double *other = c->site.points + (size_t)face->point * DIM;
        if (comes_before(point, other) || comes_before(other, point))
            continue;
        if (c->slots[name.point] < c->slots[face->point])
            *face = name;
        return true;
    }
    return false;
}

enum { HITS_TIED = 1 << 30 };

VF_INLINE int settle_vertex(const cell *c, plane_name name, int which, reckoning *numbers)
{
    const plane p = plane_of(&c->site, name);
    const corner planes = c->corners[which];
    place at;
    const int side = precise_place(c, which, &at) ? likely_side(&p, &at) : (int)UNDECIDED;
    if (side != UNDECIDED)
        return side;
    if (merge_twins(c, planes, name))
        return TWIN;
    plane_name names[DIM + 1];
    for (int i = 0; i <= DIM; i++)
        names[i] = i < DIM ? c->planes[planes.of[i]] : name;
    return exact_side(&c->site, names, c->break_ties, numbers);
}

/* Keeps the hits that the plane truly takes. Returns their number, plus HITS_TIED if one was on
 * the plane, or -1 to give up. It takes a copy, so that the caller's cell can stay in registers. */
VF_OUTLINE int settle_hits(cell c, plane_name name, int hits)
{
    enum { AT_ONCE = VF_MIN((int)TEAM, (int)VF_RECKONERS) };
#if !VF_EXACT
    reckoning numbers;
    c.reckoning = &numbers;
#endif
    int kept = 0, tied = 0;
    bool cuts = false;
    VF_ROLLED
    for (int first = 0; first < hits; first += AT_ONCE) {
        const bool busy = member() < AT_ONCE && first + member() < hits;
        const plane_id hit = c.hits[busy ? first + member() : first];
        const int side = busy ? settle_vertex(&c, name, (int)hit, c.reckoning + member()) : -1;
        team_meet();
        if (VF_WEIGHTED && team_vote(side >= TAKES_FACE)) {
            if (side >= TAKES_FACE)
                c.planes[c.corners[hit].of[side - TAKES_FACE]] = name;
            team_meet();
            return 0;
        }
        if (team_vote(side >= UNDECIDED))
            return team_vote(side == TWIN) ? 0 : -1;
        cuts |= team_vote(side > 0) != 0;
        tied |= team_vote(side == 0) ? HITS_TIED : 0;
        const int at = team_append(&kept, side >= 0);
        if (side >= 0)
            c.hits[at] = hit;
        team_meet();
    }
    return (cuts ? kept : 0) | tied;
}

/* How many vertices the plane takes; they are listed in `hits`. */
VF_INLINE int test_plane(cell *c, plane_name name)
{
    const plane p = plane_of(&c->site, name);
    bool doubtful = false;
    const int hits = find_hits(c, name, &p, &doubtful);
    team_meet();
    if (!team_vote(doubtful))
        return hits;
    const int settled = settle_hits(*c, name, hits);
    c->doubts += (uint32_t)hits;
    c->given_up |= settled < 0;
    c->tied |= settled >= HITS_TIED;
    return settled < 0 ? 0 : settled & ~HITS_TIED;
}

VF_INLINE bool has_plane(corner planes, plane_id id)
{
    return (planes.of[0] == id) | (planes.of[1] == id) | (planes.of[DIM - 1] == id);
}

VF_INLINE bool has_side(const cell *c, corner planes, uint32_t kind)
{
    bool found = false;
    VF_EACH_AXIS (i, DIM)
        found |= is_side(c->planes[planes.of[i]], kind);
    return found;
}

VF_INLINE bool is_empty(const cell *c)
{
    return VF_WEIGHTED && c->vertex_count == 0;
}

/* Replaces the hits by the vertices of a new face. */
VF_INLINE void cut(cell *c, plane_name name, int hits)
{
    if (VF_WEIGHTED && hits == c->vertex_count) {
        c->vertex_count = 0;
        return;
    }
    const int made = list_new_corners(c, (plane_id)c->plane_count, hits);
    const int left = c->vertex_count - hits;
    if (c->plane_count == c->room || left + made > c->room) {
        c->given_up = true;
        return;
    }
    c->planes[c->plane_count++] = name;
    team_meet();
    SHARE_ROUNDS (n, made) {
        const int which = n >= made ? -1 : n < hits ? (int)c->hits[n] : left + n;
        place_vertex(c, which, c->new_corners[VF_MIN(n, made - 1)]);
    }
    team_meet();
    VF_ROLLED
    for (int h = hits - 1; h >= made && member() == 0; h--) {
        c->corners[c->hits[h]] = c->corners[left + h];
        c->vertices[c->hits[h]] = c->vertices[left + h];
    }
    c->vertex_count = left + made;
    team_meet();
}

/* Sides sort first, then bisectors as their links do. */
VF_INLINE uint64_t face_key(const cell *c, plane_name name)
{
    return vf_link(name.point == VF_NONE ? 0 : c->slots[name.point] + 1, name.code);
}

/* Drops the planes that have no face left, and sorts the others. */
VF_INLINE void sort_faces(cell *c)
{
    SHARE_OUT (p, c->plane_count)
        c->ranks[p] = 0;
    team_meet();
    SHARE_OUT (v, c->vertex_count) {
        const corner planes = c->corners[v];
        VF_EACH_AXIS (i, DIM)
            c->ranks[planes.of[i]] = 1;
    }
    team_meet();
    int faces = 0;
    SHARE_ROUNDS (p, c->plane_count) {
        const bool has_face = p < c->plane_count && c->ranks[p];
        const int f = team_append(&faces, has_face);
        if (has_face) {
            c->hits[f] = (plane_id)p;
            c->spare[f].key = face_key(c, c->planes[p]);
        }
    }
    team_meet();
    SHARE_OUT (f, faces) {
        const uint64_t key = c->spare[f].key;
        int rank = 0;
        VF_BY_FOURS
        for (int other = 0; other < faces; other++)
            rank += c->spare[other].key < key;
        c->ranks[c->hits[f]] = (plane_id)rank;
    }
    team_meet();
    SHARE_OUT (f, faces)
        c->spare[c->ranks[c->hits[f]]].name = c->planes[c->hits[f]];
    team_meet();
    SHARE_OUT (f, faces)
        c->planes[f] = c->spare[f].name;
    c->plane_count = faces;
    SHARE_OUT (v, c->vertex_count) {
        corner planes = c->corners[v];
        VF_EACH_AXIS (i, DIM)
            planes.of[i] = c->ranks[planes.of[i]];
        c->corners[v] = planes;
    }
    team_meet();
}

/* The same corner, turned so that plane `first` leads. Only 3D corners can be turned. */
VF_INLINE corner turned_to(corner planes, plane_id first)
{
    const int by = planes.of[0] == first ? 0 : planes.of[1] == first ? 1 : 2;
    corner turned = planes;
    VF_EACH_AXIS (i, DIM)
        turned.of[i] = by == 0 ? planes.of[i] : planes.of[(i + (by == 1 ? 1 : 2)) % DIM];
    return DIM == 3 ? turned : planes;
}

VF_INLINE corner lowest_first(corner planes)
{
    return turned_to(planes, VF_MIN(planes.of[0], VF_MIN(planes.of[1], planes.of[DIM - 1])));
}

#endif
