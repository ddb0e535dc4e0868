/* Checks surfaces: against what any mesh must be, against a tracker, and against a lone CPU. */
#ifndef TEST_MESHES_H
#define TEST_MESHES_H

#include "paired_run.h"
#include "voroflip_surface.h"

/* Random geometry and options, with noise, ties, NaNs, labels, a mask or shear. */
field random_surface_field(int dim, int64_t most);

/* Makes the field's mesh on both contexts of `run`. This rank's part must equal, bit for bit, that
 * of the lone mesh, which must be closed, face outwards, and agree with a tracker. */
void check_surface(paired_run *run, const field *grid);

#endif
