/* How far the wrapping of each cell in a pack has come. Each value is an array over the members, so
 * that a CPU keeps it in one vector. */
#ifndef VF_PROGRESS_H
#define VF_PROGRESS_H

#include "spokes.h"

typedef enum { WRAPPING, WRAPPED, TOO_WIDE, IN_DOUBT } wrap_outcome;

/* The spheres through a ridge, which are one of them and its sums with multiples of a plane. */
typedef struct {
    float centre[3], normal[3]; /* the centre is doubled */
} ridge;

typedef float vectors[DIM][PACK];

typedef struct {
    wrap_outcome outcome[PACK];
    int spokes[PACK], neighbours[PACK], corners[PACK], closed[PACK];
    float reach2[PACK]; /* the square of the largest diameter of a corner's sphere */
    int of[2][PACK];    /* the ridge to cross next, whose spokes are the first of `ends` */
    vectors ends[DIM], centre, normal;
    vectors last_at; /* the last corner's sphere */
    float last_w[PACK], last_doubt[PACK];
} wrapping;

VF_INLINE void get_vector(const vectors from, int m, float to[3])
{
    to[2] = 0;
    VF_EACH_AXIS (k, DIM)
        to[k] = from[k][m];
}

VF_INLINE void put_vector(vectors to, int m, const float from[3])
{
    VF_EACH_AXIS (k, DIM)
        to[k][m] = from[k];
}

VF_INLINE spoke end_of(const wrapping *w, int m, int which)
{
    spoke end = {{0, 0, 0}, 0};
    get_vector(w->ends[which], m, end.at);
    return end;
}

VF_INLINE void put_ridge(wrapping *w, int m, ridge r)
{
    put_vector(w->centre, m, r.centre);
    put_vector(w->normal, m, r.normal);
}

VF_INLINE void put_last(wrapping *w, int m, sphere last)
{
    put_vector(w->last_at, m, last.at);
    w->last_w[m] = last.w;
    w->last_doubt[m] = last.doubt;
}

VF_INLINE void start_over(wrapping *w, int m, int spokes)
{
    w->outcome[m] = spokes > DIM ? WRAPPING : TOO_WIDE;
    w->spokes[m] = spokes;
    w->neighbours[m] = w->corners[m] = 0;
    w->reach2[m] = 0;
}

VF_INLINE bool any_is(const wrapping *w, wrap_outcome outcome)
{
    int any = 0;
    EACH_MEMBER (m)
        any |= w->outcome[m] == outcome;
    return vf_any_in_warp(any);
}

/* The most spokes that a member still has to try. */
VF_INLINE int most_spokes(const wrapping *w)
{
    int most = 0;
    EACH_MEMBER (m)
        most = VF_MAX(most, w->outcome[m] == WRAPPING ? w->spokes[m] : 0);
    return most;
}

#endif
