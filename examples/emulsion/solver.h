/* An emulsion in a channel, split into slabs of rows among the MPI ranks. All calls are collective.
 */
#ifndef EMULSION_SOLVER_H
#define EMULSION_SOLVER_H

#include "device.h"
#include "options.h"

typedef struct {
    device device;
    lattice lattice;
    int rank, ranks;
    float *lent, *spare; /* a state that steps must leave alone, and the one to use instead */
    float *outgoing, *incoming; /* halos, on the host */
} solver;

typedef struct {
    double mass[2], speed; /* of each fluid, and of their centre of mass along x */
} totals;

/** A hexagonal array of droplets of uneven size, at rest. */
solver create_solver(const options *o, const vf_exchange *exchange);
void destroy_solver(solver *s);

/** On one GPU this only queues the steps. */
void advance(solver *s, int steps);

/** The continuous fluid's density in this rank's slab, in place. No step overwrites it before the
 *  next call. */
vf_field lend_density(solver *s);

totals measure_totals(const solver *s);

/** Writes a lent density to the new file PREFIX.STEP.vtk. */
void write_snapshot(const solver *s, const vf_field *density, const char *prefix, int step);

#endif
