/* What the references of the digital and contact rules share. */
#include "rules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

int64_t tiled_site(const tiled_field *tiled, const int64_t at[3], int64_t shift[3])
{
    const vf_tracker_config *config = &tiled->grid->config;
    const int64_t lean[3][2] = {{0, 0}, {tiled->xy, 0}, {tiled->xz, tiled->yz}};
    int64_t site[3] = {at[0], at[1], at[2]};
    for (int k = 2; k >= 0; k--) {
        shift[k] = (int64_t)floor((double)site[k] / (double)config->size[k]);
        if (shift[k] != 0 && !config->periodic[k])
            return -1;
        site[k] -= shift[k] * config->size[k];
        for (int j = 0; j < k; j++)
            site[j] -= shift[k] * lean[k][j];
    }
    return site_number(config, site);
}

double relative_spacing(const field *grid, int axis)
{
    const double *spacing = grid->config.spacing;
    return spacing[axis] > 0 ? spacing[axis] / spacing[0] : 1;
}

void note_sighting(sightings *list, image from, image to, bool linked, int axis)
{
    link_key key = {from.index, to.index, {0}};
    for (int k = 0; k < 3; k++)
        key.shift[k] = to.shift[k] - from.shift[k];
    if (key.a == key.b && !key.shift[0] && !key.shift[1] && !key.shift[2])
        return;
    if (list->count == list->room) {
        list->room = 2 * list->room + 64;
        sighting *items = realloc(list->items, (size_t)list->room * sizeof *items);
        require(items, "the test has too little memory");
        list->items = items;
    }
    list->items[list->count++] = (sighting){canonical_link(key), linked, axis};
}

static double area_of(const field *grid, const double lines[3])
{
    double volume = 1, area = 0;
    for (int k = 0; k < grid->config.dim; k++)
        volume *= relative_spacing(grid, k);
    for (int k = 0; k < grid->config.dim; k++)
        area = hypot(area, lines[k] * volume / relative_spacing(grid, k));
    return grid->config.measure_cells ? area : 0;
}

void require_sighted_links(const field *grid, sightings *list, const results *got)
{
    if (list->count > 0)
        qsort(list->items, (size_t)list->count, sizeof *list->items, compare_links);
    int64_t links = 0;
    for (int64_t i = 0; i < list->count;) {
        const link_key key = list->items[i].key;
        double lines[3] = {0};
        bool linked = false;
        for (; i < list->count && compare_links(&list->items[i], &key) == 0; i++) {
            linked |= list->items[i].linked;
            if (list->items[i].axis >= 0)
                lines[list->items[i].axis]++;
        }
        if (!linked)
            continue;
        const link_row *row = find_link(got, key);
        require(row, "link %" PRId64 "-%" PRId64 " (%d, %d, %d) is missing", key.a, key.b,
                (int)key.shift[0], (int)key.shift[1], (int)key.shift[2]);
        assert_int_equal(row - got->links, links++);
        const double area = area_of(grid, lines);
        require(fabs(row->area - area) <= 1e-12 * area, "an area is %g, not %g", row->area, area);
    }
    assert_int_equal(got->rows[VF_TABLE_LINKS], links);
    assert_int_equal(got->frame.links, links);
    int64_t ends = 0;
    for (int64_t i = 0; i < got->rows[VF_TABLE_DROPLETS]; i++)
        ends += got->droplets[i].neighbours;
    assert_int_equal(ends, 2 * links);
    free(list->items);
}
