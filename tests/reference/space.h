/* The box that droplets live in, and their periodic images. */
#ifndef TEST_SPACE_H
#define TEST_SPACE_H

#include "support/fields.h"

/* A 2D space is a walled layer of thickness 1, so its volumes are areas and its areas lengths. */
typedef struct {
    int dim;
    vf_box box;
    double cell[3][3]; /* the period of each axis as a vector, or zero */
    double scale[3];   /* spacing over that of x */
} space;

typedef struct {
    int64_t shift[3];
    double offset[3], distance_squared; /* rounded; only the distance is scaled */
} image;

enum { MAX_IMAGES = 8192 };

space space_make(int dim, vf_box box, const double spacing[3]);

/* Lists every image of `to` that could be the nearest to some point of the cell of `from`. */
int list_images(const space *where, const double from[3], const double to[3],
                image images[MAX_IMAGES]);

/* `tied` may be NULL. */
image nearest_image(const space *where, const double from[3], const double to[3], bool *tied);

/* Adopts `got` if it is within `tolerance`. */
void forgive(double *expected, double got, double tolerance);
/* Adopts `got` if it is an image of `expected`, within rounding, that lies in the periodic cell. */
void forgive_wrapped(const space *where, double expected[3], const double got[3]);

#endif
