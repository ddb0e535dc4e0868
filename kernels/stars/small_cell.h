/* The cell of the first two passes: few enough vertices and planes to be bits of a word, and places
 * in single precision. Doubles are asked only where those leave a doubt. */
#ifndef VF_SMALL_CELL_H
#define VF_SMALL_CELL_H

#include "plane.h"

typedef uint8_t plane_id;

typedef struct VF_ALIGNED(8 * DIM - 8) {
    float at[2 * DIM - 2];
} vertex;

#include "output.h"

#if VF_DIM == 2
typedef uint32_t bit_set;
#else
typedef uint64_t bit_set;
#endif

enum { ROOM = 8 * sizeof(bit_set), MOST_HITS = ROOM / 2 };

VF_INLINE bool locate(const cell *c, corner planes, place *found)
{
    plane p[3] = {blank_plane(0), blank_plane(0), blank_plane(0)};
    VF_EACH_AXIS (i, DIM)
        p[i] = plane_of(&c->site, c->planes[planes.of[i]]);
    const double bulks[3] = {bulk_of(&p[0]), bulk_of(&p[1]), bulk_of(&p[2])};
    return meet(p, bulks, found);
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

typedef struct {
    float normal[3], offset, doubt;
} rough_plane;

VF_INLINE rough_plane roughen(const cell *c, const plane *p)
{
    /* The doubt is sixteen roundings of the largest terms, and whatever may underflow. */
    const rough_plane rough = {
        {(float)p->normal[0], (float)p->normal[1], (float)p->normal[2]},
        (float)p->offset,
        (float)fma(0x1p-20, fma(size_of(p->normal), c->radius, bulk_of(p)), 0x1p-120)};
    return rough;
}

VF_INLINE float roughly_beyond(const rough_plane *p, vertex v)
{
    float beyond = -p->offset;
    VF_EACH_AXIS (k, DIM)
        beyond = fmaf(p->normal[k], v.at[k], beyond);
    return beyond;
}

VF_INLINE int find_hits(const cell *c, plane_name name, const plane *p, bool *doubtful)
{
    (void)name;
    const rough_plane rough = roughen(c, p);
    bit_set found = 0;
    float closest = INFINITY;
    VF_BY_FOURS
    for (int v = c->vertex_count - 1; v >= 0; v--) {
        const float beyond = roughly_beyond(&rough, c->vertices[v]);
        found = found + found + !(beyond < -rough.doubt);
        closest = VF_MIN(closest, fabsf(beyond));
    }
    *doubtful = !(closest > rough.doubt);
    int hits = 0;
    VF_ROLLED
    for (; found; found &= found - 1)
        c->hits[hits++] = (plane_id)vf_lowest_bit(found);
    return hits;
}

/* An edge stays within the hits if another hit has all the planes that run along it. */
VF_INLINE int list_new_corners(const cell *c, plane_id id, int hits)
{
    if (hits > MOST_HITS)
        return 2 * ROOM;
    bit_set odd = 0;
    VF_ROLLED
    for (int h = 0; h < hits; h++) {
        const corner planes = c->corners[c->hits[h]];
        bit_set own = 0;
        VF_EACH_AXIS (i, DIM)
            own |= (bit_set)1 << planes.of[i];
        odd ^= own;
        if (DIM == 3)
            c->plane_sets[h] = own;
    }
    int made = 0;
    VF_ROLLED
    for (int h = 0; h < hits; h++) {
        const corner own = c->corners[c->hits[h]];
        bit_set inner = 0; /* the planes that such edges leave */
        VF_BY_FOURS
        for (int other = 0; DIM == 3 && other < hits; other++) {
            const bit_set left = (bit_set)(c->plane_sets[h] & ~c->plane_sets[other]);
            inner |= left & (left - 1) ? 0 : left;
        }
        VF_EACH_AXIS (i, DIM) {
            corner changed = own;
            changed.of[i] = id;
            c->new_corners[made] = changed;
            made += (int)(DIM == 3 ? ~inner >> own.of[i] : odd >> own.of[i == 0]) & 1;
        }
    }
    return made;
}

#endif
