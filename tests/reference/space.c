/* The box that droplets live in, and their periodic images. */
#include "space.h"

#include <math.h>
#include <string.h>

static bool is_periodic(const space *where, int k)
{
    return where->box.axis[k] == VF_AXIS_PERIODIC;
}

static bool is_tilted(const space *where)
{
    return where->box.xy != 0 || where->box.xz != 0 || where->box.yz != 0;
}

space space_make(int dim, vf_box box, const double spacing[3])
{
    if (dim == 2) {
        box.axis[2] = VF_AXIS_WALLED;
        box.low[2] = -0.5;
        box.high[2] = 0.5;
    }
    space where = {dim, box, {{0}, {box.xy}, {box.xz, box.yz}}, {1, 1, 1}};
    for (int k = 0; k < dim; k++) {
        if (is_periodic(&where, k))
            where.cell[k][k] = box.high[k] - box.low[k];
        if (spacing && spacing[k] > 0)
            where.scale[k] = spacing[k] / spacing[0];
    }
    return where;
}

/* A cell lies within the cell that its own images leave it, so a neighbour is at most one period
 * away along each axis; with a tilt, at most the diagonal of the periods, as lengths. */
static double reach_along(const space *where, int k)
{
    double diagonal = 0;
    for (int j = 0; j < 3; j++)
        diagonal = hypot(diagonal, where->cell[j][j] * where->scale[j]);
    return 1.001 * (is_tilted(where) ? diagonal / where->scale[k] : where->cell[k][k]);
}

/* Chooses the shifts of axes k and below, those above being fixed in `partial`. */
static int extend_images(const space *where, image partial, int k, image *images, int count)
{
    if (k < 0) {
        require(count < MAX_IMAGES, "the box is too thin for the reference");
        for (int j = 0; j < 3; j++) {
            const double scaled = partial.offset[j] * where->scale[j];
            partial.distance_squared = fma(scaled, scaled, partial.distance_squared);
        }
        images[count] = partial;
        return count + 1;
    }
    if (!is_periodic(where, k))
        return extend_images(where, partial, k - 1, images, count);
    const double reach = reach_along(where, k), period = where->cell[k][k];
    const int64_t first = (int64_t)ceil((-reach - partial.offset[k]) / period);
    const int64_t last = (int64_t)floor((reach - partial.offset[k]) / period);
    for (int64_t shift = first; shift <= last; shift++) {
        image shifted = partial;
        shifted.shift[k] = shift;
        for (int j = 0; j <= k; j++)
            shifted.offset[j] += shift * where->cell[k][j];
        count = extend_images(where, shifted, k - 1, images, count);
    }
    return count;
}

int list_images(const space *where, const double from[3], const double to[3],
                image images[MAX_IMAGES])
{
    const image direct = {.offset = {to[0] - from[0], to[1] - from[1], to[2] - from[2]}};
    return extend_images(where, direct, 2, images, 0);
}

image nearest_image(const space *where, const double from[3], const double to[3], bool *tied)
{
    static image images[MAX_IMAGES];
    const int count = list_images(where, from, to, images);
    int best = 0, equals = 0;
    for (int i = 1; i < count; i++)
        if (images[i].distance_squared < images[best].distance_squared)
            best = i;
    for (int i = 0; i < count; i++)
        equals += images[i].distance_squared == images[best].distance_squared;
    if (tied)
        *tied = equals > 1;
    return images[best];
}

void forgive(double *expected, double got, double tolerance)
{
    if (isfinite(*expected) && fabs(*expected - got) <= tolerance)
        *expected = got;
}

void forgive_wrapped(const space *where, double expected[3], const double got[3])
{
    const image nearest = nearest_image(where, expected, got, NULL);
    const double slant = fabs(where->box.xy) + fabs(where->box.xz) + fabs(where->box.yz);
    for (int k = 0; k < 3; k++) {
        if (fabs(nearest.offset[k]) > 1e-12 * (fabs(expected[k]) + where->cell[k][k] + 1))
            return;
        if (is_periodic(where, k) &&
            (got[k] < where->box.low[k] - slant || got[k] >= where->box.high[k] + slant))
            return;
    }
    memcpy(expected, got, 3 * sizeof *got);
}
