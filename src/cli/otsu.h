/* Finds a threshold by Otsu's method. */
#ifndef VF_CLI_OTSU_H
#define VF_CLI_OTSU_H

#include "cli/field.h"

typedef struct {
    double low, high; /* of the finite values; low > high if there are none */
    double threshold; /* NaN unless low < high */
} cli_levels;

/** Surveys the fluid sites of the current frame. The result does not depend on the number of ranks
 *  or threads, since only counts are added. Collective. */
vf_status cli_find_levels(cli_field *field, cli_levels *levels);

/** The threshold of those values that lie from `low` to `high`, which must rise. */
double cli_threshold_of(const double *values, int64_t count, double low, double high);

#endif
