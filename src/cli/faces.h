/* Tells whether a field looks periodic. */
#ifndef VF_CLI_FACES_H
#define VF_CLI_FACES_H

#include "cli/field.h"

/** Sets `lined_up` for each axis on whose opposite faces the droplets of the current frame line up
 *  as they do between neighbouring layers. Collective. */
vf_status cli_compare_faces(cli_field *field, double threshold, bool below, bool lined_up[3]);

#endif
