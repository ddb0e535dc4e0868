/* Values of any field type. */
#include "io/values.h"

#include <math.h>
#include <string.h>

static const char *const names[] = {
    [VF_FLOAT32] = "float32", [VF_FLOAT64] = "float64", [VF_FLOAT16] = "float16",
    [VF_INT8] = "int8",       [VF_UINT8] = "uint8",     [VF_INT16] = "int16",
    [VF_UINT16] = "uint16",   [VF_INT32] = "int32",     [VF_UINT32] = "uint32",
    [VF_INT64] = "int64",     [VF_UINT64] = "uint64"};

const char *vf_type_name(vf_type type)
{
    return names[type];
}

char vf_type_kind(vf_type type)
{
    return names[type][0];
}

bool vf_type_find(char kind, size_t size, vf_type *type)
{
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        *type = (vf_type)i;
        if (vf_type_kind(*type) == kind && vf_type_size(*type) == size)
            return true;
    }
    return false;
}

#define SWAP_EACH(bits)                                                                            \
    for (int64_t i = 0; i < count; i++) {                                                          \
        uint##bits##_t value;                                                                      \
        memcpy(&value, bytes + i * sizeof value, sizeof value);                                    \
        value = __builtin_bswap##bits(value);                                                      \
        memcpy(bytes + i * sizeof value, &value, sizeof value);                                    \
    }

VF_WIDE_VECTORS void vf_swap_bytes(void *values, size_t size, int64_t count)
{
    char *bytes = values;
    if (size == 2) {
        SWAP_EACH(16)
    } else if (size == 4) {
        SWAP_EACH(32)
    } else if (size == 8) {
        SWAP_EACH(64)
    }
}

static double from_half(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = fraction * 0x1p-24;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent > 0)
        magnitude = (1024 + fraction) * 0x1p-25 * (1 << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

#define WIDEN_CASE(id, stored, convert)                                                            \
    case id:                                                                                       \
        for (int64_t i = 0; i < count; i++)                                                        \
            wide[i] = convert(((const stored *)values)[first + i]);                                \
        break;

VF_WIDE_VECTORS void vf_widen(vf_type type, const void *values, int64_t first, int64_t count,
                              double *wide)
{
    switch (type) {
        WIDEN_CASE(VF_FLOAT16, uint16_t, from_half)
        WIDEN_CASE(VF_FLOAT32, float, (double))
        WIDEN_CASE(VF_FLOAT64, double, (double))
        WIDEN_CASE(VF_INT8, int8_t, (double))
        WIDEN_CASE(VF_UINT8, uint8_t, (double))
        WIDEN_CASE(VF_INT16, int16_t, (double))
        WIDEN_CASE(VF_UINT16, uint16_t, (double))
        WIDEN_CASE(VF_INT32, int32_t, (double))
        WIDEN_CASE(VF_UINT32, uint32_t, (double))
        WIDEN_CASE(VF_INT64, int64_t, (double))
        WIDEN_CASE(VF_UINT64, uint64_t, (double))
    }
}

static inline void gather(char *to, const char *from, int64_t count, int64_t stride, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride, size);
}

/* Each branch has a constant size, which turns memcpy into one move. */
void vf_pack_strided(void *to, const void *from, int64_t count, int64_t stride, size_t size)
{
    if (size == 1)
        gather(to, from, count, stride, 1);
    else if (size == 2)
        gather(to, from, count, stride, 2);
    else if (size == 4)
        gather(to, from, count, stride, 4);
    else
        gather(to, from, count, stride, 8);
}

void vf_unpack_bits(const uint8_t *packed, int64_t first, int64_t count, uint8_t *values)
{
    int64_t i = 0;
    /* The product holds copies of the byte, each shifted to bring one bit to the top of a byte. */
    for (; first % 8 == 0 && !VF_HOST_IS_BIG_ENDIAN && i + 8 <= count; i += 8) {
        const uint64_t eight = packed[(first + i) / 8] * UINT64_C(0x8040201008040201) >> 7 &
                               UINT64_C(0x0101010101010101);
        memcpy(values + i, &eight, sizeof eight);
    }
    for (; i < count; i++)
        values[i] = packed[(first + i) / 8] >> (7 - (first + i) % 8) & 1;
}
