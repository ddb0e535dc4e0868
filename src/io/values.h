/* Values of any field type: their names, byte order and conversion. */
#ifndef VF_IO_VALUES_H
#define VF_IO_VALUES_H

#include "voroflip.h"

/* For loops that shuffle or narrow values, which the first x86-64 processors cannot do in vectors.
 */
#if defined(__x86_64__) && !defined(__clang__)
#define VF_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define VF_WIDE_VECTORS
#endif

enum { VF_HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

/** NumPy's name, such as "float32". */
const char *vf_type_name(vf_type type);

/** 'f' for a float, 'i' for a signed integer and 'u' for an unsigned one. */
char vf_type_kind(vf_type type);

/** False if no type has that kind and number of bytes. */
bool vf_type_find(char kind, size_t size, vf_type *type);

void vf_swap_bytes(void *values, size_t size, int64_t count);

/** Packs `count` values of `size` bytes that lie `stride` bytes apart. */
void vf_pack_strided(void *to, const void *from, int64_t count, int64_t stride, size_t size);

/** Spreads bits [first, first + count), counted from the top of each byte, to a byte each. */
void vf_unpack_bits(const uint8_t *packed, int64_t first, int64_t count, uint8_t *values);

/** Converts values [first, first + count) to doubles. */
void vf_widen(vf_type type, const void *values, int64_t first, int64_t count, double *wide);

#endif
