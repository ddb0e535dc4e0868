/* Rows of an array in memory, whatever its strides. */
#ifndef VF_IO_ARRAY_ROWS_H
#define VF_IO_ARRAY_ROWS_H

#include "voroflip_commands.h"

/** Packs rows, numbered through all axes but the last, in native byte order. */
void vf_array_read(const vf_array *array, int64_t first_row, int64_t rows, int threads,
                   void *values);

#endif
