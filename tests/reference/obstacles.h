/* How a mask bears on a Voronoi cell, whose coordinates are relative to `centre`. */
#ifndef TEST_OBSTACLES_H
#define TEST_OBSTACLES_H

#include "polytope.h"
#include "support/fields.h"

/* Whether the centre of a solid site is in the cell, or within `margin` of it. */
bool cell_holds_solid_site(const field *grid, const double centre[3], const polytope *cell,
                           double margin);

/* Whether the face meets a fluid site that is made wider by `margin`, or narrower. */
bool face_meets_fluid(const field *grid, const double centre[3], const polytope *cell,
                      const face *side, double margin);

#endif
