/* Fields that are hard for the digital and contact rules. */
#ifndef TEST_RULE_FIELDS_H
#define TEST_RULE_FIELDS_H

#include "reference/rules.h"

/* Of random geometry, at times sheared, labelled or with obstacles. Release with field_free. */
field random_rule_field(vf_neighbours rule, int dim, int64_t most);

/* Specks, ragged clusters, a lattice with vacancies, or a dense chain whose cells are thin. */
void draw_hard_pattern(field *grid);

/* Runs the field as the next frame. Release with results_free. */
results step_and_read(vf_tracker *tracker, const field *grid);

/* Runs hard patterns in random fields of up to `most` sites along an axis against the reference. */
void check_rule_on_patterns(vf_neighbours rule, int dim, int64_t most, int rounds);

#endif
