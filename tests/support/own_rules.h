/* Rules of a user's own, for tests. */
#ifndef TEST_OWN_RULES_H
#define TEST_OWN_RULES_H

#include "voroflip_rules.h"

/* Links the neighbours of each droplet to each other, in place of its own links. The area is the
 * distance between them plus their sizes, so it shows what the rule was given. `state` points to
 * an array that starts as NULL, and that the caller frees. */
vf_status link_second_neighbours(void *state, vf_neighbourhood *neighbourhood);

/* Gives the one link that `state` points to, or changes nothing if that is NULL. */
vf_status give_one_link(void *state, vf_neighbourhood *neighbourhood);

#endif
