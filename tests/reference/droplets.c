/* The droplets table: clusters by flood fill, or points in index order. */
#include "clusters.h"
#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static droplet_row measure(const field *grid, const visit *visits, const int64_t *members,
                           int64_t size)
{
    static const int pairs[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 2}, {1, 2}, {2, 2}};
    const vf_tracker_config *config = &grid->config;
    droplet_row droplet = {.size = size};
    int64_t sums[3] = {0};
    for (int64_t i = 0; i < size; i++)
        for (int k = 0; k < config->dim; k++) {
            const int64_t x = visits[members[i]].unwrapped[k];
            sums[k] += x;
            if (!config->periodic[k] && !config->walls[k] && (x == 0 || x == config->size[k] - 1))
                droplet.cut = 1;
        }
    int64_t below[3], wrapped[3];
    for (int k = 0; k < 3; k++)
        below[k] = wrapped[k] = (int64_t)floor((double)sums[k] / size);
    field_wrap(grid, wrapped);
    /* Test fields are small enough for doubles to hold both integers, so this rounds once. */
    for (int k = 0; k < 3; k++)
        droplet.centre[k] = (double)(sums[k] + (wrapped[k] - below[k]) * size) / (double)size;
    for (int64_t i = 0; i < size; i++)
        for (int part = 0; part < 6; part++) {
            const int64_t *x = visits[members[i]].unwrapped;
            const int j = pairs[part][0], k = pairs[part][1];
            droplet.shape[part] +=
                (x[j] - (double)sums[j] / size) * (x[k] - (double)sums[k] / size) / size;
        }
    return droplet;
}

static void append_droplet(results *expected, droplet_row droplet, const results *got)
{
    droplet.index = expected->frame.droplets++;
    expected->rows[VF_TABLE_DROPLETS]++;
    const double spread = droplet.shape[0] + droplet.shape[2] + droplet.shape[5];
    for (int part = 0; part < 6 && droplet.index < got->rows[VF_TABLE_DROPLETS]; part++)
        forgive(&droplet.shape[part], got->droplets[droplet.index].shape[part], 1e-10 * spread);
    expected->droplets[droplet.index] = droplet;
}

void reference_droplets(const field *grid, const results *got, results *expected)
{
    const vf_tracker_config *config = &grid->config;
    clusters found = clusters_of(grid);
    expected->droplets = allocate(grid->sites, sizeof *expected->droplets);
    expected->sites = grid->sites;
    expected->labels = allocate(grid->sites, sizeof *expected->labels);
    for (int64_t first = 0; first < grid->sites; first++) {
        expected->frame.nans += isnan(grid->values[first]) != 0;
        bool percolates = false;
        const int64_t size = gather_droplet(&found, first, &percolates);
        expected->frame.percolating += percolates;
        if (size == 0 || percolates || size < config->min_size ||
            (config->max_size && size > config->max_size))
            continue;
        append_droplet(expected, measure(grid, found.visits, found.members, size), got);
        for (int64_t i = 0; i < size; i++)
            expected->labels[found.members[i]] = expected->frame.droplets;
    }
    clusters_free(&found);
}

static int compare_ids(const void *left, const void *right)
{
    const droplet_row *p = left, *q = right;
    return (p->id > q->id) - (p->id < q->id);
}

/* A point that is plainly inside must keep every bit. */
static bool may_need_wrapping(const vf_box *box, const double centre[3])
{
    for (int k = 0; k < 3; k++)
        if (box->axis[k] == VF_AXIS_PERIODIC &&
            (centre[k] < box->low[k] || centre[k] >= box->high[k]))
            return true;
    return box->xy != 0 || box->xz != 0 || box->yz != 0;
}

void reference_points(const cloud *points, const results *got, results *expected)
{
    const space where = space_make(points->dim, points->box, NULL);
    droplet_row *rows = expected->droplets = allocate(points->count, sizeof *rows);
    expected->frame.droplets = expected->rows[VF_TABLE_DROPLETS] = points->count;
    assert_int_equal(got->rows[VF_TABLE_DROPLETS], points->count);
    for (int64_t row = 0; row < points->count; row++) {
        rows[row] = (droplet_row){.id = points->has_ids ? points->ids[row] : 0};
        memcpy(rows[row].centre, cloud_point(points, row), points->dim * sizeof(double));
    }
    if (points->has_ids)
        qsort(rows, (size_t)points->count, sizeof *rows, compare_ids);
    for (int64_t row = 0; row < points->count; row++) {
        rows[row].index = row;
        if (may_need_wrapping(&where.box, rows[row].centre))
            forgive_wrapped(&where, rows[row].centre, got->droplets[row].centre);
    }
}
