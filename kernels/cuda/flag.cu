/* Packs a field into one bit a site at the speed of memory, and the bare read it is timed against.
 */
#include "field_types.h"
#include "gpu.h"

namespace
{

constexpr int BLOCK = 256;
constexpr int LOADS = 4; /* of 16 bytes, in flight for each thread */
constexpr unsigned ALL_LANES = 0xffffffff;

template <vf_type> struct traits;
#define DEFINE_TRAITS(id, stored_type, compared_type, convert, is_nan)                             \
    template <> struct traits<id> {                                                                \
        using stored = stored_type;                                                                \
        static __device__ __forceinline__ bool test(stored value, const vf_flag_job &job,          \
                                                    unsigned &nans)                                \
        {                                                                                          \
            compared_type limit;                                                                   \
            memcpy(&limit, &job.limit, sizeof limit);                                              \
            nans += is_nan(value);                                                                 \
            return (job.below ? convert(value) <= limit : convert(value) >= limit) &&              \
                   !is_nan(value);                                                                 \
        }                                                                                          \
    };
VF_FIELD_TYPES(DEFINE_TRAITS)

__device__ __forceinline__ void count_nans(const vf_flag_job &job, unsigned nans)
{
    if (!__any_sync(ALL_LANES, nans))
        return;
    for (int step = 16; step > 0; step /= 2)
        nans += __shfl_xor_sync(ALL_LANES, nans, step);
    if (threadIdx.x % 32 == 0)
        vf_atomic_add64(job.nans, nans);
}

/* For a field that is one aligned stretch of whole words: 16 bytes a lane. */
template <vf_type id>
__global__ void __launch_bounds__(BLOCK) vf_kernel_flag_stretch(const vf_flag_job job)
{
    using stored = typename traits<id>::stored;
    constexpr int EACH = 16 / sizeof(stored), LANES = 32 / EACH; /* lanes that fill 32 bits */
    const int64_t vectors = job.rows * job.width / EACH;
    const int64_t first = (int64_t)blockIdx.x * (BLOCK * LOADS) + threadIdx.x;
    uint4 loaded[LOADS];
#pragma unroll
    for (int l = 0; l < LOADS; l++)
        loaded[l] = first + l * BLOCK < vectors
                        ? __ldcs((const uint4 *)job.values + first + l * BLOCK)
                        : uint4{};
    unsigned nans = 0;
#pragma unroll
    for (int l = 0; l < LOADS; l++) {
        stored values[EACH];
        memcpy(values, &loaded[l], sizeof values);
        unsigned bits = 0;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            bits |= (unsigned)traits<id>::test(values[i], job, nans) << i;
        bits <<= threadIdx.x % LANES * EACH;
#pragma unroll
        for (int step = 1; step < LANES; step *= 2)
            bits |= __shfl_xor_sync(ALL_LANES, bits, step);
        if (threadIdx.x % LANES == 0 && first + l * BLOCK < vectors)
            ((uint32_t *)job.flags)[(first + l * BLOCK) / LANES] = bits;
    }
    count_nans(job, nans);
}

constexpr int BALLOTS = 16; /* of 32 sites, for each warp */

/* For any width, stride and alignment: one value a lane. */
template <vf_type id>
__global__ void __launch_bounds__(BLOCK)
    vf_kernel_flag_rows(const vf_flag_job job, const uint32_t warps_per_row)
{
    using stored = typename traits<id>::stored;
    const uint32_t warp = blockIdx.x * (BLOCK / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    const uint32_t row = warp / warps_per_row, first = warp % warps_per_row * BALLOTS;
    if (row >= job.rows)
        return;
    const stored *values = (const stored *)job.values + row * job.stride + first * 32 + lane;
    const int left = (int)(job.width - first * 32 - lane);
    stored loaded[BALLOTS];
#pragma unroll
    for (int b = 0; b < BALLOTS; b++)
        loaded[b] = b * 32 < left ? __ldcs(values + b * 32) : stored();
    unsigned nans = 0, mine = 0;
#pragma unroll
    for (int b = 0; b < BALLOTS; b++) {
        const unsigned bits =
            __ballot_sync(ALL_LANES, traits<id>::test(loaded[b], job, nans) && b * 32 < left);
        mine = lane == b ? bits : mine;
    }
    const int64_t halves = (job.width + 63) / 64 * 2;
    if (lane < BALLOTS && first + lane < halves)
        ((uint32_t *)job.flags)[row * halves + first + lane] = mine;
    count_nans(job, nans);
}

unsigned blocks_for(int64_t items, int64_t per_block)
{
    return (unsigned)((items + per_block - 1) / per_block);
}

template <vf_type id> void launch(const vf_flag_job &job, cudaStream_t stream)
{
    if (job.width % 64 == 0 && job.stride == job.width && (uintptr_t)job.values % 16 == 0) {
        const int64_t vectors = job.rows * job.width * (int64_t)vf_type_size(id) / 16;
        vf_kernel_flag_stretch<id><<<blocks_for(vectors, BLOCK * LOADS), BLOCK, 0, stream>>>(job);
    } else {
        const uint32_t warps = blocks_for(job.width, 32 * BALLOTS);
        vf_kernel_flag_rows<id>
            <<<blocks_for(job.rows * warps, BLOCK / 32), BLOCK, 0, stream>>>(job, warps);
    }
}

__global__ void __launch_bounds__(BLOCK)
    vf_kernel_read(const uint4 *memory, int64_t vectors, uint32_t *sink)
{
    const int64_t first = (int64_t)blockIdx.x * (BLOCK * LOADS) + threadIdx.x;
    uint4 loaded[LOADS];
#pragma unroll
    for (int l = 0; l < LOADS; l++)
        loaded[l] = first + l * BLOCK < vectors ? __ldcs(memory + first + l * BLOCK) : uint4{};
    uint32_t seen = 0;
#pragma unroll
    for (int l = 0; l < LOADS; l++)
        seen ^= loaded[l].x ^ loaded[l].y ^ loaded[l].z ^ loaded[l].w;
    /* A store that could happen keeps the loads alive. */
    if (seen == 0x9e3779b9)
        *sink = seen;
}

} // namespace

void vf_gpu_flag(vf_device *device, const vf_flag_job *job)
{
#define LAUNCH_IF(id, stored, compared, convert, is_nan)                                           \
    if (job->type == id)                                                                           \
        launch<id>(*job, (cudaStream_t)device->stream);
    VF_FIELD_TYPES(LAUNCH_IF)
    vf_gpu_check(device, cudaGetLastError(), "flagging");
}

void vf_gpu_read(vf_device *device, const void *memory, size_t bytes)
{
    uint32_t *sink = (uint32_t *)vf_reserve_bytes(device, &device->scratch, sizeof *sink);
    const int64_t vectors = (int64_t)(bytes / 16);
    if (!vf_running(device) || vectors == 0)
        return;
    vf_kernel_read<<<blocks_for(vectors, BLOCK * LOADS), BLOCK, 0, (cudaStream_t)device->stream>>>(
        (const uint4 *)memory, vectors, sink);
    vf_gpu_check(device, cudaGetLastError(), "a bare read");
}
