/* Picks the rule that says who is a neighbour. */
#include "stages.h"

typedef void link_stage(vf_tracker *t);

/* The rules that are left out keep the links of the cells. */
static link_stage *const replacements[VF_NEIGHBOUR_RULES] = {
    [VF_NEIGHBOURS_DIGITAL] = vf_link_digitally, [VF_NEIGHBOURS_CONTACT] = vf_link_by_contact};

void vf_link_droplets(vf_tracker *t)
{
    link_stage *replace = replacements[t->config.neighbours];
    t->rule.cells_set_aside = false;
    vf_build_cells(t);
    if (replace) {
        t->never_recorded = true;
        replace(t);
    }
    if (t->rule.own)
        vf_apply_own_rule(t);
    if (!t->rule.cells_set_aside) { /* the user may have taken a rule away */
        vf_release_all(t->device, &t->now->cells, sizeof t->now->cells);
        t->now->cell_link_ends = 0;
    }
}
