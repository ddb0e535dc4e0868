/* How a mask bears on a Voronoi cell, whose coordinates are relative to `centre`. */
#ifndef TEST_OBSTACLES_H
#define TEST_OBSTACLES_H

#include "polytope.h"
#include "support/fields.h"

bool cell_holds_solid_site(const field *grid, const double centre[3], const polytope *cell);

/* Whether the face meets a fluid site that is made wider by `margin`, or narrower. */
bool face_meets_fluid(const field *grid, const double centre[3], const polytope *cell,
                      const face *side, double margin);

#endif
