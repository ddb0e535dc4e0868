/* Finds where the rows of a text table begin, and what its columns hold. */
#ifndef VF_IO_POINTS_TABLE_HEADER_H
#define VF_IO_POINTS_TABLE_HEADER_H

#include "io/points/table_lines.h"

/** Fills in all of `columns` but the decimal mark, and leaves the cursor before the first row.
 *  `names`, unless NULL, is a list with commas that stands in for the file's own header.
 *  `skipped` counts the lines under the header that were taken for units. */
vf_status vf_find_table_header(vf_cursor *cursor, const char *names, vf_columns *columns,
                               int *skipped);

#endif
