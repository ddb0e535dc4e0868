/* What the rules share. Every call that does not say otherwise is collective. */
#ifndef VF_RULE_STAGES_H
#define VF_RULE_STAGES_H

#include "neighbours/link_set.h"
#include "tracker.h"

/* graph.c. Not collective: an empty set, and whether it was too small and has been replaced by a
 * larger empty one. */
vf_link_set vf_open_link_set(vf_tracker *t);
bool vf_set_overflowed(vf_tracker *t, vf_link_set *set);
/* Each replaces Now's graph by the links that all ranks have found. The ends are those in
 * buffers.ends, two for each link. */
void vf_graph_from_set(vf_tracker *t, vf_link_set set);
void vf_graph_from_ends(vf_tracker *t, int64_t count, bool areas_given);

/* digital.c, contact.c and own_rule.c. Each follows vf_build_cells. */
void vf_link_digitally(vf_tracker *t);
void vf_link_by_contact(vf_tracker *t);
void vf_apply_own_rule(vf_tracker *t);

#endif
