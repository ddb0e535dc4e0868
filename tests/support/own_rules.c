/* Rules of a user's own, for tests. */
#include "own_rules.h"

#include "harness.h"

#include <math.h>
#include <stdlib.h>

static vf_rule_link link_between(const vf_neighbourhood *n, int64_t from, int64_t to)
{
    vf_rule_link link = {.a = n->links[from].b, .b = n->links[to].b};
    for (int k = 0; k < n->dim; k++) {
        link.shift[k] = n->links[to].shift[k] - n->links[from].shift[k];
        link.area =
            hypot(link.area, n->far_centres[to * n->dim + k] - n->far_centres[from * n->dim + k]);
    }
    link.area += n->far_sizes ? (double)(n->far_sizes[from] + n->far_sizes[to]) : 0;
    return link;
}

vf_status link_second_neighbours(void *state, vf_neighbourhood *n)
{
    vf_rule_link **links = state;
    int64_t room = 0, count = 0;
    for (int64_t own = 0; own < n->count; own++)
        room += (n->offsets[own + 1] - n->offsets[own]) * (n->offsets[own + 1] - n->offsets[own]);
    free(*links);
    *links = allocate(room, sizeof **links);
    for (int64_t own = 0; own < n->count; own++)
        for (int64_t from = n->offsets[own]; from < n->offsets[own + 1]; from++)
            for (int64_t to = n->offsets[own]; to < from; to++)
                (*links)[count++] = link_between(n, from, to);
    n->links = *links;
    n->link_count = count;
    return VF_OK;
}

vf_status give_one_link(void *state, vf_neighbourhood *n)
{
    if (state) {
        n->links = state;
        n->link_count = 1;
    }
    return VF_OK;
}
