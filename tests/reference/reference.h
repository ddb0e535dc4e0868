/* A slow, plain reading of the definitions, which shares no code with the library.
 *
 * Where the definitions leave room, such as the last bits of an area, a stage is shown what the
 * library `got`, and adopts that value if it is allowed. Tables can then be compared exactly. */
#ifndef TEST_REFERENCE_H
#define TEST_REFERENCE_H

#include "space.h"
#include "support/results.h"

/* Each droplet's size, centre, cut and shape, and the counts of NaNs and percolating clusters. */
void reference_droplets(const field *grid, const results *got, results *expected);

/* The points in index order, wrapped into their box. */
void reference_points(const cloud *points, const results *got, results *expected);

/* Adds the links, and what each droplet's cell tells. `grid` is NULL for points. */
void reference_links(const space *where, const field *grid, const results *got, results *expected);

typedef struct {
    results past;
    space past_space;
    int64_t frames, tracks, events;
    double max_move;
} history;

/* Adds the tracks, changes and events, and moves the counters of `run` on. */
void reference_events(const space *where, bool has_ids, history *run, const results *got,
                      results *expected);

/* Fails the test unless `mesh` is a Delaunay triangulation of the points, in the promised order. */
void require_delaunay(const cloud *points, const vf_mesh *mesh);

#endif
