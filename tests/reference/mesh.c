/* Proves, in exact arithmetic, that a mesh is a Delaunay triangulation. */
#include "reference.h"

#include <float.h>
#include <gmp.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The integers 1, x, y[, z] and the squared length; or the factors of a linear form in those. */
typedef struct {
    mpz_t v[5];
} lifted;

typedef struct {
    int dim;
    int64_t count;
    lifted *points;
    const vf_mesh *mesh;
} proof;

static lifted *new_lifted(int64_t count)
{
    lifted *rows = allocate(count, sizeof *rows);
    for (int64_t i = 0; i < 5 * count; i++)
        mpz_init(rows[i / 5].v[i % 5]);
    return rows;
}

static void free_lifted(lifted *rows, int64_t count)
{
    for (int64_t i = 0; i < 5 * count; i++)
        mpz_clear(rows[i / 5].v[i % 5]);
    free(rows);
}

static lifted *lift(const cloud *points)
{
    const int dim = points->dim;
    int lowest = 0;
    for (int64_t i = 0; i < points->count * dim; i++)
        if (points->coordinates[i] != 0)
            lowest = (int)fmin(lowest, ilogb(points->coordinates[i]) - DBL_MANT_DIG);
    lifted *rows = new_lifted(points->count);
    for (int64_t i = 0; i < points->count; i++) {
        mpz_set_ui(rows[i].v[0], 1);
        for (int k = 1; k <= dim; k++) {
            mpz_set_d(rows[i].v[k], ldexp(cloud_point(points, i)[k - 1], -lowest));
            mpz_addmul(rows[i].v[dim + 1], rows[i].v[k], rows[i].v[k]);
        }
    }
    return rows;
}

/* Expands along the first row. `columns` has a bit set for each row. */
static void determinant(mpz_t result, const lifted *const *rows, unsigned columns)
{
    mpz_t minor;
    mpz_init(minor);
    mpz_set_ui(result, columns == 0);
    for (int k = 0, odd = 0; k < 5; k++)
        if (columns >> k & 1) {
            determinant(minor, rows + 1, columns & ~(1U << k));
            (odd ? mpz_submul : mpz_addmul)(result, rows[0]->v[k], minor);
            odd = !odd;
        }
    mpz_clear(minor);
}

/* The determinant of the `count` rows with one more on top, as a form in that row. */
static void form_of(lifted *form, const lifted *const *rows, int count)
{
    for (int k = 0; k < 5; k++) {
        mpz_set_ui(form->v[k], 0);
        if (k <= count)
            determinant(form->v[k], rows, ((2U << count) - 1) & ~(1U << k));
        if (k % 2)
            mpz_neg(form->v[k], form->v[k]);
    }
}

static int sign_at(const lifted *form, const lifted *point)
{
    mpz_t sum;
    mpz_init(sum);
    for (int k = 0; k < 5; k++)
        mpz_addmul(sum, form->v[k], point->v[k]);
    const int sign = mpz_sgn(sum);
    mpz_clear(sum);
    return sign;
}

/* The points span the space if their Gram matrix is regular. */
static bool spans_space(const proof *job)
{
    lifted *gram = new_lifted(5);
    const lifted *rows[] = {&gram[0], &gram[1], &gram[2], &gram[3], NULL};
    for (int64_t i = 0; i < job->count; i++)
        for (int entry = 0; entry < 16; entry++)
            mpz_addmul(gram[entry / 4].v[entry % 4], job->points[i].v[entry / 4],
                       job->points[i].v[entry % 4]);
    determinant(gram[4].v[0], rows, (2U << job->dim) - 1);
    const bool spans = mpz_sgn(gram[4].v[0]) != 0;
    free_lifted(gram, 5);
    return spans;
}

static const int32_t *corners_of(const proof *job, int64_t simplex)
{
    return job->mesh->simplices + simplex * (job->dim + 1);
}

static bool has_corner(const proof *job, int64_t simplex, int32_t point)
{
    for (int k = 0; k <= job->dim; k++)
        if (corners_of(job, simplex)[k] == point)
            return true;
    return false;
}

/* The form through all corners of a simplex but `left_out`, which may be -1. */
static void form_through(const proof *job, int64_t simplex, int left_out, lifted *form)
{
    const lifted *rows[5] = {0};
    int count = 0;
    for (int k = 0; k <= job->dim; k++)
        if (k != left_out)
            rows[count++] = &job->points[corners_of(job, simplex)[k]];
    form_of(form, rows, count);
}

static void require_none_on_side(const proof *job, const lifted *form, int side, const char *what)
{
    for (int64_t i = 0; i < job->count; i++)
        require(sign_at(form, &job->points[i]) != side, "point %" PRId64 " is %s", i, what);
}

/* Beyond a facet lies either no point, or a neighbour that shares it and points back. */
static void require_facet(const proof *job, int64_t simplex, int k, const lifted *facet, int inward)
{
    const int corners = job->dim + 1;
    const int64_t other = job->mesh->neighbours[simplex * corners + k];
    if (other == -1) {
        require_none_on_side(job, facet, -inward, "beyond a facet of the hull");
        return;
    }
    assert_in_range(other, 0, job->mesh->simplex_count - 1);
    for (int j = 0; j < corners; j++) {
        assert_int_equal(has_corner(job, other, corners_of(job, simplex)[j]), j != k);
        const int32_t across = corners_of(job, other)[j];
        if (!has_corner(job, simplex, across)) {
            assert_int_equal(job->mesh->neighbours[other * corners + j], simplex);
            assert_int_equal(sign_at(facet, &job->points[across]), -inward);
        }
    }
}

/* Returns whether the simplex holds `probe`. */
static bool require_simplex(const proof *job, int64_t simplex, const lifted *probe, lifted *form)
{
    bool holds_probe = true;
    for (int k = 0; k <= job->dim; k++) {
        /* Corner k has moved to the top row, past k others. */
        const int inward = k % 2 ? -1 : 1;
        form_through(job, simplex, k, form);
        require(sign_at(form, &job->points[corners_of(job, simplex)[k]]) == inward,
                "simplex %" PRId64 " is flat or turned over", simplex);
        require_facet(job, simplex, k, form, inward);
        holds_probe &= sign_at(form, probe) != -inward;
    }
    form_through(job, simplex, -1, form);
    require_none_on_side(job, form, -mpz_sgn(form->v[job->dim + 1]), "inside a circumsphere");
    return holds_probe;
}

static void require_order(const proof *job, int64_t simplex)
{
    const int32_t *corners = corners_of(job, simplex);
    int difference = simplex == 0;
    for (int k = 0; k <= job->dim; k++) {
        assert_in_range(corners[k], corners[0], job->count - 1);
        if (difference == 0)
            difference = corners[k] - corners_of(job, simplex - 1)[k];
    }
    require(difference > 0, "simplex %" PRId64 " is out of order", simplex);
}

static bool coincide(const proof *job, int64_t a, int64_t b)
{
    for (int k = 1; k <= job->dim; k++)
        if (mpz_cmp(job->points[a].v[k], job->points[b].v[k]) != 0)
            return false;
    return true;
}

static void require_twins_left_out(const proof *job)
{
    const vf_mesh *mesh = job->mesh;
    bool *used = allocate(job->count, sizeof *used);
    int64_t merged = 0;
    for (int64_t i = 0; i < mesh->simplex_count * (job->dim + 1); i++)
        used[mesh->simplices[i]] = true;
    for (int64_t b = 0; b < job->count; b++) {
        int64_t a = 0;
        while (!coincide(job, a, b))
            a++;
        merged += a < b;
        assert_int_equal(mesh->twins[b], a < b ? a : -1);
        assert_int_equal(used[b], a == b && mesh->simplex_count > 0);
    }
    assert_int_equal(mesh->merged, merged);
    free(used);
}

/* Simplices that meet face to face up to the hull cover it a whole number of times, so it is
 * enough that the centroid of the first lies in no other. */
void require_delaunay(const cloud *points, const vf_mesh *mesh)
{
    const proof job = {points->dim, points->count, lift(points), mesh};
    assert_int_equal(mesh->simplex_count > 0, spans_space(&job));
    for (int64_t simplex = 0; simplex < mesh->simplex_count; simplex++)
        require_order(&job, simplex);
    require_twins_left_out(&job);

    lifted *centroid = new_lifted(1), *form = new_lifted(1);
    for (int corner = 0; corner <= job.dim && mesh->simplex_count > 0; corner++)
        for (int k = 0; k <= job.dim; k++)
            mpz_add(centroid->v[k], centroid->v[k], job.points[mesh->simplices[corner]].v[k]);
    for (int64_t simplex = 0; simplex < mesh->simplex_count; simplex++)
        assert_int_equal(require_simplex(&job, simplex, centroid, form), simplex == 0);
    free_lifted(form, 1);
    free_lifted(centroid, 1);
    free_lifted(job.points, job.count);
}
