/* Finds whether a field has just one value in its droplets and one outside them. Most fields show a
 * third at once, and the rest of them is then not read. */
#include "edges.h"
#include "launch.h"

/* A thread's own last values, outside and inside. */
typedef struct {
    uint64_t outside, inside;
} seen_levels;

/* Returns false at a third value. The host compares those of all threads. */
VF_INLINE bool note_level(const vf_surface_args *a, int64_t at, seen_levels *seen)
{
    const vf_held_values *v = &a->values;
    const double value = vf_value_in(v->slab, v->type, at);
    const bool is_inside = v->below ? value < v->threshold : value > v->threshold;
    const uint64_t bits = vf_ordered_bits(value), last = is_inside ? seen->inside : seen->outside;
    if (!vf_is_finite(value) || bits == last)
        return true;
    if (last) {
        vf_atomic_store(&a->levels->has_third, 1);
        return false;
    }
    *(is_inside ? &seen->inside : &seen->outside) = bits;
    vf_atomic_max64(&a->levels->highest[is_inside], bits);
    vf_atomic_max64(&a->levels->not_lowest[is_inside], ~bits);
    return true;
}

/* The place of a value that differs from the first, 0 if there is none, or -1 if there are two. */
#define DEFINE_SEARCH(bits)                                                                        \
    VF_INLINE int find_second_##bits(const uint##bits##_t *values, int count)                      \
    {                                                                                              \
        uint##bits##_t change = 0, is_third = 0;                                                   \
        for (int i = 0; i < count; i++)                                                            \
            change |= values[i] ^ values[0];                                                       \
        const uint##bits##_t second = values[0] ^ change;                                          \
        for (int i = 0; change && i < count; i++)                                                  \
            is_third |= (values[i] != values[0]) & (values[i] != second);                          \
        int at = 0;                                                                                \
        while (!is_third && values[at] != second)                                                  \
            at++;                                                                                  \
        return is_third ? -1 : at;                                                                 \
    }
DEFINE_SEARCH(8)
DEFINE_SEARCH(16)
DEFINE_SEARCH(32)
DEFINE_SEARCH(64)

VF_INLINE int find_second(const vf_held_values *v, int64_t start, int count)
{
    return v->bytes == 1   ? find_second_8((const uint8_t *)v->slab + start, count)
           : v->bytes == 2 ? find_second_16((const uint16_t *)v->slab + start, count)
           : v->bytes == 4 ? find_second_32((const uint32_t *)v->slab + start, count)
                           : find_second_64((const uint64_t *)v->slab + start, count);
}

VF_INLINE void survey_levels(const vf_surface_args *a, int64_t index)
{
    if (vf_atomic_load(&a->levels->has_third))
        return;
    const vf_held_values *v = &a->values;
    const int64_t *size = a->held.tiling.size, pieces = (size[0] - 1) / a->sites_at_once + 1;
    const int64_t piece = index * a->survey_stride;
    const int64_t row = piece / pieces, x = piece % pieces * a->sites_at_once;
    const int64_t start = row * v->stride + x;
    const int count = (int)VF_MIN(a->sites_at_once, size[0] - x);
    const int second = v->fluid ? -1 : find_second(v, start, count);
    seen_levels seen = {0, 0};
    if (second >= 0) {
        note_level(a, start, &seen);
        note_level(a, start + second, &seen);
        return;
    }
    for (int i = 0; i < count; i++) {
        const vf_held_site site = {x + i, row, 0, {0, 0, 0}}; /* rows run on through the layers */
        if ((!v->fluid || vf_bit_at(v->fluid, &a->held, &site)) && !note_level(a, start + i, &seen))
            return;
    }
}
VF_KERNEL(survey_levels, vf_surface_args, VF_HEAVY)
