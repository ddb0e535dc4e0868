/* Sets of points for tests: their boxes, patterns and motion. */
#ifndef TEST_CLOUDS_H
#define TEST_CLOUDS_H

#include "harness.h"

typedef struct {
    int dim;
    vf_box box; /* patterns fill low to high on open axes too */
    bool has_ids;
    int64_t count, capacity, next_id;
    double *coordinates, *radii; /* a new point has radius 0 */
    int64_t *ids;
} cloud;

typedef enum {
    PATTERN_UNIFORM,
    PATTERN_LATTICE,         /* in steps that doubles hold exactly, with vacancies */
    PATTERN_ROUNDED_LATTICE, /* in steps that they do not, so ties are broken by the last bit */
    PATTERN_COSPHERICAL,
    PATTERN_ROUNDED_SPHERE,
    PATTERN_COLLINEAR,
    PATTERN_COPLANAR,
    PATTERN_COINCIDENT,
    PATTERN_CLUSTERS,
    PATTERNS
} pattern;

/* Each axis is open, walled or periodic, and some periodic cells are tilted. */
vf_box random_box(int dim);
vf_box cube_box(int dim, vf_axis axis, double low, double high);

void cloud_free(cloud *points);
double *cloud_point(const cloud *points, int64_t row);
/* Appends a point with a new id, unless it is beyond a wall. */
void cloud_add(cloud *points, const double *point);
/* Appends about `count` points. */
void cloud_scatter(cloud *points, pattern kind, int64_t count);
/* Appends a point in the middle of the box and `count` on a sphere round it. */
void cloud_add_hub(cloud *points, int64_t count);

/* Moves each point by up to `step` along each axis, beside a common drift on periodic axes. */
void cloud_move(cloud *points, double step);
/* Removes random points or adds uniform ones. */
void cloud_resize(cloud *points, int64_t count);
void cloud_shuffle(cloud *points);
/* Gives all points radii of one random kind: a few steps that tie, a wide spread, or giants. */
void cloud_draw_radii(cloud *points);

/* Rows [first, first + count), in host memory or copied to the GPU. */
vf_points cloud_rows(const cloud *points, int64_t first, int64_t count, vf_memory memory);
vf_tracker *cloud_tracker(vf_context *context, int dim, double max_move);
vf_tracker *laguerre_tracker(vf_context *context, int dim);

#endif
