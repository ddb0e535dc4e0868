/* Finds where labels begin in the rows of a field, and keeps one key for each such run. */
#include "keys.h"
#include "field_types.h"
#include "launch.h"

/* The place of a word's first site among the values. */
VF_INLINE int64_t first_value(const vf_key_args *a, int64_t word)
{
    const uint32_t row = (uint32_t)word / a->row_words;
    return row * a->rows.stride + 64 * (word - (int64_t)row * a->row_words);
}

/* Half a word at a time, which a CPU's vectors can shift. Bit i is set if value i + 1 differs. */
#define DEFINE_CHANGES(id, stored, compared, convert, is_nan)                                      \
    VF_INLINE uint64_t steps_##id(const stored *values, int count)                                 \
    {                                                                                              \
        uint32_t steps = 0;                                                                        \
        VF_VECTOR_LOOP(reduction(| : steps))                                                       \
        for (int i = 0; i < count; i++)                                                            \
            steps |= (uint32_t)(values[i + 1] != values[i]) << i;                                  \
        return steps;                                                                              \
    }                                                                                              \
    VF_INLINE uint64_t changes_##id(const stored *values, int count)                               \
    {                                                                                              \
        const uint64_t low = 1 | steps_##id(values, VF_MIN(count - 1, 32)) << 1;                   \
        return count > 33 ? low | steps_##id(values + 31, count - 32) << 32 : low;                 \
    }
VF_FIELD_TYPES(DEFINE_CHANGES)

VF_INLINE uint64_t changes_in(const vf_key_args *a, int64_t word, int count)
{
#define CHANGES_IF(id, stored, compared, convert, is_nan)                                          \
    if (a->rows.type == (id))                                                                      \
        return changes_##id((const stored *)a->rows.values + first, count);
    const int64_t first = first_value(a, word);
    VF_FIELD_TYPES(CHANGES_IF)
    return 0;
}

VF_INLINE void count_keys(const vf_key_args *a, int64_t word)
{
    a->first_key[word] = (uint32_t)vf_popcount(a->starts[word]);
}
VF_KERNEL(count_keys, vf_key_args, VF_LIGHT)

VF_INLINE void mark_starts(const vf_key_args *a, int64_t word)
{
    const uint64_t flags = a->rows.flags[word];
    const int64_t left = a->rows.width - 64LL * ((uint32_t)word % a->row_words);
    uint64_t changes = 0;
    VF_CASE(flags && left >= 64, changes = changes_in(a, word, 64))
    changes = flags ? changes_in(a, word, vf_highest_bit(flags) + 1) : 0;
    a->starts[word] = flags & changes;
    count_keys(a, word);
}
VF_KERNEL(mark_starts, vf_key_args, VF_HEAVY)

/* Positive values only. These give 0 for one that is no whole number. */
VF_INLINE uint64_t key_of_real(double value)
{
    return value < 0x1p64 && value == floor(value) ? (uint64_t)value : 0;
}

VF_INLINE uint64_t key_of_half(uint64_t bits)
{
    const uint64_t scaled = (1024 + (bits & 1023)) << (bits >> 10);
    return bits == VF_HALF_INFINITY ? 0 : key_of_real((double)scaled * 0x1p-25);
}

VF_INLINE uint64_t key_at(const vf_flag_job *rows, int64_t place)
{
#define KEY_IF(id, stored, compared, convert, is_nan)                                              \
    if (rows->type == (id))                                                                        \
        return (uint64_t)((const stored *)rows->values)[place];
    if (rows->type == VF_FLOAT32)
        return key_of_real(((const float *)rows->values)[place]);
    if (rows->type == VF_FLOAT64)
        return key_of_real(((const double *)rows->values)[place]);
    if (rows->type == VF_FLOAT16)
        return key_of_half(((const uint16_t *)rows->values)[place]);
    VF_FIELD_TYPES(KEY_IF)
    return 0;
}

VF_INLINE void list_keys(const vf_key_args *a, int64_t word)
{
    uint64_t *key = a->keys + a->first_key[word];
    for (uint64_t starts = a->starts[word]; starts; starts &= starts - 1, key++) {
        const int64_t place = first_value(a, word) + vf_lowest_bit(starts);
        *key = key_at(&a->rows, place);
        if (*key == 0)
            vf_atomic_max64(a->fault, ~(uint64_t)place);
    }
}
VF_KERNEL(list_keys, vf_key_args, VF_LIGHT)
