/* Colours every site by comparing all images of all centres, and reads the links off the colours.
 */
#include "rules.h"

#include <gmp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const field *grid;
    const results *got;
    droplet_image *colours;
} colouring;

static double rough_distance2(const colouring *c, droplet_image of, const double at[2])
{
    const double *centre = c->got->droplets[of.index].centre;
    const int64_t *size = c->grid->config.size;
    const double x = centre[0] + of.shift[0] * size[0] + of.shift[1] * c->grid->shear[0] - at[0];
    const double y = (centre[1] + of.shift[1] * size[1] - at[1]) * relative_spacing(c->grid, 1);
    return x * x + y * y;
}

/* The square of the distance, and then the way along x and y. */
static void exact_rank(const colouring *c, droplet_image of, const double at[2], mpq_t rank[3])
{
    mpq_t term;
    mpq_inits(term, rank[0], rank[1], rank[2], NULL);
    mpq_set_d(rank[1], c->grid->shear[0]);
    mpq_set_si(term, of.shift[1], 1);
    mpq_mul(rank[1], rank[1], term);
    for (int k = 0; k < 2; k++) {
        mpq_set_d(term, c->got->droplets[of.index].centre[k]);
        mpq_add(rank[k + 1], rank[k + 1], term);
        mpq_set_d(term, (double)(of.shift[k] * c->grid->config.size[k]) - at[k]);
        mpq_add(rank[k + 1], rank[k + 1], term);
        mpq_set_d(term, relative_spacing(c->grid, k));
        mpq_mul(term, term, rank[k + 1]);
        mpq_mul(term, term, term);
        mpq_add(rank[0], rank[0], term);
    }
    mpq_clear(term);
}

static bool is_nearer(const colouring *c, droplet_image rival, droplet_image holder,
                      const double at[2])
{
    const double lead = rough_distance2(c, rival, at) - rough_distance2(c, holder, at);
    if (fabs(lead) > 1e-6)
        return lead < 0;
    mpq_t ranks[2][3];
    exact_rank(c, rival, at, ranks[0]);
    exact_rank(c, holder, at, ranks[1]);
    int order = 0;
    for (int i = 0; i < 3; i++) {
        order = order ? order : mpq_cmp(ranks[0][i], ranks[1][i]);
        mpq_clears(ranks[0][i], ranks[1][i], NULL);
    }
    return order < 0;
}

static droplet_image nearest_centre(const colouring *c, const double at[2])
{
    const vf_tracker_config *config = &c->grid->config;
    const double tilt = c->grid->shear[0];
    const double height = (double)config->size[1] * relative_spacing(c->grid, 1);
    const int64_t rows = tilt != 0 ? 1 + (int64_t)ceil((double)config->size[0] / height) : 1;
    droplet_image best = {0};
    for (droplet_image of = {0}; of.index < c->got->rows[VF_TABLE_DROPLETS]; of.index++)
        for (of.shift[1] = -rows * config->periodic[1]; of.shift[1] <= rows * config->periodic[1];
             of.shift[1]++) {
            const int64_t middle = (int64_t)(-of.shift[1] * tilt / config->size[0]);
            const int64_t reach = config->periodic[0] * (tilt != 0 ? 2 : 1);
            for (of.shift[0] = middle - reach; of.shift[0] <= middle + reach; of.shift[0]++)
                best = is_nearer(c, of, best, at) ? of : best;
        }
    return best;
}

/* False for a site that is solid or beyond an end. */
static bool colour_at(const colouring *c, int64_t x, int64_t y, droplet_image *found)
{
    int64_t shift[3];
    const int64_t site = imaged_site(c->grid, (int64_t[3]){x, y, 0}, shift);
    if (site < 0 || (c->grid->mask && !c->grid->mask[site]))
        return false;
    *found = c->colours[site];
    for (int k = 0; k < 3; k++)
        found->shift[k] += shift[k];
    return true;
}

static void read_block(const colouring *c, int64_t x, int64_t y, sightings *list)
{
    droplet_image block[4];
    bool fluid[4], distinct = true;
    for (int i = 0; i < 4; i++) {
        fluid[i] = colour_at(c, x + i % 2, y + i / 2, &block[i]);
        distinct &= fluid[i];
        for (int j = 0; distinct && j < i; j++)
            distinct = memcmp(&block[i], &block[j], sizeof *block) != 0;
    }
    for (int axis = 0; axis < 2; axis++)
        if (fluid[0] && fluid[1 + axis])
            note_sighting(list, block[0], block[1 + axis], true, axis);
    if (!distinct)
        return;
    int nearest = 0;
    for (int i = 1; i < 4; i++)
        if (is_nearer(c, block[i], block[nearest], (double[2]){x + 0.5, y + 0.5}))
            nearest = i;
    note_sighting(list, block[nearest], block[3 - nearest], true, -1);
}

void require_digital_links(const field *grid, const results *got)
{
    const int64_t sites = got->rows[VF_TABLE_DROPLETS] > 0 ? grid->sites : 0;
    const colouring c = {grid, got, allocate(sites, sizeof(droplet_image))};
    int64_t at[3];
    for (int64_t site = 0; site < sites; site++) {
        site_coordinates(&grid->config, site, at);
        c.colours[site] = nearest_centre(&c, (double[2]){at[0], at[1]});
    }
    sightings list = {0};
    for (int64_t site = 0; site < sites; site++) {
        site_coordinates(&grid->config, site, at);
        read_block(&c, at[0], at[1], &list);
    }
    require_sighted_links(grid, &list, got);
    free(c.colours);
}
