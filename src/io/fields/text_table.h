/* A table of numbers in text, as people save it. */
#ifndef VF_IO_FIELDS_TEXT_TABLE_H
#define VF_IO_FIELDS_TEXT_TABLE_H

#include "io/fields/formats.h"
#include "io/points/text.h"

/** Makes the source read the table as an array of float64, without its titles and labels. `names`
 *  gets the line above the rows, which lasts as long as the source, and its separator. */
vf_status vf_text_table_open(vf_source *source, vf_span *names, char *separator);

#endif
