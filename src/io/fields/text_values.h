/* Arrays whose values are written as words, with blanks between them. */
#ifndef VF_IO_FIELDS_TEXT_VALUES_H
#define VF_IO_FIELDS_TEXT_VALUES_H

#include "io/source.h"

/** Makes the source read words that start at `offset`. With `fractions`, the type is uint8 and
 *  the words run from 0 to 1. */
vf_status vf_use_text_values(vf_source *source, int64_t offset, bool fractions);

#endif
