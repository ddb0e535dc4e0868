/* Tries every pair of sites against the definition of a contact. */
#include "clusters.h"
#include "reference.h"
#include "rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const field *grid;
    clusters found;
    droplet_image *owners; /* for each site */
    double spacing[3], gap;
} foam;

typedef struct {
    int64_t at[3];
} vector;

/* Goes through the vectors within `reach` of zero, from the first, -reach. */
static bool next_vector(vector *v, vector reach)
{
    for (int k = 0; k < 3; k++) {
        if (v->at[k]++ < reach.at[k])
            return true;
        v->at[k] = -reach.at[k];
    }
    return false;
}

static vector moved(vector from, int64_t times, vector step)
{
    for (int k = 0; k < 3; k++)
        from.at[k] += times * step.at[k];
    return from;
}

static vector first_vector(vector reach)
{
    return moved((vector){0}, -1, reach);
}

static vector sites_within(const foam *f, double length)
{
    vector reach = {0};
    for (int k = 0; k < f->grid->config.dim; k++)
        reach.at[k] = (int64_t)(length / f->spacing[k]) + 1;
    return reach;
}

static int64_t steps_in(vector v)
{
    return llabs(v.at[0]) + llabs(v.at[1]) + llabs(v.at[2]);
}

/* Finds which image of its centre each site of the droplet just gathered belongs to. */
static void name_sites(foam *f, int64_t count, const droplet_row *droplet)
{
    const clusters *found = &f->found;
    int64_t offset[3], whole[3], shift[3];
    for (int k = 0; k < 3; k++) {
        double sum = 0;
        for (int64_t i = 0; i < count; i++)
            sum += (double)found->visits[found->members[i]].unwrapped[k];
        offset[k] = llround(sum / (double)count - droplet->centre[k]);
    }
    imaged_site(f->grid, offset, whole);
    for (int64_t i = 0; i < count; i++) {
        droplet_image *owner = &f->owners[found->members[i]];
        imaged_site(f->grid, found->visits[found->members[i]].unwrapped, shift);
        owner->index = droplet->index;
        for (int k = 0; k < 3; k++)
            owner->shift[k] = whole[k] - shift[k];
    }
}

static bool is_blocked(const foam *f, vector v)
{
    const int64_t site = field_wrap(f->grid, v.at);
    return site >= 0 && (f->found.keys[site] != 0 || (f->grid->mask && !f->grid->mask[site]));
}

static bool face_each_other(const foam *f, vector from, vector way)
{
    double steps = 0, length = 0;
    for (int k = 0; k < 3; k++) {
        steps = hypot(steps, (double)way.at[k]);
        length = hypot(length, (double)way.at[k] * f->spacing[k]);
    }
    if (length - length / steps > f->gap)
        return false;
    const vector reach = sites_within(f, length);
    vector third = first_vector(reach);
    do {
        double power = 0;
        for (int k = 0; k < 3; k++)
            power +=
                f->spacing[k] * f->spacing[k] * (double)(third.at[k] * (third.at[k] - way.at[k]));
        const bool is_pole = steps_in(third) == 0 || steps_in(moved(third, -1, way)) == 0;
        if (power <= 0 && !is_pole && is_blocked(f, moved(from, 1, third)))
            return false;
    } while (next_vector(&third, reach));
    return true;
}

/* The axis along which a clear line of at most twice the gap leads forwards, or -1. */
static int line_along(const foam *f, vector from, vector way)
{
    for (int k = 0; k < 3; k++) {
        bool clear = way.at[k] == steps_in(way) && (way.at[k] - 1) * f->spacing[k] <= 2 * f->gap;
        vector between = from;
        while (clear && ++between.at[k] < from.at[k] + way.at[k])
            clear = !is_blocked(f, between);
        if (clear)
            return k;
    }
    return -1;
}

static void look_from(const foam *f, int64_t site, sightings *list)
{
    const vector reach = sites_within(f, 2 * f->gap);
    vector from, way = {0};
    site_coordinates(&f->grid->config, site, from.at);
    while (next_vector(&way, reach)) { /* the later half */
        int64_t shift[3];
        const int64_t other = imaged_site(f->grid, moved(from, 1, way).at, shift);
        if (other < 0 || f->owners[other].index < 0)
            continue;
        droplet_image seen = f->owners[other];
        for (int k = 0; k < 3; k++)
            seen.shift[k] += shift[k];
        if (memcmp(&seen, &f->owners[site], sizeof seen) == 0)
            continue;
        const bool linked = face_each_other(f, from, way);
        const int axis = line_along(f, from, way);
        if (linked || axis >= 0)
            note_sighting(list, f->owners[site], seen, linked, axis);
    }
}

void require_contact_links(const field *grid, const results *got)
{
    results droplets = {0};
    reference_droplets(grid, got, &droplets);
    assert_int_equal(got->frame.droplets, droplets.frame.droplets);
    foam f = {grid,
              clusters_of(grid),
              allocate(grid->sites, sizeof(droplet_image)),
              {1, 1, 1},
              grid->config.gap + 1e-9};
    for (int k = 0; k < grid->config.dim; k++)
        f.spacing[k] = relative_spacing(grid, k);
    for (int64_t site = 0; site < grid->sites; site++)
        f.owners[site].index = -1;
    for (int64_t site = 0; site < grid->sites; site++) {
        bool percolates = false;
        const int64_t count = gather_droplet(&f.found, site, &percolates);
        if (count > 0 && droplets.labels[site] > 0)
            name_sites(&f, count, &droplets.droplets[droplets.labels[site] - 1]);
    }

    sightings list = {0};
    for (int64_t site = 0; site < grid->sites; site++)
        if (f.owners[site].index >= 0)
            look_from(&f, site, &list);
    require_sighted_links(grid, &list, got);
    clusters_free(&f.found);
    free(f.owners);
    results_free(&droplets);
}
