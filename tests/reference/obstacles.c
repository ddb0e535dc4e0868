/* How a mask bears on a Voronoi cell. */
#include "obstacles.h"

#include <math.h>
#include <string.h>

enum { MAX_CORNERS = 128 };

typedef struct {
    int count;
    double corners[MAX_CORNERS][3];
} polygon;

/* A block of unwrapped sites. */
typedef struct {
    int64_t first[3], last[3];
} block;

static const block no_sites = {{INT32_MAX, INT32_MAX, INT32_MAX},
                               {INT32_MIN, INT32_MIN, INT32_MIN}};

static void block_cover(block *sites, const double centre[3], const vertex *corner)
{
    for (int k = 0; k < 3; k++) {
        const double x = centre[k] + corner->rounded[k];
        sites->first[k] = (int64_t)fmin(sites->first[k], floor(x));
        sites->last[k] = (int64_t)fmax(sites->last[k], ceil(x));
    }
}

/* Finds the site at `place` in raster order, or returns false past the end. */
static bool block_site(const block *sites, int64_t place, int64_t site[3])
{
    for (int k = 0; k < 3; k++) {
        const int64_t width = sites->last[k] - sites->first[k] + 1;
        site[k] = sites->first[k] + place % width;
        place /= width;
    }
    return place == 0;
}

static bool holds_site(const polytope *cell, const double centre[3], const int64_t site[3],
                       double margin)
{
    for (const face *side = cell->faces; side < cell->faces + cell->face_count; side++) {
        double excess = mpz_get_d(side->plane.v[3]);
        for (int k = 0; k < 3; k++) {
            const double normal = mpz_get_d(side->plane.v[k]);
            excess += normal * (site[k] - centre[k]) - fabs(normal) * margin;
        }
        if (excess > 0)
            return false;
    }
    return true;
}

bool cell_holds_solid_site(const field *grid, const double centre[3], const polytope *cell,
                           double margin)
{
    block sites = no_sites;
    int64_t site[3];
    for (int i = 0; i < cell->vertex_count; i++)
        if (cell->vertices[i].alive)
            block_cover(&sites, centre, &cell->vertices[i]);
    for (int64_t place = 0; block_site(&sites, place, site); place++) {
        const int64_t number = site_number(&grid->config, site);
        if (number >= 0 && !grid->mask[number] && holds_site(cell, centre, site, margin))
            return true;
    }
    return false;
}

/* Keeps the part where sign * (x[k] - bound) <= 0. */
static void clip(polygon *shape, int k, double sign, double bound)
{
    const polygon whole = *shape;
    shape->count = 0;
    for (int i = 0; i < whole.count; i++) {
        const double *p = whole.corners[i], *q = whole.corners[(i + 1) % whole.count];
        const bool inside = sign * (p[k] - bound) <= 0;
        require(shape->count + 2 <= MAX_CORNERS, "a face has too many corners for the reference");
        if (inside)
            memcpy(shape->corners[shape->count++], p, sizeof *whole.corners);
        if (inside == (sign * (q[k] - bound) <= 0))
            continue;
        for (int j = 0; j < 3; j++)
            shape->corners[shape->count][j] = p[j] + (q[j] - p[j]) * (bound - p[k]) / (q[k] - p[k]);
        shape->count++;
    }
}

bool face_meets_fluid(const field *grid, const double centre[3], const polytope *cell,
                      const face *side, double margin)
{
    require(side->corner_count <= MAX_CORNERS, "a face has too many corners for the reference");
    polygon whole = {.count = side->corner_count};
    block sites = no_sites;
    int64_t site[3];
    for (int i = 0; i < whole.count; i++) {
        const vertex *corner = &cell->vertices[side->corners[i]];
        block_cover(&sites, centre, corner);
        for (int k = 0; k < 3; k++)
            whole.corners[i][k] = centre[k] + corner->rounded[k];
    }
    for (int64_t place = 0; block_site(&sites, place, site); place++) {
        const int64_t number = site_number(&grid->config, site);
        if (number < 0 || !grid->mask[number])
            continue;
        polygon part = whole;
        for (int k = 0; k < 3; k++)
            for (int sign = -1; sign <= 1; sign += 2)
                clip(&part, k, sign, site[k] + sign * (0.5 + margin));
        if (part.count > 0)
            return true;
    }
    return false;
}
