/* A convex polytope that half-spaces cut down, in exact arithmetic. */
#ifndef TEST_POLYTOPE_H
#define TEST_POLYTOPE_H

#include "support/harness.h"

#include <gmp.h>

/* The point (v0, v1, v2) / v3, with v3 > 0; or the half-space v0 x + v1 y + v2 z + v3 <= 0. */
typedef struct {
    mpz_t v[4];
} homogeneous;

typedef struct {
    homogeneous exact;
    mpz_t side; /* against the latest half-space */
    double rounded[3];
    int parents[2]; /* the ends of the edge that was cut here */
    bool alive;
} vertex;

typedef struct {
    homogeneous plane;
    int64_t label;
    int corner_count, *corners; /* in order round the face */
} face;

typedef struct {
    vertex *vertices;
    face *faces;
    int vertex_count, vertex_capacity, face_count;
} polytope;

void homogeneous_init(homogeneous *result, mpq_t parts[4]);
void homogeneous_clear(homogeneous *item);

/* A box. The face at the low end of axis k has the label -1 - 2k, and the other -2 - 2k. */
polytope polytope_box(mpq_t ends[3][2]);
void polytope_free(polytope *shape);

/* Keeps the part inside `plane`. Only faces with an area remain, and none if it has no volume. A
 * face that lies in the plane takes its label, unless it is a side of the box. */
void polytope_cut(polytope *shape, const homogeneous *plane, int64_t label);

#endif
