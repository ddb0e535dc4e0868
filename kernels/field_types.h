/* The types that a field may have, and how each is compared. */
#ifndef VF_FIELD_TYPES_H
#define VF_FIELD_TYPES_H

#include "portable.h"

/* X(enum value, stored type, type compared in, conversion, test for NaN) */
#define VF_FIELD_TYPES(X)                                                                          \
    X(VF_FLOAT32, float, float, VF_AS_STORED, VF_UNEQUAL_TO_ITSELF)                                \
    X(VF_FLOAT64, double, double, VF_AS_STORED, VF_UNEQUAL_TO_ITSELF)                              \
    X(VF_FLOAT16, uint16_t, int16_t, VF_HALF_ORDER, VF_HALF_IS_NAN)                                \
    X(VF_INT8, int8_t, int8_t, VF_AS_STORED, VF_NEVER_NAN)                                         \
    X(VF_UINT8, uint8_t, uint8_t, VF_AS_STORED, VF_NEVER_NAN)                                      \
    X(VF_INT16, int16_t, int16_t, VF_AS_STORED, VF_NEVER_NAN)                                      \
    X(VF_UINT16, uint16_t, uint16_t, VF_AS_STORED, VF_NEVER_NAN)                                   \
    X(VF_INT32, int32_t, int32_t, VF_AS_STORED, VF_NEVER_NAN)                                      \
    X(VF_UINT32, uint32_t, uint32_t, VF_AS_STORED, VF_NEVER_NAN)                                   \
    X(VF_INT64, int64_t, int64_t, VF_AS_STORED, VF_NEVER_NAN)                                      \
    X(VF_UINT64, uint64_t, uint64_t, VF_AS_STORED, VF_NEVER_NAN)

#define VF_AS_STORED(value) (value)
#define VF_UNEQUAL_TO_ITSELF(value) ((value) != (value))
#define VF_NEVER_NAN(value) false

/* Halves are compared as signed integers in the same order; infinity is the largest. */
#define VF_HALF_INFINITY 0x7c00
#define VF_HALF_ORDER(bits) ((int16_t)((bits)&0x8000 ? -((bits)&0x7fff) : (bits)))
#define VF_HALF_IS_NAN(bits) (((bits)&0x7fff) > VF_HALF_INFINITY)

#endif
