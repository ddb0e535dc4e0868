/* Tells from its name what a column of a table holds. */
#ifndef VF_IO_POINTS_COLUMN_NAMES_H
#define VF_IO_POINTS_COLUMN_NAMES_H

#include "io/points/columns.h"

/** Gives the roles of a point their columns. Returns a name that two columns have, if it would be
 *  used, or an empty span. */
vf_span vf_name_columns(vf_span names, char separator, vf_columns *columns);

/** Makes x the role of the column with the earliest of `aliases`, which end with NULL. False
 *  unless exactly one column has that name. */
bool vf_find_column(vf_span names, char separator, const char *const *aliases, vf_columns *columns);

#endif
