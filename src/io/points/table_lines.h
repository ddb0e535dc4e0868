/* Tells what the lines of a text table are, and how their cells are spelled. */
#ifndef VF_IO_POINTS_TABLE_LINES_H
#define VF_IO_POINTS_TABLE_LINES_H

#include "io/points/columns.h"

/* In the order in which they are tried. */
#define VF_SEPARATORS ";\t, "

/** False for a comment and for a line of nothing but separators. */
bool vf_is_table_row(vf_span line);

/** A comment without its signs and without a label such as "columns:"; any other line as it is. */
vf_span vf_without_comment_sign(vf_span line);

/** With either decimal mark. */
bool vf_is_number(vf_span cell);
bool vf_holds_a_number(vf_span line);

/** The first separator that cuts the line into two or more numbers and nothing else, or 0. */
char vf_separator_of_numbers(vf_span line);

/** Cells up to the last that is filled. */
int64_t vf_row_width(vf_span line, char separator);

/** Finds the first separator that gives the row its number of columns, trying the header's own
 *  first: names in a comment are often set apart otherwise than the numbers. */
bool vf_fit_separator(vf_span row, vf_columns *columns);

/** The first cell after the cursor that leaves no doubt gives the mark of the whole table. */
vf_status vf_find_decimal_mark(vf_text *text, vf_cursor cursor, vf_columns *columns);

#endif
