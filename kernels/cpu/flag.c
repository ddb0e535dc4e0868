/* Packs a field into one bit a site with vector instructions, and the bare read it is timed
 * against. */
#include "field_types.h"
#include "launch.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Gathers the top bits of 64 bytes that are each 0 or 255. */
VF_INLINE uint64_t pack_bytes(const uint8_t bytes[64])
{
    uint64_t word = 0;
#ifdef __SSE2__
    for (size_t i = 0; i < 64; i += 16)
        word |= (uint64_t)_mm_movemask_epi8(_mm_load_si128((const __m128i *)(bytes + i))) << i;
#else
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, bytes + i, sizeof eight);
        word |= ((eight & 0x8040201008040201ULL) * 0x0101010101010101ULL) >> 56 << i;
    }
#endif
    return word;
}

/* The loops over a whole word have a constant length and no branch, so the compiler vectorises. */
#define DEFINE_FLAGGER(id, stored, compared, convert, is_nan)                                      \
    VF_INLINE uint64_t word_##id(const stored *values, int count, compared limit, bool below,      \
                                 uint64_t *nans)                                                   \
    {                                                                                              \
        uint8_t set[64] VF_ALIGNED(64) = {0};                                                      \
        uint32_t missing = 0;                                                                      \
        for (int i = 0; i < count; i++) {                                                          \
            const compared value = convert(values[i]);                                             \
            const bool beyond = below ? value <= limit : value >= limit;                           \
            set[i] = (uint8_t) - (beyond & !((id) == VF_FLOAT16 && is_nan(values[i])));            \
            missing += is_nan(values[i]);                                                          \
        }                                                                                          \
        *nans += missing;                                                                          \
        return pack_bytes(set);                                                                    \
    }                                                                                              \
    VF_CLONES static void rows_##id(const void *args, int64_t begin, int64_t end)                  \
    {                                                                                              \
        const vf_flag_job job = *(const vf_flag_job *)args;                                        \
        const int64_t whole = job.width / 64, rest = job.width % 64;                               \
        compared limit;                                                                            \
        memcpy(&limit, &job.limit, sizeof limit);                                                  \
        uint64_t nans = 0;                                                                         \
        for (int64_t row = begin; row < end; row++) {                                              \
            const stored *values = (const stored *)job.values + row * job.stride;                  \
            uint64_t *flags = job.flags + row * (whole + (rest > 0));                              \
            for (int64_t w = 0; w < whole; w++, values += 64) {                                    \
                prefetch(values, 64 * sizeof *values);                                             \
                flags[w] = job.below ? word_##id(values, 64, limit, true, &nans)                   \
                                     : word_##id(values, 64, limit, false, &nans);                 \
            }                                                                                      \
            if (rest > 0)                                                                          \
                flags[whole] = word_##id(values, (int)rest, limit, job.below, &nans);              \
        }                                                                                          \
        if (nans > 0)                                                                              \
            vf_atomic_add64(job.nans, nans);                                                       \
    }

/* The hardware's own prefetcher stops at each page. */
VF_INLINE void prefetch(const void *values, size_t bytes)
{
    for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const char *)values + 4096 + line);
}

VF_FIELD_TYPES(DEFINE_FLAGGER)

void vf_cpu_flag(vf_device *device, const vf_flag_job *job)
{
#define LIST_FLAGGER(id, stored, compared, convert, is_nan) [id] = rows_##id,
    static vf_cpu_task *const flaggers[] = {VF_FIELD_TYPES(LIST_FLAGGER)};
    vf_cpu_run(device, flaggers[job->type], job, job->rows, 1 + (1 << 16) / job->width);
}

typedef struct {
    const unsigned char *memory;
    uint64_t *sink;
} read_job;

VF_CLONES static void read_lines(const void *args, int64_t begin, int64_t end)
{
    const read_job *job = args;
    unsigned char seen[64] = {0};
    for (int64_t line = begin; line < end; line++) {
        prefetch(job->memory + 64 * line, 64);
        for (int i = 0; i < 64; i++)
            seen[i] |= job->memory[64 * line + i];
    }
    uint64_t sum = 0;
    for (int i = 0; i < 64; i++)
        sum += seen[i];
    vf_atomic_add64(job->sink, sum);
}

void vf_cpu_read(vf_device *device, const void *memory, size_t bytes)
{
    uint64_t sink = 0;
    vf_cpu_run(device, read_lines, &(read_job){memory, &sink}, (int64_t)(bytes / 64), VF_LIGHT);
}
