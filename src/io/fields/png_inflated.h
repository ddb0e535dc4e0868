/* Inflates a PNG ahead of libpng, which can only use zlib. libdeflate takes half as long. */
#ifndef VF_IO_FIELDS_PNG_INFLATED_H
#define VF_IO_FIELDS_PNG_INFLATED_H

#include <stdint.h>

/** The same PNG in new memory, with its `row_data` bytes of filtered rows stored plainly, and no
 *  checksums of chunks after the first of those rows. Its length replaces `bytes`. NULL if it is
 * too large to hold, or in any way odd, for libpng to judge. */
uint8_t *vf_inflate_png(int file, int64_t row_data, int64_t *bytes);

#endif
