/* What the references of the digital and contact rules share. */
#include "rules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

int64_t imaged_site(const field *grid, const int64_t at[3], int64_t shift[3])
{
    const int64_t *size = grid->config.size;
    int64_t site[3] = {at[0], at[1], at[2]};
    const int64_t number = field_wrap(grid, site);
    shift[2] = (at[2] - site[2]) / size[2];
    shift[1] = (at[1] - site[1] - shift[2] * llrint(grid->shear[2])) / size[1];
    shift[0] =
        (at[0] - site[0] - shift[1] * llrint(grid->shear[0]) - shift[2] * llrint(grid->shear[1])) /
        size[0];
    return number;
}

double relative_spacing(const field *grid, int axis)
{
    const double *spacing = grid->config.spacing;
    return spacing[axis] > 0 ? spacing[axis] / spacing[0] : 1;
}

void note_sighting(sightings *list, droplet_image from, droplet_image to, bool linked, int axis)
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
