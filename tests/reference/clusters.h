/* Which sites belong together: by flood fill, by label, or by the cores that they grow from. */
#ifndef TEST_CLUSTERS_H
#define TEST_CLUSTERS_H

#include "support/fields.h"

typedef struct {
    bool seen;
    int64_t unwrapped[3];
} visit;

typedef struct {
    const field *grid;
    int64_t *keys; /* for each site; 0 is background */
    visit *visits;
    int64_t *members;
} clusters;

clusters clusters_of(const field *grid);
void clusters_free(clusters *found);

/* Lists in `members` the sites of the droplet that begins at `first`. Returns 0 if none does. */
int64_t gather_droplet(clusters *found, int64_t first, bool *percolates);

#endif
