/* Which sites belong together: by flood fill, by label, or by the cores that they grow from. */
#include "clusters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t key_of(const field *grid, int64_t number)
{
    const double value = grid->values[number], threshold = grid->config.threshold;
    if (grid->mask && !grid->mask[number])
        return 0;
    if (grid->config.labelled)
        return value > 0 ? (int64_t)value : 0;
    return grid->config.below ? value < threshold : value > threshold;
}

static int64_t site_beside(const field *grid, const int64_t at[3], const int64_t step[3])
{
    return field_wrap(grid, (int64_t[3]){at[0] + step[0], at[1] + step[1], at[2] + step[2]});
}

/* Step number `way` of 27. Returns along how many axes it goes, or 0 if it leads to no neighbour.
 */
static int64_t step_of(const field *grid, int way, int64_t step[3])
{
    memcpy(step, (int64_t[3]){way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1}, 3 * sizeof *step);
    const int64_t axes = llabs(step[0]) + llabs(step[1]) + llabs(step[2]);
    return grid->config.face_connectivity && axes > 1 ? 0 : axes;
}

/* Lists the sites joined to `first`. A site met at two unwrapped places means percolation. */
static int64_t flood(const clusters *found, int64_t first, int64_t *members, bool *percolates)
{
    visit *visits = found->visits;
    if (visits[first].seen || !found->keys[first])
        return 0;
    int64_t count = 1, step[3];
    members[0] = first;
    visits[first].seen = true;
    site_coordinates(&found->grid->config, first, visits[first].unwrapped);
    for (int64_t done = 0; done < count; done++)
        for (int way = 0; way < 27; way++) {
            const int64_t *at = visits[members[done]].unwrapped;
            const int64_t number =
                step_of(found->grid, way, step) ? site_beside(found->grid, at, step) : -1;
            if (number < 0 || found->keys[number] != found->keys[first])
                continue;
            const visit next = {true, {at[0] + step[0], at[1] + step[1], at[2] + step[2]}};
            if (!visits[number].seen) {
                visits[number] = next;
                members[count++] = number;
            }
            if (memcmp(visits[number].unwrapped, next.unwrapped, sizeof next.unwrapped) != 0)
                *percolates = true;
        }
    return count;
}

static int64_t site_below_centre(const clusters *found, const int64_t *members, int64_t size, int k)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < size; i++)
        sum += found->visits[members[i]].unwrapped[k];
    return (int64_t)floor((double)sum / size);
}

/* Moves a part by whole periods, to within half a period of the anchor. */
static void move_near(const clusters *found, const int64_t *members, int64_t size,
                      const int64_t anchor[3])
{
    const vf_tracker_config *config = &found->grid->config;
    int64_t way[3], wrapped[3];
    for (int k = 0; k < 3; k++)
        way[k] = wrapped[k] =
            anchor[k] - site_below_centre(found, members, size, k) + config->size[k] / 2;
    field_wrap(found->grid, wrapped);
    for (int64_t i = 0; i < size; i++)
        for (int k = 0; k < 3; k++)
            found->visits[members[i]].unwrapped[k] += way[k] - wrapped[k];
}

int64_t gather_droplet(clusters *found, int64_t first, bool *percolates)
{
    const field *grid = found->grid;
    if (!grid->config.labelled || found->visits[first].seen || !found->keys[first])
        return flood(found, first, found->members, percolates);
    int64_t *starts = allocate(grid->sites + 1, sizeof *starts), parts = 0, largest = 0;
    int64_t anchor[3] = {0};
    for (int64_t site = first; site < grid->sites; site++) {
        if (found->keys[site] != found->keys[first] || found->visits[site].seen)
            continue;
        int64_t *members = found->members + starts[parts];
        const int64_t size = flood(found, site, members, percolates);
        for (int k = 0; k < 3 && size > largest; k++)
            anchor[k] = site_below_centre(found, members, size, k);
        largest = size > largest ? size : largest;
        starts[parts + 1] = starts[parts] + size;
        parts++;
    }
    for (int64_t part = 0; part < parts; part++)
        move_near(found, found->members + starts[part], starts[part + 1] - starts[part], anchor);
    const int64_t size = starts[parts];
    free(starts);
    return size;
}

static bool is_core(const field *grid, int64_t number)
{
    const vf_tracker_config *c = &grid->config;
    int64_t at[3], step[3], reach[3] = {0};
    double scale[3] = {1, 1, 1};
    site_coordinates(c, number, at);
    for (int k = 0; k < c->dim; k++) {
        scale[k] = c->spacing[0] > 0 ? c->spacing[k] / c->spacing[0] : 1;
        reach[k] = (int64_t)ceil(c->separate / scale[k]);
    }
    for (step[2] = -reach[2]; step[2] <= reach[2]; step[2]++)
        for (step[1] = -reach[1]; step[1] <= reach[1]; step[1]++)
            for (step[0] = -reach[0]; step[0] <= reach[0]; step[0]++) {
                const double x = step[0], y = step[1] * scale[1], z = step[2] * scale[2];
                if (sqrt(x * x + y * y + z * z) > c->separate)
                    continue;
                const int64_t other = site_beside(grid, at, step);
                if (other >= 0 && !key_of(grid, other))
                    return false;
            }
    return true;
}

/* The key of the first neighbour that has one: across a face, else an edge, else a corner. */
static int64_t key_beside(const field *grid, const int64_t *keys, int64_t number)
{
    int64_t at[3], step[3], key = 0, fewest = 4;
    site_coordinates(&grid->config, number, at);
    for (int way = 0; way < 27; way++) {
        const int64_t axes = step_of(grid, way, step);
        const int64_t other = axes > 0 && axes < fewest ? site_beside(grid, at, step) : -1;
        if (other >= 0 && keys[other]) {
            key = keys[other];
            fewest = axes;
        }
    }
    return key;
}

static void separate(clusters *found)
{
    const field *grid = found->grid;
    int64_t *grown = allocate(grid->sites, sizeof *grown);
    for (int64_t site = 0; site < grid->sites; site++)
        found->keys[site] = key_of(grid, site) && is_core(grid, site);
    for (int64_t first = 0; first < grid->sites; first++) {
        bool percolates = false;
        const int64_t size = flood(found, first, found->members, &percolates);
        for (int64_t i = 0; size >= grid->config.min_size && i < size; i++)
            grown[found->members[i]] = first + 1;
    }
    do {
        memcpy(found->keys, grown, grid->sites * sizeof *grown);
        for (int64_t site = 0; site < grid->sites; site++)
            if (!grown[site] && key_of(grid, site))
                grown[site] = key_beside(grid, found->keys, site);
    } while (memcmp(found->keys, grown, grid->sites * sizeof *grown) != 0);
    memset(found->visits, 0, grid->sites * sizeof *found->visits);
    free(grown);
}

clusters clusters_of(const field *grid)
{
    clusters found = {grid, allocate(grid->sites, sizeof *found.keys),
                      allocate(grid->sites, sizeof *found.visits),
                      allocate(grid->sites, sizeof *found.members)};
    for (int64_t site = 0; site < grid->sites; site++)
        found.keys[site] = key_of(grid, site);
    if (grid->config.separate > 0)
        separate(&found);
    return found;
}

void clusters_free(clusters *found)
{
    free(found->keys);
    free(found->visits);
    free(found->members);
}
